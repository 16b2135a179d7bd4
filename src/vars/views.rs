//! Containers whose elements are evaluated as they are read: a variable's own, `hostvars` and `vars`.

use std::hash::{BuildHasher, Hash};
use std::sync::Arc;

use super::evaluate::Evaluator;
use super::stack::{Hidden, Stack};
use super::var_store::VarStore;
use crate::data::node::Node;
use crate::input::ansible_version::Behaviour;
use crate::inventory::HostId;
use crate::jinja::Resolver;
use crate::value::{Dict, LazyDict, LazyList, List, Map, Result, Value, check_depth};

/// A list or dict that holds templates.
pub struct Unexpanded {
    pub evaluator: Arc<Evaluator>,
    pub node: Arc<Node>,
    pub variable: Option<Arc<str>>,
    pub way: Way,
}

/// A digest of the variable and keys that lead to a container. Ansible makes one object for each.
#[derive(Clone, Copy)]
pub struct Way(usize);

impl Way {
    pub fn to_variable(evaluator: &Evaluator, node: &Arc<Node>, name: Option<&Arc<str>>) -> Self {
        Self(std::ptr::from_ref(evaluator).addr()).then((Arc::as_ptr(node), name))
    }

    fn then(self, step: impl Hash) -> Self {
        Self(foldhash::quality::FixedState::default().hash_one((self.0, step)) as usize)
    }
}

impl Unexpanded {
    fn element(&self, key: impl Hash, node: &Arc<Node>) -> Value {
        self.evaluator.value_by(node, self.variable.as_ref(), || self.way.then(key))
    }

    fn entry(&self, key: &Value, node: &Arc<Node>) -> Value {
        self.evaluator.named(key.as_str().unwrap_or_default(), self.element(key, node))
    }
}

impl LazyList for Unexpanded {
    fn len(&self) -> usize {
        self.node.as_list().map_or(0, <[_]>::len)
    }

    fn get(&self, index: usize) -> Option<Value> {
        let element = self.element(index, self.node.as_list()?.get(index)?);
        Some(self.evaluator.named(self.variable.as_deref().unwrap_or_default(), element))
    }

    fn identity(&self) -> usize {
        self.way.0
    }
}

impl LazyDict for Unexpanded {
    fn keys(&self) -> Result<Arc<Vec<Value>>> {
        Ok(Arc::new(self.node.as_map().into_iter().flatten().map(|entry| entry.key.clone()).collect()))
    }

    fn get(&self, key: &Value) -> Option<Value> {
        Some(self.entry(key, self.node.entry(key)?))
    }

    fn identity(&self) -> usize {
        self.way.0
    }

    fn entries(&self) -> Result<Map> {
        let entries = self.node.as_map().into_iter().flatten();
        Ok(entries.map(|it| (it.key.clone(), self.entry(&it.key, &it.value))).collect())
    }

    fn contains(&self, key: &Value) -> Result<bool> {
        Ok(self.node.entry(key).is_some())
    }

    fn is_view(&self) -> bool {
        false
    }
}

/// The value with every [`Unexpanded`] in it evaluated, failures left as markers; `None` if it holds none.
/// Only such a value can outlive its evaluator or serve another host.
pub fn settle(value: &Value) -> Result<Option<Value>> {
    fn walk(value: &Value, depth: usize) -> Result<Option<Value>> {
        check_depth(depth)?;
        Ok(match value {
            Value::List(_) | Value::Tuple(_) => {
                let mut items = value.iterate()?;
                let mut changed = matches!(value, Value::List(List::Lazy(_)));
                for index in 0..items.len() {
                    if let Some(settled) = walk(&items[index], depth + 1)? {
                        (Arc::make_mut(&mut items)[index], changed) = (settled, true);
                    }
                }
                changed.then(|| {
                    if matches!(value, Value::Tuple(_)) { Value::Tuple(items) } else { items.into() }
                })
            }
            Value::Dict(Dict::Lazy(lazy)) if lazy.is_view() => None,
            Value::Dict(dict) => {
                let mut entries = dict.entries()?;
                let mut changed = matches!(dict, Dict::Lazy(_));
                for index in 0..entries.len() {
                    if let Some(settled) = walk(&entries[index], depth + 1)? {
                        (Arc::make_mut(&mut entries)[index], changed) = (settled, true);
                    }
                }
                changed.then(|| Value::Dict(Dict::Plain(entries)))
            }
            _ => None,
        })
    }
    walk(value, 0)
}

pub struct Hostvars(pub Arc<VarStore>, pub Hidden);

/// A host's variables as another host sees them.
pub fn evaluator_of(var_store: &Arc<VarStore>, host: HostId, hidden: Hidden) -> Arc<Evaluator> {
    Evaluator::new(var_store, Some(host), Stack::default().hiding(hidden), |it| {
        (it.in_task, it.is_of_other_host) = (false, true)
    })
}

impl LazyDict for Hostvars {
    fn type_name(&self) -> &'static str {
        "HostVars"
    }

    fn keys(&self) -> Result<Arc<Vec<Value>>> {
        Ok(self.0.host_names())
    }

    fn get(&self, key: &Value) -> Option<Value> {
        let host = self.0.inventory().host_id(key.as_str()?)?;
        Some(Value::Dict(Dict::Lazy(Arc::new(Variables(evaluator_of(&self.0, host, self.1))))))
    }

    fn contains(&self, key: &Value) -> Result<bool> {
        Ok(key.as_str().is_some_and(|name| self.0.inventory().host_id(name).is_some()))
    }
}

/// `vars`, or one host's entry in `hostvars`.
pub struct Variables(pub Arc<Evaluator>);

impl LazyDict for Variables {
    fn keys(&self) -> Result<Arc<Vec<Value>>> {
        Ok(Arc::new(self.0.names("").into_iter().map(Value::from).collect()))
    }

    fn get(&self, key: &Value) -> Option<Value> {
        let Value::Str(name) = key.plain() else { return None };
        let name = &name.clone().expose_shared();
        match self.0.in_task {
            true if self.0.has(Behaviour::UnexpandedVars) => self.0.unexpanded_variable(name),
            false if self.0.has(Behaviour::HostvarsHideUndefined) => self.0.variable_for_another_host(name),
            _ => self.0.variable(name),
        }
    }

    fn contains(&self, key: &Value) -> Result<bool> {
        use super::resolve::Definition::{Absent, Value as Known};
        let Some(name) = key.as_str() else { return Ok(false) };
        match self.0.resolve(name) {
            Absent => Ok(false),
            Known(Value::Marker(error)) if error.is_unknown() => Err(error),
            _ => Ok(true),
        }
    }

    fn owner(&self) -> Option<Arc<str>> {
        self.0
            .host
            .filter(|_| !self.0.in_task)
            .map(|host| self.0.var_store.inventory().host_name(host).clone())
    }
}
