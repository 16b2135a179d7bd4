//! Parses each file of tasks and each role once.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use parking_lot::Mutex;

use super::task::Parser;
use super::{EntryPoints, Item, PlaybookEntry, Role, Task, play};
use crate::data::merge::HashBehaviour;
use crate::data::node::{Node, Vars};
use crate::diagnostic::source::{SourceFile, Span};
use crate::input::ansible_version::Behaviours;
use crate::input::collections::ANY_ROLE_DEFAULT;
use crate::input::files;
use crate::input::loader::Loader;
use crate::playbook::own_content::{OwnRole, bare};
use crate::value::Result;

type Cache<K, V> = Mutex<HashMap<K, Arc<V>>>;

pub struct Catalog {
    pub(super) loader: Arc<Loader>,
    pub(super) hash_behaviour: HashBehaviour,
    pub behaviours: Behaviours,
    items: Cache<(PathBuf, bool), [Item]>,
    roles: Cache<(PathBuf, EntryPoints), Role>,
}

impl Catalog {
    pub fn new(loader: Arc<Loader>, hash_behaviour: HashBehaviour, behaviours: Behaviours) -> Self {
        Self { loader, hash_behaviour, behaviours, items: Mutex::default(), roles: Mutex::default() }
    }

    /// A role's `tasks` directory stands for a playbook that runs the role on every host.
    pub fn playbook(&self, path: &Path) -> Result<Vec<PlaybookEntry>> {
        if let Some(role) = OwnRole::of_tasks(path) {
            let text =
                format!("- {{hosts: all, become: true, roles: [{}]}}", serde_json::Value::from(role.name()));
            return play::playbook(&*self.loader.parse(&SourceFile::new(path, text))?, self.behaviours);
        }
        play::playbook(&*self.loader.data(path)?, self.behaviours)
    }

    /// A file of tasks or of handlers.
    pub fn items(&self, path: &Path, handlers: bool) -> Result<Arc<[Item]>> {
        cached(&self.items, (path.into(), handlers), || {
            Ok(Parser { behaviours: self.behaviours, handlers }.items(&*self.loader.data(path)?)?.into())
        })
    }

    /// A role that has nothing but `task`, and may define any name that starts with its own. `dir` need not exist.
    pub fn stand_in_role(&self, dir: &Path, task: Arc<Task>) -> Arc<Role> {
        let name = dir.file_name().unwrap_or_default().to_string_lossy();
        let names = [
            ANY_ROLE_DEFAULT.into(),
            format!("{}_*", bare(name.rsplit('.').next().unwrap_or_default())).into(),
        ];
        let defaults = Vars::from_iter(names.map(|name| (name, Node::computed(true, &task.span))));
        let mut items = self.items.lock();
        let file = dir.join(format!("tasks/stand-in-{}", items.len()));
        items.insert((file.clone(), false), [Item::Task(task)].into());
        Arc::new(Role {
            dir: dir.into(),
            real_dir: files::absolute(dir),
            tasks: Some(file),
            defaults,
            ..Role::default()
        })
    }

    /// `named` is the place that asked for the role.
    pub fn role(&self, dir: &Path, from: &EntryPoints, named: &Span) -> Result<Arc<Role>> {
        cached(&self.roles, (dir.into(), from.clone()), || Role::read(dir, from, named, self).map(Arc::new))
    }
}

fn cached<K: std::hash::Hash + Eq, V: ?Sized>(
    cache: &Cache<K, V>,
    key: K,
    make: impl FnOnce() -> Result<Arc<V>>,
) -> Result<Arc<V>> {
    if let Some(found) = cache.lock().get(&key) {
        return Ok(found.clone());
    }
    let made = make()?;
    cache.lock().insert(key, made.clone());
    Ok(made)
}
