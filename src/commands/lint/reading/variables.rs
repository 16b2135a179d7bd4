//! Every definition of each variable that a project spells out.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use crate::data::node::{Node, Vars};
use crate::modules::{ModuleKind, module_named};
use crate::run::written::{Written, WrittenTask, files_under, wildcard};
use crate::vars::{Level, VarStore};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Origin {
    /// A role's default, which its user may set.
    Default,
    /// In the inventory or a play.
    Setting,
    /// A role's `vars`, a parameter, or what a task sets.
    Internal,
    /// Given with `-e`.
    Fixed,
}

pub struct Definition {
    pub node: Arc<Node>,
    pub origin: Origin,
}

#[derive(Default)]
pub struct Variables {
    /// The one that wins is last.
    pub by_name: BTreeMap<Arc<str>, Vec<Definition>>,
    /// The names that are templates.
    patterns: Vec<glob::Pattern>,
    /// A task sets a variable whose whole name is a template, as in `"{{ result_name }}"`.
    has_computed_name: bool,
}

impl Variables {
    /// `var_store` is that of a run with `trace`.
    pub fn of(written: &Written, var_store: &VarStore) -> Self {
        let mut all = Self::default();
        for dir in written.roles.keys() {
            for (part, origin) in [("defaults", Origin::Default), ("vars", Origin::Internal)] {
                let is_data = |path: &&Path| {
                    path.extension().is_none_or(|it| it == "yml" || it == "yaml" || it == "json")
                };
                for path in files_under(&dir.join(part)).iter().map(|it| &**it).filter(is_data) {
                    all.add(&var_store.loader().vars(path).unwrap_or_default(), origin);
                }
            }
        }
        let (inventory, mut seen) = (var_store.inventory(), std::collections::HashSet::new());
        let layers = inventory.hosts().flat_map(|host| inventory.layers(host)).map(|layer| layer.vars);
        let layers: Vec<_> = layers.filter(|vars| seen.insert(Arc::as_ptr(vars))).collect();
        layers.iter().for_each(|vars| all.add(vars, Origin::Setting));
        for (within, keywords) in &written.keywords {
            let is_of_play = within.role.is_none() && within.when.is_empty();
            all.add(&keywords.vars, if is_of_play { Origin::Setting } else { Origin::Internal });
        }
        let mut from_files = var_store.layers_seen();
        from_files.retain(|layer| layer.level == Level::VarsFiles);
        from_files.sort_by_key(|layer| {
            layer.vars.first().map(|(_, node)| crate::jinja::observer::place(&node.span))
        });
        from_files.iter().for_each(|layer| all.add(&layer.vars, Origin::Setting));
        written.tasks.iter().for_each(|task| all.add_task(task));
        for (name, span) in var_store.set_on_hosts() {
            if all.definitions(name).iter().all(|it| it.origin != Origin::Internal) {
                all.define(name, Node::computed(crate::value::Value::Omit, span), Origin::Internal);
            }
        }
        if all.has_computed_name {
            let given = all.by_name.values().flatten().filter(|it| it.origin == Origin::Internal);
            let names = given.filter_map(|it| it.node.constant()?.as_str().filter(|it| it.contains('_')));
            let patterns: Vec<_> =
                names.flat_map(|it| glob::Pattern::new(&glob::Pattern::escape(it))).collect();
            all.patterns.extend(patterns);
        }
        all.add(var_store.extra_vars(), Origin::Fixed);
        for definitions in all.by_name.values_mut() {
            definitions.sort_by_key(|it| it.origin);
            definitions.dedup_by(|one, other| one.node.span == other.node.span);
        }
        all
    }

    fn add(&mut self, vars: &Vars, origin: Origin) {
        vars.iter().for_each(|(name, node)| self.define(name, node.clone(), origin));
    }

    fn define(&mut self, name: &str, node: Arc<Node>, origin: Origin) {
        match crate::data::node::is_template(name) {
            true if wildcard(name).as_str() == "*" => self.has_computed_name = true,
            true => self.patterns.push(wildcard(name)),
            false => self.by_name.entry(name.into()).or_default().push(Definition { node, origin }),
        }
    }

    fn add_task(&mut self, WrittenTask { task, .. }: &WrittenTask) {
        let (module, action) = (module_named(task.action.name()), &task.action);
        self.add(&task.keywords.vars, Origin::Internal);
        self.add(&task.projections, Origin::Internal);
        if matches!(
            module.kind,
            ModuleKind::SetFact | ModuleKind::AddHost | ModuleKind::Import | ModuleKind::IncludeTasks
        ) {
            let entries = action.entries().iter().filter_map(|it| Some((it.key.as_str()?, it.value.clone())));
            entries.for_each(|(name, node)| self.define(name, node, Origin::Internal));
        }
        let of_loop = task.loop_spec.iter().flat_map(|it| [&it.variable, &it.index_variable]).flatten();
        let of_file = action.named.get("name").filter(|_| module.kind == ModuleKind::IncludeVars);
        let facts = module.facts_set(&super::arguments(task)).into_iter().map(|(name, _)| name);
        let names = of_loop
            .chain(of_file)
            .filter_map(|it| it.as_str())
            .chain(task.register.as_deref())
            .map(String::from);
        for name in names.chain(facts) {
            self.define(&name, Node::computed(crate::value::Value::Omit, &task.span), Origin::Internal);
        }
    }

    pub fn is_defined(&self, name: &str) -> bool {
        self.by_name.contains_key(name) || self.patterns.iter().any(|it| it.matches(name))
    }

    pub fn definitions(&self, name: &str) -> &[Definition] {
        self.by_name.get(name).map_or(&[], Vec::as_slice)
    }

    /// Whether a user could set it in the inventory, to the effect that `-e` has.
    pub fn is_settable(&self, name: &str) -> bool {
        !is_ansibles(name) && self.definitions(name).last().is_none_or(|it| it.origin <= Origin::Setting)
    }
}

/// A name that Ansible, AWX or Jinja gives a value, or that a gathered fact may have.
pub fn is_ansibles(name: &str) -> bool {
    const PREFIXES: [&str; 10] = [
        "ansible_",
        "awx_",
        "tower_",
        "inventory_hostname",
        "facter_",
        "ohai_",
        "ec2_",
        "getent_",
        "discovered_interpreter",
        "_ansible",
    ];
    const NAMES: &str = "item groups group_names hostvars vars omit playbook_dir play_hosts role_name role_names \
        role_path role_uuid environment gather_subset module_setup services packages lookup query q now undef \
        range dict lipsum cycler joiner namespace loop self super caller varargs kwargs _task \
        inventory_dir inventory_file template_host template_uid template_path template_fullpath \
        template_destpath template_run_date template_mtime";
    PREFIXES.iter().any(|it| name.starts_with(it)) || NAMES.split_whitespace().any(|it| it == name)
}
