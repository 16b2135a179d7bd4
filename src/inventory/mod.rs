//! Hosts, groups and their variables as written. Nothing here expands a template.

mod address;
mod build;
mod extra;
mod layers;
mod listing;
mod parse;
mod pattern;
mod sources;
mod vars_plugins;

use std::path::Path;
use std::sync::{Arc, OnceLock};

use foldhash::fast::RandomState;
use indexmap::{IndexMap, IndexSet};

pub use address::split_port;
pub use build::safe_group_name;
pub use extra::extra_vars;
pub use layers::{InventoryLayer, InventoryLevel};
pub use sources::Extensions;
pub use vars_plugins::{Entity, PluginVars, VarsPlugins};

use crate::data::merge::HashBehaviour;
use crate::data::node::Vars;
use crate::diagnostic::source::Span;
use crate::diagnostic::{Code, Diagnostic};
use crate::input::ansible_cfg::Reaction;
use crate::value::Error;
use layers::VarsDirectory;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct HostId(u32);

impl HostId {
    /// It always exists, but is in no group, and only its name finds it.
    const IMPLICIT_LOCALHOST: Self = Self(0);

    /// Below [`Inventory::host_count`].
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// A position in `Inventory::groups`.
type GroupId = usize;
const ALL: GroupId = 0;
const UNGROUPED: GroupId = 1;

const LOCALHOST_NAMES: [&str; 3] = ["localhost", "127.0.0.1", "::1"];

#[derive(Clone)]
struct InventoryHost {
    name: Arc<str>,
    span: Option<Span>,
    source: Option<Arc<Path>>,
    vars: Option<Arc<Vars>>,
    /// Those that list the host themselves.
    groups: Vec<GroupId>,
}

#[derive(Clone, Default)]
struct Group {
    name: Arc<str>,
    span: Option<Span>,
    vars: Arc<Vars>,
    hosts: IndexSet<HostId, RandomState>,
    children: IndexSet<GroupId, RandomState>,
    parents: Vec<GroupId>,
    /// The longest way down from `all`.
    depth: usize,
    priority: i64,
    /// With the hosts of its descendants.
    members: OnceLock<Vec<HostId>>,
}

#[derive(Clone)]
pub struct Inventory {
    /// A source was left out, or makes its groups from the hosts' variables. So other names may come.
    pub is_open: bool,
    hosts: Vec<InventoryHost>,
    host_ids: foldhash::HashMap<Arc<str>, HostId>,
    /// The first host with one of `LOCALHOST_NAMES`, which answers to them all.
    localhost: HostId,
    groups: IndexMap<Arc<str>, Group, RandomState>,
    /// Set once a group's `members` are known, so that loading has nothing to forget.
    members_cached: OnceLock<()>,
    source_directories: Vec<VarsDirectory>,
    playbook_directory: Option<VarsDirectory>,
    vars_plugins: Option<Arc<dyn VarsPlugins>>,
    reads_vars_files_early: bool,
    /// The hosts of `--limit`, whose variables files must be readable. `None` means all.
    limit: Option<Arc<foldhash::HashSet<HostId>>>,
    /// The file being read.
    current_source: Option<Arc<Path>>,
    range_entries: usize,
    hash_behaviour: HashBehaviour,
    force_valid_group_names: bool,
    unmatched_patterns: Reaction,
}

impl Inventory {
    /// In the order they were first named, without the implicit localhost.
    pub fn hosts(&self) -> impl Iterator<Item = HostId> + use<> {
        (1..self.hosts.len() as u32).map(HostId)
    }

    /// For another run, which has a process of its own for them.
    pub fn with_vars_plugins(self, plugins: Arc<dyn VarsPlugins>) -> Self {
        Self { vars_plugins: Some(plugins), ..self }
    }

    /// As far as could be told when the inventory was read.
    pub fn is_within_limit(&self, host: HostId) -> bool {
        self.limit.as_ref().is_none_or(|hosts| hosts.contains(&host))
    }

    /// The implicit localhost counts.
    pub fn host_count(&self) -> usize {
        self.hosts.len()
    }

