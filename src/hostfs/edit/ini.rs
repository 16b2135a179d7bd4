//! `ini_file`: the options of one section.

use std::borrow::Cow;
use std::ops::Range;

use memchr::memmem;
use serde::{Deserialize, Serialize};

use super::{Edited, State, Text, runs};
use crate::value::{Error, Result};

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default)]
pub struct Ini {
    pub state: State,
    /// Empty for the lines before the first section.
    pub section: Text,
    pub section_has_values: Vec<Requirement>,
    /// Empty for the section itself.
    pub option: Text,
    /// Distinct.
    pub values: Vec<Text>,
    pub exclusive: bool,
    pub no_extra_spaces: bool,
    pub ignore_spaces: bool,
    pub allow_no_value: bool,
    pub modify_inactive_option: bool,
}

/// An option that a section must have to be chosen, with one of `values` if there are any.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Requirement {
    pub option: Text,
    pub values: Vec<Text>,
}

/// A line that sets an option.
struct Setting<'a> {
    commented: bool,
    value: &'a str,
}

const BLANKS: [char; 2] = [' ', '\t'];

impl Ini {
    pub fn apply(&self, before: &[u8]) -> Result<Edited> {
        let text = std::str::from_utf8(before).map_err(|_| Error::new("the INI file is not UTF-8"))?;
        let mut text = Cow::from(text.strip_prefix('\u{feff}').unwrap_or(text));
        if memchr::memchr(b'\r', text.as_bytes()).is_some() {
            text = text.replace("\r\n", "\n").replace('\r', "\n").into();
        }
        let each_line = || text.split_inclusive('\n').map(str::as_bytes).collect();
        self.apply_to(&text, &self.split(&text).unwrap_or_else(each_line))
    }

