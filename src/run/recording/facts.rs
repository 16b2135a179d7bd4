//! A host's recorded facts. Each stays text until it is first read.

use std::path::Path;
use std::sync::{Arc, OnceLock};

use indexmap::IndexMap;

use super::format::{HostFile, restore};
use crate::data::node::Node;
use crate::diagnostic::source::{SourceFile, Span};
use crate::value::{Input, Value};
use crate::vars::{FactSource, bare_fact_name};

pub struct RecordedFacts {
    host: Arc<str>,
    span: Span,
    /// By name without the prefix.
    facts: IndexMap<Arc<str>, Fact, foldhash::fast::RandomState>,
    is_complete: bool,
    is_cached: bool,
}

struct Fact {
    json: Box<str>,
    is_bare: bool,
    node: OnceLock<Arc<Node>>,
}

impl RecordedFacts {
    /// `None` if the host has none.
    pub fn of<V: ToString>(file: &HostFile<V>, path: &Path) -> Option<Arc<Self>> {
        let fact = |(name, json): (&Arc<str>, &V)| {
            let bare = bare_fact_name(name);
            (
                bare.into(),
                Fact { json: json.to_string().into(), is_bare: bare == &**name, node: OnceLock::new() },
            )
        };
        (!file.facts.is_empty()).then(|| {
            Arc::new(Self {
                host: file.host.clone(),
                span: SourceFile::new(path, "").whole(),
                facts: file.facts.iter().map(fact).collect(),
                is_complete: file.has_all_facts,
                is_cached: file.has_cached_facts,
            })
        })
    }

    pub fn was_read(&self, name: &str) -> bool {
        self.facts.get(bare_fact_name(name)).is_some_and(|fact| fact.node.get().is_some())
    }
}

impl FactSource for RecordedFacts {
    fn get(&self, name: &str) -> Option<(&Arc<Node>, bool)> {
        let fact = self.facts.get(name)?;
        let input =
            |_: &str| Input::Fact { host: Some(self.host.clone()), name: format!("ansible_{name}").into() };
        let parse = || Node::computed(restore(&fact.json, &input).unwrap_or_else(Value::from), &self.span);
        Some((fact.node.get_or_init(parse), fact.is_bare))
    }

    fn names(&self) -> Vec<(&Arc<str>, bool)> {
        self.facts.iter().map(|(name, fact)| (name, fact.is_bare)).collect()
    }

    fn is_complete(&self) -> bool {
        self.is_complete
    }

    fn needs_gathering(&self) -> bool {
        !self.is_cached
    }
}
