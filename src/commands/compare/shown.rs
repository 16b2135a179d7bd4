//! The hunks of a unified diff, with every secret hidden.

use std::collections::HashSet;
use std::ops::Range;

use super::Subject;
use super::lines::{self, Step};
use super::list::{self, ListChange};
use super::pair::{Difference, Secrecy, Side};
use crate::secrets::mask;
use crate::secrets::{REDACTED, Secrets};
use crate::value::Result;

const FILE_CONTEXT: usize = 3;
/// Enough to show which task it is.
const TASK_CONTEXT: usize = 12;

/// Lines are counted from 0.
#[derive(Default)]
pub struct Hunk {
    pub old: Range<usize>,
    pub new: Range<usize>,
    pub lines: Vec<Line>,
}

/// Text is without its final newline.
pub enum Line {
    Context(String),
    Removed(String),
    Added(String),
    /// The line before this one ends its file, and has no newline.
    NoNewline,
    /// A line that became another, with the length of its new list.
    List(ListChange, usize),
}

/// The hunks that hold the `chosen` steps. Other changes are left out, and end a hunk.
pub fn hunks(difference: &Difference, chosen: &HashSet<usize>, secrets: &Secrets) -> Result<Vec<Hunk>> {
    let (old, new) = (lines::text(&difference.old)?, lines::text(&difference.new)?);
    let old = Masked::new(lines::split(&old), &difference.old, secrets)?;
    let new = Masked::new(lines::split(&new), &difference.new, secrets)?;
    let steps = lines::steps(&old.lines, &new.lines);
    let around = if matches!(difference.subject, Subject::Task(_)) { TASK_CONTEXT } else { FILE_CONTEXT };

    let (mut hunks, mut open, mut added) = (Vec::new(), None::<Hunk>, Vec::new());
    for (index, step) in steps.iter().enumerate() {
        let start_at = |step: &Step, skip| {
            let at = |range: &Range<usize>| range.start + skip..range.start + skip;
            Hunk { old: at(&step.old), new: at(&step.new), lines: Vec::new() }
        };
        if chosen.contains(&index) {
            let hunk = open.get_or_insert_with(|| start_at(step, 0));
            (hunk.old.end, hunk.new.end) = (step.old.end, step.new.end);
            let is_pair = step.old.len() == 1 && step.new.len() == 1;
            match is_pair
                .then(|| list::change(&old.shown(step.old.start), &new.shown(step.new.start)))
                .flatten()
            {
                Some((change, entries)) => {
                    hunk.lines.extend(added.drain(..).chain([Line::List(change, entries)]))
                }
                None => {
                    // A line that now holds a secret may have held an earlier one that nobody marked.
                    let replaces_secret = is_pair && new.is_held && new.holds_known_secret(step.new.start);
                    let shown = |at| old.masked(at, replaces_secret || old.is_doubtful(at));
                    step.old.clone().for_each(|at| push(&mut hunk.lines, Line::Removed, shown(at)));
                    step.new.clone().for_each(|at| push(&mut added, Line::Added, new.shown(at)));
                }
            }
            if !chosen.contains(&(index + 1)) {
                hunk.lines.append(&mut added);
            }
            continue;
        }
        let context = |hunk: &mut Hunk, offsets: Range<usize>| {
            (hunk.old.end, hunk.new.end) = (step.old.start + offsets.end, step.new.start + offsets.end);
            for offset in offsets {
                let (old_at, new_at) = (step.old.start + offset, step.new.start + offset);
                let text = if old.is_doubtful(old_at) && !new.is_held {
                    old.shown(old_at)
                } else {
                    new.shown(new_at)
                };
                push(&mut hunk.lines, Line::Context, text);
            }
        };
        let (length, leads_on) =
            (if step.same { step.old.len() } else { 0 }, step.same && chosen.contains(&(index + 1)));
        match &mut open {
            Some(hunk) if leads_on && length <= 2 * around => context(hunk, 0..length),
            _ => {
                if let Some(mut hunk) = open.take() {
                    context(&mut hunk, 0..length.min(around));
                    hunks.push(hunk);
                }
                if leads_on {
                    let skip = length.saturating_sub(around);
                    context(open.insert(start_at(step, skip)), skip..length);
                }
            }
        }
    }
    hunks.extend(open);
    Ok(hunks)
}

fn push(lines: &mut Vec<Line>, kind: fn(String) -> Line, mut text: String) {
    let is_whole = text.ends_with('\n');
    text.truncate(text.len() - usize::from(is_whole));
    lines.push(kind(text));
    lines.extend((!is_whole).then_some(Line::NoNewline));
}

/// One side's lines, and what is known of their secrets.
struct Masked<'a> {
    lines: Vec<&'a str>,
    secrets: &'a Secrets,
    is_held: bool,
    doubt: Doubt<'a>,
}

/// Which lines may hold a secret that we do not know.
enum Doubt<'a> {
    Lines(&'a [u32]),
    /// All but these lines, and the lines with these keys.
    AllBut(HashSet<String>),
}

impl<'a> Masked<'a> {
    fn new(lines: Vec<&'a str>, side: &'a Side, secrets: &'a Secrets) -> Result<Self> {
        let doubt = match &side.secrecy {
            Secrecy::Listed(numbers) => Doubt::Lines(numbers),
            Secrecy::Unknown(Some(rendered)) => match &rendered.secrecy {
                Secrecy::Held(numbers) | Secrecy::Listed(numbers) if !numbers.is_empty() => {
                    Doubt::AllBut(public_parts(&lines::text(rendered)?, numbers))
                }
                _ => Doubt::Lines(&[]),
            },
            Secrecy::Held(_) | Secrecy::Unknown(None) => Doubt::Lines(&[]),
        };
        Ok(Self { lines, secrets, is_held: matches!(side.secrecy, Secrecy::Held(_)), doubt })
    }

    fn is_doubtful(&self, at: usize) -> bool {
        let line = self.lines[at].trim_end();
        match &self.doubt {
            Doubt::Lines(numbers) => {
                numbers.binary_search(&(at as u32 + 1)).is_ok() && !line.contains(REDACTED)
            }
            Doubt::AllBut(public) => {
                !line.is_empty()
                    && !public.contains(line)
                    && !mask::key_of(line).is_some_and(|key| public.contains(key))
            }
        }
    }

    /// Other than the password of a URL, which is known by its look.
    fn holds_known_secret(&self, at: usize) -> bool {
        self.secrets.found_in(Secrets::default().hide(self.lines[at]).as_bytes())
    }

    fn shown(&self, at: usize) -> String {
        self.masked(at, self.is_doubtful(at))
    }

    /// With its newline, if it has one.
    fn masked(&self, at: usize, whole_value: bool) -> String {
        let line = self.lines[at].trim_end_matches('\n');
        let hidden = if whole_value { mask::value(line) } else { line.to_owned() };
        mask::line(self.secrets, &hidden) + &self.lines[at][line.len()..]
    }
}

/// The lines of a rendered file that hold no secret, and the keys that only such lines have.
fn public_parts(text: &str, secret_lines: &[u32]) -> HashSet<String> {
    let (secret, public): (Vec<_>, Vec<_>) =
        text.lines().zip(1..).partition(|(_, number)| secret_lines.contains(number));
    let secret_keys: HashSet<_> = secret.iter().filter_map(|(line, _)| mask::key_of(line)).collect();
    let keys =
        public.iter().filter_map(|(line, _)| mask::key_of(line)).filter(|key| !secret_keys.contains(key));
    keys.chain(public.iter().map(|(line, _)| line.trim_end())).map(str::to_owned).collect()
}
