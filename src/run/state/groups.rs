//! The groups that an `add_host` or a `group_by` may or may not have changed.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::hosts::TargetHost;
use super::inventory_change::{InventoryChange, NameOrPattern, UNNAMED};
use crate::data::node::{Node, Vars};
use crate::diagnostic::source::Span;
use crate::input::files;
use crate::inventory::{HostId, Inventory};
use crate::run::convert::magic;
use crate::run::log::RunLog;
use crate::run::uncertainty::Uncertainty;
use crate::value::{Dict, LazyDict, Map, Result, Value};
use crate::vars::{Layer, Level, VarStore};

#[derive(Default)]
pub struct UndecidedGroups {
    pub changes: Vec<InventoryChange>,
    uncertainty: Uncertainty,
    /// Stands in for `groups` while any are undecided.
    pub groups: Option<Arc<Layer>>,
}

impl UndecidedGroups {
    /// The inventory as it would be if every undecided change were made.
    fn widest_inventory(
        &self,
        var_store: &VarStore,
        playbook_dir: &Path,
        pattern: &str,
        span: &Span,
    ) -> Result<Inventory> {
        let mut inventory = var_store.inventory().clone();
        let sources =
            inventory.hosts().filter_map(|host| inventory.host_source(host)?.parent().map(PathBuf::from));
        let dirs: indexmap::IndexSet<_> = sources.chain([playbook_dir.into()]).collect();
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
        for change in &self.changes {
            change.apply(&mut inventory, &candidates, span)?;
        }
        inventory.refresh(var_store.loader())?;
        Ok(inventory)
    }

    fn uncertainty_by_host(&self) -> HashMap<&str, Uncertainty> {
        let mut uncertainties: HashMap<&str, Uncertainty> = HashMap::new();
        for change in &self.changes {
            uncertainties
                .entry(change.host.known().map_or(UNNAMED, |name| name))
                .or_default()
                .add(&change.uncertainty);
        }
        uncertainties
    }

    /// Makes unknown whatever the undecided changes could alter: `groups`, `group_names` and variables.
    pub fn mark_unknown(&mut self, var_store: &mut VarStore, playbook_dir: &Path, span: &Span) -> Result<()> {
        let widest = self.widest_inventory(var_store, playbook_dir, "", span)?;
        let inventory = var_store.inventory();
        let uncertainty = Uncertainty::of_all(self.changes.iter().map(|it| &it.uncertainty));
        let hosts_of = |name: &Arc<str>| {
            let hosts = inventory.group_hosts(name);
            let is_settled = inventory.has_group(name) && hosts == widest.group_hosts(name);
            let names = || Value::list(hosts.iter().map(|&host| inventory.host_name(host).clone()));
            (name.clone().into(), if is_settled { names() } else { uncertainty.marker() })
        };
        let patterns = self.changes.iter().flat_map(|it| &it.groups).filter_map(|group| match group {
            NameOrPattern::Like(pattern) => Some(pattern.clone()),
            NameOrPattern::Known(_) => None,
        });
        let groups = OpenGroups {
            listed: widest.groups().map(hosts_of).collect(),
            patterns: patterns.collect(),
            uncertainty: uncertainty.clone(),
        };
        let groups = magic([("groups", Value::Dict(Dict::Lazy(Arc::new(groups))))], span);

        let mut affected = Vec::new();
        for (name, uncertainty) in self.uncertainty_by_host() {
            let Some(host) = inventory.host_id(name) else { continue };
            let layers = inventory.layers(host);
            let is_set = |name: &str, node: &Arc<Node>| {
                layers.iter().any(|it| it.vars.get(name).is_some_and(|it| Arc::ptr_eq(it, node)))
            };
            let winners: Vars =
                widest.layers(host).iter().flat_map(|layer| Vars::clone(&layer.vars)).collect();
            let names: Vec<_> = winners
                .into_iter()
                .filter(|(name, node)| !is_set(name, node))
                .map(|(name, _)| name)
                .collect();
            affected.push((host, names, uncertainty));
        }
        for (host, names, uncertainty) in affected {
            let unknown = Node::computed(uncertainty.marker(), span);
            var_store.set(host, Level::Magic, "group_names".into(), unknown.clone());
            for name in names {
                var_store.set(host, Level::Facts, name, unknown.clone());
            }
        }

        (self.groups, self.uncertainty) = (Some(groups), uncertainty);
        Ok(())
    }

    /// The hosts of a play's pattern, with those that an undecided change would add or take away.
    pub fn possible_hosts(
        &self,
        var_store: &VarStore,
        playbook_dir: &Path,
        log: &mut RunLog,
        pattern: &str,
        span: &Span,
    ) -> Result<Vec<TargetHost>> {
        let certain = var_store.inventory().select(pattern)?;
        if self.changes.is_empty() {
            return Ok(certain
                .into_iter()
                .map(|host| TargetHost { host, uncertainty: Uncertainty::default() })
                .collect());
        }
        let widest = self.widest_inventory(var_store, playbook_dir, pattern, span)?;
        let possible: indexmap::IndexSet<_> = widest.select(pattern)?.into_iter().collect();
        let certain: indexmap::IndexSet<_> = certain.into_iter().collect();
        let (uncertainties, known_hosts) =
            (self.uncertainty_by_host(), var_store.inventory().hosts().count());
        let target = |&host: &HostId| {
            let is_settled = certain.contains(&host) && possible.contains(&host);
            let uncertainty =
                || uncertainties.get(&**widest.host_name(host)).unwrap_or(&self.uncertainty).clone();
            TargetHost { host, uncertainty: if is_settled { Uncertainty::default() } else { uncertainty() } }
        };
        let (targets, added): (Vec<_>, Vec<_>) =
            certain.union(&possible).map(target).partition(|it| it.host.index() <= known_hosts);
        for TargetHost { host, uncertainty } in added {
            log.unknown_writes(widest.host_name(host), "(the files of this play)", span, &uncertainty);
        }
        Ok(targets)
    }
}

/// `groups`, of which some have unknown hosts and some may have unknown names.
struct OpenGroups {
    listed: Map,
    patterns: HashSet<glob::Pattern>,
    uncertainty: Uncertainty,
}

impl LazyDict for OpenGroups {
    fn keys(&self) -> Result<Arc<Vec<Value>>> {
        Err(self.uncertainty.error())
    }

    fn get(&self, key: &Value) -> Option<Value> {
        let could_exist = || self.patterns.iter().any(|it| key.as_str().is_some_and(|name| it.matches(name)));
        self.listed.get(key).cloned().or_else(|| could_exist().then(|| self.uncertainty.marker()))
    }

    fn contains(&self, key: &Value) -> Result<bool> {
        self.get(key).map_or(Ok(false), |hosts| hosts.defined().map(|_| true))
    }

    fn is_partly_unknown(&self) -> bool {
        true
    }
}
