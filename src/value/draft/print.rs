//! Values as a draft shows them. Nothing here fails, and nothing depends on where or when it runs.

use super::layout::laid_out;
use super::{Draft, Kind, Pieces, certain, rebuilt, settled, source};
use crate::value::expression::{Expression, Selector, Spelling, spell};
use crate::value::secret::SMALLEST_PIN;
use crate::value::{Condition, Text, Value};

/// All known text gets into a draft through this. No draft is ever deployed, so it needs only a secret's digest.
pub(super) fn shown(text: &Text) -> std::sync::Arc<str> {
    text.comparable()
}

/// As a template would print it, with a hole for each unknown value.
pub fn pieces(value: &Value) -> Pieces {
    let value = certain(value);
    match (value, Draft::of(value)) {
        (_, Some(Draft::Text(pieces))) => pieces.clone(),
        (_, Some(Draft::Choice { condition, then, otherwise })) => {
            let otherwise = otherwise.as_ref().map(pieces).unwrap_or_default();
            match condition.variable_set() {
                Some(name) => otherwise.then(&footnotes(name, then)),
                None => Pieces::either(condition, &pieces(then), &otherwise),
            }
        }
        (Value::Marker(error), _) if error.is_undefined() => {
            Pieces::remark(spell!["undefined: ", expression(value)])
        }
        (Value::Marker(_), _) => Pieces::of(Kind::Hole, spell!["unknown: ", expression(value)]),
        (Value::None | Value::Omit, _) => Pieces::default(),
        (Value::List(_) | Value::Tuple(_) | Value::Dict(_), _) => {
            laid_out(value, |data| data.to_text().ok()).unwrap_or_else(|| Pieces::text(value.type_name()))
        }
        _ => Pieces::of(Kind::Text, known(value)),
    }
}

/// One task may have set any variable, and a branch around each would leave nothing legible.
fn footnotes(name: &str, then: &Value) -> Pieces {
    let named = Pieces::of(Kind::MayBeSet, name);
    match Draft::of(certain(then)) {
        Some(Draft::Choice { condition, then, otherwise: Some(otherwise) })
            if let Some(other) = condition.variable_set() =>
        {
            named.then(&footnotes(other, then)).then(&footnotes(other, otherwise))
        }
        _ => named.then(&Pieces::of(Kind::WouldBe, expression(then))),
    }
}

/// [`pieces`], printed.
pub fn text(value: &Value) -> String {
    pieces(value).to_string()
}

fn known(value: &Value) -> Expression {
    let is_hidden = match value.plain() {
        Value::Str(text) => text.mark().is_some_and(|it| it.parts().first() == Some(&(0..text.len()))),
        _ => value.own_secrecy().is_some(),
    };
    let is_setting = matches!(value, Value::None | Value::Bool(_) | Value::Int(..SMALLEST_PIN));
    let text = known_text(value);
    if is_hidden || is_setting { text.into() } else { Expression::value(&text) }
}

pub(super) fn known_text(value: &Value) -> std::sync::Arc<str> {
    value.to_text().map_or_else(|_| value.type_name().into(), |text| shown(&text))
}

/// Plain data, in which each unknown part is printed with its holes.
pub fn filled(value: &Value) -> Value {
    filled_by(value, &text)
}

pub(super) fn filled_by(value: &Value, print: &dyn Fn(&Value) -> String) -> Value {
    let fill = |marker: Value| match certain(&marker) {
        Value::Marker(_) => print(&marker).into(),
        data => filled_by(data, print),
    };
    rebuilt(value, &fill, 0)
}

/// As Jinja would write it, with every known variable replaced by its value.
pub fn expression(value: &Value) -> Expression {
    written(&settled(value))
}

fn is_compound(value: &Value) -> bool {
    matches!(
        Draft::of(certain(value)),
        Some(Draft::Expression { is_compound: true, .. } | Draft::Choice { .. })
    )
}

/// The same, in parentheses if an operator next to it could be misread.
pub fn operand(value: &Value) -> Expression {
    if is_compound(value) { spell!["(", expression(value), ")"] } else { expression(value) }
}

/// Whether a value is true, or else the condition that would tell.
pub fn condition(value: &Value) -> Result<bool, Condition> {
    let value = certain(value);
    match Draft::of(value) {
        Some(Draft::Expression { truth: Some(truth), .. }) => return Err(truth.clone()),
        Some(Draft::Choice { condition: own, then, otherwise: Some(otherwise) }) => {
            match (condition(then), condition(otherwise)) {
                (Ok(one), Ok(other)) if one == other => return Ok(one),
                (Ok(true), Ok(false)) => return Err(own.clone()),
                (Ok(false), Ok(true)) => return Err(own.not()),
                _ => {}
            }
        }
        _ => {}
    }
    value.truthy().map_err(|_| Condition::test(expression(value), is_compound(value)))
}

fn written(value: &Value) -> Expression {
    let value = certain(value);
    match (value.plain(), Draft::of(value)) {
        (_, Some(Draft::Expression { text, .. })) => text.clone(),
        (_, Some(Draft::Text(pieces))) => quoted(pieces.spelt()),
        (Value::Str(_), _) => quoted(known(value.plain())),
        (_, Some(Draft::Choice { condition, then, otherwise })) => {
            let (then, otherwise) = (operand(then), otherwise.as_ref().map_or_else(|| "".into(), written));
            // A value that a loop adds to would otherwise be written twice for each turn.
            let otherwise =
                if !otherwise.is_short() && then.holds(&otherwise) { "as it was".into() } else { otherwise };
            spell![then, " if ", Selector(condition.expression()), " else ", otherwise]
        }
        (Value::Marker(error), _) => source(error).into(),
        (Value::List(list), _) => bracketed("[", list.items().iter().map(written).collect(), "]"),
        (Value::Tuple(items), _) => bracketed("(", items.iter().map(written).collect(), ")"),
        (Value::Dict(dict), _) => {
            let entries = dict.entries().unwrap_or_default();
            bracketed(
                "{",
                entries.iter().map(|(key, item)| spell![written(key), ": ", written(item)]).collect(),
                "}",
            )
        }
        (Value::Omit, _) => "omit".into(),
        _ => known(value),
    }
}

/// Nothing is escaped: it is for reading, and its lines stay lines.
fn quoted(text: Expression) -> Expression {
    if text.has_lines() { spell!["'''\n", text, "'''"] } else { spell!["'", text, "'"] }
}

/// A longer list or dict has a line for each item, so that a diff shows which one changed.
fn bracketed(open: &str, items: Vec<Expression>, close: &str) -> Expression {
    let inline = Expression::joined(items.iter().cloned(), ", ");
    if inline.is_short() && !inline.has_lines() {
        return spell![open, inline, close];
    }
    let mut lines = Spelling::default();
    lines.text(open);
    for item in &items {
        lines.text("\n  ");
        lines.inner(item, true);
        lines.text(",");
    }
    lines.text("\n");
    lines.text(close);
    lines.finish()
}
