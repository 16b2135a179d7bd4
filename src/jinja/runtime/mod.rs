//! Carries out the operations that a lowered template calls. See [`super::program`].

mod access;
mod bridge;
mod calls;
mod context;
mod draft;
mod globals;
mod logic;
mod loops;
mod macros;
mod marks;
mod mutation;
mod observed;
mod output;
mod peers;
mod plugins;
mod templates;

use std::sync::Arc;

pub use bridge::{fault_of, operate};
pub use context::lookup_terms;
use minijinja::Value as VmValue;

use self::bridge::{Operands, carry};
pub(super) use self::context::Caller;
use super::engine::locate;
use super::library::operators;
use super::observer::JoinFinder;
use super::observer::source_map::Mapper;
use super::program::{Op, Program, Site};
use super::{Joining, Resolver};
use crate::diagnostic::source::Span;
use crate::input::ansible_version::Behaviour;
use crate::secrets::signs;
use crate::value::secret::MarkedText;
use crate::value::{Map, Result, Value, budget};

/// The state of one render, with all the templates that it includes.
pub struct Runtime {
    resolver: Arc<dyn Resolver>,
    frames: Vec<Frame>,
    /// The frame whose code is running.
    frame: usize,
    output: output::Output,
    logic: logic::Logic,
    recalled: Vec<Option<loops::Pending>>,
    templates: templates::Templates,
    mutation: mutation::Mutation,
    drafting: draft::Drafting,
    /// What the last lookup gave, whose class `type_debug` may ask for.
    looked_up: Value,
    is_observed: bool,
    joins: JoinFinder,
}

/// One template being run.
#[derive(Clone)]
struct Frame {
    program: Arc<Program>,
    origin: Span,
    /// What it sees besides its locals. `None` is the host's variables alone.
    context: Option<usize>,
}

/// What an operation leaves for the bridge to do, which alone may call back into the VM.
enum Step {
    Done(VmValue),
    Call(macros::Invocation),
}

impl Runtime {
    pub fn new(resolver: Arc<dyn Resolver>, program: Arc<Program>, origin: &Span, joining: Joining) -> Self {
        let is_observed = resolver.engine().observer.is_some();
        Self {
            resolver,
            output: output::Output::new(
                joining,
                program.syntax.drafts,
                is_observed.then(Mapper::for_new_render).flatten(),
            ),
            frames: vec![Frame { program, origin: origin.clone(), context: None }],
            frame: 0,
            logic: logic::Logic::default(),
            recalled: Vec::new(),
            templates: templates::Templates::default(),
            mutation: mutation::Mutation::default(),
            drafting: draft::Drafting::default(),
            looked_up: Value::None,
            is_observed,
            joins: JoinFinder::default(),
        }
    }

    fn current(&self) -> &Frame {
        &self.frames[self.frame]
    }

    fn span(&self, site: &Site) -> Span {
        let frame = self.current();
        locate(&frame.origin, &frame.program.text, site.range.clone())
    }

    fn has(&self, behaviour: Behaviour) -> bool {
        self.resolver.engine().dialect.has(behaviour)
    }

