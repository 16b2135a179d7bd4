//! The settings that would make a condition true, or false.

use std::sync::Arc;

use serde_json::{Value as Json, json};

use super::trial::{Basis, Knob, Trial};
use super::values::{Values, data, is_true, literal, switch};
use crate::commands::lint::reading::Source;
use crate::commands::lint::reading::test::{Operand, Subject, Test};
use crate::commands::lint::reading::variables::Origin;
use crate::data::node::{Kind, is_template};
use crate::secrets::signs;

const MOST_WAYS: usize = 8;
/// How many definitions are followed from the name in a condition.
const DEPTH: usize = 4;

#[derive(Clone, Copy)]
pub struct Wisher<'a> {
    pub source: &'a Source<'a>,
    pub values: &'a Values<'a>,
    /// What is changed already.
    pub given: &'a Trial,
    pub depth: usize,
}

pub enum Current<'a> {
    Undefined,
    Constant(Json),
    /// With the truth of its value.
    Computed(&'a Test),
    Unknown,
}

/// Nothing is to be changed, or nothing can be.
fn as_it_is() -> Vec<Trial> {
    vec![Trial::default()]
}

impl<'a> Wisher<'a> {
    pub fn ways(self, test: &Test, wanted: bool) -> Vec<Trial> {
        let mut ways = match (test, wanted) {
            (Test::Not(inner), _) => self.ways(inner, !wanted),
            (Test::All(parts), true) | (Test::Any(parts), false) => {
                parts.iter().fold(as_it_is(), |so_far, part| {
                    let more = self.ways(part, wanted);
                    let pairs = so_far.iter().flat_map(|one| more.iter().map(move |other| (one, other)));
                    pairs
                        .filter(|(one, other)| one.agrees_with(other))
                        .map(|(one, other)| one.with(other))
                        .take(MOST_WAYS)
                        .collect()
                })
            }
            (Test::All(parts) | Test::Any(parts), _) => {
                parts.iter().flat_map(|part| self.ways(part, wanted)).collect()
            }
            (Test::Holds(subject), _) => self.holds(subject, wanted),
            (Test::Defined(subject), _) => vec![self.defined(subject, wanted).unwrap_or_default()],
            (Test::Equals(subject, operand), _) => self.equals(subject, operand, wanted),
            (Test::Contains(subject, operand), _) => {
                vec![self.contains(subject, operand, wanted).unwrap_or_default()]
            }
            (Test::Other, _) => as_it_is(),
        };
        ways.sort_by_key(|it| it.0.len());
        ways.dedup();
        ways.truncate(MOST_WAYS);
        ways
    }

    /// The least that makes all of them true.
    pub fn shortest_way(self, tests: &[Test]) -> Option<Trial> {
        self.ways(&Test::All(tests.into()), true).into_iter().next()
    }

    fn holds(self, subject: &Subject, wanted: bool) -> Vec<Trial> {
        let fallback = subject.fallback.as_ref().and_then(literal);
        let (value, is_defined) = match self.current(subject) {
            Current::Computed(Test::Other) if subject.is_flag => {
                return self.set(subject, json!(wanted), Basis::MadeUp);
            }
            Current::Computed(inner) => {
                return self.deeper().map_or_else(as_it_is, |it| it.ways(inner, wanted));
            }
            Current::Unknown => return as_it_is(),
            Current::Constant(value) => (value, true),
            Current::Undefined => (fallback.unwrap_or_default(), false),
        };
        match switch(&value) {
            Some((is_on, _)) if is_on == wanted => as_it_is(),
            Some(_)
                if wanted && subject.keys.is_empty() && self.values.is_used_as_container(&subject.name) =>
            {
                self.set(subject, self.example(subject, Some(&Json::Null)), Basis::MadeUp)
            }
            Some((_, other)) => self.set(subject, other, Basis::Stated),
            None if is_true(&value) == wanted => as_it_is(),
            None if subject.is_flag => self.set(subject, json!(wanted), Basis::Stated),
            None if wanted => self.set(subject, self.example(subject, Some(&value)), Basis::MadeUp),
            None if !is_defined => as_it_is(),
            None => match value {
                Json::String(_) => self.set(subject, json!(""), Basis::MadeUp),
                Json::Array(_) => self.set(subject, json!([]), Basis::MadeUp),
                Json::Number(_) => self.set(subject, json!(0), Basis::MadeUp),
                _ => as_it_is(),
            },
        }
    }

    fn defined(self, subject: &Subject, wanted: bool) -> Option<Trial> {
        if wanted {
            let is_missing = matches!(self.current(subject), Current::Undefined);
            return is_missing
                .then(|| self.set(subject, self.example(subject, None), Basis::MadeUp).pop())?;
        }
        // What has a default cannot be missing.
        let definitions = self.source.variables.definitions(&subject.name);
        let is_optional =
            !definitions.is_empty() && definitions.iter().all(|it| it.origin == Origin::Setting);
        (is_optional
            && self.values.is_optional(&subject.name)
            && subject.keys.is_empty()
            && self.source.variables.is_settable(&subject.name))
        .then(|| Trial::without_variable(&subject.name))
    }

