//! `lineinfile`: one line, present or absent.

use serde::{Deserialize, Serialize};

use super::{ByteRegex, Edited, State, Text, is_default, runs};
use crate::python::re::Release;
use crate::value::Result;

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default)]
pub struct Line {
    pub state: State,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub regexp: Option<Text>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub search_string: Option<Text>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub line: Option<Text>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub insertafter: Option<Text>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub insertbefore: Option<Text>,
    #[serde(skip_serializing_if = "is_default")]
    pub backrefs: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub firstmatch: bool,
    /// Whose regular expressions these are.
    #[serde(skip, default = "Release::accepted")]
    pub python: Release,
}

impl Line {
    pub fn apply(&self, before: &[u8]) -> Result<Edited> {
        let patterns =
            self.regexp.as_deref().into_iter().chain(self.anchor_pattern()).map(runs::required_text);
        // The search for the pattern mostly finds the wanted line as well.
        let line = self
            .line
            .iter()
            .filter(|line| self.required_text().is_none() || !self.may_match(line.as_bytes()));
        let texts = line.chain(&self.search_string).map(|text| Some(text.as_bytes()));
        let each_line = || before.split_inclusive(|&byte| byte == b'\n').collect();
        self.apply_to(&runs::split_by(before, patterns.chain(texts)).unwrap_or_else(each_line))
    }

    /// A run of lines that nothing here can match may be left as one.
    pub(super) fn apply_to(&self, lines: &[&[u8]]) -> Result<Edited> {
        let regexp = self.regexp.as_deref().map(|it| ByteRegex::compile(it, self.python)).transpose()?;
        match self.state {
            State::Present => self.ensure(lines, regexp.as_ref()),
            State::Absent => self.remove(lines, regexp.as_ref()),
        }
    }

    fn required_text(&self) -> Option<&[u8]> {
        runs::required_text(self.regexp.as_deref()?)
    }

    /// It spares the building of a pattern that no line comes near.
    fn may_match(&self, line: &[u8]) -> bool {
        self.required_text().is_none_or(|text| memchr::memmem::find(line, text).is_some())
    }

    fn wanted(&self) -> &str {
        self.line.as_deref().unwrap_or_default()
    }

    fn is_wanted(&self, line: &[u8]) -> bool {
        let end = line.iter().rposition(|byte| !b"\r\n".contains(byte)).map_or(0, |at| at + 1);
        line[..end] == *self.wanted().as_bytes()
    }

    /// Whether `regexp` or `search_string` selects the line; `None` if there is neither.
    fn selects(&self, line: &[u8], regexp: Option<&ByteRegex>) -> Result<Option<bool>> {
        if !runs::is_line(line) || !self.may_match(line) {
            return Ok(Some(false));
        }
        let by_string =
            || Some(memchr::memmem::find(line, self.search_string.as_ref()?.as_bytes()).is_some());
        Ok(regexp.map(|regexp| regexp.is_match(line)).transpose()?.or_else(by_string))
    }

    fn remove(&self, lines: &[&[u8]], regexp: Option<&ByteRegex>) -> Result<Edited> {
        let mut kept = Vec::new();
        for &line in lines {
            if !self.selects(line, regexp)?.unwrap_or_else(|| self.is_wanted(line)) {
                kept.push(line);
            }
        }
        Ok(match lines.len() - kept.len() {
            0 => Edited::unchanged(),
            count => Edited { count, ..Edited::to(kept.concat(), "{} line(s) removed") },
        })
    }

    fn ensure(&self, lines: &[&[u8]], regexp: Option<&ByteRegex>) -> Result<Edited> {
        let anchor = self.anchor()?;
        let wanted = self.wanted().as_bytes();
        if let Some(at) = self.pick(lines, |line| Ok(self.selects(line, regexp)? == Some(true)))? {
            let expanded = match regexp {
                Some(regexp) if self.backrefs => regexp.expand(lines[at], self.wanted())?,
                _ => None,
            };
            return Ok(replace(lines, at, expanded.as_deref().unwrap_or(wanted)));
        }
        let is_anchor = |line: &[u8]| match &anchor {
            Some(anchor) if runs::is_line(line) && !self.is_wanted(line) => anchor.is_match(line),
            _ => Ok(false),
        };
        let anchored = self.pick(lines, is_anchor)?;
        // With `firstmatch`, Ansible does not see a copy of the line that lies beyond the anchor.
        let seen = anchored.filter(|_| self.firstmatch).unwrap_or(lines.len());
        if let Some(at) = lines[..seen].iter().rposition(|line| self.is_wanted(line)) {
            return Ok(replace(lines, at, wanted));
        }
        if self.backrefs {
            return Ok(Edited::unchanged());
        }
        let at_start = [&self.insertafter, &self.insertbefore].iter().any(|it| it.as_deref() == Some("BOF"));
        let (at, separator) = match anchored {
            _ if at_start => (0, ""),
            None => {
                let is_open =
                    lines.last().and_then(|line| line.last()).is_some_and(|end| !b"\r\n".contains(end));
                (lines.len(), if is_open { "\n" } else { "" })
            }
            Some(at) if self.insertafter.is_none() => (at, ""),
            Some(at) if lines.get(at + 1).is_some_and(|next| self.is_wanted(next)) => {
                return Ok(Edited::unchanged());
            }
            Some(at) => (at + 1, ""),
        };
        let added = [separator.as_bytes(), wanted, b"\n"];
        Ok(Edited::to([&lines[..at], &added, &lines[at..]].concat().concat(), "line added"))
    }

    fn anchor(&self) -> Result<Option<ByteRegex>> {
        self.anchor_pattern().map(|it| ByteRegex::compile(it, self.python)).transpose()
    }

    fn anchor_pattern(&self) -> Option<&str> {
        let after = self.insertafter.as_deref().filter(|text| !matches!(*text, "BOF" | "EOF"));
        let before = self.insertbefore.as_deref().filter(|text| *text != "BOF");
        // An empty pattern is accepted and never used.
        after.or(before).filter(|pattern| !pattern.is_empty())
    }

    /// The last line that passes `test`, or with `firstmatch` the first.
    fn pick(&self, lines: &[&[u8]], test: impl Fn(&[u8]) -> Result<bool>) -> Result<Option<usize>> {
        for step in 0..lines.len() {
            let at = if self.firstmatch { step } else { lines.len() - 1 - step };
            if test(lines[at])? {
                return Ok(Some(at));
            }
        }
        Ok(None)
    }
}

fn replace(lines: &[&[u8]], at: usize, line: &[u8]) -> Edited {
    let ending: &[u8] = if line.ends_with(b"\n") { b"" } else { b"\n" };
    if lines[at].strip_prefix(line) == Some(ending) {
        return Edited::unchanged();
    }
    Edited::to([&lines[..at], &[line, ending], &lines[at + 1..]].concat().concat(), "line replaced")
}
