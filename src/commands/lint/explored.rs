//! Findings under other settings. Each is rendered again, to learn the few settings that it needs and that the
//! project does not refuse them.

use std::collections::HashMap;
use std::sync::Arc;

use indexmap::IndexMap;
use parking_lot::Mutex;

use super::finding::{Cause, Finding};
use super::inspection::Inspector;
use super::{faults, rendered, unstable};
use crate::commands::lint::explore::queue::Batch;
use crate::commands::lint::explore::rendering::{Rendering, side_by_side};
use crate::commands::lint::explore::trial::{Basis, Trial};
use crate::commands::lint::explore::values::{MADE_UP_WORD, Values};
use crate::commands::lint::explore::wishes::Wisher;
use crate::commands::lint::explore::{self, Explored, platforms};
use crate::commands::lint::reading::{Names, Source, asserted, names_in};
use crate::diagnostic::source::Span;
use crate::diagnostic::{Code, Rule};
use crate::jinja::observer::{Place, file_key, place};
use crate::project::Options;
use crate::run::Progress;
use crate::run::written::unit_of;

/// The renders that one suspect may take.
const FOR_A_SUSPECT: usize = 8;
/// Suspects that are followed up side by side, before the renders are counted again.
const WAVE: usize = 6;
/// The orders and times that are followed up, since each takes several renders.
const UNSTABLE: usize = 3;

#[derive(Default)]
pub struct Outcome {
    pub findings: Vec<Finding>,
    pub explored: Explored,
    /// Faults that were seen under several settings at once, and that no renders were left to follow up.
    pub suspects_left: usize,
}

/// What lint keeps of a render.
#[derive(Default)]
struct Verdict {
    findings: Vec<Finding>,
    /// The guards that fail only under these settings.
    refusals: Vec<Span>,
    unstable: Vec<Span>,
}

struct Suspect {
    finding: Finding,
    /// The settings that likely cause it, and all that the render had.
    likely: Trial,
    all: Trial,
}

struct Search<'a> {
    inspector: &'a Inspector<'a>,
    values: &'a Values<'a>,
    first: &'a Rendering,
    verdicts: Mutex<HashMap<Trial, Arc<Verdict>>>,
}

/// `is_wanted` leaves out what is reported already, or allowed.
pub fn check(
    inspector: &Inspector,
    options: &Options,
    first: &Rendering,
    count: usize,
    is_wanted: impl Fn(&Finding) -> bool,
) -> Outcome {
    let source = inspector.source;
    let values = Values::new(source);
    let search = Search { inspector, values: &values, first, verdicts: Mutex::default() };
    let (mut suspects, mut unstable) =
        (IndexMap::<Cause, Vec<Suspect>>::new(), IndexMap::<Place, Trial>::new());
    let take = |batch: &Batch, verdict: Verdict| {
        let part_for = |span: &Span, names: &Names| {
            batch.part_for(
                names,
                source.role_of(&file_key(span.file().path())).map(|it| &*source.written.roles[it]),
            )
        };
        for finding in verdict.findings.iter().filter(|it| is_wanted(it)) {
            let (sightings, Some(span)) =
                (suspects.entry(finding.cause.clone()).or_default(), &finding.diagnostic.span)
            else {
                continue;
            };
            if sightings.len() < WAVE && !sightings.iter().any(|it| it.all == batch.trial) {
                sightings.push(Suspect {
                    finding: finding.clone(),
                    likely: part_for(span, &bearing_on(finding, source)),
                    all: batch.trial.clone(),
                });
            }
        }
        for span in &verdict.unstable {
            unstable
                .entry(place(span))
                .or_insert_with(|| part_for(span, &source.gates(&unit_of(span.file().path()))));
        }
        search.verdicts.lock().insert(batch.trial.clone(), verdict.into());
    };
    let explored = explore::explore((source, &values), options, first, count, |it| search.verdict(it), take);

    let cost = |it: &Suspect| (it.likely.has(Basis::MadeUp), it.likely.0.len());
    let mut suspects: Vec<_> =
        suspects.into_values().filter_map(|all| all.into_iter().min_by_key(cost)).collect();
    suspects.sort_by_key(|it| (it.likely.has(Basis::MadeUp) && !holds_for_any_value(&it.finding), cost(it)));
    let (mut outcome, before) = (
        Outcome { explored, suspects_left: suspects.len(), ..Outcome::default() },
        search.verdicts.lock().len(),
    );
    let spent = || search.verdicts.lock().len() - before;
    for wave in suspects.chunks(WAVE).take_while(|_| spent() < (count * 3 / 4).max(FOR_A_SUSPECT)) {
        options.progress.iter().for_each(|hook| {
            hook(Progress {
                task: "following up what they showed",
                done: suspects.len() - outcome.suspects_left,
                total: suspects.len(),
            })
        });
        outcome.findings.extend(
            side_by_side(wave, options, |suspect, alone| search.confirmed(suspect, alone))
                .into_iter()
                .flatten(),
        );
        outcome.suspects_left -= wave.len();
    }
    let trials: indexmap::IndexSet<_> = unstable.into_values().filter(|it| !it.has(Basis::MadeUp)).collect();
    let trials = Vec::from_iter(trials.into_iter().take(UNSTABLE));
    outcome.findings.extend(
        side_by_side(&trials, options, |trial, alone| search.unstable(trial, alone))
            .into_iter()
            .flatten()
            .flatten()
            .filter(is_wanted),
    );
    outcome.explored.renders += spent();
    outcome
}

