//! Every host's variables as they stand between two tasks.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, OnceLock};

use super::facts_file::Fact;
use super::footprint::Kinds;
use super::host_facts::{FactSource, HostFacts, bare_fact_name};
use super::layer::{Layer, Level};
use super::sharing::Shared;
use super::trace::Trace;
use super::unknown_names::UnknownNames;
use super::{describe, magic};
use crate::data::merge::HashBehaviour;
use crate::data::node::{Node, Vars};
use crate::diagnostic::source::SourceFile;
use crate::diagnostic::source::Span;
use crate::input::ansible_cfg::Config;
use crate::input::loader::Loader;
use crate::inventory::{HostId, Inventory, InventoryLayer};
use crate::jinja::observer::Observer;
use crate::jinja::{Dialect, Engine, Templates};
use crate::plugins::Plugins;
use crate::value::{Map, Result, Value};

#[derive(Clone, Default)]
pub struct Settings {
    /// Whether openshift-ansible's own filters exist.
    pub openshift: bool,
    pub config: Config,
    pub plugins: Arc<Plugins>,
    pub templates: Arc<Templates>,
    pub environment: BTreeMap<String, String>,
    /// Record what is read, for `lint` and `explain`.
    pub trace: bool,
    pub observer: Option<Arc<Observer>>,
    pub allow_unknown: bool,
    /// Evaluate everything for every host. The results must be the same, only slower to get.
    pub no_sharing: bool,
}

#[derive(Clone)]
pub struct VarStore {
    inventory: Arc<Inventory>,
    pub(super) fixed: Arc<Fixed>,
    pub(super) derived: Arc<Derived>,
    hosts: Vec<HostState>,
    /// Those that a task has set on any host.
    pub(super) names_set: foldhash::HashSet<Arc<str>>,
    /// Those of any host, without the prefix.
    fact_names: foldhash::HashSet<Box<str>>,
    pub(super) playbook_dir: Option<PathBuf>,
    /// The running Ansible that has the variables, in place of an inventory and a play.
    pub live: Option<Arc<dyn super::live::Live>>,
    /// Differs between any two states, so that what was read through `hostvars` is never stale.
    pub(super) generation: u64,
}

/// What no task changes.
pub(super) struct Fixed {
    pub loader: Arc<Loader>,
    pub settings: Settings,
    pub engine: Engine,
    pub extra: Vars,
    pub shared: Shared,
    pub trace: Option<Trace>,
    pub help: describe::HelpCache,
    /// The latest generation in which one host has read another's state.
    pub state_read_in: AtomicU64,
}

/// Computed from the inventory when first needed.
pub(super) struct Derived {
    layers: Vec<OnceLock<Vec<InventoryLayer>>>,
    pub magic: magic::Cache,
    pub kinds: Kinds,
}

#[derive(Clone, Default)]
pub(super) struct HostState {
    /// Lowest first.
    pub layers: Vec<Layer>,
    pub facts: HostFacts,
    pub unknown_names: Vec<UnknownNames>,
    /// What some variables would be if the host's state were not known.
    pub unsettled: Vars,
}

impl Derived {
    fn new(inventory: &Inventory) -> Arc<Self> {
        let layers = (0..inventory.host_count()).map(|_| OnceLock::new()).collect();
        Arc::new(Self {
            layers,
            magic: magic::Cache::new(inventory),
            kinds: Kinds::new(inventory.host_count()),
        })
    }
}

fn next_generation() -> u64 {
    static COUNTER: AtomicU64 = AtomicU64::new(0);
    COUNTER.fetch_add(1, Ordering::Relaxed)
}

impl Fixed {
    fn new(loader: Arc<Loader>, extra: Vars, settings: Settings) -> Arc<Self> {
        let has_extension = |name| settings.config.jinja2_extensions.iter().any(|each| each == name);
        let dialect = Dialect {
            behaviours: settings.config.behaviours,
            openshift: settings.openshift,
            plugins: settings.plugins.may_run(),
            allow_unknown: settings.allow_unknown,
            do_tag: has_extension("jinja2.ext.do"),
            loop_controls: has_extension("jinja2.ext.loopcontrols"),
        };
        let trace = settings.trace.then(Trace::default);
        let (engine, shared, help) = (
            Engine::new(dialect, settings.observer.clone(), settings.templates.clone()),
            Shared::default(),
            describe::HelpCache::default(),
        );
        Arc::new(Self {
            loader,
            settings,
            engine,
            extra,
            shared,
            trace,
            help,
            state_read_in: AtomicU64::new(0),
        })
    }
}

