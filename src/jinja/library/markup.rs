//! Text marked as safe for HTML. It is a string, except that what is added to it gets escaped.

use std::sync::Arc;

use crate::value::{Object, Result, Text, Value, check_text};

pub struct Markup(Value);

impl Object for Markup {
    fn type_name(&self) -> &'static str {
        "Markup"
    }

    fn repr(&self) -> Result<String> {
        Ok(format!("Markup({})", self.0.repr()?))
    }

    fn base(&self) -> Option<&Value> {
        Some(&self.0)
    }

    fn with_base(&self, base: Value) -> Value {
        Value::Object(Arc::new(Self(base)))
    }
}

pub fn is_markup(value: &Value) -> bool {
    value.as_object::<Markup>().is_some()
}

pub fn mark(text: impl Into<Text>) -> Value {
    Value::Object(Arc::new(Markup(Value::Str(text.into()))))
}

/// `text` as the same kind of string as `original`.
pub fn like(original: &Value, text: impl Into<Text>) -> Value {
    if is_markup(original) { mark(text) } else { Value::Str(text.into()) }
}

/// The value's text, escaped unless it is markup already.
pub fn escaped(value: &Value) -> Result<Arc<str>> {
    let text = value.expose_text()?;
    if is_markup(value) { Ok(text) } else { escape(&text).map(Into::into) }
}

pub fn escape(text: &str) -> Result<String> {
    let mut out = String::with_capacity(text.len());
    for each in text.chars() {
        match each {
            '&' => out.push_str("&amp;"),
            '<' => out.push_str("&lt;"),
            '>' => out.push_str("&gt;"),
            '\'' => out.push_str("&#39;"),
            '"' => out.push_str("&#34;"),
            _ => out.push(each),
        }
        check_text(out.len())?;
    }
    Ok(out)
}
