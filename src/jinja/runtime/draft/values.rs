//! Operations on values in a draft. What cannot be computed is described instead.

use std::sync::Arc;

use super::describe;
use crate::jinja::library::methods::MUTATORS;
use crate::jinja::program::{Op, Site};
use crate::jinja::runtime::bridge::{Operands, carried, carry};
use crate::jinja::runtime::mutation::address;
use crate::jinja::runtime::{Runtime, Step, globals};
use crate::value::draft::{self, Draft};
use crate::value::{Result, Value, secret};

/// Filters that only lay text out, so that a hole can stand in for the value that it hides.
const LAYOUT_FILTERS: &[&str] = &[
    "comment",
    "indent",
    "join",
    "quote",
    "string",
    "to_json",
    "to_nice_json",
    "to_nice_yaml",
    "to_yaml",
    "tojson",
    "trim",
];

impl Runtime {
    pub(super) fn draft_value(&mut self, site: &Site, operands: Operands) -> Result<Step> {
        let value = match &site.op {
            Op::SetAttribute(name) if !self.drafting.guards.is_empty() => self.maybe_set(name, operands)?,
            Op::Method(name, _) if MUTATORS.contains(&&**name) => match self.change(site, operands)? {
                Some(step) => return Ok(step),
                None => Value::None,
            },
            op if !describe::gives_value(op) => return self.exact_step(site, operands),
            _ => match self.on_each_arm(site, operands)? {
                Some(value) => value,
                None => match self.computed_or_described(site, operands)? {
                    Step::Done(value) if carried(&value).is_some() => {
                        carried(&value).cloned().unwrap_or_default()
                    }
                    other => return Ok(other),
                },
            },
        };
        Ok(Step::Done(carry(self.in_this_arm(value))))
    }

    /// What is known of a value, given the answers that the running code has taken for granted.
    fn in_this_arm(&self, value: Value) -> Value {
        if address(&value).is_some() && self.drafting.changed.iter().any(|it| address(it) == address(&value))
        {
            return Draft::compound(format!("{} with the changes above", draft::expression(&value))).marker();
        }
        let value = draft::given(&value, "", true);
        self.drafting
            .guards
            .iter()
            .fold(value, |value, (condition, holds)| draft::given(&value, condition, *holds))
    }

    fn computed_or_described(&mut self, site: &Site, operands: Operands) -> Result<Step> {
        let error = match self.exact_step(site, operands) {
            Ok(Step::Done(value)) => match carried(&value) {
                Some(Value::Marker(error)) => error.clone(),
                // `map` hands an unknown item on, as though its filter had done nothing.
                Some(list)
                    if describe::filter_name(&site.op) == "map"
                        && draft::holds_marker(list, |it| it.is_unknown()) =>
                {
                    return Ok(Step::Done(carry(describe::operation(site, operands, self.written(site)))));
                }
                _ => return Ok(Step::Done(value)),
            },
            Err(error) => error,
            call => return call,
        };
        if error.is_limit() {
            return Err(error);
        }
        let value = match self.laid_out(site, operands) {
            Some(text) => text,
            None => describe::failure(site, operands, error, self.written(site)),
        };
        Ok(Step::Done(carry(value)))
    }

    fn written(&self, site: &Site) -> &str {
        if self.current().origin.file().is_secret() {
            return secret::REDACTED;
        }
        self.current().program.text.get(site.range.clone()).unwrap_or_default()
    }

    /// `None` unless the operation gives a value for these operands.
    fn attempt(
        &mut self,
        site: &Site,
        operands: Operands,
        change: impl Fn(usize, &Value) -> Value,
        exactly: bool,
    ) -> Result<Option<Value>> {
        let changed = operands.map(change);
        let step = match exactly {
            true => self.exact_step(site, Operands::new(&changed)),
            false => self.draft_value(site, Operands::new(&changed)),
        };
        match step {
            Ok(Step::Done(value)) => Ok(carried(&value).cloned()),
            Err(error) if error.is_limit() => Err(error),
            _ => Ok(None),
        }
    }

    /// An operation on a choice is a choice between its results.
    fn on_each_arm(&mut self, site: &Site, operands: Operands) -> Result<Option<Value>> {
        let all = || std::iter::once(operands.input()).chain(operands.others());
        let condition = all().find_map(|value| match Draft::of(value) {
            Some(Draft::Choice { condition, .. }) => Some(condition.clone()),
            _ => None,
        });
        let Some(condition) = condition.filter(|_| !matches!(site.op, Op::Name(_))) else { return Ok(None) };
        if all().map(draft::arms).fold(1, usize::saturating_mul) > draft::MOST_ARMS {
            return Ok(None);
        }
        let mut arm =
            |holds| self.attempt(site, operands, |_, it| draft::given(it, &condition, holds), false);
        Ok(arm(true)?.zip(arm(false)?).map(|(then, otherwise)| draft::choice(&condition, &then, &otherwise)))
    }

    /// Such as YAML with a hole in it, for `to_nice_yaml` of a dict with an unknown leaf.
    fn laid_out(&mut self, site: &Site, operands: Operands) -> Option<Value> {
        let input = draft::settled(operands.input());
        let has_shape = input.defined().is_ok() || matches!(Draft::of(&input), Some(Draft::Text(_)));
        if !has_shape || !LAYOUT_FILTERS.contains(&describe::filter_name(&site.op)) {
            return None;
        }
        let fill = |index, value: &Value| if index == 0 { draft::filled(&input) } else { value.clone() };
        let text = self.attempt(site, operands, fill, true).ok()??.shown().ok()?;
        // JSON escapes the marks.
        Some(Draft::Text(text.as_str()?.replace("\\u00ab", "«").replace("\\u00bb", "»").into()).marker())
    }

    /// A change to a list or dict that may not happen, or cannot be made, is printed instead.
    fn change(&mut self, site: &Site, operands: Operands) -> Result<Option<Step>> {
        let is_container = matches!(operands.input(), Value::List(_) | Value::Dict(_) | Value::Marker(_));
        if self.drafting.guards.is_empty() || !is_container {
            match self.exact_step(site, operands) {
                Ok(Step::Done(value)) if carried(&value).is_some_and(|it| it.defined().is_err()) => {}
                Err(error) if !error.is_limit() => {}
                done => return done.map(Some),
            }
        }
        self.drafting.changed.push(operands.input().clone());
        let call = describe::change(site, operands, self.written(site));
        let condition = self.drafting.guards.last().filter(|_| !self.drafting.forks.is_empty());
        let condition =
            condition.map(|(test, holds)| format!(" {} {test}", if *holds { "if" } else { "unless" }));
        self.mark(format!("«do {call}{}»\n", condition.unwrap_or_default())).map(|()| None)
    }

    fn maybe_set(&mut self, name: &Arc<str>, operands: Operands) -> Result<Value> {
        let namespace = operands.get(0);
        let before = match namespace {
            Value::Object(object) => object.attribute(name),
            _ => None,
        };
        let before = before.unwrap_or_else(draft::undefined);
        let value =
            self.drafting.guards.iter().rfold(operands.input().clone(), |value, (condition, holds)| {
                match holds {
                    true => draft::choice(condition, &value, &before),
                    false => draft::choice(condition, &before, &value),
                }
            });
        globals::set_attribute(namespace, name, &value).map(|()| Value::None)
    }
}
