//! What happens when a variable is defined twice: `hash_behaviour`.

use std::sync::Arc;

use crate::node::{Entry, Kind, Node, Vars};
use crate::value::Value;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum HashBehaviour {
    #[default]
    Replace,
    Merge,
}

impl HashBehaviour {
    /// Lays `over` on top of `vars`.
    pub fn combine(self, vars: &mut Vars, over: &Vars) {
        over.iter().for_each(|(name, node)| self.define(vars, name.clone(), node.clone()));
    }

    pub fn define(self, vars: &mut Vars, name: Arc<str>, node: Arc<Node>) {
        let merged = vars.get(&name).filter(|_| self == Self::Merge).map(|under| merge(under, &node));
        vars.insert(name, merged.unwrap_or(node));
    }
}

/// Two dicts are merged at every depth; otherwise `over` wins. This happens before templating,
/// so a template that yields a dict is not one.
pub fn merge(under: &Arc<Node>, over: &Arc<Node>) -> Arc<Node> {
    let (Some(kept), Some(added)) = (entries(under), entries(over)) else {
        return over.clone();
    };
    let mut merged: indexmap::IndexMap<Value, Entry> =
        kept.into_iter().map(|it| (it.key.clone(), it)).collect();
    for mut entry in added {
        if let Some(old) = merged.get(&entry.key) {
            entry.value = merge(&old.value, &entry.value);
        }
        merged.insert(entry.key.clone(), entry);
    }
    Node::new(Kind::Map(merged.into_values().collect()), over.span.clone())
}

fn entries(node: &Node) -> Option<Vec<Entry>> {
    if let Some(entries) = node.as_map() {
        return Some(entries.to_vec());
    }
    let entry = |(key, value): (&Value, &Value)| Entry {
        key: key.clone(),
        key_span: node.span.clone(),
        value: Node::computed(value.clone(), &node.span),
    };
    Some(node.constant()?.as_dict()?.entries().ok()?.iter().map(entry).collect())
}
