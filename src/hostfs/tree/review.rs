//! What a tree keeps for reviewers alone: drafts of undecided files.

use std::sync::Arc;

use super::{Entry, Kind, TaskOrigin, Tree};
use crate::hostfs::store::Content;
use crate::value::draft::Pieces;

impl Tree {
    pub fn undecided_among(&self, paths: &[Arc<str>]) -> Vec<Arc<str>> {
        let is_undecided =
            |path: &&Arc<str>| self.entries.get(path).is_some_and(|it| it.kind == Kind::Undecided);
        paths.iter().filter(is_undecided).cloned().collect()
    }

    /// Adds what a task would do to the draft of `path`, or with `replaces` begins the draft again.
    pub fn extend_draft(&mut self, path: &Arc<str>, text: &Pieces, replaces: bool, task: &Arc<TaskOrigin>) {
        let entry = match self.entries.get_mut(path).filter(|entry| entry.kind == Kind::Undecided) {
            Some(entry) => entry,
            None => self.unplaced.get_or_insert(path, || Entry::new(Kind::Undecided, task)),
        };
        if replaces && entry.readers_before == self.readers {
            entry.draft = None;
        }
        entry.extend_draft(text);
    }

    pub fn note_reader(&mut self) {
        self.readers += 1;
    }

    /// A file that is written, handed to a command and then removed alters the host all the same.
    pub(super) fn keep_if_read(&mut self, path: &Arc<str>, old: &Entry) {
        let was_written = matches!(old.kind, Kind::File | Kind::Edit | Kind::Undecided);
        let Some(held) =
            (was_written && old.readers_before < self.readers).then(|| old.opening_of_draft()).flatten()
        else {
            return;
        };
        let kept = self.unplaced.get_or_insert(path, || Entry::new(Kind::Undecided, &old.task));
        kept.extend_draft(&Pieces::line("there for a while, then replaced or removed").then(&held.pieces));
    }

    pub fn drafts(&self) -> impl Iterator<Item = (&Arc<str>, &Entry, &Content)> {
        let entries = self.undecided().chain(self.unplaced.iter());
        entries.filter_map(|(path, entry)| Some((path, entry, entry.draft.as_ref()?.printed())))
    }
}
