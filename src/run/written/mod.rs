//! The tasks and roles that a playbook names, found by reading it and not by running it.

mod includes;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use super::plan::locate::wildcard;

use super::plan::locate;
use crate::data::node::{Node, Vars};
use crate::diagnostic::source::{SourceFile, Span};
use crate::input::files;
use crate::jinja::observer::{Observations, Place, file_key, place};
use crate::modules::{ModuleKind, module_named};
use crate::playbook::{Catalog, EntryPoints, Item, Keywords, PlaybookEntry, RoleEntry, Task, TaskId};
use crate::value::{Error, Result};
use crate::vars::{Layer, Level, VarStore};

/// A play by where it starts, or a file or a role by its path.
pub type Unit = Place;

pub fn unit_of(path: &Path) -> Unit {
    (file_key(path), 0)
}

pub struct WrittenTask {
    pub task: Arc<Task>,
    pub id: TaskId,
    pub within: Within,
}

/// What encloses a task in its own file.
#[derive(Clone, Default)]
pub struct Within {
    pub unit: Unit,
    /// Its name and directory.
    pub role: Option<(Arc<str>, PathBuf)>,
    pub playbook_dir: PathBuf,
    /// Those of the blocks, and then the task's own.
    pub when: Vec<Arc<Node>>,
    pub is_handler: bool,
    /// By `ignore_errors` or a `rescue`.
    pub may_fail: bool,
    collections: Vec<Arc<str>>,
}

/// One unit may lead to another.
pub struct Link {
    pub from: Unit,
    pub to: Unit,
    pub when: Vec<Arc<Node>>,
    /// The task that includes or imports, if one does.
    pub task: Option<Arc<Task>>,
    /// A name that is a template, and what its expression would have to give.
    pub choice: Option<(Arc<Node>, String)>,
}

pub struct Written<'a> {
    var_store: &'a VarStore,
    catalog: Catalog,
    playbook_dir: PathBuf,
    files: BTreeSet<(PathBuf, bool)>,
    /// The name of each role, by its directory.
    pub roles: BTreeMap<PathBuf, Arc<str>>,
    pub plays: Vec<Unit>,
    pub tasks: Vec<WrittenTask>,
    /// Those of plays, imports, blocks and entries of `roles`. A role's parameters are among its `vars`.
    pub keywords: Vec<(Within, Keywords)>,
    pub links: Vec<Link>,
    /// The units that lead to something which cannot be found or read.
    pub open: BTreeSet<Unit>,
    /// Each file that does not load, and each name of a file that is not there.
    pub faults: Vec<(Unit, Error)>,
    pub has_missing_roles: bool,
}

impl<'a> Written<'a> {
    pub fn new(var_store: &'a VarStore, playbook_dir: &Path) -> Self {
        let config = &var_store.settings().config;
        let catalog = Catalog::new(var_store.loader().clone(), config.hash_behaviour, config.behaviours);
        let (files, roles, plays, tasks, keywords, links, open, faults, has_missing_roles) =
            Default::default();
        Self {
            var_store,
            catalog,
            playbook_dir: playbook_dir.into(),
            files,
            roles,
            plays,
            tasks,
            keywords,
            links,
            open,
            faults,
            has_missing_roles,
        }
    }

    /// `seen` adds the roles and files that a run came to by computed names.
    pub fn of(var_store: &'a VarStore, playbooks: &[PathBuf], seen: &Observations) -> Self {
        let mut written =
            Self::new(var_store, playbooks.first().and_then(|it| it.parent()).unwrap_or(Path::new("")));
        playbooks.iter().for_each(|playbook| written.add_playbook(playbook, &[]));
        written.add_seen(seen);
        written
    }

    /// Without includes, imports and `meta`, which only lead to other tasks.
    pub fn working_tasks(&self) -> impl Iterator<Item = &WrittenTask> {
        self.tasks.iter().filter(|it| {
            let kind = module_named(it.task.action.name()).kind;
            !matches!(
                kind,
                ModuleKind::Meta | ModuleKind::Import | ModuleKind::IncludeRole | ModuleKind::IncludeTasks
            )
        })
    }

    fn add_seen(&mut self, seen: &Observations) {
        let within = Within { playbook_dir: self.playbook_dir.clone(), ..Within::default() };
        seen.role_dirs.iter().for_each(|dir| self.add_role(dir, &within));
        for path in seen.tasks.iter().map(|task| task.file().path()).collect::<BTreeSet<_>>() {
            if !self.files.contains(&(file_key(path), true)) {
                self.add_task_file(path, &within);
            }
        }
    }

