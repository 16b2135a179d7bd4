//! `diff --git REV`: renders the project at a revision and as it is now, and compares the two.

use std::path::PathBuf;

use super::common_args::Inputs;
use super::console::Console;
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
use crate::project::{Failure, Options, Project};
use crate::report::assumed::Assumed;
use crate::report::changes::Changes;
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

    if inputs.scenario.is_none() {
        let is_gone =
            |old: &&Settings| old.scenario.is_some() && now.iter().all(|it| it.scenario != old.scenario);
        let warning = |old: &Settings| {
            let message = format!("the scenario `{}` of `{name}` is gone, and is not compared", old.name());
            Diagnostic::warning(Code::UnknownScenario, message)
        };
        console.warn(&before.iter().filter(is_gone).map(warning).collect::<Vec<_>>())?;
    }
    let mut unreached = Unreached::since(&revision, &now);
    let status = settings::for_each(now, console, |settings, console| {
        let (run, new) = today.reading(|| -> Outcome<_> {
            let options = Options { observer: unreached.observer(Side::New), ..settings.options };
            let (project, run) =
                render::evaluate(&options, &Progress::start(console.shows_progress()), console)?;
            let new = keep(project.install(|| snapshot(run, false))?);
            unreached.add(Side::New, project, run);
            Ok((run, new))
        })?;
        let secrets = run.var_store.loader().secrets();
        credentials::register_names(&run.rendered.hosts, secrets);
        let old = match before.iter().find(|old| old.scenario == settings.scenario || old.scenario.is_none())
        {
            Some(old) => {
                past.reading(|| render_old(&old.options, secrets, &mut unreached)).map_err(at_revision)?
            }
            None => keep(Snapshot { has_manifest: true, ..Snapshot::default() }),
        };
        let differences = compare::differences(old, new, Basis::Directories { ignore_modes: false })?;
        let comparison = differences.describe(secrets)?;
        console.report(&Changes { comparison: &comparison, golden: None });
        console.report(&Unseen { run, snapshot: new, is_compared: true });
        console.report(&Assumed::of(run));
        Ok(render::verdict(&comparison))
    })?;
    // One scenario that reaches a line is enough.
    console.report(&unreached);
    Ok(status)
}

/// Its warnings are left out: the change under review cannot be blamed for them.
fn render_old(options: &Options, secrets: &Secrets, unreached: &mut Unreached) -> Outcome<&'static Snapshot> {
    let project =
        keep(Project::load(&Options { observer: unreached.observer(Side::Old), ..options.clone() })?);
    let run = keep(project.render()?);
    let old = keep(project.install(|| snapshot(run, false))?);
    secrets.add_all(run.var_store.loader().secrets());
    credentials::register_names(&run.rendered.hosts, secrets);
    unreached.add(Side::Old, project, run);
    Ok(old)
}
