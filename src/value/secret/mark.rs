//! Which parts of a text are secret.

use std::ops::Range;
use std::sync::Arc;

/// What stands in for a secret.
pub const REDACTED: &str = "<redacted>";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Secrecy {
    /// Only its name says so. It is never shown, but a wrong guess must not change a file's mode.
    Suspected,
    /// It is from a vault, a `no_log` task, a cloud key or a URL's password. A file that holds it is private.
    Certain,
}

/// The parts are sorted and apart. None holds a newline, so that hiding them keeps every line's number.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Mark(Arc<(Secrecy, Vec<Range<usize>>)>);

impl Mark {
    /// `None` if the parts hold nothing but white space.
    pub fn new(text: &[u8], parts: impl IntoIterator<Item = Range<usize>>, secrecy: Secrecy) -> Option<Self> {
        let mut given: Vec<_> = parts.into_iter().collect();
        given.sort_by_key(|part| part.start);
        given.dedup_by(|later, earlier| {
            let touches = later.start <= earlier.end;
            if touches {
                earlier.end = earlier.end.max(later.end);
            }
            touches
        });
        let mut parts = Vec::with_capacity(given.len());
        for part in given {
            let mut at = part.start;
            for line in text[part].split(|&byte| byte == b'\n') {
                let (start, length) =
                    (at + line.len() - line.trim_ascii_start().len(), line.trim_ascii().len());
                parts.extend((length > 0).then_some(start..start + length));
                at += line.len() + 1;
            }
        }
        (!parts.is_empty()).then(|| Self(Arc::new((secrecy, parts))))
    }

    pub fn whole(text: &[u8], secrecy: Secrecy) -> Option<Self> {
        Self::new(text, std::iter::once(0..text.len()), secrecy)
    }

    /// For a value that is not text.
    pub(super) fn without_parts(secrecy: Secrecy) -> Self {
        Self(Arc::new((secrecy, Vec::new())))
    }

    pub fn union(text: &[u8], one: Option<Self>, other: Option<Self>) -> Option<Self> {
        match (one, other) {
            (Some(one), Some(other)) => {
                Self::new(text, [one.parts(), other.parts()].concat(), one.secrecy().max(other.secrecy()))
            }
            (one, other) => one.or(other),
        }
    }

    pub fn secrecy(&self) -> Secrecy {
        self.0.0
    }

    pub fn parts(&self) -> &[Range<usize>] {
        &self.0.1
    }

    pub(super) fn holds(&self, offset: usize) -> bool {
        let parts = self.parts();
        parts.get(parts.partition_point(|part| part.end <= offset)).is_some_and(|part| part.contains(&offset))
    }

    /// Whether `text` has nothing to show.
    pub(super) fn covers(&self, text: &[u8]) -> bool {
        self.replace(text, |_| "").trim_ascii().is_empty()
    }

    pub fn hide(&self, text: &[u8]) -> Vec<u8> {
        self.replace(text, |_| REDACTED)
    }

    pub(super) fn replace<T: AsRef<[u8]>>(&self, text: &[u8], mut with: impl FnMut(&[u8]) -> T) -> Vec<u8> {
        let (mut replaced, mut done) = (Vec::with_capacity(text.len()), 0);
        for part in self.parts() {
            replaced.extend_from_slice(&text[done..part.start]);
            replaced.extend_from_slice(with(&text[part.clone()]).as_ref());
            done = part.end;
        }
        replaced.extend_from_slice(&text[done..]);
        replaced
    }

    /// The lines that hold a part, counted from 1.
    pub fn lines(&self, text: &[u8]) -> Vec<u32> {
        let (mut lines, mut line, mut done) = (Vec::new(), 1, 0);
        for part in self.parts() {
            line += memchr::memchr_iter(b'\n', &text[done..part.start]).count() as u32;
            done = part.start;
            lines.push(line);
        }
        lines.dedup();
        lines
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn parts_are_merged_and_keep_to_their_lines() {
        let text = b"a=one-two\n  three \n\nb=4";
        let mark = Mark::new(text, [4..20, 2..6], Secrecy::Certain).unwrap();
        assert_eq!(mark.hide(text), b"a=<redacted>\n  <redacted> \n\nb=4");
        assert_eq!(mark.lines(text), [1, 2]);
        assert_eq!(Mark::whole(b" \n", Secrecy::Certain), None);
    }
}
