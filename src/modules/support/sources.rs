//! Where a task's `src` files are, looked for once for all its hosts.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use foldhash::HashMap;
use parking_lot::RwLock;

use crate::diagnostic::{Code, Diagnostic};
use crate::input::localhost_changes::ChangedFiles;
use crate::jinja::library::lookups::{find_unchanged, places};
use crate::value::Result;

pub struct Sources<'a> {
    search_path: &'a [PathBuf],
    changed: &'a ChangedFiles,
    found: RwLock<HashMap<Box<str>, Found>>,
}

/// The subdirectory that a name was looked for in, and where it is.
type Found = (&'static str, Arc<Path>);

impl<'a> Sources<'a> {
    pub fn new(search_path: &'a [PathBuf], changed: &'a ChangedFiles) -> Self {
        Self { search_path, changed, found: RwLock::default() }
    }

    pub fn find(&self, subdir: &'static str, name: &str) -> Result<Arc<Path>> {
        if let Some((_, path)) = self.found.read().get(name).filter(|(within, _)| *within == subdir) {
            return Ok(path.clone());
        }
        let Some(path) = find_unchanged(self.search_path, subdir, name, self.changed)?.map(Arc::<Path>::from)
        else {
            self.changed.check_missing(subdir, name, places(self.search_path, subdir, name))?;
            let searched =
                format!("it was looked for in `{subdir}/` of the role and of the playbook, and beside them");
            let missing = Diagnostic::error(Code::MissingFile, format!("Could not find or access '{name}'"));
            return Err(missing.note(searched).into());
        };
        self.found.write().insert(name.into(), (subdir, path.clone()));
        Ok(path)
    }
}
