//! Lowers what joins templates: include, import, extends and blocks.

use std::ops::Range;
use std::sync::Arc;

use minijinja::machinery::ast::{self, Expr, Spanned, Stmt};

use super::analysis::{bodies, target_names};
use super::{Form, Lowered, Lowering, NOTHING, offsets};
use crate::jinja::program::Op;

impl<'s> Lowering<'s> {
    pub(super) fn template(&mut self, statements: &[Stmt<'s>]) -> Lowered {
        self.tag("with");
        let extends = self.define_blocks(statements)?;
        self.scope(Vec::new(), statements, |this| this.statements(statements))?;
        self.tag("endwith");
        if let Some(range) = extends {
            let parent = self.apply(NOTHING, Op::EnterParent, &[], range.clone());
            self.run_template(&parent);
        }
        // Site numbers mean nothing outside their own template, so it is the included one that hands back.
        if self.form == Form::Included {
            self.run(NOTHING, Op::Leave, 0..0);
        }
        Ok(())
    }

    /// Blocks are defined before anything runs, and see no locals. The result is the `extends`, if any.
    fn define_blocks(&mut self, statements: &[Stmt<'s>]) -> Lowered<Option<Range<usize>>> {
        let mut extends = None;
        for statement in statements {
            match statement {
                Stmt::Extends(it) => extends = Some(offsets(it.span())),
                Stmt::Block(block) => {
                    // An extra scope keeps the block's own names from being exported.
                    self.scopes.push(Vec::new());
                    let function =
                        self.function(vec!["super"], &block.body, |this| this.statements(&block.body))?;
                    self.scopes.pop();
                    let op = Op::DefineBlock { name: block.name.into(), required: block.required };
                    self.run(&function, op, offsets(block.span()));
                }
                _ => {}
            }
            for body in bodies(statement) {
                extends = self.define_blocks(body)?.or(extends);
            }
        }
        Ok(extends)
    }

    pub(super) fn block(&mut self, block: &Spanned<ast::Block<'s>>) {
        let range = offsets(block.span());
        let opening = self.prepared.text[range.clone()].split(&*self.program.syntax.block_end_string).next();
        let is_scoped =
            opening.is_some_and(|tag| tag.split_whitespace().skip(2).any(|it| it.starts_with("scoped")));
        let (locals, values) = if is_scoped { self.locals() } else { Default::default() };
        self.run_with(NOTHING, Op::Block { name: block.name.into(), locals }, &values, range);
    }

    pub(super) fn include(&mut self, include: &Spanned<ast::Include<'s>>) -> Lowered {
        let range = offsets(include.span());
        let with_context = self.context_marker(&include.name, &range).unwrap_or(true);
        let name = self.enter(&include.name, with_context, include.ignore_missing, range)?;
        self.run_template(&name);
        Ok(())
    }

    pub(super) fn import(&mut self, name: &Expr<'s>, range: Range<usize>) -> Lowered<String> {
        let with_context = self.context_marker(name, &range).unwrap_or(false);
        self.run(NOTHING, Op::BeginCapture, range.clone());
        let name = self.enter(name, with_context, false, range.clone())?;
        self.tag(format!("include {name}"));
        Ok(self.apply(NOTHING, Op::Module, &[], range))
    }

    pub(super) fn import_names(&mut self, import: &Spanned<ast::FromImport<'s>>) -> Lowered {
        let module = self.import(&import.expr, offsets(import.span()))?;
        let module = self.hold(&module);
        for (name, alias) in &import.names {
            let key = target_names(name).concat().into();
            let value = self.apply(&module, Op::Attribute(key, Vec::new()), &[], self.range(name));
            self.assign(alias.as_ref().unwrap_or(name), &value);
        }
        Ok(())
    }

    fn enter(
        &mut self,
        name: &Expr<'s>,
        with_context: bool,
        ignore_missing: bool,
        range: Range<usize>,
    ) -> Lowered<String> {
        let name = self.value(name)?;
        let (locals, values) = if with_context { self.locals() } else { Default::default() };
        Ok(self.apply(&name, Op::Enter { locals, with_context, ignore_missing }, &values, range))
    }

    fn run_template(&mut self, name: &str) {
        let name = self.hold(name);
        self.tag(format!("if {name}"));
        self.tag(format!("include {name}"));
        self.tag("endif");
    }

    /// minijinja's parser accepts `with context` and forgets it.
    fn context_marker(&self, name: &Expr<'s>, statement: &Range<usize>) -> Option<bool> {
        let mut words =
            self.prepared.text.get(offsets(name.span()).end..statement.end)?.split_whitespace().rev();
        match (words.next()?, words.next()?) {
            ("context", "with") => Some(true),
            ("context", "without") => Some(false),
            _ => None,
        }
    }

    /// The names in scope, and the VM's variables that hold them.
    fn locals(&self) -> (Vec<Arc<str>>, Vec<String>) {
        let names: indexmap::IndexSet<_> = self.scopes.iter().flatten().collect();
        names.into_iter().map(|name| (Arc::from(*name), self.local(name))).unzip()
    }
}
