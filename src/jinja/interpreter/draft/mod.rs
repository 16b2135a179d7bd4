//! Runs a template for a draft: both arms of an unknown test, and one turn of an unknown loop.

mod describe;
mod values;

use std::sync::Arc;

use super::loops::{Turns, items_of};
use super::{Descent, Flow, Interpreter};
use crate::jinja::tree::{Arm, Expr, For, Op, Target, Variable};
use crate::value::draft::{self, Draft, Pieces};
use crate::value::expression::spell;
use crate::value::{Condition, Error, List, Result, Value, budget, check_text};

/// A macro that calls itself until an unknown test ends it would never end.
const DEEPEST_ARM: usize = 24;
const MOST_ARMS: usize = 20_000;

#[derive(Default)]
pub struct Drafting {
    /// The unknown tests that the running code is under, and the answer that is taken for each.
    guards: Vec<(Condition, bool)>,
    /// How many inline `if`, `and` and `or` are being evaluated.
    forks: usize,
    arms_taken: usize,
    /// Lists and dicts that may or may not have been changed.
    changed: Vec<Value>,
}

/// The value of several printed pieces, of which some are not known.
pub fn join<'v>(printed: impl IntoIterator<Item = &'v Value>) -> Result<Value> {
    let (mut all, mut weight) = (Pieces::default(), 0);
    for pieces in printed.into_iter().map(draft::pieces) {
        weight += pieces.weight();
        check_text(weight)?;
        all = all.then(&pieces);
    }
    budget::spend(weight / 32)?;
    Ok(Draft::Text(all).marker())
}

/// Ends a draft that `failure` cut short.
pub fn cut_short(mut pieces: Vec<Value>, failure: Error) -> Result<Value> {
    if failure.is_limit() {
        return Err(failure);
    }
    pieces.push(Draft::Text(Pieces::not_drafted(" from here on")).marker());
    join(&pieces)
}

