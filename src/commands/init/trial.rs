//! Renders a project until every fault that it already has is known.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{Progress, one_line};
use crate::diagnostic::known_fault::KnownFault;
use crate::diagnostic::{Code, Diagnostic, Severity};
use crate::input::files;
use crate::jinja::observer::{Observer, place};
use crate::project::settings::Settings;
use crate::project::{Failure, Options, Project, Run, parallel};
use crate::run::may_be_assumed;

/// A host stops at a task that fails, so a round may show only one fault of each.
const MOST_ROUNDS: usize = 60;
const REASON: &str = "found by init";

/// The position of a group, and one of its members.
pub type Key = (usize, PathBuf);

pub struct Found {
    pub entry: KnownFault,
    pub code: Code,
    /// Its place and message.
    pub line: String,
    pub met_by: BTreeSet<Key>,
}

#[derive(Default)]
pub struct Trial {
    pub runs: Vec<(Key, Arc<Run>)>,
    pub faults: Vec<Found>,
    /// Those that no entry lets pass, and why.
    pub failed: Vec<(Key, String)>,
}

enum State {
    Failing,
    /// With the number of faults that were known by then.
    Passed(Arc<Run>, usize),
    Hopeless(String),
}

impl Trial {
    /// Goes on with those of `all` that it has not tried yet. Fails only if the machine does.
    pub fn extend(self, all: &[(Key, Settings)], root: &Path, progress: Progress) -> Result<Self, Failure> {
        let Self { runs, mut faults, failed } = self;
        let state = |(key, _): &(Key, Settings)| {
            let passed =
                runs.iter().find(|it| it.0 == *key).map(|it| State::Passed(it.1.clone(), faults.len()));
            let hopeless = || failed.iter().find(|it| it.0 == *key).map(|it| State::Hopeless(it.1.clone()));
            passed.or_else(hopeless).unwrap_or(State::Failing)
        };
        let mut states: Vec<_> = all.iter().map(state).collect();
        for round in 0.. {
            let those = |is_due: &dyn Fn(&State) -> bool| {
                (0..all.len()).filter(|&at| is_due(&states[at])).collect::<Vec<_>>()
            };
            let mut due = those(&|state| matches!(state, State::Failing));
            if due.is_empty() {
                // An entry applies to every playbook, also where the fault did no harm.
                due = those(
                    &|state| matches!(state, State::Passed(run, known) if reads_any(run, &faults[*known..])),
                );
            }
            if due.is_empty() {
                break;
            }
            let known_faults: Vec<_> = faults.iter().map(|it| it.entry.clone()).collect();
            let known = known_faults.len();
            let outcomes = parallel::map(&due, None, |&at| {
                let ((_, member), settings) = &all[at];
                progress(due.binary_search(&at).unwrap_or(0), due.len(), &member.to_string_lossy());
                let options = Options { known_faults: known_faults.clone(), ..settings.options.clone() };
                render(&options, round > 0)
            });
            for (at, outcome) in due.into_iter().zip(outcomes) {
                states[at] = match outcome {
                    Ok(run) => State::Passed(run.into(), known),
                    Err(failure) if failure.io => return Err(failure),
                    Err(failure)
                        if round < MOST_ROUNDS && learn(&mut faults, known, &failure, &all[at].0, root) =>
                    {
                        State::Failing
                    }
                    Err(failure) => {
                        let error = failure.diagnostics.iter().find(|it| it.severity == Severity::Error);
                        State::Hopeless(
                            error.map(|it| one_line(it, failure.loader.as_deref())).unwrap_or_default(),
                        )
                    }
                };
            }
        }
        let mut trial = Self::default();
        for ((key, _), state) in all.iter().zip(states) {
            match state {
                State::Passed(run, _) => trial.runs.push((key.clone(), run)),
                State::Hopeless(why) => trial.failed.push((key.clone(), why)),
                State::Failing => {}
            }
        }
        faults.retain(|it| trial.runs.iter().any(|(_, run)| run.waived.contains(&it.entry)));
        faults.sort_by(|one, other| one.entry.cmp(&other.entry));
        Ok(Self { faults, ..trial })
    }

    /// How much speaks against the release or the system that it was made with, among the members that `counts`.
    pub fn doubt(&self, counts: impl Fn(&Key) -> bool) -> usize {
        const OF_A_WHOLE_FILE: usize = 5;
        let of_fault = |it: &Found| match it.code {
            Code::UndefinedVariable | Code::MissingHandler => 0,
            Code::InvalidPlaybook => OF_A_WHOLE_FILE,
            _ => 1,
        };
        let faults = self.faults.iter().filter(|it| it.met_by.iter().any(&counts));
        // Such as a filter that the release has dropped, or a Python that is too old for it.
        let is_hindrance = |it: &&Diagnostic| {
            it.code == Code::Unsupported || it.code == Code::Assumption && it.span.is_none()
        };
        let hindrances =
            self.runs.iter().filter(|it| counts(&it.0)).flat_map(|it| &it.1.warnings).filter(is_hindrance);
        faults.map(of_fault).sum::<usize>()
            + BTreeSet::from_iter(hindrances.map(|it| &it.message)).len()
            + 2 * OF_A_WHOLE_FILE * self.failed.iter().filter(|it| counts(&it.0)).count()
    }
}

/// With `looks_ahead`, a failure also has the faults that the hosts would meet after it, which saves a round for each.
fn render(options: &Options, looks_ahead: bool) -> Result<Run, Failure> {
    let mut failure = match Project::load(options)?.render() {
        Err(failure) if looks_ahead => failure,
        outcome => return outcome,
    };
    let observer = Arc::new(Observer { goes_on: true, ..Observer::default() });
    _ = Project::load(&Options { observer: Some(observer.clone()), ..options.clone() })?.render();
    let mut later = std::mem::take(&mut observer.seen.lock().faults);
    // The hosts of one task run side by side.
    later.sort_by_cached_key(|it| (place(&it.task), it.described.message.clone()));
    let certain = later.into_iter().filter(|it| it.is_certain).map(|it| it.error.into_diagnostic());
    failure.diagnostics.extend(certain.filter(|it| !may_be_assumed(it)));
    Err(failure)
}

fn reads_any(run: &Run, faults: &[Found]) -> bool {
    let is_named = |path: &PathBuf| faults.iter().any(|it| files::absolute(path).ends_with(&it.entry.file));
    !faults.is_empty() && run.var_store.loader().sources_read().iter().any(is_named)
}

/// Whether the failure names a fault beyond the first `known`, so that another round may get further.
fn learn(faults: &mut Vec<Found>, known: usize, failure: &Failure, key: &Key, root: &Path) -> bool {
    let mut is_new = false;
    for error in failure.diagnostics.iter().filter(|it| it.severity == Severity::Error) {
        let Some(entry) = error.waiver.as_ref().map(|it| it.for_project(&files::absolute(root), REASON))
        else {
            continue;
        };
        let at = faults.iter().position(|it| it.entry == entry).unwrap_or_else(|| {
            let line = one_line(error, failure.loader.as_deref());
            faults.push(Found { entry, code: error.code, line, met_by: BTreeSet::new() });
            faults.len() - 1
        });
        faults[at].met_by.insert(key.clone());
        is_new |= at >= known;
    }
    is_new
}
