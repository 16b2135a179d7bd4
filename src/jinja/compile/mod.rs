//! Lowering: from a template to the source that minijinja's VM runs. See [`super::program`].

mod analysis;
mod draft;
mod expression;
mod line_statements;
mod literal;
mod loops;
mod prepare;
mod sharing;
mod statement;
mod straight;
mod templates;

use std::ops::Range;
use std::sync::Arc;

pub use literal::decode_escapes;
use minijinja::machinery::{self, ast};

use self::analysis::Usage;
use self::prepare::Prepared;
use super::program::{Op, Program, Site};
use super::{Dialect, Syntax};
use crate::diagnostic::{Code, Diagnostic};
use crate::input::ansible_version::Behaviour;
use crate::value::Error;

/// Where text was written decides how it is read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Form {
    /// A string in YAML. Backslashes in the literals of its `{{ }}` are not escapes.
    Inline,
    File,
    /// An included or imported file, whose `#jinja2:` line is plain text.
    Included,
    Expression,
    /// A `when:`, whose string literals are templated once more.
    Condition,
}

/// A fault, and where it is in the author's text.
#[derive(Clone)]
pub struct LocatedError(pub Error, pub Range<usize>);

type Lowered<T = ()> = Result<T, LocatedError>;

/// The program, and its source for the VM.
pub fn compile(
    name: String,
    text: &Arc<str>,
    form: Form,
    syntax: &Syntax,
    dialect: Dialect,
) -> Lowered<(Program, String)> {
    let first_line = |error| LocatedError(error, 0..text.find('\n').unwrap_or(text.len()));
    let (syntax, header) = match form {
        Form::Inline | Form::File => syntax.with_header(text).map_err(first_line)?,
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
    let mut lowering = Lowering {
        program: Program {
            name,
            text: text.clone(),
            syntax,
            sites: Vec::new(),
            mutates: false,
            straight: None,
        },
        prepared: &prepared,
        form,
        dialect,
        source: String::new(),
        scopes: Vec::new(),
        place: Place::default(),
        exports: false,
        peers: None,
    };
    if is_expression {
        let expression = machinery::parse_expr(&prepared.masked).map_err(misread)?;
        lowering.program.mutates = Usage::of_expression(&expression).needs_mutable_values();
        let value = lowering.condition_or_value(&expression)?;
        lowering.run(&value, Op::Emit, lowering.range(&expression));
    } else {
        let template = machinery::parse(&prepared.masked, "", prepared.config.clone()).map_err(misread)?;
        let statements = analysis::bodies(&template).pop().unwrap_or_default();
        let usage = Usage::of(statements);
        lowering.program.mutates = usage.needs_mutable_values() || may_show_identity(text, dialect);
        lowering.exports = usage.inherits || form == Form::Included;
        lowering.template(statements)?;
    }
    // The VM itself runs a template that another includes.
    if form != Form::Included {
        lowering.program.straight = straight::instructions(&lowering.source, &lowering.program.sites);
    }
    Ok((lowering.program, lowering.source))
}

/// YAML has an anchor for a list that was set once and used twice, and only changeable values tell that.
fn may_show_identity(text: &str, dialect: Dialect) -> bool {
    dialect.has(Behaviour::UnwrappedContainers) && text.contains("_yaml") && text.contains("set ")
}

fn syntax_error(detail: &str) -> Error {
    Diagnostic::error(Code::TemplateSyntax, format!("syntax error in a template: {detail}")).into()
}

/// What the code being lowered is inside of.
#[derive(Clone, Copy, Default)]
struct Place {
    /// In an `if` of this scope, where Jinja lets an unknown filter pass until it is reached.
    in_branch: bool,
    in_loop: bool,
    /// Directly in a loop's body, with no frame of the VM in between.
    can_leave_loop: bool,
    /// In `{{ }}`.
    in_output: bool,
}

struct Lowering<'s> {
    program: Program,
    prepared: &'s Prepared,
    form: Form,
    dialect: Dialect,
    source: String,
    /// The names that each enclosing scope may set.
    scopes: Vec<Vec<&'s str>>,
    place: Place,
    /// Whether another template, or a block, may read the top-level names.
    exports: bool,
    /// In a loop over a host's peers: its variable, and the VM's variable for [`Op::BeginPeers`].
    peers: Option<(&'s str, String)>,
}

/// The operand of an operation that takes none.
const NOTHING: &str = "0";

impl<'s> Lowering<'s> {
    /// Source that applies `op` to `operand` and `others`.
    fn apply(&mut self, operand: &str, op: Op, others: &[String], range: Range<usize>) -> String {
        let mut source = format!("{operand}|_({}", self.program.sites.len());
        self.program.sites.push(Site { op, range: self.prepared.original(range) });
        others.iter().for_each(|other| source.extend([",", other]));
        source + ")"
    }

    /// Applies `op` for its effect.
    fn run(&mut self, operand: &str, op: Op, range: Range<usize>) {
        self.run_with(operand, op, &[], range);
    }

    fn run_with(&mut self, operand: &str, op: Op, others: &[String], range: Range<usize>) {
        let call = self.apply(operand, op, others, range);
        self.source.extend(["{{", &call, "}}"]);
    }

    fn tag(&mut self, tag: impl AsRef<str>) {
        self.source.extend(["{% ", tag.as_ref(), " %}"]);
    }

    /// The VM's name for a local. An included template sees the VM's frames, so each has its own prefix.
    fn local(&self, name: &str) -> String {
        format!("{}_{name}", self.program.name)
    }

    /// Keeps a value in a new variable of the VM, and names it.
    fn hold(&mut self, value: &str) -> String {
        let name = self.temporary();
        self.tag(format!("set {name} = {value}"));
        name
    }

    fn temporary(&self) -> String {
        format!("{}t{}", self.program.name, self.source.len())
    }

    fn name(&mut self, name: &str, range: Range<usize>) -> String {
        let local = if self.is_local(name) { self.local(name) } else { NOTHING.into() };
        self.apply(&local, Op::Name(name.into()), &[], range)
    }

    fn is_local(&self, name: &str) -> bool {
        self.scopes.iter().flatten().any(|each| *each == name)
    }

    /// Calls `lower` in a new scope that holds `bound` and whatever `body` sets. The caller opens the VM's frame.
    fn scope(
        &mut self,
        bound: Vec<&'s str>,
        body: &[ast::Stmt<'s>],
        lower: impl FnOnce(&mut Self) -> Lowered,
    ) -> Lowered {
        let mut names = bound;
        for (name, hidden_from_start) in analysis::assigned(body) {
            if hidden_from_start && !self.is_local(name) && !names.contains(&name) {
                self.tag(format!("set {} = none", self.local(name)));
            }
            names.push(name);
        }
        self.scopes.push(names);
        let inner = Place { in_branch: false, can_leave_loop: false, ..self.place };
        let outer = std::mem::replace(&mut self.place, inner);
        lower(self)?;
        self.place = outer;
        self.scopes.pop();
        Ok(())
    }

    fn fail<T>(&self, error: Error, range: Range<usize>) -> Lowered<T> {
        Err(LocatedError(error, self.prepared.original(range)))
    }

    /// From the expression's leftmost operand: minijinja starts most spans at the operator.
    fn range(&self, expression: &ast::Expr) -> Range<usize> {
        use ast::Expr::{Const, List, Map, Tuple, UnaryOp, Var};
        let mut leftmost = expression;
        loop {
            let opens_itself = match leftmost {
                Var(_) | Const(_) | List(_) | Tuple(_) | Map(_) => true,
                UnaryOp(it) => matches!(it.op, ast::UnaryOpKind::Neg),
                _ => false,
            };
            match analysis::operands(leftmost).first() {
                Some(operand) if !opens_itself => leftmost = operand,
                _ => return offsets(leftmost.span()).start..offsets(expression.span()).end,
            }
        }
    }
}

fn offsets(span: machinery::Span) -> Range<usize> {
    span.start_offset as usize..span.end_offset as usize
}
