//! Finds the plugins beside a playbook's imports and in its roles before any task runs.
//!
//! Ansible loads all of these when it reads the playbook, so the first play may use a filter of a role
//! that only the last play names. Faults are passed over here, and reported when their play is reached.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::plan::locate;
use crate::data::node::Node;
use crate::input::{collections, files};
use crate::playbook::{Catalog, EntryPoints, Item, PlaybookEntry};
use crate::value::Result;
use crate::vars::VarStore;

pub fn add_plugin_dirs(playbook: &Path, catalog: &Catalog, var_store: &VarStore) -> Result<()> {
    let mut search = Search { catalog, var_store, seen: HashSet::new(), dirs: Vec::new() };
    search.playbook(playbook);
    search.dirs.iter().try_for_each(|dir| var_store.settings().plugins.add_directory(dir))
}

struct Search<'a> {
    catalog: &'a Catalog,
    var_store: &'a VarStore,
    seen: HashSet<PathBuf>,
    dirs: Vec<PathBuf>,
}

impl Search<'_> {
    fn playbook(&mut self, path: &Path) {
        if !self.seen.insert(files::absolute(path)) {
            return;
        }
        let dir = path.parent().unwrap_or(Path::new(""));
        self.dirs.push(dir.into());
        for entry in self.catalog.playbook(path).unwrap_or_default() {
            match entry {
                PlaybookEntry::Import(import) => {
                    if let Some(name) = plain_text(&import.path) {
                        self.playbook(&locate::playbook(name, dir, &self.var_store.settings().config));
                    }
                }
                PlaybookEntry::Play(play) => {
                    let own = collections::owner_of(dir).map(Arc::from);
                    let collections: Vec<_> =
                        own.into_iter().chain(play.keywords.collections.clone()).collect();
                    play.roles.iter().for_each(|entry| self.role(&entry.name, &collections, None, dir));
                    for items in [&play.pre_tasks, &play.tasks, &play.post_tasks] {
                        self.imported_roles(items, &collections, dir);
                    }
                }
            }
        }
    }

    fn role(&mut self, name: &Node, collections: &[Arc<str>], beside: Option<&Path>, playbook_dir: &Path) {
        let config = &self.var_store.settings().config;
        let found = plain_text(name)
            .and_then(|name| locate::role(name, collections, beside, playbook_dir, config).ok());
        let Some(found) = found.filter(|found| self.seen.insert(files::absolute(&found.dir))) else { return };
        // A role in a collection has no plugins of its own.
        self.dirs.extend(found.collection.is_none().then(|| found.dir.clone()));
        let Ok(role) = self.catalog.role(&found.dir, &EntryPoints::default(), &name.span) else { return };
        let own: Vec<_> = found.collection.iter().chain(&role.collections).cloned().collect();
        role.dependencies
            .iter()
            .for_each(|entry| self.role(&entry.name, &own, role.dir.parent(), playbook_dir));
        if let Some(items) = role.tasks.as_ref().and_then(|file| self.catalog.items(file, false).ok()) {
            self.imported_roles(&items, &own, playbook_dir);
        }
    }

    fn imported_roles(&mut self, items: &[Item], collections: &[Arc<str>], playbook_dir: &Path) {
        for item in items {
            match item {
                Item::Block(block) => {
                    for items in [&block.body, &block.rescue, &block.always] {
                        self.imported_roles(items, collections, playbook_dir);
                    }
                }
                Item::Task(task) if task.action.name() == "import_role" => {
                    if let Some(name) = task.action.named.get("name") {
                        self.role(name, collections, None, playbook_dir);
                    }
                }
                Item::Task(_) => {}
            }
        }
    }
}

fn plain_text(node: &Node) -> Option<&str> {
    node.constant()?.as_str()
}
