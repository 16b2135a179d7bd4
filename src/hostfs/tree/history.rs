//! Each content that tasks gave a host's files, in order. It is kept only for `lint`.

use std::sync::Arc;

use super::{TaskOrigin, Tree};
use crate::hostfs::edit::Edit;
use crate::hostfs::store::Content;
use crate::hostfs::system::System;

#[derive(Clone)]
pub struct Revision {
    pub path: Arc<str>,
    pub task: Arc<TaskOrigin>,
    /// `None` if the task wrote the whole file.
    pub edit: Option<Edit>,
    /// For a whole file, only what an earlier task left there.
    pub before: Option<Content>,
    pub after: Content,
    /// Whether the host holds just that, and not other lines too.
    pub is_complete: bool,
    /// It grows when a task that we do not evaluate follows a change to a file.
    pub stage: usize,
}

impl Tree {
    /// The assumed system as the run left it.
    pub fn last_system(&self) -> Option<&System> {
        self.system.as_deref()
    }

    /// `edit` made what `path` now holds out of `before`.
    pub fn note_revision(
        &mut self,
        path: &Arc<str>,
        task: &Arc<TaskOrigin>,
        edit: Option<&Edit>,
        before: Option<Content>,
    ) {
        let Some((Some(after), is_complete)) =
            self.entries.get(path).map(|it| (it.content.clone(), it.complete))
        else {
            return;
        };
        let journal = self.journal_mut();
        let stage = journal.steps_before_unrun_task;
        let (path, task, edit) = (path.clone(), task.clone(), edit.cloned());
        journal.revisions.push(Revision { path, task, edit, before, after, is_complete, stage });
    }
}
