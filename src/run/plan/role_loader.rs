//! Loads roles with their dependencies, and keeps what the plays of a run share.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use super::frame::Frame;
use super::locate;
use super::role_use::{RoleRequest, RoleUse};
use super::variables::PlayVariables;
use crate::data::node::{Node, Vars};
use crate::diagnostic::source::Span;
use crate::input::ansible_version::Behaviour;
use crate::limits;
use crate::playbook::{Catalog, EntryPoints, Keywords, Role, RoleEntry, invalid};
use crate::value::{Error, Result, Value};
use crate::vars::VarStore;

/// All that tells one use of a role from another.
type RoleIdentity = (std::path::PathBuf, Arc<str>, Option<EntryPoints>, String);

/// The files and roles that a run has loaded so far.
pub struct Loaded {
    pub catalog: Catalog,
    /// The tasks that hosts may take.
    pub tasks: usize,
    /// Tasks, roles and includes, whether or not tags select them.
    planned: usize,
    role_identities: HashMap<RoleIdentity, usize>,
}

impl Loaded {
    pub fn new(var_store: &VarStore) -> Self {
        let settings = var_store.settings();
        let behaviours = settings.config.behaviours;
        let catalog = Catalog::new(var_store.loader().clone(), settings.config.hash_behaviour, behaviours);
        Self { catalog, tasks: 0, planned: 0, role_identities: HashMap::new() }
    }

    /// Counts a planned task or role against the limit.
    pub fn count_planned(&mut self, hosts: usize, span: &Span) -> Result<()> {
        self.planned += 1;
        let allowed = limits::PLANNED_TASKS + limits::PLANNED_TASKS_PER_HOST * hosts;
        if self.planned > allowed {
            return Err(Error::limit("the number of tasks, with those included", allowed).at(span));
        }
        Ok(())
    }
}

pub struct RoleLoader<'a> {
    pub loaded: &'a mut Loaded,
    pub var_store: &'a Arc<VarStore>,
    pub variables: &'a mut PlayVariables,
    pub playbook_dir: &'a Path,
    pub host_count: usize,
}

impl RoleLoader<'_> {
    /// Loads an entry of `roles`, or the role of an include.
    pub fn load(
        &mut self,
        entry: &RoleEntry,
        request: Option<&RoleRequest>,
        collections: &[Arc<str>],
        dependents: &mut Vec<Arc<Role>>,
    ) -> Result<Arc<RoleUse>> {
        let span = &entry.name.span;
        self.loaded.count_planned(self.host_count, span)?;
        let written = self
            .variables
            .expand_statically(self.var_store, &entry.name, &Frame::default())?
            .expose_text()?;
        let beside = dependents.last().and_then(|it| it.dir.parent());
        let found =
            locate::role(&written, collections, beside, self.playbook_dir, &self.var_store.settings().config)
                .map_err(|error| error.at(span))?;
        if found.collection.is_none() {
            self.var_store.settings().plugins.add_directory(&found.dir)?;
        }
        let from = request.map(|it| it.from.clone());
        let role = self.loaded.catalog.role(&found.dir, &from.clone().unwrap_or_default(), span)?;
        if dependents.iter().any(|it| it.real_dir == role.real_dir) {
            return Err(invalid(format!("the role `{written}` depends on itself"), span));
        }
        let own_collections: Vec<_> = found.collection.iter().chain(&role.collections).cloned().collect();
        dependents.push(role.clone());
        let dependencies =
            role.dependencies.iter().map(|it| self.load(it, None, &own_collections, dependents));
        let dependencies = dependencies.collect::<Result<Vec<_>>>()?;
        dependents.pop();

        let behaviour = self.var_store.settings().config.hash_behaviour;
        let gather = |inherited: fn(&RoleUse) -> &Vars, own: &Vars| {
            let mut vars = Vars::default();
            dependencies
                .iter()
                .map(|it| inherited(it))
                .chain([own])
                .for_each(|it| behaviour.combine(&mut vars, it));
            vars
        };
        let leaks = self.loaded.catalog.behaviours.has(Behaviour::RoleEntryVarsLeak);
        let mut exported = if leaks { Vars::clone(&entry.keywords.vars) } else { Vars::default() };
        behaviour.combine(&mut exported, &role.vars);
        let next = self.loaded.role_identities.len();
        let identity = (role.real_dir.clone(), found.name.clone(), from, fingerprint(entry));
        Ok(Arc::new(RoleUse {
            identity: *self.loaded.role_identities.entry(identity).or_insert(next),
            name: found.name,
            collection: found.collection,
            keywords: entry.keywords.clone(),
            parameters: entry.parameters.clone(),
            defaults: gather(|it| &it.defaults, &role.defaults),
            exports: gather(|it| &it.exports, &exported),
            entry_vars_win: !leaks,
            allow_duplicates: request.map_or(role.allow_duplicates, |it| it.allow_duplicates),
            included: request.is_some(),
            validate: request.is_none_or(|it| it.validate),
            span: span.clone(),
            dependencies,
            role,
        }))
    }
}

/// The parameters, variables, conditions and tags as they are written.
fn fingerprint(entry: &RoleEntry) -> String {
    let variables = |vars: &Vars| {
        let mut pairs: Vec<_> =
            vars.iter().map(|(name, node)| format!("{name}={:?}", node.unexpanded())).collect();
        pairs.sort();
        pairs
    };
    let list = |nodes: &[Arc<Node>]| Value::list(nodes.iter().map(|node| node.unexpanded()));
    let Keywords { vars, when, tags, .. } = &entry.keywords;
    format!("{:?}", (variables(&entry.parameters), variables(vars), list(when), list(tags)))
}