    /// `localhost`, `127.0.0.1` and `::1` are always found.
    pub fn host_id(&self, name: &str) -> Option<HostId> {
        self.host_ids.get(name).copied().or_else(|| LOCALHOST_NAMES.contains(&name).then_some(self.localhost))
    }

    pub fn host_name(&self, host: HostId) -> &Arc<str> {
        &self.hosts[host.index()].name
    }

    pub fn is_implicit(&self, host: HostId) -> bool {
        host == HostId::IMPLICIT_LOCALHOST
    }

    /// Where the host was first named.
    pub fn host_span(&self, host: HostId) -> Option<&Span> {
        self.hosts[host.index()].span.as_ref()
    }

    /// The absolute path of the source that first named the host: `inventory_file`.
    pub fn host_source(&self, host: HostId) -> Option<&Path> {
        self.hosts[host.index()].source.as_deref()
    }

    /// In the order of `groups`' keys, `all` and `ungrouped` first.
    pub fn groups(&self) -> impl Iterator<Item = &Arc<str>> {
        self.groups.keys()
    }

    pub fn has_group(&self, name: &str) -> bool {
        self.groups.contains_key(name)
    }

    /// As `groups[name]`, the hosts of its descendants included. Cached; empty if there is no such group.
    pub fn group_hosts(&self, name: &str) -> &[HostId] {
        self.groups.get_index_of(name).map_or(&[], |group| self.members(group))
    }

    /// Only the hosts listed in the group itself.
    pub fn own_hosts(&self, name: &str) -> Vec<HostId> {
        self.groups.get(name).into_iter().flat_map(|group| &group.hosts).copied().collect()
    }

    pub fn children(&self, name: &str) -> Vec<Arc<str>> {
        let children = self.groups.get(name).into_iter().flat_map(|group| &group.children);
        children.map(|&child| self.group_name(child).clone()).collect()
    }

    /// Where the group was first named.
    pub fn group_span(&self, name: &str) -> Option<&Span> {
        self.groups.get(name)?.span.as_ref()
    }

    /// As `group_names`: sorted, with ancestors, without `all`.
    pub fn group_names(&self, host: HostId) -> Vec<Arc<str>> {
        let mut names: Vec<_> = self.groups_of(host).map(|group| self.group_name(group).clone()).collect();
        names.sort_unstable();
        names
    }

    fn group_name(&self, group: GroupId) -> &Arc<str> {
        &self.groups[group].name
    }

    /// With their ancestors, without `all`.
    fn groups_of(&self, host: HostId) -> impl Iterator<Item = GroupId> {
        let own = self.hosts[host.index()].groups.iter().copied();
        self.reachable(own, |group| &group.parents).into_iter().filter(|&group| group != ALL)
    }

    fn members(&self, group: GroupId) -> &[HostId] {
        self.groups[group].members.get_or_init(|| {
            self.members_cached.get_or_init(|| ());
            let family = self.reachable([group], |group| &group.children);
            let hosts = family.into_iter().flat_map(|each| &self.groups[each].hosts).copied();
            let hosts = hosts.filter(|&host| group != ALL || !self.is_implicit(host));
            hosts.collect::<IndexSet<_, RandomState>>().into_iter().collect()
        })
    }

    /// `start`, then the groups that `next` leads to, breadth first.
    fn reachable<'a, Next: IntoIterator<Item = &'a GroupId>>(
        &'a self,
        start: impl IntoIterator<Item = GroupId>,
        next: impl Fn(&'a Group) -> Next,
    ) -> IndexSet<GroupId, RandomState> {
        let mut found = IndexSet::from_iter(start);
        let mut done = 0;
        while let Some(&group) = found.get_index(done) {
            found.extend(next(&self.groups[group]).into_iter().copied());
            done += 1;
        }
        found
    }
}

/// A mistake in an inventory.
fn fault(message: impl Into<String>, span: &Span) -> Error {
    Diagnostic::error(Code::Inventory, message).at(span).into()
}
