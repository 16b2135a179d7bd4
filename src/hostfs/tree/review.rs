//! What a tree keeps for reviewers alone: drafts of undecided files, and the tasks that are not evaluated.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::{Entry, Tree};
use crate::hostfs::store::Content;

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

    pub fn drafts(&self) -> impl Iterator<Item = (&Arc<str>, &Entry, &Content)> {
        let entries = self.undecided().chain(&self.review.unplaced);
        entries.filter_map(|(path, entry)| Some((path, entry, entry.draft.as_ref()?)))
    }
}
