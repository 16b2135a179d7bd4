//! Truth, comparison and short circuits, with unknown as a third answer.

use std::cmp::Ordering;
use std::ops::Range;

use super::Interpreter;
use crate::jinja::tree::{Comparison, Expr};
use crate::value::{Error, Result, Value};

/// True, false, or the unknown value that would tell.
pub type Verdict = Result<bool>;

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

impl Interpreter<'_> {
    pub(super) fn truth(&self, value: &Value, range: &Range<usize>) -> Result<bool> {
        if let Value::Str(text) = value
            && crate::jinja::looks_false(text.expose())
        {
            self.resolver.note_false_string(&text.shown(), self.span(range));
        }
        value.truthy()
    }

    fn verdict(&self, value: &Value, range: &Range<usize>) -> Result<Verdict> {
        match self.truth(value, range) {
            Err(error) if !error.is_unknown() => Err(self.located(error, range)),
            verdict => Ok(verdict),
        }
    }

    pub(super) fn test(&mut self, test: &Expr) -> Result<Verdict> {
        let value = self.evaluate(test)?;
        self.verdict(&value, &test.range)
    }

    pub(super) fn chain(
        &mut self,
        earlier: &[Expr],
        last: &Expr,
        stops_at: bool,
        only_truth: bool,
    ) -> Result<Value> {
        let mut unknown = Vec::new();
        let mut deciding_operand = || {
            for link in earlier {
                match self.evaluate(link)? {
                    Value::Marker(error) if only_truth && error.is_unknown() => unknown.push(error),
                    value => match self.verdict(&value, &link.range)? {
                        Ok(found) if found == stops_at => return Ok(value),
                        Ok(_) => {}
                        Err(error) => return Ok(error.into()),
                    },
                }
            }
            self.evaluate(last)
        };
        let outcome = deciding_operand();
        if unknown.is_empty() {
            return outcome;
        }
        // What fails behind an unknown operand might never be reached on a real host.
        let counts = |error: &Error| error.is_unknown() || error.is_final();
        let blamed = |also: Option<Error>| Error::join(unknown.into_iter().chain(also.filter(counts)));
        match outcome.map(|value| value.truthy()) {
            Ok(Ok(found)) if found == stops_at => Ok(found.into()),
            Ok(found) => Ok(blamed(found.err()).into()),
            Err(failure) if failure.is_final() => Err(failure),
            Err(failure) => Err(blamed(Some(failure.clone())).unwrap_or(failure)),
        }
    }

    pub(super) fn comparisons(&mut self, first: &Expr, links: &[Expr]) -> Result<Value> {
        let mut left = self.evaluate(first)?;
        for link in links {
            let sides = [left, self.evaluate(&link.operands[0])?];
            match self.apply(link, &sides)? {
                Value::Bool(true) => [_, left] = sides,
                verdict => return Ok(verdict),
            }
        }
        Ok(true.into())
    }
}
