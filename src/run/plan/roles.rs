//! Roles as a play uses them: with parameters, dependencies and an identity.

use std::path::Path;
use std::sync::Arc;

use super::{Frame, Step, locate};
use crate::data::node::{Node, Vars};
use crate::diagnostic::source::Span;
use crate::playbook::{EntryPoints, Keywords, Role, RoleEntry, Task, invalid};
use crate::run::Runner;
use crate::run::evaluate::{boolean, mapping_of};
use crate::value::{Error, Map, Result, Value};

pub struct RoleUse {
    /// Equal for the uses that Ansible takes for one and the same.
    pub identity: usize,
    pub name: Arc<str>,
    pub collection: Option<Arc<str>>,
    pub role: Arc<Role>,
    pub keywords: Keywords,
    pub parameters: Vars,
    pub dependencies: Vec<Arc<RoleUse>>,
    /// Its defaults over those of its dependencies.
    pub defaults: Vars,
    /// Its `vars` over those of its dependencies.
    pub exports: Vars,
    pub allow_duplicates: bool,
    /// By `include_role` or `import_role`.
    pub included: bool,
    validate: bool,
    span: Span,
}

impl RoleUse {
    pub fn qualified_name(&self) -> Arc<str> {
        self.collection.as_ref().map_or_else(|| self.name.clone(), |it| format!("{it}.{}", self.name).into())
    }

    /// Where the short names of roles are looked for, from inside this one.
    pub fn collections(&self) -> Vec<Arc<str>> {
        self.collection.iter().chain(&self.role.collections).cloned().collect()
    }
}

/// The arguments of `include_role` and `import_role`.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct RoleRequest {
    pub name: Arc<str>,
    pub from: EntryPoints,
    pub public: Option<bool>,
    pub allow_duplicates: bool,
    pub validate: bool,
}

impl RoleRequest {
    pub const ARGUMENTS: &[&str] = &[
        "name",
        "role",
        "tasks_from",
        "vars_from",
        "defaults_from",
        "handlers_from",
        "apply",
        "public",
        "allow_duplicates",
        "rolespec_validate",
    ];

    pub fn new(args: &Map) -> Result<Self> {
        let text = |name: &str| args.get(name).map(Value::to_text).transpose();
        let flag = |name: &str| args.get(name).map(boolean).transpose();
        Ok(Self {
            name: text("name")?
                .or(text("role")?)
                .ok_or_else(|| Error::new("the role's `name` is missing"))?,
            from: EntryPoints {
                tasks: text("tasks_from")?,
                handlers: text("handlers_from")?,
                vars: text("vars_from")?,
                defaults: text("defaults_from")?,
            },
            public: flag("public")?,
            allow_duplicates: flag("allow_duplicates")?.unwrap_or(true),
            validate: flag("rolespec_validate")?.unwrap_or(true),
        })
    }
}

/// All that tells one use of a role from another.
pub type Identity = (std::path::PathBuf, Arc<str>, Option<EntryPoints>, String);

impl Runner<'_> {
    /// Loads an entry of `roles`, or the role of an include.
    pub(in crate::run) fn use_role(
        &mut self,
        entry: &RoleEntry,
        request: Option<&RoleRequest>,
        collections: &[Arc<str>],
        dependents: &mut Vec<Arc<Role>>,
    ) -> Result<Arc<RoleUse>> {
        let span = &entry.name.span;
        self.spend(span)?;
        let written = self.expand_statically(&entry.name, &Frame::default())?.to_text()?;
        let beside = dependents.last().and_then(|it| it.dir.parent());
        let found = locate::role(
            &written,
            collections,
            beside,
            &self.playbook_dir,
            &self.var_store.settings().config,
        )
        .map_err(|error| error.at(span))?;
        let from = request.map(|it| it.from.clone());
        let role = self.catalog.role(&found.dir, &from.clone().unwrap_or_default(), span)?;
        if dependents.iter().any(|it| it.real_dir == role.real_dir) {
            return Err(invalid(format!("the role `{written}` depends on itself"), span));
        }
        let own_collections: Vec<_> = found.collection.iter().chain(&role.collections).cloned().collect();
        dependents.push(role.clone());
        let dependencies =
            role.dependencies.iter().map(|it| self.use_role(it, None, &own_collections, dependents));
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
        let next = self.role_identities.len();
        let identity = (role.real_dir.clone(), found.name.clone(), from, fingerprint(entry));
        Ok(Arc::new(RoleUse {
            identity: *self.role_identities.entry(identity).or_insert(next),
            name: found.name,
            collection: found.collection,
            keywords: entry.keywords.clone(),
            parameters: entry.parameters.clone(),
            defaults: gather(|it| &it.defaults, &role.defaults),
            exports: gather(|it| &it.exports, &role.vars),
            allow_duplicates: request.map_or(role.allow_duplicates, |it| it.allow_duplicates),
            included: request.is_some(),
            validate: request.is_none_or(|it| it.validate),
            span: span.clone(),
            dependencies,
            role,
        }))
    }

    /// The steps of `include_role` or `import_role`. `vars` are the task's.
    pub(in crate::run) fn plan_requested_role(
        &mut self,
        request: &RoleRequest,
        vars: Arc<Vars>,
        mut frame: Frame,
        span: &Span,
    ) -> Result<Vec<Step>> {
        let keywords = Keywords { vars, ..Keywords::default() };
        let entry = RoleEntry {
            name: Node::computed(request.name.clone(), span),
            keywords,
            parameters: Vars::default(),
        };
        let role = self.use_role(&entry, Some(request), &frame.keywords.collections, &mut Vec::new())?;
        self.play.variables.add_role(&role, request.public == Some(true));
        frame.add_parent_role(span);
        frame.enter(&role.role.dir, &role.role.real_dir, span)?;
        let mut steps = Vec::new();
        self.plan_role(&role, &frame, &mut steps)?;
        Ok(steps)
    }

    /// Its dependencies' tasks and then its own. Their handlers join the play's.
    pub(in crate::run) fn plan_role(
        &mut self,
        role: &Arc<RoleUse>,
        outer: &Frame,
        steps: &mut Vec<Step>,
    ) -> Result<()> {
        let frame = outer.in_role(role);
        role.dependencies.iter().try_for_each(|dependency| self.plan_role(dependency, &frame, steps))?;
        let in_file =
            |runner: &Self, file: &Path| frame.clone().in_file(file, &runner.playbook_dir, &role.span);
        if let Some(options) = role.role.arguments.as_ref().filter(|_| role.validate) {
            let provided = mapping_of(&role.parameters, &role.span);
            let args = vec![("argument_spec", options.clone()), ("provided_arguments", provided)];
            let mut task = Task::implied("validate_argument_spec", args, &role.span);
            task.keywords.tags = vec![Node::computed("always", &role.span)];
            let frame = Arc::new(in_file(self, &role.role.dir.join("tasks/main.yml")));
            self.plan_task(&Arc::new(task), &frame, steps)?;
        }
        if let Some(file) = &role.role.tasks {
            let items = self.catalog.items(file, false)?;
            self.plan_items(&items, &Arc::new(in_file(self, file)), steps)?;
        }
        if let Some(file) = &role.role.handlers {
            let items = self.catalog.items(file, true)?;
            self.plan_handlers(&items, in_file(self, file), !frame.roles.iter().any(|it| it.included))?;
        }
        steps.push(Step::EndOfRole(role.identity));
        Ok(())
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
