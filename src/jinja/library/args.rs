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

    pub fn take_keyword(&mut self, name: &str) -> Option<Value> {
        let index = self.keywords.iter().position(|(each, _)| &**each == name)?;
        Some(self.keywords.remove(index).1)
    }

    pub fn values(&self) -> impl Iterator<Item = &Value> {
        self.positional.iter().chain(self.keywords.iter().map(|(_, value)| value))
    }
}
