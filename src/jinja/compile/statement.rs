//! Lowers output, assignments, branches and macros.

use std::ops::Range;
use std::sync::Arc;

use minijinja::machinery::ast::{self, Expr, Spanned, Stmt};

use super::analysis::{self, Usage, target_names};
use super::{Form, Lowered, Lowering, NOTHING, offsets, syntax_error};
use crate::jinja::program::{Op, Signature};
use crate::value::Error;

impl<'s> Lowering<'s> {
    pub(super) fn statements(&mut self, statements: &[Stmt<'s>]) -> Lowered {
        let is_marked = self.dialect.marks_branches && matches!(self.form, Form::File | Form::Included);
        if let Some(first) = statements.first().filter(|_| is_marked) {
            let start = analysis::start(first);
            self.run(NOTHING, Op::Branch, start..start);
        }
        statements.iter().try_for_each(|each| self.statement(each))
    }

    fn statement(&mut self, statement: &Stmt<'s>) -> Lowered {
        match statement {
            Stmt::Template(it) => self.statements(&it.children)?,
            Stmt::EmitRaw(it) => self.text(offsets(it.span())),
            Stmt::EmitExpr(it) => {
                self.place.in_output = true;
                let value = self.value(&it.expr)?;
                self.place.in_output = false;
                self.run(&value, Op::Emit, self.range(&it.expr));
            }
            Stmt::IfCond(it) if self.drafts() => self.draft_branches(it)?,
            Stmt::IfCond(it) => self.branches(it)?,
            Stmt::ForLoop(it) if self.drafts() && !it.recursive => self.draft_loop(it)?,
            Stmt::ForLoop(it) => self.for_loop(statement, it)?,
            Stmt::Set(it) => {
                let value = self.value(&it.expr)?;
                self.assign(&it.target, &value);
            }
            Stmt::SetBlock(it) => {
                let value = self.captured(&it.body, it.filter.as_ref(), offsets(it.span()))?;
                self.assign(&it.target, &value);
            }
            Stmt::FilterBlock(it) => {
                let value = self.captured(&it.body, Some(&it.filter), offsets(it.filter_span))?;
                self.run(&value, Op::Emit, offsets(it.filter_span));
            }
            Stmt::WithBlock(it) => self.with(it)?,
            Stmt::AutoEscape(it) => {
                if !matches!(&it.enabled, Expr::Const(flag) if !flag.value.is_true()) {
                    return self.fail(Error::unsupported("turning autoescape on"), self.range(&it.enabled));
                }
                self.nested(&it.body)?;
            }
            Stmt::Macro(it) => {
                let value = self.define_macro(it)?;
                self.set(it.name, &value, offsets(it.span()));
            }
            Stmt::CallBlock(it) => {
                let caller = self.define_macro(&it.macro_decl)?;
                let value = self.call(&it.call, Some(caller))?;
                self.run(&value, Op::Emit, offsets(it.call_expr_span));
            }
            Stmt::Do(it) => {
                self.extension("do", self.dialect.do_tag, offsets(it.span()))?;
                let value = self.call(&it.call, None)?;
                self.run(&value, Op::Discard, offsets(it.span()));
            }
            Stmt::Break(it) => self.loop_control("break", offsets(it.span()))?,
            Stmt::Continue(it) => self.loop_control("continue", offsets(it.span()))?,
            Stmt::Include(it) => self.include(it)?,
            Stmt::Import(it) => {
                let module = self.import(&it.expr, offsets(it.span()))?;
                self.assign(&it.name, &module);
            }
            Stmt::FromImport(it) => self.import_names(it)?,
            Stmt::Extends(it) => {
                let name = self.value(&it.name)?;
                self.run(&name, Op::Extends, offsets(it.span()));
            }
            Stmt::Block(it) => self.block(it),
        }
        Ok(())
    }

    fn text(&mut self, mut range: Range<usize>) {
        // minijinja trims the newline after `{% raw %}`; Jinja keeps it.
        let syntax = &self.program.syntax;
        let follows_raw = (self.prepared.text[..range.start].strip_suffix('\n'))
            .and_then(|before| before.strip_suffix(&*syntax.block_end_string)?.trim_end().strip_suffix("raw"))
            .is_some_and(|before| {
                before.trim_end().trim_end_matches(['-', '+']).ends_with(&*syntax.block_start_string)
            });
        range.start -= usize::from(follows_raw);
        if !range.is_empty() {
            let text = self.prepared.text[range.clone()].replace('\n', syntax.newline_sequence);
            self.run(NOTHING, Op::Text(text.into()), range);
        }
    }

    fn extension(&self, tag: &str, enabled: bool, range: Range<usize>) -> Lowered {
        if enabled {
            return Ok(());
        }
        let extension = if tag == "do" { "do" } else { "loopcontrols" };
        let help = format!("ansible.cfg enables it with `jinja2_extensions = jinja2.ext.{extension}`");
        self.fail(syntax_error(&format!("unknown tag '{tag}'")).help(help), range)
    }

    fn loop_control(&mut self, tag: &str, range: Range<usize>) -> Lowered {
        self.extension(tag, self.dialect.loop_controls, range.clone())?;
        if !self.place.can_leave_loop {
            return self.fail(Error::unsupported(format_args!("'{tag}' inside a nested block")), range);
        }
        if self.drafts() {
            self.draft_loop_control(tag, range)
        } else {
            self.tag(tag)
        }
        Ok(())
    }

    pub(super) fn assign(&mut self, target: &Expr<'s>, value: &str) {
        let range = self.range(target);
        match target {
            Expr::Var(variable) => self.set(variable.id, value, range),
            Expr::GetAttr(attribute) => {
                let name = analysis::root_name(&attribute.expr).unwrap_or_default();
                let namespace = self.name(name, range.clone());
                self.run_with(value, Op::SetAttribute(attribute.name.into()), &[namespace], range);
            }
            _ => {
                let targets = analysis::operands(target);
                let items = self.apply(value, Op::Unpack(targets.len()), &[], range);
                let items = self.hold(&items);
                for (index, target) in targets.into_iter().enumerate() {
                    self.assign(target, &format!("{items}[{index}]"));
                }
            }
        }
    }

    pub(super) fn set(&mut self, name: &str, value: &str, range: Range<usize>) {
        let is_exported = self.exports && self.scopes.len() == 1;
        let value =
            if is_exported { self.apply(value, Op::Export(name.into()), &[], range) } else { value.into() };
        self.tag(format!("set {} = {value}", self.local(name)));
    }

    /// Statements in a scope of their own.
    pub(super) fn nested(&mut self, body: &[Stmt<'s>]) -> Lowered {
        self.tag("with");
        self.scope(Vec::new(), body, |this| this.statements(body))?;
        self.tag("endwith");
        Ok(())
    }

    fn captured(
        &mut self,
        body: &[Stmt<'s>],
        filter: Option<&Expr<'s>>,
        range: Range<usize>,
    ) -> Lowered<String> {
        self.run(NOTHING, Op::BeginCapture, range.clone());
        self.nested(body)?;
        let value = self.apply(NOTHING, Op::EndCapture, &[], range);
        filter.map_or(Ok(value.clone()), |filter| self.filter(filter, &value))
    }

    /// Every value is computed before any of the names is bound.
    fn with(&mut self, with: &ast::WithBlock<'s>) -> Lowered {
        let mut values = Vec::new();
        for (_, value) in &with.assignments {
            let value = self.value(value)?;
            values.push(self.hold(&value));
        }
        self.tag("with");
        let bound = with.assignments.iter().flat_map(|(target, _)| target_names(target)).collect();
        self.scope(bound, &with.body, |this| {
            with.assignments.iter().zip(&values).for_each(|((target, _), value)| this.assign(target, value));
            this.statements(&with.body)
        })?;
        self.tag("endwith");
        Ok(())
    }

    fn branches(&mut self, first: &Spanned<ast::IfCond<'s>>) -> Lowered {
        let outer = std::mem::replace(&mut self.place.in_branch, true);
        let mut usage = Usage::of(&first.true_body);
        first.false_body.iter().for_each(|each| usage.statement(each));
        let (mut branch, mut keyword) = (first, "if");
        loop {
            let test = self.test(&branch.expr)?;
            self.tag(format!("{keyword} {test}"));
            self.statements(&branch.true_body)?;
            let [Stmt::IfCond(next)] = &branch.false_body[..] else { break };
            let undecided = self.apply(NOTHING, Op::IsUndecided, &[], self.range(&branch.expr));
            self.tag(format!("elif {undecided}"));
            (branch, keyword) = (next, "elif");
        }
        let range = self.range(&first.expr);
        let undecided = self.apply(NOTHING, Op::IsUndecided, &[], range.clone());
        if !branch.false_body.is_empty() {
            self.tag(format!("elif not {undecided}"));
            self.statements(&branch.false_body)?;
        }
        self.tag("endif");
        self.tag(format!("if {undecided}"));
        let names = [&first.true_body, &first.false_body].map(|body| analysis::assigned(body).into_keys());
        self.skip_undecided(&usage, names.into_iter().flatten(), range);
        self.tag("endif");
        self.place.in_branch = outer;
        Ok(())
    }

    /// Stands in for statements that an unknown value guards: what they print or set is unknown too.
    /// Going on past them lets one run find the undefined variables and other inputs that follow.
    pub(super) fn skip_undecided(
        &mut self,
        usage: &Usage,
        names: impl Iterator<Item = &'s str>,
        range: Range<usize>,
    ) {
        let unknown = self.apply(NOTHING, Op::Undecided, &[], range.clone());
        if self.has_effects(usage) {
            return self.run(&unknown, Op::Abandon, range);
        }
        let unknown = self.hold(&unknown);
        names.for_each(|name| self.set(name, &unknown, range.clone()));
        if usage.prints {
            self.run(&unknown, Op::Emit, range);
        }
    }

    /// Whether it may do more than print and set names.
    pub(super) fn has_effects(&self, usage: &Usage) -> bool {
        let calls_macro = usage.called.iter().any(|name| self.is_local(name));
        usage.calls_mutator
            || !usage.changed.is_empty()
            || usage.reaches_out
            || usage.leaves_loop
            || calls_macro
    }

    /// The VM's macro gets its arguments already bound as Jinja would, with none for a missing one.
    fn define_macro(&mut self, definition: &Spanned<ast::Macro<'s>>) -> Lowered<String> {
        let range = offsets(definition.span());
        let parameters: Vec<_> = definition.args.iter().flat_map(target_names).collect();
        let used = Usage::of(&definition.body).names;
        let mut specials = vec!["caller", "kwargs", "varargs"];
        specials.retain(|name| used.contains(name) && !parameters.contains(name));
        let names = [&parameters[..], &specials].concat();
        let function = self.function(names.clone(), &definition.body, |this| {
            let with_defaults = parameters.iter().rev().zip(definition.defaults.iter().rev()).rev();
            for (name, default) in with_defaults {
                let (local, default) = (this.local(name), this.value(default)?);
                this.tag(format!("set {local} = {local} or {default}"));
            }
            this.statements(&definition.body)
        })?;
        let parameters = parameters.into_iter().map(Arc::from).collect();
        let signature = Signature { name: definition.name.into(), parameters, specials };
        Ok(self.apply(&function, Op::Macro(Arc::new(signature)), &[], range))
    }

    /// Defines a macro of the VM, and names it.
    pub(super) fn function(
        &mut self,
        parameters: Vec<&'s str>,
        body: &[Stmt<'s>],
        lower: impl FnOnce(&mut Self) -> Lowered,
    ) -> Lowered<String> {
        let name = self.temporary();
        let locals: Vec<_> = parameters.iter().map(|each| self.local(each)).collect();
        self.tag(format!("macro {name}({})", locals.join(",")));
        // minijinja does not enclose a name that the macro sets too, unless a read of it comes first.
        let enclosed: Vec<_> = self.scopes.iter().flatten().map(|each| self.local(each)).collect();
        self.tag(format!("if false and [{}]", enclosed.join(",")));
        self.tag("endif");
        self.scope(parameters, body, lower)?;
        self.tag("endmacro");
        Ok(name)
    }
}
