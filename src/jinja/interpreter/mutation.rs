//! Lists and dicts that a template changes. Only a template that calls a mutator pays for any of it.
//!
//! Ansible wraps a container when it comes from a variable, a filter or a call. Wrapping copies a
//! literal, and leaves alone what is wrapped already; "adopted" here is "wrapped" there.

use std::sync::Arc;

use foldhash::HashMap;
use parking_lot::Mutex;

use super::{Interpreter, spend_on};
use crate::input::ansible_version::Behaviour;
use crate::jinja::library::Args;
use crate::value::{Dict, List, Map, Result, Value, check_depth};

#[derive(Default)]
pub struct Mutation {
    /// By address. Holding them keeps an address from being used again.
    adopted: HashMap<usize, Value>,
    /// A change to a variable lasts for this render, and no other variable sees it.
    variables: HashMap<Arc<str>, Value>,
    has_begun: bool,
    /// Before 2.19 nothing was wrapped, so a literal stays the one object that it is.
    keeps_literals: bool,
}

pub fn address(value: &Value) -> Option<usize> {
    match value {
        Value::List(List::Mutable(cell)) => Some(Arc::as_ptr(cell).addr()),
        Value::Dict(Dict::Mutable(cell)) => Some(Arc::as_ptr(cell).addr()),
        _ => None,
    }
}

fn is_view(value: &Value) -> bool {
    matches!(value, Value::Dict(Dict::Lazy(lazy)) if lazy.is_view())
}

/// The same container, with `change` applied to each element.
fn rebuilt(value: &Value, mut change: impl FnMut(&Value) -> Result<Value>) -> Result<Value> {
    Ok(match value {
        Value::List(list) => list.items().iter().map(change).collect::<Result<Vec<_>>>()?.into(),
        Value::Tuple(items) => Value::tuple(items.iter().map(change).collect::<Result<Vec<_>>>()?),
        Value::Dict(dict) if !is_view(value) => {
            let entries = dict.entries()?;
            entries
                .iter()
                .map(|(key, item)| Ok((key.clone(), change(item)?)))
                .collect::<Result<Map>>()?
                .into()
        }
        _ => value.clone(),
    })
}

impl Mutation {
    pub fn has_begun(&self) -> bool {
        self.has_begun
    }

    fn thaw(&mut self, value: Value) -> Value {
        self.has_begun = true;
        match value {
            Value::List(List::Plain(items)) => Value::List(List::Mutable(Arc::new(Mutex::new(items)))),
            Value::Dict(Dict::Plain(map)) => Value::Dict(Dict::Mutable(Arc::new(Mutex::new(map)))),
            _ => value,
        }
    }

    pub fn forget(&mut self, names: &[Arc<str>]) {
        self.variables.retain(|name, _| !names.contains(name));
    }

    pub fn is_adopted(&self, value: &Value) -> bool {
        address(value).is_some_and(|address| self.adopted.contains_key(&address))
    }

    fn adopt(&mut self, value: &Value, depth: usize) -> Result<Value> {
        check_depth(depth)?;
        if self.is_adopted(value) {
            return Ok(value.clone());
        }
        let copy = if self.keeps_literals && address(value).is_some() {
            value.clone()
        } else {
            let copy = rebuilt(value, |item| self.adopt(item, depth + 1))?;
            self.thaw(copy)
        };
        if let Some(address) = address(&copy) {
            // One that only this map still holds can never be asked about again.
            if self.adopted.len() == self.adopted.capacity() {
                self.adopted.retain(|_, held| is_held_elsewhere(held));
                self.adopted.reserve(self.adopted.len());
            }
            self.adopted.insert(address, copy.clone());
        }
        Ok(copy)
    }

    /// What leaves the template can no longer change.
    pub fn freeze(&self, value: Value) -> Result<Value> {
        fn freeze(value: &Value, depth: usize) -> Result<Value> {
            check_depth(depth)?;
            rebuilt(value, |item| freeze(item, depth + 1))
        }
        if self.has_begun { freeze(&value, 0) } else { Ok(value) }
    }
}

/// Emptying them one by one frees a list that holds itself, and one too deep to free by recursion.
impl Drop for Mutation {
    fn drop(&mut self) {
        for value in self.adopted.values() {
            match value {
                Value::List(List::Mutable(cell)) => drop(std::mem::take(&mut *cell.lock())),
                Value::Dict(Dict::Mutable(cell)) => drop(std::mem::take(&mut *cell.lock())),
                _ => {}
            }
        }
    }
}

fn is_held_elsewhere(value: &Value) -> bool {
    match value {
        Value::List(List::Mutable(cell)) => Arc::strong_count(cell) > 1,
        Value::Dict(Dict::Mutable(cell)) => Arc::strong_count(cell) > 1,
        _ => false,
    }
}

impl Interpreter<'_> {
    fn mutates(&self) -> bool {
        self.current().template.mutates
    }

    /// A literal, new each time it is reached.
    pub(super) fn fresh(&mut self, value: Value) -> Value {
        if self.mutates() { self.mutation.thaw(value) } else { value }
    }

    /// The result of an operator or slice, which is of the same sort as its first operand.
    pub(super) fn derived(&mut self, operand: &Value, value: Value) -> Result<Value> {
        let value = spend_on(value)?;
        if self.mutation.is_adopted(operand) { self.adopt(value) } else { Ok(self.fresh(value)) }
    }

    pub(super) fn adopt(&mut self, value: Value) -> Result<Value> {
        if self.mutates() { self.adopt_changeable(&value) } else { Ok(value) }
    }

    fn adopt_changeable(&mut self, value: &Value) -> Result<Value> {
        self.mutation.keeps_literals = self.has(Behaviour::UnwrappedContainers);
        self.mutation.adopt(value, 0)
    }

    pub(super) fn adopt_arguments(&mut self, mut args: Args) -> Result<Args> {
        if self.mutates() {
            for value in args.positional.iter_mut().chain(args.keywords.iter_mut().map(|(_, value)| value)) {
                *value = self.adopt_changeable(value)?;
            }
        }
        Ok(args)
    }

    pub(super) fn host_variable(&mut self, name: &Arc<str>) -> Result<Option<Value>> {
        if let Some(value) = self.mutation.variables.get(name) {
            return Ok(Some(value.clone()));
        }
        let Some(value) = self.resolver.variable(name) else { return Ok(None) };
        let value = self.adopt(value)?;
        if address(&value).is_some() {
            self.mutation.variables.insert(name.clone(), value.clone());
        }
        Ok(Some(value))
    }
}
