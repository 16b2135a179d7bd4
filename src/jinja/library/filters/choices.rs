//! Filters that choose between values, and those that can see an undefined one.

use crate::input::ansible_version::Behaviour;
use crate::jinja::library::registry::Table;
use crate::jinja::library::{Args, Context, Slot};
use crate::value::{Error, Result, Value};

pub const TABLE: Table = &[("bool", boolean)];
pub const MARKER_AWARE: Table = &[
    ("d", default),
    ("default", default),
    ("mandatory", mandatory),
    ("ternary", ternary),
    ("type_debug", type_debug),
];

fn boolean(context: &dyn Context, value: &Value, args: Args) -> Result<Value> {
    args.none()?;
    if value.is_none() && context.has(Behaviour::FiltersKeepNone) {
        return Ok(Value::None);
    }
    Ok(Value::Bool(match value.as_str() {
        Some(text) => ["true", "yes", "on", "1"].iter().any(|word| text.eq_ignore_ascii_case(word)),
        None => value.as_float() == Some(1.0),
    }))
}

fn default(context: &dyn Context, value: &Value, args: Args) -> Result<Value> {
    let [fallback, boolean] = args.bind(["default_value", "boolean"])?;
    let also_if_false = match boolean {
        None => false,
        Some(Value::Bool(flag)) => flag,
        Some(other) if context.has(Behaviour::JinjasOwnDefault) => other.truthy()?,
        Some(other) => return Err(other.mismatch("true or false for 'boolean'")),
    };
    let is_replaced = match value {
        Value::Marker(error) => error.is_undefined(),
        Value::Object(it) if it.type_name() == "Undefined" && context.has(Behaviour::JinjasOwnDefault) => {
            true
        }
        _ => also_if_false && !value.truthy()?,
    };
    Ok(if is_replaced { fallback.unwrap_or_else(|| "".into()) } else { value.clone() })
}

fn mandatory(_: &dyn Context, value: &Value, args: Args) -> Result<Value> {
    let [message] = args.bind(["msg"])?;
    match (value, message.given()) {
        (Value::Marker(error), Some(message)) if error.is_undefined() => {
            Err(Error::new(&*message.expose_text()?))
        }
        (Value::Marker(error), None) if error.is_undefined() => {
            Err(Error::new(format!("a mandatory variable is not defined: {}", error.diagnostic().message)))
        }
        _ => Ok(value.clone()),
    }
}

fn ternary(_: &dyn Context, value: &Value, args: Args) -> Result<Value> {
    let [if_true, if_false, if_none] = args.bind(["true_val", "false_val", "none_val"])?;
    let (if_true, if_false) = (if_true.required("true_val")?, if_false.required("false_val")?);
    Ok(match if_none.given() {
        Some(if_none) if value.is_none() => if_none.clone(),
        _ if value.truthy()? => if_true.clone(),
        _ => if_false.clone(),
    })
}

fn type_debug(_: &dyn Context, value: &Value, args: Args) -> Result<Value> {
    args.none()?;
    match value {
        Value::Marker(error) if !error.is_undefined() => Ok(value.clone()),
        _ => Ok(value.type_name().into()),
    }
}
