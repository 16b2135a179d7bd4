//! A string, and which parts of it are secret.

use std::cmp::Ordering;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::ops::Range;
use std::sync::Arc;

use super::{Mark, MarkBuilder};
use crate::value::{Result, Value, check_text};

/// It has no `Display` and no `Deref`, so no text loses its mark but through a call named `expose`.
/// Equality, order and hash are Python's, and ignore the mark.
#[derive(Clone, Default)]
pub struct Text {
    text: Arc<str>,
    mark: Option<Mark>,
}

impl Text {
    pub fn new(text: &str, mark: Option<Mark>) -> Self {
        Self { text: text.into(), mark }
    }

    /// The characters, secret or not. What is made from them has no mark, unless [`super::derive`] gives it one.
    #[inline]
    pub fn expose(&self) -> &str {
        &self.text
    }

    /// The same, to keep.
    pub fn expose_shared(self) -> Arc<str> {
        // A copy, since caches take texts at one address to be interchangeable.
        if self.mark.is_some() { self.expose().into() } else { self.text }
    }

    /// With `<redacted>` in place of its secret parts.
    pub fn shown(&self) -> Arc<str> {
        self.hidden_by(Mark::hide)
    }

    /// As [`Self::shown`], with a digest after each part, so that it changes when a secret does.
    pub fn comparable(&self) -> Arc<str> {
        self.hidden_by(Mark::comparable)
    }

    fn hidden_by(&self, hide: fn(&Mark, &[u8]) -> Vec<u8>) -> Arc<str> {
        match &self.mark {
            Some(mark) => String::from_utf8_lossy(&hide(mark, self.text.as_bytes())).into(),
            None => self.text.clone(),
        }
    }

    pub fn mark(&self) -> Option<&Mark> {
        self.mark.as_ref()
    }

    /// With `more` added to its mark. `None` if that adds nothing.
    pub fn with_mark(&self, more: Option<Mark>) -> Option<Self> {
        let both = Mark::union(self.text.as_bytes(), self.mark.clone(), Some(more?));
        (both != self.mark).then(|| Self::new(&self.text, both))
    }

    /// Equal only for clones of one text.
    pub fn identity(&self) -> usize {
        Arc::as_ptr(&self.text).addr()
    }

    pub fn len(&self) -> usize {
        self.text.len()
    }

    pub fn is_empty(&self) -> bool {
        self.text.is_empty()
    }

    /// The bytes in `range`, with their share of the mark.
    pub fn slice(&self, range: Range<usize>) -> Self {
        let text = &self.text[range.clone()];
        Self::new(text, self.mark.as_ref().and_then(|mark| mark.within(text.as_bytes(), range.start)))
    }

    pub fn characters(&self) -> impl Iterator<Item = Self> {
        self.text.char_indices().map(|(at, each)| self.slice(at..at + each.len_utf8()))
    }
}

impl<T: Into<Arc<str>>> From<T> for Text {
    fn from(text: T) -> Self {
        Self { text: text.into(), mark: None }
    }
}

impl PartialEq for Text {
    fn eq(&self, other: &Self) -> bool {
        self.text == other.text
    }
}

impl Eq for Text {}

impl PartialOrd for Text {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Ord for Text {
    fn cmp(&self, other: &Self) -> Ordering {
        self.text.cmp(&other.text)
    }
}

impl Hash for Text {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.text.hash(state);
    }
}

impl fmt::Debug for Text {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.shown().fmt(f)
    }
}

/// A string that is put together from values, and keeps their marks.
#[derive(Default)]
pub struct MarkedText {
    text: String,
    mark: MarkBuilder,
}

impl MarkedText {
    pub fn with_capacity(bytes: usize) -> Self {
        Self { text: String::with_capacity(bytes), ..Self::default() }
    }

    /// The values as Python's `str` gives them, one after the other.
    pub fn concat<'a>(values: impl IntoIterator<Item = &'a Value> + Clone) -> Result<Text> {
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

    pub fn push_text(&mut self, text: &Text) -> Result<()> {
        let start = self.text.len();
        check_text(start + text.len())?;
        self.mark.add_at(text.mark(), start);
        self.text.push_str(text.expose());
        Ok(())
    }

    pub fn finish(self) -> Text {
        Text::new(&self.text, self.mark.finish(self.text.as_bytes()))
    }
}