    fn equals(self, subject: &Subject, operand: &Operand, wanted: bool) -> Vec<Trial> {
        let (value, basis) = match operand {
            Operand::Constant(value) => (literal(value), Basis::Stated),
            Operand::Variable(name) => (self.stand_in(name), Basis::MadeUp),
        };
        match (self.current(subject), value.filter(|_| wanted)) {
            (Current::Computed(Test::Holds(inner)), Some(_)) => {
                self.deeper().map_or_else(as_it_is, |it| it.equals(inner, operand, true))
            }
            (Current::Constant(current), Some(value)) if current == value => as_it_is(),
            (Current::Undefined, Some(value))
                if subject.fallback.as_ref().and_then(literal).as_ref() == Some(&value) =>
            {
                as_it_is()
            }
            // A version that is compared with another is not meant to be set to it.
            (Current::Computed(_), Some(value)) => self.set(subject, value, Basis::MadeUp),
            (_, Some(value)) => self.set(subject, value, basis),
            (_, None) => as_it_is(),
        }
    }

    fn contains(self, subject: &Subject, operand: &Operand, wanted: bool) -> Option<Trial> {
        let item = match operand {
            Operand::Constant(value) => literal(value)?,
            Operand::Variable(name) => self.stand_in(name)?,
        };
        let Current::Constant(current) = self.current(subject) else { return None };
        let (value, basis) = match current {
            Json::Array(items) if items.contains(&item) == wanted => return None,
            Json::Array(items) if wanted => (items.into_iter().chain([item]).collect(), Basis::Stated),
            Json::Array(items) => (items.into_iter().filter(|it| *it != item).collect(), Basis::Stated),
            Json::String(text) if wanted && !text.contains(item.as_str()?) => (item, Basis::MadeUp),
            _ => return None,
        };
        self.set(subject, value, basis).pop()
    }

    /// A template that gives another variable's value, if every task has that variable.
    fn stand_in(self, name: &str) -> Option<Json> {
        matches!(name, "inventory_hostname" | "ansible_hostname" | "ansible_fqdn" | "ansible_user")
            .then(|| json!(format!("{{{{ {name} }}}}")))
    }

    fn example(self, subject: &Subject, empty: Option<&Json>) -> Json {
        self.values.example(subject.keys.last().unwrap_or(&subject.name), empty)
    }

    fn deeper(self) -> Option<Self> {
        (self.depth < DEPTH).then_some(Self { depth: self.depth + 1, ..self })
    }

    pub fn current(self, subject: &Subject) -> Current<'a> {
        let mut current = self.whole(&subject.name);
        for key in &subject.keys {
            current = match current {
                Current::Constant(Json::Object(mut entries)) => match entries.remove(&**key) {
                    Some(Json::String(text)) if is_template(&text) => Current::Unknown,
                    inner => inner.map_or(Current::Undefined, Current::Constant),
                },
                Current::Undefined => Current::Undefined,
                _ => Current::Unknown,
            };
        }
        current
    }

    pub fn whole(self, name: &Arc<str>) -> Current<'a> {
        if let Some(choice) = self.given.0.get(&Knob::Variable(name.clone())) {
            let value = serde_json::from_str(&choice.text).ok().filter(|_| choice.basis != Basis::TakenAway);
            return value.map_or(Current::Undefined, Current::Constant);
        }
        let definitions = self.source.variables.definitions(name);
        let Some(last) = definitions.last() else {
            return if self.source.variables.is_settable(name) {
                Current::Undefined
            } else {
                Current::Unknown
            };
        };
        match &last.node.kind {
            _ if last.origin == Origin::Internal && definitions.len() > 1 => Current::Unknown,
            Kind::Template(_) => {
                let snippet = self
                    .source
                    .of_variables
                    .get(name)
                    .into_iter()
                    .flatten()
                    .find(|it| it.origin == last.node.span);
                snippet.map_or(Current::Unknown, |it| Current::Computed(&it.whole))
            }
            _ => {
                let is_shown =
                    |value: &Json| !signs::is_credential(name) || !is_true(value) || switch(value).is_some();
                data(&last.node, false).filter(is_shown).map_or(Current::Unknown, Current::Constant)
            }
        }
    }

    /// A key is set by giving the whole variable again.
    fn set(self, subject: &Subject, value: Json, basis: Basis) -> Vec<Trial> {
        let whole = match self.whole(&subject.name) {
            _ if subject.keys.is_empty() => Some(value),
            Current::Constant(mut whole) => {
                let inner = subject.keys.iter().try_fold(&mut whole, |it, key| {
                    Some(it.as_object_mut()?.entry(&**key).or_insert(json!({})))
                });
                inner.map(|inner| *inner = value).map(|()| whole)
            }
            _ => None,
        };
        let whole = whole.filter(|_| self.source.variables.is_settable(&subject.name));
        vec![whole.map(|it| Trial::setting(&subject.name, &it, basis)).unwrap_or_default()]
    }
}
