//! Tells the public parts of a result from the secret ones, whatever made it.
//!
//! The work is done a second time with a made-up word, a *decoy*, in place of each secret. That rehearsal
//! has seen no secret, so whatever its result has in common with the real one can be shown.

use std::cell::{OnceCell, RefCell};
use std::ops::Range;
use std::sync::LazyLock;

use foldhash::{HashMap, HashSet};
use regex::bytes::Regex;

use super::leaves::{Reach, map_leaves};
use super::{Mark, Secrecy, Text};
use crate::value::Value;

/// A decoy is letters and digits, which no format escapes. One for a number gets quotes that the number would not.
static DECOY: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"(?i-u)zqx[0-9]+xqz|["']?zqx[0-9]+nqz["']?"#).expect("the pattern is a constant")
});

/// Equal secrets get the same decoy.
#[derive(Default)]
pub struct Decoys(RefCell<HashMap<Vec<u8>, usize>>);

impl Decoys {
    fn word(&self, secret: &[u8], kind: char) -> String {
        let mut known = self.0.borrow_mut();
        let next = known.len();
        format!("zqx{}{kind}qz", known.entry(secret.into()).or_insert(next))
    }

    pub fn bytes(&self, text: &[u8], mark: &Mark) -> Vec<u8> {
        mark.replace(text, |secret| self.word(secret, 'x'))
    }

    pub fn text(&self, text: &Text) -> Text {
        match text.mark() {
            Some(mark) => String::from_utf8_lossy(&self.bytes(text.expose().as_bytes(), mark)).into(),
            None => text.clone(),
        }
    }

    pub fn value(&self, value: &Value) -> Value {
        let mut replace = |leaf: &Value| {
            leaf.own_secrecy().map(|_| match leaf {
                Value::Str(text) => self.text(text).into(),
                _ => self.word(leaf.repr().unwrap_or_default().as_bytes(), 'n').into(),
            })
        };
        map_leaves(value, Reach::Lazy, &mut replace)
            .map_or_else(Value::from, |it| it.unwrap_or_else(|| value.clone()))
    }
}

/// The text of a rehearsal, as the public pieces between its decoys. There are at least two.
#[derive(PartialEq, Eq, Hash)]
struct Shape<'a>(Vec<&'a [u8]>);

impl<'a> Shape<'a> {
    fn of(rehearsed: &'a [u8]) -> Option<Self> {
        let mut decoys = DECOY.find_iter(rehearsed).peekable();
        decoys.peek()?;
        let (mut pieces, mut done) = (Vec::new(), 0);
        for decoy in decoys {
            pieces.push(&rehearsed[done..decoy.start()]);
            done = decoy.end();
        }
        pieces.push(&rehearsed[done..]);
        Some(Self(pieces))
    }

    /// What `text` has in place of the decoys, if it has all the rest.
    fn gaps(&self, text: &[u8]) -> Option<Vec<Range<usize>>> {
        let [first, middle @ .., last] = &self.0[..] else { return None };
        let end = first.len() + text.strip_prefix(*first)?.strip_suffix(*last)?.len();
        let (mut gaps, mut at) = (Vec::new(), first.len());
        for piece in middle {
            let start = at + memchr::memmem::find(&text[at..end], piece)?;
            gaps.push(at..start);
            at = start + piece.len();
        }
        gaps.push(at..end);
        Some(gaps)
    }
}

/// What `text` has in place of the decoys in `rehearsed`. `None` if they differ in more than that.
pub fn differences(text: &[u8], rehearsed: &[u8]) -> Option<Vec<Range<usize>>> {
    if text == rehearsed { Some(Vec::new()) } else { Shape::of(rehearsed)?.gaps(text) }
}

/// Texts that hold no secret, though they may hold decoys.
#[derive(Default)]
pub struct Public<'a> {
    texts: Vec<&'a [u8]>,
    /// A line that equals one of these is secret even if it is also among the texts.
    secrets: HashSet<&'a [u8]>,
    lines: OnceCell<(HashSet<&'a [u8]>, Vec<Shape<'a>>)>,
}

impl<'a> Public<'a> {
    /// Adds a text, of which the parts under `mark` are secret.
    pub fn add(&mut self, text: &'a [u8], mark: Option<&Mark>) {
        match mark {
            Some(mark) => self.secrets.extend(mark.parts().iter().map(|part| &text[part.clone()])),
            None => self.texts.push(text),
        }
    }

    /// The mark for `text`, given what the rehearsal made in its place.
    pub fn mark(&self, text: &[u8], rehearsed: Option<&[u8]>, secrecy: Secrecy) -> Option<Mark> {
        let parts = rehearsed.and_then(|it| differences(text, it)).unwrap_or_else(|| self.by_lines(text));
        Mark::new(text, parts, secrecy)
    }

    /// For a result whose order or layout depends on its secrets.
    fn by_lines(&self, text: &[u8]) -> Vec<Range<usize>> {
        /// Each line tries them all.
        const MOST_SHAPES: usize = 1000;
        let (plain, shapes) = self.lines.get_or_init(|| {
            let (mut plain, mut shapes) = (HashSet::default(), indexmap::IndexSet::new());
            for line in self.texts.iter().flat_map(|text| text.split(|&byte| byte == b'\n')) {
                match Shape::of(line) {
                    Some(shape) => shapes.insert(shape),
                    None => plain.insert(line),
                };
            }
            let mut shapes: Vec<_> = shapes.into_iter().take(MOST_SHAPES).collect();
            shapes.sort_by_cached_key(|shape| {
                std::cmp::Reverse(shape.0.iter().map(|it| it.len()).sum::<usize>())
            });
            (plain, shapes)
        });
        let (mut parts, mut at) = (Vec::new(), 0);
        for line in text.split(|&byte| byte == b'\n') {
            let gaps = match (self.secrets.contains(line.trim_ascii()), plain.contains(line)) {
                (true, _) => None,
                (_, true) => Some(Vec::new()),
                _ => shapes.iter().find_map(|shape| shape.gaps(line)),
            };
            match gaps {
                Some(gaps) => parts.extend(gaps.into_iter().map(|gap| at + gap.start..at + gap.end)),
                None => parts.push(at..at + line.len()),
            }
            at += line.len() + 1;
        }
        parts
    }
}
