//! What one task did to a tree, so that it can be done to others that hold the same wherever the task looked.

use std::sync::Arc;

use super::history::Revision;
use super::journal::Step;
use super::path_map::Change;
use super::{Entry, Foreign, Tree};
use crate::hostfs::system::System;
use crate::secrets::SecretNames;

/// All of a tree that a task may read, apart from its paths.
#[derive(Clone, PartialEq)]
struct State {
    has_base: bool,
    system: Option<System>,
    readers: usize,
    secrets_in_paths: SecretNames,
    skipped_elsewhere: bool,
    ends_with_unrun_task: bool,
}

#[derive(Clone)]
pub(super) struct Watch {
    before: State,
    steps: usize,
    skipped: usize,
    revisions: usize,
}

pub struct TreeChange {
    before: State,
    /// `None` if it is as before.
    after: Option<State>,
    entries: Change<Entry>,
    foreign: Change<Foreign>,
    unplaced: Change<Entry>,
    steps: Vec<Step>,
    /// How many of them came before the last task that a deploy does not run, if that is this task.
    steps_before_unrun_task: Option<usize>,
    skipped: Vec<Arc<str>>,
    /// Each with its stage counted as `steps_before_unrun_task` is.
    revisions: Vec<(Revision, Option<usize>)>,
}

impl Tree {
    pub fn begin_watch(&mut self) {
        let (steps, skipped) = (self.journal.steps.len(), self.journal.skipped.len());
        self.watch = Some(Box::new(Watch {
            before: self.state(),
            steps,
            skipped,
            revisions: self.journal.revisions.len(),
        }));
        self.entries.begin_watch();
        self.foreign.begin_watch();
        self.unplaced.begin_watch();
    }

    pub fn end_watch(&mut self) -> Option<TreeChange> {
        let (entries, foreign, unplaced) =
            (self.entries.end_watch(), self.foreign.end_watch(), self.unplaced.end_watch());
        let Watch { before, steps, skipped, revisions } = *self.watch.take()?;
        Some(TreeChange {
            after: Some(self.state()).filter(|after| *after != before),
            before,
            entries: entries?,
            foreign: foreign?,
            unplaced: unplaced?,
            steps: self.journal.steps[steps..].to_vec(),
            steps_before_unrun_task: self.journal.steps_before_unrun_task.checked_sub(steps),
            skipped: self.journal.skipped[skipped..].to_vec(),
            revisions: self.journal.revisions[revisions..]
                .iter()
                .map(|it| (it.clone(), it.stage.checked_sub(steps)))
                .collect(),
        })
    }

    /// Whether the task would have found the same here.
    pub fn allows(&self, change: &TreeChange) -> bool {
        let TreeChange { before, entries, foreign, unplaced, .. } = change;
        let is_blind = entries.is_blind() && foreign.is_blind() && unplaced.is_blind();
        // Each host has a base of its own.
        let has_base = self.base.is_some() || before.has_base;
        (is_blind || !has_base && self.readers == before.readers)
            && self.system.as_deref() == before.system.as_ref()
            && self.secrets_in_paths == before.secrets_in_paths
            && self.journal.skipped_elsewhere == before.skipped_elsewhere
            && self.ends_with_unrun_task() == before.ends_with_unrun_task
            && self.entries.allows(entries)
            && self.foreign.allows(foreign)
            && self.unplaced.allows(unplaced)
    }

    /// For a change that it [allows](Self::allows).
    pub fn apply(&mut self, change: &TreeChange) {
        let TreeChange { before, after, .. } = change;
        self.entries.apply(&change.entries);
        self.foreign.apply(&change.foreign);
        self.unplaced.apply(&change.unplaced);
        if let Some(after) = after {
            self.system
                .iter_mut()
                .zip(&after.system)
                .for_each(|(ours, theirs)| System::clone_from(ours, theirs));
            self.readers += after.readers - before.readers;
            self.secrets_in_paths.clone_from(&after.secrets_in_paths);
            self.journal_mut().skipped_elsewhere = after.skipped_elsewhere;
        }
        let journal = self.journal_mut();
        for (revision, stage) in &change.revisions {
            let stage = stage.map_or(journal.steps_before_unrun_task, |it| journal.steps.len() + it);
            journal.revisions.push(Revision { stage, ..revision.clone() });
        }
        if let Some(steps) = change.steps_before_unrun_task {
            journal.steps_before_unrun_task = journal.steps.len() + steps;
        }
        journal.steps.extend_from_slice(&change.steps);
        journal.skipped.extend_from_slice(&change.skipped);
    }

    fn state(&self) -> State {
        State {
            has_base: self.base.is_some(),
            system: self.system.as_deref().cloned(),
            readers: self.readers,
            secrets_in_paths: self.secrets_in_paths.clone(),
            skipped_elsewhere: self.journal.skipped_elsewhere,
            ends_with_unrun_task: self.ends_with_unrun_task(),
        }
    }

    fn ends_with_unrun_task(&self) -> bool {
        self.journal.steps_before_unrun_task == self.journal.steps.len()
    }
}
