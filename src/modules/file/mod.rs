//! The modules that read and write a host's files: arguments in, changes to a tree out.

use std::path::PathBuf;
use std::sync::Arc;

use crate::diagnostic::Diagnostic;
use crate::loader::Loader;
use crate::store::Store;
use crate::tree::{TaskOrigin, Tree};
use crate::value::{Input, Map, Result};
use crate::vars::Scope;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileModule {
    Template,
    Copy,
    LineInFile,
    BlockInFile,
    Replace,
    IniFile,
    Assemble,
    File,
    Stat,
    Slurp,
}

/// One task on one host, or one item of its loop.
pub struct Call<'a> {
    /// Expanded. An unknown value may stay inside as a marker.
    pub args: &'a Map,
    pub scope: &'a Scope,
    pub loader: &'a Loader,
    pub search_path: &'a [PathBuf],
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
    /// The paths that the task manages, changed or not.
    pub paths: Vec<Arc<str>>,
    pub warnings: Vec<Diagnostic>,
}

/// The module of this short or qualified name.
pub fn file_module(name: &str) -> Option<FileModule> {
    if name == "community.general.ini_file" {
        return Some(FileModule::IniFile);
    }
    let short = name.strip_prefix("ansible.builtin.").or_else(|| name.strip_prefix("ansible.legacy."));
    Some(match short.unwrap_or(name) {
        "template" => FileModule::Template,
        "copy" => FileModule::Copy,
        "lineinfile" => FileModule::LineInFile,
        "blockinfile" => FileModule::BlockInFile,
        "replace" => FileModule::Replace,
        "ini_file" => FileModule::IniFile,
        "assemble" => FileModule::Assemble,
        "file" => FileModule::File,
        "stat" => FileModule::Stat,
        "slurp" => FileModule::Slurp,
        _ => return None,
    })
}

impl FileModule {
    /// Where a value is unknown, the path is marked undecided and `Ok` holds an unknown `changed`.
    /// An unknown error means that not even the path is known.
    pub fn run(self, _call: &Call, _tree: &mut Tree) -> Result<Outcome> { todo!() }

    /// For a task that may or may not run: marks what it would write as undecided.
    pub fn undecide(self, _call: &Call, _tree: &mut Tree, _inputs: &[Input]) -> Result<Outcome> { todo!() }

    pub fn writes(self) -> bool {
        !matches!(self, Self::Stat | Self::Slurp)
    }
}
