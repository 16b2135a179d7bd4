//! Shortens an expression that repeats itself, as that of a fact which many tasks add to does.

use std::sync::Arc;

/// A shorter expression is kept as it is.
const LONG: usize = 3000;
const LINE_WIDTH: usize = 100;

/// If most of a long `text` is repetition: each of its words once, so that any new value in it still shows.
pub fn abridged(text: &str) -> Option<Arc<str>> {
    if text.len() < LONG {
        return None;
    }
    let is_punctuation = |it: char| it.is_whitespace() || "'()[]{},|«»".contains(it);
    let words: indexmap::IndexSet<_, foldhash::fast::RandomState> = text
        .split(is_punctuation)
        .filter(|word| !matches!(*word, "" | "abridged" | "to" | "its" | "words:"))
        .collect();
    // Data repeats its keys, and is still worth reading in full.
    if words.iter().map(|word| word.len() + 1).sum::<usize>() * 8 > text.len() {
        return None;
    }
    let (mut short, mut width) = (String::from("(abridged to its words:"), LINE_WIDTH);
    for word in words {
        if width + word.len() > LINE_WIDTH {
            short.push_str("\n ");
            width = 0;
        }
        short.extend([" ", word]);
        width += word.len() + 1;
    }
    Some((short + "\n)").into())
}
