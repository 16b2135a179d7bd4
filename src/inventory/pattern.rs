//! Host patterns, such as `nodes:&east:!masters[0]`.

use foldhash::HashSet;
use foldhash::fast::RandomState;
use indexmap::IndexSet;

use super::{ALL, HostId, Inventory, address};
use crate::diagnostic::{Code, Diagnostic, near_spelling};
use crate::input::ansible_cfg::Reaction;
use crate::input::loader::Loader;
use crate::python::re::{Flags, Regex};
use crate::value::{Error, Result};

impl Inventory {
    /// The hosts of a play's pattern, in Ansible's order.
    pub fn select(&self, pattern: &str) -> Result<Vec<HostId>> {
        self.evaluate(&split_terms(pattern), |unmatched| match self.unmatched_patterns {
            Reaction::Error => Err(pattern_error(unmatched.message)),
            _ => Ok(()),
        })
    }

    /// As `select`, and `@file` names a file of patterns. Terms that match nothing are warned of.
    pub fn limit(&self, pattern: &str, loader: &Loader) -> Result<Vec<HostId>> {
        let mut terms = Vec::new();
        for term in split_terms(pattern) {
            match term.strip_prefix('@') {
                Some(path) => terms
                    .extend(loader.text(path.as_ref())?.text().lines().map(|line| line.trim().to_owned())),
                None => terms.push(term.to_owned()),
            }
        }
        let terms: Vec<_> = terms.iter().map(String::as_str).filter(|term| !term.is_empty()).collect();
        self.evaluate(&terms, |unmatched| loader.react(self.unmatched_patterns, unmatched))
    }

    /// Wherever they stand, plain terms are united first, then `&` and `!` terms narrow the result.
    fn evaluate(&self, terms: &[&str], unmatched: impl Fn(Diagnostic) -> Result<()>) -> Result<Vec<HostId>> {
        let (narrowing, plain): (Vec<&str>, Vec<&str>) =
            terms.iter().partition(|term| term.starts_with(['&', '!']));
        let mut hosts = IndexSet::<HostId, RandomState>::default();
        if plain.is_empty() {
            hosts.extend(self.members(ALL));
        }
        for term in plain {
            match self.host_ids.get(term) {
                Some(&host) => _ = hosts.insert(host),
                None => hosts.extend(self.term_hosts(term, &unmatched)?),
            }
        }
        for term in narrowing {
            let named: HashSet<_> = self.term_hosts(&term[1..], &unmatched)?.into_iter().collect();
            hosts.retain(|host| named.contains(host) == term.starts_with('&'));
        }
        Ok(hosts.into_iter().collect())
    }

    fn term_hosts(&self, term: &str, unmatched: impl Fn(Diagnostic) -> Result<()>) -> Result<Vec<HostId>> {
        if term.is_empty() {
            return Err(pattern_error("a host pattern needs a name after `!` or `&`"));
        }
        let (name, subscript) = split_subscript(term).map_or((term, None), |(name, it)| (name, Some(it)));
        let Some(hosts) = self.named_hosts(name)? else {
            let mut warning =
                Diagnostic::warning(Code::UnmatchedPattern, format!("no host or group matches '{name}'"));
            let known = self.groups().chain(self.hosts().map(|host| self.host_name(host)));
            warning.help.extend(near_spelling(name, known).map(|near| format!("did you mean '{near}'?")));
            return unmatched(warning).map(|()| Vec::new());
        };
        match subscript.filter(|_| !hosts.is_empty()) {
            None => Ok(hosts),
            Some(Subscript::Through(first, last)) => {
                Ok(hosts.into_iter().take(last.saturating_add(1)).skip(first).collect())
            }
            Some(Subscript::At(index)) => {
                let at = if index < 0 {
                    hosts.len().checked_add_signed(index)
                } else {
                    Some(index.unsigned_abs())
                };
                let host = at.and_then(|at| hosts.get(at));
                host.map(|&host| vec![host])
                    .ok_or_else(|| pattern_error(format!("'{term}' is past the last host of '{name}'")))
            }
        }
    }

    /// `None` if neither a group nor a host matches.
    fn named_hosts(&self, name: &str) -> Result<Option<Vec<HostId>>> {
        let Some(matches) = matcher(name)? else {
            let group = self.groups.get_index_of(name);
            let mut hosts = group.map_or(Vec::new(), |group| self.members(group).to_vec());
            // Only a name with a dot can mean a group and a host at once.
            if group.is_none() || name.contains('.') {
                hosts.extend(self.host_id(name));
            }
            return Ok((group.is_some() || !hosts.is_empty()).then_some(hosts));
        };
        let mut found: Option<Vec<HostId>> = None;
        for (group, group_name) in self.groups().enumerate() {
            if matches(group_name)? {
                found.get_or_insert_default().extend(self.members(group));
            }
        }
        for host in self.hosts() {
            if matches(self.host_name(host))? {
                found.get_or_insert_default().push(host);
            }
        }
        Ok(found)
    }
}

type Matcher = Box<dyn Fn(&str) -> Result<bool>>;

/// `None` for a name that matches only itself.
fn matcher(name: &str) -> Result<Option<Matcher>> {
    if let Some(expression) = name.strip_prefix('~') {
        let regex = Regex::compile(expression, Flags::default())?;
        return Ok(Some(Box::new(move |text| Ok(regex.match_start(text)?.is_some()))));
    }
    // To the glob crate, `**` is about directories.
    let mut characters: Vec<char> = name.chars().collect();
    characters.dedup_by(|a, b| (*a, *b) == ('*', '*'));
    let glob =
        name.contains(['*', '?', '[']).then(|| glob::Pattern::new(&String::from_iter(characters)).ok());
    Ok(glob.flatten().map(|glob| Box::new(move |text: &str| Ok(glob.matches(text))) as Matcher))
}

/// Commas separate terms. Without one, colons and blanks outside brackets do, unless it is all one address.
fn split_terms(pattern: &str) -> Vec<&str> {
    let terms: Vec<&str> = if pattern.contains(',') || address::is_address(pattern) {
        pattern.split(',').collect()
    } else {
        let last_closing = pattern.rfind(']').unwrap_or(0);
        let (mut at, mut in_brackets) = (0, false);
        let is_separator = |each: char| {
            let was_in_brackets = in_brackets;
            in_brackets = if in_brackets { each != ']' } else { each == '[' && at < last_closing };
            at += each.len_utf8();
            !was_in_brackets && !in_brackets && (each.is_whitespace() || matches!(each, ':' | '[' | ']'))
        };
        pattern.split(is_separator).collect()
    };
    terms.into_iter().map(str::trim).filter(|term| !term.is_empty()).collect()
}

enum Subscript {
    At(isize),
    /// Both ends are included.
    Through(usize, usize),
}

fn split_subscript(term: &str) -> Option<(&str, Subscript)> {
    let (name, inside) = term.strip_suffix(']')?.rsplit_once('[')?;
    if name.is_empty() || name.starts_with('~') || inside.contains('+') {
        return None;
    }
    if let Ok(index) = inside.parse() {
        return Some((name, Subscript::At(index)));
    }
    let (first, last) = inside.split_once([':', '-'])?;
    let subscript = match if last.is_empty() { usize::MAX } else { last.parse().ok()? } {
        // Ansible takes an end of 0 for no end at all.
        0 => Subscript::At(first.parse().ok()?),
        last => Subscript::Through(first.parse().ok()?, last),
    };
    Some((name, subscript))
}

fn pattern_error(message: impl Into<String>) -> Error {
    Diagnostic::error(Code::HostPattern, message).into()
}
