//! Applies `add_host` and `group_by`, and keeps track of those that are undecided.

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;
use std::sync::Arc;

use super::Runner;
use super::doubt::Doubt;
use super::evaluate::magic;
use super::hosts::Member;
use super::variables::Slot;
use crate::data::node::{Node, Vars};
use crate::diagnostic::source::Span;
use crate::input::files;
use crate::inventory::{HostId, Inventory, InventoryLevel};
use crate::value::{Dict, LazyDict, Map, Result, Value};
use crate::vars::{Layer, Level};

/// Stands for a host whose name is unknown.
const UNNAMED: &str = "(added host)";

pub enum Name {
    Known(Arc<str>),
    Like(glob::Pattern),
}

impl Name {
    pub fn known(&self) -> Option<&Arc<str>> {
        match self {
            Self::Known(name) => Some(name),
            Self::Like(_) => None,
        }
    }

    fn could_be(&self, name: &str) -> bool {
        matches!(self, Self::Like(pattern) if pattern.matches(name))
    }
}

pub struct Regroup {
    pub host: Name,
    pub groups: Vec<Name>,
    pub parents: Vec<Arc<str>>,
    pub vars: Vars,
    pub doubt: Doubt,
    /// `add_host` puts the host on the play's lists.
    pub joins_play: bool,
}

impl Regroup {
    pub fn is_new(&self, inventory: &Inventory) -> bool {
        let Some(host) = self.host.known().and_then(|name| inventory.host_id(name)) else { return true };
        let groups = inventory.group_names(host);
        let is_member =
            |group: &Name| group.known().is_some_and(|name| &**name == "all" || groups.contains(name));
        let has = |(name, node): (&Arc<str>, &Arc<Node>)| {
            let own = inventory.layers(host).into_iter().find(|layer| layer.level == InventoryLevel::Host);
            own.is_some_and(|own| own.vars.get(name).is_some_and(|it| it.unexpanded() == node.unexpanded()))
        };
        !(self.groups.iter().all(is_member) && self.vars.iter().all(has))
    }

    /// An unknown group is taken for each of `candidates` that it could be.
    fn apply(&self, inventory: &mut Inventory, candidates: &[Arc<str>], span: &Span) -> Result<HostId> {
        let name = self.host.known().map_or(UNNAMED, |name| name);
        let existing = inventory.host_id(name).filter(|_| !self.joins_play);
        let host = existing.map_or_else(|| inventory.add_host(name, span), Ok)?;
        self.vars.iter().for_each(|(name, node)| inventory.set_host_var(host, name.clone(), node.clone()));
        for group in &self.groups {
            for name in group.known().into_iter().chain(candidates.iter().filter(|it| group.could_be(it))) {
                inventory.add_to_group(name, host, span)?;
                self.parents.iter().try_for_each(|parent| inventory.add_child(parent, name, span))?;
            }
        }
        Ok(host)
    }
}

#[derive(Default)]
pub struct Memberships {
    undecided: Vec<Regroup>,
    doubt: Doubt,
    /// Stands in for `groups` while any are undecided.
    pub groups: Option<Arc<Layer>>,
}

/// The hosts that `--limit` leaves.
#[derive(Clone, Default)]
pub struct Limit(pub Option<Arc<HashSet<HostId>>>);

impl Limit {
    pub fn contains(&self, host: HostId) -> bool {
        self.0.as_ref().is_none_or(|hosts| hosts.contains(&host))
    }
}

