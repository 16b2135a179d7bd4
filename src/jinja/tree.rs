//! A template's syntax tree, with its literals decoded and each local name resolved to a slot.
//!
//! Every range is in the author's text.

use std::ops::Range;
use std::sync::Arc;

use super::library::Function;
use super::library::operators::Operator;
use super::syntax::Syntax;
use crate::value::{Error, Value};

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

/// An expression without braces is a template that prints it.
pub struct Template {
    pub text: Arc<str>,
    pub syntax: Syntax,
    pub top: Scope,
    pub blocks: Vec<Block>,
    /// The [`Body::start`] of each body.
    pub branches: Vec<usize>,
    /// Where each of those bodies lies.
    pub extents: Vec<std::ops::Range<usize>>,
    /// Whether it calls `append` or its like, and so needs containers that can change.
    pub mutates: bool,
    /// What keeps it from being rendered but not from being drafted, such as a filter that we lack.
    pub fault: Option<LocatedError>,
}

pub struct Body {
    pub statements: Vec<Statement>,
    /// Where it starts, if it is in a file and not empty. That is how an observer knows it.
    pub start: Option<usize>,
}

/// A body with local names of its own.
pub struct Scope {
    pub locals: Vec<Initial>,
    pub body: Body,
}

/// What a local is before its scope sets it.
#[derive(Clone, Copy)]
pub enum Initial {
    /// The variable of that name shows through.
    Unset,
    /// Undefined: Jinja hides a variable that a scope is sure to set before it reads it.
    Hidden,
    Outer(Slot),
}

/// Scopes that have no locals do not count as hops.
#[derive(Clone, Copy)]
pub struct Slot {
    pub hops: usize,
    pub index: usize,
}

#[derive(Clone)]
pub struct Variable {
    pub name: Arc<str>,
    /// `None` if no enclosing scope sets it.
    pub slot: Option<Slot>,
    /// Setting it here lets blocks and importing templates read it.
    pub is_exported: bool,
}

pub enum Statement {
    Text(Value, Range<usize>),
    Print(Expr, Range<usize>),
    Do(Expr),
    Set(Target, Expr),
    If(Vec<Arm>, Effects),
    For(Arc<For>),
    Break,
    Continue,
    With(Vec<(Target, Expr)>, Scope),
    /// A `set` or `filter` block. What the scope prints is the [`Op::Given`] of the statement.
    Capture(Scope, Range<usize>, Box<Statement>),
    Include(Inclusion),
    /// The imported template is the [`Op::Given`] of the assignments.
    Import(Inclusion, Vec<(Target, Expr)>),
    Extends(Expr, Range<usize>),
    /// The place of a block, with the locals that it sees.
    Block(Arc<str>, Vec<Variable>, Range<usize>),
}

pub enum Target {
    Name(Variable),
    /// Of a namespace.
    Attribute(Expr, Arc<str>),
    Unpack(Vec<Target>, Range<usize>),
}

pub struct Arm {
    /// `None` for `else`.
    pub test: Option<Expr>,
    pub body: Body,
    /// The names that the body may set.
    pub sets: Vec<Variable>,
}

/// What statements may do, which matters where an unknown value decides whether they run.
#[derive(Clone, Copy, PartialEq)]
pub enum Effects {
    SetNames,
    Print,
    /// They may change a container, call a macro, include a template or leave a loop.
    Any,
}

pub struct For {
    pub target: Target,
    pub items: Expr,
    pub filter: Option<LoopFilter>,
    pub turn: Scope,
    /// `loop`, if the body can read it.
    pub state: Option<Variable>,
    pub otherwise: Option<Scope>,
    pub is_recursive: bool,
    pub effects: Effects,
    /// Variables that only this loop reads, of which Ansible takes a new copy in each turn.
    pub reread: Vec<Arc<str>>,
    pub sharing: Option<LoopSharing>,
}

pub struct LoopFilter {
    pub locals: Vec<Initial>,
    pub test: Expr,
    /// Jinja tests each item just before its turn, unless the body asks what is still to come.
    pub is_early: bool,
}

/// For a loop that does nothing but print, so that hosts can share what it prints.
pub struct LoopSharing {
    /// The locals that it reads from outside.
    pub inputs: Vec<Slot>,
    /// It reads the host's name only to compare it with each item.
    pub is_over_peers: bool,
}

pub struct Inclusion {
    pub name: Expr,
    /// `None` if it is `without context`.
    pub locals: Option<Vec<Variable>>,
    pub ignore_missing: bool,
    pub range: Range<usize>,
}

/// Its first locals are its parameters, then its specials.
pub struct Macro {
    pub name: Arc<str>,
    pub parameters: Vec<Arc<str>>,
    /// For the last parameters.
    pub defaults: Vec<Expr>,
    /// Those of `caller`, `kwargs` and `varargs` that its body reads.
    pub specials: Vec<&'static str>,
    pub scope: Scope,
}

/// A macro whose one parameter is `super`.
#[derive(Clone)]
pub struct Block {
    pub code: Arc<Macro>,
    pub is_required: bool,
}

pub struct Expr {
    pub op: Op,
    /// For a filter, test, method or call: its input, receiver or function, and then the arguments.
    pub operands: Vec<Expr>,
    pub range: Range<usize>,
    /// It works through the whole fleet, so hosts try to share its value.
    pub is_shared: bool,
}

pub enum Op {
    Constant(Value),
    /// A string literal that Ansible templates again, in a condition or a lookup's terms.
    EmbeddedTemplate(Arc<str>),
    Name(Variable),
    /// What its statement has just captured or imported.
    Given,
    /// The value of an inline `if` that is false and has no `else`.
    Blank,
    Macro(Arc<Macro>),
    List,
    Tuple,
    /// Keys and values take turns.
    Dict,
    Attribute(Value, Path),
    Item(Path),
    Slice,
    Binary(Operator),
    Concat,
    Negate,
    Positive,
    Not,
    Compare(Comparison),
    Filter(Callee, Shape),
    Test(Callee, Shape),
    Method(Arc<str>, Shape),
    Call(Shape),
    /// `a < b < c`: the first operand, then each [`Op::Compare`] with its right side alone.
    Comparisons,
    /// An inline `if`: the test, then the two values.
    Choice,
    /// `or` stops at the first operand that is true, and `and` at the first that is false.
    /// Where only the truth matters, a later operand can settle an unknown one.
    Chain {
        stops_at: bool,
        only_truth: bool,
    },
}

impl Expr {
    pub fn new(op: Op, operands: Vec<Self>, range: Range<usize>) -> Self {
        Self { op, operands, range, is_shared: false }
    }
}

/// The variable and keys of `a.b['c']`. It is empty where any of them is computed.
pub type Path = Vec<Value>;

#[derive(Clone, Copy)]
pub enum Comparison {
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    In,
    NotIn,
}

pub struct Callee {
    pub name: Arc<str>,
    /// An unknown name inside a branch is an error only if it is reached.
    pub function: Option<Function>,
}

/// What each argument of a call is.
pub type Shape = Vec<Argument>;

pub enum Argument {
    Positional,
    Keyword(Arc<str>),
    Splat,
    KeywordSplat,
}
