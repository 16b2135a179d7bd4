//! All that we know of one Ansible module.

use super::args::Args;
use super::disk::Disk;
use super::draft::DraftContent;
use super::file_module::FileModule;
use super::parameters::{Given, Parameters};
use super::writes::Writes;
use crate::input::ansible_version::Behaviour;
use crate::value::{Map, Result, Value};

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

/// What a module is for, where code outside its entry must know.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Family {
    /// It runs a command line without a shell.
    Command,
    Shell,
    Script,
    Package,
    PackageFacts,
    Service,
    ServiceFacts,
    User,
    Group,
    Getent,
    Hostname,
    Find,
    /// It leaves a file on the controller.
    Fetch,
    WaitFor,
    /// It gives a file all its content.
    WholeFile,
    LineEdit,
    Replace,
    /// It changes a block or an option of a file.
    Edit,
    /// It makes a path a directory, a link or absent, or sets its attributes.
    PathState,
    Stat,
    Slurp,
    Other,
}

/// A file or directory of the project that a task hands to a host.
pub struct LocalFile {
    /// The argument that names it.
    pub argument: &'static str,
    /// Where a role keeps it.
    pub subdir: &'static str,
    pub name: String,
}

/// Each by name, with its value if the arguments tell it.
pub type Facts = Vec<(String, Option<Value>)>;

#[derive(Clone, Copy, Debug)]
pub struct Module {
    /// Without its collection.
    pub name: &'static str,
    /// With its collection, unless that is Ansible's own.
    pub(in crate::modules) full_name: &'static str,
    pub(in crate::modules) other_names: &'static [&'static str],
    pub kind: ModuleKind,
    pub family: Family,
    pub file: Option<FileModule>,
    /// Its argument is a command line, in which `a=b` is only a word.
    pub is_free_form: bool,
    /// It reports a change whenever it runs, unless it has `creates` or `removes`.
    pub always_changes: bool,
    /// It changes nothing on the host, whatever its arguments.
    pub is_read_only: bool,
    /// It sets facts whose names we do not know.
    pub sets_unnamed_facts: bool,
    pub(in crate::modules) written_parameters: &'static [&'static str],
    /// The same, once the table of modules has parsed them.
    pub(in crate::modules) parameters: Option<&'static Parameters>,
    pub(in crate::modules) takes_no_others: bool,
    /// The arguments that only some releases take.
    pub dated_arguments: &'static [(&'static str, Behaviour)],
    /// The arguments that are left as they are written, for the module to expand.
    pub unexpanded_arguments: &'static [&'static str],
    /// All that it adds to what any result may have, if we know them.
    pub(in crate::modules) result_keys: Option<&'static [&'static str]>,
    /// The key of its result that holds a mapping of further answers from the host.
    pub nested_result: Option<&'static str>,
    pub(in crate::modules) nested_keys: &'static str,
    /// The keys of its result that differ in every run.
    pub timings: &'static [&'static str],
    pub(in crate::modules) reads_if: fn(Given) -> bool,
    pub(in crate::modules) writes: fn(Given) -> Writes,
    pub(in crate::modules) local_file: fn(Given) -> Option<LocalFile>,
    pub(in crate::modules) facts: fn(Given) -> Facts,
}

/// What an entry says of a task, given its normalised arguments.
impl Module {
    pub(super) fn given<'a>(&'a self, args: &'a Map) -> Given<'a> {
        Given { module: self, args }
    }

    /// Whether the task leaves the host as it is.
    pub fn only_reads(&self, args: &Map) -> bool {
        self.is_read_only || (self.reads_if)(self.given(args))
    }

    pub fn written_paths(&self, args: &Map) -> Writes {
        match self.file.is_some() && !self.is_read_only {
            true => Writes::files(self.given(args).text(self.path_argument())),
            false => (self.writes)(self.given(args)),
        }
    }

