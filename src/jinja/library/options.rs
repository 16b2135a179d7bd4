//! The options of Ansible's plugins, converted to their documented types.

use std::sync::Arc;

use num_bigint::BigInt;

use super::Args;
use super::numbers::parse_integer;
use crate::value::{Error, Input, Map, Result, Value};

/// Keyword options. As in Ansible, null stands for the default and an unknown name is ignored.
#[derive(Clone, Default)]
pub struct Options(Vec<(Arc<str>, Value)>);

impl Options {
    /// The terms of a lookup, and its options.
    pub fn split(args: Args) -> (Vec<Value>, Self) {
        (args.positional, Self(args.keywords))
    }

    /// The same, for a lookup that takes no marker.
    pub fn read(args: Args) -> Result<(Vec<Value>, Self)> {
        args.values().try_for_each(|value| value.defined().map(drop))?;
        Ok(Self::split(args))
    }

    pub fn from_entries(entries: &Map) -> Self {
        Self(
            entries.iter().filter_map(|(name, value)| Some((name.as_str()?.into(), value.clone()))).collect(),
        )
    }

    /// An option written inside a term must be a known one.
    pub fn set_known(&mut self, name: &str, value: Value, known: &[&str]) -> Result<()> {
        if !known.contains(&name) {
            return Err(Error::new(format!("'{name}' is not one of the options {}", known.join(", "))));
        }
        self.set(name, value);
        Ok(())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn set(&mut self, name: &str, value: impl Into<Value>) {
        self.0.push((name.into(), value.into()));
    }

    pub fn get(&self, name: &str) -> Option<&Value> {
        let (_, value) = self.0.iter().rfind(|(each, _)| &**each == name)?;
        (!value.is_none()).then_some(value)
    }

    pub fn text(&self, name: &str, default: &str) -> Result<Arc<str>> {
        self.get(name).map_or_else(|| Ok(default.into()), Value::expose_text)
    }

    /// Anything but a spelling of yes is false.
    pub fn flag(&self, name: &str, default: bool) -> bool {
        self.get(name).map_or(default, is_yes)
    }

    pub fn integer(&self, name: &str) -> Result<Option<i64>> {
        let narrow = |number| {
            i64::try_from(number).map_err(|_| Error::unsupported(format_args!("a '{name}' beyond 64 bits")))
        };
        self.get(name).map(|value| narrow(whole_number(value)?)).transpose()
    }

    /// A list, or a string of entries between commas.
    pub fn list(&self, name: &str) -> Result<Option<Arc<Vec<Value>>>> {
        let convert = |value: &Value| match value {
            Value::Str(text) => Ok(Arc::new(
                text.expose().split(',').map(|it| crate::data::keyvalue::unquote(it.trim()).into()).collect(),
            )),
            _ => value.as_sequence().ok_or_else(|| value.mismatch(&format!("a list for '{name}'"))),
        };
        self.get(name).map(convert).transpose()
    }
}

pub fn is_yes(value: &Value) -> bool {
    value.as_ansible_boolean() == Some(true)
}

/// An integer, also when it is written as text or with a zero fraction.
pub fn whole_number(value: &Value) -> Result<BigInt> {
    let from_float = |float: f64| num_traits::FromPrimitive::from_f64(float).filter(|_| float.fract() == 0.0);
    let number = match value.defined()? {
        Value::Str(text) => {
            parse_integer(text.expose(), 10).or_else(|| from_float(text.expose().trim().parse().ok()?))
        }
        Value::Float(float) => from_float(*float),
        other => other.as_bigint(),
    };
    number.ok_or_else(|| Error::new(format!("{value:?} is not an integer")))
}

pub fn is_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

/// The items of a list, and of nothing else.
pub fn list(value: &Value) -> Result<Arc<Vec<Value>>> {
    match value {
        Value::List(list) => Ok(list.items()),
        _ => Err(value.mismatch("a list")),
    }
}

/// An argument that counts only when it is true.
pub fn truthy(slot: &Option<Value>) -> Result<Option<&Value>> {
    Ok(match slot {
        Some(value) if value.truthy()? => Some(value),
        _ => None,
    })
}

/// The result of something that needs chance, a program or the network.
pub fn volatile(what: impl Into<Arc<str>>) -> Error {
    Error::unknown(vec![Input::Volatile { what: what.into() }])
}
