//! What a run asks about a task, and who answers.

use std::sync::Arc;

use crate::diagnostic::source::Span;
use crate::hostfs::store::Content;
use crate::playbook::TaskUse;
use crate::secrets::Secrets;
use crate::value::{Map, Value};
use crate::vars::FactSource;

pub trait Witness: Send + Sync {
    fn facts(&self, host: &str) -> Option<Arc<dyn FactSource>>;
    fn answer(&self, question: &Question) -> Answer;
}

/// One task on one host, or one item of its loop.
pub struct Question<'a> {
    pub host: &'a Arc<str>,
    pub task: TaskUse,
    pub span: &'a Span,
    /// The task's name as written, or else its `register` or module.
    pub name: &'a str,
    /// What a results file calls the task.
    pub label: Arc<str>,
    pub register: Option<&'a str>,
    pub notifies: bool,
    /// Without its collection.
    pub module: &'a str,
    pub args: &'a Map,
    pub item: Option<(usize, &'a Value)>,
    pub delegate: Option<&'a Value>,
    /// Absolute.
    pub playbook_dir: &'a str,
    pub secrets: &'a Secrets,
    pub role: Role,
}

/// Why the task is asked about.
pub enum Role {
    /// We do not evaluate it, or it reads a file.
    NeedsHost,
    Gathers,
    /// The only argument is a path that starts with `~`, and the answer is the `home` that it stood for.
    FindsHome,
    /// We evaluate it, but only the host could tell whether it changed anything. With the file that it leaves.
    Writes(Option<(Arc<str>, Content)>),
}

pub enum Answer {
    Result {
        result: Map,
        /// Check mode predicted it, so a real run may have more to say.
        is_prediction: bool,
    },
    /// The recording has this task with other arguments.
    Stale,
    Nothing,
}
