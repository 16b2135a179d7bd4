//! Finds the definition that a name has on a host. Nothing is evaluated here.

use std::ops::ControlFlow::{self, Break, Continue};
use std::sync::Arc;

use indexmap::IndexSet;

use super::evaluate::Evaluator;
use super::facts_view::FACT_READ;
use super::host_facts::bare_fact_name;
use super::layer::{Layer, Level};
use super::magic;
use super::stack::Hidden;
use crate::data::merge::{HashBehaviour, merge};
use crate::data::node::{Node, VarName, Vars};
use crate::input::ansible_version::Behaviour;
use crate::inventory::{HostId, InventoryLayer, InventoryLevel};
use crate::value::Value;

/// The level of a gathered fact.
pub const GATHERED: &str = "gathered facts";

/// What a name stands for, as far as can be told without evaluating it.
#[derive(Clone)]
pub enum Definition {
    Absent,
    Value(Value),
    /// It holds a template or a vault value.
    Node(Arc<Node>),
    /// The variable store's generation, and how much of each host is hidden.
    Hostvars(u64, Hidden),
    /// `ansible_facts`, of which each fact is a read of its own.
    Facts,
    Vars,
    /// Stands for an input that no two hosts may be assumed to share.
    Volatile,
}

impl From<&Arc<Node>> for Definition {
    fn from(node: &Arc<Node>) -> Self {
        node.constant().map_or_else(|| Self::Node(node.clone()), |value| Self::Value(value.clone()))
    }
}

/// One definition of a variable, and where it stands.
#[derive(Clone)]
pub struct Source {
    pub level: &'static str,
    /// The group or host, for an inventory's.
    pub owner: Option<Arc<str>>,
    pub node: Arc<Node>,
}

impl Source {
    /// Its level of precedence, with the group or host.
    pub fn described(&self) -> String {
        self.owner.as_ref().map_or_else(|| self.level.to_owned(), |owner| format!("{}: {owner}", self.level))
    }
}

#[derive(Clone, Copy)]
enum Place<'a> {
    Layer(Level, &'a Vars),
    Gathered,
    Inventory(&'a InventoryLayer),
}

impl Place<'_> {
    fn level(self) -> &'static str {
        match self {
            Self::Layer(level, _) => level.name(),
            Self::Gathered => GATHERED,
            Self::Inventory(layer) => layer.level.name(),
        }
    }
}

/// Which of the host's own tables to look in.
#[derive(Clone, Copy)]
struct OwnPlaces {
    set_by_tasks: bool,
    facts: bool,
}

const EVERYWHERE: OwnPlaces = OwnPlaces { set_by_tasks: true, facts: true };

impl Evaluator {
    pub(super) fn resolve(&self, name: &str) -> Definition {
        self.note_lookup(name);
        self.note_state_read(name);
        match (self.stand_in(name, self.stack.hidden), self.named_host()) {
            (Some(Definition::Value(value)), Some(host)) => return Definition::Value(value.naming(host)),
            (Some(stand_in), _) => return stand_in,
            (None, _) => {}
        }
        if let Some(fact) = name.strip_prefix(FACT_READ) {
            return self.fact(fact).unwrap_or(Definition::Absent);
        }
        if let Some(definition) = self.template.as_ref().and_then(|template| template.resolve(name)) {
            return definition;
        }
        if name == "ansible_managed"
            && self.has(Behaviour::FixedAnsibleManaged)
            && let Some(definition) = self.ansible_managed()
        {
            return definition;
        }
        if let Some(definition) = self.resolve_live(name) {
            return definition;
        }
        let found = match self.magic(name) {
            Some(definition) => Some(self.over_magic(name).map_or(definition, Definition::from)),
            None => self.possibly_set(name).or_else(|| self.defined(name)).or_else(|| self.fallback(name)),
        };
        match (found, self.named_host()) {
            (Some(Definition::Value(value)), Some(host)) if self.is_set_by_task(name) => {
                Definition::Value(value.naming(host))
            }
            (found, _) => found.unwrap_or(Definition::Absent),
        }
    }

