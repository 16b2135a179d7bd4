//! What `add_host` and `group_by` do to the inventory.

use std::sync::Arc;

use crate::data::node::{Node, Vars};
use crate::diagnostic::source::Span;
use crate::inventory::{HostId, Inventory, InventoryLevel};
use crate::run::uncertainty::Uncertainty;
use crate::value::Result;

/// Stands for a host whose name is unknown.
pub const UNNAMED: &str = "(added host)";

/// The name of a host or a group, or a pattern for it if a part of it is unknown.
pub enum NameOrPattern {
    Known(Arc<str>),
    Like(glob::Pattern),
}

impl NameOrPattern {
    pub fn known(&self) -> Option<&Arc<str>> {
        match self {
            Self::Known(name) => Some(name),
            Self::Like(_) => None,
        }
    }

    pub fn could_be(&self, name: &str) -> bool {
        matches!(self, Self::Like(pattern) if pattern.matches(name))
    }
}

pub struct InventoryChange {
    pub host: NameOrPattern,
    pub groups: Vec<NameOrPattern>,
    pub parents: Vec<Arc<str>>,
    pub vars: Vars,
    pub uncertainty: Uncertainty,
    /// `add_host` puts the host on the play's lists.
    pub joins_play: bool,
}

impl InventoryChange {
    /// A change that a task of `host` makes, as any other host sees it.
    pub fn naming(self, host: &Arc<str>) -> Self {
        let vars = self.vars.into_iter().map(|(name, node)| (name, node.naming(host))).collect();
        Self { vars, uncertainty: self.uncertainty.naming(host), ..self }
    }

    pub fn is_new(&self, inventory: &Inventory) -> bool {
        let Some(host) = self.host.known().and_then(|name| inventory.host_id(name)) else { return true };
        let groups = inventory.group_names(host);
        let is_in_group = |group: &NameOrPattern| {
            group.known().is_some_and(|name| &**name == "all" || groups.contains(name))
        };
        let has = |(name, node): (&Arc<str>, &Arc<Node>)| {
            let own = inventory.layers(host).into_iter().find(|layer| layer.level == InventoryLevel::Host);
            own.is_some_and(|own| own.vars.get(name).is_some_and(|it| it.unexpanded() == node.unexpanded()))
        };
        !(self.groups.iter().all(is_in_group) && self.vars.iter().all(has))
    }

    /// Whether `later` would add nothing to it.
    pub fn covers(&self, later: &Self) -> bool {
        let same = |ours: &NameOrPattern, theirs: &NameOrPattern| {
            ours.known().is_some() && ours.known() == theirs.known()
        };
        same(&self.host, &later.host)
            && !self.uncertainty.exists()
            && later.groups.iter().all(|group| self.groups.iter().any(|ours| same(ours, group)))
            && later.vars.iter().all(|(name, node)| {
                self.vars.get(name).is_some_and(|it| it.unexpanded() == node.unexpanded())
            })
    }

    /// An unknown group is taken for each of `candidates` that it could be.
    pub fn apply(&self, inventory: &mut Inventory, candidates: &[Arc<str>], span: &Span) -> Result<HostId> {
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
