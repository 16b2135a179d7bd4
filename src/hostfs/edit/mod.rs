//! Changes to part of a file, as pure functions of its bytes.
//!
//! An edit is stored as JSON under the names of its Ansible module's own arguments.

mod block;
mod bytes;
mod encoding;
mod ini;
mod line;
mod replace;
mod runs;
mod text;

use serde::{Deserialize, Serialize};

pub use block::Block;
use bytes::ByteRegex;

pub use ini::{Ini, Requirement};
pub use line::Line;
pub use replace::Replace;
pub use text::{LONG_TEXT, Text};

use crate::value::{Error, Result};

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Edit {
    #[serde(flatten)]
    pub change: Change,
    /// Whether a missing file is made. If not, a deploy leaves such a host alone.
    #[serde(default, skip_serializing_if = "is_default")]
    pub create: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(tag = "module")]
pub enum Change {
    #[serde(rename = "lineinfile")]
    Line(Line),
    #[serde(rename = "blockinfile")]
    Block(Block),
    #[serde(rename = "replace")]
    Replace(Replace),
    #[serde(rename = "ini_file")]
    Ini(Ini),
    /// Makes an empty file where there is none.
    #[serde(rename = "touch")]
    Touch,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum State {
    #[default]
    Present,
    Absent,
}

#[derive(Clone, Debug)]
pub struct Edited<T = Vec<u8>> {
    /// The new text, if the module reports a change.
    pub text: Option<T>,
    /// What the module says it did. `{}` stands for `count`.
    pub message: &'static str,
    /// The lines removed, or the replacements made.
    pub count: usize,
}

impl Edited {
    fn unchanged() -> Self {
        Self { text: None, message: "", count: 0 }
    }

    fn to(text: Vec<u8>, message: &'static str) -> Self {
        Self { text: Some(text), message, count: 0 }
    }
}

impl Edit {
    /// `before` is `None` for a file that the edit may create.
    pub fn apply(&self, before: Option<&[u8]>) -> Result<Edited> {
        match &self.change {
            Change::Line(edit) => edit.apply(before.unwrap_or_default()),
            Change::Block(edit) => edit.apply(before),
            Change::Replace(edit) => edit.apply(before.unwrap_or_default()),
            Change::Ini(edit) => edit.apply(before.unwrap_or_default()),
            Change::Touch => Ok(Edited { text: before.is_none().then(Vec::new), ..Edited::unchanged() }),
        }
    }

    /// The size of the text that it puts into a file.
    pub fn text_len(&self) -> usize {
        match &self.change {
            Change::Line(edit) => edit.line.as_deref().map_or(0, str::len),
            Change::Block(edit) => edit.block.len(),
            Change::Replace(edit) => edit.replace.len(),
            Change::Ini(edit) => edit.values.iter().map(|value| value.len()).sum(),
            Change::Touch => 0,
        }
    }

    pub fn to_json(&self) -> Result<Vec<u8>> {
        serde_json::to_vec(self).map_err(|error| Error::new(format!("cannot record an edit: {error}")))
    }

    pub fn from_json(json: &[u8]) -> Result<Self> {
        serde_json::from_slice(json).map_err(|error| Error::new(format!("cannot read a kept edit: {error}")))
    }
}

/// For leaving an argument out of the JSON.
pub fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