impl VarStore {
    pub fn new(inventory: Inventory, loader: Arc<Loader>, extra: Vars, settings: Settings) -> Result<Self> {
        Ok(Self {
            fixed: Fixed::new(loader, extra, settings),
            derived: Derived::new(&inventory),
            hosts: vec![HostState::default(); inventory.host_count()],
            inventory: Arc::new(inventory),
            names_set: Default::default(),
            fact_names: Default::default(),
            playbook_dir: None,
            live: None,
            generation: next_generation(),
        })
    }

    /// How often a result was shared instead of computed.
    #[cfg(test)]
    pub fn shared_results_taken(&self) -> usize {
        self.fixed.shared.results_taken.load(std::sync::atomic::Ordering::Relaxed)
    }

    #[cfg(test)]
    pub fn hosts_found_alike(&self) -> usize {
        self.fixed.shared.hosts_found_alike.load(Ordering::Relaxed)
    }

    pub fn inventory(&self) -> &Inventory {
        &self.inventory
    }

    pub fn branch_offsets(&self, template: &Arc<SourceFile>) -> Vec<usize> {
        self.fixed.engine.branch_offsets(&template.whole())
    }

    pub fn loader(&self) -> &Arc<Loader> {
        &self.fixed.loader
    }

    pub fn settings(&self) -> &Settings {
        &self.fixed.settings
    }

    /// Those of `-e`.
    pub fn extra_vars(&self) -> &Vars {
        &self.fixed.extra
    }

    /// For the profile, which is known only once the inventory has been looked at.
    pub fn change_settings(&mut self, change: impl FnOnce(&mut Settings)) {
        let mut settings = self.settings().clone();
        change(&mut settings);
        self.fixed = Fixed::new(self.loader().clone(), self.fixed.extra.clone(), settings);
    }

    /// It costs as much for one change as for many.
    pub fn change_inventory<T>(&mut self, change: impl FnOnce(&mut Inventory) -> Result<T>) -> Result<T> {
        let inventory = Arc::make_mut(&mut self.inventory);
        let changed = change(inventory);
        let refreshed = inventory.refresh(&self.fixed.loader);
        self.derived = Derived::new(inventory);
        self.hosts.resize_with(inventory.host_count(), HostState::default);
        self.generation = next_generation();
        changed.and_then(|value| refreshed.map(|()| value))
    }

    /// Reads the `group_vars` and `host_vars` there, and sets `playbook_dir`.
    pub fn set_playbook_dir(&mut self, dir: &Path) -> Result<()> {
        if self.playbook_dir.as_deref() == Some(dir) {
            return Ok(());
        }
        self.playbook_dir = Some(dir.to_owned());
        let loader = self.loader().clone();
        self.change_inventory(|inventory| inventory.set_playbook_dir(dir, &loader))
    }

    pub fn set(&mut self, host: HostId, level: Level, name: Arc<str>, value: Arc<Node>) {
        // Ansible's facts replace each other whatever `hash_behaviour` says; included variables do not.
        let merges = level == Level::IncludeVars;
        let behaviour = if merges { self.settings().config.hash_behaviour } else { HashBehaviour::Replace };
        self.note_set(&name);
        let HostState { layers, unknown_names, .. } = self.host_mut(host);
        unknown_names.iter_mut().for_each(|names| names.note_set(&name, level));
        let at = layers.binary_search_by_key(&level, |layer| layer.level).unwrap_or_else(|at| {
            layers.insert(at, Layer { level, vars: Vars::default() });
            at
        });
        behaviour.define(&mut layers[at].vars, name, value);
    }

