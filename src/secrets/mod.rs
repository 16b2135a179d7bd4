//! Text that must never be shown: vault values, cloud keys and the passwords in URLs.

pub mod mask;
pub mod vault;

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering};

use parking_lot::RwLock;

/// What stands in for a secret.
pub const REDACTED: &str = "<redacted>";

#[derive(Debug, Default)]
pub struct Secrets {
    known: RwLock<BTreeSet<Box<str>>>,
    any: AtomicBool,
}

impl Secrets {
    /// Each line counts alone, so that a key is still found once it is indented or shown in a diff.
    pub fn add(&self, text: &str) {
        for line in text.lines().map(str::trim).filter(|line| !line.is_empty()) {
            if !self.known.read().contains(line) {
                self.known.write().insert(line.into());
                self.any.store(true, Ordering::Release);
            }
        }
    }

    pub fn is_empty(&self) -> bool {
        !self.any.load(Ordering::Acquire)
    }

    pub fn found_in(&self, bytes: &[u8]) -> bool {
        !self.places(bytes).is_empty()
    }

    pub fn hide<'a>(&self, text: &'a str) -> Cow<'a, str> {
        let mut places = self.places(text.as_bytes());
        if places.is_empty() {
            return text.into();
        }
        places.sort_by_key(|place| place.start);
        let (mut shown, mut done) = (String::new(), 0);
        for (index, place) in places.into_iter().enumerate() {
            if place.start > done || index == 0 {
                shown.push_str(&text[done..place.start]);
                shown.push_str(REDACTED);
            }
            done = done.max(place.end);
        }
        (shown + &text[done..]).into()
    }

    fn places(&self, bytes: &[u8]) -> Vec<Range<usize>> {
        let mut places: Vec<_> = url_passwords(bytes).collect();
        if !self.is_empty() {
            for secret in self.known.read().iter() {
                let found =
                    memchr::memmem::find_iter(bytes, secret.as_bytes()).map(|at| at..at + secret.len());
                places.extend(found.filter(|place| secret.len() >= SHORT || stands_alone(bytes, place)));
            }
        }
        places
    }
}

/// A secret shorter than this turns up inside unrelated words by chance.
const SHORT: usize = 6;

fn stands_alone(bytes: &[u8], place: &Range<usize>) -> bool {
    let neighbours = [place.start.checked_sub(1), Some(place.end)];
    !neighbours.into_iter().flatten().any(|at| bytes.get(at).is_some_and(u8::is_ascii_alphanumeric))
}

/// The password in each `scheme://user:password@host`, also where it holds a raw `#` or `/`.
fn url_passwords(bytes: &[u8]) -> impl Iterator<Item = Range<usize>> {
    const LONGEST: usize = 1024;
    memchr::memmem::find_iter(bytes, b"://").filter_map(|scheme_end| {
        let start = scheme_end + 3;
        let rest = &bytes[start..bytes.len().min(start + LONGEST)];
        let word = rest.split(u8::is_ascii_whitespace).next()?;
        let word = &word[..memchr::memmem::find(word, b"://").unwrap_or(word.len())];
        let colon = word.iter().position(|byte| b":/".contains(byte)).filter(|&at| word[at] == b':')?;
        let password = word.get(colon + 1..memchr::memrchr(b'@', word)?)?;
        // `host:5000/image@sha256` has a port where the password would be.
        let digits = password.iter().take_while(|byte| byte.is_ascii_digit()).count();
        let is_port = digits > 0 && password.get(digits) == Some(&b'/');
        let is_hidden = password.is_empty() || password == REDACTED.as_bytes();
        (!is_port && !is_hidden).then(|| start + colon + 1..start + colon + 1 + password.len())
    })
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
