//! Aligns two texts line by line, and says what each change is regardless of its host.

use std::ops::Range;

use similar::{Algorithm, DiffTag, capture_diff_slices};

use super::list::{self, ListChange};
use super::pair::{Difference, Side};
use crate::hostfs::store::Content;
use crate::value::Result;

/// A run of equal lines, one line that became another, or a run of other lines that come and go.
#[derive(Clone)]
pub struct Step {
    pub same: bool,
    pub old: Range<usize>,
    pub new: Range<usize>,
}

/// Equal for changes that a reader would call the same.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Gist {
    List(ListChange),
    /// The line's key, and the words that were replaced.
    Words(String, String, String),
    /// With the host's own name taken out.
    Lines(String, String),
}

/// A file as text. Bytes that are not text are one line that describes them.
pub fn text(side: &Side) -> Result<String> {
    let Some(content) = &side.content else { return Ok(String::new()) };
    let bytes = content.bytes()?;
    if !bytes.contains(&0) {
        let escaped =
            |chunk: std::str::Utf8Chunk| format!("{}{}", chunk.valid(), chunk.invalid().escape_ascii());
        return Ok(bytes.utf8_chunks().map(escaped).collect());
    }
    Ok(format!("(binary, {} bytes, SHA-256 {})\n", bytes.len(), hex::encode(&content.sha256()?[..8])))
}

/// Each with its line ending.
pub fn split(text: &str) -> Vec<&str> {
    text.split_inclusive('\n').collect()
}

/// Files with equal keys have equal steps.
pub fn identity(difference: &Difference) -> [Option<usize>; 2] {
    [&difference.old, &difference.new].map(|side| side.content.as_ref().map(Content::identity))
}

pub fn steps(old: &[&str], new: &[&str]) -> Vec<Step> {
    let mut steps = Vec::new();
    for operation in capture_diff_slices(Algorithm::Myers, old, new) {
        let (mut gone, mut come) = (operation.old_range(), operation.new_range());
        if operation.tag() == DiffTag::Equal {
            steps.push(Step { same: true, old: gone, new: come });
            continue;
        }
        let mut push = |old: Range<usize>, new: Range<usize>| {
            steps.extend((!old.is_empty() || !new.is_empty()).then_some(Step { same: false, old, new }));
        };
        for at in gone.clone() {
            let mut near = come.clone().take(NEAR);
            if let Some(partner) = near.find(|&it| key(new[it]) == key(old[at])) {
                push(gone.start..at, come.start..partner);
                push(at..at + 1, partner..partner + 1);
                (gone.start, come.start) = (at + 1, partner + 1);
            }
        }
        push(gone, come);
    }
    steps
}

/// How far ahead to look for what a line became.
const NEAR: usize = 20;

/// Up to the end of the first word.
fn key(line: &str) -> &str {
    let indent = line.len() - line.trim_start().len();
    let first_word = line[indent..].find(['=', ':', ' ', ',', '\n']);
    &line[..first_word.map_or(line.len(), |at| indent + at)]
}

pub fn gist(old: &[&str], new: &[&str], host: &str) -> Gist {
    let anonymous = |text: &str| without_name(text, host);
    let (&[old], &[new]) = (old, new) else {
        return Gist::Lines(anonymous(&old.concat()), anonymous(&new.concat()));
    };
    if let Some((change, _)) = list::change(old, new) {
        return Gist::List(change);
    }
    let [old_words, new_words] = [old, new].map(|line| line.split_inclusive([' ', ',']).collect::<Vec<_>>());
    let start = old_words.iter().zip(&new_words).take_while(|(old, new)| old == new).count();
    let [old_words, new_words] = [&old_words[start..], &new_words[start..]];
    let end = old_words.iter().rev().zip(new_words.iter().rev()).take_while(|(old, new)| old == new).count();
    let middle = |words: &[&str]| anonymous(&words[..words.len() - end].concat());
    Gist::Words(anonymous(key(old)), middle(old_words), middle(new_words))
}

/// A name in a comma list stays, since that is a list of all hosts and the same on each.
fn without_name(text: &str, host: &str) -> String {
    let is_joined = |next: char| next.is_alphanumeric() || next == ',';
    let (mut anonymous, mut done) = (String::new(), 0);
    for (at, name) in text.match_indices(host) {
        if !text[..at].trim_end_matches(' ').ends_with(',')
            && !text[..at].ends_with(is_joined)
            && !text[at + name.len()..].starts_with(is_joined)
        {
            anonymous.extend([&text[done..at], "\0"]);
            done = at + name.len();
        }
    }
    anonymous + &text[done..]
}
