//! Hosts, groups and their variables as written. Nothing here expands a template.
#![allow(unused_variables)]

use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::config::Config;
use crate::loader::Loader;
use crate::node::{Node, Vars};
use crate::source::Span;
use crate::value::{Result, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct HostId(u32);

impl HostId {
    /// Below [`Inventory::host_count`].
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// Where in an inventory a variable was set, lowest precedence first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum InventoryLevel {
    /// In an inventory file, on a group (`all` included).
    Group,
    InventoryAllFile,
    PlaybookAllFile,
    InventoryGroupFile,
    PlaybookGroupFile,
    /// In an inventory file, on a host; or by `add_host`.
    Host,
    InventoryHostFile,
    PlaybookHostFile,
}

impl InventoryLevel {
    /// Such as "inventory group_vars/all".
    pub fn name(self) -> &'static str {
        todo!()
    }
}

#[derive(Clone, Debug)]
pub struct InventoryLayer {
    pub level: InventoryLevel,
    /// The group or host.
    pub owner: Arc<str>,
    pub vars: Arc<Vars>,
}

#[derive(Clone)]
pub struct Inventory {}

impl Inventory {
    /// Each source is a file, a directory or a comma list of hosts. Warnings go to `loader`.
    pub fn load(sources: &[PathBuf], loader: &Loader, config: &Config) -> Result<Self> {
        todo!()
    }
    /// In the order they were first named, without the implicit localhost.
    pub fn hosts(&self) -> impl Iterator<Item = HostId> + '_ {
        std::iter::empty()
    }
    /// The implicit localhost counts.
    pub fn host_count(&self) -> usize {
        todo!()
    }
    /// `localhost`, `127.0.0.1` and `::1` are always found.
    pub fn host_id(&self, name: &str) -> Option<HostId> {
        todo!()
    }
    pub fn host_name(&self, host: HostId) -> &Arc<str> {
        todo!()
    }
    pub fn is_implicit(&self, host: HostId) -> bool {
        todo!()
    }
    /// Where the host was first named.
    pub fn host_span(&self, host: HostId) -> Option<&Span> {
        todo!()
    }
    /// The absolute path of the source that first named the host: `inventory_file`.
    pub fn host_source(&self, host: HostId) -> Option<&Path> {
        todo!()
    }
    /// In the order of `groups`' keys, `all` and `ungrouped` first.
    pub fn groups(&self) -> impl Iterator<Item = &Arc<str>> {
        std::iter::empty()
    }
    pub fn has_group(&self, name: &str) -> bool {
        todo!()
    }
    /// As `groups[name]`, the hosts of its descendants included. Cached; empty if there is no such group.
    pub fn group_hosts(&self, name: &str) -> &[HostId] {
        todo!()
    }
    /// Only the hosts listed in the group itself.
    pub fn own_hosts(&self, name: &str) -> Vec<HostId> {
        todo!()
    }
    pub fn children(&self, name: &str) -> Vec<Arc<str>> {
        todo!()
    }
    /// Where the group was first named.
    pub fn group_span(&self, name: &str) -> Option<&Span> {
        todo!()
    }
    /// As `group_names`: sorted, with ancestors, without `all`.
    pub fn group_names(&self, host: HostId) -> Vec<Arc<str>> {
        todo!()
    }
    /// The hosts of a play's pattern, in Ansible's order.
    pub fn select(&self, pattern: &str) -> Result<Vec<HostId>> {
        todo!()
    }
    /// As `select`, and `@file` names a file of patterns. Terms that match nothing are warned of.
    pub fn limit(&self, pattern: &str, loader: &Loader) -> Result<Vec<HostId>> {
        todo!()
    }
    /// Finds or adds. Call `refresh` after a batch of changes.
    pub fn add_host(&mut self, name: &str, span: &Span) -> Result<HostId> {
        todo!()
    }
    pub fn add_group(&mut self, name: &str, span: &Span) -> Result<()> {
        todo!()
    }
    /// Adds the group if need be. True if the host was not in it yet.
    pub fn add_to_group(&mut self, group: &str, host: HostId, span: &Span) -> Result<bool> {
        todo!()
    }
    /// Adds either group if need be.
    pub fn add_child(&mut self, parent: &str, child: &str, span: &Span) -> Result<()> {
        todo!()
    }
    pub fn set_host_var(&mut self, host: HostId, name: Arc<str>, value: Arc<Node>) {
        todo!()
    }
    /// Reads the `group_vars` and `host_vars` beside a playbook, in place of the last one's.
    pub fn set_playbook_dir(&mut self, dir: &Path, loader: &Loader) -> Result<()> {
        todo!()
    }
    /// Settles `all` and `ungrouped`, and reads the variables files of new groups and hosts.
    pub fn refresh(&mut self, loader: &Loader) -> Result<()> {
        todo!()
    }
    /// Lowest precedence first. Hosts share them, and empty ones are left out.
    pub fn layers(&self, host: HostId) -> Vec<InventoryLayer> {
        todo!()
    }
    /// As `ansible-inventory --list`; print it with `json::EmitOptions::nice()`. That command also
    /// reads the working directory's `group_vars`: call `set_playbook_dir(Path::new(""))` first.
    pub fn listing(&self, limit: Option<&[HostId]>, extra: &Vars) -> Value {
        todo!()
    }
    /// As `ansible-inventory --host`.
    pub fn host_listing(&self, host: HostId, extra: &Vars) -> Value {
        todo!()
    }
    /// As `ansible-inventory --graph GROUP`.
    pub fn graph(&self, group: &str, limit: Option<&[HostId]>) -> Result<String> {
        todo!()
    }
}

/// The variables of `-e` arguments: `key=value`, JSON or YAML, or `@file`.
pub fn extra_vars(arguments: &[String], loader: &Loader, config: &Config) -> Result<Vars> {
    todo!()
}

/// A name such as `web[1:2]:22` as `add_host` takes it: the host, and the port if there is one.
pub fn split_port(address: &str) -> (&str, Option<i64>) {
    todo!()
}
