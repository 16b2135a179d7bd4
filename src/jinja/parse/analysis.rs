//! Questions about a template's syntax tree: which names it reads and sets, and what it changes.

use std::collections::{BTreeMap, BTreeSet};

use indexmap::IndexMap;
use minijinja::machinery::Span;
use minijinja::machinery::ast::{Call, CallArg, Expr, Macro, Stmt, UnaryOpKind};

use crate::jinja::library::methods::MUTATORS;

/// Everything that a piece of template does, at any depth.
#[derive(Default)]
pub struct Usage<'s> {
    /// How often it reads each name.
    pub names: BTreeMap<&'s str, usize>,
    /// Names whose contents are changed, by a method or by assigning to a namespace.
    pub changed: BTreeSet<&'s str>,
    pub calls_mutator: bool,
    /// `count` is wrong in Ansible on some lists, which only a mutating template can tell apart.
    pub counts: bool,
    /// Macros and other functions that are called by name.
    pub called: BTreeSet<&'s str>,
    pub prints: bool,
    /// It holds a `set`.
    pub sets: bool,
    /// It calls `to_yaml` or `to_nice_yaml`, itself or through `map`.
    pub writes_yaml: bool,
    /// The same for `type_debug`.
    pub asks_class: bool,
    /// It holds a `break` or `continue`.
    pub leaves_loop: bool,
    /// It includes, imports or extends a template, or holds a block.
    pub reaches_out: bool,
    /// It extends a template or holds a block.
    pub inherits: bool,
    /// It needs a loop's later items, as `loop.last` does.
    pub looks_ahead: bool,
}

impl<'s> Usage<'s> {
    pub fn of(statements: &[Stmt<'s>]) -> Self {
        let mut usage = Self::default();
        statements.iter().for_each(|each| usage.statement(each));
        usage
    }

    pub fn of_expression(expression: &Expr<'s>) -> Self {
        let mut usage = Self::default();
        usage.expression(expression);
        usage
    }

    pub fn needs_mutable_values(&self) -> bool {
        self.calls_mutator || self.counts
    }

    pub fn statement(&mut self, statement: &Stmt<'s>) {
        use Stmt::*;
        self.reaches_out |=
            matches!(statement, Include(_) | Import(_) | FromImport(_) | Extends(_) | Block(_));
        self.prints |= matches!(
            statement,
            EmitExpr(_) | EmitRaw(_) | CallBlock(_) | FilterBlock(_) | Include(_) | Block(_)
        );
        self.sets |= matches!(statement, Set(_) | SetBlock(_));
        self.inherits |= matches!(statement, Extends(_) | Block(_));
        self.leaves_loop |= matches!(statement, Break(_) | Continue(_));
        let parts = Parts::of(statement);
        for target in parts.targets {
            if let Expr::GetAttr(attribute) = target {
                self.changed.extend(root_name(&attribute.expr));
                self.expression(&attribute.expr);
            }
        }
        parts.call.into_iter().for_each(|call| self.call(call));
        parts.outer.iter().chain(&parts.inner).for_each(|each| self.expression(each));
        parts.bodies.into_iter().flatten().for_each(|each| self.statement(each));
    }

    fn expression(&mut self, expression: &Expr<'s>) {
        if let Expr::Filter(filter) = expression {
            let name = match filter.args.first().map(argument) {
                Some(Expr::Const(mapped)) if filter.name.ends_with("map") => mapped.value.as_str(),
                _ => None,
            };
            let name = name.unwrap_or(filter.name).rsplit('.').next();
            self.writes_yaml |= matches!(name, Some("to_yaml" | "to_nice_yaml"));
            self.asks_class |= name == Some("type_debug");
        }
        match expression {
            Expr::Var(variable) => {
                self.looks_ahead |= variable.id == "loop";
                *self.names.entry(variable.id).or_default() += 1;
            }
            Expr::GetAttr(attribute) if matches!(&attribute.expr, Expr::Var(it) if it.id == "loop") => {
                self.looks_ahead |=
                    ["last", "length", "revindex", "revindex0", "nextitem"].contains(&attribute.name);
                *self.names.entry("loop").or_default() += 1;
            }
            Expr::Call(call) => self.call(call),
            _ => operands(expression).into_iter().for_each(|each| self.expression(each)),
        }
    }

    fn call(&mut self, call: &Call<'s>) {
        match &call.expr {
            Expr::GetAttr(method) if MUTATORS.contains(&method.name) => {
                self.calls_mutator = true;
                self.changed.extend(root_name(&method.expr));
            }
            Expr::GetAttr(method) if method.name == "next" => self.changed.extend(root_name(&method.expr)),
            Expr::GetAttr(method) if method.name == "count" => self.counts = true,
            Expr::Var(function) => _ = self.called.insert(function.id),
            _ => {}
        }
        self.expression(&call.expr);
        call.args.iter().for_each(|each| self.expression(argument(each)));
    }
}

/// The names that one scope sets. The flag marks those that are set before anything in the scope
/// itself reads them: Jinja hides a variable of that name from the start of the scope.
pub fn assigned<'s>(statements: &[Stmt<'s>]) -> IndexMap<&'s str, bool> {
    fn walk<'s>(
        statements: &[Stmt<'s>],
        always: bool,
        read: &mut BTreeSet<&'s str>,
        set: &mut IndexMap<&'s str, bool>,
    ) {
        for statement in statements {
            let parts = Parts::of(statement);
            let mut usage = Usage::default();
            parts.outer.iter().for_each(|each| usage.expression(each));
            parts.call.into_iter().for_each(|call| usage.call(call));
            read.extend(usage.names.into_keys());
            let mut names: Vec<_> = parts.targets.into_iter().flat_map(target_names).collect();
            match statement {
                Stmt::IfCond(_) => parts.bodies.into_iter().for_each(|body| walk(body, false, read, set)),
                Stmt::Macro(definition) => names.push(definition.name),
                _ => {}
            }
            for name in names {
                set.entry(name).or_insert(always && !read.contains(name));
            }
        }
    }
    let mut set = IndexMap::new();
    walk(statements, true, &mut BTreeSet::new(), &mut set);
    set
}

