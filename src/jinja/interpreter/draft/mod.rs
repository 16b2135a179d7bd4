//! Runs a template for a draft: both arms of an unknown test, and one turn of an unknown loop.

mod describe;
mod values;

use std::sync::Arc;

use super::loops::{Turns, items_of};
use super::{Descent, Flow, Interpreter};
use crate::jinja::tree::{Arm, Expr, For, Op, Target, Variable};
use crate::value::draft::{self, Draft, NOT_DRAFTED};
use crate::value::{Error, List, Result, Value, check_text};

/// A macro that calls itself until an unknown test ends it would never end.
const DEEPEST_ARM: usize = 24;
const MOST_ARMS: usize = 20_000;

#[derive(Default)]
pub struct Drafting {
    /// The unknown tests that the running code is under, and the answer that is taken for each.
    guards: Vec<(Arc<str>, bool)>,
    /// How many inline `if`, `and` and `or` are being evaluated.
    forks: usize,
    arms_taken: usize,
    /// Lists and dicts that may or may not have been changed.
    changed: Vec<Value>,
}

/// The value of several printed pieces, of which some are not known.
pub fn join(pieces: &[Value]) -> Result<Value> {
    let mut text = String::new();
    for piece in pieces {
        text += &draft::text(piece);
        check_text(text.len())?;
    }
    Ok(Draft::Text(text.into()).marker())
}

/// Ends a draft that `failure` cut short.
pub fn cut_short(mut pieces: Vec<Value>, failure: Error) -> Result<Value> {
    if failure.is_limit() {
        return Err(failure);
    }
    pieces.push(format!("{NOT_DRAFTED} from here on»").into());
    join(&pieces)
}

fn decision(value: &Value) -> Result<bool, Arc<str>> {
    draft::condition(value).or_else(|it| draft::condition(&Draft::compound(it).marker()))
}

impl Interpreter<'_> {
    pub(super) fn draft_arms(&mut self, arms: &[Arm]) -> Result<Flow> {
        let Some((Arm { test, body, .. }, later)) = arms.split_first() else { return Ok(Flow::Next) };
        let Some(test) = test else { return self.run_body(body) };
        let _descent = Descent::begin()?;
        let mut run =
            |this: &mut Self, holds| if holds { this.run_body(body) } else { this.draft_arms(later) };
        let condition = match decision(&self.evaluate(test)?) {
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
        match decision(test) {
            Ok(holds) => run(self, holds),
            Err(condition) => self.both_arms(&condition, &[], &mut run),
        }
    }

    /// Each arm starts with `names` as they were, and afterwards each is a choice between what the arms made it.
    fn both_arms(
        &mut self,
        condition: &Arc<str>,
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
                        _ => describe::infix(&left, if stops_at { "or" } else { "and" }, &right),
                    }
                }
            };
        }
        Ok(left)
    }

    /// An operand that a test chooses, or may choose.
    fn side(&mut self, guard: Option<(&Arc<str>, bool)>, operand: &Expr) -> Result<Value> {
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
        let source: Arc<str> = draft::expression(&Draft::compound(draft::expression(source)).marker()).into();
        let printed = self.printed_under(&source, true, |this| {
            let items = this.tested_early(it, &List::Plain(Arc::new(vec![hole_for(&it.target)])))?;
            this.run_turns(
                it,
                &items,
                &mut Turns { variable: Draft::name("loop").marker(), has_run: false },
            )?;
            let Some(otherwise) = &it.otherwise else { return Ok(Flow::Next) };
            this.mark("«else»".into())?;
            this.run_scope(otherwise)
        })?;
        let body = draft::text(&printed);
        let end = if body.ends_with('\n') { "\n" } else { "" };
        if !body.is_empty() {
            self.mark(format!("«for {} in {source}»{end}{body}«end for»{end}", names_of(&it.target)))?;
        }
        Ok(Flow::Next)
    }

    /// A `break` or `continue` that may not be reached is only marked.
    pub(super) fn leave_loop(&mut self, flow: Flow, tag: &str) -> Result<Flow> {
        if self.drafting.guards.is_empty() {
            Ok(flow)
        } else {
            self.mark(format!("«{tag}»")).map(|()| Flow::Next)
        }
    }

    pub(super) fn mark_unknown_template(&mut self, name: &Value) -> Result<()> {
        self.mark(format!("{NOT_DRAFTED}: the template {}»\n", draft::expression(name)))
    }

    fn printed_under(
        &mut self,
        condition: &Arc<str>,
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
        condition: &Arc<str>,
        holds: bool,
        run: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        let Drafting { guards, arms_taken, .. } = &mut self.drafting;
        *arms_taken += 1;
        if guards.len() >= DEEPEST_ARM || *arms_taken > MOST_ARMS {
            return self.mark(format!("{NOT_DRAFTED}: too many unknown branches»")).map(|()| T::default());
        }
        if guards.iter().any(|(outer, held)| outer == condition && *held != holds) {
            return Ok(T::default());
        }
        guards.push((condition.clone(), holds));
        let result = run(self);
        self.drafting.guards.pop();
        result
    }

    fn mark(&mut self, text: String) -> Result<()> {
        self.output.push(Draft::Text(text.into()).marker())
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
