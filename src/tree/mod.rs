//! One host's files: what tasks have done, over what the host held before.

mod base;
mod entry;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

pub use base::Base;
pub use entry::{Attributes, Condition, Entry, Kind, TaskOrigin};

use crate::value::Input;

/// What a run produces.
#[derive(Default)]
pub struct Rendered {
    /// Every host that the run covered, also those without files: a deploy cleans them.
    pub hosts: Vec<Tree>,
    /// The manifest names tasks and templates from this file's directory.
    pub playbook: PathBuf,
    /// Tags left tasks out, so a deploy must not remove what is missing.
    pub partial: bool,
}

#[derive(Clone)]
pub struct Tree {
    host: Arc<str>,
    base: Option<Arc<Base>>,
    /// By absolute path, which has no dots and passes through no known link.
    entries: BTreeMap<Arc<str>, Entry>,
}

impl Tree {
    pub fn new(host: Arc<str>, base: Option<Arc<Base>>) -> Self {
        Self { host, base, entries: BTreeMap::new() }
    }

    pub fn host(&self) -> &Arc<str> {
        &self.host
    }

    pub fn entries(&self) -> &BTreeMap<Arc<str>, Entry> {
        &self.entries
    }

    pub fn entry_mut(&mut self, path: &str) -> Option<&mut Entry> {
        self.entries.get_mut(path)
    }

    /// Replaces what `path` held. The services that depend on it still do.
    pub fn put(&mut self, path: &Arc<str>, mut entry: Entry) {
        if let Some(old) = self.entries.get_mut(path) {
            entry.restarts = std::mem::take(&mut old.restarts);
        }
        self.entries.insert(path.clone(), entry);
    }

    pub fn add_restart(&mut self, path: &str, service: &Arc<str>) {
        if let Some(entry) = self.entries.get_mut(path)
            && let Err(at) = entry.restarts.binary_search(service)
        {
            entry.restarts.insert(at, service.clone());
        }
    }

    /// From now on only `inputs` could tell what `path` holds, until a task replaces it whole.
    pub fn mark_undecided(&mut self, path: &Arc<str>, inputs: &[Input], task: &Arc<TaskOrigin>) {
        let earlier = self.entries.get(path).map_or(&[][..], |entry| &entry.inputs);
        let mut inputs = [earlier, inputs].concat();
        inputs.sort();
        inputs.dedup();
        self.put(path, Entry { inputs, ..Entry::new(Kind::Undecided, task) });
    }

    pub fn undecided(&self) -> impl Iterator<Item = (&Arc<str>, &Entry)> {
        self.entries.iter().filter(|(_, entry)| entry.kind == Kind::Undecided)
    }
}
