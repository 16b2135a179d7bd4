//! `render`, `check` and `diff`: the commands that make and compare trees.

use std::path::Path;

use super::console::Console;
use super::progress::Progress;
use super::{Outcome, Status, args, each, keep, settings, usage};
use crate::commands::compare::{self, Basis, Comparison};
use crate::commands::{check, git_drops, golden, render};
use crate::diagnostic::{Code, Diagnostic};
use crate::output::Snapshot;
use crate::project::settings::Settings;
use crate::project::{Failure, Options, Project, Run};
use crate::report::assumed::Assumed;
use crate::report::changes::{Changes, Golden};
use crate::report::missing::Missing;
use crate::report::summary::Summary;
use crate::report::unseen::Unseen;
use crate::secrets::Secrets;
use crate::value::{Error, Result};

pub fn render(args: args::Project, console: &mut Console) -> Outcome {
    let settings = settings::one(args.sources, args.inputs, console)?;
    let dir = settings.output.ok_or_else(|| {
        usage("no output directory is given", "add `-o DIR`, or `output: DIR` to noderender.yml")
    })?;
    let progress = Progress::start(console.shows_progress());
    let (project, run) = evaluate(&settings.options, &progress, console)?;
    progress.stage("writing");
    let snapshot = keep(project.install(|| render::snapshot(run, console.redact))?);
    let changes = project.install(|| render::write(snapshot, &dir, &settings.options, run))?;
    drop(progress);
    console.report(&Summary { dir: &dir, changes, project, run });
    console.report(&Unseen { run, snapshot, is_compared: false });
    console.report(&Assumed::of([run]));
    console.report(&Missing::of([run]));
    Ok(Status::Done)
}

pub fn check(args: args::Check, console: &mut Console) -> Outcome {
    let names_golden = args.inputs.given.golden.is_some();
    let is_whole = settings::is_whole(&args.sources, &args.inputs);
    let all = settings::all(args.sources, args.inputs)?;
    if names_golden && all.len() > 1 {
        return Err(usage(
            "each scenario has a golden tree of its own",
            "add `--scenario`, or leave out `--golden`",
        ));
    }
    if all.iter().any(|it| it.member.is_some()) {
        return each::check(all, is_whole, args.update, console);
    }
    settings::for_each(all, console, |settings, console| check_one(settings, args.update, console))
}

fn check_one(settings: Settings, update: bool, console: &mut Console) -> Outcome {
    let dir = settings.golden.clone().ok_or_else(no_golden)?;
    let progress = Progress::start(console.shows_progress());
    let (project, run) = evaluate(&settings.options, &progress, console)?;
    progress.stage("comparing");
    let golden = keep(project.install(|| check::read(&dir, update))?);
    let checked = keep(project.install(|| check::check(run, golden, &dir, update))?);
    progress.suspend(|| console.warn(check::limit_warning(run, golden, &checked.fresh).as_slice()))?;
    if update {
        project.install(|| golden::store(&[(&settings, Some(&checked.fresh))]))?;
        progress.suspend(|| console.warn(git_drops::warning(&dir).as_slice()))?;
    }
    drop(progress);
    let golden = Some(Golden { dir: &dir, updated: update, loader: run.var_store.loader() });
    console.report(&Changes { comparison: &checked.comparison, golden });
    console.report(&Unseen { run, snapshot: &checked.fresh, is_compared: true });
    console.report(&Assumed::of([run]));
    console.report(&Missing::of([run]));
    Ok(if update { Status::Done } else { verdict(&checked.comparison) })
}

pub fn no_golden() -> Failure {
    usage("no golden tree is given", "add `--golden DIR`, or `golden: DIR` to noderender.yml")
}

pub fn diff(args: args::Diff, console: &mut Console) -> Outcome {
    if let Some(revision) = &args.git {
        return super::diff_git::diff(revision, args.words, args.inputs, console);
    }
    let ([old, new], false) = (&*args.words, args.inputs.says_what_to_evaluate()) else {
        let help = "give two directories, or `--git REV` with the options of a render";
        return Err(usage("there are no two trees to compare", help));
    };
    let has_golden = [old, new].iter().any(|dir| crate::output::golden::is_at(dir));
    let read = |dir: &Path| -> Result<_> {
        dir.read_dir().map_err(|error| Error::io("read", dir, &error))?;
        let mut tree = Snapshot::read(dir)?;
        if has_golden {
            tree.digest_binaries()?;
        }
        Ok(keep(tree))
    };
    let basis = Basis::Directories { ignore_modes: args.ignore_modes };
    let comparison = compare::differences(read(old)?, read(new)?, basis)?.describe(&Secrets::default())?;
    if !comparison.uncollected.is_empty() {
        let warning =
            Diagnostic::warning(Code::NotCollected, "no files were collected, so none were compared");
        console.warn(&[Diagnostic { hosts: comparison.uncollected.clone(), ..warning }])?;
    }
    console.report(&Changes { comparison: &comparison, golden: None });
    Ok(verdict(&comparison))
}

pub fn verdict(comparison: &Comparison) -> Status {
    if comparison.differing == 0 { Status::Done } else { Status::Fault }
}

/// Renders in memory, and reports the warnings.
pub fn evaluate(
    options: &Options,
    progress: &Progress,
    console: &mut Console,
) -> Outcome<(&'static Project, &'static Run)> {
    let project = keep(Project::load(&Options { progress: progress.hook(), ..options.clone() })?);
    console.hide_secrets_of(project.var_store().loader());
    let run = keep(project.render()?);
    progress.suspend(|| console.warn(&run.warnings))?;
    Ok((project, run))
}
