//! Runs a template for a draft: both arms of an unknown test, and one turn of an unknown loop.

mod describe;
mod values;

use std::sync::Arc;

use minijinja::Value as VmValue;

use super::bridge::{Operands, carry};
use super::{Runtime, Step};
use crate::jinja::program::{DraftOp, Op, Site};
use crate::value::draft::{self, Draft, NOT_DRAFTED};
use crate::value::{Error, Result, Value, check_text};

/// A macro that calls itself until an unknown test ends it would never end.
const DEEPEST_ARM: usize = 24;
const MOST_ARMS: usize = 20_000;

#[derive(Default)]
pub struct Drafting {
    /// The unknown tests that the running code is under, and the answer that is taken for each.
    guards: Vec<(Arc<str>, bool)>,
    /// The tests of the inline `if`, `and` and `or` being evaluated, with the number of guards outside each.
    forks: Vec<(Result<bool, Arc<str>>, usize)>,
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

impl Runtime {
    pub(super) fn draft_step(&mut self, site: &Site, operands: Operands) -> Result<Step> {
        match &site.op {
            Op::Draft(op) => self.draft_control(op, operands).map(Step::Done),
            Op::Emit if operands.input().defined().is_err() => {
                self.output.push(operands.input().clone()).map(|()| Step::Done(VmValue::UNDEFINED))
            }
            Op::Enter { .. } if operands.input().defined().is_err() => {
                self.mark(format!("{NOT_DRAFTED}: the template {}»\n", draft::expression(operands.input())))?;
                Ok(Step::Done(false.into()))
            }
            _ => self.draft_value(site, operands),
        }
    }

    fn draft_control(&mut self, op: &DraftOp, operands: Operands) -> Result<VmValue> {
        let input = operands.input();
        let decision = || draft::condition(input);
        let source = || input.defined().is_err().then(|| draft::expression(input));
        Ok(match op {
            DraftOp::Decide => carry(decision().map_or_else(|it| Draft::compound(it).marker(), Value::from)),
            DraftOp::IsOpen => decision().is_err().into(),
            DraftOp::EnterArm(holds) => {
                let decision = decision();
                if decision.is_err() {
                    self.output.begin();
                }
                self.enter_arm(decision, *holds)?.into()
            }
            DraftOp::LeaveArm if decision().is_ok() => VmValue::UNDEFINED,
            DraftOp::LeaveArm => carry(self.leave_arm()?),
            DraftOp::Either => {
                carry(draft::choice(&decision().err().unwrap_or_default(), operands.get(0), operands.get(1)))
            }
            DraftOp::PrintArms => {
                let condition = decision().err().unwrap_or_default();
                self.output.push(draft::printed_choice(&condition, operands.get(0), operands.get(1)))?;
                VmValue::UNDEFINED
            }

            DraftOp::Fork => {
                self.drafting.forks.push((decision(), self.drafting.guards.len()));
                operands.raw_input().clone()
            }
            DraftOp::Side(holds) => {
                let (decision, outside) = self.drafting.forks.last().cloned().unwrap_or((Ok(true), 0));
                self.drafting.guards.truncate(outside);
                self.enter_arm(decision, *holds)?.into()
            }
            DraftOp::Merge => match self.end_fork() {
                Ok(holds) => operands.raw(usize::from(!holds)).clone(),
                Err(condition) => carry(draft::choice(&condition, operands.get(0), operands.get(1))),
            },
            DraftOp::Chain { truth, only_truth } => match self.end_fork() {
                Ok(found) if found == *truth => operands.raw_input().clone(),
                Ok(_) => operands.raw(0).clone(),
                Err(_) => carry(match draft::condition(operands.get(0)) {
                    Ok(found) if *only_truth && found == *truth => found.into(),
                    Ok(_) if *only_truth => input.clone(),
                    _ => describe::infix(input, if *truth { "or" } else { "and" }, operands.get(0)),
                }),
            },

            DraftOp::Iterable => carry(match draft::certain(input) {
                known if known.iterate().is_ok() => known.clone(),
                _ => Draft::compound(draft::expression(input)).marker(),
            }),
            DraftOp::EnterLoop(hole) => match source() {
                Some(source) => {
                    self.output.begin();
                    let has_turn = self.enter_arm(Err(source.into()), true)?;
                    carry(Value::list(has_turn.then(|| hole.clone())))
                }
                None => operands.raw_input().clone(),
            },
            DraftOp::LoopVariable if input.defined().is_err() => carry(Draft::name("loop").marker()),
            DraftOp::LoopVariable => operands.raw(0).clone(),
            DraftOp::LoopElse if input.defined().is_err() => {
                self.mark("«else»".into()).map(|()| true)?.into()
            }
            DraftOp::LoopElse => false.into(),
            DraftOp::LeaveLoop(target) => {
                if let Some(source) = source() {
                    let body = draft::text(&self.leave_arm()?);
                    let end = if body.ends_with('\n') { "\n" } else { "" };
                    if !body.is_empty() {
                        self.mark(format!("«for {target} in {source}»{end}{body}«end for»{end}"))?;
                    }
                }
                VmValue::UNDEFINED
            }
            DraftOp::Leaves(_) if self.drafting.guards.is_empty() => true.into(),
            DraftOp::Leaves(tag) => self.mark(format!("«{tag}»")).map(|()| false)?.into(),
        })
    }

    /// Whether to run the arm for which the test comes out as `holds`.
    fn enter_arm(&mut self, decision: Result<bool, Arc<str>>, holds: bool) -> Result<bool> {
        let condition = match decision {
            Ok(found) => return Ok(found == holds),
            Err(condition) => condition,
        };
        let Drafting { guards, arms_taken, .. } = &mut self.drafting;
        let is_ruled_out = guards.iter().any(|(outer, held)| *outer == condition && *held != holds);
        guards.push((condition, holds));
        *arms_taken += 1;
        if guards.len() > DEEPEST_ARM || *arms_taken > MOST_ARMS {
            return self.mark(format!("{NOT_DRAFTED}: too many unknown branches»")).map(|()| false);
        }
        Ok(!is_ruled_out)
    }

    /// What the arm printed.
    fn leave_arm(&mut self) -> Result<Value> {
        self.drafting.guards.pop();
        self.output.end()
    }

    fn end_fork(&mut self) -> Result<bool, Arc<str>> {
        let (decision, outside) = self.drafting.forks.pop().unwrap_or((Ok(true), 0));
        self.drafting.guards.truncate(outside);
        decision
    }

    fn mark(&mut self, text: String) -> Result<()> {
        self.output.push(Draft::Text(text.into()).marker())
    }
}
