//! One host's files: what tasks have done, over what the host held before.

mod assumed;
mod base;
mod draft;
mod entry;
pub mod history;
pub mod journal;
mod path_map;
mod review;
pub mod rollout;
mod secret_paths;
mod view;
mod watch;

use std::path::PathBuf;
use std::sync::Arc;

pub use base::Base;
pub use entry::{ATTRIBUTE_NAMES, Attributes, Condition, Entry, Kind, TaskOrigin};
pub use path_map::PathMap;
pub use view::{Found, Shape, join, parent};
pub use watch::TreeChange;

use crate::hostfs::store::Content;
use crate::hostfs::system::System;
use crate::secrets::SecretNames;
use crate::value::{InputSet, Result, Text};

/// What a run produces.
#[derive(Default)]
pub struct Rendered {
    /// Every host that the run covered, also those without files: a deploy cleans them.
    pub hosts: Vec<Tree>,
    pub rollout: rollout::Rollout,
    /// The manifest names tasks and templates from this file's directory.
    pub playbook: PathBuf,
    /// Tags left tasks out, so a deploy must not remove what is missing.
    pub partial: bool,
    /// `--limit` left hosts out, and with them what their tasks write on others.
    pub limited: bool,
    /// The project's `name`.
    pub name: Option<Arc<str>>,
    /// The first inventory source.
    pub inventory: Option<PathBuf>,
}

#[derive(Clone)]
pub struct Tree {
    host: Arc<str>,
    /// The host whose task is delegated to this one, while that task runs.
    pub delegated_by: Option<Arc<str>>,
    base: Option<Arc<Base>>,
    /// Only on a host that is assumed.
    system: Option<Box<System>>,
    /// By absolute path, which has no dots and passes through no known link.
    entries: PathMap<Entry>,
    /// Paths that a module which is not run may have written.
    foreign: PathMap<Foreign>,
    /// Drafts of files whose path is not known either, by the path as the task wrote it.
    /// Also those of files that are gone, which a command may have read first.
    unplaced: PathMap<Entry>,
    /// How many tasks that we do not run have been on the host. Each may have read any file.
    readers: usize,
    /// Under `--limit`, the tasks with `run_once` or `delegate_to` that this host began, if they decide files.
    pub tasks_spanning_hosts: Vec<Arc<TaskOrigin>>,
    pub secrets_in_paths: SecretNames,
    journal: Arc<journal::Journal>,
    watch: Option<Box<watch::Watch>>,
}

#[derive(Clone, PartialEq)]
struct Foreign {
    recursive: bool,
    inputs: InputSet,
}

impl Tree {
    pub fn new(host: Arc<str>, base: Option<Arc<Base>>) -> Self {
        let system = base.as_ref().and_then(|base| base.assumed(&host)).cloned().map(Box::new);
        let base = base.filter(|base| base.has_directory());
        Self {
            host,
            delegated_by: None,
            base,
            system,
            entries: PathMap::default(),
            foreign: PathMap::default(),
            unplaced: PathMap::default(),
            readers: 0,
            tasks_spanning_hosts: Vec::new(),
            secrets_in_paths: SecretNames::default(),
            journal: Arc::default(),
            watch: None,
        }
    }

    pub fn host(&self) -> &Arc<str> {
        &self.host
    }

    /// What `change` gives, with all that it does undone. The journal that it sees has only its own steps.
    pub fn on_trial<T>(&mut self, change: impl FnOnce(&mut Self) -> T) -> T {
        // The paths are lent and not copied, or each trial would cost as much as the host has files.
        let (entries, foreign, unplaced) =
            (self.entries.begin_trial(), self.foreign.begin_trial(), self.unplaced.begin_trial());
        let mut tried = Self { entries, foreign, unplaced, journal: Arc::default(), ..self.clone() };
        let outcome = change(&mut tried);
        self.entries.end_trial(tried.entries);
        self.foreign.end_trial(tried.foreign);
        self.unplaced.end_trial(tried.unplaced);
        outcome
    }

    /// The inputs of the running task as they are kept here, where one that names no host means this one.
    fn of_task(&self, inputs: &InputSet) -> InputSet {
        self.delegated_by.as_ref().map_or_else(|| inputs.clone(), |host| inputs.naming(host))
    }

    /// The reverse.
    fn for_task(&self, inputs: &InputSet) -> InputSet {
        if self.delegated_by.is_some() { inputs.naming(&self.host) } else { inputs.clone() }
    }

    /// Whether `--base` says what the host holds.
    pub fn has_base(&self) -> bool {
        self.base.is_some()
    }

    pub fn entries(&self) -> &PathMap<Entry> {
        &self.entries
    }

    pub fn entry_mut(&mut self, path: &str) -> Option<&mut Entry> {
        self.entries.get_mut(path)
    }

    pub fn entry_or(&mut self, path: &Arc<str>, fresh: impl FnOnce() -> Entry) -> &mut Entry {
        self.entries.get_or_insert(path, fresh)
    }

