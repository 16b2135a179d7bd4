//! What tasks did to a host's files, in order. The entries say how the files end; a deploy needs the way there,
//! since the host may hold links, modes and directories that the render knows nothing of.

use std::sync::Arc;

use serde::Serialize;

use super::history::Revision;
use super::{TaskOrigin, Tree, view};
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
    /// How many steps came before the last task that a deploy does not run.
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
        force: bool,
        name: Option<Arc<str>>,
    },
    /// A file that takes the mode and owner of another.
    WriteLike(Arc<str>),
    HardLink {
        source: Arc<str>,
        force: bool,
    },
    /// `kept` is its place among the entry's edits and its record, unless it became part of a whole file.
    Edit {
        kept: Option<(usize, Content)>,
        create: bool,
    },
    Touch,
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
    /// Without `force`, Ansible wants the target to exist. `needs_target` is set if only the host can tell.
    Link {
        target: Arc<str>,
        force: bool,
        needs_target: bool,
    },
    Remove,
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
    #[serde(rename = "become", skip_serializing_if = "is_default")]
    pub becomes: Option<bool>,
    #[serde(skip_serializing_if = "is_default", serialize_with = "expose")]
    pub become_user: Option<Text>,
    /// `validate` or `become_user`, if its value is not known.
    #[serde(skip_serializing_if = "is_default")]
    pub unknown: Option<&'static str>,
    /// The task has `diff: false`.
    #[serde(skip_serializing_if = "is_default")]
    pub no_diff: bool,
    /// A handler runs only on a change, so a render that lacks it says nothing of its files.
    #[serde(skip_serializing_if = "is_default")]
    pub handler: bool,
}

/// A plan is only written for a tree that is not redacted.
fn expose<S: serde::Serializer>(text: &Option<Text>, serializer: S) -> Result<S::Ok, S::Error> {
    text.as_ref().map(Text::expose).serialize(serializer)
}

impl Tree {
    pub fn journal(&self) -> &Journal {
        &self.journal
    }

    pub fn journal_mut(&mut self) -> &mut Journal {
        Arc::make_mut(&mut self.journal)
    }

    /// Whether a task that a deploy does not run, or that is undecided, may write `path` or anything in it.
    pub fn may_be_written_by_others(&self, path: &str) -> bool {
        let mut above = std::iter::successors(view::parent(path), |dir| view::parent(dir));
        let is_undecided = |entry: &super::Entry| entry.kind == super::Kind::Undecided;
        self.foreign.contains_key(path)
            || self.foreign.inside(path).next().is_some()
            || above.any(|dir| self.foreign.get(dir).is_some_and(|it| it.recursive))
            || self.entries.get(path).is_some_and(is_undecided)
            || self.entries.inside(path).any(|(_, entry)| is_undecided(entry))
    }

    /// Whether such a task may write something in the directory `path`.
    pub fn may_be_filled_by_others(&self, path: &str) -> bool {
        self.foreign.inside(path).next().is_some()
    }
}
