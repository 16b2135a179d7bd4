//! What the tasks that we do not run do to an assumed system, and what they answer.

use std::sync::Arc;

use super::{accounts, packages, services};
use crate::hostfs::system::{Indexed, Row, System, Table};
use crate::modules::Family;
use crate::value::{Dict, Error, Input, LazyDict, Map, Result, Value};

pub struct Task<'a> {
    pub family: Family,
    /// Normalised.
    pub args: &'a Map,
    /// Why it may not run.
    pub uncertainty: Option<Error>,
    /// The names of the unit files that tasks have written.
    pub unit_files: &'a [Arc<str>],
}

/// What follows from the assumption. The rest of the task's result stays unknown.
#[derive(Default)]
pub struct Answer {
    pub result: Vec<(&'static str, Value)>,
    pub fact: Option<(String, Value)>,
    pub failure: Option<String>,
}

impl Answer {
    pub(super) fn changed(is_sure: bool) -> Self {
        Self { result: is_sure.then(|| ("changed", true.into())).into_iter().collect(), ..Self::default() }
    }

    pub(super) fn fact(name: impl Into<String>, value: Value) -> Self {
        let result = vec![("changed", false.into()), ("failed", false.into())];
        Self { result, fact: Some((name.into(), value)), failure: None }
    }
}

/// For a task that changes nothing.
pub fn ask(task: &Task, system: &System) -> Answer {
    match task.family {
        Family::PackageFacts => packages::facts(system),
        Family::ServiceFacts => services::facts(task, system),
        Family::Getent => accounts::getent(task, system).unwrap_or_default(),
        _ => Answer::default(),
    }
}

pub fn apply(task: &Task, system: &mut System) -> Answer {
    system.has_unseen_changes |= !matches!(task.family, Family::User | Family::Group);
    system.doubt_what_is_unlisted();
    match task.family {
        Family::Package => packages::install(task, system),
        Family::Service => services::manage(task, system),
        Family::User => accounts::user(task, system),
        Family::Group => accounts::group(task, system),
        _ => Answer::default(),
    }
}

impl Task<'_> {
    /// It fails if the argument is unknown.
    pub(super) fn value(&self, name: &str) -> Result<Option<&Value>> {
        self.args.get(name).filter(|it| !it.is_none()).map(Value::defined).transpose()
    }

    pub(super) fn text(&self, name: &str) -> Result<Option<Arc<str>>> {
        self.value(name)?.map(Value::expose_text).transpose()
    }

    pub(super) fn flag(&self, name: &str) -> Result<Option<bool>> {
        Ok(self.value(name)?.and_then(Value::as_ansible_boolean))
    }

    /// A list, or text with commas.
    pub(super) fn list(&self, name: &str) -> Result<Option<Vec<Arc<str>>>> {
        let Some(value) = self.value(name)? else { return Ok(None) };
        let mut words = Vec::new();
        for item in value.as_sequence().unwrap_or_else(|| Arc::new(vec![value.clone()])).iter() {
            match item.expose_text()? {
                text if text.contains(',') => words.extend(text.split(',').map(|word| word.trim().into())),
                text => words.push(text),
            }
        }
        words.retain(|word| !word.is_empty());
        Ok(Some(words))
    }

    /// Gives a row the state that the task asks for, and tells whether that is sure to be a change.
    pub(super) fn set<T: Indexed + PartialEq>(
        &self,
        table: &mut Table<T>,
        name: &Arc<str>,
        wanted: Result<Option<T>>,
    ) -> bool {
        let old = table.get(name);
        let row = match (&old, wanted, &self.uncertainty) {
            (Row::Absent, Ok(None), _) => return false,
            (Row::Present(old), Ok(Some(new)), _) if *old == new => return false,
            (_, Err(error), _) => Row::Unknown(error),
            (_, _, Some(error)) => Row::Unknown(error.clone()),
            (_, Ok(new), None) => new.map_or(Row::Absent, Row::Present),
        };
        let is_sure = ![&old, &row].iter().any(|it| matches!(it, Row::Unknown(_)));
        table.set(name, row);
        is_sure
    }
}

pub(super) fn only_a_host_knows(what: String) -> Error {
    Error::unknown(vec![Input::Volatile { what: what.into() }])
}

/// A table as a fact. Its entries are made when they are read, so that thousands of hosts hold no copies.
pub(super) struct TableFact<T, F> {
    pub table: Table<T>,
    pub entry: F,
}

impl<T: Indexed + Send + Sync + 'static, F: Fn(&str, Option<T>) -> Option<Value> + Send + Sync + 'static>
    TableFact<T, F>
{
    pub fn into_value(self) -> Value {
        Value::Dict(Dict::Lazy(Arc::new(self)))
    }
}

impl<T: Indexed + Send + Sync, F: Fn(&str, Option<T>) -> Option<Value> + Send + Sync> LazyDict
    for TableFact<T, F>
{
    fn keys(&self) -> Result<Arc<Vec<Value>>> {
        let names = || Ok(Arc::new(self.table.present().map(|(name, _)| name.clone().into()).collect()));
        self.table.uncertainty().map_or_else(names, |error| Err(error.clone()))
    }

    fn get(&self, key: &Value) -> Option<Value> {
        let name = key.as_str()?;
        match self.table.get(name) {
            Row::Present(row) => (self.entry)(name, Some(row)),
            Row::Absent => (self.entry)(name, None),
            Row::Unknown(error) => Some(error.into()),
        }
    }

    fn is_portable(&self) -> bool {
        true
    }

    fn contains(&self, key: &Value) -> Result<bool> {
        self.get(key).map_or(Ok(false), |value| value.defined().map(|_| true))
    }
}
