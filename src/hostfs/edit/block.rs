//! `blockinfile`: lines between two markers.

use serde::{Deserialize, Serialize};

use super::{ByteRegex, Edited, State, Text, is_default, runs};
use crate::python::re::Release;
use crate::value::{Error, Result};

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default)]
pub struct Block {
    pub state: State,
    pub marker: Text,
    pub marker_begin: Text,
    pub marker_end: Text,
    pub block: Text,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub insertafter: Option<Text>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub insertbefore: Option<Text>,
    #[serde(skip_serializing_if = "is_default")]
    pub prepend_newline: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub append_newline: bool,
    /// Whose regular expressions these are.
    #[serde(skip, default = "Release::accepted")]
    pub python: Release,
}

impl Block {
    pub fn apply(&self, before: Option<&[u8]>) -> Result<Edited> {
        let original = before.unwrap_or_default();
        self.apply_to(before, |markers| {
            let [begin, end] = markers.map(|marker| marker.strip_suffix(b"\n"));
            // With no first marker in the file, the second does not matter.
            let may_begin = begin.is_none_or(|it| memchr::memmem::find(original, it).is_some());
            let markers = [begin, end].into_iter().filter(|_| may_begin);
            let needles = markers.chain(self.anchor().map(runs::required_text));
            runs::split_by(original, needles).filter(|_| memchr::memchr(b'\r', original).is_none())
        })
    }

    /// `split` may leave a run of lines as one, if it holds neither marker and the anchor cannot match there.
    pub(super) fn apply_to<'a>(
        &self,
        before: Option<&'a [u8]>,
        split: impl FnOnce([&[u8]; 2]) -> Option<Vec<&'a [u8]>>,
    ) -> Result<Edited> {
        let original = before.unwrap_or_default();
        let [begin, end] = self.marker_lines()?;
        let lines = split([&begin, &end]).unwrap_or_else(|| split_lines(original));
        let anchor = self.anchor().map(|it| ByteRegex::compile(it, self.python)).transpose()?;
        let last = |marker: &[u8]| lines.iter().rposition(|line| *line == marker);
        let (from, to) = match last(&begin).zip(last(&end)) {
            Some((begin, end)) => (begin.min(end), begin.max(end) + 1),
            None => {
                let at = self.insertion_point(original, &lines, anchor.as_ref())?;
                if at > lines.len() {
                    return Err(Error::new("insertafter matches the very end of the file"));
                }
                (at, at)
            }
        };
        let (head, tail) = (&lines[..from], &lines[to..]);
        let present = self.state == State::Present;
        let has_block = present && !self.block.is_empty();
        let is_text = |line: Option<&&[u8]>| line.is_some_and(|line| *line != b"\n");

        let mut text = Vec::with_capacity(original.len() + begin.len() + self.block.len() + end.len() + 4);
        head.iter().for_each(|piece| text.extend_from_slice(piece));
        end_line(&mut text);
        if present && self.prepend_newline && is_text(head.last()) {
            text.push(b'\n');
        }
        if has_block {
            text.extend(begin.iter().chain(self.block.as_bytes()));
            end_line(&mut text);
            text.extend(end);
        }
        if present && self.append_newline && is_text(tail.first()) {
            text.push(b'\n');
        }
        tail.iter().for_each(|piece| text.extend_from_slice(piece));
        Ok(match before {
            Some(original) if original == text => Edited::unchanged(),
            None => Edited::to(text, "File created"),
            Some(_) => Edited::to(text, if has_block { "Block inserted" } else { "Block removed" }),
        })
    }

    /// The first and the last, with their newlines.
    pub fn marker_lines(&self) -> Result<[Vec<u8>; 2]> {
        Ok([self.marker_line(&self.marker_begin)?, self.marker_line(&self.marker_end)?])
    }

    fn marker_line(&self, mark: &str) -> Result<Vec<u8>> {
        let mut line =
            ByteRegex::compile(r"\{mark\}", self.python)?.replace_all(self.marker.as_bytes(), mark)?;
        line.push(b'\n');
        Ok(line)
    }

    fn anchor(&self) -> Option<&str> {
        let after = self.insertafter.as_deref().filter(|text| *text != "EOF");
        after.or(self.insertbefore.as_deref().filter(|text| *text != "BOF"))
    }

    fn insertion_point(&self, original: &[u8], lines: &[&[u8]], anchor: Option<&ByteRegex>) -> Result<usize> {
        let Some(anchor) = anchor else {
            return Ok(if self.insertbefore.is_some() { 0 } else { lines.len() });
        };
        let after = self.insertafter.is_some();
        let mut found = None;
        if self.anchor().is_some_and(is_multiline) {
            let edge = anchor.find(original)?.map(|range| if after { range.end } else { range.start });
            found = edge.map(|edge| memchr::memchr_iter(b'\n', &original[..edge]).count());
        } else {
            for (at, line) in lines.iter().enumerate().rev() {
                if runs::is_line(line) && anchor.is_match(line)? {
                    found = Some(at);
                    break;
                }
            }
        }
        Ok(found.map_or(lines.len(), |at| at + usize::from(after)))
    }
}

/// Whether the flags that open a pattern include `m`, which makes it search the whole file.
fn is_multiline(mut pattern: &str) -> bool {
    while let Some((flags, rest)) = pattern.strip_prefix("(?").and_then(|rest| rest.split_once(')')) {
        if !flags.bytes().all(|flag| flag.is_ascii_alphabetic()) {
            break;
        }
        if flags.contains('m') {
            return true;
        }
        pattern = rest;
    }
    false
}

/// Here a lone carriage return ends a line too.
fn split_lines(text: &[u8]) -> Vec<&[u8]> {
    let stays_together = |left: &u8, right: &u8| *left != b'\n' && (*left != b'\r' || *right == b'\n');
    text.chunk_by(stays_together).collect()
}

fn end_line(text: &mut Vec<u8>) {
    if text.last().is_some_and(|&last| last != b'\n') {
        text.push(b'\n');
    }
}
