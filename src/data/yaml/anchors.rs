//! Which lists and dicts Ansible would write with an anchor.
//!
//! PyYAML gives one to an object that it meets twice. Ansible wraps a variable's containers anew for
//! each way of reaching them, and a template's own for each use. So an object recurs only where a
//! template has put the same part of a variable in two places.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use crate::limits;
use crate::value::{Dict, List, Value};

/// Where a container lives.
pub type Identity = usize;

pub fn identity(value: &Value) -> Option<Identity> {
    Some(match value {
        Value::List(List::Plain(it)) => Arc::as_ptr(it).addr(),
        Value::List(List::Lazy(it)) => it.identity(),
        Value::List(List::Mutable(it)) => Arc::as_ptr(it).addr(),
        Value::Dict(Dict::Plain(it)) => Arc::as_ptr(it).addr(),
        Value::Dict(Dict::Lazy(it)) => it.identity(),
        Value::Dict(Dict::Mutable(it)) => Arc::as_ptr(it).addr(),
        _ => return None,
    })
}

/// The containers that recur in `value`, in the order of their second appearance, which numbers them.
pub fn recurring(value: &Value, variables: impl FnOnce() -> Vec<Value>) -> Vec<Identity> {
    let mut ways = HashMap::default();
    // Most values repeat nothing, and then the variables need no walk.
    count_ways(value, &mut ways, 0);
    if ways.values().all(|&count| count == 1) {
        return Vec::new();
    }
    ways.clear();
    variables().iter().for_each(|variable| count_ways(variable, &mut ways, 0));
    let mut search = Search { ways, seen: HashSet::default(), recurring: indexmap::IndexSet::new() };
    search.visit(value, 0);
    search.recurring.into_iter().collect()
}

struct Search {
    ways: HashMap<Identity, usize>,
    seen: HashSet<Identity>,
    recurring: indexmap::IndexSet<Identity>,
}

impl Search {
    fn visit(&mut self, value: &Value, depth: usize) {
        match identity(value) {
            Some(id) if !self.seen.insert(id) => {
                // Only plain containers are shared between ways; the others are Ansible's wrappers one for one.
                let is_plain = matches!(value, Value::List(List::Plain(_)) | Value::Dict(Dict::Plain(_)));
                if !is_plain || self.ways.get(&id) == Some(&1) {
                    self.recurring.insert(id);
                }
            }
            _ => each_child(value, depth, |child| self.visit(child, depth + 1)),
        }
    }
}

fn count_ways(value: &Value, ways: &mut HashMap<Identity, usize>, depth: usize) {
    let count = identity(value).map_or(1, |id| *ways.entry(id).and_modify(|count| *count += 1).or_insert(1));
    // The second visit marks the children as reached twice too; more would add nothing.
    if count <= 2 {
        each_child(value, depth, |child| count_ways(child, ways, depth + 1));
    }
}

/// A lazy container is left alone: `hostvars` would evaluate the whole inventory.
fn each_child(value: &Value, depth: usize, visit: impl FnMut(&Value)) {
    if is_lazy(value) || depth > limits::VALUE_DEPTH {
        return;
    }
    if let Some(items) = value.as_sequence() {
        items.iter().for_each(visit);
    } else if let Some(Ok(entries)) = value.as_dict().map(Dict::entries) {
        entries.values().for_each(visit);
    }
}

fn is_lazy(value: &Value) -> bool {
    matches!(value, Value::List(List::Lazy(_)) | Value::Dict(Dict::Lazy(_)))
}
