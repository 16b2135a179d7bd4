//! Where secrets come from, and the search that hides them in printed text which has lost its marks.

mod declared;
pub mod mask;
mod names;
mod outside;
mod search;
pub mod signs;
pub mod vault;

use std::borrow::Cow;

pub use declared::Declared;
pub use names::SecretNames;
use search::{Counts, Texts};

pub use crate::value::secret::REDACTED;
use crate::value::secret::{Mark, Secrecy};
use crate::value::{Text, Value};

/// Texts to search for. What a search finds is hidden where it is printed, and makes no file secret.
#[derive(Debug, Default)]
pub struct Secrets {
    known: Texts,
    /// Those that are known to be in a path, or in the name of an owner or a service.
    in_names: Texts,
    outside: Texts,
    /// The values of `not-secrets`, which are shown even where they look like a password.
    public: Texts,
}

impl Secrets {
    /// Each line counts alone, so that a key is still found once it is indented or shown in a diff.
    pub fn add(&self, text: &str) {
        text.lines().map(str::trim).for_each(|line| self.insert(line, is_distinctive(line)));
    }

    pub fn add_name(&self, part: &str) {
        self.in_names.insert(part, true);
    }

    /// Adds all that `other` knows.
    pub fn add_all(&self, other: &Self) {
        self.known.extend(&other.known);
        self.outside.extend(&other.outside);
    }

    /// For a text that may well be a common word.
    pub fn add_distinctive(&self, text: &str) {
        text.lines().map(str::trim).filter(|it| is_distinctive(it)).for_each(|line| self.insert(line, false));
    }

    pub fn note_public(&self, text: &str) {
        self.public.insert(text, true);
    }

    pub fn is_public(&self, text: &str) -> bool {
        self.public.get(text.trim().trim_end_matches([';', ',']).trim_matches(['"', '\''])).is_some()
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
        if text.is_empty() || self.known.get(text) >= Some(in_files) {
            return;
        }
        // Messages quote text as Python or Rust would.
        let quoted = text.contains(|each: char| !each.is_ascii_graphic() || "\\'\"".contains(each));
        let quoted = quoted.then(|| [Value::from(text).repr().unwrap_or_default(), format!("{text:?}")]);
        for form in quoted.iter().flatten().filter_map(|it| it.get(1..it.len().checked_sub(1)?)).chain([text])
        {
            self.known.insert(form, in_files);
        }
    }

    pub fn texts(&self) -> Vec<Box<str>> {
        self.known.all()
    }

    pub fn is_empty(&self) -> bool {
        self.known.is_empty()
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
        let places = self.in_names.places(text.as_bytes(), &|_, _| true);
        let counts = |secret: &str, _| is_distinctive(secret) && !secret.contains('/');
        match Mark::new(text.as_bytes(), places, Secrecy::CERTAIN) {
            Some(mark) => self.hidden(&Text::new(text, Some(mark)).shown(), &counts).into_owned().into(),
            None => self.hidden(text, &counts),
        }
    }

    fn hidden<'a>(&self, text: &'a str, counts: Counts) -> Cow<'a, str> {
        let bytes = text.as_bytes();
        let found = Mark::new(bytes, self.known.places(bytes, counts), Secrecy::CERTAIN);
        match Mark::union(bytes, found, signs::url_passwords(bytes)) {
            Some(mark) => String::from_utf8_lossy(&mark.hide(bytes)).into_owned().into(),
            None => text.into(),
        }
    }

    /// Wherever one of the texts is in `text`.
    pub fn find(&self, text: &[u8], secrecy: Secrecy) -> Option<Mark> {
        Mark::new(text, self.known.places(text, &|_, _| true), secrecy)
    }
}

/// Whether it is unlikely to be in a file by chance, as `root`, `localhost` and `5432` are.
fn is_distinctive(text: &str) -> bool {
    text.len() >= 8 && !text.bytes().all(|byte| byte.is_ascii_lowercase())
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
