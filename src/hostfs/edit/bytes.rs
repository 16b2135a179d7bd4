//! Python's regular expressions over bytes, which the line and block modules use.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use crate::python::re::{Flags, Regex, Release};
use crate::value::Result;

/// Each byte is matched as the character of the same number.
pub struct ByteRegex(Arc<Regex>);

impl ByteRegex {
    pub fn compile(pattern: &str, python: Release) -> Result<Self> {
        Regex::compile(&widen(pattern.as_bytes()), Flags { ascii: true, python, ..Flags::default() })
            .map(Self)
    }

    pub fn is_match(&self, bytes: &[u8]) -> Result<bool> {
        self.0.is_match(&widen(bytes))
    }

    pub fn find(&self, bytes: &[u8]) -> Result<Option<Range<usize>>> {
        let text = widen(bytes);
        let offset = |at: usize| text[..at].chars().count();
        Ok(self.0.search(&text)?.map(|found| offset(found.range().start)..offset(found.range().end)))
    }

    /// `template` with the groups of the first match filled in.
    pub fn expand(&self, bytes: &[u8], template: &str) -> Result<Option<Vec<u8>>> {
        let text = widen(bytes);
        let found = self.0.search(&text)?;
        found.map(|found| Ok(narrow(&found.expand(&widen(template.as_bytes()))?))).transpose()
    }

    pub fn replace_all(&self, bytes: &[u8], template: &str) -> Result<Vec<u8>> {
        Ok(narrow(&self.0.sub(&widen(template.as_bytes()), &widen(bytes), 0)?.0))
    }
}

fn widen(bytes: &[u8]) -> Cow<'_, str> {
    match std::str::from_utf8(bytes) {
        Ok(text) if text.is_ascii() => text.into(),
        _ => bytes.iter().copied().map(char::from).collect(),
    }
}

fn narrow(text: &str) -> Vec<u8> {
    text.chars().map(|each| each as u8).collect()
}
