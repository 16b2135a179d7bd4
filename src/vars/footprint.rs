//! What a task looked up that other hosts may define otherwise. A host that has the same for all of it would
//! evaluate the task in just the same way.
//!
//! Hosts of one *kind*, which have the same groups, differ only in their names, their facts, their own variables in
//! the inventory, and what tasks have set. Those of two kinds also differ in what their groups give. A name that no
//! host has in any of those places needs no comparing.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};

use foldhash::{HashMap, HashSet};
use parking_lot::{Mutex, RwLock};

use super::evaluate::Evaluator;
use super::facts_view::FACT_READ;
use super::host_facts::bare_fact_name;
use super::identity::key_of;
use super::layer::Level;
use super::scope::Scope;
use super::stack::Stack;
use super::var_store::VarStore;
use crate::data::node::{Node, VarName};
use crate::inventory::{HostId, InventoryLayer, InventoryLevel};
use crate::value::Value;

#[derive(Default)]
pub struct Footprint {
    names: Mutex<NamesRead>,
    is_own: AtomicBool,
}

#[derive(Default)]
pub struct NamesRead {
    of_hosts: HashSet<Box<str>>,
    /// They may differ only between kinds.
    of_groups: HashSet<Box<str>>,
    /// Facts that count whether or not the playbook has gathered them.
    of_machine: HashSet<&'static str>,
}

impl Footprint {
    /// The task has used something that no other host has.
    pub fn note_own_host(&self) {
        self.is_own.store(true, Ordering::Relaxed);
    }

    /// The names to compare, or `None` if no other host can be alike.
    pub fn take_names(&self) -> Option<NamesRead> {
        (!self.is_own.load(Ordering::Relaxed)).then(|| std::mem::take(&mut *self.names.lock()))
    }
}

/// Sorts hosts by their groups and their inventory file.
pub struct Kinds {
    /// `None` for a host that is like no other.
    of_host: Vec<OnceLock<Option<usize>>>,
    numbers: Mutex<HashMap<Kind, usize>>,
    /// The names that the inventory gives to single hosts, of those that are sorted so far.
    host_vars: RwLock<HashSet<Arc<str>>>,
    /// The same for groups other than `all`.
    group_vars: RwLock<HashSet<Arc<str>>>,
}

/// What Ansible makes of a host's groups and its inventory file.
const OF_KIND: [&str; 3] = ["group_names", "inventory_dir", "inventory_file"];

type Kind = (Vec<Arc<str>>, Option<std::path::PathBuf>);

impl Kinds {
    pub fn new(hosts: usize) -> Self {
        Self {
            of_host: vec![OnceLock::new(); hosts],
            numbers: Mutex::default(),
            host_vars: RwLock::default(),
            group_vars: RwLock::new(OF_KIND.into_iter().map(Arc::from).collect()),
        }
    }
}

impl Evaluator {
    pub(super) fn note_lookup(&self, name: &str) {
        let Some(footprint) = &self.footprint else { return };
        let add = |names: &mut HashSet<Box<str>>| {
            if !names.contains(name) {
                names.insert(name.into());
            }
        };
        if name.starts_with("inventory_hostname") {
            footprint.note_own_host();
        } else if self.var_store.may_differ(name) {
            add(&mut footprint.names.lock().of_hosts);
        }
        if self.var_store.derived.kinds.group_vars.read().contains(name) {
            add(&mut footprint.names.lock().of_groups);
        }
    }

    /// That of its host, if every name that cannot differ means here what it does on all hosts of that kind.
    pub(super) fn kind(&self) -> Option<usize> {
        let is_usual = self.in_task && !self.is_of_other_host && self.highest_host_level == Level::Magic;
        self.var_store.kind_of(self.host.filter(|_| is_usual)?)
    }

    pub(super) fn note_own_host(&self) {
        self.footprint.iter().for_each(|footprint| footprint.note_own_host());
    }
}

impl Scope {
    /// By its name without the prefix, whether or not the playbook has gathered it. `host` is where the task acts.
    pub fn fact_of_machine(&self, host: HostId, name: &'static str) -> Option<Value> {
        self.0.footprint.iter().for_each(|footprint| _ = footprint.names.lock().of_machine.insert(name));
        self.var_store().fact(host, name)
    }
}

impl VarStore {
    /// Prepares for one task on `hosts`. The result stands in for `stack` until a variable changes.
    pub fn open_task(&self, stack: &Stack, hosts: impl Iterator<Item = HostId>) -> Stack {
        hosts.for_each(|host| self.sort(host));
        stack.for_one_task()
    }

    /// Equal for hosts that may be alike. `None` for one that is like no other, or that no task was opened for.
    pub fn kind_of(&self, host: HostId) -> Option<usize> {
        let state = self.host(host);
        let is_plain = state.unknown_names.is_empty() && !state.facts.has_unread_files();
        let is_watched = self.fixed.trace.as_ref().is_some_and(|trace| trace.observes(Some(host)));
        self.derived.kinds.of_host[host.index()].get().copied().flatten().filter(|_| is_plain && !is_watched)
    }