    /// Replaces what `path` held. The services that depend on it still do.
    pub fn put(&mut self, path: &Arc<str>, mut entry: Entry) {
        entry.readers_before = self.readers;
        let Some(held) = self.entries.get(path) else {
            self.entries.insert(path.clone(), entry);
            return;
        };
        entry.restarts.clone_from(&held.restarts);
        let is_same =
            |old: &Content| entry.content.as_ref().is_some_and(|new| new.same_bytes(old).unwrap_or(false));
        // The draft of an undecided path begins with what it held.
        let goes_on = entry.kind == Kind::Undecided
            || held.readers_before < self.readers && held.content.as_ref().is_some_and(is_same);
        if goes_on {
            entry.readers_before = held.readers_before;
        }
        if let Some(old) = self.entries.insert(path.clone(), entry).filter(|_| !goes_on) {
            self.keep_if_read(path, &old);
        }
    }

    /// Removes `path` and all that lies in it.
    pub fn remove(&mut self, path: &Arc<str>, task: &Arc<TaskOrigin>) {
        for (inner, old) in self.entries.remove_inside(path) {
            self.keep_if_read(&inner, &old);
        }
        self.foreign.remove_inside(path);
        self.foreign.remove(path);
        self.put(path, Entry::new(Kind::Removal, task));
    }

    /// For a directory that was removed and made again: what the base had in it must still go.
    pub fn remove_former_contents(&mut self, dir: &str, task: &Arc<TaskOrigin>) -> Result<()> {
        let Some(base) = self.base.clone() else { return Ok(()) };
        for name in base.names(&self.host, dir)? {
            self.put(&join(dir, name).into(), Entry::new(Kind::Removal, task));
        }
        Ok(())
    }

    /// Notes that a module which is not run may write `path`, or with `recursive` anything in it.
    pub fn mark_foreign(&mut self, path: &str, recursive: bool, inputs: &InputSet, task: &Arc<TaskOrigin>) {
        let Ok(path) = self.resolve(path, true) else { return };
        match self.entries.get(&path).map(|entry| entry.kind) {
            Some(Kind::File | Kind::Edit | Kind::Undecided) => self.mark_undecided(&path, inputs, task),
            Some(Kind::Removal) => drop(self.entries.remove(&path)),
            _ => {}
        }
        let recursive = recursive || self.foreign.get(&path).is_some_and(|earlier| earlier.recursive);
        let inputs = self.of_task(inputs);
        self.foreign.insert(path, Foreign { recursive, inputs });
    }

    /// The paths whose contents tasks have or may have changed, and whether that goes for all beneath.
    pub fn changed_paths(&self) -> impl Iterator<Item = (&str, bool)> {
        let own =
            self.entries.iter().filter(|(_, it)| !matches!(it.kind, Kind::Directory | Kind::Attributes));
        let own = own.map(|(path, it)| (&**path, matches!(it.kind, Kind::Removal | Kind::Link)));
        own.chain(self.foreign.iter().map(|(path, it)| (&**path, it.recursive)))
    }

    pub fn add_restart(&mut self, path: &str, service: &Text) {
        if let Some(Err(at)) = self.entries.get(path).map(|entry| entry.restarts.binary_search(service))
            && let Some(entry) = self.entries.get_mut(path)
        {
            entry.restarts.insert(at, service.clone());
        }
    }

    /// From now on only `inputs` could tell what `path` holds, until a task replaces it whole.
    pub fn mark_undecided(&mut self, path: &Arc<str>, inputs: &InputSet, task: &Arc<TaskOrigin>) {
        let earlier = self.entries.get(path).map(|entry| entry.inputs.clone()).unwrap_or_default();
        let inputs = earlier.union(&self.of_task(inputs));
        let draft = self.entries.get(path).and_then(Entry::opening_of_draft);
        let stated = self.entries.get(path).map(|it| it.attributes.keys().chain(&it.undecided_attributes));
        let undecided_attributes = stated.into_iter().flatten().cloned().collect();
        let names_if_directory =
            self.entries.get(path).map(|it| it.names_if_directory.clone()).unwrap_or_default();
        let undecided = Entry::new(Kind::Undecided, task);
        self.put(path, Entry { inputs, undecided_attributes, draft, names_if_directory, ..undecided });
    }

    /// If `path` is undecided, so are the attributes that its task states.
    pub fn mark_attributes_undecided(&mut self, path: &str, is_stated: impl Fn(&str) -> bool) {
        if self.entries.get(path).is_some_and(|entry| entry.kind == Kind::Undecided)
            && let Some(entry) = self.entries.get_mut(path)
        {
            entry
                .undecided_attributes
                .extend(ATTRIBUTE_NAMES.into_iter().filter(|name| is_stated(name)).map(Into::into));
        }
    }

    pub fn undecided(&self) -> impl Iterator<Item = (&Arc<str>, &Entry)> {
        self.entries.iter().filter(|(_, entry)| entry.kind == Kind::Undecided)
    }
}