    /// The host's name, if it is another host that reads these variables.
    pub(super) fn named_host(&self) -> Option<&Arc<str>> {
        Some(self.var_store.inventory().host_name(self.host.filter(|_| self.is_of_other_host)?))
    }

    fn is_set_by_task(&self, name: &str) -> bool {
        self.host.map(|host| self.var_store.host(host)).is_some_and(|host| {
            !host.unknown_names.is_empty()
                || host.facts.is_partly_unknown(bare_fact_name(name))
                || host.layers.iter().any(|layer| layer.vars.contains_key(name))
        })
    }

    /// An unknown value, if a task may have set `name` and no stronger definition hides that.
    fn possibly_set(&self, name: &str) -> Option<Definition> {
        let all = self.var_store.host(self.host?).unknown_names.iter();
        let found = all
            .filter(|it| it.level <= self.highest_host_level && it.covers(name))
            .max_by_key(|it| it.level)?;
        let is_hidden = self.places(EVERYWHERE, |place| match place {
            Place::Layer(level, vars) if level > found.level && !vars.contains_key(name) => Continue(()),
            Place::Layer(level, _) => Break(level > found.level),
            _ => Break(false),
        });
        (is_hidden != Break(true)).then(|| Definition::Value(found.cause.clone().into()))
    }

    /// A host's name and groups rank only as its variables in an inventory file do.
    fn over_magic(&self, name: &str) -> Option<&Arc<Node>> {
        let is_the_hosts = name.starts_with("inventory_") || name == "group_names";
        let name = VarName::new(name);
        let found = self.places_of(name, |place| {
            let is_above = match place {
                Place::Layer(Level::Magic, _) => true,
                Place::Layer(level, _) => is_the_hosts && level > Level::RoleDefaults,
                Place::Inventory(layer) => is_the_hosts && layer.level > InventoryLevel::Host,
                Place::Gathered => is_the_hosts,
            };
            if is_above {
                self.find(place, name).map_or(Continue(()), |node| Break(Some(node)))
            } else {
                Break(None)
            }
        });
        found.break_value().flatten()
    }

    pub(super) fn defined(&self, name: &str) -> Option<Definition> {
        if self.var_store.settings().config.hash_behaviour == HashBehaviour::Merge {
            return self.winner(name).as_ref().map(Definition::from);
        }
        self.strongest(name).map(|(_, node)| node.into())
    }

    fn strongest(&self, name: &str) -> Option<(Place<'_>, &Arc<Node>)> {
        let name = VarName::new(name);
        let found = |place| self.find(place, name).map_or(Continue(()), |node| Break((place, node)));
        self.places_of(name, found).break_value()
    }

