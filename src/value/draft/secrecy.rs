//! A draft that turns out to be secret, as under the name `db_password`. What is known of it is as secret as a whole
//! value would be. The conditions of its choices and the names of its holes stay readable.

use std::sync::Arc;

use super::print::known_text;
use super::{Draft, Kind, Piece, holds_marker};
use crate::value::expression::Expression;
use crate::value::{Dict, List, Value};

/// `conceal` marks the known parts, those of each draft in `value` too.
pub fn concealed(value: &Value, conceal: &dyn Fn(&Value) -> Value) -> Value {
    in_drafts(&conceal(value), conceal)
}

/// Only drafts change, so all that is known stays so.
fn in_drafts(value: &Value, conceal: &dyn Fn(&Value) -> Value) -> Value {
    let within = |item: &Value| in_drafts(item, conceal);
    match value {
        _ if !holds_marker(value, |error| error.draft().is_some()) => value.clone(),
        Value::Marker(error) if let Some(hidden) = Draft::of(value).and_then(|it| of_draft(it, conceal)) => {
            error.clone().with_draft(Some(Arc::new(hidden))).into()
        }
        Value::List(List::Plain(items)) => Value::list(items.iter().map(within)),
        Value::Tuple(items) => Value::tuple(items.iter().map(within)),
        Value::Dict(Dict::Plain(map)) => {
            Value::dict(map.iter().map(|(key, item)| (key.clone(), within(item))))
        }
        _ => value.clone(),
    }
}

fn of_draft(draft: &Draft, conceal: &dyn Fn(&Value) -> Value) -> Option<Draft> {
    let hidden = |text: String| {
        let marked = conceal(&text.into());
        marked.secrecy().map(|_| Expression::from(known_text(&marked)))
    };
    // A text keeps its number of lines, but those of an expression mean nothing.
    let of_expression =
        |it: &Expression| it.has_value().then(|| hidden(it.to_string().replace('\n', " ")))?;
    let of_piece = |it: &Piece| {
        let text = match it.kind {
            Kind::Text if it.text.has_value() => hidden(it.text.to_string()),
            _ => of_expression(&it.text),
        };
        Piece { text: text.unwrap_or(it.text.clone()), ..it.clone() }
    };
    Some(match draft {
        Draft::Expression { text, .. } => Draft::name(of_expression(text)?),
        Draft::Text(pieces) => Draft::Text(pieces.iter().map(of_piece).collect()),
        Draft::Data(data) => Draft::Data(concealed(data, conceal)),
        Draft::Choice { condition, then, otherwise } => Draft::Choice {
            condition: condition.clone(),
            then: concealed(then, conceal),
            otherwise: otherwise.as_ref().map(|it| concealed(it, conceal)),
        },
    })
}
