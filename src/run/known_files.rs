//! What a run has found out about the project's files, once for all tasks and hosts.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use foldhash::HashMap;
use parking_lot::Mutex;

/// Each with the name that a step shows for it.
type Files = Arc<[(String, PathBuf)]>;
pub type Names = Option<Arc<BTreeSet<String>>>;

#[derive(Default)]
pub struct KnownFiles {
    digests: Mutex<HashMap<PathBuf, Arc<str>>>,
    of_modules: Mutex<HashMap<String, Files>>,
    facts: Mutex<HashMap<String, Names>>,
}

impl KnownFiles {
    pub fn digest(&self, path: &Path, compute: impl FnOnce() -> String) -> Arc<str> {
        self.digests.lock().entry(path.into()).or_insert_with(|| compute().into()).clone()
    }

    pub fn facts_of(&self, module: &str, find: impl FnOnce() -> Names) -> Names {
        self.facts.lock().entry(module.into()).or_insert_with(find).clone()
    }

    pub fn of_module(&self, module: &str, find: impl FnOnce() -> Vec<(String, PathBuf)>) -> Files {
        self.of_modules.lock().entry(module.into()).or_insert_with(|| find().into()).clone()
    }
}
