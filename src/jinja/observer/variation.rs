//! Values that real Ansible gives differently on each run.
//!
//! Whether one reaches a file is tested, not traced: the project is rendered again with the value changed.
//! So a `sort` or a `length` anywhere on its way makes it harmless, with no rule for either.

use chrono::TimeDelta;

use super::{Observer, Place, place};
use crate::diagnostic::source::Span;
use crate::jinja::tree::Op;
use crate::value::{Time, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Instability {
    /// Python orders a set of strings by hashes that differ in each process. It holds the filter's name.
    SetOrder(&'static str),
    Clock,
}

/// The places whose values are changed in this run.
pub type Variation = std::collections::BTreeSet<Place>;

impl Observer {
    /// `uses_sets` says that the set filters of this release of Ansible keep no order.
    pub(in crate::jinja) fn vary(
        &self,
        op: &Op,
        value: Value,
        uses_sets: bool,
        span: impl FnOnce() -> Span,
    ) -> Value {
        let Some(instability) = instability(op, &value).filter(|it| uses_sets || *it == Instability::Clock)
        else {
            return value;
        };
        let span = span();
        let is_varied = self.variation.contains(&place(&span));
        self.seen.lock().unstable.insert(span, instability);
        match value.as_sequence() {
            _ if !is_varied => value,
            Some(items) => Value::list(items.iter().rev().cloned()),
            None => later(&value),
        }
    }
}

fn instability(op: &Op, value: &Value) -> Option<Instability> {
    const SET_FILTERS: [&str; 4] = ["difference", "intersect", "symmetric_difference", "union"];
    let is_set_of_text =
        || value.as_sequence().is_some_and(|it| it.len() > 1 && it.iter().all(|it| it.as_str().is_some()));
    let is_date_fact = |name: Option<&str>| {
        name.is_some_and(|it| it.ends_with("date_time"))
            && value.as_dict().is_some_and(|it| it.get_str("iso8601").is_some_and(|it| it.as_str().is_some()))
    };
    match op {
        Op::Filter(filter, _)
            if SET_FILTERS.iter().any(|name| filter.name.rsplit('.').next() == Some(name)) =>
        {
            SET_FILTERS
                .into_iter()
                .find(|name| filter.name.rsplit('.').next() == Some(name) && is_set_of_text())
                .map(Instability::SetOrder)
        }
        Op::Filter(..) | Op::Call(_) if crate::jinja::library::dates::take_clock_read() => {
            Some(Instability::Clock)
        }
        Op::Name(variable) if is_date_fact(Some(&variable.name)) => Some(Instability::Clock),
        Op::Attribute(name, _) if is_date_fact(name.as_str()) => Some(Instability::Clock),
        Op::Item(_) if is_date_fact(Some("date_time")) => Some(Instability::Clock),
        _ => None,
    }
}

/// Another moment in the same form. Text keeps its length and its digits stay digits, so that it still parses.
fn later(value: &Value) -> Value {
    match (value, value.as_dict().and_then(|dict| dict.entries().ok())) {
        (_, Some(entries)) => Value::dict(
            entries
                .iter()
                .map(|(key, item)| (key.clone(), if is_zone(key) { item.clone() } else { later(item) })),
        ),
        (Value::Time(time), _) => match **time {
            Time::Moment(moment, offset) => {
                Time::Moment(moment + TimeDelta::seconds(400 * 86_400 + 3_661), offset).into()
            }
            _ => value.clone(),
        },
        (Value::Str(_), _) if let Some(text) = value.as_str() => match text
            .rfind(|each: char| each.is_ascii_digit())
        {
            Some(at) => [&text[..at], if text[at..].starts_with('1') { "2" } else { "1" }, &text[at + 1..]]
                .concat()
                .into(),
            None => value.clone(),
        },
        _ => value.clone(),
    }
}

fn is_zone(key: &Value) -> bool {
    key.as_str().is_some_and(|key| key.starts_with("tz"))
}