pub fn target_names<'s>(target: &Expr<'s>) -> Vec<&'s str> {
    match target {
        Expr::Var(variable) => vec![variable.id],
        Expr::List(list) => list.items.iter().flat_map(target_names).collect(),
        _ => Vec::new(),
    }
}

/// Gives `visit` every expression in `first` and `statements`, at any depth.
pub fn visit_expressions<'s>(
    first: Option<&Expr<'s>>,
    statements: &[Stmt<'s>],
    visit: &mut dyn FnMut(&Expr<'s>),
) {
    if let Some(expression) = first {
        visit(expression);
        operands(expression).into_iter().for_each(|each| visit_expressions(Some(each), &[], visit));
    }
    for parts in statements.iter().map(Parts::of) {
        parts.outer.iter().chain(&parts.inner).for_each(|each| visit_expressions(Some(each), &[], visit));
        parts.bodies.iter().for_each(|body| visit_expressions(None, body, visit));
    }
}

/// The statements directly inside one.
pub fn bodies<'t, 's>(statement: &'t Stmt<'s>) -> Vec<&'t [Stmt<'s>]> {
    Parts::of(statement).bodies
}

pub fn span(statement: &Stmt) -> Span {
    match statement {
        Stmt::Template(it) => it.span(),
        Stmt::EmitRaw(it) => it.span(),
        Stmt::EmitExpr(it) => it.span(),
        Stmt::IfCond(it) => it.span(),
        Stmt::ForLoop(it) => it.span(),
        Stmt::Set(it) => it.span(),
        Stmt::SetBlock(it) => it.span(),
        Stmt::FilterBlock(it) => it.span(),
        Stmt::WithBlock(it) => it.span(),
        Stmt::AutoEscape(it) => it.span(),
        Stmt::Macro(it) => it.span(),
        Stmt::CallBlock(it) => it.span(),
        Stmt::Do(it) => it.span(),
        Stmt::Break(it) => it.span(),
        Stmt::Continue(it) => it.span(),
        Stmt::Include(it) => it.span(),
        Stmt::Import(it) => it.span(),
        Stmt::FromImport(it) => it.span(),
        Stmt::Extends(it) => it.span(),
        Stmt::Block(it) => it.span(),
    }
}

/// The offset at which an expression begins.
pub fn leftmost(mut expression: &Expr) -> usize {
    loop {
        let opens_itself = match expression {
            Expr::List(_) | Expr::Tuple(_) | Expr::Map(_) => true,
            Expr::UnaryOp(it) => matches!(it.op, UnaryOpKind::Neg),
            _ => false,
        };
        match (!opens_itself).then(|| operands(expression).first().copied()).flatten() {
            Some(operand) => expression = operand,
            None => return expression.span().start_offset as usize,
        }
    }
}

#[derive(Default)]
struct Parts<'t, 's> {
    /// Evaluated in the statement's own scope.
    outer: Vec<&'t Expr<'s>>,
    call: Option<&'t Call<'s>>,
    /// Assigned in the statement's own scope.
    targets: Vec<&'t Expr<'s>>,
    /// Evaluated in the scope that it opens.
    inner: Vec<&'t Expr<'s>>,
    bodies: Vec<&'t [Stmt<'s>]>,
}

