//! Ansible's `key=value` arguments.

use std::ops::Range;
use std::sync::Arc;

use crate::data::node::{Node, Vars};
use crate::diagnostic::source::Span;
use crate::diagnostic::{Code, Diagnostic};
use crate::python::escapes::{Dialect, unescape};
use crate::value::{Error, Result};

#[derive(Debug, Default)]
pub struct Arguments {
    /// Every value is text, or a template.
    pub named: Vars,
    /// The words that are not `key=value`, joined again: Ansible's `_raw_params`.
    pub raw: Option<Arc<Node>>,
}

const FREE_FORM_OPTIONS: [&str; 8] =
    ["chdir", "creates", "executable", "removes", "stdin", "stdin_add_newline", "strip_empty_ends", "warn"];

/// `span` is where `text` was written. With `free_form`, as for `command`, only the options of
/// such modules (`creates`, `chdir` and so on) count as named.
pub fn parse(text: &str, span: &Span, free_form: bool) -> Result<Arguments> {
    let offset = span.text().find(text).map(|at| span.range().start + at);
    let mut named = Vars::default();
    let mut raw: Option<String> = None;
    for word in words(text).ok_or_else(|| fault("a quote or a template tag is not closed", span))? {
        let decoded = unescape(&word.text, Dialect::Argument).map_err(|error| error.at(span))?;
        let decoded = decoded.ok_or_else(|| fault("an escape names no character", span))?;
        let unnamed = match split_pair(&decoded) {
            Some((key, value)) if !free_form || FREE_FORM_OPTIONS.contains(&key) => {
                let value_start =
                    text[word.place.clone()].find('=').map_or(0, |at| at + 1) + word.place.start;
                let place = offset.map(|at| span.file().span(at + value_start, at + word.place.end));
                named.insert(
                    key.trim().into(),
                    Node::text(unquote(value.trim()), place.unwrap_or_else(|| span.clone())),
                );
                continue;
            }
            None if decoded.contains('=') => decoded.replace("\\=", "="),
            _ => word.text,
        };
        let joined = raw.get_or_insert_default();
        if !joined.is_empty() && !joined.ends_with('\n') {
            joined.push(' ');
        }
        *joined += &unnamed;
    }
    Ok(Arguments { named, raw: raw.map(|text| Node::text(&text, span.clone())) })
}

/// Takes off one pair of matching quotes.
pub fn unquote(text: &str) -> &str {
    let inner = ['"', '\''].into_iter().find_map(|quote| text.strip_prefix(quote)?.strip_suffix(quote));
    inner.filter(|inner| !inner.ends_with('\\')).unwrap_or(text)
}

fn fault(problem: &str, span: &Span) -> Error {
    Diagnostic::error(Code::Arguments, format!("cannot split the key=value arguments: {problem}"))
        .at(span)
        .into()
}

fn split_pair(word: &str) -> Option<(&str, &str)> {
    let (at, _) = word.match_indices('=').find(|&(at, _)| at > 0 && !word[..at].ends_with('\\'))?;
    Some((&word[..at], &word[at + 1..]))
}

#[derive(Default)]
struct Word {
    /// With the surplus spaces and the line breaks that follow it, which a command needs back.
    text: String,
    place: Range<usize>,
}

/// Spaces and line breaks separate words, except in quotes and template tags. A lone `\` joins two lines.
fn words(text: &str) -> Option<Vec<Word>> {
    let mut words: Vec<Word> = Vec::new();
    let mut nesting = Nesting::default();
    let (mut start, mut joins_next_line) = (0, false);
    for piece in text.split([' ', '\n']) {
        let end = start + piece.len();
        let gap = if text[..start].ends_with(' ') { " " } else { "" };
        if piece == "\\" && nesting.quote.is_none() {
            joins_next_line = true;
        } else if piece.is_empty() {
            pad(&mut words, gap);
        } else {
            match words.last_mut().filter(|_| nesting.is_open()) {
                Some(word) => {
                    word.text.extend([gap, piece]);
                    word.place.end = end;
                }
                None => words.push(Word { text: piece.into(), place: start..end }),
            }
            nesting.follow(piece);
        }
        if text[end..].starts_with('\n') && !std::mem::take(&mut joins_next_line) {
            pad(&mut words, "\n");
        }
        start = end + 1;
    }
    (!nesting.is_open()).then_some(words)
}

fn pad(words: &mut Vec<Word>, blank: &str) {
    match words.last_mut() {
        Some(word) => word.text += blank,
        None if blank.is_empty() => {}
        None => words.push(Word { text: blank.into(), ..Word::default() }),
    }
}

#[derive(Default)]
struct Nesting {
    quote: Option<u8>,
    /// How many of each kind of template tag are open.
    tags: [usize; 3],
}

impl Nesting {
    fn is_open(&self) -> bool {
        self.quote.is_some() || self.tags != [0; 3]
    }

    fn follow(&mut self, piece: &str) {
        for (at, byte) in piece.bytes().enumerate() {
            if matches!(byte, b'"' | b'\'') && !piece[..at].ends_with('\\') {
                self.quote = if self.quote == Some(byte) { None } else { self.quote.or(Some(byte)) };
            }
        }
        for (open, [opening, closing]) in self.tags.iter_mut().zip([["{{", "}}"], ["{%", "%}"], ["{#", "#}"]])
        {
            *open = (*open + piece.matches(opening).count()).saturating_sub(piece.matches(closing).count());
        }
    }
}

#[cfg(test)]
mod tests {
    use pretty_assertions::assert_eq;

    use super::*;
    use crate::diagnostic::source::SourceFile;

    fn parsed(text: &str, free_form: bool) -> Result<Arguments> {
        parse(text, &SourceFile::new("site.yml", text).whole(), free_form)
    }

    fn named(arguments: &Arguments) -> Vec<(&str, &str)> {
        arguments.named.iter().map(|(name, node)| (&**name, node.as_str().unwrap())).collect()
    }

    #[test]
    fn quotes_and_tags_hold_a_value_together() {
        let arguments =
            parsed("a='x  y' b={{ c | d('e f') }}/g\nh=i=j k=\"l\\n\\\"m\\\"\" n=", false).unwrap();
        let expected =
            [("a", "x  y"), ("b", "{{ c | d('e f') }}/g"), ("h", "i=j"), ("k", "l\n\"m\""), ("n", "")];
        assert_eq!(named(&arguments), expected);
        assert_eq!(arguments.named["b"].span.text(), "{{ c | d('e f') }}/g");
    }

    #[test]
    fn a_command_keeps_its_spacing_and_its_own_assignments() {
        let arguments = parsed("A=1  echo \\\n  'a\\n'\nls chdir=/tmp", true).unwrap();
        assert_eq!(named(&arguments), [("chdir", "/tmp")]);
        assert_eq!(arguments.raw.unwrap().as_str(), Some("A=1  echo  'a\\n'\nls"));
    }

    #[test]
    fn an_unclosed_quote_or_tag_is_an_error() {
        for text in ["a='b", "a={{ b", "it's"] {
            assert!(parsed(text, false).is_err(), "{text}");
        }
    }
}