    pub fn set_unknown_names(&mut self, host: HostId, names: UnknownNames) {
        self.host_mut(host).unknown_names.push(names);
    }

    /// The names may have the `ansible_` prefix or not.
    pub fn supply_facts(&mut self, host: HostId, facts: &Map, span: &Span) {
        self.note_facts(facts);
        self.host_mut(host).facts.supply(facts, span);
    }

    pub(super) fn supply_facts_of_file(&mut self, host: HostId, facts: Vec<(Arc<str>, Fact)>) {
        facts.iter().for_each(|(name, _)| self.note_fact(bare_fact_name(name)));
        self.host_mut(host).facts.supply_read(facts);
    }

    /// They rank below those that are supplied.
    pub fn assume_facts(&mut self, host: HostId, facts: Arc<dyn FactSource>) {
        self.note_source(&*facts);
        self.host_mut(host).facts.assume(facts);
    }

    /// They rank between those that are supplied and those that are assumed.
    pub fn recall_facts(&mut self, host: HostId, facts: Arc<dyn FactSource>) {
        self.note_source(&*facts);
        self.host_mut(host).facts.recall(facts);
    }

    /// By its name without the prefix, whether or not the playbook has gathered it.
    pub fn fact(&self, host: HostId, name: &str) -> Option<Value> {
        self.may_have_fact(host, name).then(|| self.host(host).facts.known(name)).flatten()
    }

    /// Adds what follows from a recording or an assumption. It too ranks below what is supplied.
    pub fn infer_facts(&mut self, host: HostId, facts: &Map, span: &Span) {
        self.note_facts(facts);
        self.host_mut(host).facts.infer(facts, span);
    }

    /// Hides each host's recorded and assumed facts until a play gathers them.
    pub fn await_gathering(&mut self) {
        self.generation = next_generation();
        self.hosts.iter_mut().for_each(|host| host.facts.await_gathering());
    }

    /// The host has facts that `setup` does not gather, and we do not know their names.
    pub fn mark_other_facts(&mut self, host: HostId) {
        self.host_mut(host).facts.gather_others();
    }

    /// From now on a fact that was not supplied is unknown rather than undefined.
    pub fn mark_gathered(&mut self, host: HostId, subsets: super::Subsets) {
        self.host_mut(host).facts.gather(subsets);
    }

    /// Hides the host's gathered facts until they are gathered again.
    pub fn clear_facts(&mut self, host: HostId) {
        self.host_mut(host).facts.clear();
    }

    /// False if no host has such a fact, unless in a file that is not read yet.
    pub(super) fn may_be_fact(&self, variable: &str) -> bool {
        self.fact_names.contains(bare_fact_name(variable))
    }

    /// By its name without the prefix.
    pub(super) fn may_have_fact(&self, host: HostId, name: &str) -> bool {
        self.fact_names.contains(name) || self.host(host).facts.has_unread_files()
    }

    pub(super) fn note_set(&mut self, name: &Arc<str>) {
        if !self.names_set.contains(name) {
            self.names_set.insert(name.clone());
        }
    }

    fn note_fact(&mut self, bare: &str) {
        if !self.fact_names.contains(bare) {
            self.fact_names.insert(bare.into());
        }
    }

    fn note_source(&mut self, facts: &dyn FactSource) {
        facts.names().into_iter().for_each(|(name, _)| self.note_fact(name));
    }

    fn note_facts(&mut self, facts: &Map) {
        facts.keys().filter_map(Value::as_str).for_each(|name| self.note_fact(bare_fact_name(name)));
    }

    pub(super) fn facts_mut(&mut self, host: HostId) -> &mut HostFacts {
        &mut self.host_mut(host).facts
    }

    pub(super) fn host(&self, host: HostId) -> &HostState {
        &self.hosts[host.index()]
    }

    pub(super) fn host_mut(&mut self, host: HostId) -> &mut HostState {
        self.generation = next_generation();
        &mut self.hosts[host.index()]
    }

    pub fn inventory_layers(&self, host: HostId) -> &[InventoryLayer] {
        self.derived.layers[host.index()].get_or_init(|| self.inventory.layers(host))
    }
}
