//! The hunks of a unified diff, with every secret hidden.

use std::collections::HashSet;
use std::ops::Range;

use super::Subject;
use super::lines::{self, Step};
use super::list::{self, ListChange};
use super::masked::Masked;
use super::pair::Difference;
use crate::secrets::Secrets;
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
    let old = Masked::new(&old, &difference.old, &difference.new, secrets)?;
    let new = Masked::new(&new, &difference.new, &difference.old, secrets)?;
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
            // A line that now holds a secret may have held an earlier one that nobody marked.
            let replaces_secret = is_pair && new.holds_unrecognisable_secret(step.new.start);
            let shown = |at| old.masked(at, replaces_secret || old.holds_secret(at));
            match is_pair.then(|| list::change(&shown(step.old.start), &new.shown(step.new.start))).flatten()
            {
                Some((change, entries)) => {
                    hunk.lines.extend(added.drain(..).chain([Line::List(change, entries)]))
                }
                None => {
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
                let text = if old.holds_secret(old_at) && !new.is_fresh && !new.holds_secret(new_at) {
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
