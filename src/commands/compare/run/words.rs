//! A finding as two texts to show the difference of.

use std::sync::Arc;

use super::findings::{Finding, Runs};
use crate::commands::compare::Status;
use crate::data::yaml::readable;
use crate::output::review::step_text;
use crate::run::steps::{BEGIN, Key, Keyword, RunStep, StepKind};
use crate::value::{Result, Value};

const LONGEST_SUMMARY: usize = 100;
/// Of many steps with one change, only so many are named.
const MOST_NAMED: usize = 5;

pub struct Worded {
    /// Such as `task command "Migrate"`.
    pub subject: String,
    pub old: String,
    pub new: String,
}

pub fn worded(finding: &Finding, runs: &Runs) -> Result<Worded> {
    let sides = [&finding.old, &finding.new];
    let [old, new] =
        [0, 1].map(|side| Vec::from_iter(sides[side].iter().map(|&at| runs.trees[side].step(at))));
    let steps = if new.is_empty() { &old } else { &new };
    let neighbour = |side: usize, at: u32, offset: isize| {
        let index = runs.runs[side].binary_search(&at).ok()?.checked_add_signed(offset)?;
        runs.runs[side].get(index).copied()
    };
    // Where a step stands, unless the step before it says that, having come or gone with it.
    let place = |side: usize| {
        let paired = [&runs.alignment.new_of, &runs.alignment.old_of][side];
        let line =
            |word, at: Option<u32>| at.map(|at| format!("# {word} {}\n", summary(runs.trees[side].step(at))));
        let before =
            match finding.new.first().is_some_and(|it| runs.alignment.moved_among_hosts.contains(it)) {
                true => runs.trees[side].tasks[sides[side][0] as usize].checked_sub(1),
                false => neighbour(side, sides[side][0], -1)
                    .filter(|at| finding.has_moved || paired.contains_key(at)),
            };
        let next = neighbour(side, sides[side][0], 1).filter(|_| &*steps[0].module == BEGIN);
        line("after", before).into_iter().chain(line("before", next)).collect::<String>()
    };
    let [old_place, new_place] = match finding.status {
        Status::Added => [place(1), place(1)],
        Status::Removed => [place(0), place(0)],
        _ if finding.has_moved => [place(0), place(1)],
        _ => Default::default(),
    };
    let [old_text, new_text] = match (finding.status, &old[..], &new[..]) {
        (Status::Moved, ..) => {
            [(); 2].map(|()| steps.iter().map(|it| format!("- {}\n", summary(it))).collect())
        }
        (_, [old], [new]) => [text(old, Some(new), new)?, text(new, Some(old), new)?],
        (_, [old, ..], [new, ..]) => {
            let names: String =
                steps.iter().take(MOST_NAMED).map(|it| format!("# {}\n", summary(it))).collect();
            let more = if steps.len() > MOST_NAMED {
                format!("# and {} more\n", steps.len() - MOST_NAMED)
            } else {
                String::new()
            };
            [own_keywords(old, new)?, own_keywords(new, old)?].map(|it| format!("{names}{more}{it}"))
        }
        _ => {
            let side = usize::from(old.is_empty());
            let earlier = (1..=MOST_NAMED as isize).filter_map(|back| neighbour(side, sides[side][0], -back));
            let task = earlier.map(|at| runs.trees[side].step(at)).find(|it| it.kind == StepKind::Task);
            let mut texts: [String; 2] = Default::default();
            texts[side] = text(steps[0], task, steps[0])?;
            texts
        }
    };
    let subject = match steps[..] {
        [only] => subject(only),
        _ if finding.status == Status::Moved => format!("{} steps", steps.len()),
        _ => format!("keywords of {} steps", steps.len()),
    };
    Ok(Worded { subject, old: old_place + &old_text, new: new_place + &new_text })
}

/// Without the environment and the long conditions that it has in common with `other`, which are mostly the play's or a block's.
fn text(step: &RunStep, other: Option<&RunStep>, named: &RunStep) -> Result<String> {
    let is_common = |it: &&Keyword| {
        (it.key == Key::Environment || it.is_long_condition()) && other.is_some_and(|other| has(other, it))
    };
    let keywords = step.keywords.iter().filter(|it| !is_common(it)).cloned().collect();
    step_text(&step.with(step.arguments.clone(), keywords), named.name.as_ref())
}

fn has(step: &RunStep, keyword: &Keyword) -> bool {
    step.keywords.iter().any(|it| it.digest == keyword.digest)
}

fn own_keywords(step: &RunStep, other: &RunStep) -> Result<String> {
    let own: Vec<_> = step.keywords.iter().filter(|it| !has(other, it)).collect();
    let by_key = own.chunk_by(|one, next| one.key == next.key);
    let fields = Value::dict(by_key.map(|all| (all[0].key.name(), Keyword::joined(all))));
    if own.is_empty() { Ok(String::new()) } else { readable::document(&fields) }
}

pub fn subject(step: &RunStep) -> String {
    let part = step.arguments.as_str().unwrap_or_default();
    let what = match step.kind {
        StepKind::Connection => "connection".into(),
        StepKind::Play => "play".into(),
        StepKind::Section if &*step.module == BEGIN => format!("start of {part}"),
        StepKind::Section => format!("end of {part}"),
        _ => format!("task {}", step.module),
    };
    match step.name.clone().or_else(|| step.path()) {
        Some(name) => format!("{what} \"{}\"", one_line(&name)),
        None => what,
    }
}

/// One line that tells the step from its neighbours.
pub fn summary(step: &RunStep) -> String {
    match &step.name {
        _ if !step.kind.is_task() => subject(step),
        Some(name) => format!("{}: {}", one_line(name), action(step)),
        None => action(step),
    }
}

/// The module and its arguments, on one line.
pub fn action(step: &RunStep) -> String {
    let text = |value: &Value| value.as_str().map_or_else(|| value.repr().unwrap_or_default(), str::to_owned);
    let arguments = match (step.path(), step.arguments.as_dict().and_then(|it| it.entries().ok())) {
        (Some(path), _) => path,
        (_, Some(all)) => all
            .iter()
            .map(|(key, it)| format!("{}={}", text(key), text(it)))
            .collect::<Vec<_>>()
            .join(" ")
            .into(),
        _ => Arc::from(text(&step.arguments)),
    };
    one_line(&format!("{} {arguments}", step.module))
}

fn one_line(text: &str) -> String {
    let line = text.split_whitespace().collect::<Vec<_>>().join(" ");
    match line.floor_char_boundary(LONGEST_SUMMARY) {
        end if end < line.len() => format!("{}...", &line[..end]),
        _ => line,
    }
}
