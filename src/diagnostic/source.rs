//! Source text and positions in it.

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use super::secrecy::Secrecy;

/// One input: a file, or text given on the command line.
pub struct SourceFile {
    path: PathBuf,
    text: String,
    secrecy: Option<Secrecy>,
    line_starts: OnceLock<Vec<usize>>,
}

impl SourceFile {
    /// `path` is shown in messages as it is given here.
    pub fn new(path: impl Into<PathBuf>, text: impl Into<String>) -> Arc<Self> {
        Self::with_secrecy(path, text, None)
    }

    /// Messages never quote a secret text, such as one that came out of a vault.
    pub fn with_secrecy(
        path: impl Into<PathBuf>,
        text: impl Into<String>,
        secrecy: Option<Secrecy>,
    ) -> Arc<Self> {
        Arc::new(Self { path: path.into(), text: text.into(), secrecy, line_starts: OnceLock::new() })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn is_secret(&self) -> bool {
        self.secrecy.is_some()
    }

    pub fn secrecy(&self) -> Option<Secrecy> {
        self.secrecy
    }

    /// Offsets past the end, or inside a character, are moved back.
    pub fn span(self: &Arc<Self>, start: usize, end: usize) -> Span {
        let fit = |offset| u32::try_from(self.text.floor_char_boundary(offset)).unwrap_or(0);
        Span { file: self.clone(), start: fit(start), end: fit(end.max(start)) }
    }

    pub fn whole(self: &Arc<Self>) -> Span {
        self.span(0, self.text.len())
    }

    fn line_starts(&self) -> &[usize] {
        self.line_starts.get_or_init(|| {
            let breaks = memchr::memchr_iter(b'\n', self.text.as_bytes());
            std::iter::once(0).chain(breaks.map(|at| at + 1)).collect()
        })
    }
}

/// A byte range of a source. It prints as `file:line:column`.
#[derive(Clone)]
pub struct Span {
    file: Arc<SourceFile>,
    start: u32,
    end: u32,
}

impl Span {
    pub fn file(&self) -> &Arc<SourceFile> {
        &self.file
    }

    pub fn range(&self) -> std::ops::Range<usize> {
        self.start as usize..self.end as usize
    }

    pub fn text(&self) -> &str {
        &self.file.text[self.range()]
    }

    /// Counted from 1.
    pub fn line(&self) -> usize {
        self.file.line_starts().partition_point(|&start| start <= self.start as usize)
    }

    /// Counted from 1, in characters.
    pub fn column(&self) -> usize {
        let line_start = self.file.line_starts()[self.line() - 1];
        self.file.text[line_start..self.start as usize].chars().count() + 1
    }
}

impl PartialEq for Span {
    fn eq(&self, other: &Self) -> bool {
        self.range() == other.range() && self.file.path == other.file.path
    }
}

impl Eq for Span {}

impl std::hash::Hash for Span {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        (self.start, self.end).hash(state);
    }
}

impl fmt::Display for Span {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}:{}", self.file.path.display(), self.line(), self.column())
    }
}

impl fmt::Debug for Span {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn columns_count_characters() {
        let file = SourceFile::new("vars.yml", "a: 1\nzoné: x\n");
        assert_eq!(file.span(12, 13).to_string(), "vars.yml:2:7");
    }

    #[test]
    fn a_span_never_splits_a_character_or_leaves_the_text() {
        let file = SourceFile::new("vars.yml", "é");
        assert_eq!(file.span(1, 99).text(), "é");
    }
}
