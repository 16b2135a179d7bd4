//! The modules that read and write a host's files: arguments in, changes to a tree out.

mod args;
mod assemble;
mod attributes;
mod copy;
mod copy_tree;
mod disk;
mod editing;
mod edits;
mod inspect;
mod mode;
mod sources;
mod state;
mod template;

use std::sync::Arc;

use args::{Args, COMMON, Parameter};
use disk::Disk;
pub use sources::Sources;

use crate::diagnostic::{Code, Diagnostic};
use crate::hostfs::store::Store;
use crate::hostfs::tree::{Kind, TaskOrigin, Tree};
use crate::input::loader::Loader;
use crate::value::{Error, Map, Result, Value};
use crate::vars::Scope;

/// A module failed, as opposed to the action that prepares its arguments.

#[derive(Clone, Copy, Debug)]
pub struct FileModule {
    name: &'static str,
    parameters: &'static [&'static [Parameter]],
    /// It returns the result, but for `changed`.
    body: fn(&Args, &mut Disk) -> Result<Map>,
}

const CHECKED: &[Parameter] = &[&["backup"], &["validate"]];

const MODULES: &[FileModule] = &[
    FileModule::new("template", &[template::PARAMETERS, copy::PARAMETERS, CHECKED, COMMON], template::run),
    FileModule::new("copy", &[copy::PARAMETERS, CHECKED, COMMON], copy::run),
    FileModule::new("lineinfile", &[edits::LINE, CHECKED, COMMON], edits::line),
    FileModule::new("blockinfile", &[edits::BLOCK, CHECKED, COMMON], edits::block),
    FileModule::new("replace", &[edits::REPLACE, CHECKED, COMMON], edits::replace),
    FileModule::new("ini_file", &[edits::INI, COMMON], edits::ini),
    FileModule::new("assemble", &[assemble::PARAMETERS, CHECKED, COMMON], assemble::run),
    FileModule::new("file", &[state::PARAMETERS, COMMON], state::run),
    FileModule::new("stat", &[inspect::STAT], inspect::stat),
    FileModule::new("slurp", &[inspect::SLURP], inspect::slurp),
];

/// One task on one host, or one item of its loop.
pub struct Call<'a> {
    /// Expanded. An unknown value may stay inside as a marker.
    pub args: &'a Map,
    pub scope: &'a Scope,
    pub loader: &'a Loader,
    pub sources: &'a Sources<'a>,
    pub task: &'a Arc<TaskOrigin>,
    pub store: &'a Store,
    pub check_mode: bool,
    /// Whether anything reads more of the result than `changed`; the rest costs checksums.
    pub wants_result: bool,
}

#[derive(Default)]
pub struct Outcome {
    /// What `register` gets. `changed` is an unknown marker where the host's file is unknown.
    pub result: Map,
    /// The paths that the task manages, changed or not. In check mode, no directories.
    pub paths: Vec<Arc<str>>,
    pub warnings: Vec<Diagnostic>,
}

/// The module of this short or qualified name.
pub fn file_module(name: &str) -> Option<FileModule> {
    let short = match name.rsplit_once('.') {
        Some(("ansible.builtin" | "ansible.legacy", short) | ("community.general", short @ "ini_file")) => {
            short
        }
        _ => name,
    };
    MODULES.iter().find(|module| module.name == short).copied()
}

impl FileModule {
    const fn new(
        name: &'static str,
        parameters: &'static [&'static [Parameter]],
        body: fn(&Args, &mut Disk) -> Result<Map>,
    ) -> Self {
        Self { name, parameters, body }
    }

    /// Where a value is unknown, the path becomes undecided and so does `changed`.
    /// An unknown error means that not even the path is known.
    pub fn run(self, call: &Call, tree: &mut Tree) -> Result<Outcome> {
        let mut scratch = call.check_mode.then(|| tree.clone());
        let tree = scratch.as_mut().unwrap_or(tree);
        self.run_on(Disk { module: self.name, call, tree, changed: Some(false), paths: Vec::new() })
            .map_err(|error| error.at(&call.task.span))
    }

    fn run_on(self, mut disk: Disk) -> Result<Outcome> {
        let args = Args::bind(self.name, disk.call.args, self.parameters)?;
        let mut result = (self.body)(&args, &mut disk)?;
        let warnings = keep_for_deploy(&args, &mut disk)?;
        let Disk { call, tree, changed, mut paths, .. } = disk;
        let unknown = || Value::from(tree.unknown(paths.last().map_or("/", |path| path)));
        result.insert("changed".into(), changed.map_or_else(unknown, Value::from));
        if call.check_mode {
            paths.retain(|path| tree.entries().get(path).is_none_or(|entry| entry.kind != Kind::Directory));
        }
        Ok(Outcome { result, paths, warnings })
    }
}

/// What `failed_when` and `register` see of a module's failure. `None` for an error that came before it ran.
pub fn failure_result(error: &Error) -> Option<Map> {
    let Diagnostic { code, message, .. } = error.diagnostic();
    let mut result = result_of([("msg", message.as_str().into())]);
    match code {
        Code::ModuleFailed => {}
        Code::NoFileToEdit => drop(result.insert("rc".into(), 257.into())),
        _ => return None,
    }
    Some(result)
}

/// `validate` and `backup` need a live host, so they are handed on to the deploy.
fn keep_for_deploy(args: &Args, disk: &mut Disk) -> Result<Vec<Diagnostic>> {
    let validate = disk::known(args.text("validate"))?.flatten().filter(|command| !command.is_empty());
    if validate.as_ref().is_some_and(|command| !command.contains("%s")) && disk.changed != Some(false) {
        return Err(failure("validate must contain %s"));
    }
    let backup = disk::known(args.loose_flag("backup", false))?.unwrap_or(false).then(|| "true".into());
    for (name, value) in [("validate", &validate), ("backup", &backup)] {
        let Some(value) = value else { continue };
        for path in &disk.paths {
            if let Some(entry) = disk.tree.entry_mut(path).filter(|entry| entry.content.is_some()) {
                entry.attributes.insert(name.into(), value.clone());
            }
        }
    }
    let not_run = |_| {
        let warning =
            Diagnostic::warning(Code::ValidateNotRun, "`validate` was not run").at(&disk.call.task.span);
        warning.note("noderender runs no program; deploy.yml runs it on the host").on_host(disk.tree.host())
    };
    Ok(validate.map(not_run).into_iter().collect())
}

fn failure(message: impl Into<String>) -> Error {
    Diagnostic::error(Code::ModuleFailed, message).into()
}

fn result_of(entries: impl IntoIterator<Item = (&'static str, Value)>) -> Map {
    entries.into_iter().map(|(name, value)| (name.into(), value)).collect()
}