impl Search<'_> {
    fn verdict(&self, rendering: &Rendering) -> Verdict {
        let refusals = |it: &Rendering| {
            Vec::from_iter(
                it.seen.faults.iter().filter(|it| faults::is_refusal(it)).map(|it| it.task.clone()),
            )
        };
        let usual = refusals(self.first);
        let mut unstable: Vec<_> = rendering
            .seen
            .unstable
            .keys()
            .filter(|it| !self.first.seen.unstable.contains_key(*it))
            .cloned()
            .collect();
        unstable.sort_by_key(place);
        Verdict {
            findings: self.inspector.findings(rendering).unwrap_or_default(),
            refusals: refusals(rendering).into_iter().filter(|it| !usual.contains(it)).collect(),
            unstable,
        }
    }

    fn verdict_on(&self, trial: &Trial, options: &Options) -> Arc<Verdict> {
        if let Some(known) = self.verdicts.lock().get(trial) {
            return known.clone();
        }
        let rendering = Rendering::of(&trial.applied_to(options));
        let verdict =
            Arc::new(rendering.map(|it| it.project.install(|| self.verdict(&it))).unwrap_or_default());
        self.verdicts.lock().entry(trial.clone()).or_insert(verdict).clone()
    }

    fn confirmed(&self, suspect: &Suspect, options: &Options) -> Option<Finding> {
        let (source, cause) = (self.inspector.source, &suspect.finding.cause);
        let tries = std::cell::Cell::new(0);
        let shows = |trial: &Trial| {
            tries.set(tries.get() + 1);
            !trial.is_empty() && self.verdict_on(trial, options).findings.iter().any(|it| it.cause == *cause)
        };
        let trusted = |trial: &Trial| {
            trial.only(|_, it| it.basis != Basis::MadeUp || holds_for_any_value(&suspect.finding))
        };
        let mut trial = [trusted(&suspect.likely), trusted(&suspect.all)].into_iter().find(shows)?;
        // First all that seems to have no bearing on it, then halves, then one at a time.
        let names = bearing_on(&suspect.finding, source);
        let bearing = trial.only(|knob, _| knob.bears_on(&names));
        trial = if bearing != trial && shows(&bearing) { bearing } else { trial };
        let mut size = trial.0.len().div_ceil(2);
        while size > 0 && trial.0.len() > 1 {
            let knobs = Vec::from_iter(trial.0.keys().cloned());
            for dropped in knobs.chunks(size).take_while(|_| tries.get() < FOR_A_SUSPECT) {
                let fewer = trial.only(|knob, _| !dropped.contains(knob));
                trial = if shows(&fewer) { fewer } else { trial };
            }
            size = if size == 1 { 0 } else { size.div_ceil(2) };
        }
        let needed = trial.clone();
        for _ in 0..3 {
            let Some(guard) = self.verdict_on(&trial, options).refusals.first().cloned() else { break };
            trial = trial.with(&self.way_past(&guard, &trial)?);
        }
        let verdict = self.verdict_on(&trial, options);
        let finding =
            verdict.findings.iter().find(|it| it.cause == *cause).filter(|_| verdict.refusals.is_empty())?;
        let is_trusted = !trial.has(Basis::MadeUp)
            || holds_for_any_value(finding)
            || !needed.has(Basis::MadeUp) && cause.code != Code::Lint(Rule::FailingTask);
        let roles = || {
            [&finding.task, &finding.diagnostic.span]
                .into_iter()
                .flatten()
                .map(|it| source.role_of(&file_key(it.file().path())))
        };
        let is_supported = trial
            .system()
            .is_none_or(|system| roles().all(|role| platforms::named_by(source, role).contains(&**system)));
        let mut findings: Vec<_> = verdict
            .findings
            .iter()
            .filter(|it| it.cause == *cause && is_trusted && is_supported)
            .cloned()
            .collect();
        // A variable that several tasks read without a guard is one that the user must give.
        let is_the_variable = |it: &&Finding| {
            trial.has(Basis::TakenAway) && it.cause.place.is_none() && it.diagnostic.span == it.task
        };
        if findings.iter().filter(is_the_variable).any(|it| it.task != finding.task) {
            return None;
        }
        rendered::trace_lines(&mut findings, &trial.applied_to(options));
        let finding = super::finding::merged(findings).pop()?;
        Some(Finding { reproduce: trial.arguments(), ..finding })
    }

    /// What else a guard asks of a user who has made these settings.
    fn way_past(&self, guard: &Span, given: &Trial) -> Option<Trial> {
        let source = self.inspector.source;
        let (task, wisher) =
            (&source.task_at(guard)?.0.task, Wisher { source, values: self.values, given, depth: 0 });
        let ways = match &asserted(task)[..] {
            [] => wisher.ways(&source.test_of(&task.keywords.when), false),
            conditions => wisher.ways(&source.test_of(conditions), true),
        };
        // Turning the guard off is no way to satisfy it.
        let is_sound = |way: &Trial| asserted(task).len() + usize::from(way.has(Basis::MadeUp)) > 0;
        ways.into_iter().find(|way| {
            !way.is_empty() && is_sound(way) && way.0.keys().all(|knob| !given.0.contains_key(knob))
        })
    }

    fn unstable(&self, trial: &Trial, options: &Options) -> Option<Vec<Finding>> {
        let options = trial.applied_to(options);
        let rendering =
            Rendering::of(&options).ok().filter(|it| it.seen.faults.iter().all(|it| !it.is_certain))?;
        let sources = super::unstable_in(&rendering, |it| !self.first.seen.unstable.contains_key(it));
        let found = unstable::check(&options, &rendering.run.rendered.hosts, &sources);
        Some(
            found
                .into_iter()
                .map(|it| Finding { reproduce: trial.arguments(), ..Finding::about_path(it) })
                .collect(),
        )
    }
}

