//! What `register` gets, of which only some keys may be known.

use std::sync::Arc;

use crate::run::doubt::Doubt;
use crate::value::{Dict, Error, Input, LazyDict, Map, Result, Value};

/// A task that ran has none of these.
const ONLY_IF_NOT_RUN: &[&str] =
    &["skipped", "skip_reason", "skipped_reason", "false_condition", "unreachable"];
/// Keys that are mappings of the host's answers in turn, with their modules. `uri`'s `status` is a number.
const NESTED: &[(&str, &str)] =
    &[("stat", "stat"), ("status", "service"), ("status", "systemd"), ("status", "systemd_service")];

/// A result, or a part of one, that `--results` could supply.
#[derive(Clone)]
pub struct Awaited {
    pub host: Arc<str>,
    /// The task's label, then the keys that lead here, joined by dots.
    pub name: Arc<str>,
    pub module: Arc<str>,
}

impl Awaited {
    pub fn key(&self, key: &str) -> Self {
        Self { name: format!("{}.{key}", self.name).into(), ..self.clone() }
    }

    pub fn input(&self) -> Input {
        Input::Result { host: self.host.clone(), name: self.name.clone(), module: self.module.clone() }
    }

    pub fn error(&self) -> Error {
        Error::unknown(vec![self.input()])
    }

    /// The value of `key`, of which the user may have supplied all or part.
    pub fn value(&self, key: &str, supplied: Option<&Value>) -> Value {
        let known = supplied.and_then(Value::as_dict).and_then(|dict| dict.entries().ok());
        match (supplied, known) {
            (None, known) | (_, known @ Some(_)) if NESTED.contains(&(key, &self.module)) => {
                TaskResult::partial(known.map(Arc::unwrap_or_clone).unwrap_or_default(), self.key(key))
                    .value()
            }
            (Some(value), _) => value.clone(),
            (None, _) => self.key(key).error().into(),
        }
    }
}

#[derive(Clone, Default)]
enum Rest {
    #[default]
    Absent,
    Awaited(Awaited),
    /// The task may not have run.
    InDoubt(Doubt),
}

#[derive(Clone, Default)]
pub struct TaskResult {
    known: Map,
    rest: Rest,
}

impl TaskResult {
    pub fn new<'a>(entries: impl IntoIterator<Item = (&'a str, Value)>) -> Self {
        entries.into_iter().map(|(key, value)| (key.into(), value)).collect::<Map>().into()
    }

    /// The keys that `known` lacks are unknown, unless it shows that the host has nothing more to tell.
    pub fn partial(mut known: Map, rest: Awaited) -> Self {
        let says = |key: &str, flag| matches!(known.get(key), Some(Value::Bool(given)) if *given == flag);
        match &*rest.module {
            "stat" if says("exists", false) => known.into(),
            "slurp" if says("failed", true) => {
                known.entry("msg".into()).or_insert_with(|| rest.value("msg", None));
                known.into()
            }
            _ => Self { known, rest: Rest::Awaited(rest) },
        }
    }

    pub fn in_doubt(doubt: &Doubt) -> Self {
        Self { known: Map::default(), rest: Rest::InDoubt(doubt.clone()) }
    }

    pub fn set(&mut self, key: &str, value: impl Into<Value>) {
        self.known.insert(key.into(), value.into());
    }

    pub fn key(&self, key: &str) -> Option<Value> {
        self.known.get(key).cloned().or_else(|| match &self.rest {
            Rest::Awaited(awaited) if !ONLY_IF_NOT_RUN.contains(&key) => Some(awaited.value(key, None)),
            Rest::InDoubt(doubt) => Some(doubt.marker()),
            _ => None,
        })
    }

    pub fn value(self) -> Value {
        match self.rest {
            Rest::Absent => self.known.into(),
            _ => Value::Dict(Dict::Lazy(Arc::new(self))),
        }
    }
}

impl From<Map> for TaskResult {
    fn from(known: Map) -> Self {
        Self { known, rest: Rest::Absent }
    }
}

impl LazyDict for TaskResult {
    fn keys(&self) -> Result<Arc<Vec<Value>>> {
        match &self.rest {
            Rest::Absent => Ok(Arc::new(self.known.keys().cloned().collect())),
            Rest::Awaited(awaited) => Err(awaited.error()),
            Rest::InDoubt(doubt) => Err(doubt.error()),
        }
    }

    fn get(&self, key: &Value) -> Option<Value> {
        self.key(key.as_str()?)
    }

    fn contains(&self, key: &Value) -> Result<bool> {
        self.get(key).map_or(Ok(false), |value| value.defined().map(|_| true))
    }
}
