//! The files that tasks change on `localhost`. Ansible would read them back changed, and our disk has no such change.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use parking_lot::RwLock;

use crate::input::files;
use crate::value::{Error, Input, Result};

#[derive(Default)]
pub struct ChangedFiles(RwLock<BTreeMap<PathBuf, Extent>>);

#[derive(Clone, Copy, PartialEq)]
pub enum Extent {
    File,
    Tree,
    /// A directory that also holds the project, whose own files are taken to stay as they are.
    NewFilesInTree,
}

impl ChangedFiles {
    pub fn add(&self, path: &Path, extent: Extent) {
        self.0.write().insert(path.into(), extent);
    }

    /// Fails as unknown if a task has changed anything in `dir`.
    pub fn check_inside(&self, dir: &Path) -> Result<()> {
        let dir = files::absolute(dir);
        let inside: Vec<_> = self.0.read().keys().filter(|path| path.starts_with(&dir)).cloned().collect();
        inside.iter().try_for_each(|path| self.check(path))
    }

    /// Fails as unknown if a task has changed `path`.
    pub fn check(&self, path: &Path) -> Result<()> {
        let changed = self.0.read();
        if changed.is_empty() {
            return Ok(());
        }
        let path = files::absolute(path);
        let covers = |above: &Path| match changed.get(above) {
            Some(Extent::File) => above == path,
            Some(Extent::Tree) => true,
            Some(Extent::NewFilesInTree) => !files::exists(&path),
            None => false,
        };
        // A directory that our disk lacks is there once a task has put a file in it.
        let is_made =
            || changed.range(path.clone()..).next().is_some_and(|(inner, _)| inner.starts_with(&path));
        if path.ancestors().any(covers) || (is_made() && !files::exists(&path)) {
            let what = format!("what a task leaves at {} on localhost", path.display()).into();
            return Err(Error::unknown(vec![Input::Volatile { what }]));
        }
        Ok(())
    }
}
