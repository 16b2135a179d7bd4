//! The lines of one side of a difference, as they may be shown.

use std::collections::HashSet;

use super::lines;
use super::pair::{Secrecy, SecretLines, Side};
use crate::secrets::{REDACTED, Secrets, mask, signs};
use crate::value::Result;

pub struct Masked<'a> {
    pub lines: Vec<&'a str>,
    secrets: &'a Secrets,
    pub is_fresh: bool,
    /// The lines of private keys, which a tree of an earlier release does not list.
    evident: Vec<u32>,
    doubt: Doubt<'a>,
    /// What the other side says of keys, for a line that holds a secret that we cannot point to.
    keys: Keys,
}

/// Which lines hold a secret.
enum Doubt<'a> {
    Lines(&'a SecretLines),
    /// Any may, but for these lines and the lines with these keys.
    AllBut(HashSet<String>),
}

/// The start of a line, up to its value, may be a secret itself: a file may map tokens to users.
#[derive(Default)]
struct Keys {
    public: HashSet<String>,
    all_are_public: bool,
}

static NO_LINES: SecretLines = SecretLines::NONE;

impl<'a> Masked<'a> {
    pub fn new(text: &'a str, side: &'a Side, other: &Side, secrets: &'a Secrets) -> Result<Self> {
        let lines = lines::split(text);
        let doubt = match &side.secrecy {
            Secrecy::Fresh(listed) | Secrecy::Listed(listed) if fits(listed, &lines) => Doubt::Lines(listed),
            // Somebody has edited the file, so its secrets may be on any line.
            Secrecy::Fresh(_) | Secrecy::Listed(_) => Doubt::AllBut(public_parts(other)?),
            Secrecy::Unknown(Some(rendered)) if !listed(rendered).is_empty() => {
                Doubt::AllBut(public_parts(rendered)?)
            }
            Secrecy::Unknown(_) => Doubt::Lines(&NO_LINES),
        };
        let rendered = if let Secrecy::Unknown(Some(rendered)) = &side.secrecy { rendered } else { other };
        let is_fresh = matches!(side.secrecy, Secrecy::Fresh(_));
        let evident = signs::private_key_lines(text.as_bytes());
        Ok(Self { lines, secrets, is_fresh, evident, doubt, keys: Keys::of(listed(rendered)) })
    }

    pub fn holds_secret(&self, at: usize) -> bool {
        self.recorded(at).is_some() || self.is_doubtful(at)
    }

    /// Other than the password of a URL, which is known by its look.
    pub fn holds_unrecognisable_secret(&self, at: usize) -> bool {
        self.recorded(at)
            .is_some_and(|shown| shown != Secrets::default().hide(self.lines[at].trim_end_matches('\n')))
    }

    /// With its newline, if it has one.
    pub fn shown(&self, at: usize) -> String {
        self.masked(at, self.is_doubtful(at))
    }

    /// With `whole_value`, a line whose secret parts are not recorded shows no more than its key.
    pub fn masked(&self, at: usize, whole_value: bool) -> String {
        let line = self.lines[at].trim_end_matches('\n');
        let hidden = match self.recorded(at) {
            Some(shown) => shown.to_owned(),
            None if self.evident.binary_search(&(at as u32 + 1)).is_ok() => REDACTED.into(),
            None if whole_value && !line.contains(REDACTED) => {
                mask::value(line, |key| self.keys.may_show(key))
            }
            None => line.to_owned(),
        };
        mask::line_of_file(self.secrets, &hidden) + &self.lines[at][line.len()..]
    }

    fn recorded(&self, at: usize) -> Option<&str> {
        let Doubt::Lines(listed) = &self.doubt else { return None };
        listed.shown.get(&(at as u32 + 1)).map(|shown| &**shown)
    }

    fn is_doubtful(&self, at: usize) -> bool {
        let line = self.lines[at].trim_end();
        match &self.doubt {
            Doubt::Lines(listed) => {
                listed.numbers.binary_search(&(at as u32 + 1)).is_ok() && !line.contains(REDACTED)
            }
            Doubt::AllBut(public) => {
                !line.is_empty()
                    && !public.contains(line)
                    && !mask::key_of(line).is_some_and(|key| public.contains(key))
            }
        }
    }
}

impl Keys {
    fn of(listed: &SecretLines) -> Self {
        let keys: Vec<_> = listed.shown.values().map(|line| mask::key_of(line)).collect();
        Self {
            all_are_public: !keys.is_empty() && keys.iter().all(Option::is_some),
            public: keys.into_iter().flatten().map(str::to_owned).collect(),
        }
    }

    fn may_show(&self, key: &str) -> bool {
        let name = key.trim_end_matches(|each: char| !each.is_ascii_alphanumeric());
        self.all_are_public || self.public.contains(key) || signs::is_credential(name)
    }
}

fn listed(side: &Side) -> &SecretLines {
    match &side.secrecy {
        Secrecy::Fresh(listed) | Secrecy::Listed(listed) => listed,
        Secrecy::Unknown(_) => &NO_LINES,
    }
}

/// Whether the lines that were recorded as secret are still where they were.
fn fits(listed: &SecretLines, lines: &[&str]) -> bool {
    listed.shown.iter().all(|(&number, shown)| {
        let start = shown.split(REDACTED).next().unwrap_or_default();
        let end = shown.rsplit(REDACTED).next().unwrap_or_default();
        (number as usize)
            .checked_sub(1)
            .and_then(|at| lines.get(at))
            .is_some_and(|line| line.starts_with(start) && line.trim_end_matches('\n').ends_with(end))
    })
}

/// The lines of a rendered file that hold no secret, and the keys that only such lines have.
fn public_parts(rendered: &Side) -> Result<HashSet<String>> {
    let (text, listed) = (lines::text(rendered)?, listed(rendered));
    if !fits(listed, &lines::split(&text)) {
        return Ok(HashSet::new());
    }
    let (secret, public): (Vec<_>, Vec<_>) =
        text.lines().zip(1..).partition(|(_, number)| listed.holds(*number));
    let secret_keys: HashSet<_> = secret.iter().filter_map(|(line, _)| mask::key_of(line)).collect();
    let keys =
        public.iter().filter_map(|(line, _)| mask::key_of(line)).filter(|key| !secret_keys.contains(key));
    Ok(keys.chain(public.iter().map(|(line, _)| line.trim_end())).map(str::to_owned).collect())
}