    fn add_playbook(&mut self, path: &Path, when: &[Arc<Node>]) {
        if !self.files.insert((file_key(path), false)) {
            return;
        }
        let playbook_dir = path.parent().unwrap_or(path);
        for entry in self.catalog.playbook(path).unwrap_or_default() {
            let mut within = Within {
                unit: unit_of(path),
                playbook_dir: playbook_dir.into(),
                when: when.into(),
                ..Within::default()
            };
            match entry {
                PlaybookEntry::Play(play) => {
                    (within.unit, within.collections) =
                        (place(&play.span), play.keywords.collections.clone());
                    self.plays.push(within.unit.clone());
                    let mut keywords = play.keywords.clone();
                    let prompts = play
                        .prompts
                        .iter()
                        .filter_map(|it| Some((it.name.as_str()?.into(), it.name.clone())));
                    Arc::make_mut(&mut keywords.vars).extend(prompts);
                    self.keywords.push((within.clone(), keywords));
                    play.roles.iter().for_each(|role| self.add_role_entry(role, &within));
                    [&play.pre_tasks, &play.tasks, &play.post_tasks]
                        .into_iter()
                        .for_each(|items| self.add_items(items, &within));
                    self.add_items(&play.handlers, &Within { is_handler: true, ..within });
                }
                PlaybookEntry::Import(import) => {
                    self.keywords.push((within, import.keywords.clone()));
                    let config = &self.var_store.settings().config;
                    let path = import.path.as_str().map(|name| locate::playbook(name, playbook_dir, config));
                    path.iter()
                        .for_each(|path| self.add_playbook(path, &[when, &import.keywords.when].concat()));
                }
            }
        }
    }

    fn add_role_entry(&mut self, entry: &RoleEntry, outer: &Within) {
        let within = outer.inside(&entry.keywords);
        let mut keywords = entry.keywords.clone();
        Arc::make_mut(&mut keywords.vars).extend(entry.parameters.clone());
        self.keywords.push((within.clone(), keywords));
        self.follow_role(&entry.name, None, &within);
    }

    /// All its files of tasks and handlers, since any may be included by a computed name.
    fn add_role(&mut self, dir: &Path, outer: &Within) {
        let name: Arc<str> = files::absolute(dir).file_name().unwrap_or_default().to_string_lossy().into();
        if self.roles.insert(file_key(dir), name.clone()).is_some() {
            return;
        }
        let role = self.catalog.role(dir, &EntryPoints::default(), &nowhere());
        let within = Within {
            unit: unit_of(dir),
            role: Some((name, file_key(dir))),
            playbook_dir: outer.playbook_dir.clone(),
            collections: role
                .iter()
                .flat_map(|it| &it.collections)
                .chain(&outer.collections)
                .cloned()
                .collect(),
            ..Within::default()
        };
        for part in ["handlers", "tasks"] {
            let within = Within { is_handler: part == "handlers", ..within.clone() };
            for path in task_files(&dir.join(part)) {
                self.add_task_file(&path, &within);
                if within.is_handler {
                    self.link(&within, &path, None, None);
                }
            }
        }
        match role {
            Ok(role) => role.dependencies.iter().for_each(|other| self.add_role_entry(other, &within)),
            Err(error) => self.note_fault(&within.unit, error),
        }
    }

    fn add_task_file(&mut self, path: &Path, outer: &Within) {
        if self.files.insert((file_key(path), outer.is_handler)) {
            let within = Within { unit: unit_of(path), when: Vec::new(), ..outer.clone() };
            match self.catalog.items(path, outer.is_handler) {
                Ok(items) => self.add_items(&items, &within),
                Err(error) => self.note_fault(&within.unit, error),
            }
        }
    }

    fn add_items(&mut self, items: &[Item], outer: &Within) {
        for item in items {
            match item {
                Item::Block(block) => {
                    let within = outer.inside(&block.keywords);
                    self.keywords.push((within.clone(), block.keywords.clone()));
                    self.add_items(
                        &block.body,
                        &Within { may_fail: within.may_fail || !block.rescue.is_empty(), ..within.clone() },
                    );
                    [&block.rescue, &block.always]
                        .into_iter()
                        .for_each(|items| self.add_items(items, &within));
                }
                Item::Task(task) => {
                    let mut within = outer.inside(&task.keywords);
                    within.may_fail |= task.failed_when.iter().any(is_false);
                    let id = TaskId::of(task, within.role.as_ref().map(|(name, _)| &**name));
                    self.tasks.push(WrittenTask { task: task.clone(), id, within: within.clone() });
                    self.follow(task, &within);
                }
            }
        }
    }

    fn link(
        &mut self,
        from: &Within,
        to: &Path,
        task: Option<&Arc<Task>>,
        choice: Option<(Arc<Node>, String)>,
    ) {
        self.links.push(Link {
            from: from.unit.clone(),
            to: unit_of(to),
            when: from.when.clone(),
            task: task.cloned(),
            choice,
        });
    }

    fn note_fault(&mut self, unit: &Unit, error: Error) {
        self.open.insert(unit.clone());
        self.faults.push((unit.clone(), error));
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

fn is_false(node: &Arc<Node>) -> bool {
    node.constant().and_then(|it| it.as_ansible_boolean()) == Some(false)
}

impl Within {
    fn inside(&self, keywords: &Keywords) -> Self {
        Self {
            when: [&self.when[..], &keywords.when].concat(),
            may_fail: self.may_fail || keywords.ignore_errors.as_ref().is_some_and(|it| !is_false(it)),
            collections: [&keywords.collections[..], &self.collections].concat(),
            ..self.clone()
        }
    }

    pub fn role_dir(&self) -> Option<&Path> {
        self.role.as_ref().map(|(_, dir)| &**dir)
    }
}

fn task_files(dir: &Path) -> Vec<PathBuf> {
    let is_yaml = |path: &PathBuf| path.extension().is_none_or(|it| it == "yml" || it == "yaml");
    files_under(dir).into_iter().filter(is_yaml).collect()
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
