//! Writes an operation that has an unknown result as an expression, with its known operands filled in.

use crate::jinja::interpreter::expressions::split;
use crate::jinja::library::methods::MUTATORS;
use crate::jinja::library::operators::Operator;
use crate::jinja::tree::{Argument, Comparison, Op, Shape};
use crate::value::draft::{self, Draft, Pieces, expression, operand};
use crate::value::expression::{Expression, Selector, spell};
use crate::value::{Cause, Condition, Error, Input, Value};

/// Filters and methods whose result is one of the values that they were given, or a part of one.
const PICKERS: &[&str] = &["d", "default", "extract", "first", "get", "last", "mandatory", "ternary"];
/// Those whose result holds their arguments. The arguments of others, such as a pattern, only say what to do.
const JOINERS: &[&str] = &["combine", "dict", "format", "join", "product", "replace", "union", "zip"];

pub fn gives_value(op: &Op) -> bool {
    use Op::*;
    matches!(
        op,
        Name(_)
            | Dict
            | Attribute(..)
            | Item(_)
            | Slice
            | Binary(_)
            | Concat
            | Negate
            | Positive
            | Compare(_)
            | Not
            | Filter(..)
            | Test(..)
            | Method(..)
            | Call(_)
    )
}

/// Without its collection. It is empty for what is no filter.
pub fn filter_name(op: &Op) -> &str {
    match op {
        Op::Filter(callee, _) => callee.name.rsplit('.').next().unwrap_or_default(),
        _ => "",
    }
}

/// The value of an operation that gave `error`. `written` is its source.
pub fn failure(op: &Op, operands: &[Value], error: Error, written: &str) -> Value {
    let (input, others) = split(operands);
    let is_unknown = |value: &Value| value.defined().is_err_and(|it| !it.is_undefined());
    let picks = match op {
        Op::Name(_) => true,
        Op::Attribute(..) | Op::Item(_) => !is_unknown(input) && !others.iter().any(is_unknown),
        Op::Method(name, _) => {
            !is_unknown(input) && PICKERS.contains(&&**name) && !is_unknown(others.first().unwrap_or(input))
        }
        Op::Filter(..) => !is_unknown(input) && PICKERS.contains(&filter_name(op)),
        Op::Call(_) => {
            let plugin = others.first().and_then(Value::as_str).and_then(|it| it.rsplit('.').next());
            matches!(plugin, Some("template" | "vars")) && !others.iter().any(is_unknown)
        }
        _ => false,
    };
    let is_text =
        |value: &Value| value.as_str().is_some() || matches!(Draft::of(value), Some(Draft::Text(_)));
    match op {
        _ if error.is_undefined() => error.into(),
        _ if picks && error.draft().is_some() => {
            Error::unknown(Vec::new()).with_draft(error.draft().cloned()).into()
        }
        Op::Name(it) if error.is_unknown() => source(&error, &it.name, written),
        Op::Attribute(key, _) if picks => source(&error, &draft::text(key), written),
        Op::Item(_) if picks => source(&error, &draft::text(&others[0]), written),
        Op::Concat => concatenated(input, &others[0]),
        Op::Binary(Operator::Add) if is_text(input) || is_text(&others[0]) => concatenated(input, &others[0]),
        Op::Filter(_, shape)
            if filter_name(op) == "ternary"
                && matches!(shape[..], [Argument::Positional, Argument::Positional])
                && let Err(condition) = draft::condition(input) =>
        {
            draft::choice(&condition, &others[0], &others[1])
        }
        // A task's whole result would say nothing more, and holds checksums.
        Op::Test(test, shape) if shape.is_empty() && input.as_dict().is_some() => {
            match (&*test.name, one_line(written).rsplit_once(" is ")) {
                (key @ ("changed" | "failed"), Some((result, _))) => {
                    Draft::name(format!("{result}.{key}")).marker()
                }
                _ => Draft::compound(one_line(written)).marker(),
            }
        }
        _ => operation(op, operands, written),
    }
}

