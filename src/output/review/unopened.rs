//! What a render assumed of the vaults that it did not open, and what tells whether they have changed.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::input::files;
use crate::input::sealed::Met;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Unopened {
    /// The digest of what is encrypted in each file, by its path from the playbook's directory.
    pub files: BTreeMap<Arc<str>, Arc<str>>,
    #[serde(rename = "assumed-to-define")]
    pub names: BTreeSet<Arc<str>>,
}

impl Unopened {
    pub fn of(met: Met, playbook: &Path) -> Self {
        let dir = files::absolute(playbook.parent().unwrap_or(playbook));
        let from_playbook = |path: &Path| {
            let (up, rest) =
                dir.ancestors().enumerate().find_map(|(up, it)| Some((up, path.strip_prefix(it).ok()?)))?;
            Some(format!("{}{}", "../".repeat(up), rest.display()).into())
        };
        let files =
            met.files.iter().filter_map(|(path, digest)| Some((from_playbook(path)?, (**digest).into())));
        Self { files: files.collect(), names: met.names }
    }

    pub fn is_empty(&self) -> bool {
        self.files.is_empty()
    }

    /// Adds what `other` has met and this has not, as a run of fewer hosts may not.
    pub fn fill_from(&mut self, other: &Self) {
        other
            .files
            .iter()
            .for_each(|(path, digest)| _ = self.files.entry(path.clone()).or_insert(digest.clone()));
        self.names.extend(other.names.iter().cloned());
    }
}
