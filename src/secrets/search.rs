//! Finds any of a growing set of texts.

use std::ops::Range;
use std::sync::Arc;

use aho_corasick::AhoCorasick;
use parking_lot::{Mutex, RwLock};

/// A secret shorter than this turns up inside unrelated words by chance.
pub const SHORT: usize = 6;

#[derive(Debug, Default)]
pub struct Texts {
    /// Each text, and whether it is one to look for in the lines of files too.
    known: RwLock<indexmap::IndexMap<Box<str>, bool, foldhash::fast::RandomState>>,
    /// Built when it is first needed, and again once more is known.
    searcher: Mutex<Option<Arc<AhoCorasick>>>,
}

/// Whether to look for a text, given whether it is one for files too.
pub type Counts<'a> = &'a dyn Fn(&str, bool) -> bool;

impl Texts {
    pub fn get(&self, text: &str) -> Option<bool> {
        self.known.read().get(text).copied()
    }

    pub fn insert(&self, text: &str, in_files: bool) {
        if !text.is_empty() && self.get(text) < Some(in_files) {
            *self.known.write().entry(text.into()).or_default() |= in_files;
        }
    }

    pub fn all(&self) -> Vec<Box<str>> {
        self.known.read().keys().cloned().collect()
    }

    pub fn extend(&self, other: &Self) {
        other.known.read().iter().for_each(|(text, in_files)| self.insert(text, *in_files));
    }

    pub fn is_empty(&self) -> bool {
        self.known.read().is_empty()
    }

    pub fn places(&self, bytes: &[u8], counts: Counts) -> Vec<Range<usize>> {
        let known = self.known.read();
        if known.is_empty() {
            return Vec::new();
        }
        let searcher = {
            let mut searcher = self.searcher.lock();
            if searcher.as_ref().is_none_or(|it| it.patterns_len() != known.len()) {
                let mut builder = AhoCorasick::builder();
                builder.kind(Some(aho_corasick::AhoCorasickKind::NoncontiguousNFA));
                *searcher = builder.build(known.keys().map(|it| it.as_bytes())).ok().map(Arc::new);
            }
            searcher.clone()
        };
        let Some(searcher) = searcher else { return std::iter::once(0..bytes.len()).collect() };
        let found = searcher.find_overlapping_iter(bytes).filter(|it| {
            known.get_index(it.pattern().as_usize()).is_some_and(|(text, in_files)| counts(text, *in_files))
        });
        found.map(|it| it.range()).filter(|place| is_no_accident(bytes, place)).collect()
    }
}

/// Whether what was found at `place` is long enough, or else a word of its own.
pub fn is_no_accident(bytes: &[u8], place: &Range<usize>) -> bool {
    let mut neighbours = [place.start.checked_sub(1), Some(place.end)].into_iter().flatten();
    place.len() >= SHORT || !neighbours.any(|at| bytes.get(at).is_some_and(u8::is_ascii_alphanumeric))
}
