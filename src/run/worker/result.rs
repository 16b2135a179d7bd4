//! What `register` gets, of which only some keys may be known.

use std::sync::Arc;

use crate::modules::{Family, module_named};
use crate::run::uncertainty::Uncertainty;
use crate::value::secret::Secrecy;
use crate::value::{Dict, Error, Input, LazyDict, Map, Result, Value};

/// A task that ran has none of these.
const ONLY_IF_NOT_RUN: &[&str] =
    &["skipped", "skip_reason", "skipped_reason", "false_condition", "unreachable"];

/// Names a result, or a part of one, that `--results` could supply.
#[derive(Clone)]
pub struct ResultSource {
    /// The task's label, then the keys that lead here, joined by dots.
    pub name: Arc<str>,
    pub module: Arc<str>,
}

impl ResultSource {
    pub fn key(&self, key: &str) -> Self {
        Self { name: format!("{}.{key}", self.name).into(), ..self.clone() }
    }

    pub fn input(&self) -> Input {
        Input::Result { host: None, name: self.name.clone(), module: self.module.clone() }
    }

    pub fn error(&self) -> Error {
        Error::unknown(vec![self.input()])
    }

    /// The value of `key`, of which the user may have supplied all or part.
    pub fn value(&self, key: &str, supplied: Option<&Value>) -> Value {
        let known = supplied.and_then(Value::as_dict).and_then(|dict| dict.entries().ok());
        match (supplied, known) {
            (None, known) | (_, known @ Some(_)) if module_named(&self.module).nested_result == Some(key) => {
                TaskResult::partial(known.map(Arc::unwrap_or_clone).unwrap_or_default(), self.key(key))
                    .value()
            }
            (Some(value), _) => value.clone(),
            (None, _) => self.key(key).error().into(),
        }
    }
}

#[derive(Clone, Default)]
enum OtherKeys {
    #[default]
    Absent,
    Unknown(ResultSource),
    /// These, with spaces between them, may be there, and we do not compute them.
    Unmodelled(&'static [&'static str]),
    /// Nor is it known whether the task ran.
    AllUnknown(ResultSource),
    /// The task may not have run.
    Uncertain(Uncertainty),
}

#[derive(Clone, Default)]
pub struct TaskResult {
    known: Map,
    rest: OtherKeys,
}

impl TaskResult {
    pub fn new<'a>(entries: impl IntoIterator<Item = (&'a str, Value)>) -> Self {
        entries.into_iter().map(|(key, value)| (key.into(), value)).collect::<Map>().into()
    }

    /// The keys that `known` lacks are unknown, unless it shows that the host has nothing more to tell.
    pub fn partial(mut known: Map, rest: ResultSource) -> Self {
        let says = |key: &str, flag| matches!(known.get(key), Some(Value::Bool(given)) if *given == flag);
        match module_named(&rest.module).family {
            Family::Stat if says("exists", false) => known.into(),
            Family::Slurp if says("failed", true) => {
                known.entry("msg".into()).or_insert_with(|| rest.value("msg", None));
                known.into()
            }
            _ => Self { known, rest: OtherKeys::Unknown(rest) },
        }
    }

    /// One of which nothing is known.
    pub fn unknown(source: ResultSource, may_be_skipped: bool) -> Self {
        let rest = if may_be_skipped { OtherKeys::AllUnknown(source) } else { OtherKeys::Unknown(source) };
        Self { rest, ..Self::default() }
    }

    pub fn uncertain(uncertainty: &Uncertainty) -> Self {
        Self { known: Map::default(), rest: OtherKeys::Uncertain(uncertainty.clone()) }
    }

    /// Makes these keys unknown where the result would lack them.
    pub fn leave_open(&mut self, keys: &'static [&'static str]) {
        if matches!(self.rest, OtherKeys::Absent) {
            self.rest = OtherKeys::Unmodelled(keys);
        }
    }

    /// For a key that Ansible gives, and whose value we do not compute.
    pub fn set_unmodelled(&mut self, key: &str) {
        self.known.entry(key.into()).or_insert_with(|| unmodelled(&format!("the `{key}`")).into());
    }

    pub fn rename(&mut self, from: &str, to: &str) {
        let value = self.known.shift_remove(from);
        self.known.extend(value.map(|value| (to.into(), value)));
    }

    pub fn is_uncertain(&self) -> bool {
        matches!(self.rest, OtherKeys::Uncertain(_) | OtherKeys::AllUnknown(_))
    }

    pub fn set(&mut self, key: &str, value: impl Into<Value>) {
        self.known.insert(key.into(), value.into());
    }

    /// For a task with `no_log`. Its exit status and the like stay readable.
    pub fn conceal(&mut self) {
        let outputs = self.known.iter_mut().filter(|(_, value)| !value.is_number());
        outputs.for_each(|(_, value)| *value = value.concealed(Secrecy::SUSPECTED.outside()));
    }

    pub fn key(&self, key: &str) -> Option<Value> {
        self.known.get(key).cloned().or_else(|| match &self.rest {
            OtherKeys::Unknown(source) if !ONLY_IF_NOT_RUN.contains(&key) => Some(source.value(key, None)),
            OtherKeys::Unmodelled(keys)
                if keys.iter().flat_map(|it| it.split_ascii_whitespace()).any(|it| it == key) =>
            {
                Some(unmodelled(&format!("the `{key}`")).into())
            }
            OtherKeys::AllUnknown(source) => Some(source.value(key, None)),
            OtherKeys::Uncertain(uncertainty) => Some(uncertainty.marker()),
            _ => None,
        })
    }

    pub fn value(self) -> Value {
        match self.rest {
            OtherKeys::Absent => self.known.into(),
            _ => Value::Dict(Dict::Lazy(Arc::new(self))),
        }
    }
}

fn unmodelled(part: &str) -> Error {
    Error::unknown(vec![Input::Volatile { what: format!("{part} of a task's result").into() }])
}

impl From<Map> for TaskResult {
    fn from(known: Map) -> Self {
        Self { known, rest: OtherKeys::Absent }
    }
}

impl LazyDict for TaskResult {
    fn keys(&self) -> Result<Arc<Vec<Value>>> {
        match &self.rest {
            OtherKeys::Absent => Ok(Arc::new(self.known.keys().cloned().collect())),
            OtherKeys::Unknown(source) | OtherKeys::AllUnknown(source) => Err(source.error()),
            OtherKeys::Unmodelled(_) => Err(unmodelled("every key")),
            OtherKeys::Uncertain(uncertainty) => Err(uncertainty.error()),
        }
    }

    fn get(&self, key: &Value) -> Option<Value> {
        self.key(key.as_str()?)
    }

    fn contains(&self, key: &Value) -> Result<bool> {
        self.get(key).map_or(Ok(false), |value| value.defined().map(|_| true))
    }

    fn is_partly_unknown(&self) -> bool {
        true
    }

    fn made_of(&self) -> Option<Vec<Value>> {
        let kind = match self.rest {
            OtherKeys::Unmodelled(keys) => keys[0].into(),
            _ => matches!(self.rest, OtherKeys::Uncertain(_)).into(),
        };
        let rest = [kind, self.keys().err()?.into()];
        Some(self.known.iter().flat_map(|(key, value)| [key, value]).cloned().chain(rest).collect())
    }
}
