//! Makes our syntax tree from what minijinja's parser reads.

mod analysis;
mod expression;
mod line_statements;
mod literal;
mod loops;
mod prepare;
mod sharing;
mod statement;
mod templates;

use std::ops::Range;
use std::sync::Arc;

pub use literal::decode_escapes;
use minijinja::machinery::{self, ast};

use self::analysis::Usage;
use self::prepare::Prepared;
use super::tree::{
    Block, Body, Expr, Form, Initial, LocatedError, Op, Scope, Slot, Statement, Template, Variable,
};
use super::{Dialect, Syntax};
use crate::diagnostic::{Code, Diagnostic};
use crate::input::ansible_version::Behaviour;
use crate::value::Error;

type Parsed<T = ()> = Result<T, LocatedError>;

pub fn parse(text: &Arc<str>, form: Form, syntax: &Syntax, dialect: Dialect) -> Parsed<Template> {
    let first_line = |error| LocatedError(error, 0..text.find('\n').unwrap_or(text.len()));
    let (syntax, header) = match form {
        Form::Inline | Form::File => syntax
            .with_header(text, dialect.behaviours.has(Behaviour::TruthyHeaderSwitches))
            .map_err(first_line)?,
        _ => (syntax.clone(), 0),
    };
    let rewritten = line_statements::as_tags(text, header, &syntax).map_err(first_line)?.map(Arc::from);
    let text = rewritten.as_ref().unwrap_or(text);
    let is_expression = matches!(form, Form::Expression | Form::Condition);
    let prepared = Prepared::new(text, header, &syntax, is_expression).map_err(first_line)?;
    let misread = |error: minijinja::Error| {
        let detail = error.detail().unwrap_or("it cannot be read");
        let fault = if detail.contains("recursion") {
            Error::limit("the nesting of a template", "about 70 levels")
        } else {
            syntax_error(detail)
        };
        LocatedError(fault, prepared.original(error.range().unwrap_or_default()))
    };
    let mut builder = Builder {
        prepared: &prepared,
        syntax: &syntax,
        form,
        dialect,
        whole: Usage::default(),
        mutates: false,
        scopes: Vec::new(),
        within: Within::default(),
        blocks: Vec::new(),
        branches: Vec::new(),
        extents: Vec::new(),
        fault: None,
    };
    let top = if is_expression {
        builder.lone_expression(&machinery::parse_expr(&prepared.masked).map_err(misread)?)
    } else {
        builder.template(&machinery::parse(&prepared.masked, "", prepared.config.clone()).map_err(misread)?)
    };
    let Builder { blocks, branches, extents, mutates, fault, .. } = builder;
    match top {
        Ok(top) => {
            Ok(Template { text: text.clone(), syntax, top, blocks, branches, extents, mutates, fault })
        }
        Err(later) => Err(fault.unwrap_or(later)),
    }
}

fn syntax_error(detail: &str) -> Error {
    Diagnostic::error(Code::TemplateSyntax, format!("syntax error in a template: {detail}")).into()
}

/// What the code being read is inside of.
#[derive(Clone, Copy, Default)]
struct Within {
    /// An `if` of this scope, where Jinja lets an unknown filter pass until it is reached.
    branch: bool,
    any_loop: bool,
    /// A loop that `break` can leave.
    open_loop: bool,
    /// `{{ }}`.
    output: bool,
}

struct Builder<'s> {
    prepared: &'s Prepared,
    syntax: &'s Syntax,
    form: Form,
    dialect: Dialect,
    whole: Usage<'s>,
    mutates: bool,
    /// The names that each enclosing scope may set.
    scopes: Vec<Vec<&'s str>>,
    within: Within,
    blocks: Vec<Block>,
    branches: Vec<usize>,
    extents: Vec<std::ops::Range<usize>>,
    fault: Option<LocatedError>,
}

impl<'s> Builder<'s> {
    fn lone_expression(&mut self, expression: &ast::Expr<'s>) -> Parsed<Scope> {
        self.whole = Usage::of_expression(expression);
        self.mutates = self.whole.needs_mutable_values();
        let value =
            if self.form == Form::Condition { self.truth(expression)? } else { self.value(expression)? };
        let statements = vec![Statement::Print(value, self.range(expression))];
        Ok(Scope { locals: Vec::new(), body: Body { statements, start: None } })
    }

    fn template(&mut self, template: &ast::Stmt<'s>) -> Parsed<Scope> {
        let statements = analysis::bodies(template).pop().unwrap_or_default();
        self.whole = Usage::of(statements);
        // YAML has an anchor for a list that was set once and used twice, and only changeable values tell that.
        let shows_identity =
            self.dialect.has(Behaviour::UnwrappedContainers) && self.whole.writes_yaml && self.whole.sets;
        self.mutates = self.whole.needs_mutable_values() || shows_identity;
        self.scope(statements)
    }

    fn variable(&self, name: &str) -> Variable {
        let is_exported = self.scopes.len() == 1 && (self.whole.inherits || self.form == Form::Included);
        Variable { name: name.into(), slot: self.slot(name), is_exported }
    }

    fn slot(&self, name: &str) -> Option<Slot> {
        let scopes = self.scopes.iter().rev().filter(|names| !names.is_empty());
        scopes
            .enumerate()
            .find_map(|(hops, names)| Some(Slot { hops, index: names.iter().rposition(|it| *it == name)? }))
    }

    fn is_local(&self, name: &str) -> bool {
        self.slot(name).is_some()
    }

    fn scope(&mut self, body: &[ast::Stmt<'s>]) -> Parsed<Scope> {
        Ok(self.scope_with(Vec::new(), body, |_| Ok(()))?.0)
    }

    /// A scope that holds `bound` and whatever `body` sets. `head` reads what comes before the body in it.
    fn scope_with<T>(
        &mut self,
        mut bound: Vec<&'s str>,
        body: &[ast::Stmt<'s>],
        head: impl FnOnce(&mut Self) -> Parsed<T>,
    ) -> Parsed<(Scope, T)> {
        let (mut locals, mut assigned) = (vec![Initial::Unset; bound.len()], analysis::assigned(body));
        assigned.retain(|name, _| !bound.contains(name));
        for (name, is_hidden) in assigned {
            let unset = if is_hidden { Initial::Hidden } else { Initial::Unset };
            locals.push(self.slot(name).map_or(unset, Initial::Outer));
            bound.push(name);
        }
        self.scopes.push(bound);
        let outer = self.within;
        self.within.branch = false;
        let (head, body) = (head(self)?, self.body(body)?);
        self.within = outer;
        self.scopes.pop();
        Ok((Scope { locals, body }, head))
    }

    fn fail<T>(&self, error: Error, range: Range<usize>) -> Parsed<T> {
        Err(LocatedError(error, range))
    }

    /// Notes a fault that a draft can get past.
    fn fail_unless_drafted(&mut self, error: Error, range: Range<usize>) {
        self.fault.get_or_insert(LocatedError(error, range));
    }

    fn leaf(&self, op: Op, expression: &ast::Expr) -> Expr {
        Expr::new(op, Vec::new(), self.range(expression))
    }

    fn located(&self, span: machinery::Span) -> Range<usize> {
        self.prepared.original(offsets(span))
    }

    /// From the expression's leftmost operand: minijinja starts most spans at the operator.
    fn range(&self, expression: &ast::Expr) -> Range<usize> {
        self.prepared.original(analysis::leftmost(expression)..offsets(expression.span()).end)
    }
}

/// In the prepared text.
fn offsets(span: machinery::Span) -> Range<usize> {
    span.start_offset as usize..span.end_offset as usize
}
