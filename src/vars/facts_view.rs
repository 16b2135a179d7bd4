//! `ansible_facts`. Each fact that is taken from it counts as a read, so that hosts share what depends on few.

use std::sync::{Arc, Weak};

use super::evaluate::Evaluator;
use super::host_facts::{HostFacts, unknown_fact};
use super::resolve::Definition;
use super::var_store::VarStore;
use crate::inventory::HostId;
use crate::jinja::Resolver;
use crate::value::{Dict, LazyDict, Result, Value};

/// With a fact's name after it, what such a read is called. No variable can have that name.
pub const FACT_READ: &str = "#fact ";
/// The one fact that keeps its prefix inside `ansible_facts`.
pub const LOCAL_FACTS: &str = "ansible_local";

struct FactsView {
    facts: HostFacts,
    named_host: Option<Arc<str>>,
    /// Weak, since it may keep this view as the value of a variable.
    reader: Weak<Evaluator>,
}

impl VarStore {
    pub fn mark_other_interfaces(&mut self, host: HostId) {
        self.host_mut(host).facts.has_other_interfaces = true;
    }

    /// As the host's preset has it, whatever tasks have made of it since.
    pub fn assumed_fact(&self, host: HostId, name: &str) -> Option<Value> {
        self.host(host).facts.assumed(name)
    }
}

impl Evaluator {
    /// `ansible_local` is a variable even where the other facts are not.
    pub(super) fn local_facts(&self) -> Option<Definition> {
        let view = self.facts_view().filter(|_| !self.var_store.settings().config.inject_facts_as_vars)?;
        view.as_dict()?.get_str(LOCAL_FACTS).map(Definition::Value)
    }

    pub(super) fn facts_view(&self) -> Option<Value> {
        let view = FactsView {
            facts: self.var_store.host(self.host?).facts.clone(),
            named_host: self.named_host().cloned(),
            reader: Arc::downgrade(&self.arc()),
        };
        Some(Value::Dict(Dict::Lazy(Arc::new(view))))
    }

    pub(super) fn fact(&self, name: &str) -> Option<Definition> {
        fact(&self.var_store.host(self.host?).facts, self.named_host(), name).map(Definition::Value)
    }
}

fn fact(facts: &HostFacts, named_host: Option<&Arc<str>>, name: &str) -> Option<Value> {
    match facts.fact(name) {
        Some((node, _)) => node.constant().map(|value| match named_host {
            Some(host) if facts.is_partly_unknown(name) => value.naming(host),
            _ => value.clone(),
        }),
        None => facts.may_have(name).then(|| unknown_fact(named_host, name).into()),
    }
}

impl LazyDict for FactsView {
    fn keys(&self) -> Result<Arc<Vec<Value>>> {
        self.reader.upgrade().inspect(|reader| reader.mark_volatile());
        if self.facts.is_open() {
            return Err(unknown_fact(self.named_host.as_ref(), "gather_subset"));
        }
        let names = self.facts.names().into_keys();
        Ok(Arc::new(
            names
                .map(|name| if &**name == "local" { LOCAL_FACTS.into() } else { name.clone().into() })
                .collect(),
        ))
    }

    fn get(&self, key: &Value) -> Option<Value> {
        let name = match key.as_str()? {
            LOCAL_FACTS => "local",
            "local" => return None,
            name => name,
        };
        match self.reader.upgrade().map(|reader| reader.read(&[FACT_READ, name].concat().into())) {
            Some(Definition::Value(value)) => Some(value),
            Some(_) => None,
            None => fact(&self.facts, self.named_host.as_ref(), name),
        }
    }

    fn contains(&self, key: &Value) -> Result<bool> {
        self.get(key).map_or(Ok(false), |value| value.defined().map(|_| true))
    }
}
