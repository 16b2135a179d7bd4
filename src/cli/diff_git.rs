//! `diff --git REV`: renders the project at a revision and as it is now, and compares the two.

use std::path::{Path, PathBuf};

use super::common_args::Inputs;
use super::console::Console;
use super::progress::Progress;
use super::{Outcome, keep, render, settings};
use crate::commands::compare::{self, Basis};
use crate::commands::render::snapshot;
use crate::diagnostic::{Code, Diagnostic};
use crate::input::files;
use crate::input::git_revision::Revision;
use crate::output::Snapshot;
use crate::project::settings::{Settings, find};
use crate::project::{Failure, Options, Project, Run};
use crate::report::assumed::Assumed;
use crate::report::changes::Changes;
use crate::report::unseen::Unseen;
use crate::value::Error;

pub fn diff(name: &str, sources: Vec<PathBuf>, inputs: Inputs, console: &mut Console) -> Outcome {
    let now = settings::all(sources.clone(), inputs.clone())?;
    let revision = Revision::check_out(name)?;
    // The change under review may be the one that adds noderender.yml.
    if let Some(file) = inputs.config.clone().or_else(find) {
        revision.borrow_if_absent(&files::absolute(&file))?;
    }
    let at_revision = |failure: Failure| {
        let note = format!("this is in the project as it was at `{name}`");
        Failure { diagnostics: failure.diagnostics.into_iter().map(|it| it.note(&note)).collect(), ..failure }
    };
    let config = inputs.config.as_deref().map(|file| revision.locate(file));
    let every_scenario = Inputs { config, scenario: None, ..inputs.clone() };
    let before = inside(&revision, || settings::all(sources, every_scenario)).map_err(at_revision)?;

    if inputs.scenario.is_none() {
        let is_gone =
            |old: &&Settings| old.scenario.is_some() && now.iter().all(|it| it.scenario != old.scenario);
        let warning = |old: &Settings| {
            let message = format!("the scenario `{}` of `{name}` is gone, and is not compared", old.name());
            Diagnostic::warning(Code::UnknownScenario, message)
        };
        console.warn(&before.iter().filter(is_gone).map(warning).collect::<Vec<_>>())?;
    }
    settings::for_each(now, console, |settings, console| {
        let (project, run) =
            render::evaluate(&settings.options, &Progress::start(console.shows_progress()), console)?;
        let new = keep(project.install(|| snapshot(run, false))?);
        let old = match before.iter().find(|old| old.scenario == settings.scenario || old.scenario.is_none())
        {
            Some(old) => inside(&revision, || render_old(&revision, &old.options)).map_err(at_revision)?,
            None => keep(Snapshot { has_manifest: true, ..Snapshot::default() }),
        };
        let differences = compare::differences(old, new, Basis::Directories { ignore_modes: false })?;
        let comparison = differences.describe(run.var_store.loader().secrets())?;
        console.report(&Changes { comparison: &comparison, golden: None });
        console.report(&Unseen { run, snapshot: new, is_compared: true });
        console.report(&Assumed::of(run));
        Ok(render::verdict(&comparison))
    })
}

/// Its warnings are left out: the change under review cannot be blamed for them.
fn render_old(revision: &Revision, options: &Options) -> Outcome<&'static Snapshot> {
    let mut options = options.clone();
    // An absolute path into the work tree would read today's file on both sides, and hide its change.
    options.input_paths_mut().for_each(|path| *path = revision.locate(path));
    let texts =
        options.extra_vars.iter_mut().chain(&mut options.limit).chain(options.environment.values_mut());
    texts.for_each(|text| *text = revision.locate_in(text));
    let project = keep(Project::load(&options)?);
    let run: &Run = keep(project.render()?);
    Ok(keep(project.install(|| snapshot(run, false))?))
}

/// Relative paths and `ansible.cfg` start at the working directory, so `work` runs in its copy.
fn inside<T>(revision: &Revision, work: impl FnOnce() -> Outcome<T>) -> Outcome<T> {
    let enter = |dir: &Path| std::env::set_current_dir(dir).map_err(|error| Error::io("enter", dir, &error));
    let here = files::absolute(Path::new("."));
    let there = revision.locate(&here);
    std::fs::create_dir_all(&there).map_err(|error| Error::io("create", &there, &error))?;
    enter(&there)?;
    let result = work();
    enter(&here)?;
    result
}
