//! Tests of what kind of value something is, and whether it counts as true.

use super::verdict;
use crate::diagnostic::Code;
use crate::input::ansible_version::Behaviour;
use crate::jinja::library::registry::Table;
use crate::jinja::library::{Args, Context, Slot, markup};
use crate::value::{Result, Value};

pub const TABLE: Table = &[
    ("all", |_, value, args| verdict(args, !has_one(value, false)?)),
    ("any", |_, value, args| verdict(args, has_one(value, true)?)),
    ("boolean", |_, value, args| verdict(args, matches!(value, Value::Bool(_)))),
    ("callable", |_, value, args| verdict(args, matches!(value, Value::Object(it) if it.is_callable()))),
    ("escaped", |_, value, args| verdict(args, markup::is_markup(value))),
    ("false", |_, value, args| verdict(args, matches!(value, Value::Bool(false)))),
    ("falsy", |_, value, args| Ok((!is_truthy(value, args)?).into())),
    ("float", |_, value, args| verdict(args, matches!(value, Value::Float(_)))),
    ("integer", |_, value, args| verdict(args, matches!(value, Value::Int(_) | Value::BigInt(_)))),
    ("isnan", |_, value, args| verdict(args, value.as_float().is_some_and(f64::is_nan))),
    ("iterable", |_, value, args| verdict(args, is_collection(value))),
    ("mapping", |_, value, args| verdict(args, value.as_dict().is_some())),
    ("nan", |_, value, args| verdict(args, value.as_float().is_some_and(f64::is_nan))),
    ("none", |_, value, args| verdict(args, value.is_none())),
    ("number", |_, value, args| verdict(args, value.is_number())),
    ("sequence", |_, value, args| verdict(args, is_collection(value))),
    ("string", |context, value, args| verdict(args, is_string(context, value))),
    ("true", |_, value, args| verdict(args, matches!(value, Value::Bool(true)))),
    ("truthy", |_, value, args| is_truthy(value, args).map(Value::Bool)),
];
pub const MARKER_AWARE: Table = &[
    ("defined", |_, value, args| is_defined(value, args, true)),
    ("undefined", |_, value, args| is_defined(value, args, false)),
];

fn is_defined(value: &Value, args: Args, wanted: bool) -> Result<Value> {
    match value {
        // `hostvars` has this variable, and only its contents are refused.
        Value::Marker(error) if error.is_final() && error.diagnostic().code == Code::UndefinedVariable => {
            verdict(args, wanted)
        }
        Value::Marker(error) if !error.is_undefined() => Ok(value.clone()),
        _ => verdict(args, value.defined().is_ok() == wanted),
    }
}

/// A `!vault` value has a class of its own, which is no kind of string.
fn is_string(context: &dyn Context, value: &Value) -> bool {
    match value {
        Value::Str(text) if context.has(Behaviour::TextClasses) && value.secrecy().is_some() => {
            context.loader().ciphertext_of(text).is_none()
        }
        _ => value.as_str().is_some(),
    }
}

fn is_collection(value: &Value) -> bool {
    match value.plain() {
        Value::Str(_) | Value::List(_) | Value::Tuple(_) | Value::Dict(_) => true,
        Value::Object(object) => object.type_name() == "range" || object.items().is_some(),
        _ => false,
    }
}

/// Whether some element has that truth. One that does settles it, whatever the unknown ones hold.
fn has_one(value: &Value, truth: bool) -> Result<bool> {
    let mut unknown = None;
    for item in value.iterate()?.iter() {
        match item.truthy() {
            Ok(found) if found == truth => return Ok(true),
            Ok(_) => {}
            Err(error) if error.is_unknown() => unknown = unknown.or(Some(error)),
            Err(error) => return Err(unknown.unwrap_or(error)),
        }
    }
    unknown.map_or(Ok(false), Err)
}

fn is_truthy(value: &Value, args: Args) -> Result<bool> {
    let means_no = |text: &str| ["n", "no", "off", "0", "false", "f"].contains(&text.to_lowercase().trim());
    let is_converted = args.bind(["convert_bool"])?[0].flag_or(false)?;
    Ok(value.truthy()? && !(is_converted && value.as_str().is_some_and(means_no)))
}
