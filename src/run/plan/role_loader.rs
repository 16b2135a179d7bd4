//! Loads roles with their dependencies, and keeps what the plays of a run share.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use super::frame::Frame;
use super::locate::{self, FoundRole};
use super::role_use::{RoleRequest, RoleUse};
use super::unseen::Unseen;
use super::variables::PlayVariables;
use crate::data::node::{Node, Vars};
use crate::diagnostic::source::Span;
use crate::input::ansible_version::Behaviour;
use crate::limits;
use crate::playbook::extent::Extent;
use crate::playbook::missing::AbsentRole;
use crate::playbook::own_content::OwnRole;
use crate::playbook::{Catalog, EntryPoints, Keywords, Role, RoleEntry, invalid};
use crate::run::convert::mapping_of;
use crate::run::tolerance::Tolerance;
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
    pub tolerance: Arc<Tolerance>,
    pub unseen: Vec<Unseen>,
    pub extent: Extent,
}

impl Loaded {
    pub fn new(var_store: &VarStore, tolerance: Arc<Tolerance>) -> Self {
        let settings = var_store.settings();
        let behaviours = settings.config.behaviours;
        let catalog = Catalog::new(var_store.loader().clone(), settings.config.hash_behaviour, behaviours);
        Self {
            catalog,
            tasks: 0,
            planned: 0,
            role_identities: HashMap::new(),
            tolerance,
            unseen: Vec::new(),
            extent: Extent::default(),
        }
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
        // A name that is made from the checkout's own would differ from clone to clone.
        let own =
            (!span.text().contains(&*written)).then(|| OwnRole::alone_around(self.playbook_dir)).flatten();
        let own = own.filter(|own| own.dir.ends_with(&*written));
        let written = own.map_or(written, |own| own.name().into());
        let beside = dependents.last().and_then(|it| it.dir.parent());
        let from = request.map(|it| it.from.clone());
        let (found, role) =
            match self.read(&written, entry, &from.clone().unwrap_or_default(), collections, beside) {
                Ok(read) => read,
                Err(error) => {
                    let uncertainty = self.loaded.tolerance.accept_known(error.at(span))?;
                    self.stand_in(&written, Unseen::faulty(uncertainty, span))
                }
            };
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

    /// The role, or under `--allow-unknown` what stands in for one that is not installed.
    fn read(
        &mut self,
        name: &str,
        entry: &RoleEntry,
        from: &EntryPoints,
        collections: &[Arc<str>],
        beside: Option<&Path>,
    ) -> Result<(FoundRole, Arc<Role>)> {
        let (settings, span) = (self.var_store.settings(), &entry.name.span);
        let is_listed = self.loaded.tolerance.absent_roles.iter().any(|it| it == name);
        let found = locate::role(name, collections, beside, self.playbook_dir, &settings.config);
        let absent =
            || locate::absent_role(name, is_listed, collections, beside, self.playbook_dir, &settings.config);
        if self.loaded.tolerance.allow_unknown
            && (is_listed || found.is_err())
            && let Some(absent) = absent()
        {
            let mut given = Vars::clone(&entry.keywords.vars);
            given.extend(entry.parameters.clone());
            let unseen = Unseen::absent(&absent, (!given.is_empty()).then(|| mapping_of(&given, span)), span);
            self.loaded.extent.absent_roles.insert(AbsentRole { is_installed: found.is_ok(), ..absent });
            return Ok(self.stand_in(name, unseen));
        }
        let found = found.map_err(|error| match absent().and_then(|it| it.source.install_command()) {
            Some(command) => error.help(format!("install it with `{command}`")),
            None => error,
        })?;
        if found.collection.is_none() {
            settings.plugins.add_directory(&found.dir)?;
        }
        let role = self.loaded.catalog.role(&found.dir, from, span)?;
        // So that a known fault in them costs only this role.
        role.tasks.iter().try_for_each(|file| self.loaded.catalog.items(file, false).map(drop))?;
        self.loaded.extent.roles.insert(role.real_dir.clone());
        Ok((found, role))
    }

    fn stand_in(&mut self, name: &str, unseen: Unseen) -> (FoundRole, Arc<Role>) {
        let dir = self.playbook_dir.join("roles").join(name);
        let role = self.loaded.catalog.stand_in_role(&dir, unseen.task.clone());
        self.loaded.unseen.push(unseen);
        (FoundRole { name: name.into(), dir, collection: None }, role)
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