/// The variables that decide whether hosts come to a finding, and those that its task and template read.
fn bearing_on(finding: &Finding, source: &Source) -> Names {
    let mut names = Names::new();
    let spans = [&finding.task, &finding.diagnostic.span].into_iter().flatten();
    let files = spans
        .clone()
        .map(|it| file_key(it.file().path()))
        .chain(finding.cause.place.iter().map(|(file, _)| file.clone()));
    for (each, snippets) in spans.filter_map(|it| source.task_at(it)) {
        names.extend(source.names_in_conditions(&each.within.when).into_iter().chain(names_in(snippets)));
    }
    for file in files {
        names.extend(source.gates(&unit_of(&file)));
        names.extend(
            source.of_templates.get(&file).into_iter().flat_map(|it| names_in(std::slice::from_ref(it))),
        );
    }
    source.with_their_inputs(names)
}

/// Whether the fault lies in the code around a value, and so holds whatever a made-up value is.
fn holds_for_any_value(finding: &Finding) -> bool {
    let is_apart = finding.line.as_ref().is_some_and(|it| !it.surroundings.contains(MADE_UP_WORD));
    match finding.cause.code {
        Code::Lint(
            Rule::UndefinedName
            | Rule::JoinedLines
            | Rule::AbsentUnit
            | Rule::MissingDaemonReload
            | Rule::ClosedDirectory,
        ) => true,
        Code::Lint(Rule::RepeatedKey) => !finding.cause.subject.contains(MADE_UP_WORD),
        Code::Lint(Rule::InvalidSyntax | Rule::ShellSyntax | Rule::UnitKey | Rule::SshdConfig) => is_apart,
        _ => false,
    }
}
