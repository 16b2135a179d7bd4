//! `replace`: every match of a pattern, in the whole file or between two anchors.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::encoding::{decode, encode};
use super::{Edited, Text};
use crate::python::codecs::Encoding;
use crate::python::re::{Flags, Regex, Release};
use crate::value::{Error, Result};

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default)]
pub struct Replace {
    pub regexp: Text,
    pub replace: Text,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub after: Option<Text>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub before: Option<Text>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub encoding: Option<Text>,
    /// Whose regular expressions these are.
    #[serde(skip, default = "Release::accepted")]
    pub python: Release,
}

impl Replace {
    pub fn apply(&self, original: &[u8]) -> Result<Edited> {
        let encoding = Encoding::named(self.encoding.as_deref().unwrap_or("utf-8"))?;
        let mut text = decode(encoding, original)?;
        let Some(part) = self.part(&text)? else {
            return Ok(Edited {
                message: "Pattern for before/after params did not match",
                ..Edited::unchanged()
            });
        };
        let regexp =
            Regex::compile(&self.regexp, Flags { multiline: true, python: self.python, ..Flags::default() })?;
        let (replaced, count) = regexp.sub(&self.replace, &text[part.clone()], 0)?;
        if replaced == text[part.clone()] {
            return Ok(Edited::unchanged());
        }
        text.replace_range(part, &replaced);
        Ok(Edited { count, ..Edited::to(encode(encoding, &text)?, "{} replacements made") })
    }

    /// Where `after` and `before` find nothing, Ansible stops before it sets the file's attributes.
    pub fn finds_its_part(&self, original: &[u8]) -> Result<bool> {
        let encoding = Encoding::named(self.encoding.as_deref().unwrap_or("utf-8"))?;
        Ok(self.part(&decode(encoding, original)?)?.is_some())
    }

    /// From the first `after` to the next `before`; a `before` alone means its last match.
    fn part(&self, text: &str) -> Result<Option<Range<usize>>> {
        let [after, before] = [&self.after, &self.before].map(|anchor| anchor.as_deref().unwrap_or_default());
        if after.is_empty() && before.is_empty() {
            return Ok(Some(0..text.len()));
        }
        let between = if after.is_empty() || before.is_empty() { ".*" } else { ".*?" };
        let pattern = format!("{after}(?P<subsection>{between}){before}");
        let regex =
            Regex::compile(&pattern, Flags { dot_all: true, python: self.python, ..Flags::default() })?;
        let Some(found) = regex.search(text)? else { return Ok(None) };
        let part = found.named("subsection").ok_or_else(|| {
            Error::new("`after` or `before` matched without the text between them; put its `|` in a group")
        })?;
        let start = part.as_ptr().addr() - text.as_ptr().addr();
        Ok(Some(start..start + part.len()))
    }
}
