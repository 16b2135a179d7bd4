//! `diff --git REV`: renders the project at a revision and as it is now, and compares the two.

use std::path::PathBuf;

use parking_lot::Mutex;

use super::common_args::Inputs;
use super::console::Console;
use super::each::{self, Compared};
use super::progress::Progress;
use super::{Outcome, keep, render, settings};
use crate::commands::compare::{self, Basis};
use crate::commands::credentials;
use crate::commands::render::snapshot;
use crate::commands::unreached::{Side, Unreached};
use crate::diagnostic::{Code, Diagnostic};
use crate::input::files::{self, Source};
use crate::input::git_revision::Revision;
use crate::output::Snapshot;
use crate::project::settings::{Settings, find};
use crate::project::{Failure, Options, Project, Run};
use crate::report::assumed::Assumed;
use crate::report::changes::Changes;
use crate::report::missing::Missing;
use crate::report::unseen::Unseen;
use crate::secrets::Secrets;

pub fn diff(name: &str, sources: Vec<PathBuf>, inputs: Inputs, console: &mut Console) -> Outcome {
    let (revision, _scratch) = Revision::check_out(name)?;
    let (today, past) = (Source::watched(None), Source::watched(Some(&revision)));
    let now = today.reading(|| settings::all(sources.clone(), inputs.clone()))?;
    // The change under review may be the one that adds noderender.yml.
    if let Some(file) = inputs.config.clone().or_else(find) {
        revision.lend_if_absent(&files::absolute(&file))?;
    }
    let at_revision = |failure: Failure| {
        let note = format!("this is in the project as it was at `{name}`");
        Failure { diagnostics: failure.diagnostics.into_iter().map(|it| it.note(&note)).collect(), ..failure }
    };
    let every_scenario = Inputs { scenario: None, ..inputs.clone() };
    let before = past.reading(|| settings::all(sources, every_scenario)).map_err(at_revision)?;

    let past_one = |settings: &Settings| {
        before.iter().find(|old| old.scenario == settings.scenario || old.scenario.is_none())
    };
    if now.iter().any(|it| it.member.is_some()) {
        let (members, unreached) = (now.len(), Mutex::new(Unreached::since(&revision, &now)));
        let is_gone = |old: &&Settings| {
            inputs.scenario.is_none()
                && old.scenario.is_some()
                && now.iter().all(|it| it.scenario != old.scenario)
        };
        let all: Vec<_> = now.iter().chain(before.iter().filter(is_gone)).cloned().collect();
        let mut results = each::compare_all(&all, console, |at, settings| {
            let (secrets, basis) = (Secrets::default(), Basis::Directories { ignore_modes: false });
            let render = |source: &Source, side, settings: &Settings| {
                source.reading(|| render_side(side, &settings.options, &secrets, &unreached))
            };
            let new = (at < members).then(|| render(&today, Side::New, settings)).transpose()?;
            let old = past_one(settings)
                .map(|old| render(&past, Side::Old, old))
                .transpose()
                .map_err(at_revision)?;
            let old = old.map_or_else(|| keep(Snapshot::empty()), |(_, old)| old);
            let Some((run, fresh)) = new else { return Compared::gone(old, basis, &secrets) };
            run.var_store.loader().secrets().add_all(&secrets);
            let comparison = compare::differences(old, fresh, basis)?.describe(&secrets)?;
            Ok(Compared { new, comparison, warnings: run.warnings.clone() })
        });
        each::deny_warnings(&all, &mut results);
        let status = each::report(all, results, None, console)?;
        console.report(&unreached.into_inner());
        return Ok(status);
    }

    if inputs.scenario.is_none() {
        let is_gone =
            |old: &&Settings| old.scenario.is_some() && now.iter().all(|it| it.scenario != old.scenario);
        let warning = |old: &Settings| {
            let message = format!("the scenario `{}` of `{name}` is gone, and is not compared", old.name());
            Diagnostic::warning(Code::UnknownScenario, message)
        };
        console.warn(&before.iter().filter(is_gone).map(warning).collect::<Vec<_>>())?;
    }
    let unreached = Mutex::new(Unreached::since(&revision, &now));
    let status = settings::for_each(now, console, |settings, console| {
        let (run, new) = today.reading(|| -> Outcome<_> {
            let options =
                Options { observer: unreached.lock().observer(Side::New), ..settings.options.clone() };
            let (project, run) =
                render::evaluate(&options, &Progress::start(console.shows_progress()), console)?;
            let new = keep(project.install(|| snapshot(run, false))?);
            unreached.lock().add(Side::New, project, run);
            Ok((run, new))
        })?;
        let secrets = run.var_store.loader().secrets();
        credentials::register_names(&run.rendered.hosts, secrets);
        let old = match past_one(&settings) {
            Some(old) => {
                past.reading(|| render_side(Side::Old, &old.options, secrets, &unreached))
                    .map_err(at_revision)?
                    .1
            }
            None => keep(Snapshot::empty()),
        };
        let differences = compare::differences(old, new, Basis::Directories { ignore_modes: false })?;
        let comparison = differences.describe(secrets)?;
        console.report(&Changes { comparison: &comparison, golden: None });
        console.report(&Unseen { run, snapshot: new, is_compared: true });
        console.report(&Assumed::of([run]));
        console.report(&Missing::of([run]));
        Ok(render::verdict(&comparison))
    })?;
    // One scenario that reaches a line is enough.
    console.report(&unreached.into_inner());
    Ok(status)
}

/// It prints no warnings: the change under review cannot be blamed for those of the old side. `secrets` learns the run's.
fn render_side(
    side: Side,
    options: &Options,
    secrets: &Secrets,
    unreached: &Mutex<Unreached>,
) -> Outcome<(&'static Run, &'static Snapshot)> {
    let observer = unreached.lock().observer(side);
    let project = Project::load(&Options { observer, ..options.clone() })?;
    let run = keep(project.render()?);
    let tree = keep(project.install(|| snapshot(run, false))?);
    secrets.add_all(run.var_store.loader().secrets());
    credentials::register_names(&run.rendered.hosts, secrets);
    unreached.lock().add(side, &project, run);
    Ok((run, tree))
}
