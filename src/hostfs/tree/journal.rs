//! What tasks did to a host's files, in order. The entries say how the files end; a deploy needs the way there,
//! since the host may hold links, modes and directories that the render knows nothing of.

use std::sync::Arc;

use serde::Serialize;

use super::history::Revision;
use super::{TaskOrigin, Tree};
use crate::hostfs::edit::is_default;
use crate::hostfs::store::Content;
use crate::value::Text;

#[derive(Clone, Default)]
pub struct Journal {
    pub steps: Vec<Step>,
    /// The paths of tasks that were skipped for something read from the host.
    pub skipped: Vec<Arc<str>>,
    /// Something read from the host kept tasks from running, and their paths are not known.
    pub skipped_elsewhere: bool,
    /// How many steps came before the last task that a render does not run.
    pub steps_before_unrun_task: usize,
    pub revisions: Vec<Revision>,
}

#[derive(Clone)]
pub struct Step {
    pub path: Arc<str>,
    pub task: Arc<TaskOrigin>,
    pub action: Action,
    /// The mode, owner and so on that the task states, under the names of its arguments.
    pub set: Vec<(&'static str, Arc<str>)>,
    /// `None` for the usual one.
    pub manner: Option<Arc<Manner>>,
}

#[derive(Clone)]
pub enum Action {
    /// `name` is what the file is called if the path turns out to be a directory.
    Write {
        content: Content,
        force: bool,
        name: Option<Arc<str>>,
    },
    /// A file that takes the mode and owner of another.
    WriteLike {
        content: Content,
        other: Arc<str>,
    },
    HardLink {
        source: Arc<str>,
        force: bool,
    },
    /// `kept` is its place among the entry's edits, unless it became part of a whole file.
    Edit {
        record: Content,
        kept: Option<usize>,
    },
    Touch,
    /// Sets these of `access` and `modification` to now.
    Times(Vec<&'static str>),
    /// The task fails without the path.
    Require {
        follow: bool,
        as_file: bool,
    },
    /// `of_replace` is set for those of a `replace`, which Ansible leaves out if `after` or `before` finds nothing.
    Attributes {
        follow: bool,
        of_replace: bool,
    },
    Directory {
        follow: bool,
    },
    Recurse {
        follow: bool,
    },
    /// Without `force`, Ansible wants the target to exist.
    Link {
        target: Arc<str>,
        force: bool,
    },
    Remove,
    /// What the task does rests on the host as it was, or is unknown. The reason goes on from the task's name.
    Unrepeatable(&'static str),
}

/// How a task goes about its writes.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Manner {
    /// All that the task writes is secret.
    #[serde(skip)]
    pub no_log: bool,
    /// The task says `follow: true`.
    #[serde(skip)]
    pub follow: bool,
    /// The task is a `file` that says `follow: false`.
    #[serde(skip)]
    pub stays_at_link: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub validate: Option<Arc<str>>,
    #[serde(skip)]
    pub validate_is_secret: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub backup: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub unsafe_writes: bool,
    /// `None` leaves it to the command line.
    #[serde(skip)]
    pub becomes: Option<bool>,
    #[serde(skip)]
    pub become_user: Option<Text>,
    /// `validate` or `become_user`, if its value is not known.
    #[serde(skip)]
    pub unknown: Option<&'static str>,
    /// The task has `diff: false`.
    #[serde(skip_serializing_if = "is_default")]
    pub no_diff: bool,
}

impl Tree {
    pub fn journal(&self) -> &Journal {
        &self.journal
    }

    pub fn journal_mut(&mut self) -> &mut Journal {
        Arc::make_mut(&mut self.journal)
    }
}
