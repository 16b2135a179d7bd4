//! Runs statements.

use std::ops::Range;

use super::{Descent, Flow, Interpreter};
use crate::jinja::tree::{Arm, Body, Effects, Expr, Scope, Statement, Target, Variable};
use crate::value::{Error, Result, budget};

impl Interpreter<'_> {
    pub(super) fn run_scope(&mut self, scope: &Scope) -> Result<Flow> {
        self.scoped(&scope.locals, |this| this.run_body(&scope.body))
    }

    pub(super) fn run_body(&mut self, body: &Body) -> Result<Flow> {
        let _descent = Descent::begin()?;
        self.observe_body(body);
        for statement in &body.statements {
            match self.run_statement(statement)? {
                Flow::Next => {}
                leaving => return Ok(leaving),
            }
        }
        Ok(Flow::Next)
    }

    fn run_statement(&mut self, statement: &Statement) -> Result<Flow> {
        match statement {
            Statement::Text(text, range) => self.at(range, |this| {
                budget::spend(8)?;
                this.observe_output(text, range, true);
                this.output.push(this.literal(text))
            })?,
            Statement::Print(value, range) => {
                let value = self.evaluate(value)?;
                self.print(value, range)?;
            }
            Statement::Do(call) => _ = self.evaluate(call)?,
            Statement::Set(target, value) => self.run_set(target, value)?,
            Statement::If(arms, _) if self.drafts() => return self.draft_arms(arms),
            Statement::If(arms, effects) => return self.run_arms(arms, *effects),
            Statement::For(it) => return self.run_for(it),
            Statement::Break => return self.leave_loop(Flow::Break, "break"),
            Statement::Continue => return self.leave_loop(Flow::Continue, "continue"),
            Statement::With(assignments, scope) => return self.run_with(assignments, scope),
            Statement::Capture(scope, range, then) => return self.capture(scope, range, then),
            Statement::Include(inclusion) => {
                let names = self.evaluate(&inclusion.name)?;
                self.include(inclusion, &names)?;
            }
            Statement::Import(inclusion, assignments) => {
                self.given = self.import(inclusion)?;
                assignments.iter().try_for_each(|(target, value)| self.run_set(target, value))?;
            }
            Statement::Extends(name, range) => {
                let name = self.evaluate(name)?;
                self.at(range, |this| this.extend(&name))?;
            }
            Statement::Block(name, locals, range) => {
                self.at(range, |this| this.run_block(name, locals, range))?
            }
        }
        Ok(Flow::Next)
    }

    fn run_set(&mut self, target: &Target, value: &Expr) -> Result<()> {
        let value = self.evaluate(value)?;
        self.assign(target, value)
    }

    fn run_arms(&mut self, arms: &[Arm], effects: Effects) -> Result<Flow> {
        for arm in arms {
            match arm.test.as_ref().map_or(Ok(Ok(true)), |test| self.test(test))? {
                Ok(true) => return self.run_body(&arm.body),
                Ok(false) => {}
                Err(unknown) => {
                    let range = arms[0].test.as_ref().map_or(0..0, |test| test.range.clone());
                    return self.skip_undecided(
                        unknown,
                        effects,
                        arms.iter().flat_map(|arm| &arm.sets),
                        &range,
                    );
                }
            }
        }
        Ok(Flow::Next)
    }

    /// Stands in for statements that an unknown value guards: what they print or set is unknown too.
    /// Going on past them lets one run find the undefined variables and other inputs that follow.
    pub(super) fn skip_undecided<'v>(
        &mut self,
        unknown: Error,
        effects: Effects,
        names: impl IntoIterator<Item = &'v Variable>,
        range: &Range<usize>,
    ) -> Result<Flow> {
        if effects == Effects::Any {
            return Err(self.located(unknown, range));
        }
        names.into_iter().for_each(|name| self.set(name, unknown.clone().into()));
        if effects == Effects::Print {
            self.print(unknown.into(), range)?;
            // Nobody knows whether what it prints ends its line.
            self.joins = Default::default();
        }
        Ok(Flow::Next)
    }

    /// Every value is computed before any of the names is bound.
    fn run_with(&mut self, assignments: &[(Target, Expr)], scope: &Scope) -> Result<Flow> {
        let values = assignments.iter().map(|(_, value)| self.evaluate(value)).collect::<Result<Vec<_>>>()?;
        self.scoped(&scope.locals, |this| {
            assignments.iter().zip(values).try_for_each(|((target, _), value)| this.assign(target, value))?;
            this.run_body(&scope.body)
        })
    }

    fn capture(&mut self, scope: &Scope, range: &Range<usize>, then: &Statement) -> Result<Flow> {
        let start = self.output.len();
        let flow = self.run_scope(scope)?;
        if flow != Flow::Next {
            self.output.take(start);
            return Ok(flow);
        }
        let printed = self.at(range, |this| this.captured(start, None))?;
        self.given = self.placed(printed, range);
        self.run_statement(then)
    }
}