    fn sort(&self, host: HostId) {
        let (kinds, inventory) = (&self.derived.kinds, self.inventory());
        kinds.of_host[host.index()].get_or_init(|| {
            for layer in self.own_inventory_layers(host) {
                kinds.host_vars.write().extend(layer.vars.keys().cloned());
            }
            if inventory.is_implicit(host) || self.own_inventory_layers(host).any(|it| it.is_unreadable()) {
                return None;
            }
            let kind = (inventory.group_names(host), inventory.host_source(host).map(Into::into));
            let mut numbers = kinds.numbers.lock();
            let next = numbers.len();
            Some(*numbers.entry(kind).or_insert_with(|| {
                for layer in self.group_layers(host).filter(|it| &*it.owner != "all") {
                    kinds.group_vars.write().extend(layer.vars.keys().cloned());
                }
                next
            }))
        });
    }

    /// Whether two hosts that have a kind define each of `names` alike.
    pub fn are_alike(&self, one: HostId, other: HostId, names: &NamesRead) -> bool {
        let (ours, theirs) = (self.host(one), self.host(other));
        let has_same_fact = |name: &str| match (ours.facts.fact(name), theirs.facts.fact(name)) {
            (Some(ours), Some(theirs)) => ours.1 == theirs.1 && is_same(ours.0, theirs.0),
            (ours, theirs) => ours.is_none() && theirs.is_none(),
        };
        // A trace notes where each of the inventory's definitions is written.
        let is_same_definition = |ours: &Arc<Node>, theirs: &Arc<Node>| {
            is_same(ours, theirs) && (self.fixed.trace.is_none() || ours.span == theirs.span)
        };
        let has_same_variable = |name: &str| {
            let [ours, theirs] = [one, other].map(|host| self.own_definitions(host, VarName::new(name)));
            are_same(ours, theirs, is_same_definition)
        };
        let has_same_from_groups = |name: &str| {
            let hashed = VarName::new(name);
            let of_groups =
                |host| self.group_layers(host).filter_map(|it| Some((it.level.name(), it.get(hashed)?)));
            !OF_KIND.contains(&name) && are_same(of_groups(one), of_groups(other), is_same_definition)
        };
        let kind = |host: HostId| self.derived.kinds.of_host[host.index()].get();
        let are_alike = ours.facts.lacks_alike(&theirs.facts)
            && names.of_machine.iter().all(|name| self.fact(one, name) == self.fact(other, name))
            && (kind(one) == kind(other) || names.of_groups.iter().all(|name| has_same_from_groups(name)))
            && names.of_hosts.iter().all(|name| match name.strip_prefix(FACT_READ) {
                Some(fact) => has_same_fact(fact),
                None => {
                    has_same_variable(name)
                        && match [ours, theirs].map(|it| it.unsettled.get(&**name)) {
                            [Some(ours), Some(theirs)] => is_same(ours, theirs),
                            [ours, theirs] => ours.is_none() && theirs.is_none(),
                        }
                        && (!self.may_be_fact(name) || has_same_fact(bare_fact_name(name)))
                }
            });
        #[cfg(test)]
        self.fixed.shared.hosts_found_alike.fetch_add(are_alike.into(), Ordering::Relaxed);
        are_alike
    }

    pub(super) fn may_differ(&self, name: &str) -> bool {
        self.may_be_fact(name)
            || name.starts_with(FACT_READ)
            || self.names_set.contains(name)
            || self.derived.kinds.host_vars.read().contains(name)
    }

    fn own_inventory_layers(&self, host: HostId) -> impl Iterator<Item = &InventoryLayer> {
        self.inventory_layers(host).iter().rev().take_while(|layer| layer.level >= InventoryLevel::Host)
    }

    fn group_layers(&self, host: HostId) -> impl Iterator<Item = &InventoryLayer> {
        self.inventory_layers(host).iter().take_while(|layer| layer.level < InventoryLevel::Host)
    }

    /// What tasks have set and what the inventory gives to this host alone, with the name of each one's level.
    fn own_definitions(
        &self,
        host: HostId,
        name: VarName,
    ) -> impl Iterator<Item = (&'static str, &Arc<Node>)> {
        let set = self
            .host(host)
            .layers
            .iter()
            .filter_map(move |it| Some((it.level.name(), name.find_in(&it.vars)?)));
        set.chain(
            self.own_inventory_layers(host).filter_map(move |it| Some((it.level.name(), it.get(name)?))),
        )
    }
}

fn are_same<'a>(
    mut ours: impl Iterator<Item = (&'static str, &'a Arc<Node>)>,
    mut theirs: impl Iterator<Item = (&'static str, &'a Arc<Node>)>,
    is_same: impl Fn(&Arc<Node>, &Arc<Node>) -> bool,
) -> bool {
    ours.all(|(level, node)| theirs.next().is_some_and(|it| it.0 == level && is_same(node, it.1)))
        && theirs.next().is_none()
}

fn is_same(one: &Arc<Node>, other: &Arc<Node>) -> bool {
    Arc::ptr_eq(one, other) || key_of(&one.into()).is_some_and(|ours| Some(ours) == key_of(&other.into()))
}
