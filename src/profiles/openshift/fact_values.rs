//! Builds facts from the inventory's values as the installer's module does. Null stands for an absent fact.

use crate::data::yaml;
use crate::value::{Result, Value};

pub fn get(facts: &Value, name: &str) -> Value {
    facts.as_dict().and_then(|facts| facts.get_str(name)).into()
}

pub fn or(value: Value, default: impl Into<Value>) -> Value {
    if value.is_none() { default.into() } else { value }
}

/// A fault is kept as the value, and fails whatever reads it.
pub fn or_marker(value: Result<Value>) -> Value {
    value.unwrap_or_else(Value::from)
}

/// An INI inventory can give a mapping or a list only as text.
pub fn as_data(value: Value) -> Value {
    value.as_str().map_or_else(|| value.clone(), |text| or_marker(yaml::from_str(text)))
}

/// The installer drops what is null or empty from every mapping of facts.
pub fn without_empty(value: Value) -> Value {
    let Some(Ok(entries)) = value.as_dict().map(|dict| dict.entries()) else { return value };
    let is_blank = |value: &Value| value.as_str() == Some("");
    let is_empty = |value: &Value| {
        value.is_none()
            || is_blank(value)
            || value.as_sequence().is_some_and(|it| it.len() == 1 && is_blank(&it[0]))
    };
    let kept = entries.iter().filter(|(_, value)| !is_empty(value));
    Value::dict(kept.map(|(key, value)| (key.clone(), without_empty(value.clone()))))
}

/// Mappings are merged at every depth. Anything else in `over` wins, unless it is null.
pub fn merged(under: &Value, over: &Value) -> Value {
    let entries = |value: &Value| value.as_dict().and_then(|dict| dict.entries().ok());
    match (entries(under), entries(over)) {
        (Some(under), Some(over)) => {
            let mut all = under.as_ref().clone();
            for (key, value) in over.iter() {
                let value = under.get(key).map_or_else(|| value.clone(), |under| merged(under, value));
                all.insert(key.clone(), value);
            }
            all.into()
        }
        (None, Some(_)) if matches!(under, Value::Marker(_)) => under.clone(),
        _ => or(over.clone(), under.clone()),
    }
}
