//! A file module's arguments, checked and converted as Ansible does.

use std::sync::Arc;

use super::call::failure;
use super::parameters::Parameters;
use crate::data::json;
use crate::diagnostic::near_spelling;
use crate::value::secret;
use crate::value::{Error, Input, Map, Result, Text, Value};

/// The key of what `key=value` text holds besides its pairs, such as a command line.
pub const RAW: &str = "_raw_params";

/// A task gives few of the many arguments that its module asks for, so going through them is faster than hashing.
#[inline]
pub fn argument<'a>(args: &'a Map, name: &str) -> Option<&'a Value> {
    args.iter().find(|(key, _)| key.as_str() == Some(name)).map(|(_, value)| value)
}

/// They have been normalised, so each is under its parameter's own name.
pub struct Args<'a>(&'a Map);

impl<'a> Args<'a> {
    pub fn bind(module: &str, map: &'a Map, parameters: &Parameters) -> Result<Self> {
        let Some(key) = map.keys().find(|key| key.as_str().and_then(|it| parameters.get(it)).is_none())
        else {
            return Ok(Self(map));
        };
        let key = key.expose_text()?;
        let error = failure(format!("Unsupported parameters for ({module}) module: {key}"));
        Err(match near_spelling(&key, parameters.names()) {
            Some(near) => error.help(format!("did you mean `{near}`?")),
            None => error,
        })
    }

    pub fn names(&self) -> impl Iterator<Item = &'a str> {
        self.0.keys().filter_map(Value::as_str)
    }

    fn get(&self, name: &str) -> Option<&'a Value> {
        argument(self.0, name)
    }

    /// A null counts as absent.
    pub fn value(&self, name: &str) -> Result<Option<&'a Value>> {
        self.get(name).filter(|value| !value.is_none()).map(Value::defined).transpose()
    }

    pub fn text(&self, name: &str) -> Result<Option<Text>> {
        self.value(name)?.map(text_of).transpose()
    }

    /// For a parameter that has a default or is required, a null is the empty string.
    pub fn text_or(&self, name: &str, default: &str) -> Result<Text> {
        Ok(self.text(name)?.unwrap_or_else(|| if self.get(name).is_some() { "" } else { default }.into()))
    }

    pub fn required(&self, name: &str) -> Result<Text> {
        if self.get(name).is_none() {
            return Err(failure(format!("missing required arguments: {name}")));
        }
        self.text_or(name, "")
    }

    /// A path on the host. The tree is told of its secrets when the module has run.
    pub fn path(&self, name: &str) -> Result<Arc<str>> {
        let path = self.required(name)?.expose_shared();
        let names_variable =
            |rest: &str| rest.starts_with(|it: char| it == '{' || it == '_' || it.is_ascii_alphabetic());
        if path.starts_with('~') || path.split('$').skip(1).any(names_variable) {
            return Err(Error::unknown(vec![Input::Volatile {
                what: format!("what a host makes of {path}").into(),
            }]));
        }
        if path.is_empty() {
            return Err(failure(format!("`{name}` is empty")));
        }
        Ok(path)
    }

    pub fn flag(&self, name: &str, default: bool) -> Result<bool> {
        let Some(value) = self.get(name) else { return Ok(default) };
        value.defined()?.as_ansible_boolean().ok_or_else(|| {
            let shown = value.repr().unwrap_or_default();
            failure(format!("argument '{name}' is {shown}, which is not a valid boolean"))
        })
    }

    /// How `copy` and `template` read their switches: whatever is not true is false.
    pub fn loose_flag(&self, name: &str, default: bool) -> Result<bool> {
        self.get(name).map_or(Ok(default), |value| Ok(value.defined()?.as_ansible_boolean() == Some(true)))
    }

    pub fn choice(&self, name: &str, choices: &[&'static str]) -> Result<Option<&'static str>> {
        if self.get(name).is_none() {
            return Ok(None);
        }
        let text = self.text_or(name, "")?.expose_shared();
        let found = choices.iter().copied().find(|choice| **choice == *text);
        let wrong =
            || failure(format!("value of {name} must be one of: {}, got: {text}", choices.join(", ")));
        found.map(Some).ok_or_else(wrong)
    }

    /// A list, or a string of items with commas between them.
    pub fn list(&self, name: &str) -> Result<Option<Arc<Vec<Value>>>> {
        let items = |value: &Value| match value {
            Value::Str(_) => {
                secret::derive(|given| Ok(Value::list(given(value).expect_str()?.split(','))))?.iterate()
            }
            Value::Dict(_) => Err(failure(format!("argument '{name}' is a dict, which is not a list"))),
            other => Ok(other.as_sequence().unwrap_or_else(|| Arc::new(vec![other.clone()]))),
        };
        self.value(name)?.map(items).transpose()
    }

    /// Ansible counts a null as given here.
    pub fn exclusive(&self, first: &str, second: &str) -> Result<()> {
        if self.get(first).is_some() && self.get(second).is_some() {
            return Err(failure(format!("parameters are mutually exclusive: {first}|{second}")));
        }
        Ok(())
    }
}

/// Arguments reach a module as JSON, so a tuple is a list there and a date its ISO form.
pub fn text_of(value: &Value) -> Result<Text> {
    match value {
        Value::Str(text) => Ok(text.clone()),
        Value::None => Ok("".into()),
        _ => secret::derive(|given| json::from_str(&json::emit(&given(value), &Default::default())?))?
            .to_text(),
    }
}
