//! The `attribute` and `case_sensitive` arguments, which pick what to look at in each element.

use crate::jinja::library::{Context, elements};
use crate::value::{Cause, Result, Value, budget};

/// A dotted attribute such as `spec.ports.0`.
pub struct Path<'a> {
    context: &'a dyn Context,
    steps: Vec<Value>,
}

impl<'a> Path<'a> {
    pub fn new(context: &'a dyn Context, attribute: Option<&Value>) -> Self {
        let step = |text: &str| match text.parse::<usize>() {
            Ok(index) if !text.starts_with('+') => index.into(),
            _ => text.into(),
        };
        let steps = match attribute.and_then(Value::as_str) {
            Some(dotted) => dotted.split('.').map(step).collect(),
            None => attribute.cloned().into_iter().collect(),
        };
        Self { context, steps }
    }

    /// What is missing on the way is replaced by `default`, or else gives a marker.
    pub fn follow(&self, element: &Value, default: Option<&Value>) -> Result<Value> {
        budget::spend(self.steps.len())?;
        self.steps.iter().try_fold(element.clone(), |value, step| {
            Ok(match (self.context.item(&value, step)?, default) {
                (Value::Marker(error), Some(default))
                    if matches!(error.cause(), Cause::Undefined(_) | Cause::Failed) =>
                {
                    default.clone()
                }
                (found, _) => found,
            })
        })
    }

    /// The value to compare. Text is in lower case unless `case_sensitive`.
    pub fn key(&self, element: &Value, case_sensitive: bool) -> Result<Value> {
        folded(elements::movable(&self.follow(element, None)?)?, case_sensitive)
    }
}

pub fn folded(value: &Value, case_sensitive: bool) -> Result<Value> {
    budget::spend(value.as_str().map_or(0, str::len) / 8)?;
    let is_lower = |text: &str| text.bytes().all(|byte| byte.is_ascii() && !byte.is_ascii_uppercase());
    Ok(match value.as_str() {
        Some(text) if !case_sensitive && !is_lower(text) => text.to_lowercase().into(),
        _ => value.clone(),
    })
}
