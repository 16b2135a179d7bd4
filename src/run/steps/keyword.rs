//! One thing that a step says besides its module's arguments.

use std::hash::{BuildHasher, Hash, Hasher};
use std::sync::Arc;

use foldhash::quality::FixedState;

use crate::value::Value;

/// In the order that a step shows them.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Key {
    /// One local file, with its digest.
    Sends,
    Other(Arc<str>),
    /// One variable.
    Environment,
    Register,
    /// The variable of one loop whose items are not known, unless that is `item`.
    LoopVariable,
    /// One handler, by its name.
    Notify,
    /// The handler that the step belongs to.
    Handler,
    /// One of the conditions that must all hold.
    When,
    /// The hosts skip it, as far as `--assume`, a recording or the like describes them.
    Skipped,
}

const NAMED: [(&str, Key); 8] = [
    ("sends", Key::Sends),
    ("environment", Key::Environment),
    ("register", Key::Register),
    ("loop_var", Key::LoopVariable),
    ("notify", Key::Notify),
    ("handler", Key::Handler),
    ("when", Key::When),
    ("skipped", Key::Skipped),
];

impl Key {
    pub fn named(name: &str) -> Self {
        NAMED.iter().find(|(own, _)| *own == name).map_or_else(|| Self::Other(name.into()), |it| it.1.clone())
    }

    pub fn name(&self) -> &str {
        match self {
            Self::Other(name) => name,
            _ => NAMED.iter().find(|(_, key)| key == self).map_or("", |it| it.0),
        }
    }

    /// Whether a step may have it several times.
    pub fn repeats(&self) -> bool {
        matches!(self, Self::Sends | Self::Environment | Self::LoopVariable | Self::Notify | Self::When)
    }

    /// Whether its value is Jinja without braces.
    pub fn is_expression(&self) -> bool {
        matches!(self.name(), "when" | "until" | "changed_when" | "failed_when" | "break_when")
    }

    /// Whether it says how a module is started on the host.
    pub fn starts_module(&self) -> bool {
        let name = self.name();
        name.starts_with("become")
            || name.starts_with("ansible_")
            || matches!(name, "environment" | "connection" | "remote_user" | "port" | "ignore_unreachable")
    }
}

#[derive(Clone)]
pub struct Keyword {
    pub key: Key,
    pub value: Value,
    pub digest: u64,
}

impl Keyword {
    pub fn new(key: Key, value: impl Into<Value>) -> Self {
        let value = value.into();
        Self { digest: digest((&key, value_digest(&value))), key, value }
    }

    pub fn named(name: &str, value: impl Into<Value>) -> Self {
        Self::new(Key::named(name), value)
    }

    /// One for each entry or item of a keyword that repeats. It undoes [`Keyword::joined`].
    pub fn split(key: Key, value: &Value) -> Vec<Self> {
        let one = |value: Value| Self::new(key.clone(), value);
        match (value.as_dict().and_then(|it| it.entries().ok()), value.as_sequence()) {
            _ if !key.repeats() => vec![one(value.clone())],
            (Some(map), _) => map.iter().map(|it| one(Value::dict([(it.0.clone(), it.1.clone())]))).collect(),
            (_, Some(items)) => items.iter().cloned().map(one).collect(),
            _ => vec![one(value.clone())],
        }
    }

    /// Whether [`Keyword::split`] would make more or fewer than itself of it.
    pub(super) fn is_several(&self) -> bool {
        let entries = || self.value.as_dict()?.entries().ok();
        self.key.repeats() && entries().map_or(self.value.as_sequence().is_some(), |it| it.len() != 1)
    }

    /// The value of one key, as a playbook would write it.
    pub fn joined(all: &[&Self]) -> Value {
        let entries: Option<Vec<_>> = all.iter().map(|it| it.value.as_dict()?.entries().ok()).collect();
        match (all, entries) {
            ([only], _) => only.value.clone(),
            (_, Some(maps)) => {
                Value::dict(maps.iter().flat_map(|map| map.iter()).map(|it| (it.0.clone(), it.1.clone())))
            }
            _ => Value::list(all.iter().map(|it| it.value.clone())),
        }
    }

    /// Whether it would bury the step that it stands in.
    pub fn is_long_condition(&self) -> bool {
        self.key == Key::When && self.value.as_str().is_some_and(|it| it.len() > 400)
    }

    /// Conditions keep the order that they were written in.
    pub(super) fn rank(&self) -> (Key, Option<Arc<str>>) {
        let first_key = || self.value.as_dict()?.keys().ok()?.first()?.as_str().map(Arc::from);
        let within = || first_key().or_else(|| self.value.as_str().map(Arc::from));
        (self.key.clone(), (self.key.repeats() && self.key != Key::When).then(within).flatten())
    }
}

pub(super) fn digest(value: impl Hash) -> u64 {
    FixedState::default().hash_one(value)
}

/// For plain data. The order of a dict's entries does not count, and which parts are secret does.
pub(super) fn value_digest(value: &Value) -> u64 {
    let mut hasher = FixedState::default().build_hasher();
    match (value.plain(), value.as_dict().and_then(|it| it.entries().ok()), value.as_sequence()) {
        (Value::Str(text), ..) => ("text", text, text.mark().map(|it| it.parts())).hash(&mut hasher),
        (_, Some(map), _) => {
            let entries = map.iter().map(|(key, item)| digest([key, item].map(value_digest)));
            ("dict", entries.fold(0, u64::wrapping_add)).hash(&mut hasher)
        }
        (_, _, Some(items)) => ("list", Vec::from_iter(items.iter().map(value_digest))).hash(&mut hasher),
        (Value::Bool(flag), ..) => ("flag", flag).hash(&mut hasher),
        _ => ("other", value.repr().ok(), value.secrecy().is_some()).hash(&mut hasher),
    }
    hasher.finish()
}