    /// The level of precedence of the definition that wins.
    pub(super) fn level_of(&self, name: &str) -> Option<&'static str> {
        self.strongest(name).map(|(place, _)| place.level())
    }

    pub(super) fn winner(&self, name: &str) -> Option<Arc<Node>> {
        self.note_lookup(name);
        if let Some(winner) = self.live_winner(name) {
            return winner;
        }
        if self.var_store.settings().config.hash_behaviour == HashBehaviour::Replace {
            return self.strongest(name).map(|(_, node)| node.clone());
        }
        let sources = self.sources(name);
        let is_special = sources.first()?.level == Level::Magic.name();
        let nodes =
            sources.into_iter().map(|source| source.node).take(if is_special { 1 } else { usize::MAX });
        nodes.rev().reduce(|under, over| merge(&under, &over))
    }

    /// Every definition, the winning one first.
    pub(super) fn sources(&self, name: &str) -> Vec<Source> {
        self.note_lookup(name);
        let (name, mut sources) = (VarName::new(name), Vec::new());
        let _ = self.places(EVERYWHERE, |place| -> ControlFlow<()> {
            if let Some(node) = self.find(place, name) {
                let owner =
                    if let Place::Inventory(layer) = place { Some(layer.owner.clone()) } else { None };
                sources.push(Source { level: place.level(), owner, node: node.clone() });
            }
            Continue(())
        });
        sources
    }

    /// Those that start with `prefix`, in Ansible's order, roughly: by the lowest definition of each.
    pub(super) fn names(&self, prefix: &str) -> IndexSet<Arc<str>, foldhash::fast::RandomState> {
        self.note_own_host();
        if let Some(names) = self.live_names() {
            return names.filter(|name| name.starts_with(prefix)).collect();
        }
        // Names mostly start alike, so the prefix's last byte settles it soonest.
        let last = prefix.len().saturating_sub(1);
        let is_wanted = |name: &&Arc<str>| {
            prefix.is_empty()
                || name.as_bytes().get(last) == prefix.as_bytes().get(last) && name.starts_with(prefix)
        };
        let mut places = Vec::new();
        let _ = self.places(EVERYWHERE, |place| -> ControlFlow<()> {
            places.push(place);
            Continue(())
        });
        let mut names = IndexSet::default();
        for place in places.into_iter().rev() {
            match place {
                Place::Layer(_, vars) => names.extend(vars.keys().filter(is_wanted).cloned()),
                Place::Inventory(layer) => names.extend(layer.vars.keys().filter(is_wanted).cloned()),
                Place::Gathered => {
                    names.extend(
                        self.host
                            .into_iter()
                            .flat_map(|host| self.var_store.host(host).facts.variable_names())
                            .filter(|name| is_wanted(&name)),
                    );
                }
            }
        }
        let special = magic::HOST_NAMES.into_iter().chain(magic::GLOBAL_NAMES).chain(["hostvars"]);
        names.extend(
            special.filter(|name| name.starts_with(prefix) && self.magic(name).is_some()).map(Arc::from),
        );
        names
    }

    #[inline]
    fn find<'a>(&'a self, place: Place<'a>, name: VarName) -> Option<&'a Arc<Node>> {
        match place {
            Place::Layer(_, vars) => name.find_in(vars),
            Place::Inventory(layer) => layer.get(name),
            Place::Gathered => self.var_store.host(self.host?).facts.variable(name.text),
        }
    }

    /// The task's layers and the host's, highest first.
    fn own_layers(&self, host: Option<HostId>) -> impl Iterator<Item = &Layer> {
        let mut task = self.stack.layers().iter().rev().map(|layer| &**layer).peekable();
        let host = host.map_or(&[][..], |host| &self.var_store.host(host).layers);
        let mut host = host.iter().rev().filter(|layer| layer.level <= self.highest_host_level).peekable();
        std::iter::from_fn(move || match (task.peek(), host.peek()) {
            (Some(ours), Some(theirs)) if theirs.level > ours.level => host.next(),
            _ => task.next().or_else(|| host.next()),
        })
    }

    /// Most names are set on no host, and each host's own tables are far apart in memory.
    fn places_of<'a, T>(
        &'a self,
        VarName { text: name, .. }: VarName,
        visit: impl FnMut(Place<'a>) -> ControlFlow<T>,
    ) -> ControlFlow<T> {
        let facts = self.host.is_some_and(|host| self.var_store.may_have_fact(host, bare_fact_name(name)));
        self.places(OwnPlaces { set_by_tasks: self.var_store.names_set.contains(name), facts }, visit)
    }

    /// Visits the places where a variable can be defined, highest first.
    fn places<'a, T>(
        &'a self,
        own: OwnPlaces,
        mut visit: impl FnMut(Place<'a>) -> ControlFlow<T>,
    ) -> ControlFlow<T> {
        let mut layers = self.own_layers(self.host.filter(|_| own.set_by_tasks)).peekable();
        while let Some(layer) = layers.next_if(|layer| layer.level > Level::Extra) {
            visit(Place::Layer(layer.level, &layer.vars))?;
        }
        visit(Place::Layer(Level::Extra, &self.var_store.fixed.extra))?;
        while let Some(layer) = layers.next_if(|layer| layer.level > Level::RoleDefaults) {
            visit(Place::Layer(layer.level, &layer.vars))?;
        }
        if let Some(host) = self.host {
            if own.facts && self.var_store.settings().config.inject_facts_as_vars {
                visit(Place::Gathered)?;
            }
            self.var_store
                .inventory_layers(host)
                .iter()
                .rev()
                .try_for_each(|layer| visit(Place::Inventory(layer)))?;
        }
        layers.try_for_each(|layer| visit(Place::Layer(layer.level, &layer.vars)))
    }
}
