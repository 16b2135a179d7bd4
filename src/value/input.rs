//! What would settle an unknown value, and on which host.
//!
//! A host's unknown values leave its name out, so that they are equal on all the hosts that lack the same thing,
//! and what is computed from them can be shared. The name is put in where such a value leaves its host.

use std::sync::Arc;

use super::{Cause, Dict, Error, LazyDict, List, Map, Result, Value, check_depth};

/// Something the user could supply to settle an unknown value. With no `host`, it is that of the value.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Input {
    /// A gathered fact, spelled with its `ansible_` prefix: `--facts`.
    Fact { host: Option<Arc<str>>, name: Arc<str> },
    /// A registered result: `--results`.
    Result { host: Option<Arc<str>>, name: Arc<str>, module: Arc<str> },
    /// What a host holds at a path: `--base`.
    File { host: Option<Arc<str>>, path: Arc<str> },
    /// Something that differs from run to run or needs a program, such as `lookup('pipe')`.
    Volatile { what: Arc<str> },
}

impl Input {
    /// Whether it leaves out its host's name.
    pub(super) fn is_of_own_host(&self) -> bool {
        matches!(
            self,
            Self::Fact { host: None, .. } | Self::Result { host: None, .. } | Self::File { host: None, .. }
        )
    }

    pub(super) fn naming(mut self, name: &Arc<str>) -> Self {
        if let Self::Fact { host, .. } | Self::Result { host, .. } | Self::File { host, .. } = &mut self {
            host.get_or_insert_with(|| name.clone());
        }
        self
    }
}

impl std::fmt::Display for Input {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Fact { name, .. } => write!(f, "the fact `{name}`"),
            Self::Result { name, module, .. } => write!(f, "the result `{name}` of `{module}`"),
            Self::File { path, .. } => write!(f, "what the host holds at {path}"),
            Self::Volatile { what } => f.write_str(what),
        }
    }
}

impl Error {
    /// An error of `host`, as any other host sees it.
    pub fn naming(self, host: &Arc<str>) -> Self {
        match self.cause() {
            Cause::Unknown(inputs) => {
                let named = Cause::Unknown(inputs.naming(host));
                Self::with_cause(named, self.diagnostic().clone()).with_draft(self.draft().cloned())
            }
            _ => self,
        }
    }
}

impl Value {
    /// A value of `host`, as any other host sees it.
    pub fn naming(&self, host: &Arc<str>) -> Self {
        if self.has_unknown_part() { named(self, host) } else { self.clone() }
    }

    pub fn has_unknown_part(&self) -> bool {
        has_unknown_part(self, 0)
    }
}

fn has_unknown_part(value: &Value, depth: usize) -> bool {
    let within = |item| has_unknown_part(item, depth + 1);
    match value {
        Value::Marker(error) => error.is_unknown(),
        Value::List(List::Plain(items)) | Value::Tuple(items) => {
            check_depth(depth).is_ok() && items.iter().any(within)
        }
        Value::Dict(Dict::Plain(map)) => check_depth(depth).is_ok() && map.values().any(within),
        Value::Dict(Dict::Lazy(lazy)) => lazy.is_partly_unknown(),
        _ => false,
    }
}

fn named(value: &Value, host: &Arc<str>) -> Value {
    match value {
        Value::Marker(error) => error.clone().naming(host).into(),
        Value::List(List::Plain(items)) => Value::list(items.iter().map(|item| item.naming(host))),
        Value::Tuple(items) => Value::tuple(items.iter().map(|item| item.naming(host))),
        Value::Dict(Dict::Plain(map)) => {
            map.iter().map(|(key, item)| (key.clone(), item.naming(host))).collect::<Map>().into()
        }
        Value::Dict(Dict::Lazy(dict)) => {
            Value::Dict(Dict::Lazy(Arc::new(OfHost { dict: dict.clone(), host: host.clone() })))
        }
        _ => value.clone(),
    }
}

/// Such as another host's registered result.
struct OfHost {
    dict: Arc<dyn LazyDict>,
    host: Arc<str>,
}

impl LazyDict for OfHost {
    fn keys(&self) -> Result<Arc<Vec<Value>>> {
        self.dict.keys().map_err(|error| error.naming(&self.host))
    }

    fn get(&self, key: &Value) -> Option<Value> {
        Some(self.dict.get(key)?.naming(&self.host))
    }

    fn contains(&self, key: &Value) -> Result<bool> {
        self.dict.contains(key).map_err(|error| error.naming(&self.host))
    }

    fn identity(&self) -> usize {
        self.dict.identity()
    }

    fn is_partly_unknown(&self) -> bool {
        true
    }

    fn made_of(&self) -> Option<Vec<Value>> {
        Some([self.dict.made_of()?, vec![self.host.clone().into()]].concat())
    }
}
