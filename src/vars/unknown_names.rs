//! Variables that a task may have set or a sealed vault may define, though we cannot tell their names.

use std::sync::Arc;

use super::evaluate::Evaluator;
use super::layer::Level;
use super::resolve::Definition;
use crate::input::sealed::{self, ANY_NAME};
use crate::jinja::Resolver;
use crate::value::{Condition, Dict, Error, Value, draft};

/// The functions of templates, which a variable of the same name would hide.
const FUNCTIONS: &[&str] = &[
    "cycler",
    "dict",
    "joiner",
    "lipsum",
    "lookup",
    "namespace",
    "now",
    "omit",
    "q",
    "query",
    "range",
    "undef",
];

/// Whether it is the name of no fact, connection setting or function.
pub(super) fn is_ordinary(name: &str) -> bool {
    !(name.starts_with("ansible_") || FUNCTIONS.contains(&name))
}

#[derive(Clone)]
pub enum PossibleNames {
    Any,
    Like(glob::Pattern),
    /// The keys that a dict may have.
    KeysOf(Dict),
}

#[derive(Clone)]
pub struct UnknownNames {
    names: PossibleNames,
    pub(super) level: Level,
    /// The unknown value that each of them has.
    pub(super) cause: Error,
    set_since: foldhash::HashSet<Arc<str>>,
}

impl UnknownNames {
    pub fn new(names: PossibleNames, level: Level, cause: Error) -> Self {
        Self { names, level, cause, set_since: Default::default() }
    }

    /// Those of `host`, as any other host sees them.
    pub fn naming(self, host: &Arc<str>) -> Self {
        Self { cause: self.cause.naming(host), ..self }
    }

    pub(super) fn covers(&self, name: &str) -> bool {
        // Any other name counts only if the known part points to it.
        let is_ordinary = is_ordinary(name);
        let is_possible = match &self.names {
            PossibleNames::Any => is_ordinary,
            PossibleNames::Like(pattern) => {
                pattern.matches(name) && (is_ordinary || !pattern.as_str().starts_with('*'))
            }
            PossibleNames::KeysOf(dict) => dict.get_str(name).is_some(),
        };
        is_possible && !self.set_since.contains(name)
    }

    /// A later task has set `name`, so what this one did to it no longer matters.
    pub(super) fn note_set(&mut self, name: &Arc<str>, level: Level) {
        if level >= self.level {
            self.set_since.insert(name.clone());
        }
    }
}

impl Evaluator {
    /// For a name that nothing else defines.
    pub(super) fn in_sealed_vault(&self, name: &str) -> Option<Definition> {
        let may_be = self.var_store.loader().sealed.is_on && self.host.is_some() && is_ordinary(name);
        (may_be && self.winner(ANY_NAME).is_some()).then(|| Definition::Value(sealed::hole(name).into()))
    }

    pub(super) fn may_have_been_set(&self, name: &str) -> bool {
        self.host.is_some_and(|host| self.var_store.host(host).unknown_names.iter().any(|it| it.covers(name)))
    }

    /// Adds the variable's own value to the draft of one that a task may have set, so that changes to it still show.
    pub(super) fn with_value_it_may_keep(&self, name: &Arc<str>, value: Value) -> Value {
        let Value::Marker(unknown) = &value else { return value };
        if !self.may_have_been_set(name) {
            return value;
        }
        // The definition is not among the reads that sharing goes by.
        self.mark_volatile();
        let own = self
            .winner(name)
            .map_or_else(draft::undefined, |node| self.with_both_definitions(self.value(&node, Some(name))));
        let either = draft::choice(&Condition::task_has_set(name), &value, &own);
        draft::attach(unknown.clone(), &either).into()
    }
}
