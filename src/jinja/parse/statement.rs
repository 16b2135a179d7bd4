//! Reads output, assignments, branches and macros.

use std::ops::Range;
use std::sync::Arc;

use minijinja::machinery::ast::{self, Spanned, Stmt};

use super::analysis::{self, Usage, target_names};
use super::{Builder, Parsed, offsets, syntax_error};
use crate::jinja::tree::{Arm, Body, Effects, Expr, Form, Inclusion, Macro, Op, Statement, Target};
use crate::value::Error;

impl<'s> Builder<'s> {
    pub(super) fn body(&mut self, written: &[Stmt<'s>]) -> Parsed<Body> {
        let first = written.first().filter(|_| matches!(self.form, Form::File | Form::Included));
        let start = first.map(|first| self.located(analysis::span(first)).start);
        let end = written.last().map(|last| self.located(analysis::span(last)).end);
        self.branches.extend(start);
        self.extents.extend(start.zip(end).map(|(start, end)| start..end));
        let mut statements = Vec::with_capacity(written.len());
        for statement in written {
            statements.extend(self.statement(statement)?);
        }
        Ok(Body { statements, start })
    }

    fn statement(&mut self, statement: &Stmt<'s>) -> Parsed<Option<Statement>> {
        let range = self.located(analysis::span(statement));
        Ok(Some(match statement {
            Stmt::Template(it) => Statement::With(Vec::new(), self.scope(&it.children)?),
            Stmt::EmitRaw(it) => return Ok(self.text(offsets(it.span()))),
            Stmt::EmitExpr(it) => {
                self.within.output = true;
                let value = self.value(&it.expr)?;
                self.within.output = false;
                Statement::Print(value, self.range(&it.expr))
            }
            Stmt::IfCond(it) => self.branches(statement, it)?,
            Stmt::ForLoop(it) => Statement::For(Arc::new(self.for_loop(statement, it)?)),
            Stmt::Set(it) => Statement::Set(self.target(&it.target), self.value(&it.expr)?),
            Stmt::SetBlock(it) => {
                let (scope, value) = (self.scope(&it.body)?, self.value_or(&it.filter, Op::Given, &range)?);
                Statement::Capture(scope, range, Box::new(Statement::Set(self.target(&it.target), value)))
            }
            Stmt::FilterBlock(it) => {
                let (scope, range) = (self.scope(&it.body)?, self.located(it.filter_span));
                Statement::Capture(
                    scope,
                    range.clone(),
                    Box::new(Statement::Print(self.value(&it.filter)?, range)),
                )
            }
            Stmt::WithBlock(it) => self.with(it)?,
            Stmt::AutoEscape(it) => {
                if !matches!(&it.enabled, ast::Expr::Const(flag) if !flag.value.is_true()) {
                    return self.fail(Error::unsupported("turning autoescape on"), self.range(&it.enabled));
                }
                Statement::With(Vec::new(), self.scope(&it.body)?)
            }
            Stmt::Macro(it) => Statement::Set(Target::Name(self.variable(it.name)), self.define_macro(it)?),
            Stmt::CallBlock(it) => {
                let caller = self.define_macro(&it.macro_decl)?;
                Statement::Print(self.call(&it.call, Some(caller))?, self.located(it.call_expr_span))
            }
            Stmt::Do(it) => {
                self.extension("do", self.dialect.do_tag, range)?;
                Statement::Do(self.call(&it.call, None)?)
            }
            Stmt::Break(_) => self.loop_control("break", range).map(|()| Statement::Break)?,
            Stmt::Continue(_) => self.loop_control("continue", range).map(|()| Statement::Continue)?,
            Stmt::Include(it) => {
                let inclusion = self.inclusion(&it.name, it.span(), true)?;
                Statement::Include(Inclusion { ignore_missing: it.ignore_missing, ..inclusion })
            }
            Stmt::Import(it) => {
                let module = (self.target(&it.name), self.leaf(Op::Given, &it.name));
                Statement::Import(self.inclusion(&it.expr, it.span(), false)?, vec![module])
            }
            Stmt::FromImport(it) => self.import_names(it)?,
            Stmt::Extends(it) => Statement::Extends(self.value(&it.name)?, range),
            Stmt::Block(it) => self.block(it)?,
        }))
    }

    fn text(&self, mut range: Range<usize>) -> Option<Statement> {
        // minijinja trims the newline after `{% raw %}`; Jinja keeps it.
        let syntax = self.syntax;
        let follows_raw = (self.prepared.text[..range.start].strip_suffix('\n'))
            .and_then(|before| before.strip_suffix(&*syntax.block_end_string)?.trim_end().strip_suffix("raw"))
            .is_some_and(|before| {
                before.trim_end().trim_end_matches(['-', '+']).ends_with(&*syntax.block_start_string)
            });
        range.start -= usize::from(follows_raw);
        let text = self.prepared.text.get(range.clone()).filter(|text| !text.is_empty())?;
        Some(Statement::Text(
            text.replace('\n', syntax.newline_sequence).into(),
            self.prepared.original(range),
        ))
    }

    fn extension(&self, tag: &str, enabled: bool, range: Range<usize>) -> Parsed {
        if enabled {
            return Ok(());
        }
        let extension = if tag == "do" { "do" } else { "loopcontrols" };
        let help = format!("ansible.cfg enables it with `jinja2_extensions = jinja2.ext.{extension}`");
        self.fail(syntax_error(&format!("unknown tag '{tag}'")).help(help), range)
    }

    fn loop_control(&self, tag: &str, range: Range<usize>) -> Parsed {
        self.extension(tag, self.dialect.loop_controls, range.clone())?;
        if !self.within.open_loop {
            return self.fail(syntax_error(&format!("'{tag}' must be placed inside a loop")), range);
        }
        Ok(())
    }

    pub(super) fn target(&self, target: &ast::Expr<'s>) -> Target {
        match target {
            ast::Expr::Var(variable) => Target::Name(self.variable(variable.id)),
            ast::Expr::GetAttr(attribute) => {
                let namespace = self.variable(analysis::root_name(&attribute.expr).unwrap_or_default());
                Target::Attribute(self.leaf(Op::Name(namespace), target), attribute.name.into())
            }
            _ => Target::Unpack(
                analysis::operands(target).into_iter().map(|each| self.target(each)).collect(),
                self.range(target),
            ),
        }
    }

    /// Every value is computed before any of the names is bound.
    fn with(&mut self, with: &ast::WithBlock<'s>) -> Parsed<Statement> {
        let values =
            with.assignments.iter().map(|(_, value)| self.value(value)).collect::<Parsed<Vec<_>>>()?;
        let targets = || with.assignments.iter().map(|(target, _)| target);
        let (scope, assignments) =
            self.scope_with(targets().flat_map(target_names).collect(), &with.body, |this| {
                Ok(targets().map(|target| this.target(target)).zip(values).collect())
            })?;
        Ok(Statement::With(assignments, scope))
    }

    fn branches(&mut self, whole: &Stmt<'s>, mut branch: &Spanned<ast::IfCond<'s>>) -> Parsed<Statement> {
        let outer = std::mem::replace(&mut self.within.branch, true);
        let mut usage = Usage::default();
        analysis::bodies(whole).into_iter().flatten().for_each(|each| usage.statement(each));
        let mut arms = Vec::new();
        loop {
            let test = self.truth(&branch.expr)?;
            arms.push(self.arm(Some(test), &branch.true_body)?);
            let [Stmt::IfCond(next)] = &branch.false_body[..] else { break };
            branch = next;
        }
        if !branch.false_body.is_empty() {
            arms.push(self.arm(None, &branch.false_body)?);
        }
        self.within.branch = outer;
        Ok(Statement::If(arms, self.effects(&usage)))
    }

    fn arm(&mut self, test: Option<Expr>, body: &[Stmt<'s>]) -> Parsed<Arm> {
        let sets = analysis::assigned(body).into_keys().map(|name| self.variable(name)).collect();
        Ok(Arm { test, body: self.body(body)?, sets })
    }

    pub(super) fn effects(&self, usage: &Usage) -> Effects {
        let calls_macro = usage.called.iter().any(|name| self.is_local(name));
        if usage.calls_mutator
            || !usage.changed.is_empty()
            || usage.reaches_out
            || usage.leaves_loop
            || calls_macro
        {
            return Effects::Any;
        }
        if usage.prints { Effects::Print } else { Effects::SetNames }
    }

    fn define_macro(&mut self, definition: &Spanned<ast::Macro<'s>>) -> Parsed<Expr> {
        let parameters: Vec<_> = definition.args.iter().flat_map(target_names).collect();
        let used = Usage::of(&definition.body).names;
        let mut specials = vec!["caller", "kwargs", "varargs"];
        specials.retain(|name| used.contains_key(name) && !parameters.contains(name));
        let (scope, defaults) =
            self.scope_with([&parameters[..], &specials].concat(), &definition.body, |this| {
                this.within.open_loop = false;
                definition.defaults.iter().map(|default| this.value(default)).collect()
            })?;
        let parameters = parameters.into_iter().map(Arc::from).collect();
        let code = Macro { name: definition.name.into(), parameters, defaults, specials, scope };
        Ok(Expr::new(Op::Macro(Arc::new(code)), Vec::new(), self.located(definition.span())))
    }
}