impl Runner<'_> {
    pub(super) fn limited_hosts(&mut self) -> Result<Limit> {
        if let (Some(pattern), None) = (&self.request.limit, &self.limit.0) {
            let hosts = self.var_store.inventory().limit(pattern, self.var_store.loader())?;
            self.limit = Limit(Some(Arc::new(hosts.into_iter().collect())));
        }
        Ok(self.limit.clone())
    }

    pub(super) fn regroup(&mut self, changes: Vec<Regroup>, span: &Span) -> Result<()> {
        if changes.is_empty() {
            return Ok(());
        }
        let (undecided, decided): (Vec<_>, Vec<_>) = changes.into_iter().partition(|it| it.doubt.exists());

        let joined = Arc::make_mut(&mut self.var_store).change_inventory(|inventory| {
            let mut joined = Vec::new();
            for change in &decided {
                let host = change.apply(inventory, &[], span)?;
                joined.extend(change.joins_play.then_some(host));
            }
            Ok(joined)
        })?;
        self.hosts.catch_up(self.var_store.inventory());
        self.limit = Limit::default();
        if !joined.is_empty() {
            self.play.roster.extend(&joined);
        }
        self.memberships.undecided.extend(undecided);
        if self.memberships.undecided.is_empty() { Ok(()) } else { self.cloud_groups(span) }
    }

    /// The inventory as it would be if every undecided change were made.
    fn fullest_inventory(&self, pattern: &str, span: &Span) -> Result<Inventory> {
        let mut inventory = self.var_store.inventory().clone();
        let sources =
            inventory.hosts().filter_map(|host| inventory.host_source(host)?.parent().map(PathBuf::from));
        let dirs: indexmap::IndexSet<_> = sources.chain([self.playbook_dir.clone()]).collect();
        let with_files = dirs.iter().flat_map(|dir| files::list(&dir.join("group_vars")).unwrap_or_default());
        let mut candidates: Vec<Arc<str>> = inventory.groups().cloned().collect();
        candidates.extend(with_files.filter_map(|path| Some(Arc::from(path.file_stem()?.to_str()?))));
        let terms = pattern.split([',', ':', '&', '!', ' ']).filter_map(|term| term.split('[').next());
        candidates.extend(terms.filter(|term| !term.is_empty()).map(Arc::from));
        // An unknown name is not taken for a host's, or for that of a group which has hosts already.
        candidates.retain(|name| {
            inventory.group_hosts(name).is_empty()
                && inventory.host_id(name).is_none()
                && &**name != "ungrouped"
        });
        for change in &self.memberships.undecided {
            change.apply(&mut inventory, &candidates, span)?;
        }
        inventory.refresh(self.var_store.loader())?;
        Ok(inventory)
    }

    fn doubt_by_host(&self) -> HashMap<&str, Doubt> {
        let mut doubts: HashMap<&str, Doubt> = HashMap::new();
        for change in &self.memberships.undecided {
            doubts.entry(change.host.known().map_or(UNNAMED, |name| name)).or_default().add(&change.doubt);
        }
        doubts
    }

    /// Makes unknown whatever the undecided changes could alter: `groups`, `group_names` and variables.
    fn cloud_groups(&mut self, span: &Span) -> Result<()> {
        let fullest = self.fullest_inventory("", span)?;
        let inventory = self.var_store.inventory();
        let doubt = Doubt::of_all(self.memberships.undecided.iter().map(|it| &it.doubt));
        let members = |name: &Arc<str>| {
            let hosts = inventory.group_hosts(name);
            let is_settled = inventory.has_group(name) && hosts == fullest.group_hosts(name);
            let names = || Value::list(hosts.iter().map(|&host| inventory.host_name(host).clone()));
            (name.clone().into(), if is_settled { names() } else { doubt.marker() })
        };
        let patterns =
            self.memberships.undecided.iter().flat_map(|it| &it.groups).filter_map(|group| match group {
                Name::Like(pattern) => Some(pattern.clone()),
                Name::Known(_) => None,
            });
        let groups = OpenGroups {
            listed: fullest.groups().map(members).collect(),
            patterns: patterns.collect(),
            doubt: doubt.clone(),
        };
        let groups = magic([("groups", Value::Dict(Dict::Lazy(Arc::new(groups))))], span);

        let mut clouded = Vec::new();
        for (name, doubt) in self.doubt_by_host() {
            let Some(host) = inventory.host_id(name) else { continue };
            let layers = inventory.layers(host);
            let is_set = |name: &str, node: &Arc<Node>| {
                layers.iter().any(|it| it.vars.get(name).is_some_and(|it| Arc::ptr_eq(it, node)))
            };
            let winners: Vars =
                fullest.layers(host).iter().flat_map(|layer| Vars::clone(&layer.vars)).collect();
            let names: Vec<_> = winners
                .into_iter()
                .filter(|(name, node)| !is_set(name, node))
                .map(|(name, _)| name)
                .collect();
            clouded.push((host, names, doubt));
        }
        for (host, names, doubt) in clouded {
            let (var_store, unknown) =
                (Arc::make_mut(&mut self.var_store), Node::computed(doubt.marker(), span));
            var_store.set(host, Level::Magic, "group_names".into(), unknown.clone());
            for name in names {
                var_store.set(host, Level::Facts, name, unknown.clone());
            }
        }
        self.play.variables.set(Slot::Groups, Some(groups.clone()));
        (self.memberships.groups, self.memberships.doubt) = (Some(groups), doubt);
        Ok(())
    }

    /// The hosts of a play's pattern, with those that an undecided change would add or take away.
    pub(super) fn possible_hosts(&mut self, pattern: &str, span: &Span) -> Result<Vec<Member>> {
        let certain = self.var_store.inventory().select(pattern)?;
        if self.memberships.undecided.is_empty() {
            return Ok(certain.into_iter().map(|host| Member { host, doubt: Doubt::default() }).collect());
        }
        let fullest = self.fullest_inventory(pattern, span)?;
        let possible: indexmap::IndexSet<_> = fullest.select(pattern)?.into_iter().collect();
        let certain: indexmap::IndexSet<_> = certain.into_iter().collect();
        let doubts = self.doubt_by_host();
        let member = |&host: &HostId| {
            let is_settled = certain.contains(&host) && possible.contains(&host);
            let doubt = || doubts.get(&**fullest.host_name(host)).unwrap_or(&self.memberships.doubt).clone();
            Member { host, doubt: if is_settled { Doubt::default() } else { doubt() } }
        };
        let (members, added): (Vec<_>, Vec<_>) =
            certain.union(&possible).map(member).partition(|it| it.host.index() < self.hosts.len());
        for Member { host, doubt } in added {
            self.ledger.unplaced(fullest.host_name(host), "(the files of this play)", span, &doubt);
        }
        Ok(members)
    }
}

/// `groups`, of which some have unknown hosts and some may have unknown names.
struct OpenGroups {
    listed: Map,
    patterns: HashSet<glob::Pattern>,
    doubt: Doubt,
}

impl LazyDict for OpenGroups {
    fn keys(&self) -> Result<Arc<Vec<Value>>> {
        Err(self.doubt.error())
    }

    fn get(&self, key: &Value) -> Option<Value> {
        let could_exist = || self.patterns.iter().any(|it| key.as_str().is_some_and(|name| it.matches(name)));
        self.listed.get(key).cloned().or_else(|| could_exist().then(|| self.doubt.marker()))
    }

    fn contains(&self, key: &Value) -> Result<bool> {
        self.get(key).map_or(Ok(false), |hosts| hosts.defined().map(|_| true))
    }
}
