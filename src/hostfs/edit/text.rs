//! The text of an edit's argument, which is cheap to look up however long it is.

use std::hash::{Hash, Hasher};

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::value;

/// From this many bytes on, reading a text costs more than remembering what was made of it.
pub const LONG_TEXT: usize = 1024;

/// Long texts are equal only if they are one allocation; compare the `str` for what they say.
#[derive(Clone, Debug, Default)]
pub struct Text(value::Text);

impl Text {
    /// An edit works on the exposed text, and is then rehearsed to find the marks of what it made.
    pub fn marked(&self) -> &value::Text {
        &self.0
    }
}

impl PartialEq for Text {
    fn eq(&self, other: &Self) -> bool {
        self.0.identity() == other.0.identity() || (self.len() < LONG_TEXT && self.0 == other.0)
    }
}

impl Eq for Text {}

impl Hash for Text {
    fn hash<H: Hasher>(&self, state: &mut H) {
        if self.len() < LONG_TEXT { self.0.hash(state) } else { self.0.identity().hash(state) }
    }
}

impl std::ops::Deref for Text {
    type Target = str;

    fn deref(&self) -> &str {
        self.0.expose()
    }
}

impl<T: Into<value::Text>> From<T> for Text {
    fn from(text: T) -> Self {
        Self(text.into())
    }
}

impl Serialize for Text {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self)
    }
}

impl<'de> Deserialize<'de> for Text {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer).map(Self::from)
    }
}
