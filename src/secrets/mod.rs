//! Where secrets come from, and the search that hides them in printed text which has lost its marks.

pub mod mask;
mod names;
pub mod signs;
pub mod vault;

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use aho_corasick::AhoCorasick;
use parking_lot::{Mutex, RwLock};

pub use names::SecretNames;

use crate::value::Value;
pub use crate::value::secret::REDACTED;
use crate::value::secret::{Mark, Secrecy};

/// Texts to search for. What a search finds is hidden where it is printed, and makes no file secret.
#[derive(Debug, Default)]
pub struct Secrets {
    /// Each text, and whether it is hidden in the lines of files too.
    known: RwLock<indexmap::IndexMap<Box<str>, bool, foldhash::fast::RandomState>>,
    /// Built when it is first needed, and again once more is known.
    searcher: Mutex<Option<Arc<AhoCorasick>>>,
}

/// Whether to look for a text, given whether it is one for files too.
type Counts<'a> = &'a dyn Fn(&str, bool) -> bool;

impl Secrets {
    /// Each line counts alone, so that a key is still found once it is indented or shown in a diff.
    pub fn add(&self, text: &str) {
        text.lines().map(str::trim).for_each(|line| self.insert(line, is_distinctive(line)));
    }

    /// Adds the secret parts of a value that a message may go on to quote.
    pub fn add_parts(&self, value: &Value) {
        value.each_secret(&mut |part, secrecy| {
            if is_distinctive(part) || (secrecy.is_certain && part.len() > 3) {
                self.insert(part, false);
            }
        });
    }

    fn insert(&self, text: &str, in_files: bool) {
        if text.is_empty() || self.known.read().get(text).is_some_and(|known| *known >= in_files) {
            return;
        }
        // Messages quote text as Python or Rust would.
        let quoted = text.contains(|each: char| !each.is_ascii_graphic() || "\\'\"".contains(each));
        let quoted = quoted.then(|| [Value::from(text).repr().unwrap_or_default(), format!("{text:?}")]);
        let mut known = self.known.write();
        for form in quoted.iter().flatten().filter_map(|it| it.get(1..it.len().checked_sub(1)?)).chain([text])
        {
            *known.entry(form.into()).or_default() |= in_files;
        }
    }

    /// `value` with `<redacted>` and a digest in place of each secret, or no digest for one from outside.
    #[allow(dead_code)]
    pub fn comparable(&self, value: &Value) -> crate::value::Result<Value> {
        value.comparable(|text| text)
    }

    pub fn is_empty(&self) -> bool {
        self.known.read().is_empty()
    }

    /// For a message.
    pub fn hide<'a>(&self, text: &'a str) -> Cow<'a, str> {
        self.hidden(text, &|_, _| true)
    }

    /// For a line of a file, where a common word that is also in a vault is left to be read.
    pub fn hide_in_file<'a>(&self, text: &'a str) -> Cow<'a, str> {
        self.hidden(text, &|_, in_files| in_files)
    }

    /// For a path or the name of an owner or a service, which a task may have made from a secret.
    pub fn hide_in_name<'a>(&self, text: &'a str) -> Cow<'a, str> {
        self.hidden(text, &|secret, _| is_distinctive(secret) && !secret.contains('/'))
    }

    fn hidden<'a>(&self, text: &'a str, counts: Counts) -> Cow<'a, str> {
        let bytes = text.as_bytes();
        let found = Mark::new(bytes, self.places(bytes, counts), Secrecy::CERTAIN);
        match Mark::union(bytes, found, signs::url_passwords(bytes)) {
            Some(mark) => String::from_utf8_lossy(&mark.hide(bytes)).into_owned().into(),
            None => text.into(),
        }
    }

    /// Wherever one of the texts is in `text`.
    pub fn find(&self, text: &[u8], secrecy: Secrecy) -> Option<Mark> {
        Mark::new(text, self.places(text, &|_, _| true), secrecy)
    }

    fn places(&self, bytes: &[u8], counts: Counts) -> Vec<Range<usize>> {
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
            known
                .get_index(it.pattern().as_usize())
                .is_some_and(|(secret, in_files)| counts(secret, *in_files))
        });
        found
            .map(|it| it.range())
            .filter(|place| place.len() >= SHORT || stands_alone(bytes, place))
            .collect()
    }
}

/// A secret shorter than this turns up inside unrelated words by chance.
const SHORT: usize = 6;

/// Whether it is unlikely to be in a file by chance, as `root`, `localhost` and `5432` are.
fn is_distinctive(text: &str) -> bool {
    text.len() >= 8 && !text.bytes().all(|byte| byte.is_ascii_lowercase())
}

fn stands_alone(bytes: &[u8], place: &Range<usize>) -> bool {
    let neighbours = [place.start.checked_sub(1), Some(place.end)];
    !neighbours.into_iter().flatten().any(|at| bytes.get(at).is_some_and(u8::is_ascii_alphanumeric))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn url_passwords_are_hidden_and_ports_are_not() {
        let secrets = Secrets::default();
        assert_eq!(secrets.hide("a=http://u:s3cr#et@p:3128 b"), "a=http://u:<redacted>@p:3128 b");
        for harmless in ["http://p:3128", "docker://r:5000/app@sha256:0f", "http://a:1,http://me@b"] {
            assert_eq!(secrets.hide(harmless), harmless);
        }
    }

    #[test]
    fn overlapping_and_multi_line_secrets_are_hidden_whole() {
        let secrets = Secrets::default();
        secrets.add("first-line\nsecond-line\n");
        secrets.add("line-and-more");
        assert_eq!(secrets.hide("  first-line-and-more\n  second-line"), "  <redacted>\n  <redacted>");
    }

    #[test]
    fn a_short_secret_is_hidden_only_as_a_word() {
        let secrets = Secrets::default();
        secrets.add("42");
        assert_eq!(secrets.hide("pin=42 port=8421"), "pin=<redacted> port=8421");
    }
}
