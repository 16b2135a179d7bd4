//! Lowers branches and loops for a draft, in which an unknown test takes both arms.

use std::ops::Range;

use minijinja::machinery::ast::{self, Expr};

use super::analysis::{self, Usage, operands, target_names};
use super::{Lowered, Lowering, NOTHING};
use crate::jinja::program::{DraftOp, Op};
use crate::value::Value;
use crate::value::draft::Draft;

impl<'s> Lowering<'s> {
    pub(super) fn drafts(&self) -> bool {
        self.program.syntax.drafts
    }

    fn draft(&mut self, operand: &str, op: DraftOp, others: &[String], range: &Range<usize>) -> String {
        self.apply(operand, Op::Draft(op), others, range.clone())
    }

    pub(super) fn draft_branches(&mut self, it: &ast::IfCond<'s>) -> Lowered {
        let bodies = [&it.true_body, &it.false_body];
        let names: indexmap::IndexSet<_> =
            bodies.into_iter().flat_map(|body| analysis::assigned(body).into_keys()).collect();
        self.both_arms(&it.expr, &Vec::from_iter(names), |this, holds| {
            this.statements(bodies[usize::from(!holds)])
        })
    }

    /// Each arm starts with `names` as they were, and afterwards each is a choice between what the arms made it.
    fn both_arms(
        &mut self,
        test: &Expr<'s>,
        names: &[&'s str],
        mut arm: impl FnMut(&mut Self, bool) -> Lowered,
    ) -> Lowered {
        let (range, test) = (self.range(test), self.truth(test)?);
        let decision = self.draft(&test, DraftOp::Decide, &[], &range);
        let decision = self.hold(&decision);
        let is_open = self.draft(&decision, DraftOp::IsOpen, &[], &range);
        let save = |this: &mut Self| {
            let hold = |name: &&str| {
                let value = this.name(name, range.clone());
                this.hold(&format!("{is_open} and {value}"))
            };
            names.iter().map(hold).collect::<Vec<_>>()
        };
        let mut run_arm = |this: &mut Self, holds| {
            let enter = this.draft(&decision, DraftOp::EnterArm(holds), &[], &range);
            this.tag(format!("if {enter}"));
            arm(this, holds)?;
            this.tag("endif");
            let printed = this.draft(&decision, DraftOp::LeaveArm, &[], &range);
            Ok(this.hold(&printed))
        };

        let before = save(self);
        let then = run_arm(self, true)?;
        let after_then = save(self);
        self.tag(format!("if {is_open}"));
        names.iter().zip(&before).for_each(|(name, value)| self.set(name, value, range.clone()));
        self.tag("endif");
        let otherwise = run_arm(self, false)?;
        self.tag(format!("if {is_open}"));
        for (name, then) in names.iter().zip(after_then) {
            let otherwise = self.name(name, range.clone());
            let either = self.draft(&decision, DraftOp::Either, &[then, otherwise], &range);
            self.set(name, &either, range.clone());
        }
        self.run_with(&decision, Op::Draft(DraftOp::PrintArms), &[then, otherwise], range);
        self.tag("endif");
        Ok(())
    }

    pub(super) fn draft_choice(&mut self, it: &ast::IfExpr<'s>, range: Range<usize>) -> Lowered<String> {
        let (test, then) = (self.truth(&it.test_expr)?, self.value(&it.true_expr)?);
        let otherwise = match &it.false_expr {
            Some(other) => self.value(other)?,
            None => self.apply(NOTHING, Op::Blank, &[], range.clone()),
        };
        let sides = [self.side(true, &then, &range), self.side(false, &otherwise, &range)];
        let test = self.draft(&test, DraftOp::Fork, &[], &range);
        Ok(self.draft(&test, DraftOp::Merge, &sides, &range))
    }

    /// `left or right` if `truth`, and else `left and right`.
    pub(super) fn draft_chain(
        &mut self,
        expression: &Expr<'s>,
        truth: bool,
        only_truth: bool,
    ) -> Lowered<String> {
        let range = self.range(expression);
        let lower = |it| if only_truth { self.truth(it) } else { self.value(it) };
        let links = operands(expression).into_iter().map(lower).collect::<Lowered<Vec<_>>>()?;
        let right = self.side(!truth, &links[1], &range);
        let left = self.draft(&links[0], DraftOp::Fork, &[], &range);
        Ok(self.draft(&left, DraftOp::Chain { truth, only_truth }, &[right], &range))
    }

    fn side(&mut self, holds: bool, value: &str, range: &Range<usize>) -> String {
        format!("{} and {value}", self.draft(NOTHING, DraftOp::Side(holds), &[], range))
    }

    /// A loop over an unknown value has one turn, whose item is a hole.
    pub(super) fn draft_loop(&mut self, it: &ast::ForLoop<'s>) -> Lowered {
        let (range, source) = (self.range(&it.iter), self.value(&it.iter)?);
        let source = self.draft(&source, DraftOp::Iterable, &[], &range);
        let source = self.hold(&source);
        let items = self.draft(&source, DraftOp::EnterLoop(hole_for(&it.target)), &[], &range);
        let state = self.apply(&items, Op::BeginLoop, &[], range.clone());
        let state = self.hold(&state);
        if it.filter_expr.is_some() && Usage::of(&it.body).looks_ahead {
            self.each_item(it, &state, &[], |this, item| {
                this.filtered(it, |this| {
                    this.run_with(&state, Op::KeepItem, &[item.into()], range.clone());
                    Ok(())
                })
            })?;
            self.run(&state, Op::KeptItems, range.clone());
        }
        self.each_item(it, &state, &it.body, |this, item| {
            this.filtered(it, |this| {
                let turn = this.apply(&state, Op::Advance, &[item.into()], range.clone());
                let turn = this.draft(&source, DraftOp::LoopVariable, &[turn], &range);
                this.tag(format!("set {} = {turn}", this.local("loop")));
                this.scopes.last_mut().into_iter().for_each(|names| names.push("loop"));
                this.place.can_leave_loop = true;
                this.statements(&it.body)
            })
        })?;
        if !it.else_body.is_empty() {
            let never_ran = self.apply(&state, Op::NeverRan, &[], range.clone());
            let is_open = self.draft(&source, DraftOp::LoopElse, &[], &range);
            self.tag(format!("if {is_open} or {never_ran}"));
            self.nested(&it.else_body)?;
            self.tag("endif");
        }
        self.run(&source, Op::Draft(DraftOp::LeaveLoop(target_names(&it.target).join(", ").into())), range);
        Ok(())
    }

    fn filtered(&mut self, it: &ast::ForLoop<'s>, mut body: impl FnMut(&mut Self) -> Lowered) -> Lowered {
        match &it.filter_expr {
            Some(filter) => {
                self.both_arms(filter, &[], |this, holds| if holds { body(this) } else { Ok(()) })
            }
            None => body(self),
        }
    }

    /// A `break` or `continue` that may not be reached is only marked.
    pub(super) fn draft_loop_control(&mut self, tag: &str, range: Range<usize>) {
        let is_certain = self.draft(NOTHING, DraftOp::Leaves(tag.into()), &[], &range);
        for each in [&format!("if {is_certain}"), tag, "endif"] {
            self.tag(each);
        }
    }
}

fn hole_for(target: &Expr) -> Value {
    match target {
        Expr::Var(variable) => Draft::name(variable.id).marker(),
        _ => Value::tuple(operands(target).into_iter().map(hole_for)),
    }
}
