//! Tests that compare a value with another.

use std::cmp::Ordering;

use super::verdict;
use crate::jinja::library::filters::sets::Seen;
use crate::jinja::library::operators::{Operator, binary};
use crate::jinja::library::registry::Table;
use crate::jinja::library::{Args, Call, Context, elements};
use crate::value::{Error, Result, Value};

const EQ: Call = |_, value, args| Ok(value.equals(&other(args)?)?.into());
const NE: Call = |_, value, args| Ok((!value.equals(&other(args)?)?).into());
const LT: Call = |_, value, args| is_ordered(value, args, Ordering::is_lt);
const LE: Call = |_, value, args| is_ordered(value, args, Ordering::is_le);
const GT: Call = |_, value, args| is_ordered(value, args, Ordering::is_gt);
const GE: Call = |_, value, args| is_ordered(value, args, Ordering::is_ge);
const SUBSET: Call = |_, value, args| is_subset(value, &args.require(["b"])?[0]);
const SUPERSET: Call = |_, value, args| is_subset(&args.require(["b"])?[0], value);

pub const TABLE: Table = &[
    ("!=", NE),
    ("<", LT),
    ("<=", LE),
    ("==", EQ),
    (">", GT),
    (">=", GE),
    ("contains", |_, value, args| contains(value, &args.require(["value"])?[0])),
    ("divisibleby", |_, value, args| leaves(value, &args.require(["num"])?[0], 0).map(Value::Bool)),
    ("eq", EQ),
    ("equalto", EQ),
    ("even", |_, value, args| verdict(args, leaves(value, &Value::Int(2), 0)?)),
    ("ge", GE),
    ("greaterthan", GT),
    ("gt", GT),
    ("in", |_, value, args| contains(&args.require(["seq"])?[0], value)),
    ("issubset", SUBSET),
    ("issuperset", SUPERSET),
    ("le", LE),
    ("lessthan", LT),
    ("lt", LT),
    ("ne", NE),
    ("odd", |_, value, args| verdict(args, leaves(value, &Value::Int(2), 1)?)),
    ("sameas", sameas),
    ("subset", SUBSET),
    ("superset", SUPERSET),
];

fn other(args: Args) -> Result<Value> {
    args.unnamed()?.require(["other"]).map(|[other]| other)
}

fn is_ordered(value: &Value, args: Args, wanted: fn(Ordering) -> bool) -> Result<Value> {
    Ok(value.compare(&other(args)?)?.is_some_and(wanted).into())
}

/// Unlike the operator, the test reads a list to its end.
fn contains(container: &Value, item: &Value) -> Result<Value> {
    if let Value::List(_) = container {
        elements::items(container)?;
    }
    container.contains(item).map(Value::Bool)
}

fn leaves(value: &Value, divisor: &Value, remainder: i64) -> Result<bool> {
    binary(Operator::Rem, value, divisor)?.equals(&remainder.into())
}

fn is_subset(part: &Value, whole: &Value) -> Result<Value> {
    let (part, whole) = (part.iterate()?, whole.iterate()?);
    part.iter().chain(whole.iter()).try_for_each(|item| item.as_key().map(drop))?;
    Ok(Seen::of(&whole)?.sift(&part, false)?.is_empty().into())
}

/// Whether two equal strings or numbers are one object depends on where Python got them.
fn sameas(_: &dyn Context, value: &Value, args: Args) -> Result<Value> {
    let [other] = args.require(["other"])?;
    match value {
        _ if value.type_name() != other.type_name() || !value.equals(&other)? => Ok(false.into()),
        Value::None | Value::Bool(_) | Value::Omit => Ok(true.into()),
        _ => Err(Error::unsupported(format_args!(
            "'sameas' on two equal values of type {}",
            value.type_name()
        ))
        .help("use '==' for anything but true, false and none")),
    }
}
