//! Adding hosts, groups and variables, and keeping `all` and `ungrouped` true.

use std::borrow::Cow;
use std::sync::Arc;

use super::{
    ALL, Group, GroupId, HostId, Inventory, InventoryHost, LOCALHOST_NAMES, UNGROUPED, address, fault,
};
use crate::data::node::{Node, Vars};
use crate::diagnostic::Diagnostic;
use crate::diagnostic::source::{SourceFile, Span};
use crate::input::ansible_cfg::Config;
use crate::input::loader::Loader;
use crate::limits;
use crate::value::{Error, Input, Result, Value};

impl Inventory {
    pub(super) fn empty(config: &Config) -> Self {
        let all = Group { children: [UNGROUPED].into_iter().collect(), ..Group::named("all") };
        let ungrouped = Group { parents: vec![ALL], depth: 1, ..Group::named("ungrouped") };
        Self {
            hosts: vec![implicit_localhost()],
            host_ids: Default::default(),
            localhost: HostId::IMPLICIT_LOCALHOST,
            groups: [all, ungrouped].into_iter().map(|group| (group.name.clone(), group)).collect(),
            members_cached: Default::default(),
            source_directories: Vec::new(),
            playbook_directory: None,
            vars_plugins: None,
            is_open: false,
            reads_vars_files_early: config.reads_vars_files_early,
            limit: None,
            current_source: None,
            range_entries: 0,
            hash_behaviour: config.hash_behaviour,
            force_valid_group_names: config.force_valid_group_names,
            unmatched_patterns: config.unmatched_patterns,
        }
    }

    /// Finds or adds. Call `refresh` after a batch of changes.
    pub fn add_host(&mut self, name: &str, span: &Span) -> Result<HostId> {
        if let Some(&host) = self.host_ids.get(name) {
            return Ok(host);
        }
        if name.is_empty() {
            return Err(fault("a host's name cannot be empty", span));
        }
        if self.host_ids.len() >= limits::HOSTS {
            return Err(Error::limit("the inventory", format_args!("{} hosts", limits::HOSTS)).at(span));
        }
        let (host, name) = (HostId(self.hosts.len() as u32), Arc::<str>::from(name));
        if self.is_implicit(self.localhost) && LOCALHOST_NAMES.contains(&&*name) {
            self.localhost = host;
        }
        self.host_ids.insert(name.clone(), host);
        let source = self.current_source.clone();
        self.hosts.push(InventoryHost {
            name,
            span: Some(span.clone()),
            source,
            vars: None,
            groups: Vec::new(),
        });
        if self.current_source.is_none() {
            self.join(ALL, host);
        }
        Ok(host)
    }

    /// The new host has the `inventory_file` and `inventory_dir` of `sibling`.
    pub fn add_host_beside(&mut self, sibling: HostId, name: &str, span: &Span) -> Result<HostId> {
        let host = self.add_host(name, span)?;
        self.hosts[host.index()].source = self.hosts[sibling.index()].source.clone();
        Ok(host)
    }

    pub fn add_group(&mut self, name: &str, span: &Span) -> Result<()> {
        self.declare_group(name, span).map(drop)
    }

    /// Adds the group if need be. True if the host was not in it yet.
    pub fn add_to_group(&mut self, group: &str, host: HostId, span: &Span) -> Result<bool> {
        self.declare_group(group, span).map(|group| self.join(group, host))
    }

    /// Adds either group if need be.
    pub fn add_child(&mut self, parent: &str, child: &str, span: &Span) -> Result<()> {
        let (child, parent) = (self.declare_group(child, span)?, self.declare_group(parent, span)?);
        self.link(parent, child, span)
    }

    pub fn set_host_var(&mut self, host: HostId, name: Arc<str>, value: Arc<Node>) {
        let vars = self.hosts[host.index()].vars.get_or_insert_default();
        self.hash_behaviour.define(Arc::make_mut(vars), name, value);
    }