    /// The lines that this edit can concern, and the runs between them. `None` if any line may.
    fn split<'a>(&self, text: &'a str) -> Option<Vec<&'a [u8]>> {
        let (bytes, name) = (text.as_bytes(), self.section.trim());
        let is_plain = |word: &str| !word.is_empty() && !word.contains('\n');
        if !self.section_has_values.is_empty()
            || !is_plain(&self.option)
            || !(self.section.is_empty() || is_plain(name))
        {
            return None;
        }
        let is_heading = |line: &Range<usize>| self.is_heading(&text[line.clone()]);
        let heading = match self.section.is_empty() {
            true => Some(0..0),
            false => memmem::find_iter(bytes, name).map(|at| runs::line_at(bytes, at)).find(is_heading),
        };
        let Some(heading) = heading else { return Some(runs::split_around(bytes, [])) };
        let body = &bytes[heading.end..];
        let length = if body.starts_with(b"[") {
            0
        } else {
            memmem::find(body, b"\n[").map_or(body.len(), |at| at + 1)
        };
        let end = heading.end + length;
        let mut offsets = vec![heading.start, end];
        offsets.extend(memmem::find_iter(&body[..length], &*self.option).map(|at| heading.end + at));
        // A new option goes before the comments that end the section.
        let mut at = end;
        for line in text[heading.end..end].split_inclusive('\n').rev() {
            at -= line.len();
            offsets.push(at);
            if !is_filler(line.trim_end_matches('\n')) {
                break;
            }
        }
        Some(runs::split_around(bytes, offsets.into_iter().filter(|at| *at < bytes.len())))
    }

    fn is_heading(&self, line: &str) -> bool {
        let rest = line.strip_prefix('[').and_then(|it| it.trim_start().strip_prefix(self.section.trim()));
        runs::is_line(line.as_bytes()) && rest.is_some_and(|it| it.trim_start().starts_with(']'))
    }

    /// `pieces` are those of `text`, in order.
    pub(super) fn apply_to(&self, text: &str, pieces: &[&[u8]]) -> Result<Edited> {
        let mut rest = text;
        let mut next = |piece: &&[u8]| {
            let line;
            (line, rest) = rest.split_at(piece.len());
            line.strip_suffix('\n').unwrap_or(line).into()
        };
        let mut lines: Vec<Cow<str>> = pieces.iter().map(&mut next).collect();
        if lines.is_empty() {
            lines.push("".into());
        }
        // The lines before the first section get a heading too, so that all sections are alike.
        lines.insert(0, "[".into());
        let message = match (self.find_section(&lines), self.state) {
            (Some(_), State::Present) if self.option.is_empty() && self.values.is_empty() => None,
            (Some(_), State::Present) if self.option.is_empty() => {
                return Err(Error::new("the section exists, and no `option` is given"));
            }
            (Some(range), state) => {
                let mut section = lines[range.clone()].to_vec();
                let message = match state {
                    State::Present => self.set(&mut section),
                    State::Absent => self.remove(&mut section),
                };
                lines.splice(range, section);
                message
            }
            (None, State::Present) => Some(self.add_section(&mut lines)),
            (None, State::Absent) => None,
        };
        let lacks_newline = !text.is_empty() && !text.ends_with('\n');
        if message.is_none() && !lacks_newline {
            return Ok(Edited { message: "OK", ..Edited::unchanged() });
        }
        let pieces: Vec<&str> = lines.iter().skip(1).flat_map(|line| [&**line, "\n"]).collect();
        Ok(Edited::to(pieces.concat().into(), message.unwrap_or("OK")))
    }

    fn find_section(&self, lines: &[Cow<str>]) -> Option<Range<usize>> {
        let starts = (0..lines.len()).filter(|&at| lines[at].starts_with('['));
        let ends = starts.clone().skip(1).chain([lines.len()]);
        let is_named =
            |at: usize| if self.section.is_empty() { at == 0 } else { self.is_heading(&lines[at]) };
        let meets = |section: &[Cow<str>], Requirement { option, values }: &Requirement| {
            let mut settings = section.iter().filter_map(|line| setting(line, option));
            settings.any(|found| values.is_empty() || holds(values, found.value))
        };
        starts.zip(ends).map(|(start, end)| start..end).find(|range| {
            is_named(range.start) && self.section_has_values.iter().all(|it| meets(&lines[range.clone()], it))
        })
    }

    /// Lines that have a wanted value keep it, other lines of the option take the rest, and then lines are added.
    fn set(&self, section: &mut Vec<Cow<str>>) -> Option<&'static str> {
        let mut message = None;
        let mut pending: Vec<&str> = self.values.iter().map(|value| &**value).collect();
        let (mut spare, mut has_bare_line) = (Vec::new(), false);
        for (at, line) in section.iter_mut().enumerate() {
            let Some(found) =
                setting(line, &self.option).filter(|it| self.modify_inactive_option || !it.commented)
            else {
                continue;
            };
            let wanted = pending.iter().position(|value| *value == found.value).map(|at| pending.remove(at));
            let is_done = wanted.is_none() && pending.is_empty() && self.allow_no_value;
            if wanted.is_none() && !is_done {
                spare.push(at);
                continue;
            }
            let value = wanted.filter(|value| !(value.is_empty() && self.allow_no_value));
            has_bare_line |= value.is_none();
            message = self.rewrite(line, value).or(message);
            if is_done {
                break;
            }
        }
        if self.exclusive && !self.allow_no_value {
            let reused = spare.len().min(pending.len());
            for (&at, value) in spare.iter().zip(pending.drain(..reused)) {
                message = self.rewrite(&mut section[at], Some(value)).or(message);
            }
            for &at in spare[reused..].iter().rev() {
                section.remove(at);
                message = Some("option changed");
            }
        }
        let mut added: Vec<_> = pending.iter().map(|value| self.line(&self.option, Some(value))).collect();
        if added.is_empty() && self.allow_no_value && !has_bare_line {
            added.push(self.line(&self.option, None));
        }
        if added.is_empty() {
            return message;
        }
        let end = section.iter().rposition(|line| !is_filler(line)).map_or(0, |at| at + 1);
        section.splice(end..end, added);
        Some("option added")
    }

    fn rewrite(&self, line: &mut Cow<str>, value: Option<&str>) -> Option<&'static str> {
        let new = self.line(&self.option, value);
        let is_same = match setting(line, &self.option).zip(setting(&new, &self.option)) {
            Some((old, new)) if self.ignore_spaces && !old.commented => old.value == new.value,
            _ => *line == new,
        };
        (!is_same).then(|| {
            *line = new;
            "option changed"
        })
    }

    fn remove(&self, section: &mut Vec<Cow<str>>) -> Option<&'static str> {
        if self.option.is_empty() {
            section.clear();
            return Some("section removed");
        }
        let count = section.len();
        let is_unwanted =
            |found: Setting| !found.commented && (self.exclusive || holds(&self.values, found.value));
        section.retain(|line| !setting(line, &self.option).is_some_and(is_unwanted));
        (section.len() < count).then_some("option changed")
    }

    fn add_section(&self, lines: &mut Vec<Cow<str>>) -> &'static str {
        let assignments = |option: &str, values: &[Text]| -> Vec<Cow<'static, str>> {
            if values.is_empty() && self.allow_no_value {
                return vec![self.line(option, None)];
            }
            values.iter().map(|value| self.line(option, Some(value))).collect()
        };
        lines.push(format!("[{}]", &*self.section).into());
        let mut values = self.values.clone();
        for required in &self.section_has_values {
            if *required.option != *self.option {
                lines.extend(assignments(&required.option, &required.values));
            } else if !self.exclusive {
                for value in &required.values {
                    if !holds(&values, value) {
                        values.push(value.clone());
                    }
                }
            }
        }
        if self.option.is_empty() {
            return "only section added";
        }
        lines.extend(assignments(&self.option, &values));
        "section and option added"
    }

    fn line(&self, option: &str, value: Option<&str>) -> Cow<'static, str> {
        let equals = if self.no_extra_spaces { "=" } else { " = " };
        value.map_or_else(|| option.into(), |value| [option, equals, value].concat()).into()
    }
}

fn setting<'a>(line: &'a str, option: &str) -> Option<Setting<'a>> {
    // The option's own name may start with blanks or a comment mark, so every split of those is tried.
    let lead = line.len() - line.trim_start_matches(|it| BLANKS.contains(&it) || is_comment_mark(it)).len();
    (0..=lead).find_map(|start| {
        let rest = line[start..].strip_prefix(option)?.trim_start_matches(BLANKS);
        let value = if rest.is_empty() { rest } else { rest.strip_prefix('=')?.trim_start_matches(BLANKS) };
        let marks = line[..start].matches(is_comment_mark).count();
        (marks < 2).then_some(Setting { commented: marks == 1, value })
    })
}

fn is_filler(line: &str) -> bool {
    line.trim_start_matches(BLANKS).chars().next().is_none_or(is_comment_mark)
}

fn is_comment_mark(character: char) -> bool {
    matches!(character, '#' | ';')
}

fn holds(values: &[Text], value: &str) -> bool {
    values.iter().any(|each| **each == *value)
}
