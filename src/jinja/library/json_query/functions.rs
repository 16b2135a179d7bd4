//! The functions of the JMESPath specification.

use std::cmp::Ordering;

use jmespath::ast::Ast;
use num_bigint::BigInt;
use num_traits::{FromPrimitive, Signed};

use super::{Search, is_number};
use crate::data::json;
use crate::jinja::library::numbers::parse_integer;
use crate::jinja::library::operators::{Operator, binary};
use crate::jinja::library::options::list;
use crate::value::{Error, Map, Result, Value, check_text};

pub fn call(search: &Search, name: &str, arguments: &[Ast], current: &Value) -> Result<Value> {
    match (name, arguments) {
        ("map", [Ast::Expref { ast, .. }, items]) => {
            search.each(ast, &list(&search.evaluate(items, current)?)?).map(Value::from)
        }
        ("sort_by" | "min_by" | "max_by", [items, Ast::Expref { ast, .. }]) => {
            let items = list(&search.evaluate(items, current)?)?;
            order(name, &items, &search.each(ast, &items)?)
        }
        _ => {
            let values: Result<Vec<_>> = arguments.iter().map(|it| search.evaluate(it, current)).collect();
            apply(name, &values?)
        }
    }
}

fn apply(name: &str, arguments: &[Value]) -> Result<Value> {
    use Value::{Dict, Float, List, Str};
    Ok(match (name, arguments) {
        ("abs", [Float(number)]) => number.abs().into(),
        ("abs", [number]) if is_number(number) => number.as_bigint().map(|it| it.abs()).into(),
        ("ceil" | "floor", [Float(number)]) => {
            let whole = BigInt::from_f64(if name == "ceil" { number.ceil() } else { number.floor() });
            whole.ok_or_else(|| Error::new(format!("cannot round {number}")))?.into()
        }
        ("ceil" | "floor" | "to_number", [number]) if is_number(number) => number.clone(),
        ("avg", [List(items)]) if items.len() == 0 => Value::None,
        ("avg", [List(items)]) => binary(Operator::Div, &sum(&items.items())?, &items.len().into())?,
        ("sum", [List(items)]) => sum(&items.items())?,
        ("min" | "max" | "sort", [List(items)]) => order(name, &items.items(), &items.items())?,
        ("contains", [subject @ (List(_) | Str(_)), part]) => subject.contains(part)?.into(),
        ("starts_with", [Str(text), Str(start)]) => text.expose().starts_with(start.expose()).into(),
        ("ends_with", [Str(text), Str(end)]) => text.expose().ends_with(end.expose()).into(),
        ("join", [Str(separator), List(items)]) => {
            let items = items.items();
            let parts = items.iter().map(Value::expect_str).collect::<Result<Vec<_>>>()?;
            check_text(parts.iter().map(|part| part.len() + separator.len()).sum())?;
            parts.join(separator.expose()).into()
        }
        ("length", [subject @ (List(_) | Str(_) | Dict(_))]) => subject.length()?.into(),
        ("reverse", [Str(text)]) => text.expose().chars().rev().collect::<String>().into(),
        ("reverse", [List(items)]) => Value::list(items.items().iter().rev().cloned()),
        ("keys", [Dict(entries)]) => entries.keys()?.into(),
        ("values", [Dict(entries)]) => Value::list(entries.entries()?.values().cloned()),
        ("merge", [_, ..]) => {
            let mut merged = Map::default();
            for argument in arguments {
                merged.extend(Map::clone(&*argument.expect_dict()?.entries()?));
            }
            merged.into()
        }
        ("not_null", [_, ..]) => arguments.iter().find(|it| !it.is_none()).cloned().into(),
        ("to_array", [same @ List(_)]) | ("to_string", [same @ Str(_)]) => same.clone(),
        ("to_array", [other]) => Value::list([other.clone()]),
        ("to_string", [other]) => {
            let compact =
                json::EmitOptions { separators: Some((",".into(), ":".into())), ..Default::default() };
            json::emit(other, &compact)?.into()
        }
        ("to_number", [Str(text)]) => parse_integer(text.expose(), 10)
            .map_or_else(|| text.expose().trim().parse::<f64>().ok().into(), Value::from),
        ("to_number", [_]) => Value::None,
        ("type", [subject]) => type_of(subject).into(),
        _ => {
            let types: Vec<_> = arguments.iter().map(|it| type_of(it).unwrap_or(it.type_name())).collect();
            return Err(Error::new(format!("JMESPath has no function {name}({})", types.join(", "))));
        }
    })
}

fn type_of(value: &Value) -> Option<&'static str> {
    Some(match value {
        Value::None => "null",
        Value::Bool(_) => "boolean",
        Value::Str(_) => "string",
        Value::List(_) => "array",
        Value::Dict(_) => "object",
        _ => return is_number(value).then_some("number"),
    })
}

fn sum(items: &[Value]) -> Result<Value> {
    items.iter().try_fold(Value::Int(0), |total, item| match is_number(item) {
        true => binary(Operator::Add, &total, item),
        false => Err(item.mismatch("a number")),
    })
}

/// Sorts `items` by `keys`, or takes the first of the least or of the greatest.
fn order(name: &str, items: &[Value], keys: &[Value]) -> Result<Value> {
    let is_ordered = |key: &Value| is_number(key) && !key.as_float().is_some_and(f64::is_nan);
    let are_strings = keys.first().is_some_and(|key| key.as_str().is_some());
    if let Some(odd) =
        keys.iter().find(|key| if are_strings { key.as_str().is_none() } else { !is_ordered(key) })
    {
        return Err(odd.mismatch(&format!("only numbers or only strings in {name}()")));
    }
    let mut pairs: Vec<_> = keys.iter().zip(items).collect();
    pairs.sort_by(|(a, _), (b, _)| {
        let order = a.compare(b).ok().flatten().unwrap_or(Ordering::Equal);
        if name.starts_with("max") { order.reverse() } else { order }
    });
    let mut sorted = pairs.into_iter().map(|(_, item)| item.clone());
    Ok(if name.starts_with("sort") { Value::list(sorted) } else { sorted.next().into() })
}