    /// Settles `all` and `ungrouped`, and reads the variables files of new groups and hosts.
    pub fn refresh(&mut self, loader: &Loader) -> Result<()> {
        self.settle()?;
        self.read_vars_files(loader)
    }

    pub(super) fn settle(&mut self) -> Result<()> {
        for group in UNGROUPED..self.groups.len() {
            if let (true, Some(span)) =
                (self.groups[group].parents.is_empty(), self.groups[group].span.clone())
            {
                self.link(ALL, group, &span)?;
            }
        }
        if let Some(&parent) = self.groups[UNGROUPED].parents.get(1) {
            // Ansible then drops its hosts from the inventory.
            let error =
                Error::unsupported(format_args!("'ungrouped' as a child of '{}'", self.group_name(parent)));
            return Err(error.amend(|it| Diagnostic { span: self.groups[parent].span.clone(), ..it }));
        }
        let has_a_group = |host: &InventoryHost| host.groups.iter().any(|&group| group > UNGROUPED);
        self.groups[UNGROUPED].hosts.retain(|host| !has_a_group(&self.hosts[host.index()]));
        for host in self.hosts() {
            if has_a_group(&self.hosts[host.index()]) {
                self.hosts[host.index()].groups.retain(|&group| group != UNGROUPED);
            } else if !self.groups[UNGROUPED].hosts.contains(&host) {
                // Here too Ansible takes the name for a group's, if there is one.
                match (self.groups.get_index_of(self.host_name(host)), self.host_span(host).cloned()) {
                    (Some(namesake), Some(span)) => self.link(UNGROUPED, namesake, &span)?,
                    _ => _ = self.join(UNGROUPED, host),
                }
            }
        }
        self.forget_members();
        Ok(())
    }

    pub(super) fn find_group(&self, name: &str) -> Option<GroupId> {
        self.groups.get_index_of(&*self.valid_group_name(name))
    }

    pub(super) fn declare_group(&mut self, name: &str, span: &Span) -> Result<GroupId> {
        if name.is_empty() {
            return Err(fault("a group's name cannot be empty", span));
        }
        Ok(self.find_group(name).unwrap_or_else(|| {
            let group = Group { span: Some(span.clone()), ..Group::named(&self.valid_group_name(name)) };
            self.groups.insert_full(group.name.clone(), group).0
        }))
    }

