//! Values as JSON, for one call. `python/side_process/values.py` is the other end.

use std::sync::Arc;

use chrono::{DateTime, TimeDelta};
use num_bigint::BigInt;
use serde::Deserialize;
use serde_json::{Value as Json, json};

use super::holes::Holes;
use crate::data::node::is_template;
use crate::diagnostic::{Code, Diagnostic};
use crate::jinja::{OMIT_TEXT, refuse_omit_in};
use crate::value::secret::Given;
use crate::value::{Bytes, Cause, Dict, Error, Map, Result, Time, Value, check_depth, draft, float_repr};

#[derive(Default)]
pub struct Wire<'a> {
    /// Python always gets `omit` as text. This says that it stays text when it comes back.
    pub omit_is_text: bool,
    /// The markers and views that Python knows by number.
    pub kept: Vec<Value>,
    /// The texts and numbers that Python has been given. What it makes of a secret one is secret.
    pub given: Vec<Value>,
    /// Set during a rehearsal: it gives a decoy for a secret.
    pub decoy: Option<Given<'a>>,
    /// Set while a draft is made.
    pub holes: Option<Holes>,
    /// Where vars plugins have left text for us to template.
    pub templates: foldhash::HashSet<Arc<str>>,
}

impl Wire<'_> {
    pub fn encode(&mut self, value: &Value) -> Result<Json> {
        self.encode_at(value, 0)
    }

    fn encode_at(&mut self, value: &Value, depth: usize) -> Result<Json> {
        check_depth(depth)?;
        let is_marker = |value: &Value| matches!(value, Value::Marker(_));
        let is_leaf = matches!(
            value,
            Value::Str(_) | Value::Int(_) | Value::Float(_) | Value::Time(_) | Value::Object(_)
        );
        let value = match self.decoy {
            Some(decoy) if is_leaf => &decoy(value),
            _ => value,
        };
        self.given.extend(is_leaf.then(|| value.clone()));
        Ok(match value.plain() {
            Value::None => Json::Null,
            Value::Bool(flag) => json!(flag),
            Value::Int(number) => json!(number),
            Value::BigInt(number) => json!({"int": number.to_string()}),
            Value::Float(number) => json!({"float": float_repr(*number)}),
            Value::Str(text) if is_template(text.expose()) => json!({"literal": text.expose()}),
            Value::Str(text) => json!(text.expose()),
            Value::Omit => json!(OMIT_TEXT),
            Value::Time(time) => match &**time {
                Time::Delta(delta) => json!({"timedelta": Time::delta_parts(delta)}),
                moment => json!({moment.type_name(): moment.iso('T')}),
            },
            Value::Marker(error)
                if error.is_unknown()
                    && let Some(holes) = &mut self.holes =>
            {
                let known = match draft::certain(value) {
                    Value::Marker(_) => holes.text_for(value).into(),
                    data => data.clone(),
                };
                self.encode_at(&known, depth + 1)?
            }
            Value::Marker(error) => {
                let cause = match error.cause() {
                    Cause::Undefined(_) => "undefined",
                    Cause::Failed => "failed",
                    _ => "uncertain",
                };
                json!({"marker": [self.keep(value), cause, error.diagnostic().message]})
            }
            Value::Dict(Dict::Lazy(lazy)) if lazy.is_view() => {
                json!({"view": [self.keep(value), lazy.type_name()]})
            }
            Value::Dict(dict) => {
                let entries = dict.entries()?;
                let mut pair = |(key, item)| {
                    Ok(Json::Array(vec![self.encode_at(key, depth)?, self.encode_at(item, depth + 1)?]))
                };
                let pairs = entries.iter().map(&mut pair).collect::<Result<_>>()?;
                tagged(if entries.values().any(is_marker) { "guarded-dict" } else { "dict" }, pairs)
            }
            object if let Some(Bytes(bytes)) = object.as_object() => json!({"bytes": hex::encode(bytes)}),
            other => {
                let refused =
                    |_| Error::unsupported(format_args!("passing a {} to a plugin", other.type_name()));
                let items = other.iterate().map_err(refused)?;
                let encoded =
                    items.iter().map(|item| self.encode_at(item, depth + 1)).collect::<Result<_>>()?;
                match other {
                    _ if items.iter().any(is_marker) => tagged("guarded-list", encoded),
                    Value::Tuple(_) => tagged("tuple", encoded),
                    _ => Json::Array(encoded),
                }
            }
        })
    }

    fn keep(&mut self, value: &Value) -> usize {
        self.kept.push(value.clone());
        self.kept.len() - 1
    }

    pub fn decode(&mut self, text: &[u8]) -> Result<Value> {
        let parsed = Json::deserialize(&mut serde_json::Deserializer::from_slice(text));
        let too_deep = |_| Error::limit("the nesting of a plugin's result", "about 40 levels");
        self.value(&parsed.map_err(too_deep)?).ok_or_else(garbled)
    }

    fn value(&mut self, json: &Json) -> Option<Value> {
        let (tag, body) = match json {
            Json::Null => return Some(Value::None),
            Json::Bool(flag) => return Some((*flag).into()),
            Json::Number(number) => return number.as_i64().map(Value::from),
            Json::String(text) if !self.omit_is_text && text.contains(OMIT_TEXT) => {
                return Some(if text == OMIT_TEXT { Value::Omit } else { refuse_omit_in(text).err().into() });
            }
            Json::String(text) => return Some(text.as_str().into()),
            Json::Array(_) => return self.items(json).map(Value::from),
            Json::Object(object) => object.iter().next()?,
        };
        let text = body.as_str().unwrap_or_default();
        Some(match tag.as_str() {
            "dict" => {
                let pair = |pair: &Json| {
                    Some((self.value(pair.get(0)?)?.as_key().ok()?.clone(), self.value(pair.get(1)?)?))
                };
                body.as_array()?.iter().map(pair).collect::<Option<Map>>()?.into()
            }
            "tuple" => Value::tuple(self.items(body)?),
            "kept" => self.kept.get(usize::try_from(body.as_u64()?).ok()?)?.clone(),
            "int" => text.parse::<BigInt>().ok()?.into(),
            "float" => text.parse::<f64>().ok()?.into(),
            "bytes" => Value::Object(Arc::new(Bytes(hex::decode(text).ok()?))),
            "template" => {
                self.templates.insert(text.into());
                text.into()
            }
            "date" => Time::Date(text.parse().ok()?).into(),
            "datetime" => match DateTime::parse_from_rfc3339(text) {
                Ok(zoned) => Time::Moment(zoned.naive_local(), Some(*zoned.offset())).into(),
                Err(_) => Time::Moment(text.parse().ok()?, None).into(),
            },
            "timedelta" => {
                let part = |index: usize| body.get(index)?.as_i64();
                Time::Delta(
                    TimeDelta::try_seconds(part(0)? * 86_400 + part(1)?)? + TimeDelta::microseconds(part(2)?),
                )
                .into()
            }
            _ => return None,
        })
    }

    fn items(&mut self, json: &Json) -> Option<Vec<Value>> {
        json.as_array()?.iter().map(|item| self.value(item)).collect()
    }
}

fn tagged(tag: &str, items: Vec<Json>) -> Json {
    Json::Object([(tag.to_owned(), Json::Array(items))].into_iter().collect())
}

pub fn garbled() -> Error {
    Error::with_cause(
        Cause::Refused,
        Diagnostic::error(Code::Plugin, "the Python process sent something unreadable"),
    )
}

/// The items of a message that has `N` of them.
pub fn parts<const N: usize>(message: &Value) -> Result<[Value; N]> {
    message.as_sequence().and_then(|items| items.to_vec().try_into().ok()).ok_or_else(garbled)
}
