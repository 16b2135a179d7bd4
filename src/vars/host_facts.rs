//! A host's gathered facts: those that were supplied, recorded or assumed, and what is said of the rest.

use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use indexmap::IndexMap;

use super::Subsets;
use super::facts_file::{self, Fact};
use crate::data::node::Node;
use crate::diagnostic::source::{SourceFile, Span};
use crate::input::loader::Loader;
use crate::value::{Error, Input, Map, Result, Value};

const PREFIX: &str = "ansible_";

/// By name without the prefix. The flag says that it was supplied so, and is a variable of that name too.
type Supplied = IndexMap<Arc<str>, (Fact, bool), foldhash::fast::RandomState>;

/// What `setup` gathered on a recorded host, or would gather on an assumed one. Names and flags are as in `Supplied`.
pub trait FactSource: Send + Sync {
    fn get(&self, name: &str) -> Option<(&Arc<Node>, bool)>;
    fn names(&self) -> Vec<(&Arc<str>, bool)>;

    /// Whether the host has no other facts.
    fn is_complete(&self) -> bool {
        true
    }

    fn needs_gathering(&self) -> bool {
        true
    }
}

#[derive(Clone, Default)]
pub struct HostFacts {
    supplied: Option<Arc<Supplied>>,
    /// The files of a host outside `--limit`, which most runs never ask about.
    unread: Option<Arc<Unread>>,
    is_supplied_in_full: OnceLock<bool>,
    /// What follows from a recording or an assumption, and the tasks so far, such as `packages`.
    inferred: Option<Arc<Supplied>>,
    recorded: Option<Arc<dyn FactSource>>,
    assumed: Option<Arc<dyn FactSource>>,
    /// A playbook sees recorded and assumed facts only once it gathers them, as it would a real host's.
    awaits_gathering: bool,
    gathered: bool,
    /// The assumed facts that no gathering has asked for.
    left_out: Subsets,
    /// A module that we do not run has added facts of its own.
    has_other_facts: bool,
    pub(super) has_other_interfaces: bool,
    hidden: bool,
    /// Those that tasks gave with unknown parts, which must say whose they are when another host reads them.
    partly_unknown: Arc<foldhash::HashSet<Box<str>>>,
}

pub fn bare_fact_name(name: &str) -> &str {
    name.strip_prefix(PREFIX).unwrap_or(name)
}

#[derive(Clone)]
struct Unread {
    paths: Vec<PathBuf>,
    loader: Arc<Loader>,
    /// Or else a marker that says why they cannot be read.
    facts: OnceLock<Result<Supplied, Arc<Node>>>,
}

impl Unread {
    fn read(&self) -> &Result<Supplied, Arc<Node>> {
        self.facts.get_or_init(|| {
            let mut known = Supplied::default();
            for path in &self.paths {
                let unreadable = |error| Node::computed(error, &SourceFile::new(path, "").whole());
                add(
                    &mut known,
                    facts_file::read(path, &self.loader).map_err(unreadable)?.unwrap_or_default(),
                );
            }
            Ok(known)
        })
    }
}

fn add(known: &mut Supplied, facts: impl IntoIterator<Item = (Arc<str>, Fact)>) {
    for (name, fact) in facts {
        let bare = bare_fact_name(&name);
        known.insert(bare.into(), (fact, *bare == *name));
    }
}

fn facts_of<'a>(facts: &'a Map, span: &'a Span) -> impl Iterator<Item = (Arc<str>, Fact)> {
    facts.iter().filter_map(|(name, value)| Some((name.as_str()?.into(), Fact::new(value.clone(), span))))
}

/// Facts that a task of `host` gives, as any host sees them.
pub fn naming_facts(facts: &Map, host: &Arc<str>) -> Map {
    facts.iter().map(|(name, value)| (name.clone(), value.naming(host))).collect()
}

impl HostFacts {
    pub fn supply(&mut self, facts: &Map, span: &Span) {
        self.note_unknown_parts(facts);
        self.supply_read(facts_of(facts, span));
    }

    fn note_unknown_parts(&mut self, facts: &Map) {
        let names = facts.iter().filter(|(_, value)| value.has_unknown_part()).filter_map(|it| it.0.as_str());
        names
            .for_each(|name| _ = Arc::make_mut(&mut self.partly_unknown).insert(bare_fact_name(name).into()));
    }

