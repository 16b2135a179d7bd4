//! Python's `configparser`, which reads `ansible.cfg` and serves the `ini` lookup and filters.

use std::ops::Range;

use indexmap::IndexMap;

use crate::value::{Error, Result, check_text};

/// The section whose entries every other one inherits.
pub const DEFAULTS: &str = "DEFAULT";
const DEEPEST_REFERENCE: usize = 10;

/// A key that stands alone has no value.
pub type Entries = IndexMap<String, Option<String>>;

#[derive(Default)]
pub struct Dialect {
    pub keeps_case: bool,
    pub allows_bare_keys: bool,
    /// A `;` after a space starts a comment, as in `ansible.cfg`.
    pub has_inline_comments: bool,
}

pub struct SyntaxError {
    pub problem: String,
    /// Counted from 1.
    pub line: usize,
    pub place: Range<usize>,
}

impl From<SyntaxError> for Error {
    fn from(error: SyntaxError) -> Self {
        Self::new(format!("line {}: {}", error.line, error.problem))
    }
}

pub struct Ini {
    dialect: Dialect,
    sections: IndexMap<String, Entries>,
    /// Where each key was written, by section and key.
    places: IndexMap<(String, String), Range<usize>>,
}

impl Ini {
    pub fn new(dialect: Dialect) -> Self {
        Self {
            dialect,
            sections: IndexMap::from([(DEFAULTS.into(), Entries::new())]),
            places: IndexMap::new(),
        }
    }

    pub fn key(&self, name: &str) -> String {
        if self.dialect.keeps_case { name.into() } else { name.to_lowercase() }
    }

    /// Lays `text` over what was read before.
    pub fn read(&mut self, text: &str) -> Result<(), SyntaxError> {
        let mut offset = 0;
        let mut sections = IndexMap::<&str, Entries>::new();
        // The section, and the indentation of its last key: lines indented further continue the value.
        let (mut current, mut key_indent) = (None, None);
        for (index, whole) in text.split('\n').enumerate() {
            let line = self.without_inline_comment(whole.trim());
            let indent = whole.chars().take_while(|it| it.is_whitespace()).count();
            let start = offset + whole.len() - whole.trim_start().len();
            let place = start..start + line.len();
            offset += whole.len() + 1;
            let fault = |problem: &str| SyntaxError {
                problem: problem.into(),
                line: index + 1,
                place: place.clone(),
            };
            let entries = current.and_then(|name| sections.get_mut(name));
            let header =
                line.strip_prefix('[').and_then(|it| it.rsplit_once(']')).filter(|it| !it.0.is_empty());
            if line.starts_with(['#', ';']) || (line.is_empty() && key_indent.is_none()) {
                continue;
            } else if line.is_empty() || key_indent.is_some_and(|key_indent| indent > key_indent) {
                match entries.and_then(|entries| entries.last_mut()) {
                    Some((_, Some(value))) => value.extend(["\n", line]),
                    _ if line.is_empty() => {}
                    _ => return Err(fault("a key with no value cannot be continued")),
                }
            } else if let Some((name, _)) = header {
                if name != DEFAULTS && sections.contains_key(name) {
                    return Err(fault("the section appears twice"));
                }
                sections.entry(name).or_default();
                (current, key_indent) = (Some(name), None);
            } else {
                let entries = entries.ok_or_else(|| fault("a [section] must come first"))?;
                let (key, value) =
                    line.split_once(['=', ':']).map_or((line, None), |(a, b)| (a, Some(b.trim())));
                if key.is_empty() || (value.is_none() && !self.dialect.allows_bare_keys) {
                    return Err(fault("expected `key = value`"));
                }
                let (section, key) = (current.unwrap_or_default(), self.key(key.trim()));
                if entries.insert(key.clone(), value.map(Into::into)).is_some() {
                    return Err(fault(&format!("{key} is set twice in [{section}]")));
                }
                self.places.insert((section.into(), key), place);
                key_indent = Some(indent);
            }
        }
        for (name, mut entries) in sections {
            entries.values_mut().flatten().for_each(|value| value.truncate(value.trim_end().len()));
            self.sections.entry(name.into()).or_default().extend(entries);
        }
        Ok(())
    }

    fn without_inline_comment<'a>(&self, line: &'a str) -> &'a str {
        let starts_comment = |&(at, _): &(usize, _)| line[..at].ends_with(char::is_whitespace);
        let comment =
            line.match_indices(';').find(starts_comment).filter(|_| self.dialect.has_inline_comments);
        comment.map_or(line, |(at, _)| line[..at].trim_end())
    }

    /// Each section, key and value as written, with the place of its first line.
    pub fn written(&self) -> impl Iterator<Item = (&str, &str, &str, Range<usize>)> {
        self.places.iter().filter_map(|((section, key), place)| {
            let value = self.sections.get(section)?.get(key)?.as_deref()?;
            Some((section.as_str(), key.as_str(), value, place.clone()))
        })
    }

    /// Without the defaults.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.sections.keys().skip(1).map(String::as_str)
    }

    /// With what it inherits.
    pub fn section(&self, name: &str) -> Option<Entries> {
        let all = self.sections.get(DEFAULTS)?.iter().chain(self.sections.get(name)?);
        Some(all.map(|(key, value)| (key.clone(), value.clone())).collect())
    }

    /// Fills in `%(key)s` and `%%`.
    pub fn interpolate(&self, entries: &Entries, text: &str) -> Result<String> {
        let mut out = String::new();
        self.expand(entries, text, &mut out, 1, &mut 0).map(|()| out)
    }

    fn expand(
        &self,
        entries: &Entries,
        mut text: &str,
        out: &mut String,
        depth: usize,
        work: &mut usize,
    ) -> Result<()> {
        *work += text.len();
        check_text(*work)?;
        while let Some((literal, rest)) = text.split_once('%') {
            if depth > DEEPEST_REFERENCE {
                return Err(Error::new("values refer to one another too deeply"));
            }
            out.push_str(literal);
            if let Some(rest) = rest.strip_prefix('%') {
                out.push('%');
                text = rest;
                continue;
            }
            let reference = rest.strip_prefix('(').and_then(|rest| rest.split_once(')'));
            let Some((name, rest)) = reference.and_then(|(name, rest)| Some((name, rest.strip_prefix('s')?)))
            else {
                return Err(
                    Error::new("a '%' must be followed by '%' or '(key)s'").help("set interpolation=false")
                );
            };
            let value = entries.get(&self.key(name)).and_then(Option::as_deref);
            let value =
                value.ok_or_else(|| Error::new(format!("a value refers to the missing key '{name}'")))?;
            self.expand(entries, value, out, depth + 1, work)?;
            text = rest;
        }
        out.push_str(text);
        Ok(())
    }
}
