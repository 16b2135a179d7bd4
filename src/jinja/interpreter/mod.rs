//! Runs a template's syntax tree. It can also draft the template, and tell an observer what it does.

mod access;
mod calls;
mod context;
mod draft;
mod expressions;
mod globals;
mod locals;
mod logic;
mod loops;
mod macros;
mod marks;
mod mutation;
mod observed;
mod output;
mod plugins;
mod sharing;
mod statements;
mod templates;

use std::cell::Cell;
use std::ops::Range;
use std::sync::Arc;

pub use context::lookup_terms;

pub(super) use self::context::Caller;
use super::engine::locate;
use super::observer::source_map::Mapper;
use super::observer::{JoinFinder, Observer};
use super::tree::Template;
use super::{Dialect, Joining, Resolver};
use crate::diagnostic::source::Span;
use crate::input::ansible_version::Behaviour;
use crate::limits;
use crate::value::{Error, Result, Value, budget};

/// The state of one render, with all the templates that it includes.
pub struct Interpreter<'a> {
    resolver: &'a dyn Resolver,
    dialect: Dialect,
    frames: Vec<Frame>,
    /// The frame whose code is running.
    frame: usize,
    locals: locals::Locals,
    output: output::Output,
    /// What templates that include or extend one another see besides their locals.
    contexts: Vec<templates::Names>,
    mutation: mutation::Mutation,
    drafting: draft::Drafting,
    /// The value of [`super::tree::Op::Given`].
    given: Value,
    /// What the last lookup gave, whose class `type_debug` may ask for.
    looked_up: Value,
    /// While the turns of a loop over peers are recorded, the host's name is not noted as read.
    own_name: Option<Value>,
    observer: Option<&'a Observer>,
    joins: JoinFinder,
}

/// One template being run.
#[derive(Clone)]
struct Frame {
    template: Arc<Template>,
    origin: Span,
    /// What it sees besides its locals. `None` is the host's variables alone.
    context: Option<usize>,
    /// The frame of the template that it extends, and where the output that this drops begins.
    parent: Option<(usize, usize)>,
}

/// How statements ended.
#[derive(Clone, Copy, Default, PartialEq)]
enum Flow {
    #[default]
    Next,
    Break,
    Continue,
}

impl<'a> Interpreter<'a> {
    /// The template's value. Any failure is a marker. With `drafts`, both arms of an unknown branch are taken.
    pub fn run(
        resolver: &'a dyn Resolver,
        template: Arc<Template>,
        origin: &Span,
        joining: Joining,
        drafts: bool,
    ) -> Value {
        let engine = resolver.engine();
        let observer = engine.observer.as_deref();
        let mut this = Self {
            resolver,
            dialect: engine.dialect,
            frames: vec![Frame { template, origin: origin.clone(), context: None, parent: None }],
            frame: 0,
            locals: locals::Locals::default(),
            output: output::Output::new(joining, drafts, observer.and_then(|_| Mapper::for_new_render())),
            contexts: Vec::new(),
            mutation: mutation::Mutation::default(),
            drafting: draft::Drafting::default(),
            given: Value::None,
            looked_up: Value::None,
            own_name: None,
            observer,
            joins: JoinFinder::default(),
        };
        let failure = this.run_frame(0).err();
        let value = this.captured(0, failure).and_then(|value| this.mutation.freeze(value));
        this.output.mapper.take().into_iter().for_each(|mapper| mapper.finish());
        match value {
            Ok(Value::Marker(error)) | Err(error) => error.at(origin).into(),
            Ok(value) => value,
        }
    }

    fn current(&self) -> &Frame {
        &self.frames[self.frame]
    }

    fn drafts(&self) -> bool {
        self.output.drafts
    }

    fn span(&self, range: &Range<usize>) -> Span {
        let frame = self.current();
        locate(&frame.origin, &frame.template.text, range.clone())
    }

    /// An error that does not yet say where it arose gets this place.
    fn located(&self, error: Error, range: &Range<usize>) -> Error {
        if error.diagnostic().span.is_some() { error } else { error.at(&self.span(range)) }
    }

    /// The same for a marker.
    fn placed(&self, value: Value, range: &Range<usize>) -> Value {
        match value {
            Value::Marker(error) => self.located(error, range).into(),
            value => value,
        }
    }

    /// The same for whatever `run` fails with.
    fn at<T>(&mut self, range: &Range<usize>, run: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        run(self).map_err(|error| self.located(error, range))
    }

    fn has(&self, behaviour: Behaviour) -> bool {
        self.dialect.has(behaviour)
    }

    fn caller(&self) -> Caller<'a> {
        Caller(self.resolver)
    }
}

thread_local! {
    static DEPTH: Cell<usize> = const { Cell::new(0) };
}

/// One step into a tree. It counts across the renders of one thread, since they share its stack.
struct Descent(());

impl Descent {
    fn begin() -> Result<Self> {
        if DEPTH.get() >= limits::TEMPLATE_DEPTH {
            let what = "the nesting of macro calls, includes, blocks and operators";
            return Err(Error::limit(what, format_args!("{} levels", limits::TEMPLATE_DEPTH)));
        }
        DEPTH.set(DEPTH.get() + 1);
        Ok(Self(()))
    }
}

impl Drop for Descent {
    fn drop(&mut self) {
        DEPTH.set(DEPTH.get() - 1);
    }
}

/// Accounts for the making of a value.
fn spend_on(value: Value) -> Result<Value> {
    budget::spend(match &value {
        Value::Str(text) => text.len() / 64,
        Value::List(list) => list.len() / 2,
        Value::Tuple(items) => items.len() / 2,
        Value::Dict(crate::value::Dict::Plain(map)) => map.len(),
        Value::BigInt(_) => 1000,
        _ => 0,
    })?;
    Ok(value)
}
