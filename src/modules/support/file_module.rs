//! Runs a module that reads or writes a host's files: arguments in, changes to a tree out.

use std::path::Path;
use std::sync::Arc;

use super::args::Args;
use super::assumed::{admit_needed_paths, with_assumption};
use super::call::{Call, Outcome, failure};
use super::disk::{Disk, unless_unknown};
use super::draft::{self, DraftContent, DraftStep};
use super::module::Family;
use crate::hostfs::tree::journal::{Action, Manner};
use crate::hostfs::tree::{Kind, Tree};
use crate::value::{Map, Result, Text, Value};

#[derive(Clone, Copy, Debug)]
pub struct FileModule {
    /// It returns the result, but for `changed`.
    body: fn(&Args, &mut Disk) -> Result<Map>,
    pub(super) content: DraftContent,
}

impl FileModule {
    pub const fn new(body: fn(&Args, &mut Disk) -> Result<Map>) -> Self {
        Self { body, content: |_, _| None }
    }

    /// Where a value is unknown, the path becomes undecided and so does `changed`.
    /// An unknown error means that not even the path is known.
    pub fn run(self, call: &Call, tree: &mut Tree) -> Result<Outcome> {
        let run = |tree: &mut Tree| {
            self.run_on(Disk { call, tree, changed: Some(false), paths: Vec::new(), manner: None })
                .map_err(|error| error.at(&call.task.span))
        };
        // A `validate` without `%s` fails only if the file would change, and must then leave it as it was.
        if !call.check_mode
            && call.args.get("validate").and_then(Value::as_str).is_some_and(|it| !it.contains("%s"))
        {
            tree.on_trial(run)?;
        }
        // A module that only reads leaves the tree alone, unless it corrects an assumption.
        let only_reads =
            call.module.is_read_only && (call.module.family == Family::Stat || tree.assumption().is_none());
        if call.check_mode && !only_reads { tree.on_trial(run) } else { run(tree) }
    }

    /// What it would do to an undecided path, if `condition` holds.
    pub fn draft(self, call: &Call, condition: Option<&Arc<str>>, names_path: bool) -> DraftStep {
        draft::step(call, self.content(call), condition, names_path)
    }

    /// All that it would write, with holes, if that comes from the task or the project.
    pub fn content(self, call: &Call) -> Option<Value> {
        (self.content)(&bind(call).ok()?, call)
    }

    fn run_on(self, mut disk: Disk) -> Result<Outcome> {
        let args = bind(disk.call)?;
        admit_needed_paths(disk.call, &args, disk.tree);
        disk.manner = manner(&args, &disk);
        let first_step = disk.tree.journal().steps.len();
        let mut result = (self.body)(&args, &mut disk).map_err(|error| with_assumption(error, disk.tree))?;
        super::secrecy::mark(&mut disk, &mut result)?;
        keep_for_deploy(&args, &mut disk)?;
        note_use_of_base(&args, &mut disk, first_step);
        let Disk { call, tree, changed, mut paths, .. } = disk;
        let unknown = || Value::from(tree.unknown(paths.last().map_or("/", |path| path)));
        result.insert("changed".into(), changed.map_or_else(unknown, Value::from));
        if call.check_mode {
            paths.retain(|path| tree.entries().get(path).is_none_or(|entry| entry.kind != Kind::Directory));
        }
        Ok(Outcome { result, paths })
    }
}

fn bind<'a>(call: &Call<'a>) -> Result<Args<'a>> {
    Args::bind(call.module.name, call.args, call.module.parameters())
}

/// An argument that is not valid is for the module to report.
fn manner(args: &Args, disk: &Disk) -> Option<Arc<Manner>> {
    let is_on = |name| args.loose_flag(name, false).unwrap_or(false);
    let validate = args.text("validate");
    let manner = Manner {
        follow: !disk.is(Family::PathState) && is_on("follow"),
        stays_at_link: disk.is(Family::PathState) && !args.loose_flag("follow", true).unwrap_or(true),
        backup: is_on("backup"),
        unsafe_writes: is_on("unsafe_writes"),
        unknown: validate.is_err().then_some("validate").or(disk.call.manner.unknown),
        validate_is_secret: matches!(&validate, Ok(Some(command)) if command.mark().is_some()),
        validate: validate.ok().flatten().filter(|command| !command.is_empty()).map(Text::expose_shared),
        ..disk.call.manner.clone()
    };
    (manner != Manner::default()).then(|| Arc::new(manner))
}

/// A deploy finds out for itself where a link leads, but it is given only the end of one that a base shows.
fn note_use_of_base(args: &Args, disk: &mut Disk, first_step: usize) {
    let module = disk.call.module;
    let given = disk.tree.has_base().then(|| args.path(module.path_argument()).ok()).flatten();
    let Some(given) = given.filter(|_| !module.is_read_only) else { return };
    let is_on_the_way =
        |path: &str| Path::new(path).starts_with(&*given) || Path::new(&*given).starts_with(path);
    if disk.is(Family::WholeFile) && module.has_source_on_host(disk.call.args) {
        disk.journal(&given, Action::Unrepeatable("copies from the host as --base shows it"), None);
    } else if !disk.tree.journal().steps[first_step..].iter().all(|step| is_on_the_way(&step.path)) {
        disk.journal(&given, Action::Unrepeatable("goes through a link as --base shows it"), None);
    }
}

/// `validate` and `backup` need a live host, so they are handed on to the deploy.
fn keep_for_deploy(args: &Args, disk: &mut Disk) -> Result<()> {
    let validate = unless_unknown(args.text("validate"))?.flatten().filter(|command| !command.is_empty());
    if validate.as_ref().is_some_and(|command| !command.expose().contains("%s"))
        && disk.changed != Some(false)
    {
        return Err(failure("validate must contain %s"));
    }
    let backup = unless_unknown(args.loose_flag("backup", false))?.unwrap_or(false).then(|| "true".into());
    for (name, value) in [("validate", &validate), ("backup", &backup)] {
        let Some(value) = value else { continue };
        for path in &disk.paths {
            if let Some(entry) = disk.tree.entry_mut(path).filter(|entry| entry.content.is_some()) {
                entry.attributes.insert(name.into(), value.clone());
            }
        }
    }
    Ok(())
}
