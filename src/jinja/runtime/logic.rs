//! Truth, comparison and short circuits, with unknown as a third answer.

use std::cmp::Ordering;

use minijinja::Value as VmValue;

use super::Runtime;
use super::bridge::carry;
use crate::jinja::program::{Comparison, Site};
use crate::value::{Error, Result, Value};

#[derive(Default)]
pub struct Logic {
    /// The unknown value that the last test or loop met.
    pub undecided: Option<Error>,
    /// The middle operand of `a < b < c`.
    pub kept: Value,
    /// Unknown operands of the chains of `and` and `or` that are still being evaluated.
    open: Vec<(usize, Error)>,
}

impl Logic {
    pub fn depth(&self) -> usize {
        self.open.len()
    }

    /// What fails behind an unknown operand might never be reached on a real host.
    pub fn blame(&mut self, failure: Error, depth: usize) -> Error {
        let unknown = Error::join(self.open.drain(depth.min(self.open.len())..).map(|(_, error)| error));
        unknown.filter(|_| !failure.is_final()).unwrap_or(failure)
    }
}

/// Fails if either operand is a marker; an undefined one is not hidden by an unknown one.
pub fn both_known(left: &Value, right: &Value) -> Result<()> {
    match (left, right) {
        (Value::Marker(first), Value::Marker(second)) => {
            Err(Error::join([first.clone(), second.clone()]).unwrap_or_else(|| first.clone()))
        }
        (Value::Marker(error), _) | (_, Value::Marker(error)) => Err(error.clone()),
        _ => Ok(()),
    }
}

pub fn compare(comparison: Comparison, left: &Value, right: &Value) -> Result<bool> {
    if !matches!(comparison, Comparison::In | Comparison::NotIn) {
        both_known(left, right)?;
    }
    let order = |wanted: fn(Ordering) -> bool| Ok(left.compare(right)?.is_some_and(wanted));
    match comparison {
        Comparison::Equal => left.equals(right),
        Comparison::NotEqual => left.equals(right).map(|it| !it),
        Comparison::Less => order(Ordering::is_lt),
        Comparison::LessOrEqual => order(Ordering::is_le),
        Comparison::Greater => order(Ordering::is_gt),
        Comparison::GreaterOrEqual => order(Ordering::is_ge),
        Comparison::In => right.contains(left),
        Comparison::NotIn => right.contains(left).map(|it| !it),
    }
}

impl Runtime {
    pub(super) fn truth(&self, site: &Site, value: &Value) -> Result<bool> {
        if let Value::Str(text) = value
            && crate::jinja::looks_false(text.expose())
        {
            self.resolver.note_false_string(&text.shown(), self.span(site));
        }
        value.truthy()
    }

    pub(super) fn test(&mut self, site: &Site, value: &Value) -> Result<bool> {
        self.truth(site, value).or_else(|error| self.put_off(error).map(|()| false))
    }

    /// Keeps an unknown value for the code that stands in for what it guards.
    pub(super) fn put_off(&mut self, error: Error) -> Result<()> {
        if !error.is_unknown() {
            return Err(error);
        }
        self.logic.undecided = Some(error);
        Ok(())
    }

    pub(super) fn decides(&self, site: &Site, value: &Value, truth: bool) -> Result<VmValue> {
        match self.truth(site, value) {
            Ok(found) if found == truth => Ok(carry(value.clone())),
            Ok(_) => Ok(false.into()),
            Err(error) if error.is_unknown() => Ok(carry(error.into())),
            Err(error) => Err(error),
        }
    }

    pub(super) fn decides_truth(
        &mut self,
        site: &Site,
        value: &Value,
        truth: bool,
        chain: usize,
    ) -> Result<VmValue> {
        match value {
            Value::Marker(error) if error.is_unknown() => {
                self.logic.open.push((chain, error.clone()));
                Ok(false.into())
            }
            _ => self.decides(site, value, truth),
        }
    }

    pub(super) fn settle_truth(&mut self, last: &Value, truth: bool, chain: usize) -> Value {
        let start = self.logic.open.iter().rposition(|(open, _)| *open != chain).map_or(0, |at| at + 1);
        let unknown: Vec<_> = self.logic.open.drain(start..).map(|(_, error)| error).collect();
        match last.truthy() {
            _ if unknown.is_empty() => last.clone(),
            Ok(found) if found == truth => truth.into(),
            found => {
                let also = found.err().filter(|error| error.is_unknown() || error.is_final());
                Error::join(unknown.into_iter().chain(also)).into()
            }
        }
    }

    pub(super) fn compare_and_keep(
        &mut self,
        comparison: Comparison,
        left: &Value,
        right: &Value,
    ) -> Result<VmValue> {
        self.logic.kept = right.clone();
        Ok(if compare(comparison, left, right)? { false.into() } else { carry(false.into()) })
    }
}
