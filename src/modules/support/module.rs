//! All that we know of one Ansible module.

use std::sync::Arc;

use super::args::{Args, Parameter};
use super::disk::Disk;
use super::draft::DraftContent;
use super::file_module::FileModule;
use crate::value::{Map, Result};

/// Who evaluates a module.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ModuleKind {
    /// It reads or writes a host's files, which we do on the host's tree.
    File,
    /// It needs a live host, so we only record the task.
    Remote,
    /// The task names its module by a template, so each host decides.
    Templated,
    // The rest steer the run, and `run::actions` evaluates them.
    SetFact,
    IncludeVars,
    AddHost,
    GroupBy,
    UpdateFact,
    Assert,
    Fail,
    Debug,
    ValidateArguments,
    GatherFacts,
    IncludeTasks,
    IncludeRole,
    Import,
    Meta,
}

/// A path that a module may write on a live host.
pub struct Written {
    pub path: String,
    /// Anything under it, too.
    pub recursive: bool,
}

/// `None` if the task writes no file, and an empty list if we cannot tell where it does.
pub type Writes = Option<Vec<Written>>;

#[derive(Clone, Copy)]
pub struct Module {
    pub name: &'static str,
    /// Names besides those in `ansible.builtin` and `ansible.legacy`.
    pub other_names: &'static [&'static str],
    pub kind: ModuleKind,
    pub file: Option<FileModule>,
    /// Its argument is a command line, in which `a=b` is only a word.
    pub is_free_form: bool,
    /// It reports a change whenever it runs, unless it has `creates` or `removes`.
    pub always_changes: bool,
    /// It changes nothing on the host.
    pub is_read_only: bool,
    /// As a handler, it is represented by the manifest's restarts.
    pub manages_services: bool,
    /// The key of its result that holds a mapping of further answers from the host.
    pub nested_result: Option<&'static str>,
    /// Without it, the paths are guessed from arguments such as `dest`.
    pub writes: Option<fn(&Map) -> Writes>,
    /// The services that it restarts or reloads.
    pub restarts: fn(&Map) -> Vec<Arc<str>>,
    /// The fact that it sets, if that is not one of `setup`'s.
    pub fact: fn(&Map) -> Option<String>,
}

impl Module {
    pub const fn new(name: &'static str, kind: ModuleKind) -> Self {
        Self {
            name,
            other_names: &[],
            kind,
            file: None,
            is_free_form: false,
            always_changes: false,
            is_read_only: false,
            manages_services: false,
            nested_result: None,
            writes: None,
            restarts: |_| Vec::new(),
            fact: |_| None,
        }
    }

    pub const fn remote(name: &'static str) -> Self {
        Self::new(name, ModuleKind::Remote)
    }

    pub const fn file(
        name: &'static str,
        parameters: &'static [&'static [Parameter]],
        body: fn(&Args, &mut Disk) -> Result<Map>,
    ) -> Self {
        Self { file: Some(FileModule::new(name, parameters, body)), ..Self::new(name, ModuleKind::File) }
    }

    /// For a module that writes whole files.
    pub const fn drafted_by(mut self, content: DraftContent) -> Self {
        if let Some(file) = &mut self.file {
            file.content = content;
        }
        self
    }

    pub const fn also_named(self, other_names: &'static [&'static str]) -> Self {
        Self { other_names, ..self }
    }

    pub const fn free_form(self) -> Self {
        Self { is_free_form: true, ..self }
    }

    pub const fn read_only(self) -> Self {
        Self { is_read_only: true, ..self.writes(|_| None) }
    }

    pub const fn nested_result(self, key: &'static str) -> Self {
        Self { nested_result: Some(key), ..self }
    }

    pub const fn writes(self, writes: fn(&Map) -> Writes) -> Self {
        Self { writes: Some(writes), ..self }
    }

    pub const fn sets_fact(self, fact: fn(&Map) -> Option<String>) -> Self {
        Self { fact, ..self }
    }
}
