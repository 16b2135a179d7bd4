//! `json_query`. The jmespath crate parses; evaluation is on our values, to keep key order and laziness.

mod functions;

use std::cell::Cell;
use std::cmp::Ordering;

use jmespath::ast::{Ast, Comparator};

use super::{Args, Context};
use crate::data::json;
use crate::limits;
use crate::value::{Error, Map, Result, Value, check_items};

pub fn json_query(_: &dyn Context, input: &Value, args: Args) -> Result<Value> {
    let [expression] = args.require(["expr"])?;
    let expression = expression.expect_str()?;
    if expression.len() > limits::QUERY_BYTES {
        return Err(Error::limit("a query's size", format_args!("{} bytes", limits::QUERY_BYTES)));
    }
    let (numbered, literals) = number_literals(expression)?;
    let tree = jmespath::parse(&numbered)
        .map_err(|error| Error::new(format!("invalid query '{expression}': {}", error.reason)))?;
    Search { literals, steps: Cell::new(0) }.evaluate(&tree, input)
}

/// Replaces each literal between backticks by its index. The crate would sort an object's keys, and
/// reject the unquoted strings that Python allows there.
fn number_literals(expression: &str) -> Result<(String, Vec<Value>)> {
    let (mut numbered, mut literals, mut rest) = (String::new(), Vec::new(), expression);
    while let Some(start) = rest.find(['`', '\'', '"']) {
        let quote = rest.as_bytes()[start];
        let mut is_escaped = false;
        let length = rest.as_bytes()[start + 1..].iter().position(|&byte| {
            let ends = byte == quote && !is_escaped;
            is_escaped = byte == b'\\' && !is_escaped;
            ends
        });
        let Some(end) = length.map(|length| start + length + 2) else { break };
        if quote == b'`' {
            let text = rest[start + 1..end - 1].replace("\\`", "`");
            numbered += &format!("{}`{}`", &rest[..start], literals.len());
            literals.push(
                json::from_str(&text).or_else(|_| json::from_str(&format!("\"{}\"", text.trim_start())))?,
            );
        } else {
            numbered += &rest[..end];
        }
        rest = &rest[end..];
    }
    Ok((numbered + rest, literals))
}

struct Search {
    literals: Vec<Value>,
    steps: Cell<usize>,
}

impl Search {
    fn evaluate(&self, node: &Ast, current: &Value) -> Result<Value> {
        self.steps.set(self.steps.get() + 1);
        if self.steps.get() > limits::QUERY_STEPS {
            return Err(Error::limit("a query's work", format_args!("{} steps", limits::QUERY_STEPS)));
        }
        let of = |node| self.evaluate(node, current);
        let found = match node {
            Ast::Identity { .. } => current.clone(),
            Ast::Literal { value, .. } => match value.as_number() {
                Some(index) => self.literals.get(index as usize).cloned().unwrap_or_default(),
                None => value.as_string().cloned().into(),
            },
            Ast::Field { name, .. } => {
                current.as_dict().and_then(|dict| dict.get_str(name)).unwrap_or_default()
            }
            Ast::Subexpr { lhs, rhs, .. } => self.evaluate(rhs, &of(lhs)?)?,
            Ast::Index { idx, .. } => on_list(current, |items| {
                let index = if *idx < 0 {
                    items.len().checked_add_signed(*idx as isize)
                } else {
                    Some(*idx as usize)
                };
                Ok(index.and_then(|index| items.get(index)).cloned().into())
            })?,
            Ast::Slice { start, stop, step, .. } => on_list(current, |_| {
                super::operators::slice(current, &(*start).into(), &(*stop).into(), &(*step).into())
            })?,
            Ast::Flatten { node, .. } => on_list(&of(node)?, flatten)?,
            Ast::ObjectValues { node, .. } => match of(node)? {
                Value::Dict(dict) => Value::list(dict.entries()?.values().cloned()),
                _ => Value::None,
            },
            Ast::Projection { lhs, rhs, .. } => on_list(&of(lhs)?, |items| {
                Ok(Value::list(self.each(rhs, items)?.into_iter().filter(|it| !it.is_none())))
            })?,
            Ast::Condition { predicate, then, .. } if is_true(&of(predicate)?)? => of(then)?,
            Ast::Condition { .. } => Value::None,
            Ast::MultiList { .. } | Ast::MultiHash { .. } if current.is_none() => Value::None,
            Ast::MultiList { elements, .. } => elements.iter().map(of).collect::<Result<Vec<_>>>()?.into(),
            Ast::MultiHash { elements, .. } => {
                let entries = elements.iter().map(|pair| Ok((pair.key.as_str().into(), of(&pair.value)?)));
                entries.collect::<Result<Map>>()?.into()
            }
            Ast::Not { node, .. } => (!is_true(&of(node)?)?).into(),
            Ast::And { lhs, rhs, .. } | Ast::Or { lhs, rhs, .. } => {
                let left = of(lhs)?;
                if is_true(&left)? == matches!(node, Ast::Or { .. }) { left } else { of(rhs)? }
            }
            Ast::Comparison { comparator, lhs, rhs, .. } => compare(comparator, &of(lhs)?, &of(rhs)?)?,
            Ast::Function { name, args, .. } => functions::call(self, name, args, current)?,
            Ast::Expref { .. } => return Err(Error::new("'&' belongs in map, sort_by, min_by or max_by")),
        };
        found.defined()?;
        Ok(found)
    }

    fn each(&self, node: &Ast, items: &[Value]) -> Result<Vec<Value>> {
        items.iter().map(|item| self.evaluate(node, item.defined()?)).collect()
    }
}

/// Anything but a list gives null.
fn on_list(value: &Value, apply: impl FnOnce(&[Value]) -> Result<Value>) -> Result<Value> {
    match value {
        Value::List(list) => apply(&list.items()),
        _ => Ok(Value::None),
    }
}

fn flatten(items: &[Value]) -> Result<Value> {
    let mut flat = Vec::new();
    for item in items {
        match item {
            Value::List(list) => flat.extend_from_slice(&list.items()),
            other => flat.push(other.clone()),
        }
        check_items(flat.len())?;
    }
    Ok(flat.into())
}

fn is_number(value: &Value) -> bool {
    matches!(value, Value::Int(_) | Value::BigInt(_) | Value::Float(_))
}

/// Zero is true in JMESPath.
fn is_true(value: &Value) -> Result<bool> {
    Ok(is_number(value) || value.truthy()?)
}

fn compare(comparator: &Comparator, left: &Value, right: &Value) -> Result<Value> {
    let equal = || Ok::<_, Error>(is_number(left) == is_number(right) && left.equals(right)?);
    let holds = match comparator {
        Comparator::Equal => return equal().map(Value::from),
        Comparator::NotEqual => return equal().map(|equal| (!equal).into()),
        Comparator::LessThan => Ordering::is_lt,
        Comparator::LessThanEqual => Ordering::is_le,
        Comparator::GreaterThan => Ordering::is_gt,
        Comparator::GreaterThanEqual => Ordering::is_ge,
    };
    if ![left, right].iter().all(|side| is_number(side) || side.as_str().is_some()) {
        return Ok(Value::None);
    }
    Ok(left.compare(right)?.is_some_and(holds).into())
}
