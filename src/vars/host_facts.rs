//! A host's gathered facts: those that were supplied, and what is said of the rest.

use std::sync::Arc;

use indexmap::IndexMap;

use crate::data::node::Node;
use crate::diagnostic::source::Span;
use crate::value::{Error, Input, LazyDict, Map, Result, Value};

const PREFIX: &str = "ansible_";

/// By name without the prefix. The flag says that it was supplied so, and is a variable of that name too.
type Supplied = IndexMap<Arc<str>, (Arc<Node>, bool)>;

#[derive(Clone, Default)]
pub struct HostFacts {
    supplied: Option<Arc<Supplied>>,
    gathered: bool,
    hidden: bool,
}

impl HostFacts {
    pub fn supply(&mut self, facts: &Map, span: &Span) {
        let supplied = Arc::make_mut(self.supplied.get_or_insert_default());
        for (name, value) in facts {
            let Some(name) = name.as_str() else { continue };
            let bare = name.strip_prefix(PREFIX).unwrap_or(name);
            supplied.insert(bare.into(), (Node::computed(value.clone(), span), bare == name));
        }
    }

    pub fn gather(&mut self) {
        (self.gathered, self.hidden) = (true, false);
    }

    pub fn clear(&mut self) {
        (self.gathered, self.hidden) = (false, true);
    }

    fn visible(&self) -> Option<&Supplied> {
        self.supplied.as_deref().filter(|_| !self.hidden)
    }

    /// The fact that a variable of this name holds.
    pub fn variable(&self, name: &str) -> Option<&Arc<Node>> {
        let (node, is_bare) = self.visible()?.get(name.strip_prefix(PREFIX).unwrap_or(name))?;
        (*is_bare || name.starts_with(PREFIX)).then_some(node)
    }

    pub fn variable_names(&self) -> impl Iterator<Item = Arc<str>> {
        let name = |(name, (_, is_bare)): (&Arc<str>, &(_, bool))| {
            if *is_bare { name.clone() } else { format!("{PREFIX}{name}").into() }
        };
        self.visible().into_iter().flatten().map(name)
    }

    /// Whether the host may have facts that we were not given. The output of a full `setup` says that it is one.
    pub fn is_open(&self) -> bool {
        let subset = self.variable("ansible_gather_subset").and_then(|node| node.constant()?.as_sequence());
        self.gathered && !subset.is_some_and(|subset| subset[..] == ["all".into()])
    }

    /// The marker for a variable that nothing defines, if the host might.
    pub fn unknown(&self, host: &Arc<str>, name: &str) -> Option<Value> {
        let bare = name.strip_prefix(PREFIX).filter(|_| self.is_open() && is_fact_name(name))?;
        Some(unknown_fact(host, bare).into())
    }
}

fn unknown_fact(host: &Arc<str>, bare: &str) -> Error {
    Error::unknown(vec![Input::Fact { host: host.clone(), name: format!("{PREFIX}{bare}").into() }])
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

/// `ansible_facts`.
pub struct FactsView {
    pub facts: HostFacts,
    pub host: Arc<str>,
}

/// The one fact that keeps its prefix inside `ansible_facts`.
const LOCAL: &str = "ansible_local";

impl LazyDict for FactsView {
    fn keys(&self) -> Result<Arc<Vec<Value>>> {
        if self.facts.is_open() {
            return Err(unknown_fact(&self.host, "gather_subset"));
        }
        let names = self.facts.visible().into_iter().flat_map(IndexMap::keys);
        Ok(Arc::new(
            names.map(|name| if &**name == "local" { LOCAL.into() } else { name.clone().into() }).collect(),
        ))
    }

    fn get(&self, key: &Value) -> Option<Value> {
        let name = match key.as_str()? {
            LOCAL => "local",
            "local" => return None,
            name => name,
        };
        match self.facts.visible().and_then(|facts| facts.get(name)) {
            Some((node, _)) => node.constant().cloned(),
            None => self.facts.is_open().then(|| unknown_fact(&self.host, name).into()),
        }
    }

    fn contains(&self, key: &Value) -> Result<bool> {
        self.get(key).map_or(Ok(false), |value| value.defined().map(|_| true))
    }
}
