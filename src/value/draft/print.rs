//! Drafts as text. Nothing here fails, and nothing depends on where or when it runs.
//!
//! No draft is ever deployed, so a secret is written as `<redacted>` from the start.

use std::sync::Arc;

use super::{Draft, certain, rebuilt, settled, source};
use crate::value::Value;

/// A longer list or dict has a line for each item, so that a diff shows which one changed.
const LONGEST_INLINE: usize = 100;

/// As a template would print it, with a hole for each unknown value.
pub fn text(value: &Value) -> String {
    let value = certain(value);
    match (value, Draft::of(value)) {
        (_, Some(Draft::Text(text))) => text.shown().to_string(),
        (_, Some(Draft::Choice { condition, then, otherwise })) => {
            marked_arms(condition, &text(then), &otherwise.as_ref().map(text).unwrap_or_default())
        }
        (Value::Marker(error), _) if error.is_undefined() => format!("«undefined: {}»", expression(value)),
        (Value::Marker(_), _) => format!("«unknown: {}»", expression(value)),
        (Value::None | Value::Omit, _) => String::new(),
        _ => known_text(&filled(value)),
    }
}

fn known_text(value: &Value) -> String {
    value.to_text().map_or_else(|_| value.type_name().into(), |text| text.shown().to_string())
}

/// Marks stand on lines of their own around arms that are whole lines.
pub fn marked_arms(condition: &str, then: &str, otherwise: &str) -> String {
    let is_block = then.ends_with('\n') || otherwise.ends_with('\n');
    let arm = |mark: &str, body: &str| match is_block {
        true if body.is_empty() || body.ends_with('\n') => format!("«{mark}»\n{body}"),
        true => format!("«{mark}»\n{body}\n"),
        false => format!("«{mark}»{body}"),
    };
    let otherwise = if otherwise.is_empty() { String::new() } else { arm("else", otherwise) };
    [arm(&format!("if {condition}"), then), otherwise, arm("end if", "")].concat()
}

/// Plain data, in which each unknown part is text with holes.
pub fn filled(value: &Value) -> Value {
    let fill = |marker: Value| match certain(&marker) {
        Value::Marker(_) => text(&marker).into(),
        data => filled(data),
    };
    rebuilt(value, &fill, 0)
}

/// As Jinja would write it, with every known variable replaced by its value.
pub fn expression(value: &Value) -> String {
    written(&settled(value))
}

/// The same, in parentheses if an operator next to it could be misread.
pub fn operand(value: &Value) -> String {
    match Draft::of(certain(value)) {
        Some(Draft::Expression { is_compound: true, .. } | Draft::Choice { .. }) => {
            format!("({})", expression(value))
        }
        _ => expression(value),
    }
}

/// Whether a value is true, or else the expression that would tell.
pub fn condition(value: &Value) -> Result<bool, Arc<str>> {
    let value = certain(value);
    if let Some(Draft::Choice { condition: own, then, otherwise: Some(otherwise) }) = Draft::of(value) {
        match (condition(then), condition(otherwise)) {
            (Ok(one), Ok(other)) if one == other => return Ok(one),
            (Ok(true), Ok(false)) => return Err(own.clone()),
            (Ok(false), Ok(true)) => return Err(format!("not ({own})").into()),
            _ => {}
        }
    }
    value.truthy().map_err(|_| expression(value).into())
}

fn written(value: &Value) -> String {
    let value = certain(value);
    match (value.plain(), Draft::of(value)) {
        (_, Some(Draft::Expression { text, .. })) => text.to_string(),
        (_, Some(Draft::Text(text))) | (Value::Str(text), _) => quoted(&text.shown()),
        (_, Some(Draft::Choice { condition, then, otherwise })) => {
            let (then, otherwise) = (operand(then), otherwise.as_ref().map(written).unwrap_or_default());
            // A value that a loop adds to would otherwise be written twice for each turn.
            let repeats = otherwise.len() > LONGEST_INLINE && then.contains(&otherwise);
            format!("{then} if {condition} else {}", if repeats { "as it was" } else { &otherwise })
        }
        (Value::Marker(error), _) => source(error),
        (Value::List(list), _) => bracketed('[', list.items().iter().map(written), ']'),
        (Value::Tuple(items), _) => bracketed('(', items.iter().map(written), ')'),
        (Value::Dict(dict), _) => {
            let entries = dict.entries().unwrap_or_default();
            bracketed(
                '{',
                entries.iter().map(|(key, item)| format!("{}: {}", written(key), written(item))),
                '}',
            )
        }
        (Value::Omit, _) => "omit".into(),
        _ => known_text(value),
    }
}

/// Nothing is escaped: it is for reading, and its lines stay lines.
fn quoted(text: &str) -> String {
    if text.contains('\n') { format!("'''\n{text}'''") } else { format!("'{text}'") }
}

fn bracketed(open: char, items: impl Iterator<Item = String>, close: char) -> String {
    let items: Vec<_> = items.collect();
    let inline = items.join(", ");
    if inline.len() <= LONGEST_INLINE && !inline.contains('\n') {
        return format!("{open}{inline}{close}");
    }
    let lines: String = items.iter().map(|item| format!("\n  {},", item.replace('\n', "\n  "))).collect();
    format!("{open}{lines}\n{close}")
}