    fn caller(&self) -> Caller<'_> {
        Caller(&*self.resolver)
    }

    fn step(&mut self, site: &Site, operands: Operands) -> Result<Step> {
        if self.is_observed {
            self.observe(site, &operands);
        }
        if self.output.drafts { self.draft_step(site, operands) } else { self.exact_step(site, operands) }
    }

    fn exact_step(&mut self, site: &Site, operands: Operands) -> Result<Step> {
        budget::spend(8)?;
        let input = operands.input();
        let nothing = |()| VmValue::UNDEFINED;
        Ok(Step::Done(match &site.op {
            Op::Method(name, shape) => return self.call_method(site, name, shape, operands),
            Op::Call(shape) => return self.call(site, input, operands.arguments(shape)?),
            Op::Recursive => return self.begin_recursion(input, operands.raw(0)),
            Op::Block { name, locals } => return self.call_block(name, locals, operands),

            Op::Name(_) if operands.is_carried() => operands.raw_input().clone(),
            Op::Decides(truth) => self.decides(site, input, *truth)?,
            Op::DecidesTruth { truth, chain } => self.decides_truth(site, input, *truth, *chain)?,
            Op::CompareAndKeep(comparison) => self.compare_and_keep(*comparison, input, operands.get(0))?,
            Op::Truth => self.test(site, input)?.into(),
            Op::IsUndecided => self.logic.undecided.is_some().into(),
            Op::Undecided => self.logic.undecided.take().map_or(false.into(), |it| carry(it.into())),
            Op::Abandon => input.defined().map(|_| VmValue::UNDEFINED)?,

            Op::Text(text) => self.output.push(self.literal(text)).map(nothing)?,
            Op::Emit => self.emit(site, input).map(nothing)?,
            Op::Discard | Op::Branch => VmValue::UNDEFINED,
            Op::BeginCapture => {
                self.output.begin();
                nothing(())
            }
            Op::Unpack(count) => bridge::unpack(input, *count)?,
            Op::SetAttribute(name) => globals::set_attribute(operands.get(0), name, input).map(nothing)?,
            Op::Export(name) => {
                self.export(name, input);
                operands.raw_input().clone()
            }

            Op::Reread(names) => {
                self.mutation.forget(names);
                nothing(())
            }
            Op::LoopItems => loops::items(input),
            Op::KeepItem => {
                loops::keep(input, operands.get(0));
                nothing(())
            }
            Op::KeptItems => {
                loops::use_kept(input);
                nothing(())
            }
            Op::Advance => {
                loops::advance(input, operands.get(0));
                operands.raw_input().clone()
            }
            Op::NeverRan => loops::never_ran(input).into(),
            Op::Recall => self.recall(site, operands)?.into(),
            Op::Remember => self.remember().map(nothing)?,
            Op::RecallValue => self.recall_value(site, operands).map_or(false.into(), carry),
            Op::RememberValue => {
                self.remember_value(input);
                operands.raw_input().clone()
            }
            Op::BeginPeers => carry(self.begin_peers(site, operands)?),
            Op::PeerItems => peers::items(input).map_or(false.into(), carry),
            Op::PeerTurn => self.begin_peer_turn(input, operands.get(0)).map(nothing)?,
            Op::EndPeers => self.end_peers(input, operands.get(0)).map(nothing)?,

            Op::Enter { locals, with_context, ignore_missing } => {
                self.enter(input, with_context.then_some(locals), *ignore_missing, operands)?
            }
            Op::Leave => {
                self.leave();
                nothing(())
            }
            Op::Extends => self.extend(input).map(nothing)?,
            Op::EnterParent => self.enter_parent(),
            Op::DefineBlock { name, required } => {
                self.define_block(name, *required, operands.raw_input());
                nothing(())
            }
            _ => {
                let value = self.value(site, operands).or_else(|error| {
                    // Arithmetic on an unknown value is unknown, and harmless until it is used.
                    if error.is_unknown() { Ok(error.into()) } else { Err(error) }
                })?;
                carry(self.placed(if self.is_observed { self.observed(site, value) } else { value }, site))
            }
        }))
    }

    /// The operations that give a template's value.
    fn value(&mut self, site: &Site, operands: Operands) -> Result<Value> {
        let input = operands.input();
        Ok(match &site.op {
            Op::Constant(value) => self.literal(value),
            Op::EmbeddedTemplate(text) => self.embedded_template(site, text),
            Op::Name(name) => self.name(name, operands.raw_input().is_none())?,
            Op::Blank => Value::Object(Arc::new(globals::Blank)),
            Op::List => self.fresh(Value::list(operands.others().cloned())),
            Op::Tuple => Value::tuple(operands.others().cloned()),
            Op::Dict => {
                let items: Vec<_> = operands.others().collect();
                let entry = |pair: &[&Value]| {
                    let name = pair[0].as_str().unwrap_or_default();
                    Ok((pair[0].as_key()?.clone(), signs::named(name, pair[1].clone())))
                };
                self.fresh(items.chunks(2).map(entry).collect::<Result<Map>>()?.into())
            }
            Op::Attribute(name, path) => self.member(site, input, name, path, true)?,
            Op::Item(path) => self.member(site, input, operands.get(0), path, false)?,
            Op::Slice if matches!(input, Value::Marker(_)) => input.clone(),
            Op::Slice => {
                let part = marks::slice(input, [0, 1, 2].map(|bound| operands.get(bound)))?;
                self.derived(input, part)?
            }
            Op::Binary(operator) => {
                logic::both_known(input, operands.get(0))?;
                self.derived(input, marks::binary(*operator, input, operands.get(0))?)?
            }
            Op::Concat => {
                logic::both_known(input, operands.get(0))?;
                spend_on(MarkedText::concat([input, operands.get(0)])?.into())?
            }
            Op::Negate => marks::unary(operators::negate, input)?,
            Op::Positive => marks::unary(operators::positive, input)?,
            Op::Compare(comparison) => logic::compare(*comparison, input, operands.get(0))?.into(),
            Op::IsOwnHost(wanted) => (peers::is_own_host(input, operands.get(0))? == *wanted).into(),
            Op::Kept => std::mem::take(&mut self.logic.kept),
            Op::Not => (!self.truth(site, input)?).into(),
            Op::SettleTruth { truth, chain } => self.settle_truth(input, *truth, *chain),
            Op::Filter(callee, shape) => self.filter(site, callee, input, operands.arguments(shape)?)?,
            Op::Test(callee, shape) => {
                self.caller().apply(super::Role::Test, callee, input, operands.arguments(shape)?)?
            }
            Op::EndCapture => {
                let printed = self.output.end()?;
                self.output.result(printed)?
            }
            Op::BeginLoop => self.begin_loop(input, None)?,
            Op::Macro(signature) => self.define_macro(signature, operands.raw_input()),
            Op::Module => self.module()?,
            _ => Value::None,
        })
    }

    /// A marker that does not yet say where it arose gets this site.
    fn placed(&self, value: Value, site: &Site) -> Value {
        if matches!(site.op, Op::Filter(..) | Op::Test(..) | Op::Call(_)) {
            super::plugin::place_warnings(self.resolver.loader(), || self.span(site));
        }
        match value {
            Value::Marker(error) if error.diagnostic().span.is_none() => error.at(&self.span(site)).into(),
            value => value,
        }
    }

    fn embedded_template(&self, site: &Site, text: &str) -> Value {
        let (engine, syntax) = (self.resolver.engine(), super::Syntax::default());
        engine.render(text, super::Form::Inline, &syntax, &self.span(site), self.resolver.clone())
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
