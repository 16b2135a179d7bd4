//! A compiled template: source for minijinja's VM, and the operations that this source calls.
//!
//! The VM runs the branches, loops, local variables and macros. Whatever has Python's semantics is a
//! numbered site, reached as `operand|_(number, other operands...)`.

use std::ops::Range;
use std::sync::Arc;

use super::library::Function;
use super::library::operators::Operator;
use super::syntax::Syntax;
use crate::value::Value;

pub struct Program {
    /// What the VM's loader knows it by.
    pub name: String,
    /// As the author wrote it.
    pub text: Arc<str>,
    pub syntax: Syntax,
    pub sites: Vec<Site>,
    /// Whether it calls `append` or its like, and so needs containers that can change.
    pub mutates: bool,
    /// Its operations in order, if it needs no VM.
    pub straight: Option<Vec<Instruction>>,
}

/// They work on a stack of values.
pub enum Instruction {
    /// For an operand that is not used, or for the number of a site.
    Placeholder,
    /// Replaces the last values by what the site makes of them.
    Apply {
        site: usize,
        values: usize,
    },
    Drop,
}

pub struct Site {
    pub op: Op,
    /// Where it is in the author's text.
    pub range: Range<usize>,
}

pub enum Op {
    Constant(Value),
    /// A string literal that Ansible templates again, in a condition or a lookup's terms.
    EmbeddedTemplate(Arc<str>),
    /// A name. The operand is the VM's local of that name, if there is one.
    Name(Arc<str>),
    /// The value of an inline `if` that is false and has no `else`.
    Blank,
    List,
    Tuple,
    Dict,
    Attribute(Value, Path),
    Item(Path),
    Slice,
    Binary(Operator),
    Concat,
    Negate,
    Positive,
    Compare(Comparison),
    /// A link of `a < b < c` that is not the last. It keeps its right side for [`Op::Kept`].
    CompareAndKeep(Comparison),
    Kept,
    Filter(Callee, Shape),
    Test(Callee, Shape),
    Method(Arc<str>, Shape),
    Call(Shape),

    Not,
    /// An operand of `and` (false) or `or` (true), which ends the chain if its truth is this.
    Decides(bool),
    /// The same where only the truth matters, so that a later operand can settle an unknown one.
    DecidesTruth {
        truth: bool,
        chain: usize,
    },
    SettleTruth {
        truth: bool,
        chain: usize,
    },
    /// The VM's true or false. An unknown test is false, and [`Op::Undecided`] then gives it.
    Truth,
    IsUndecided,
    Undecided,
    /// Ends the render if the operand is an unknown value.
    Abandon,

    Text(Value),
    Emit,
    Discard,
    /// Starts a body of statements in a template file, for `coverage`.
    Branch,
    BeginCapture,
    EndCapture,
    Unpack(usize),
    SetAttribute(Arc<str>),
    /// Passes on a value that is being assigned at the top level.
    Export(Arc<str>),

    BeginLoop,
    /// Variables that only this loop reads, of which Jinja takes a new copy in each turn.
    Reread(Vec<Arc<str>>),
    LoopItems,
    KeepItem,
    KeptItems,
    Advance,
    NeverRan,
    Recursive,
    /// True if another host has not already produced this loop's output.
    Recall,
    Remember,
    /// The same for an expression: its value, or false if it has to be evaluated.
    RecallValue,
    RememberValue,
    /// Gives what the other operations of a loop over a host's peers take as their operand.
    BeginPeers,
    /// The items whose turns must run, or false for all.
    PeerItems,
    PeerTurn,
    /// Whether comparing the item with the host's own name for equality comes out as this.
    IsOwnHost(bool),
    EndPeers,

    Macro(Arc<Signature>),
    /// Chooses the template of an include or import. The result is its name for the VM.
    Enter {
        locals: Vec<Arc<str>>,
        with_context: bool,
        ignore_missing: bool,
    },
    Leave,
    Module,
    Extends,
    EnterParent,
    DefineBlock {
        name: Arc<str>,
        required: bool,
    },
    Block {
        name: Arc<str>,
        locals: Vec<Arc<str>>,
    },
    Draft(DraftOp),
}

/// Branches and loops in a draft. A *decision* is true, false, or an unknown value that is *open*.
pub enum DraftOp {
    Decide,
    IsOpen,
    /// Whether to run the arm for this answer. What an open decision's arm prints is captured.
    EnterArm(bool),
    LeaveArm,
    /// The choice between what the two arms made of a name.
    Either,
    PrintArms,

    /// Keeps the test of an inline `if`, `and` or `or` until its [`DraftOp::Merge`] or [`DraftOp::Chain`].
    Fork,
    /// Whether to evaluate the operand for this answer.
    Side(bool),
    Merge,
    Chain {
        truth: bool,
        only_truth: bool,
    },

    /// What a loop goes over, or else an unknown value that describes it.
    Iterable,
    /// The items. An unknown loop has this one.
    EnterLoop(Value),
    LoopVariable,
    LoopElse,
    /// It holds the names that the loop sets.
    LeaveLoop(Arc<str>),
    /// Whether this `break` or `continue` is sure to be reached.
    Leaves(Arc<str>),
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

/// What each operand of a call is.
pub type Shape = Vec<Argument>;

pub enum Argument {
    Positional,
    Keyword(Arc<str>),
    Splat,
    KeywordSplat,
}

/// A macro's parameters, then those of `caller`, `kwargs` and `varargs` that its body reads.
pub struct Signature {
    pub name: Arc<str>,
    pub parameters: Vec<Arc<str>>,
    pub specials: Vec<&'static str>,
}
