//! What a run tells besides its files.

use std::collections::BTreeMap;
use std::sync::Arc;

use indexmap::{IndexMap, IndexSet};

use super::convert::diagnostics;
use super::progress::ProgressCounter;
use super::uncertainty::Uncertainty;
use crate::diagnostic::Diagnostics;
use crate::diagnostic::source::Span;
use crate::value::{Cause, Error, InputSet};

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
    pub inputs: InputSet,
}

/// What the runner notes as it goes.
#[derive(Default)]
pub struct RunLog {
    pub diagnostics: Diagnostics,
    /// The machine was at fault, not the input.
    pub io_failed: bool,
    pub progress: ProgressCounter,
    pub skipped: BTreeMap<Arc<str>, (IndexSet<Span>, bool)>,
    /// Undecided files that no tree can hold, because their path or their host is unknown.
    pub unknown_writes: IndexMap<(Arc<str>, Arc<str>), UndecidedFile>,
    /// The tasks behind each label that a results file can use.
    pub result_labels: IndexMap<Arc<str>, IndexSet<Span>>,
}

impl RunLog {
    /// Records an error that ends the run.
    pub fn abort(&mut self, error: &Error) {
        self.io_failed |= matches!(error.cause(), Cause::Io);
        self.diagnostics.extend(diagnostics(error));
    }

    pub fn not_run(&mut self, module: &Arc<str>, writes_files: bool, task: &Span) {
        let (tasks, writes) = self.skipped.entry(module.clone()).or_default();
        tasks.insert(task.clone());
        *writes |= writes_files;
    }

    pub fn unknown_writes(&mut self, host: &Arc<str>, path: &str, task: &Span, uncertainty: &Uncertainty) {
        let new = || UndecidedFile {
            host: host.clone(),
            path: path.into(),
            task: task.clone(),
            inputs: InputSet::default(),
        };
        let inputs = &mut self.unknown_writes.entry((host.clone(), path.into())).or_insert_with(new).inputs;
        *inputs = inputs.union(&uncertainty.inputs().naming(host));
    }

    pub fn take_unknown_writes(&mut self) -> Vec<UndecidedFile> {
        std::mem::take(&mut self.unknown_writes).into_values().collect()
    }

    pub fn note_result_label(&mut self, label: Arc<str>, task: &Span) {
        self.result_labels.entry(label).or_default().insert(task.clone());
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
