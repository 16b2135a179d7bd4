//! Where a thread reads the project from: the disk as it is, or a git revision in the work tree's place.
//!
//! Paths are the same in every source, so nothing that is rendered can tell which one it came from.

use std::borrow::Cow;
use std::cell::RefCell;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use parking_lot::Mutex;

use crate::input::git_revision::Revision;

thread_local! {
    static CURRENT: RefCell<Source> = RefCell::default();
}

#[derive(Clone, Default)]
pub struct Source {
    revision: Option<Arc<Revision>>,
    /// The files that were read, if anyone wants to know.
    read: Option<Arc<Mutex<BTreeSet<PathBuf>>>>,
}

impl Source {
    /// One that notes what is read from it.
    pub fn watched(revision: Option<&Arc<Revision>>) -> Self {
        Self { revision: revision.cloned(), read: Some(Arc::default()) }
    }

    pub fn current() -> Self {
        CURRENT.with_borrow(Self::clone)
    }

    /// For a new thread, which reads from it for good.
    pub fn adopt(&self) {
        CURRENT.set(self.clone());
    }

    /// Runs `work` with this source. A project that it loads keeps the source.
    pub fn reading<T>(&self, work: impl FnOnce() -> T) -> T {
        let outer = CURRENT.replace(self.clone());
        let result = work();
        CURRENT.set(outer);
        result
    }

    pub fn revision(&self) -> Option<&Revision> {
        self.revision.as_deref()
    }

    /// The real paths of the files that were read so far.
    pub fn files_read(&self) -> BTreeSet<PathBuf> {
        let read = self.read.as_ref().map(|read| read.lock().clone()).unwrap_or_default();
        self.reading(|| read.iter().filter_map(|path| real_path(path)).collect())
    }
}

pub(super) fn note_read(path: &Path) {
    CURRENT.with_borrow(|source| source.read.as_ref().map(|read| read.lock().insert(path.into())));
}

/// What to give the system for `path`. Without `follow`, a link at its end stays a link.
pub(super) fn on_disk(path: &Path, follow: bool) -> Cow<'_, Path> {
    let place = CURRENT.with_borrow(|source| source.revision()?.locate(path, follow));
    place.map_or(path.into(), |place| place.on_disk.into())
}

/// The path through no link, if it exists.
pub fn real_path(path: &Path) -> Option<PathBuf> {
    match CURRENT.with_borrow(|source| source.revision()?.locate(path, true)) {
        Some(place) => place.on_disk.exists().then_some(place.real),
        None => path.canonicalize().ok(),
    }
}