/// An unknown value as it is read from a fact or a result, under the name that would supply it.
fn source(error: &Error, key: &str, written: &str) -> Value {
    let input = if let Cause::Unknown(inputs) = error.cause() { inputs.only() } else { None };
    let name = match input {
        Some(Input::Fact { host, name } | Input::Result { host, name, .. }) if name.ends_with(key) => {
            let other = host.as_ref().filter(|_| written.contains("hostvars"));
            other.map_or_else(|| name.to_string(), |host| format!("hostvars['{host}'].{name}"))
        }
        _ => one_line(written),
    };
    Draft::name(name).marker()
}

fn one_line(written: &str) -> String {
    written.split_whitespace().collect::<Vec<_>>().join(" ")
}

fn concatenated(left: &Value, right: &Value) -> Value {
    let joined = super::join([left, right]);
    joined.unwrap_or_else(|_| Draft::Text(Pieces::not_drafted(": the text is too long")).marker())
}

/// `truth` is the whole as a formula, if the operator is `and` or `or`.
pub fn infix(left: &Value, operator: &str, right: &Value, truth: Option<Condition>) -> Value {
    let text = spell![operand(left), " ", operator, " ", operand(right)];
    Draft::Expression { text, is_compound: true, truth }.marker()
}

pub fn operation(op: &Op, operands: &[Value], written: &str) -> Value {
    let (input, others) = split(operands);
    let applied =
        |name: &str, shape: &Shape| if shape.is_empty() { name.into() } else { call(name, shape, others) };
    let bound = |value: &Value| if value.is_none() { "".into() } else { operand(value) };
    match op {
        Op::Binary(operator) => return infix(input, operator.symbol(), &others[0], None),
        Op::Compare(it) => {
            let [left, right] = [input, &others[0]].map(|it| Selector(operand(it)));
            Draft::compound(spell![left, " ", symbol(*it), " ", right])
        }
        Op::Attribute(name, _) => Draft::name(spell![operand(input), ".", draft::text(name)]),
        Op::Item(_) => Draft::name(spell![operand(input), "[", Selector(expression(&others[0])), "]"]),
        Op::Slice => {
            let bounds = others.iter().take(if others[2].is_none() { 2 } else { 3 }).map(bound);
            Draft::name(spell![operand(input), "[", Expression::joined(bounds, ":"), "]"])
        }
        Op::Negate => Draft::compound(spell!["-", operand(input)]),
        Op::Not => {
            let truth = draft::condition(input).err().map(|it| it.not());
            Draft::Expression { text: spell!["not ", operand(input)], is_compound: true, truth }
        }
        Op::Filter(callee, shape) => Draft::name(spell![operand(input), " | ", applied(&callee.name, shape)]),
        Op::Test(callee, shape) => {
            Draft::compound(spell![operand(input), " is ", applied(&callee.name, shape)])
        }
        Op::Method(name, shape) => Draft::name(spell![operand(input), ".", call(name, shape, others)]),
        Op::Call(shape) => Draft::name(call(before_call(written), shape, others)),
        Op::Dict => {
            let entries =
                operands.chunks(2).map(|pair| spell![expression(&pair[0]), ": ", expression(&pair[1])]);
            Draft::name(spell!["{", Expression::joined(entries, ", "), "}"])
        }
        _ => Draft::name(one_line(written)),
    }
    .marker()
}

/// A call of a method that changes its receiver, which is named as the template names it.
pub fn change(shape: &Shape, operands: &[Value], written: &str) -> Expression {
    call(before_call(written), shape, &operands[1..])
}

fn before_call(written: &str) -> &str {
    written.split('(').next().unwrap_or_default().trim()
}

fn call(name: &str, shape: &Shape, others: &[Value]) -> Expression {
    let argument = |(kind, value): (&Argument, &Value)| match kind {
        Argument::Positional => expression(value),
        Argument::Keyword(name) => spell![name, "=", expression(value)],
        Argument::Splat => spell!["*", operand(value)],
        Argument::KeywordSplat => spell!["**", operand(value)],
    };
    let arguments = Expression::joined(shape.iter().zip(others).map(argument), ", ");
    let short = name.rsplit('.').next().unwrap_or_default();
    match [PICKERS, JOINERS, MUTATORS].iter().any(|names| names.contains(&short)) {
        true => spell![name, "(", arguments, ")"],
        false => spell![name, "(", Selector(arguments), ")"],
    }
}

fn symbol(comparison: Comparison) -> &'static str {
    ["==", "!=", "<", "<=", ">", ">=", "in", "not in"][comparison as usize]
}
