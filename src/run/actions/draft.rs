//! Puts what a file task would do into the drafts of the paths that it leaves undecided.

use std::sync::Arc;

use crate::hostfs::tree::Tree;
use crate::modules::{Call, FileModule};
use crate::run::uncertainty::Uncertainty;
use crate::run::worker::Worker;
use crate::value::draft::{self, Pieces};
use crate::value::expression::spell;
use crate::value::{Result, Value};

pub struct FileTask<'a> {
    pub module: FileModule,
    pub call: Call<'a>,
    /// Whether the task runs at all, apart from what its arguments lack.
    pub reached: &'a Uncertainty,
}

impl FileTask<'_> {
    /// For a task that could tell its paths. A copied directory is drafted once, with all its files.
    pub fn draft_at(
        &self,
        worker: &Worker,
        first: &Arc<str>,
        others: &[Arc<str>],
        is_only_path: bool,
    ) -> Result<()> {
        let step = self.module.draft(&self.call, self.condition().as_ref(), !is_only_path);
        self.in_tree(worker, |tree| {
            let reference = Pieces::line(format!("as in the draft of {}", tree.with_marks(first).shown()));
            tree.extend_draft(first, &step.text, step.replaces && is_only_path, self.call.task);
            others.iter().for_each(|path| tree.extend_draft(path, &reference, false, self.call.task));
        })
    }

    /// For a task that could not. `written` is its path as the playbook has it.
    pub fn draft_unplaced(&self, worker: &Worker, written: &Arc<str>) -> Result<()> {
        let args = self.call.args;
        // A directory has no text to draft.
        if args.get("state").and_then(Value::as_str) == Some("directory") {
            return Ok(());
        }
        let given = ["dest", "path"].into_iter().find_map(|name| args.get(name));
        let would_be =
            given.map(draft::certain).filter(|it| it.as_str().is_some()).map(|it| Arc::from(draft::text(it)));
        let step = self.module.draft(&self.call, self.condition().as_ref(), would_be.is_none());
        let delegate = worker.delegate.as_ref().filter(|it| it.defined().is_err());
        let heading = delegate.map(|it| Pieces::line(spell!["delegated to ", draft::expression(it)]));
        let text = heading.unwrap_or_default().then(&step.text);
        self.in_tree(worker, |tree| {
            tree.extend_draft(would_be.as_ref().unwrap_or(written), &text, false, self.call.task)
        })
    }

    fn condition(&self) -> Option<Arc<str>> {
        self.reached.condition().map(|it| it.to_string().into())
    }

    /// Where the delegate is unknown, the draft stays with the host that delegates.
    fn in_tree(&self, worker: &Worker, change: impl Fn(&mut Tree)) -> Result<()> {
        let change = |tree: &mut Tree| {
            change(tree);
            Ok(())
        };
        worker.with_tree(change).unwrap_or_else(|_| change(&mut worker.own_tree()))
    }
}
