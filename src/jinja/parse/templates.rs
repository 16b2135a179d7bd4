//! Reads what joins templates: include, import and blocks.

use std::sync::Arc;

use minijinja::machinery::Span;
use minijinja::machinery::ast::{self, Spanned};

use super::analysis::target_names;
use super::{Builder, Parsed, Within, offsets};
use crate::jinja::tree::{Block, Expr, Inclusion, Macro, Op, Statement, Variable};

impl<'s> Builder<'s> {
    pub(super) fn block(&mut self, block: &Spanned<ast::Block<'s>>) -> Parsed<Statement> {
        // It sees none of the locals around it. The empty scope keeps its own from being exported.
        let outer = (std::mem::replace(&mut self.scopes, vec![Vec::new()]), self.within);
        self.within = Within::default();
        let (scope, ()) = self.scope_with(vec!["super"], &block.body, |_| Ok(()))?;
        (self.scopes, self.within) = outer;
        let (name, parameters) = (Arc::<str>::from(block.name), vec!["super".into()]);
        let code =
            Macro { name: name.clone(), parameters, defaults: Vec::new(), specials: Vec::new(), scope };
        self.blocks.push(Block { code: Arc::new(code), is_required: block.required });

        let opening = self.prepared.text[offsets(block.span())].split(&*self.syntax.block_end_string).next();
        let is_scoped =
            opening.is_some_and(|tag| tag.split_whitespace().skip(2).any(|it| it.starts_with("scoped")));
        Ok(Statement::Block(
            name,
            if is_scoped { self.locals() } else { Vec::new() },
            self.located(block.span()),
        ))
    }

    pub(super) fn import_names(&mut self, import: &Spanned<ast::FromImport<'s>>) -> Parsed<Statement> {
        let inclusion = self.inclusion(&import.expr, import.span(), false)?;
        let assignment = |(name, alias): &(ast::Expr<'s>, Option<ast::Expr<'s>>)| {
            let op = Op::Attribute(target_names(name).concat().into(), Vec::new());
            let member = Expr::new(op, vec![self.leaf(Op::Given, name)], self.range(name));
            (self.target(alias.as_ref().unwrap_or(name)), member)
        };
        Ok(Statement::Import(inclusion, import.names.iter().map(assignment).collect()))
    }

    pub(super) fn inclusion(
        &mut self,
        name: &ast::Expr<'s>,
        tag: Span,
        usually_sees: bool,
    ) -> Parsed<Inclusion> {
        // minijinja's parser accepts `with context` and forgets it.
        let rest = self.prepared.text.get(offsets(name.span()).end..offsets(tag).end).unwrap_or_default();
        let sees = match rest.split_whitespace().collect::<Vec<_>>()[..] {
            [.., "with", "context"] => true,
            [.., "without", "context"] => false,
            _ => usually_sees,
        };
        let locals = sees.then(|| self.locals());
        Ok(Inclusion { name: self.value(name)?, locals, ignore_missing: false, range: self.located(tag) })
    }

    fn locals(&self) -> Vec<Variable> {
        let names: indexmap::IndexSet<_> = self.scopes.iter().flatten().collect();
        names.into_iter().map(|name| self.variable(name)).collect()
    }
}