impl<'t, 's> Parts<'t, 's> {
    fn of(statement: &'t Stmt<'s>) -> Self {
        let reading = |expression| Self { outer: vec![expression], ..Self::default() };
        let holding = |body: &'t [Stmt<'s>]| Self { bodies: vec![body], ..Self::default() };
        let defining = |it: &'t Macro<'s>| Self { inner: it.defaults.iter().collect(), ..holding(&it.body) };
        match statement {
            Stmt::Template(it) => holding(&it.children),
            Stmt::EmitExpr(it) => reading(&it.expr),
            Stmt::ForLoop(it) => Self {
                inner: it.filter_expr.iter().collect(),
                bodies: vec![&it.body, &it.else_body],
                ..reading(&it.iter)
            },
            Stmt::IfCond(it) => Self { bodies: vec![&it.true_body, &it.false_body], ..reading(&it.expr) },
            Stmt::WithBlock(it) => {
                Self { outer: it.assignments.iter().map(|(_, value)| value).collect(), ..holding(&it.body) }
            }
            Stmt::Set(it) => Self { targets: vec![&it.target], ..reading(&it.expr) },
            Stmt::SetBlock(it) => {
                Self { targets: vec![&it.target], inner: it.filter.iter().collect(), ..holding(&it.body) }
            }
            Stmt::AutoEscape(it) => Self { bodies: vec![&it.body], ..reading(&it.enabled) },
            Stmt::FilterBlock(it) => Self { bodies: vec![&it.body], ..reading(&it.filter) },
            Stmt::Block(it) => holding(&it.body),
            Stmt::Import(it) => Self { targets: vec![&it.name], ..reading(&it.expr) },
            Stmt::FromImport(it) => Self {
                targets: it.names.iter().map(|(name, alias)| alias.as_ref().unwrap_or(name)).collect(),
                ..reading(&it.expr)
            },
            Stmt::Extends(it) => reading(&it.name),
            Stmt::Include(it) => reading(&it.name),
            Stmt::Macro(it) => defining(it),
            Stmt::CallBlock(it) => Self { call: Some(&it.call), ..defining(&it.macro_decl) },
            Stmt::Do(it) => Self { call: Some(&it.call), ..Self::default() },
            Stmt::EmitRaw(_) | Stmt::Continue(_) | Stmt::Break(_) => Self::default(),
        }
    }
}

/// An expression's operands, leftmost first.
pub fn operands<'t, 's>(expression: &'t Expr<'s>) -> Vec<&'t Expr<'s>> {
    let call = |first: Option<&'t Expr<'s>>, args: &'t [CallArg<'s>]| {
        first.into_iter().chain(args.iter().map(argument)).collect()
    };
    match expression {
        Expr::Var(_) | Expr::Const(_) => Vec::new(),
        Expr::Slice(it) => {
            std::iter::once(&it.expr).chain(&it.start).chain(&it.stop).chain(&it.step).collect()
        }
        Expr::UnaryOp(it) => vec![&it.expr],
        Expr::BinOp(it) => vec![&it.left, &it.right],
        Expr::Compare(it) => std::iter::once(&it.expr).chain(it.ops.iter().map(|link| &link.expr)).collect(),
        Expr::IfExpr(it) => [&it.true_expr, &it.test_expr].into_iter().chain(&it.false_expr).collect(),
        Expr::Filter(it) => call(it.expr.as_ref(), &it.args),
        Expr::Test(it) => call(Some(&it.expr), &it.args),
        Expr::Call(it) => call(Some(&it.expr), &it.args),
        Expr::GetAttr(it) => vec![&it.expr],
        Expr::GetItem(it) => vec![&it.expr, &it.subscript_expr],
        Expr::List(it) => it.items.iter().collect(),
        Expr::Tuple(it) => it.items.iter().collect(),
        Expr::Map(it) => it.keys.iter().zip(&it.values).flat_map(|(key, value)| [key, value]).collect(),
    }
}

pub fn argument<'t, 's>(argument: &'t CallArg<'s>) -> &'t Expr<'s> {
    let (CallArg::Pos(value)
    | CallArg::Kwarg(_, value)
    | CallArg::PosSplat(value)
    | CallArg::KwargSplat(value)) = argument;
    value
}

pub fn root_name<'s>(expression: &Expr<'s>) -> Option<&'s str> {
    match expression {
        Expr::Var(variable) => Some(variable.id),
        _ => root_name(operands(expression).first()?),
    }
}