    pub(super) fn is_partly_unknown(&self, bare: &str) -> bool {
        self.partly_unknown.contains(bare)
    }

    pub fn supply_read(&mut self, facts: impl IntoIterator<Item = (Arc<str>, Fact)>) {
        self.is_supplied_in_full.take();
        add(Arc::make_mut(self.supplied.get_or_insert_default()), facts);
    }

    pub fn supply_when_needed(&mut self, path: PathBuf, loader: &Arc<Loader>) {
        let mut paths = self.unread.take().map(|earlier| earlier.paths.clone()).unwrap_or_default();
        paths.push(path);
        self.is_supplied_in_full.take();
        self.unread = Some(Arc::new(Unread { paths, loader: loader.clone(), facts: OnceLock::new() }));
    }

    fn given(&self) -> impl Iterator<Item = &Supplied> {
        self.supplied
            .as_deref()
            .into_iter()
            .chain(self.unread.iter().filter_map(|it| it.read().as_ref().ok()))
    }

    /// The output of a full `setup` says that it is one.
    fn is_supplied_in_full(&self) -> bool {
        *self.is_supplied_in_full.get_or_init(|| {
            let subset = self.given().find_map(|facts| facts.get("gather_subset"));
            let subset = subset.and_then(|(fact, _)| fact.node("gather_subset").constant()?.as_sequence());
            subset.is_some_and(|subset| matches!(&subset[..], [only] if only.as_str() == Some("all")))
        })
    }

    pub fn assume(&mut self, facts: Arc<dyn FactSource>) {
        self.assumed = Some(facts);
    }

    pub fn recall(&mut self, facts: Arc<dyn FactSource>) {
        self.recorded = Some(facts);
    }

    /// What is known of the host, whether or not the playbook has gathered it.
    pub fn known(&self, bare: &str) -> Option<Value> {
        let (node, _) = self.fact(bare).or_else(|| self.sources().find_map(|facts| facts.get(bare)))?;
        node.constant().cloned()
    }

    pub fn infer(&mut self, facts: &Map, span: &Span) {
        self.note_unknown_parts(facts);
        add(Arc::make_mut(self.inferred.get_or_insert_default()), facts_of(facts, span));
    }

    pub fn await_gathering(&mut self) {
        self.awaits_gathering = true;
    }

    pub fn gather(&mut self, subsets: Subsets) {
        let sees_none = self.awaits_gathering || self.hidden;
        self.left_out = if sees_none { Subsets::ALL } else { self.left_out }.without(subsets);
        (self.gathered, self.hidden, self.awaits_gathering) = (true, false, false);
    }

    pub fn gather_others(&mut self) {
        (self.has_other_facts, self.hidden) = (true, false);
    }

    pub fn clear(&mut self) {
        (self.gathered, self.has_other_facts, self.hidden, self.inferred) = (false, false, true, None);
    }

    /// Strongest first.
    fn listed(&self) -> impl Iterator<Item = &Supplied> {
        self.given().chain(self.inferred.as_deref()).filter(|_| !self.hidden)
    }

    /// Strongest first, and none beneath a complete set of facts.
    fn sources(&self) -> impl Iterator<Item = &dyn FactSource> {
        let recorded = self.recorded.as_deref();
        let assumed = self.assumed.as_deref().filter(|_| !recorded.is_some_and(FactSource::is_complete));
        recorded.into_iter().chain(assumed).filter(|_| !self.is_supplied_in_full())
    }

    fn visible_sources(&self) -> impl Iterator<Item = &dyn FactSource> {
        self.sources().filter(|facts| !(self.hidden || self.awaits_gathering && facts.needs_gathering()))
    }

    pub(super) fn fact(&self, bare: &str) -> Option<(&Arc<Node>, bool)> {
        let listed = self
            .listed()
            .find_map(|facts| facts.get(bare))
            .map(|(fact, is_bare)| (fact.node(bare), *is_bare));
        let unreadable = || Some((self.unread.as_ref()?.read().as_ref().err()?, false));
        let gathered =
            || self.visible_sources().filter(|it| self.shows(*it, bare)).find_map(|it| it.get(bare));
        listed.or_else(unreadable).or_else(gathered)
    }

    pub(super) fn names(&self) -> IndexMap<&Arc<str>, bool> {
        let listed = self.listed().flatten().map(|(name, (_, is_bare))| (name, *is_bare));
        let gathered = self
            .visible_sources()
            .flat_map(|facts| facts.names().into_iter().filter(move |(name, _)| self.shows(facts, name)));
        gathered.chain(listed).collect()
    }

