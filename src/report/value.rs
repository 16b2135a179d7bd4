//! Values as they are shown: without secrets, as text or JSON.

use serde_json::{Value as Json, json};

use super::Report;
use super::style::Page;
use crate::secrets::{REDACTED, Secrets};
use crate::secrets::{mask, signs};
use crate::value::{Result, Value};

/// `value` with its secrets replaced. `name` is the variable or key that holds it.
pub fn hidden(name: &str, value: &Value, secrets: &Secrets) -> Result<Value> {
    by_search(name, &value.shown()?, secrets)
}

fn by_search(name: &str, value: &Value, secrets: &Secrets) -> Result<Value> {
    if let Some(items) = value.as_sequence() {
        return items
            .iter()
            .map(|item| by_search(name, item, secrets))
            .collect::<Result<Vec<_>>>()
            .map(Value::from);
    }
    Ok(match value {
        Value::Dict(dict) => {
            let entry = |(key, value): (&Value, &Value)| {
                Ok((key.clone(), by_search(key.as_str().unwrap_or_default(), value, secrets)?))
            };
            Value::dict(dict.entries()?.iter().map(entry).collect::<Result<Vec<_>>>()?)
        }
        Value::Str(text) if signs::is_credential(name) && !signs::is_harmless(text.expose()) => {
            REDACTED.into()
        }
        Value::Str(text) => mask::lines(secrets, text.expose()).into(),
        Value::Int(_) | Value::BigInt(_) | Value::Float(_) if signs::is_credential(name) => REDACTED.into(),
        _ => value.clone(),
    })
}

/// What JSON cannot hold exactly, such as a date or a huge number, becomes its text.
pub fn to_json(value: &Value) -> Result<Json> {
    if let Some(items) = value.as_sequence() {
        return items.iter().map(to_json).collect();
    }
    Ok(match value.bare() {
        Value::None => Json::Null,
        Value::Bool(flag) => json!(flag),
        Value::Int(number) => json!(number),
        Value::Float(number) if number.is_finite() => json!(number),
        Value::Dict(dict) => {
            let entry =
                |(key, value): (&Value, &Value)| Ok((key.expose_text()?.to_string(), to_json(value)?));
            Json::Object(dict.entries()?.iter().map(entry).collect::<Result<_>>()?)
        }
        _ => json!(&*value.expose_text()?),
    })
}

/// The result of `template --expr`.
pub struct Evaluated {
    text: String,
    json: Json,
}

impl Evaluated {
    pub fn new(value: &Value) -> Result<Self> {
        Ok(Self { text: format!("{}\n", value.expose_text()?), json: to_json(value)? })
    }
}

impl Report for Evaluated {
    fn write(&self, page: &mut Page, _: &Secrets) {
        page.append(&self.text);
    }

    fn json(&self, _: &Secrets) -> Json {
        json!({"text": self.text, "value": self.json})
    }
}
