//! Secrecy as a mark that travels with a value.
//!
//! The mark of a string belongs to its allocation, not to its text. So every clone keeps it, in any
//! container, argument or variable, while an equal string from elsewhere has none, and code that only
//! moves values need not know of marks. A secret number is an object whose base is the number. Booleans
//! and null are never secret, and neither is the choice of a branch.
//!
//! Code that makes new text has two ways to keep marks: [`MarkedText`] joins pieces, and [`derive`]
//! works out the marks of what any function made.

mod decoy;
mod derive;
mod leaves;
mod mark;
mod table;

use std::ops::Range;
use std::sync::Arc;

pub use decoy::{Decoys, Public};
pub use derive::{Given, derive, derive_once, note_secret, observed, taken};
pub use mark::{Mark, REDACTED, Secrecy};

use super::{Result, Value, check_text};

pub fn mark_of(text: &Arc<str>) -> Option<Mark> {
    table::get(Arc::as_ptr(text).addr())
}

/// A new string. Others may hold the allocation of an existing one, so none is ever marked in place.
pub fn marked(text: &str, mark: Option<Mark>) -> Arc<str> {
    let text = Arc::<str>::from(text);
    if let Some(mark) = mark {
        table::insert(&Value::Str(text.clone()), mark);
    }
    text
}

/// `text` with `more` added to the mark that it has.
pub fn with_mark(text: &Arc<str>, more: Option<Mark>) -> Arc<str> {
    if more.is_none() {
        return text.clone();
    }
    let own = mark_of(text);
    let both = Mark::union(text.as_bytes(), own.clone(), more);
    if both == own { text.clone() } else { marked(text, both) }
}

/// `text` with `<redacted>` in place of its secret parts.
pub fn shown(text: &Arc<str>) -> Arc<str> {
    match mark_of(text) {
        Some(mark) => String::from_utf8_lossy(&mark.hide(text.as_bytes())).into(),
        None => text.clone(),
    }
}

/// A string that is put together from values, and keeps their marks.
#[derive(Default)]
pub struct MarkedText {
    text: String,
    parts: Vec<Range<usize>>,
    secrecy: Option<Secrecy>,
}

impl MarkedText {
    pub fn with_capacity(bytes: usize) -> Self {
        Self { text: String::with_capacity(bytes), ..Self::default() }
    }

    /// The values as Python's `str` gives them, one after the other.
    pub fn concat<'a>(values: impl IntoIterator<Item = &'a Value> + Clone) -> Result<Arc<str>> {
        let size = values.clone().into_iter().filter_map(Value::as_str).map(str::len).sum();
        check_text(size)?;
        let mut text = Self::with_capacity(size);
        values.into_iter().try_for_each(|value| text.push(value))?;
        Ok(text.finish())
    }

    /// Appends Python's `str(value)`.
    pub fn push(&mut self, value: &Value) -> Result<()> {
        match value {
            Value::Str(text) => self.push_text(text),
            Value::None | Value::Bool(_) | Value::Int(_) | Value::Float(_) => {
                value.write_text(&mut self.text)
            }
            _ => self.push_text(&value.to_text()?),
        }
    }

    fn push_text(&mut self, text: &Arc<str>) -> Result<()> {
        let start = self.text.len();
        check_text(start + text.len())?;
        if let Some(mark) = mark_of(text) {
            self.parts.extend(mark.parts().iter().map(|part| start + part.start..start + part.end));
            self.secrecy = self.secrecy.max(Some(mark.secrecy()));
        }
        self.text.push_str(text);
        Ok(())
    }

    pub fn finish(self) -> Arc<str> {
        marked(&self.text, self.secrecy.and_then(|it| Mark::new(self.text.as_bytes(), self.parts, it)))
    }
}

/// Each character of `text`, marked if it lies in a secret part.
pub(super) fn characters(text: &Arc<str>) -> Vec<Value> {
    let mark = mark_of(text);
    let character = |(at, each): (usize, char)| {
        let each = &text[at..at + each.len_utf8()];
        let secrecy = mark.as_ref().filter(|mark| mark.holds(at)).map(Mark::secrecy);
        Value::Str(marked(each, secrecy.and_then(|it| Mark::whole(each.as_bytes(), it))))
    };
    text.char_indices().map(character).collect()
}