    /// A recording holds only what was asked for, and a preset holds everything.
    fn shows(&self, facts: &dyn FactSource, bare: &str) -> bool {
        !(self.left_out.has_fact(bare)
            && self.assumed.as_deref().is_some_and(|it| std::ptr::addr_eq(it, facts)))
    }

    /// The fact that a variable of this name holds.
    pub fn variable(&self, name: &str) -> Option<&Arc<Node>> {
        // It is no fact, and is asked of every host, which would read the files of those outside `--limit`.
        if name == "noderender_assume" {
            return None;
        }
        let (node, is_bare) = self.fact(bare_fact_name(name))?;
        (is_bare || name.starts_with(PREFIX)).then_some(node)
    }

    pub fn variable_names(&self) -> impl Iterator<Item = Arc<str>> {
        let name = |(name, is_bare): (&Arc<str>, bool)| {
            if is_bare { name.clone() } else { format!("{PREFIX}{name}").into() }
        };
        self.names().into_iter().map(name)
    }

    /// Whether the host may have facts that we were not given.
    pub fn is_open(&self) -> bool {
        self.has_other_facts
            || (self.gathered && !self.is_supplied_in_full() && !self.sources().any(|it| it.is_complete()))
    }

    /// Whether the host may have this fact, which we were not given.
    pub fn may_have(&self, bare: &str) -> bool {
        self.is_open() || self.has_other_interfaces && self.gathered && may_name_interface(bare)
    }

    /// As the preset has it, whatever tasks have made of it since.
    pub fn assumed(&self, bare: &str) -> Option<Value> {
        self.assumed.as_ref()?.get(bare)?.0.constant().cloned()
    }

    /// They may hold any fact.
    pub fn has_unread_files(&self) -> bool {
        self.unread.is_some()
    }

    /// Whether the two say the same of each fact that they lack.
    pub fn lacks_alike(&self, other: &Self) -> bool {
        self.gathered == other.gathered
            && self.is_open() == other.is_open()
            && self.has_other_interfaces == other.has_other_interfaces
    }

    /// The marker for a variable that nothing defines, if the host might.
    pub fn unknown(&self, host: Option<&Arc<str>>, name: &str) -> Option<Value> {
        let bare = name.strip_prefix(PREFIX).filter(|bare| is_fact_name(name) && self.may_have(bare))?;
        Some(unknown_fact(host, bare).into())
    }
}

pub(super) fn unknown_fact(host: Option<&Arc<str>>, bare: &str) -> Error {
    Error::unknown(vec![Input::Fact { host: host.cloned(), name: format!("{PREFIX}{bare}").into() }])
}

/// Nearly all have a number, and the others start with their kind.
pub(super) fn may_name_interface(bare: &str) -> bool {
    const KINDS: [&str; 12] =
        ["bond", "br_", "docker", "enx", "lan", "tap", "tun", "veth", "vlan", "vpn", "wan", "wg"];
    let is_numbered = bare.contains(|it: char| it.is_ascii_digit()) && !bare.contains("_ipv");
    is_numbered || KINDS.iter().any(|kind| bare.starts_with(kind))
}

/// Interfaces are facts under any name, so it is the settings and special variables that are listed.
pub fn is_fact_name(name: &str) -> bool {
    const FAMILIES: [&str; 17] = [
        "become",
        "ssh_",
        "sudo",
        "su_",
        "winrm_",
        "psrp_",
        "paramiko_",
        "shell_",
        "play_",
        "parent_",
        "role_",
        "loop",
        "failed_",
        "async_",
        "httpapi_",
        "network_os",
        "private_key",
    ];
    const NAMES: [&str; 19] = [
        "host",
        "port",
        "user",
        "password",
        "connection",
        "timeout",
        "pipelining",
        "remote_tmp",
        "managed",
        "limit",
        "su",
        "sudo",
        "index_var",
        "search_path",
        "collection_name",
        "delegated_vars",
        "dependent_role_names",
        "group_priority",
        "facts",
    ];
    let Some(bare) = name.strip_prefix(PREFIX) else { return false };
    let is_setting = FAMILIES.iter().any(|family| bare.starts_with(family)) || bare.ends_with("_interpreter");
    bare.starts_with("ssh_host_key_") || !(is_setting || NAMES.contains(&bare))
}
