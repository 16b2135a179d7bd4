//! The files that tasks change on `localhost`. Ansible would read them back changed, and our disk has no such change.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};

use parking_lot::{Mutex, RwLock};

use crate::input::files;
use crate::value::{Error, Input, Result};

#[derive(Default)]
pub struct ChangedFiles {
    paths: RwLock<BTreeMap<PathBuf, Extent>>,
    /// The same. Each task adds them all again, and texts are far quicker to find than paths.
    added: Mutex<foldhash::HashMap<Box<str>, Extent>>,
    has_run_command: AtomicBool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Extent {
    File,
    Tree,
    /// A directory that also holds the project, whose own files are taken to stay as they are.
    NewFilesInTree,
}

impl ChangedFiles {
    pub fn add(&self, path: &str, extent: Extent) {
        let mut added = self.added.lock();
        if added.get(path) != Some(&extent) {
            added.insert(path.into(), extent);
            self.paths.write().insert(path.into(), extent);
        }
    }

    pub fn note_command(&self) {
        self.has_run_command.store(true, Ordering::Relaxed);
    }

    /// Fails as unknown for a file that we lack, if a task on localhost may have made it in one of `places`.
    /// Hardly any command makes one of the project's templates.
    pub fn check_missing(
        &self,
        subdir: &str,
        name: &str,
        mut places: impl Iterator<Item = PathBuf>,
    ) -> Result<()> {
        places.try_for_each(|path| self.check(&path))?;
        if !self.has_run_command.load(Ordering::Relaxed) || (subdir == "templates" && !name.starts_with('/'))
        {
            return Ok(());
        }
        let what = format!("what a command may leave at {name} on localhost").into();
        Err(Error::unknown(vec![Input::Volatile { what }]))
    }

    /// Fails as unknown if a task has changed anything in `dir`.
    pub fn check_inside(&self, dir: &Path) -> Result<()> {
        let dir = files::absolute(dir);
        let inside: Vec<_> =
            self.paths.read().keys().filter(|path| path.starts_with(&dir)).cloned().collect();
        inside.iter().try_for_each(|path| self.check(path))
    }

    /// Fails as unknown if a task has changed `path`.
    pub fn check(&self, path: &Path) -> Result<()> {
        let changed = self.paths.read();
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
