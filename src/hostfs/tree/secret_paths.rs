//! Paths that were made from secrets. A path is rebuilt as it is resolved, so it keeps no mark.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::Tree;
use crate::secrets::Secrets;

impl Tree {
    pub fn note_secret_in_path(&mut self, part: &str) {
        let part = part.trim_matches('/');
        if !part.is_empty() && !self.secrets_in_paths.contains(part) {
            Arc::make_mut(&mut self.secrets_in_paths).insert(part.into());
        }
    }

    /// Gives each path a name without its secrets. Those that would look alike are numbered.
    pub fn path_hider(&self) -> impl FnMut(&Arc<str>) -> Arc<str> + use<> {
        let (secrets, mut taken) = (Secrets::default(), BTreeSet::new());
        self.secrets_in_paths.iter().for_each(|part| secrets.add(part));
        move |path| match secrets.hide(path) {
            hidden if *hidden == **path => path.clone(),
            hidden => {
                let numbered = (2..).map(|number| format!("{hidden} {number}"));
                let mut names = std::iter::once(hidden.to_string()).chain(numbered);
                names.find(|name| taken.insert(name.clone())).unwrap_or_default().into()
            }
        }
    }
}
