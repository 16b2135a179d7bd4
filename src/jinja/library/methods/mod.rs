//! The methods and attributes of Python's types that Ansible's sandbox lets a template use.

mod dict;
mod list;
mod number;
mod string;
mod string_kinds;

use super::bytes::Bytes;
use super::{Args, Context, Slot, dates};
use crate::input::ansible_version::{Behaviour, Behaviours};
use crate::python::codecs::Encoding;
use crate::value::{Error, Result, Value};
pub use dict::entries_from;
pub(super) use string::split;

/// The methods that change a list or dict in place.
pub const MUTATORS: &[&str] = &[
    "__setitem__",
    "append",
    "clear",
    "extend",
    "insert",
    "pop",
    "popitem",
    "remove",
    "reverse",
    "setdefault",
    "sort",
    "update",
];

/// Python 2's, accepted under `--legacy`.
const LEGACY_DICT: &[&str] = &["has_key", "iteritems", "iterkeys", "itervalues"];
const TUPLE: &[&str] = &["count", "index"];

pub fn exists(value: &Value, name: &str, behaviours: Behaviours) -> bool {
    if name == "__setitem__" {
        return matches!(value, Value::List(_) | Value::Dict(_))
            && behaviours.has(Behaviour::UnwrappedContainers);
    }
    match value.plain() {
        Value::Str(_) => string::NAMES.contains(&name) || string_kinds::NAMES.contains(&name),
        Value::List(_) => list::NAMES.contains(&name),
        Value::Tuple(_) => TUPLE.contains(&name),
        Value::Dict(_) => {
            dict::NAMES.contains(&name)
                || (behaviours.has(Behaviour::Python2DictMethods) && LEGACY_DICT.contains(&name))
        }
        Value::Bool(_) | Value::Int(_) | Value::BigInt(_) => number::INTEGER_NAMES.contains(&name),
        Value::Float(_) => number::FLOAT_NAMES.contains(&name),
        Value::Time(time) => dates::has_method(time, name),
        Value::Object(object) if object.type_name() == "range" => TUPLE.contains(&name),
        // Bytes have a string's methods too, which are refused when called.
        _ => {
            value.as_object::<Bytes>().is_some()
                && (["decode", "hex"].contains(&name) || string::NAMES.contains(&name))
        }
    }
}

/// Calls a method that [`exists`].
pub fn call(context: &dyn Context, value: &Value, name: &str, args: Args) -> Result<Value> {
    match value.defined()?.plain() {
        Value::Str(text) if string_kinds::NAMES.contains(&name) => {
            args.none()?;
            string_kinds::holds(text.expose(), name).map(Value::Bool)
        }
        Value::Str(_) => string::call(context, value, name, args),
        Value::List(_) | Value::Tuple(_) => list::call(value, name, args),
        Value::Object(object) if object.type_name() == "range" => list::call(value, name, args),
        Value::Dict(dict) => dict::call(dict, name, args),
        Value::Time(time) => dates::call_method(context, time, name, args),
        _ => match (value.as_object(), name) {
            (Some(Bytes(bytes)), "decode") => {
                let [encoding, errors] = args.bind(["encoding", "errors"])?;
                Ok(Encoding::named(encoding.str_or("utf-8")?)?
                    .decode(bytes, errors.str_or("strict")?)?
                    .into())
            }
            (Some(Bytes(bytes)), "hex") => args.none().map(|()| hex::encode(bytes).into()),
            _ => number::call(value, name, args),
        },
    }
}

/// An attribute that is not a method.
pub fn attribute(value: &Value, name: &str) -> Option<Value> {
    match (value, name) {
        (Value::Time(time), _) => dates::attribute(time, name),
        (Value::Object(object), _) => object.attribute(name),
        (Value::Float(_), "real") => Some(value.clone()),
        (Value::Float(_), "imag") => Some(0.0.into()),
        (_, "real" | "numerator") => value.as_bigint().map(Value::from),
        (_, "imag") => value.as_bigint().map(|_| 0.into()),
        (_, "denominator") => value.as_bigint().map(|_| 1.into()),
        _ => None,
    }
}

fn unsupported(type_name: &str, name: &str) -> Error {
    Error::unsupported(format_args!("the method {type_name}.{name}"))
}
