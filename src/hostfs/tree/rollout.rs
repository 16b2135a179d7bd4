//! How a run reached its hosts: the plays, and in them the tasks and handlers that a deploy repeats.
//!
//! The steps of a task are in the journal of its host. A task here only counts them.

use std::borrow::Cow;
use std::path::Path;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value as Json};

use super::entry::TaskOrigin;
use crate::diagnostic::source::Span;

#[derive(Default)]
pub struct Rollout {
    /// Nothing more is noted once there is one.
    pub obstacle: Option<Obstacle>,
    pub plays: Vec<Play>,
    /// Every host of the inventory. Others name one by its position here.
    pub hosts: Vec<Host>,
    pub tags: Vec<Arc<str>>,
    pub skip_tags: Vec<Arc<str>>,
}

/// The first task or play that a deploy cannot carry out exactly.
#[derive(Clone, Debug)]
pub struct Obstacle {
    pub name: Arc<str>,
    pub span: Span,
    /// It goes on from the name, and quotes no value.
    pub reason: Cow<'static, str>,
}

impl Obstacle {
    pub const WAYS_ON: &str =
        "Choose the file tasks with --tags, or run them in place with noderender.files.tasks.";

    /// It names a file as from the directory of `playbook`.
    pub fn described(&self, playbook: &Path) -> String {
        let file = self.span.file().path();
        let file = playbook.parent().and_then(|dir| file.strip_prefix(dir).ok()).unwrap_or(file);
        format!("`{}` at {}:{} {}.", self.name, file.display(), self.span.line(), self.reason)
    }
}

#[derive(Default)]
pub struct Host {
    pub name: Arc<str>,
    /// Some task ran on it.
    pub is_reached: bool,
}

#[derive(Default)]
pub struct Play {
    pub settings: PlaySettings,
    /// In the order of their batches.
    pub hosts: Vec<usize>,
    /// The pattern `all` gives just those.
    pub is_for_all: bool,
    pub batches: Vec<Batch>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct PlaySettings {
    /// Its place among all plays, counted from 1.
    pub number: usize,
    pub name: Arc<str>,
    /// Such as `serial`, as they go into a playbook.
    pub keywords: Map<String, Json>,
}

#[derive(Default)]
pub struct Batch {
    pub size: usize,
    pub turns: Vec<Turn>,
}

/// One task or handler, on all the hosts that have work in it.
pub struct Turn {
    pub task: Arc<TaskOrigin>,
    pub shares: Vec<Share>,
}

pub struct Share {
    pub host: usize,
    /// How often the host's handlers have been flushed. A task notifies those that have the same number.
    pub flush: usize,
    pub work: Arc<Work>,
}

#[derive(Clone, PartialEq)]
pub struct Work {
    pub reach: Reach,
    pub user: User,
    pub notify: Vec<Arc<str>>,
    pub ignores_errors: bool,
    pub kind: WorkKind,
}

#[derive(Clone, PartialEq)]
pub enum WorkKind {
    /// Gathering facts, of which only an unreachable host is left to find out.
    Connect,
    Files {
        /// How many steps each item of the loop added to the journal.
        items: Vec<usize>,
        /// By `changed_when`.
        changed: Option<bool>,
    },
    Service {
        module: &'static str,
        /// The arguments of each item of the loop.
        calls: Vec<Json>,
        notified_by: Vec<Arc<str>>,
    },
}

/// How Ansible gets to the host for a task.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Reach {
    /// Such as `remote_user` and `throttle`, as they go into a playbook.
    pub keywords: Map<String, Json>,
    /// Connection variables that the inventory does not give.
    pub vars: Map<String, Json>,
    pub delegate: Option<Arc<str>>,
    pub any_errors_fatal: bool,
    /// Some value here, in the user or in a handler's arguments is secret.
    pub is_private: bool,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum User {
    /// Our own tasks run as whoever deploys, make the directories that they lack, and pass over missing files.
    Deploying,
    /// The task has no `become`.
    Login,
    Become(Arc<str>),
}