impl Interpreter<'_> {
    pub(super) fn draft_arms(&mut self, arms: &[Arm]) -> Result<Flow> {
        let Some((Arm { test, body, .. }, later)) = arms.split_first() else { return Ok(Flow::Next) };
        let Some(test) = test else { return self.run_body(body) };
        let _descent = Descent::begin()?;
        let mut run =
            |this: &mut Self, holds| if holds { this.run_body(body) } else { this.draft_arms(later) };
        let condition = match draft::condition(&self.evaluate(test)?) {
            Ok(holds) => return run(self, holds),
            Err(condition) => condition,
        };
        let names: indexmap::IndexMap<_, _> =
            arms.iter().flat_map(|arm| &arm.sets).map(|it| (&it.name, it)).collect();
        let read = |name: &Variable| Expr::new(Op::Name(name.clone()), Vec::new(), test.range.clone());
        self.both_arms(
            &condition,
            &names.into_values().map(|name| (name, read(name))).collect::<Vec<_>>(),
            &mut run,
        )
    }

    /// Runs `then` if `test` holds or may hold.
    pub(super) fn draft_if(
        &mut self,
        test: &Value,
        then: &mut dyn FnMut(&mut Self) -> Result<Flow>,
    ) -> Result<Flow> {
        let mut run = |this: &mut Self, holds| if holds { then(this) } else { Ok(Flow::Next) };
        match draft::condition(test) {
            Ok(holds) => run(self, holds),
            Err(condition) => self.both_arms(&condition, &[], &mut run),
        }
    }

    /// Each arm starts with `names` as they were, and afterwards each is a choice between what the arms made it.
    pub(super) fn both_arms(
        &mut self,
        condition: &Condition,
        names: &[(&Variable, Expr)],
        run: &mut dyn FnMut(&mut Self, bool) -> Result<Flow>,
    ) -> Result<Flow> {
        let values =
            |this: &mut Self| names.iter().map(|(_, read)| this.evaluate(read)).collect::<Result<Vec<_>>>();
        let before = values(self)?;
        let then = self.printed_under(condition, true, |this| run(this, true))?;
        let after_then = values(self)?;
        names.iter().zip(before).for_each(|((name, _), value)| self.set(name, value));
        let otherwise = self.printed_under(condition, false, |this| run(this, false))?;
        for ((name, read), then) in names.iter().zip(after_then) {
            let either = draft::choice(condition, &then, &self.evaluate(read)?);
            self.set(name, either);
        }
        self.output.push(draft::printed_choice(condition, &then, &otherwise)).map(|()| Flow::Next)
    }

    pub(super) fn draft_choice(&mut self, test: &Expr, then: &Expr, otherwise: &Expr) -> Result<Value> {
        match draft::condition(&self.evaluate(test)?) {
            Ok(holds) => self.side(None, if holds { then } else { otherwise }),
            Err(condition) => {
                let then = self.side(Some((&condition, true)), then)?;
                Ok(draft::choice(&condition, &then, &self.side(Some((&condition, false)), otherwise)?))
            }
        }
    }

    pub(super) fn draft_chain(
        &mut self,
        first: &Expr,
        rest: &[Expr],
        stops_at: bool,
        only_truth: bool,
    ) -> Result<Value> {
        let mut left = self.evaluate(first)?;
        for link in rest {
            left = match draft::condition(&left) {
                Ok(found) if found == stops_at => break,
                Ok(_) => self.side(None, link)?,
                Err(condition) => {
                    let right = self.side(Some((&condition, !stops_at)), link)?;
                    match draft::condition(&right) {
                        Ok(found) if only_truth && found == stops_at => found.into(),
                        Ok(_) if only_truth => left,
                        other if stops_at => {
                            describe::infix(&left, "or", &right, other.err().map(|it| condition.or(&it)))
                        }
                        other => {
                            describe::infix(&left, "and", &right, other.err().map(|it| condition.and(&it)))
                        }
                    }
                }
            };
        }
        Ok(left)
    }

    /// An operand that a test chooses, or may choose.
    fn side(&mut self, guard: Option<(&Condition, bool)>, operand: &Expr) -> Result<Value> {
        self.drafting.forks += 1;
        let value = match guard {
            Some((condition, holds)) => self.under(condition, holds, |this| this.evaluate(operand)),
            None => self.evaluate(operand),
        };
        self.drafting.forks -= 1;
        value
    }

    /// A loop over an unknown value has one turn, whose item is a hole.
    pub(super) fn draft_loop(&mut self, it: &For, source: &Value) -> Result<Flow> {
        let known = draft::certain(source);
        if known.iterate().is_ok() {
            return self.run_level(it, &items_of(known)?, None);
        }
        let source = draft::expression(source);
        let printed = self.printed_under(&Condition::test(source.clone(), true), true, |this| {
            let items = this.tested_early(it, &List::Plain(Arc::new(vec![hole_for(&it.target)])))?;
            this.run_turns(
                it,
                &items,
                &mut Turns { variable: Draft::name("loop").marker(), has_run: false },
            )?;
            let Some(otherwise) = &it.otherwise else { return Ok(Flow::Next) };
            this.mark(Pieces::remark("else"))?;
            this.run_scope(otherwise)
        })?;
        let body = draft::pieces(&printed);
        let remark = if body.ends_line() { Pieces::line } else { Pieces::remark };
        if body != Pieces::default() {
            let opening = remark(spell!["for ", names_of(&it.target), " in ", source]);
            self.mark(opening.then(&body).then(&remark("end for".into())))?;
        }
        Ok(Flow::Next)
    }

    /// A `break` or `continue` that may not be reached is only marked.
    pub(super) fn leave_loop(&mut self, flow: Flow, tag: &str) -> Result<Flow> {
        if self.drafting.guards.is_empty() {
            Ok(flow)
        } else {
            self.mark(Pieces::remark(tag)).map(|()| Flow::Next)
        }
    }

    pub(super) fn mark_unknown_template(&mut self, name: &Value) -> Result<()> {
        self.mark(Pieces::not_drafted(spell![": the template ", draft::expression(name)]).then_text("\n"))
    }

    fn printed_under(
        &mut self,
        condition: &Condition,
        holds: bool,
        run: impl FnOnce(&mut Self) -> Result<Flow>,
    ) -> Result<Value> {
        let start = self.output.len();
        self.under(condition, holds, run)?;
        self.output.end(start)
    }

    /// Runs the arm for which `condition` comes out as `holds`, unless an arm around it rules that out.
    fn under<T: Default>(
        &mut self,
        condition: &Condition,
        holds: bool,
        run: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        let Drafting { guards, arms_taken, .. } = &mut self.drafting;
        *arms_taken += 1;
        if guards.len() >= DEEPEST_ARM || *arms_taken > MOST_ARMS {
            return self.mark(Pieces::not_drafted(": too many unknown branches")).map(|()| T::default());
        }
        if guards.iter().any(|(outer, held)| outer == condition && *held != holds) {
            return Ok(T::default());
        }
        guards.push((condition.clone(), holds));
        let result = run(self);
        self.drafting.guards.pop();
        result
    }

    fn mark(&mut self, pieces: Pieces) -> Result<()> {
        self.output.push(Draft::Text(pieces).marker())
    }
}

fn hole_for(target: &Target) -> Value {
    match target {
        Target::Unpack(targets, _) => Value::tuple(targets.iter().map(hole_for)),
        _ => Draft::name(names_of(target)).marker(),
    }
}

fn names_of(target: &Target) -> String {
    match target {
        Target::Name(Variable { name, .. }) | Target::Attribute(_, name) => name.to_string(),
        Target::Unpack(targets, _) => targets.iter().map(names_of).collect::<Vec<_>>().join(", "),
    }
}
