//! The work tree as it was at a git revision. The real one and its index are only read.
//!
//! A private directory holds a copy. There, a link to its own place in the work tree *lends* what both sides share:
//! the files that have not changed, and those that git ignores.

mod export;
mod git;

use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use parking_lot::RwLock;
use tempfile::TempDir;

use crate::limits;
use crate::value::{Error, Result};

pub struct Revision {
    pub work_tree: PathBuf,
    pub copy: PathBuf,
    /// The files that were added, changed or removed since.
    pub changed: Vec<PathBuf>,
    places: RwLock<foldhash::HashMap<PathBuf, Place>>,
}

/// Where a path leads at the revision.
#[derive(Clone)]
pub struct Place {
    /// Through no link.
    pub real: PathBuf,
    pub on_disk: PathBuf,
    has_met_work_tree: bool,
}

impl Revision {
    /// Of the repository that holds the working directory. The copy lasts as long as the `TempDir`.
    pub fn check_out(name: &str) -> Result<(Arc<Self>, TempDir)> {
        let (repository, commit) = git::Repository::with_commit(name)?;
        // git's filters may decrypt what they check out.
        let mut private = tempfile::Builder::new();
        private.prefix("noderender-").permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
        let scratch =
            private.tempdir().map_err(|error| Error::io("create", &std::env::temp_dir(), &error))?;
        let (work_tree, copy) = (repository.dir.clone(), scratch.path().join("copy"));
        let mut this = Self { work_tree, copy, changed: Vec::new(), places: RwLock::default() };
        this.export(&repository, &commit)?;
        Ok((Arc::new(this), scratch))
    }

    /// `None` for a path that has nothing to do with the work tree.
    pub fn locate(&self, path: &Path, follow: bool) -> Option<Place> {
        Some(self.walk(&std::path::absolute(path).ok()?, follow, 0)).filter(|place| place.has_met_work_tree)
    }

    /// Follows links as the system would if the copy lay in the work tree's place.
    fn walk(&self, path: &Path, follow: bool, links: usize) -> Place {
        if follow && let Some(known) = self.places.read().get(path) {
            return known.clone();
        }
        let (Some(parent), Some(last)) = (path.parent(), path.components().next_back()) else {
            let has_met_work_tree = path == self.work_tree;
            let on_disk = if has_met_work_tree { &self.copy } else { path };
            return Place { real: path.into(), on_disk: on_disk.into(), has_met_work_tree };
        };
        let above = self.walk(parent, true, links);
        let mut place = Place { real: above.real.join(last), on_disk: above.on_disk.join(last), ..above };
        if place.real == self.work_tree {
            (place.on_disk, place.has_met_work_tree) = (self.copy.clone(), true);
        }
        let mut target = place.on_disk.read_link().ok();
        if target.as_ref() == Some(&place.real) && place.on_disk != place.real {
            (place.on_disk, target) = (place.real.clone(), place.real.read_link().ok());
        }
        let next = match target {
            Some(target) if follow => Some(above.real.join(target)),
            _ if last == Component::ParentDir && above.on_disk.is_dir() => {
                Some(above.real.parent().unwrap_or(&above.real).into())
            }
            _ => None,
        };
        if let Some(next) = next.filter(|_| links < limits::DIRECTORY_DEPTH) {
            let end = self.walk(&next, true, links + 1);
            place = Place { has_met_work_tree: place.has_met_work_tree || end.has_met_work_tree, ..end };
        }
        if follow {
            self.places.write().insert(path.into(), place.clone());
        }
        place
    }
}
