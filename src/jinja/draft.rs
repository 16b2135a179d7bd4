//! A second render, with holes, of a template whose value is not known.
//!
//! The first render alone decides what is known, and what an unknown value depends on. The second takes
//! both arms of each unknown branch and fails nowhere, and its result only becomes the first one's draft.

use super::Form;
use crate::value::draft::{self, Draft, Pieces};
use crate::value::{Cause, Dict, Error, List, Map, Value};

/// With `allow_unknown` a fault may turn out to be waived, so the text around it is drafted too.
pub fn is_wanted(value: &Value, template: &str, form: Form, allow_unknown: bool) -> bool {
    // Most undefined values are one name on its way to a `default`.
    let is_more_than_expression =
        || !(template.starts_with("{{") && template.ends_with("}}")) || template[2..].contains("{{");
    match value {
        Value::Marker(error) if error.is_limit() => false,
        Value::Marker(error) => {
            matches!(error.cause(), Cause::Unknown(_) | Cause::Refused)
                || allow_unknown && (form == Form::File || form == Form::Inline && is_more_than_expression())
        }
        _ => draft::holds_marker(value, Error::is_unknown),
    }
}

/// Stands for a template that cannot be run even for a draft.
pub fn as_written(template: &str) -> Value {
    Draft::Text(Pieces::as_written().then_text(template)).marker()
}

/// Gives each marker in `exact` what lies at the same place in `drafted`.
pub fn graft(exact: &Value, drafted: &Value) -> Value {
    match (exact, draft::certain(drafted)) {
        (Value::Marker(error), _) => draft::attach(error.clone(), drafted).into(),
        (Value::List(List::Plain(items)) | Value::Tuple(items), known) => {
            let Some(drafts) = known.as_sequence().filter(|it| it.len() == items.len()) else {
                return exact.clone();
            };
            let items = items.iter().zip(drafts.iter()).map(|(item, drafted)| graft_part(item, drafted));
            if matches!(exact, Value::Tuple(_)) { Value::tuple(items) } else { Value::list(items) }
        }
        (Value::Dict(Dict::Plain(map)), Value::Dict(drafts)) => {
            let entry = |(key, item): (&Value, &Value)| {
                (key.clone(), drafts.get(key).map_or_else(|| item.clone(), |it| graft_part(item, &it)))
            };
            map.iter().map(entry).collect::<Map>().into()
        }
        _ => exact.clone(),
    }
}

fn graft_part(exact: &Value, drafted: &Value) -> Value {
    if draft::holds_marker(exact, Error::is_unknown) { graft(exact, drafted) } else { exact.clone() }
}

/// Ends the text that a drafted value is, or may be, with what `missing` gives for its number of final newlines.
pub fn with_newlines(value: &Value, missing: &dyn Fn(usize) -> String) -> Value {
    match (value, Draft::of(value)) {
        (_, Some(Draft::Choice { condition, then, otherwise })) => {
            let otherwise = otherwise.as_ref().map(|it| with_newlines(it, missing));
            Draft::Choice { condition: condition.clone(), then: with_newlines(then, missing), otherwise }
                .marker()
        }
        (Value::Marker(_), _) if !missing(0).is_empty() => {
            let pieces = draft::pieces(value);
            match &*missing(pieces.final_newlines()) {
                "" => value.clone(),
                newlines => Draft::Text(pieces.then_text(newlines)).marker(),
            }
        }
        _ => super::joining::with_newlines(value.clone(), missing),
    }
}
