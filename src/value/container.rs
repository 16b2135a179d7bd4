//! Lists and dicts: plain, computed element by element, or changeable by a template.

use std::sync::Arc;

use parking_lot::Mutex;

use super::secret::{observed, taken};
use super::{Result, Value};

/// Keys must be hashable: check a computed one with [`Value::as_key`]. A `&str` finds a string key.
pub type Map = indexmap::IndexMap<Value, Value, foldhash::fast::RandomState>;

/// A list whose elements are computed when they are read.
pub trait LazyList: Send + Sync {
    fn len(&self) -> usize;
    fn get(&self, index: usize) -> Option<Value>;
    /// Equal for two reads that give one object in Ansible.
    fn identity(&self) -> usize;
}

/// A dict whose values are computed when they are read.
pub trait LazyDict: Send + Sync {
    /// It fails when only a live host could list them.
    fn keys(&self) -> Result<Arc<Vec<Value>>>;
    fn get(&self, key: &Value) -> Option<Value>;

    fn contains(&self, key: &Value) -> Result<bool> {
        Ok(self.keys()?.contains(key))
    }

    fn entries(&self) -> Result<Map> {
        Ok(self.keys()?.iter().filter_map(|key| Some((key.clone(), self.get(key)?))).collect())
    }

    /// Equal for two reads that give one object in Ansible.
    fn identity(&self) -> usize {
        std::ptr::from_ref(self).addr()
    }

    /// The host, if these are its variables as `hostvars` shows them.
    fn owner(&self) -> Option<Arc<str>> {
        None
    }

    /// As Python's `type(x).__name__`.
    fn type_name(&self) -> &'static str {
        if self.owner().is_some() { "HostVarsVars" } else { "dict" }
    }

    /// Whether it is data of which only some keys are known, such as a task's result.
    fn is_partly_unknown(&self) -> bool {
        false
    }

    /// Whether nothing in it is tied to one host's variables, so that any host may hold it.
    fn is_portable(&self) -> bool {
        self.is_partly_unknown()
    }

    /// Values that two of those have in common only if they are interchangeable.
    fn made_of(&self) -> Option<Vec<Value>> {
        None
    }

    /// Whether it is a window on variables, such as `hostvars`, rather than data.
    fn is_view(&self) -> bool {
        true
    }
}

#[derive(Clone)]
pub enum List {
    Plain(Arc<Vec<Value>>),
    Lazy(Arc<dyn LazyList>),
    /// Only in a template that calls `append` or its like; clones share the changes.
    Mutable(Arc<Mutex<Arc<Vec<Value>>>>),
}

impl List {
    pub fn len(&self) -> usize {
        match self {
            Self::Plain(items) => items.len(),
            Self::Lazy(lazy) => lazy.len(),
            Self::Mutable(cell) => cell.lock().len(),
        }
    }

    pub fn get(&self, index: usize) -> Option<Value> {
        match self {
            Self::Plain(items) => items.get(index).cloned(),
            Self::Lazy(lazy) => taken(|| lazy.get(index)),
            Self::Mutable(cell) => cell.lock().get(index).cloned(),
        }
    }

    /// The elements as they are now.
    pub fn items(&self) -> Arc<Vec<Value>> {
        match self {
            Self::Plain(items) => items.clone(),
            Self::Lazy(lazy) => Arc::new((0..lazy.len()).filter_map(|at| self.get(at)).collect()),
            Self::Mutable(cell) => cell.lock().clone(),
        }
    }

    pub fn mutate<T>(&self, change: impl FnOnce(&mut Vec<Value>) -> Result<T>) -> Result<T> {
        match self {
            Self::Mutable(cell) => mutate(cell, change),
            _ => Err(super::Error::unsupported("changing a list that another template made")),
        }
    }
}

#[derive(Clone)]
pub enum Dict {
    Plain(Arc<Map>),
    Lazy(Arc<dyn LazyDict>),
    /// Only in a template that calls `update` or its like; clones share the changes.
    Mutable(Arc<Mutex<Arc<Map>>>),
}

impl Dict {
    pub fn get(&self, key: &Value) -> Option<Value> {
        match self {
            Self::Plain(map) => map.get(key).cloned(),
            Self::Lazy(lazy) => taken(|| lazy.get(key)),
            Self::Mutable(cell) => cell.lock().get(key).cloned(),
        }
    }

    pub fn get_str(&self, key: &str) -> Option<Value> {
        match self {
            Self::Plain(map) => map.get(key).cloned(),
            _ => self.get(&key.into()),
        }
    }

    pub fn contains(&self, key: &Value) -> Result<bool> {
        match self {
            Self::Lazy(lazy) => lazy.contains(key),
            _ => Ok(self.get(key).is_some()),
        }
    }

    /// The keys, without computing any value.
    pub fn keys(&self) -> Result<Arc<Vec<Value>>> {
        match self {
            Self::Lazy(lazy) if lazy.is_view() => lazy.keys(),
            Self::Lazy(lazy) => {
                let keys = Value::from(lazy.keys()?);
                taken(|| Some(keys)).unwrap_or_default().iterate()
            }
            _ => Ok(Arc::new(self.entries()?.keys().cloned().collect())),
        }
    }

    /// The entries as they are now.
    pub fn entries(&self) -> Result<Arc<Map>> {
        Ok(match self {
            Self::Plain(map) => map.clone(),
            Self::Lazy(lazy) => {
                let entries = Value::from(observed(|| lazy.entries(), |_| None)?);
                taken(|| Some(entries)).unwrap_or_default().expect_dict()?.entries()?
            }
            Self::Mutable(cell) => cell.lock().clone(),
        })
    }

    pub fn mutate<T>(&self, change: impl FnOnce(&mut Map) -> Result<T>) -> Result<T> {
        match self {
            Self::Mutable(cell) => mutate(cell, change),
            _ => Err(super::Error::unsupported("changing a dict that another template made")),
        }
    }
}

/// The lock is not held during `change`, which may look into a container that holds itself.
fn mutate<C: Clone + Default, T>(
    cell: &Mutex<Arc<C>>,
    change: impl FnOnce(&mut C) -> Result<T>,
) -> Result<T> {
    let mut contents = std::mem::take(&mut *cell.lock());
    let result = change(Arc::make_mut(&mut contents));
    *cell.lock() = contents;
    result
}