    pub(super) fn valid_group_name<'a>(&self, name: &'a str) -> Cow<'a, str> {
        if self.force_valid_group_names { safe_group_name(name).into() } else { name.into() }
    }

    pub(super) fn join(&mut self, group: GroupId, host: HostId) -> bool {
        let is_new = self.groups[group].hosts.insert(host);
        if is_new {
            self.hosts[host.index()].groups.push(group);
            self.forget_members();
        }
        is_new
    }

    pub(super) fn link(&mut self, parent: GroupId, child: GroupId, span: &Span) -> Result<()> {
        if self.groups[parent].children.contains(&child) {
            return Ok(());
        }
        // Depths only grow, so a loop is sure to come back to `parent`.
        let mut to_deepen = vec![(child, self.groups[parent].depth + 1)];
        while let Some((group, depth)) = to_deepen.pop() {
            if group == parent {
                let [child, parent] = [child, parent].map(|group| self.group_name(group));
                return Err(fault(
                    format!("making '{child}' a child of '{parent}' forms a loop of groups"),
                    span,
                ));
            }
            if depth > limits::GROUP_DEPTH {
                return Err(Error::limit(
                    "the nesting of groups",
                    format_args!("{} levels", limits::GROUP_DEPTH),
                )
                .at(span));
            }
            if depth > self.groups[group].depth {
                self.groups[group].depth = depth;
                to_deepen.extend(self.groups[group].children.iter().map(|&next| (next, depth + 1)));
            }
        }
        self.groups[parent].children.insert(child);
        self.groups[child].parents.push(parent);
        self.forget_members();
        Ok(())
    }

    fn forget_members(&mut self) {
        if self.members_cached.take().is_some() {
            self.groups.values_mut().for_each(|group| drop(group.members.take()));
        }
    }

    pub(super) fn set_group_vars(&mut self, group: GroupId, vars: Vars) -> Result<()> {
        let group = &mut self.groups[group];
        for (name, value) in vars {
            if &*name == "ansible_group_priority" {
                let whole = value.constant().and_then(Value::as_float).map(|number| number as i64);
                let priority = whole.or_else(|| value.as_str()?.trim().parse().ok());
                group.priority =
                    priority.ok_or_else(|| fault(format!("{name} must be an integer"), &value.span))?;
            } else {
                self.hash_behaviour.define(Arc::make_mut(&mut group.vars), name, value);
            }
        }
        Ok(())
    }

    /// One entry of an inventory file: a name that may hold ranges and a port, and its variables.
    pub(super) fn add_hosts(&mut self, group: GroupId, pattern: &str, span: &Span, vars: Vars) -> Result<()> {
        let vars = (!vars.is_empty()).then(|| Arc::new(vars));
        let (pattern, port) = address::split_pattern_port(pattern);
        let port = port.map(|port| Node::computed(port, span));
        if !pattern.contains('[') {
            return self.add_entry(group, pattern, span, port.as_ref(), vars.as_ref());
        }
        let names = address::expand_ranges(pattern).map_err(|error| error.at(span))?;
        self.range_entries += names.len() * (1 + vars.as_ref().map_or(0, |vars| vars.len()));
        if self.range_entries > limits::RANGE_ENTRIES {
            let limit = format_args!("{} hosts and variables", limits::RANGE_ENTRIES);
            return Err(Error::limit("the expansion of host ranges", limit).at(span));
        }
        names.iter().try_for_each(|name| self.add_entry(group, name, span, port.as_ref(), vars.as_ref()))
    }

    pub(super) fn add_entry(
        &mut self,
        group: GroupId,
        name: &str,
        span: &Span,
        port: Option<&Arc<Node>>,
        vars: Option<&Arc<Vars>>,
    ) -> Result<()> {
        let count = self.hosts.len();
        let host = self.add_host(name, span)?;
        self.join(group, host);
        if let Some(port) = port.filter(|_| self.hosts.len() > count) {
            self.set_host_var(host, "ansible_port".into(), port.clone());
        }
        vars.map_or(Ok(()), |vars| self.set_host_vars(host, vars))
    }

    pub(super) fn set_host_vars(&mut self, host: HostId, vars: &Arc<Vars>) -> Result<()> {
        // Ansible looks the name up among the groups first.
        if let Some(group) = self.groups.get_index_of(self.host_name(host)) {
            return self.set_group_vars(group, Vars::clone(vars));
        }
        match &mut self.hosts[host.index()].vars {
            Some(own) => self.hash_behaviour.combine(Arc::make_mut(own), vars),
            none => *none = Some(vars.clone()),
        }
        Ok(())
    }
}

/// With `_` for each character that a variable's name could not have there.
pub fn safe_group_name(name: &str) -> String {
    let is_valid = |at, each: char| if at == 0 { each.is_alphabetic() } else { each.is_alphanumeric() };
    name.char_indices().map(|(at, each)| if is_valid(at, each) { each } else { '_' }).collect()
}

impl Group {
    fn named(name: &str) -> Self {
        Self { name: name.into(), priority: 1, ..Self::default() }
    }
}

fn implicit_localhost() -> InventoryHost {
    let span = SourceFile::new("<implicit localhost>", "").whole();
    let python =
        Error::unknown(vec![Input::Volatile { what: "the path of the Python that runs Ansible".into() }]);
    let vars = [("ansible_python_interpreter", Value::from(python)), ("ansible_connection", "local".into())];
    let vars = vars.into_iter().map(|(name, value)| (name.into(), Node::computed(value, &span))).collect();
    InventoryHost {
        name: "localhost".into(),
        span: None,
        source: None,
        vars: Some(Arc::new(vars)),
        groups: Vec::new(),
    }
}
