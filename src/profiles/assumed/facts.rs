//! The facts of an assumed host. Those that hold no name or address are shared by all hosts of a preset.

use std::sync::{Arc, OnceLock};

use indexmap::IndexMap;
use serde_json::Value as Json;

use super::identity::{Identity, PLACEHOLDERS};
use crate::data::json;
use crate::data::node::Node;
use crate::diagnostic::source::Span;
use crate::value::{Error, Input, Map, Result, Value};
use crate::vars::{FactSource, bare_fact_name};

/// In a preset, it stands for what no source gives.
pub const UNKNOWN: &str = "<unknown>";

pub struct PresetFacts {
    /// By name without the prefix.
    facts: IndexMap<Arc<str>, PresetFact, foldhash::fast::RandomState>,
    personal_count: usize,
}

struct PresetFact {
    node: Arc<Node>,
    is_bare: bool,
    /// Its place among the facts that differ between hosts.
    personal: Option<usize>,
}

impl PresetFacts {
    pub fn new(written: &serde_json::Map<String, Json>, span: &Span) -> Result<Arc<Self>> {
        let (mut facts, mut personal_count) = (IndexMap::default(), 0);
        for (name, value) in written {
            let (bare, text) = (bare_fact_name(name), value.to_string());
            let is_personal = bare == "default_ipv6" || PLACEHOLDERS.iter().any(|it| text.contains(it));
            let mut value = json::from_str(&text).map_err(|error| error.at(span))?;
            if text.contains(UNKNOWN) {
                let unknown = Error::unknown(vec![Input::Fact { host: None, name: name.as_str().into() }]);
                value = with_texts(&value, &|text| (text == UNKNOWN).then(|| unknown.clone().into()));
            }
            let node = Node::computed(value, span);
            let personal = is_personal.then_some(personal_count);
            facts.insert(bare.into(), PresetFact { node, is_bare: bare == name, personal });
            personal_count += usize::from(is_personal);
        }
        Ok(Arc::new(Self { facts, personal_count }))
    }
}

pub struct HostFacts {
    preset: Arc<PresetFacts>,
    identity: Identity,
    /// Each is made when it is first read.
    personal: Box<[OnceLock<Arc<Node>>]>,
}

impl HostFacts {
    pub fn new(preset: &Arc<PresetFacts>, identity: Identity) -> Arc<Self> {
        let personal = (0..preset.personal_count).map(|_| OnceLock::new()).collect();
        Arc::new(Self { preset: preset.clone(), identity, personal })
    }

    /// Adds the addresses that only some hosts have.
    fn with_other_addresses(&self, name: &str, value: Value) -> Value {
        let Identity { second_address, ipv6_address, .. } = &self.identity;
        let joined = |first: Value, second: Value| {
            Value::list([first, second].iter().filter_map(Value::as_sequence).flat_map(Arc::unwrap_or_clone))
        };
        let ipv6 = |address: &std::net::Ipv6Addr| {
            [("address", address.to_string()), ("prefix", "64".into()), ("scope", "global".into())]
        };
        match (name, second_address, ipv6_address) {
            ("all_ipv4_addresses", Some(address), _) => joined(value, Value::list([address.to_string()])),
            ("all_ipv6_addresses", _, Some(address)) => joined(Value::list([address.to_string()]), value),
            ("default_ipv6", _, Some(address)) if !value.truthy().unwrap_or(true) => {
                let link = [("interface", "eth0".into()), ("macaddress", self.identity.fill_in("<mac>"))];
                let fixed = [("gateway", "fe80::1".into()), ("mtu", 1500.into()), ("type", "ether".into())];
                Value::dict(
                    ipv6(address)
                        .into_iter()
                        .chain(link)
                        .map(|(key, it)| (key, Value::from(it)))
                        .chain(fixed),
                )
            }
            ("eth0", _, Some(address)) => {
                let entries = value.as_dict().and_then(|it| it.entries().ok()).unwrap_or_default();
                let mut entries = Map::clone(&entries);
                let listed = entries.entry("ipv6".into()).or_default();
                *listed = joined(Value::list([Value::dict(ipv6(address))]), listed.clone());
                entries.into()
            }
            _ => value,
        }
    }

    fn filled_in(&self, value: &Value) -> Value {
        with_texts(value, &|text| text.contains('<').then(|| self.identity.fill_in(text).into()))
    }
}

/// `value` with each text in it replaced, where `replace` gives something.
fn with_texts(value: &Value, replace: &dyn Fn(&str) -> Option<Value>) -> Value {
    if let Some(items) = value.as_sequence() {
        Value::list(items.iter().map(|item| with_texts(item, replace)))
    } else if let Some(entries) = value.as_dict().and_then(|dict| dict.entries().ok()) {
        Value::dict(entries.iter().map(|(key, item)| (key.clone(), with_texts(item, replace))))
    } else {
        value.as_str().and_then(replace).unwrap_or_else(|| value.clone())
    }
}

impl FactSource for HostFacts {
    fn get(&self, name: &str) -> Option<(&Arc<Node>, bool)> {
        let PresetFact { node, is_bare, personal } = self.preset.facts.get(name)?;
        let own = || {
            Node::computed(self.with_other_addresses(name, self.filled_in(&node.unexpanded())), &node.span)
        };
        Some((personal.map_or(node, |at| self.personal[at].get_or_init(own)), *is_bare))
    }

    fn names(&self) -> Vec<(&Arc<str>, bool)> {
        self.preset.facts.iter().map(|(name, fact)| (name, fact.is_bare)).collect()
    }
}
