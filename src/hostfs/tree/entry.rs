//! What tasks have done to one path.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::diagnostic::source::Span;
use crate::hostfs::store::Content;
use crate::value::{InputSet, Text};

/// A task, as files remember it.
#[derive(Debug)]
pub struct TaskOrigin {
    /// Its name, or its module if it has none.
    pub name: Arc<str>,
    pub span: Span,
    /// It has `run_once` or `delegate_to`, so what it does depends on which hosts take part.
    pub spans_hosts: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    /// Tasks give the whole content.
    #[default]
    File,
    /// Tasks change part of a file that the host has.
    Edit,
    Link,
    Directory,
    Removal,
    /// Tasks set only the mode or owner of what the host has, or touch it.
    Attributes,
    /// Only a live host could tell what tasks do here.
    Undecided,
}

/// What to do about a file that the host has, or lacks, when it is deployed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Condition {
    #[default]
    Always,
    /// Only if it exists: an edit without `create`.
    Exists,
    /// Only if it does not: `force: false`.
    Missing,
}

/// What tasks state about a path besides its content, under the names of Ansible's arguments:
/// `mode` (octal or symbolic), `owner`, `setype` and so on. A host keeps its own where they are silent.
pub type Attributes<T = Arc<str>> = BTreeMap<Cow<'static, str>, T>;

pub const ATTRIBUTE_NAMES: [&str; 8] =
    ["mode", "owner", "group", "seuser", "serole", "setype", "selevel", "attributes"];

#[derive(Clone, Debug)]
pub struct Entry {
    pub kind: Kind,
    pub when: Condition,
    /// The bytes of a file. For an edit without a base, the fragment.
    pub content: Option<Content>,
    /// Whether the host is sure to hold `content` and nothing else, or nothing else in this directory.
    pub complete: bool,
    /// Where a link points.
    pub target: Option<Text>,
    /// The permission bits; those of a new file where the host's own are unknown.
    pub mode: u32,
    pub mode_known: bool,
    pub attributes: Attributes<Text>,
    /// What a directory's `recurse` gives everything in it.
    pub recursive: Attributes<Text>,
    /// The path that first had this file, if it has several names.
    pub hard_link: Option<Arc<str>>,
    /// The edits to make on the host, in order, each as JSON.
    pub edits: Vec<Content>,
    /// The task that last gave it content, or else the last that touched it.
    pub task: Arc<TaskOrigin>,
    pub template: Option<Arc<Path>>,
    /// Services to restart when it changes, sorted.
    pub restarts: Vec<Text>,
    /// What would settle an undecided path.
    pub inputs: InputSet,
    /// The attributes that tasks may have given an undecided path. A later write keeps those that it does not state.
    pub undecided_attributes: BTreeSet<Cow<'static, str>>,
    /// What is known of an undecided path, for a reviewer.
    pub draft: Option<super::draft::FileDraft>,
    /// How many tasks that we do not run had been on the host when it was written.
    pub readers_before: usize,
    /// Its task has `ignore_errors`, so a host may go on without what is said here.
    pub may_have_failed: bool,
    /// The files that tasks have put inside, if the path is a directory on the host after all.
    pub names_if_directory: Vec<Arc<str>>,
}

/// Whether one can stand in for the other, secret marks and all.
impl PartialEq for Entry {
    fn eq(&self, other: &Self) -> bool {
        let Self {
            kind,
            when,
            content,
            complete,
            target,
            mode,
            mode_known,
            attributes,
            recursive,
            hard_link,
            edits,
            task,
            template,
            restarts,
            inputs,
            undecided_attributes,
            draft,
            readers_before,
            may_have_failed,
            names_if_directory,
        } = self;
        let is_same = |ours: &Option<Content>, theirs: &Option<Content>| match ours
            .as_ref()
            .zip(theirs.as_ref())
        {
            Some((ours, theirs)) => ours.mark() == theirs.mark() && ours.same_bytes(theirs).unwrap_or(false),
            None => ours.is_none() && theirs.is_none(),
        };
        // The journal knows an edit by its identity.
        let handle = |edit: &Content| (edit.identity(), edit.mark().cloned());
        (*kind, *when, *complete, *mode, *mode_known, *readers_before)
            == (other.kind, other.when, other.complete, other.mode, other.mode_known, other.readers_before)
            && Arc::ptr_eq(task, &other.task)
            && (target, attributes, recursive, hard_link)
                == (&other.target, &other.attributes, &other.recursive, &other.hard_link)
            && (template, restarts, inputs) == (&other.template, &other.restarts, &other.inputs)
            && (undecided_attributes, may_have_failed, names_if_directory)
                == (&other.undecided_attributes, &other.may_have_failed, &other.names_if_directory)
            && self.texts().map(Text::mark).eq(other.texts().map(Text::mark))
            && edits.iter().map(handle).eq(other.edits.iter().map(handle))
            && is_same(content, &other.content)
            && draft.as_ref().map(|it| &it.pieces) == other.draft.as_ref().map(|it| &it.pieces)
    }
}

impl Entry {
    /// All that may hold a secret, apart from its contents.
    pub fn texts(&self) -> impl Iterator<Item = &Text> {
        self.target
            .iter()
            .chain(self.attributes.values())
            .chain(self.recursive.values())
            .chain(&self.restarts)
    }

    pub fn new(kind: Kind, task: &Arc<TaskOrigin>) -> Self {
        Self {
            kind,
            when: Condition::Always,
            content: None,
            complete: false,
            target: None,
            mode: if kind == Kind::Directory { 0o755 } else { 0o644 },
            mode_known: false,
            attributes: Attributes::new(),
            recursive: Attributes::new(),
            hard_link: None,
            edits: Vec::new(),
            task: task.clone(),
            template: None,
            restarts: Vec::new(),
            inputs: InputSet::default(),
            undecided_attributes: BTreeSet::new(),
            draft: None,
            readers_before: 0,
            may_have_failed: false,
            names_if_directory: Vec::new(),
        }
    }
}
