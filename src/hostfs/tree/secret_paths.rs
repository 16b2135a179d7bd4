//! Paths that were made from secrets. A path is rebuilt as it is resolved, so it keeps no mark.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::Tree;
use crate::secrets::signs;
use crate::value::Text;
use crate::value::secret::Mark;

impl Tree {
    pub fn with_marks(&self, path: &Arc<str>) -> Text {
        let (noted, in_urls) = (self.secrets_in_paths.find(path), signs::url_passwords(path.as_bytes()));
        let path = Text::from(path.clone());
        path.with_mark(Mark::union(path.expose().as_bytes(), noted, in_urls)).unwrap_or(path)
    }

    /// Gives each path a name without its secrets. Those that would look alike are numbered.
    pub fn path_hider(&self) -> impl FnMut(&Arc<str>) -> Arc<str> {
        let mut taken = BTreeSet::new();
        move |path| match self.with_marks(path).shown() {
            hidden if hidden == *path => hidden,
            hidden => {
                let numbered = (2..).map(|number| format!("{hidden} {number}"));
                let mut names = std::iter::once(hidden.to_string()).chain(numbered);
                names.find(|name| taken.insert(name.clone())).unwrap_or_default().into()
            }
        }
    }
}