    pub fn local_files(&self, args: &Map) -> Vec<LocalFile> {
        Vec::from_iter((self.local_file)(self.given(args)))
    }

    /// Those that it sets, unless it is `setup`.
    pub fn facts_set(&self, args: &Map) -> Facts {
        (self.facts)(self.given(args))
    }

    /// The argument that names the path which a module that we evaluate acts on.
    pub fn path_argument(&self) -> &'static str {
        match self.family {
            Family::WholeFile => "dest",
            Family::Slurp => "src",
            _ => "path",
        }
    }

    /// Whether its `src` is a path on the host, and not in the project.
    pub fn has_source_on_host(&self, args: &Map) -> bool {
        self.family != Family::WholeFile || self.given(args).is_on("remote_src")
    }
}

/// How an entry is written.
impl Module {
    pub const fn new(full_name: &'static str, kind: ModuleKind) -> Self {
        let mut start = full_name.len();
        while start > 0 && full_name.as_bytes()[start - 1] != b'.' {
            start -= 1;
        }
        Self {
            name: full_name.split_at(start).1,
            full_name,
            other_names: &[],
            kind,
            family: Family::Other,
            file: None,
            is_free_form: false,
            always_changes: false,
            is_read_only: false,
            sets_unnamed_facts: false,
            written_parameters: &[],
            parameters: None,
            takes_no_others: false,
            dated_arguments: &[],
            unexpanded_arguments: &[],
            result_keys: None,
            nested_result: None,
            nested_keys: "",
            timings: &[],
            reads_if: |_| false,
            writes: |_| Writes::none(),
            local_file: |_| None,
            facts: |_| Vec::new(),
        }
    }

    pub const fn remote(name: &'static str) -> Self {
        Self::new(name, ModuleKind::Remote)
    }

    pub const fn file(name: &'static str, family: Family, body: fn(&Args, &mut Disk) -> Result<Map>) -> Self {
        Self { file: Some(FileModule::new(body)), family, ..Self::new(name, ModuleKind::File) }
    }

    pub const fn of(self, family: Family) -> Self {
        Self { family, ..self }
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

    pub const fn takes(self, written_parameters: &'static [&'static str]) -> Self {
        Self { written_parameters, takes_no_others: true, ..self }
    }

    pub const fn takes_among_others(self, written_parameters: &'static [&'static str]) -> Self {
        Self { written_parameters, ..self }
    }

    pub const fn dated(self, dated_arguments: &'static [(&'static str, Behaviour)]) -> Self {
        Self { dated_arguments, ..self }
    }

    pub const fn expands_itself(self, unexpanded_arguments: &'static [&'static str]) -> Self {
        Self { unexpanded_arguments, ..self }
    }

    pub const fn free_form(self) -> Self {
        Self { is_free_form: true, ..self }
    }

    pub const fn read_only(self) -> Self {
        Self { is_read_only: true, ..self }
    }

    pub const fn reads_if(self, reads_if: fn(Given) -> bool) -> Self {
        Self { reads_if, ..self }
    }

    /// Keys with spaces between them.
    pub const fn gives(self, keys: &'static [&'static str]) -> Self {
        Self { result_keys: Some(keys), ..self }
    }

    /// Without `nested_keys`, the host decides what the mapping holds.
    pub const fn nested_result(self, key: &'static str, nested_keys: &'static str) -> Self {
        Self { nested_result: Some(key), nested_keys, ..self }
    }

    pub const fn timed_by(self, timings: &'static [&'static str]) -> Self {
        Self { timings, ..self }
    }

    pub const fn writes(self, writes: fn(Given) -> Writes) -> Self {
        Self { writes, ..self }
    }

    pub const fn uses_local(self, local_file: fn(Given) -> Option<LocalFile>) -> Self {
        Self { local_file, ..self }
    }

    pub const fn sets_facts(self, facts: fn(Given) -> Facts) -> Self {
        Self { facts, ..self }
    }
}
