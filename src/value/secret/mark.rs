//! Which parts of a text are secret.

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use super::{Digest, Secrecy};

/// What stands in for a secret.
pub const REDACTED: &str = "<redacted>";

static ANY_SECRET: AtomicBool = AtomicBool::new(false);

/// Whether there has been any secret. Until then no container needs searching for one.
pub(super) fn any_secret() -> bool {
    ANY_SECRET.load(Ordering::Acquire)
}

pub(super) fn note_any_secret() {
    if !any_secret() {
        ANY_SECRET.store(true, Ordering::Release);
    }
}

/// The parts are sorted and apart. None holds a newline, so that hiding them keeps every line's number.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Mark(Arc<Parts>);

#[derive(Debug, PartialEq, Eq, Hash)]
struct Parts {
    secrecy: Secrecy,
    all: Vec<Range<usize>>,
    /// What in them came from outside the repository.
    outside: Vec<Range<usize>>,
}

/// Collects the marks of the pieces of a new text.
#[derive(Default)]
pub struct MarkBuilder(Option<Parts>);

impl MarkBuilder {
    /// `place` says where a range of the piece is in the new text.
    pub fn add(&mut self, mark: Option<&Mark>, place: impl Fn(&Range<usize>) -> Range<usize>) {
        let Some(Mark(piece)) = mark else { return };
        let parts =
            self.0.get_or_insert(Parts { secrecy: piece.secrecy, all: Vec::new(), outside: Vec::new() });
        parts.secrecy = parts.secrecy.join(piece.secrecy);
        parts.all.extend(piece.all.iter().map(&place));
        parts.outside.extend(piece.outside.iter().map(&place));
    }

    /// For a piece that begins at `start`.
    pub fn add_at(&mut self, mark: Option<&Mark>, start: usize) {
        self.add(mark, |part| start + part.start..start + part.end);
    }

    /// `None` if the parts hold nothing but white space.
    pub fn finish(self, text: &[u8]) -> Option<Mark> {
        let Parts { mut secrecy, all, outside } = self.0?;
        let (all, outside) = (by_lines(text, all), by_lines(text, outside));
        secrecy.is_outside = !outside.is_empty();
        (!all.is_empty()).then(|| {
            note_any_secret();
            Mark(Arc::new(Parts { secrecy, all, outside }))
        })
    }
}

fn by_lines(text: &[u8], mut given: Vec<Range<usize>>) -> Vec<Range<usize>> {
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
            let (start, length) = (at + line.len() - line.trim_ascii_start().len(), line.trim_ascii().len());
            parts.extend((length > 0).then_some(start..start + length));
            at += line.len() + 1;
        }
    }
    parts
}

/// What the sorted `parts` have in common with `range`.
fn overlaps(parts: &[Range<usize>], range: Range<usize>) -> impl Iterator<Item = Range<usize>> {
    let later = parts[parts.partition_point(|part| part.end <= range.start)..].iter();
    let inside = later.take_while(move |part| part.start < range.end);
    inside.map(move |part| part.start.max(range.start)..part.end.min(range.end))
}

impl Mark {
    /// `None` if the parts hold nothing but white space.
    pub fn new(text: &[u8], parts: impl IntoIterator<Item = Range<usize>>, secrecy: Secrecy) -> Option<Self> {
        let all: Vec<_> = parts.into_iter().collect();
        all.first()?;
        let outside = if secrecy.is_outside { all.clone() } else { Vec::new() };
        MarkBuilder(Some(Parts { secrecy, all, outside })).finish(text)
    }

    pub fn whole(text: &[u8], secrecy: Secrecy) -> Option<Self> {
        Self::new(text, std::iter::once(0..text.len()), secrecy)
    }

    pub fn union(text: &[u8], one: Option<Self>, other: Option<Self>) -> Option<Self> {
        if one.is_none() || other.is_none() {
            return one.or(other);
        }
        let mut both = MarkBuilder::default();
        [one, other].iter().for_each(|mark| both.add_at(mark.as_ref(), 0));
        both.finish(text)
    }

    pub fn secrecy(&self) -> Secrecy {
        self.0.secrecy
    }

    pub fn parts(&self) -> &[Range<usize>] {
        &self.0.all
    }

    pub fn outside_parts(&self) -> &[Range<usize>] {
        &self.0.outside
    }

    /// The mark of `piece`, which begins at `start` in this mark's text.
    pub(super) fn within(&self, piece: &[u8], start: usize) -> Option<Self> {
        let moved = |parts| {
            overlaps(parts, start..start + piece.len()).map(|it| it.start - start..it.end - start).collect()
        };
        let (all, outside) = (moved(self.parts()), moved(self.outside_parts()));
        MarkBuilder(Some(Parts { secrecy: self.secrecy(), all, outside })).finish(piece)
    }

    /// The pieces of `part` that are in the repository.
    pub(super) fn without_outside(&self, part: Range<usize>) -> impl Iterator<Item = Range<usize>> {
        let gaps = overlaps(self.outside_parts(), part.clone()).chain(std::iter::once(part.end..part.end));
        let pieces = gaps.scan(part.start, |start, gap| Some(std::mem::replace(start, gap.end)..gap.start));
        pieces.filter(|piece| !piece.is_empty())
    }

    /// As [`Self::hide`], with the digest of each part after it.
    pub fn comparable(&self, text: &[u8]) -> Vec<u8> {
        let mut parts = self.parts().iter();
        self.replace(text, |_| {
            let mut digest = Digest::default();
            parts.next().into_iter().for_each(|part| digest.add_part(text, self, part.clone()));
            digest.as_redacted()
        })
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
        let mark = Mark::new(text, [4..20, 2..6], Secrecy::CERTAIN).unwrap();
        assert_eq!(mark.hide(text), b"a=<redacted>\n  <redacted> \n\nb=4");
        assert_eq!(mark.lines(text), [1, 2]);
        assert_eq!(Mark::whole(b" \n", Secrecy::CERTAIN), None);
    }
}
