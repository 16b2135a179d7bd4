//! What a run tells besides its files.

use std::collections::BTreeMap;
use std::sync::Arc;

use indexmap::{IndexMap, IndexSet};

use super::doubt::Doubt;
use crate::diagnostic::source::Span;
use crate::value::Input;

/// Called before each task.
pub type ProgressHook = Arc<dyn Fn(Progress<'_>) + Send + Sync>;

#[derive(Clone, Copy, Debug)]
pub struct Progress<'a> {
    pub task: &'a str,
    pub done: usize,
    /// The tasks known so far; includes add to it.
    pub total: usize,
}

/// A module that some host reached and that we do not run.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SkippedModule {
    pub name: Arc<str>,
    /// Each task once, however many hosts reached it.
    pub tasks: Vec<Span>,
    /// Its job is to write files, so the output lacks some that Ansible would write.
    pub writes_files: bool,
}

/// A file whose path, contents or existence only a live host could tell.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct UndecidedFile {
    pub host: Arc<str>,
    /// As written in the task, if the path is not known either.
    pub path: Arc<str>,
    pub task: Span,
    pub inputs: Vec<Input>,
}

/// What the runner notes as it goes.
#[derive(Default)]
pub struct Ledger {
    skipped: BTreeMap<Arc<str>, (IndexSet<Span>, bool)>,
    /// Undecided files that no tree can hold, for want of a path or a host.
    unplaced: IndexMap<(Arc<str>, Arc<str>), UndecidedFile>,
    /// The tasks behind each label that a results file can use.
    pub awaited: IndexMap<Arc<str>, IndexSet<Span>>,
}

impl Ledger {
    pub fn not_run(&mut self, module: &Arc<str>, writes_files: bool, task: &Span) {
        let (tasks, writes) = self.skipped.entry(module.clone()).or_default();
        tasks.insert(task.clone());
        *writes |= writes_files;
    }

    pub fn unplaced(&mut self, host: &Arc<str>, path: &str, task: &Span, doubt: &Doubt) {
        let new = || UndecidedFile {
            host: host.clone(),
            path: path.into(),
            task: task.clone(),
            inputs: Vec::new(),
        };
        let inputs = &mut self.unplaced.entry((host.clone(), path.into())).or_insert_with(new).inputs;
        *inputs = Input::union(inputs, doubt.inputs());
    }

    pub fn take_unplaced(&mut self) -> Vec<UndecidedFile> {
        std::mem::take(&mut self.unplaced).into_values().collect()
    }

    pub fn may_await(&mut self, label: Arc<str>, task: &Span) {
        self.awaited.entry(label).or_default().insert(task.clone());
    }

    pub fn skipped(&self) -> Vec<SkippedModule> {
        let module = |(name, (tasks, writes_files)): (&Arc<str>, &(IndexSet<Span>, bool))| SkippedModule {
            name: name.clone(),
            tasks: tasks.iter().cloned().collect(),
            writes_files: *writes_files,
        };
        self.skipped.iter().map(module).collect()
    }
}
