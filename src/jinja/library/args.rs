//! The arguments of a call, bound to parameters as Python binds them.

use std::sync::Arc;

use crate::value::{Error, Result, Value};

#[derive(Clone, Debug, Default)]
pub struct Args {
    pub positional: Vec<Value>,
    pub keywords: Vec<(Arc<str>, Value)>,
}

impl Args {
    pub fn new(positional: impl IntoIterator<Item = Value>) -> Self {
        Self { positional: positional.into_iter().collect(), keywords: Vec::new() }
    }

    /// One slot for each parameter. An unknown, repeated or surplus argument is an error.
    pub fn bind<const N: usize>(self, parameters: [&str; N]) -> Result<[Option<Value>; N]> {
        if self.positional.len() > N {
            return Err(Error::new(format!("takes at most {N} arguments, not {}", self.positional.len())));
        }
        let mut positional = self.positional.into_iter();
        let mut slots: [Option<Value>; N] = std::array::from_fn(|_| positional.next());
        for (name, value) in self.keywords {
            let Some(index) = parameters.iter().position(|each| **each == *name) else {
                return Err(Error::new(format!("got an unexpected keyword argument '{name}'")));
            };
            if slots[index].replace(value).is_some() {
                return Err(Error::new(format!("got two values for argument '{name}'")));
            }
        }
        Ok(slots)
    }

    /// As `bind`, for parameters that have no default.
    pub fn require<const N: usize>(self, parameters: [&str; N]) -> Result<[Value; N]> {
        let slots = self.bind(parameters)?;
        match slots.iter().position(Option::is_none) {
            Some(index) => Err(missing(parameters[index])),
            None => Ok(slots.map(Option::unwrap_or_default)),
        }
    }

    /// For a function written in C, whose parameters cannot be named.
    pub fn unnamed(self) -> Result<Self> {
        if self.keywords.is_empty() { Ok(self) } else { Err(Error::new("takes no keyword arguments")) }
    }

    pub fn none(self) -> Result<()> {
        self.bind([]).map(|[]| ())
    }

    pub fn take_keyword(&mut self, name: &str) -> Option<Value> {
        let index = self.keywords.iter().position(|(each, _)| &**each == name)?;
        Some(self.keywords.remove(index).1)
    }

    pub fn values(&self) -> impl Iterator<Item = &Value> {
        self.positional.iter().chain(self.keywords.iter().map(|(_, value)| value))
    }
}

/// Reads one slot that [`Args::bind`] gave.
pub trait Slot {
    fn required(&self, name: &str) -> Result<&Value>;
    /// The value, unless it is absent or `None`.
    fn given(&self) -> Option<&Value>;
    fn flag_or(&self, default: bool) -> Result<bool>;
    fn int_or(&self, default: i64) -> Result<i64>;
    fn str_or<'a>(&'a self, default: &'a str) -> Result<&'a str>;
}

impl Slot for Option<Value> {
    fn required(&self, name: &str) -> Result<&Value> {
        self.as_ref().ok_or_else(|| missing(name))
    }

    fn given(&self) -> Option<&Value> {
        self.as_ref().filter(|value| !value.is_none())
    }

    fn flag_or(&self, default: bool) -> Result<bool> {
        self.as_ref().map_or(Ok(default), Value::truthy)
    }

    fn int_or(&self, default: i64) -> Result<i64> {
        self.as_ref().map_or(Ok(default), Value::expect_int)
    }

    fn str_or<'a>(&'a self, default: &'a str) -> Result<&'a str> {
        self.as_ref().map_or(Ok(default), Value::expect_str)
    }
}

fn missing(name: &str) -> Error {
    Error::new(format!("is missing the argument '{name}'"))
}
