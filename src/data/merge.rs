//! What happens when a key or variable is defined twice, `hash_behaviour` included.

use std::sync::Arc;

use crate::data::node::{Entry, Kind, Node, Vars};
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
        let under = if self == Self::Merge { vars.get(&name) } else { None };
        let merged = under.map(|under| merge(under, &node));
        vars.insert(name, merged.unwrap_or(node));
    }
}

/// Two dicts are merged at every depth; otherwise `over` wins. This happens before templating,
/// so a template that yields a dict is not one.
pub fn merge(under: &Arc<Node>, over: &Arc<Node>) -> Arc<Node> {
    // A role's defaults are laid over themselves each time that it is used.
    if Arc::ptr_eq(under, over) {
        return over.clone();
    }
    let (Some(kept), Some(added)) = (entries(under), entries(over)) else {
        return over.clone();
    };
    let mut merged = Entries::default();
    merged.extend(kept);
    for mut entry in added {
        if let Some(at) = merged.position(&entry.key) {
            entry.value = merge(&merged.entries[at].value, &entry.value);
        }
        merged.insert(entry);
    }
    Node::new(Kind::Map(merged.into_vec()), over.span.clone())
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

/// A mapping being built. As in Python, a repeated key keeps its place and takes the last value.
#[derive(Default)]
pub struct Entries {
    entries: Vec<Entry>,
    /// Left empty while a search through `entries` is quicker.
    positions: foldhash::HashMap<Value, usize>,
}

impl Entries {
    const SEARCHED: usize = 8;

    /// If the key was there: the entry it had, and the one it has now.
    pub fn insert(&mut self, entry: Entry) -> Option<(Entry, &Entry)> {
        if let Some(at) = self.position(&entry.key) {
            let slot = &mut self.entries[at];
            let earlier = std::mem::replace(slot, Entry { key: slot.key.clone(), ..entry });
            return Some((earlier, slot));
        }
        self.entries.push(entry);
        if self.entries.len() > Self::SEARCHED {
            let unindexed = self.entries.iter().enumerate().skip(self.positions.len());
            self.positions.extend(unindexed.map(|(at, entry)| (entry.key.clone(), at)));
        }
        None
    }

    fn position(&self, key: &Value) -> Option<usize> {
        if self.positions.is_empty() {
            self.entries.iter().position(|entry| entry.key == *key)
        } else {
            self.positions.get(key).copied()
        }
    }

    pub fn into_vec(self) -> Vec<Entry> {
        self.entries
    }
}

impl Extend<Entry> for Entries {
    fn extend<I: IntoIterator<Item = Entry>>(&mut self, entries: I) {
        entries.into_iter().for_each(|entry| _ = self.insert(entry));
    }
}
