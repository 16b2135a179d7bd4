//! The tasks and roles that a playbook names, found by reading it and not by running it.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use indexmap::IndexSet;

use super::plan::locate;
use crate::data::node::{Node, Vars};
use crate::diagnostic::source::{SourceFile, Span};
use crate::input::files;
use crate::jinja::observer::file_key;
use crate::modules::{ModuleKind, module_named};
use crate::playbook::{Catalog, EntryPoints, Item, PlaybookEntry, Task, TaskId};
use crate::value::Result;
use crate::vars::{Layer, Level, VarStore};

pub struct WrittenTask {
    pub role: Option<Arc<str>>,
    pub task: Arc<Task>,
    pub id: TaskId,
}

/// Files that cannot be parsed, and names that are templates, are passed over: a run reports those that it needs.
pub struct Written<'a> {
    var_store: &'a VarStore,
    catalog: Catalog,
    playbook_dir: PathBuf,
    files: IndexSet<PathBuf>,
    /// The name of each role, by its directory.
    pub roles: BTreeMap<PathBuf, Arc<str>>,
    /// Without includes, imports and `meta`, which only lead to other tasks.
    pub tasks: Vec<WrittenTask>,
}

impl<'a> Written<'a> {
    pub fn new(var_store: &'a VarStore, playbook_dir: &Path) -> Self {
        let config = &var_store.settings().config;
        let catalog = Catalog::new(var_store.loader().clone(), config.hash_behaviour, config.behaviours);
        let (files, roles, tasks) = Default::default();
        Self { var_store, catalog, playbook_dir: playbook_dir.into(), files, roles, tasks }
    }

    pub fn add_playbook(&mut self, path: &Path) {
        if !self.files.insert(file_key(path)) {
            return;
        }
        for entry in self.catalog.playbook(path).unwrap_or_default() {
            self.playbook_dir = path.parent().unwrap_or(path).into();
            match entry {
                PlaybookEntry::Play(play) => {
                    play.roles.iter().for_each(|role| self.add_named_role(&role.name, None));
                    let parts = [&play.pre_tasks, &play.tasks, &play.post_tasks, &play.handlers];
                    parts.into_iter().for_each(|items| self.add_items(items, None));
                }
                PlaybookEntry::Import(import) => {
                    let config = &self.var_store.settings().config;
                    let path =
                        import.path.as_str().map(|name| locate::playbook(name, &self.playbook_dir, config));
                    path.iter().for_each(|path| self.add_playbook(path));
                }
            }
        }
    }

    /// All its files of tasks and handlers, since any may be included by a computed name.
    pub fn add_role(&mut self, dir: &Path) {
        let name: Arc<str> = files::absolute(dir).file_name().unwrap_or_default().to_string_lossy().into();
        if self.roles.insert(file_key(dir), name.clone()).is_some() {
            return;
        }
        for part in ["tasks", "handlers"] {
            let is_yaml = |path: &PathBuf| path.extension().is_none_or(|it| it == "yml" || it == "yaml");
            for path in files_under(&dir.join(part)).into_iter().filter(is_yaml) {
                self.add_task_file(&path, Some(&name), part == "handlers");
            }
        }
        let role = self.catalog.role(dir, &EntryPoints::default(), &nowhere());
        role.iter()
            .flat_map(|role| &role.dependencies)
            .for_each(|other| self.add_named_role(&other.name, dir.parent()));
    }

    pub fn add_task_file(&mut self, path: &Path, role: Option<&Arc<str>>, are_handlers: bool) {
        if self.files.insert(file_key(path)) {
            self.catalog.items(path, are_handlers).iter().for_each(|items| self.add_items(items, role));
        }
    }

    fn add_named_role(&mut self, name: &Node, beside: Option<&Path>) {
        let config = &self.var_store.settings().config;
        if let Some(Ok(found)) =
            name.as_str().map(|name| locate::role(name, &[], beside, &self.playbook_dir, config))
        {
            self.add_role(&found.dir);
        }
    }

    fn add_items(&mut self, items: &[Item], role: Option<&Arc<str>>) {
        for item in items {
            match item {
                Item::Block(block) => [&block.body, &block.rescue, &block.always]
                    .into_iter()
                    .for_each(|it| self.add_items(it, role)),
                Item::Task(task) => self.add_task(task, role),
            }
        }
    }

    fn add_task(&mut self, task: &Arc<Task>, role: Option<&Arc<str>>) {
        let (action, module) = (&task.action, module_named(task.action.name()));
        match module.kind {
            ModuleKind::Meta => {}
            ModuleKind::Import | ModuleKind::IncludeRole | ModuleKind::IncludeTasks => {
                let role_name = action.named.get("name").or_else(|| action.named.get("role"));
                role_name.into_iter().for_each(|name| self.add_named_role(name, None));
                let file =
                    action.raw.as_ref().or_else(|| action.named.get("file")).and_then(|it| it.as_str());
                let dirs = [task.span.file().path().parent(), Some(&self.playbook_dir)];
                let found = file.and_then(|file| {
                    dirs.into_iter().flatten().map(|dir| dir.join(file)).find(|it| files::is_file(it))
                });
                found
                    .iter()
                    .filter(|_| role.is_none())
                    .for_each(|path| self.add_task_file(path, None, false));
            }
            _ => self.tasks.push(WrittenTask {
                role: role.cloned(),
                id: TaskId::of(task, role.map(|it| &**it)),
                task: task.clone(),
            }),
        }
    }

    /// What a role's tasks see besides the host's variables. `role` is its name or its directory.
    pub fn role_layers(&self, role: &str) -> Result<[Arc<Layer>; 3]> {
        let dir = locate::role(role, &[], None, &self.playbook_dir, &self.var_store.settings().config)?.dir;
        let role = self.catalog.role(&dir, &EntryPoints::default(), &nowhere())?;
        let (path, name) = (
            role.real_dir.to_string_lossy(),
            role.real_dir.file_name().unwrap_or_default().to_string_lossy(),
        );
        let text = |text: &str| Node::computed(text, &nowhere());
        let search_path = Node::computed(crate::value::Value::list([&*path]), &nowhere());
        let special =
            [("role_path", text(&path)), ("role_name", text(&name)), ("ansible_search_path", search_path)];
        let special: Vars = special.into_iter().map(|(name, node)| (name.into(), node)).collect();
        Ok([
            (Level::RoleDefaults, role.defaults.clone()),
            (Level::RoleVars, role.vars.clone()),
            (Level::Magic, special),
        ]
        .map(|(level, vars)| Layer::new(level, vars)))
    }
}

/// Sorted, and without hidden ones. It reads the built-in playbook's files too.
pub fn files_under(dir: &Path) -> Vec<PathBuf> {
    let is_shown =
        |path: &PathBuf| !path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
    let entries = files::list(dir).unwrap_or_default().into_iter().filter(is_shown);
    // A link to a directory could lead in a circle.
    let within = |path: PathBuf| match files::is_dir(&path) {
        true if files::is_link(&path) => Vec::new(),
        true => files_under(&path),
        false => vec![path],
    };
    entries.flat_map(within).collect()
}

fn nowhere() -> Span {
    SourceFile::new("<command line>", "").whole()
}
