//! How the pieces that a template prints become its value.
//!
//! Since 2.19 one printed value keeps its type. Before, everything became text, and text that looked
//! like data was read back as Python.

use std::sync::Arc;

use crate::python::literal_eval::literal_eval_printed;
use crate::value::{Dict, Error, Object, Result, Value, check_depth, secret};

/// What `omit` is where it is text. Ansible ends it with random digits.
pub const OMIT_TEXT: &str = "__omit_place_holder__0000000000000000000000000000000000000000";

/// The filters whose text is never read back as data.
pub(super) const TEXT_FILTERS: [&str; 5] = ["string", "to_json", "to_nice_json", "to_nice_yaml", "to_yaml"];

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Joining {
    /// One value keeps its type, and several become text.
    #[default]
    Typed,
    /// Always text: a template file.
    Text,
    /// Text, unless it reads as a list, a dict or a boolean.
    Evaluated,
    /// `jinja2_native`: one value keeps its type, and text is any Python literal that it reads as.
    Native,
}

impl Joining {
    /// `printed` is the only piece, the text of several, or `None` for none.
    pub(super) fn result(self, printed: Value) -> Result<Value> {
        if self == Self::Typed
            || matches!(printed, Value::Marker(_))
            || printed.as_object::<Verbatim>().is_some()
        {
            return Ok(printed);
        }
        let is_container = matches!(printed, Value::List(_) | Value::Dict(_));
        // Reading back what was printed would give the same, and lose what is known beside an unknown part.
        if self != Self::Text && is_container && reads_back(&printed, 0)? {
            return Ok(printed);
        }
        let text = match (self, &printed) {
            (Self::Native, _) if printed.as_str().is_none() => return Ok(printed),
            (_, Value::None) => "".into(),
            _ => printed.to_text()?,
        };
        if self == Self::Text || (self == Self::Evaluated && !looks_like_data(text.expose())) {
            return as_ordinary_text(text.into());
        }
        secret::derive(|given| {
            let text = given(&text.clone().into()).expose_text()?;
            let data = match self {
                Self::Native => literal_eval_printed(&text, false)?.map(|data| with_quotes(data, &text)),
                _ => literal_eval_printed(&text, true)?,
            };
            Ok(data.unwrap_or_else(|| text.into()))
        })
    }
}

pub(super) fn final_newlines(text: &str) -> usize {
    text.len() - text.trim_end_matches('\n').len()
}

/// Ends text with what `missing` gives for its number of final newlines.
pub(super) fn with_newlines(value: Value, missing: &dyn Fn(usize) -> String) -> Value {
    match value.as_str().map(|text| missing(final_newlines(text))).filter(|it| !it.is_empty()) {
        Some(newlines) => {
            secret::MarkedText::concat([&value, &newlines.into()]).map_or_else(Value::from, Value::from)
        }
        None => value,
    }
}

/// A vault value that has become text is still secret, but no longer the value that YAML writes encrypted.
pub(super) fn as_ordinary_text(text: Value) -> Result<Value> {
    if text.secrecy().is_none() {
        return Ok(text);
    }
    secret::derive(|given| Ok(given(&text).expect_str()?.into()))
}

fn looks_like_data(text: &str) -> bool {
    text.starts_with(['[', '{']) || text == "True" || text == "False"
}

/// `jinja2_native` puts a quoted string's quotes back.
fn with_quotes(data: Value, source: &str) -> Value {
    match (data.as_str(), source.chars().next()) {
        (Some(text), Some(quote)) => format!("{quote}{text}{quote}").into(),
        _ => data,
    }
}

/// Whether Python's `repr` of it is a literal. It fails on an undefined part, as printing would.
fn reads_back(value: &Value, depth: usize) -> Result<bool> {
    check_depth(depth)?;
    let all = |items: &mut dyn Iterator<Item = &Value>| {
        let mut all = true;
        for item in items {
            all &= reads_back(item, depth + 1)?;
        }
        Ok(all)
    };
    match value.bare() {
        Value::Marker(error) if error.is_unknown() || error.is_final() => Ok(true),
        Value::Marker(error) => Err(error.clone()),
        Value::Float(number) => Ok(number.is_finite()),
        Value::List(_) | Value::Tuple(_) => all(&mut value.iterate()?.iter()),
        Value::Dict(Dict::Lazy(lazy)) if lazy.is_view() => Ok(true),
        Value::Dict(dict) => all(&mut dict.entries()?.values()),
        Value::Time(_) | Value::Object(_) => Ok(false),
        _ => Ok(true),
    }
}

/// Text that stays text however it looks, for as long as it is only handed on: Ansible's `NativeJinjaText`.
pub struct Verbatim(Value);

impl Verbatim {
    /// Other text needs no protection, and is cheaper without it.
    pub fn protect(value: Value, is_native: bool) -> Value {
        match value.as_str() {
            Some(text) if is_native || looks_like_data(text) => {
                Value::Object(Arc::new(Self(value.plain().clone())))
            }
            _ => value.plain().clone(),
        }
    }
}

impl Object for Verbatim {
    fn type_name(&self) -> &'static str {
        "NativeJinjaText"
    }

    fn repr(&self) -> Result<String> {
        self.0.repr()
    }

    fn base(&self) -> Option<&Value> {
        Some(&self.0)
    }

    fn is_plain_in_yaml(&self) -> bool {
        true
    }

    fn with_base(&self, base: Value) -> Value {
        Value::Object(Arc::new(Self(base)))
    }
}

/// Ansible would write the placeholder, which differs in every run.
pub fn refuse_omit_in(text: &str) -> Result<()> {
    if !text.contains(OMIT_TEXT) {
        return Ok(());
    }
    Err(Error::unsupported("writing `omit` into a file")
        .help("before 2.19 Ansible writes a random placeholder there; leave the value out with an `if`"))
}
