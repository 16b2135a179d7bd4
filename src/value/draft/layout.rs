//! Lets a function that knows only text, such as `to_nice_yaml`, lay out data that has holes in it.
//!
//! It may quote, escape and indent a hole as it would any text, so each goes in between characters that Unicode
//! keeps for a program's own use, and the result is cut at those.

use super::pieces::{Kind, Pieces};
use super::print::{filled_by, pieces, shown};
use crate::value::expression::Expression;
use crate::value::{Text, Value};

const HOLE: char = '\u{fdd0}';
const REMARK: char = '\u{fdd1}';
const END: char = '\u{fdd2}';

/// `None` if `lay_out` gives no text.
pub fn laid_out(value: &Value, lay_out: impl FnOnce(Value) -> Option<Text>) -> Option<Pieces> {
    let footnotes = std::cell::RefCell::new(Vec::new());
    let has_value = std::cell::Cell::new(false);
    let bracketed = |marker: &Value| {
        let mut text = String::new();
        for piece in pieces(marker).iter() {
            match piece.kind {
                _ if piece.is_footnote() => footnotes.borrow_mut().push(piece.clone()),
                Kind::Text => text += &piece.to_string(),
                kind => {
                    has_value.update(|any| any || piece.text.has_value());
                    text += &format!("{}{}{END}", if kind == Kind::Hole { HOLE } else { REMARK }, piece.text)
                }
            }
        }
        text
    };
    let text = shown(&lay_out(filled_by(value, &bracketed))?);
    // JSON and `repr` escape them.
    let unescaped = |text: &str, marks: &[char]| {
        marks.iter().fold(text.to_owned(), |text, mark| {
            text.replace(&format!("\\u{:04x}", *mark as u32), &mark.to_string())
        })
    };
    let mut cut = Pieces::default();
    for part in unescaped(&text, &[HOLE, REMARK, END]).split(END) {
        let (before, inside) = part.split_once([HOLE, REMARK]).unwrap_or((part, ""));
        let kind = if part[before.len()..].starts_with(HOLE) { Kind::Hole } else { Kind::Remark };
        let inside = unescaped(inside, &['«', '»']);
        let inside = if has_value.get() { Expression::value(&inside) } else { inside.into() };
        cut = cut.then(&Pieces::of(Kind::Text, Expression::value(before))).then(&Pieces::of(kind, inside));
    }
    Some(cut.then(&footnotes.into_inner().into_iter().collect()))
}
