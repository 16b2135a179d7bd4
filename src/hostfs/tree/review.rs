//! What a tree keeps for reviewers alone: drafts of undecided files, and the tasks that are not evaluated.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::{Entry, Kind, TaskOrigin, Tree};
use crate::hostfs::store::Content;
use crate::value::Result;

#[derive(Clone, Default)]
pub(super) struct ForReview {
    tasks: BTreeSet<Arc<str>>,
    /// Drafts of files whose path is not known either, by the path as the task wrote it.
    unplaced: BTreeMap<Arc<str>, Entry>,
}

impl Tree {
    /// `task` is one item of a YAML list: it starts with `- `, indents its other lines and ends in a newline.
    #[allow(dead_code)]
    pub fn list_task(&mut self, task: Arc<str>) {
        Arc::make_mut(&mut self.review).tasks.insert(task);
    }

    pub fn listed_tasks(&self) -> impl Iterator<Item = &Arc<str>> {
        self.review.tasks.iter()
    }

    pub fn undecided_among(&self, paths: &[Arc<str>]) -> Vec<Arc<str>> {
        let is_undecided =
            |path: &&Arc<str>| self.entries.get(*path).is_some_and(|it| it.kind == Kind::Undecided);
        paths.iter().filter(is_undecided).cloned().collect()
    }

    /// Adds what a task would do to the draft of `path`, or with `replaces` begins the draft again.
    pub fn extend_draft(
        &mut self,
        path: &Arc<str>,
        text: &str,
        replaces: bool,
        task: &Arc<TaskOrigin>,
    ) -> Result<()> {
        let entry = match self.entries.get_mut(path).filter(|entry| entry.kind == Kind::Undecided) {
            Some(entry) => entry,
            None => {
                let unplaced = &mut Arc::make_mut(&mut self.review).unplaced;
                unplaced.entry(path.clone()).or_insert_with(|| Entry::new(Kind::Undecided, task))
            }
        };
        entry.draft.take_if(|_| replaces);
        entry.extend_draft(text)
    }

    pub fn drafts(&self) -> impl Iterator<Item = (&Arc<str>, &Entry, &Content)> {
        let entries = self.undecided().chain(&self.review.unplaced);
        entries.filter_map(|(path, entry)| Some((path, entry, entry.draft.as_ref()?)))
    }
}
