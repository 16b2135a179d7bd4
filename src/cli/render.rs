//! `render`, `check`, `diff` and `init`: the commands that make and compare trees.

use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use super::console::Console;
use super::progress::Progress;
use super::settings::Settings;
use super::{Outcome, Status, args, keep, usage};
use crate::commands::compare::{self, Basis, Comparison};
use crate::commands::{credentials, init};
use crate::diagnostic::Diagnostic;
use crate::output::{self, Mode, Snapshot, WriteOptions};
use crate::project::{Options, Project, Run};
use crate::report::changes::{Changes, Golden};
use crate::report::init::Created;
use crate::report::style;
use crate::report::summary::Summary;
use crate::secrets::Secrets;
use crate::value::{Error, Result};

pub fn render(args: args::Render, console: &mut Console) -> Outcome {
    let settings = Settings::new(args.sources, args.inputs, console)?;
    let dir = args.output.or(settings.output);
    let dir = dir.ok_or_else(|| {
        usage("no output directory is given", "add `-o DIR`, or `output: DIR` to noderender.yml")
    })?;
    let progress = Progress::start(console.shows_progress());
    let (project, run) = evaluate(&settings.options, &progress, console)?;
    progress.stage("writing");
    let changes = project.install(|| {
        output::write(snapshot(run, console.redact)?, &dir, &write_options(&settings.options, run))
    })?;
    drop(progress);
    console.report(&Summary { dir: &dir, changes, project, run });
    Ok(Status::Done)
}

pub fn check(args: args::Check, console: &mut Console) -> Outcome {
    let settings = Settings::new(args.sources, args.inputs, console)?;
    let dir = args.golden.or(settings.golden);
    let dir = dir.ok_or_else(|| {
        usage("no golden tree is given", "add `--golden DIR`, or `golden: DIR` to noderender.yml")
    })?;
    let progress = Progress::start(console.shows_progress());
    let (project, run) = evaluate(&settings.options, &progress, console)?;
    progress.stage("comparing");
    let golden =
        keep(if dir.exists() { project.install(|| Snapshot::read(&dir))? } else { Snapshot::default() });
    if !golden.has_manifest && !args.update {
        let missing = Diagnostic::error("no-golden-tree", format!("{} holds no golden tree", dir.display()));
        return Err(
            Error::from(missing.note("it has no manifest.json").help("create it with --update")).into()
        );
    }
    // Forgetting the flag once must not put secrets into version control.
    let redact = console.redact || settings.redact_golden || golden.redacted;
    let fresh = project.install(|| snapshot(run, redact))?;
    let manifest = dir.join("manifest.json").metadata().ok();
    let checkout_mode = manifest.map(|file| Mode(file.permissions().mode() & 0o7777));
    let basis = Basis::Golden { checkout_mode, limited: run.limited };
    let loader = run.world.loader();
    let comparison = project.install(|| {
        let differences = compare::differences(golden, fresh, basis)?;
        if !differences.is_empty() {
            credentials::register(run)?;
        }
        differences.describe(loader.secrets())
    })?;

    if args.update {
        progress
            .suspend(|| console.warn(&Vec::from_iter(exposed_secrets(fresh, &dir).filter(|_| !redact))))?;
        project.install(|| output::write(fresh, &dir, &write_options(&settings.options, run)))?;
    }
    drop(progress);
    let golden = Some(Golden { dir: &dir, updated: args.update, loader });
    console.report(&Changes { comparison: &comparison, golden });
    Ok(if args.update { Status::Done } else { verdict(&comparison) })
}

pub fn diff(args: args::Diff, console: &mut Console) -> Outcome {
    let read = |dir: &Path| -> Result<_> {
        dir.read_dir().map_err(|error| Error::io("read", dir, &error))?;
        Snapshot::read(dir).map(keep)
    };
    let basis = Basis::Directories { ignore_modes: args.ignore_modes };
    let comparison =
        compare::differences(read(&args.old)?, read(&args.new)?, basis)?.describe(&Secrets::default())?;
    if !comparison.uncollected.is_empty() {
        let warning = Diagnostic::warning("not-collected", "no files were collected, so none were compared");
        console.warn(&[Diagnostic { hosts: comparison.uncollected.clone(), ..warning }])?;
    }
    console.report(&Changes { comparison: &comparison, golden: None });
    Ok(verdict(&comparison))
}

pub fn init(dir: &Path, console: &mut Console) -> Outcome {
    console.report(&Created { dir, paths: init::init(dir)? });
    Ok(Status::Done)
}

fn verdict(comparison: &Comparison) -> Status {
    if comparison.differing == 0 { Status::Done } else { Status::Fault }
}

/// Renders in memory, and reports the warnings.
pub fn evaluate(
    options: &Options,
    progress: &Progress,
    console: &mut Console,
) -> Outcome<(&'static Project, &'static Run)> {
    let project = keep(Project::load(&Options { progress: progress.hook(), ..options.clone() })?);
    console.hide_secrets_of(project.world().loader());
    let run = keep(project.render()?);
    progress.suspend(|| console.warn(&run.warnings))?;
    Ok((project, run))
}

fn snapshot(run: &Run, redact: bool) -> Result<&'static Snapshot> {
    if redact {
        credentials::register(run)?;
    }
    Snapshot::of(&run.rendered, run.world.loader().secrets(), redact).map(keep)
}

fn write_options(options: &Options, run: &Run) -> WriteOptions {
    let Options { inventories, vault_password_files, results, playbook, templates, base, facts, .. } =
        options;
    let single = [playbook, templates, base, facts].into_iter().flatten();
    let inputs = inventories.iter().chain(vault_password_files).chain(results).chain(single);
    WriteOptions { limited: run.limited, inputs: inputs.cloned().collect() }
}

fn exposed_secrets(snapshot: &Snapshot, dir: &Path) -> Option<Diagnostic> {
    let items = snapshot.hosts.values().flat_map(|host| host.paths.values());
    let files = items.filter(|item| !item.secret_lines.is_empty()).count();
    let message = format!("{} holds secrets in {}", dir.display(), style::count(files, "file"));
    (files > 0).then(|| {
        Diagnostic::warning("secret-in-golden-tree", message).help("add --redact before you commit it")
    })
}
