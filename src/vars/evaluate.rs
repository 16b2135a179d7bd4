//! Evaluates one host's variables on demand, each at most once, and records what was read.

use std::sync::{Arc, Weak};

use foldhash::HashMap;
use parking_lot::Mutex;

use super::connection::Connection;
use super::facts_view::FACT_READ;
use super::footprint::Footprint;
use super::host_state::StateRead;
use super::layer::Level;
use super::resolve::Definition;
use super::sharing::{Found, Read};
use super::stack::Stack;
use super::template::Template;
use super::var_store::VarStore;
use super::views::{self, Hostvars, Unexpanded, Variables, Way};
use crate::data::node::{Kind, Node};
use crate::diagnostic::{Code, Diagnostic};
use crate::input::ansible_version::Behaviour;
use crate::inventory::HostId;
use crate::jinja::{Form, Mark, Piece, Resolver, Syntax};
use crate::secrets::signs;
use crate::value::budget::Evaluation;
use crate::value::{Dict, Error, List, Result, Value};

pub struct Evaluator {
    pub var_store: Arc<VarStore>,
    pub host: Option<HostId>,
    pub stack: Stack,
    /// False inside `hostvars`, which has no `hostvars` of its own and no connection defaults.
    pub in_task: bool,
    /// A task of another host reads these variables, so their unknown values must say whose they are.
    pub is_of_other_host: bool,
    pub footprint: Option<Arc<Footprint>>,
    pub state_read: Option<Arc<StateRead>>,
    pub highest_host_level: Level,
    pub template: Option<Template>,
    pub connection: Option<Arc<Connection>>,
    this: Weak<Self>,
    record: Mutex<Record>,
}

#[derive(Default)]
struct Record {
    memo: HashMap<(usize, Form), (Arc<Node>, Memo)>,
    reads: Vec<Read>,
    /// Where the reads of the innermost open evaluation start.
    floor: usize,
    /// How often a variable was needed while it was being evaluated.
    cycles: usize,
}

#[derive(Clone)]
enum Memo {
    Running,
    Done(Value, Arc<[Read]>),
}

impl Record {
    /// A loop reads the same few names over and over.
    fn push(&mut self, read: Read) {
        const WINDOW: usize = 12;
        let repeats = |earlier: &Read| match (earlier, &read) {
            (Read::Name(a, _), Read::Name(b, _)) => Arc::ptr_eq(a, b),
            (Read::Nested(a), Read::Nested(b)) => Arc::ptr_eq(a, b),
            _ => false,
        };
        if !self.reads.iter().skip(self.floor).rev().take(WINDOW).any(repeats) {
            self.reads.push(read);
        }
    }
}

impl Evaluator {
    pub fn new(
        var_store: &Arc<VarStore>,
        host: Option<HostId>,
        stack: Stack,
        adjust: impl FnOnce(&mut Self),
    ) -> Arc<Self> {
        Arc::new_cyclic(|this| {
            let mut evaluator = Self {
                var_store: var_store.clone(),
                host,
                stack,
                in_task: true,
                is_of_other_host: false,
                footprint: None,
                state_read: None,
                highest_host_level: Level::Magic,
                template: None,
                connection: None,
                this: this.clone(),
                record: Mutex::default(),
            };
            adjust(&mut evaluator);
            evaluator
        })
    }

    /// The same view with nothing evaluated yet, and with `adjust` applied.
    pub fn derive(&self, adjust: impl FnOnce(&mut Self)) -> Arc<Self> {
        Self::new(&self.var_store, self.host, self.stack.clone(), |derived| {
            (derived.in_task, derived.highest_host_level) = (self.in_task, self.highest_host_level);
            derived.is_of_other_host = self.is_of_other_host;
            derived.footprint.clone_from(&self.footprint);
            derived.state_read.clone_from(&self.state_read);
            derived.template.clone_from(&self.template);
            derived.connection.clone_from(&self.connection);
            adjust(derived);
        })
    }

    pub fn arc(&self) -> Arc<Self> {
        self.this.upgrade().expect("an evaluator is only reached through its Arc")
    }

    /// The definition of a name, noted as read.
    pub fn read(&self, name: &Arc<str>) -> Definition {
        let definition = self.resolve(name);
        self.record.lock().push(Read::Name(name.clone(), definition.clone()));
        definition
    }

    pub(super) fn note_read(&self, read: Read) {
        self.record.lock().push(read);
    }

    /// `is_eager` expands a container at once.
    pub(super) fn variable_as(&self, name: &Arc<str>, is_eager: bool) -> Option<Value> {
        let _reading = self.var_store.fixed.trace.as_ref().map(|trace| trace.read(self, name));
        let view = |view| Some(Value::Dict(Dict::Lazy(view)));
        let value = match self.read(name) {
            Definition::Absent | Definition::Volatile => None,
            Definition::Value(value) => {
                Some(self.with_both_definitions(self.with_value_it_may_keep(name, value)))
            }
            Definition::Node(node) if is_eager && matches!(node.kind, Kind::List(_) | Kind::Map(_)) => {
                Some(self.whole_container(&node, name))
            }
            Definition::Node(node) => Some(self.value(&node, Some(name))),
            Definition::Hostvars(_, hidden) => view(Arc::new(Hostvars(self.var_store.clone(), hidden))),
            Definition::Facts => self.facts_view(),
            Definition::Vars => view(Arc::new(Variables(self.derive(|_| ())))),
        };
        value.map(|value| self.marked(name, value))
    }

    /// Every name that was read, at any depth.
    pub(super) fn all_reads(&self) -> Vec<(Arc<str>, Definition)> {
        let mut reads = super::sharing::flatten(&self.record.lock().reads);
        reads.retain(|(name, _)| !name.starts_with(FACT_READ));
        reads
    }

    /// The variables without templates that the template being rendered has read so far.
    pub(super) fn constants_read(&self) -> Vec<(Arc<str>, Value)> {
        let record = self.record.lock();
        let constant = |read: &Read| match read {
            Read::Name(name, Definition::Value(value)) => Some((name.clone(), value.clone())),
            _ => None,
        };
        record.reads.iter().skip(record.floor).filter_map(constant).collect()
    }

    /// The values that the template being rendered has read so far, each variable once.
    pub(super) fn values_read(&self) -> Vec<Value> {
        let record = self.record.lock();
        let direct = record.reads.iter().skip(record.floor).filter_map(|read| match read {
            Read::Name(name, _) if name.starts_with(FACT_READ) => None,
            Read::Name(name, Definition::Value(value)) => Some((name, value.clone())),
            Read::Name(name, Definition::Node(node)) => {
                match record.memo.get(&(Arc::as_ptr(node).addr(), Form::Inline))? {
                    (_, Memo::Done(value, _)) => Some((name, value.clone())),
                    _ => None,
                }
            }
            _ => None,
        });
        direct.collect::<indexmap::IndexMap<_, _>>().into_values().collect()
    }

    /// A container's elements wait until they are read. `variable` is what the node is, or is part of.
    pub fn value(&self, node: &Arc<Node>, variable: Option<&Arc<str>>) -> Value {
        self.value_by(node, variable, || Way::to_variable(self, node, variable))
    }

    pub fn value_by(
        &self,
        node: &Arc<Node>,
        variable: Option<&Arc<str>>,
        way: impl FnOnce() -> Way,
    ) -> Value {
        if let Some(constant) = node.constant() {
            return constant.clone();
        }
        let lazy = || {
            Arc::new(Unexpanded {
                evaluator: self.arc(),
                node: node.clone(),
                variable: variable.cloned(),
                way: way(),
            })
        };
        let value = match &node.kind {
            Kind::List(_) => Value::List(List::Lazy(lazy())),
            Kind::Map(_) => Value::Dict(Dict::Lazy(lazy())),
            Kind::Vault(ciphertext) => self
                .loader()
                .decrypt(ciphertext)
                .map_or_else(|error| error.at(&node.span).into(), Value::from),
            // Before 2.19, a fact that was made from a secret can be a template again.
            Kind::Template(text) if let Some(mark) = text.mark() => {
                self.loader().secrets().concealed(&self.text(node, Form::Inline), mark.secrecy())
            }
            Kind::Template(_) | Kind::Final(_) => self.text(node, Form::Inline),
        };
        match (value, variable) {
            (Value::Marker(error), Some(name)) => error.through(name, &node.span).into(),
            (value, _) => value,
        }
    }

    /// The value of a node's text, read as `form`.
    pub fn text(&self, node: &Arc<Node>, form: Form) -> Value {
        self.memoized(node, form, || {
            let text = node.as_str().unwrap_or_default();
            let text = if form == Form::Inline { text } else { text.trim() };
            let is_text = form == Form::Inline && self.has(Behaviour::TextResults);
            let bare = is_text.then(|| self.bare_scalar(text)).flatten();
            bare.unwrap_or_else(|| {
                let rendered = self.engine().render(text, form, &Syntax::default(), &node.span, self);
                self.traced(signs::with_url_passwords(rendered))
            })
        })
    }

    pub(super) fn memoized(&self, node: &Arc<Node>, form: Form, compute: impl FnOnce() -> Value) -> Value {
        let key = (Arc::as_ptr(node).addr(), form);
        let mut record = self.record.lock();
        match record.memo.get(&key).map(|(_, memo)| memo.clone()) {
            Some(Memo::Done(value, reads)) => {
                record.push(Read::Nested(reads));
                return value;
            }
            Some(Memo::Running) => {
                record.cycles += 1;
                let fault =
                    Diagnostic::error(Code::RecursiveVariable, "a variable is defined in terms of itself");
                return Error::from(fault.at(&node.span)).into();
            }
            None => record.memo.insert(key, (node.clone(), Memo::Running)),
        };
        let cycles = record.cycles;
        drop(record);
        let (value, reads) =
            self.shared([key.0, form as usize, 0], || Definition::Node(node.clone()), compute);
        let mut record = self.record.lock();
        // What met a variable still being evaluated may come out otherwise when that one is done.
        if record.cycles == cycles || value.as_str().is_some() {
            record.memo.insert(key, (node.clone(), Memo::Done(value.clone(), reads)));
        } else {
            record.memo.remove(&key);
        }
        value
    }

    /// Another host's result if it would be this one's too, or else `compute`'s; and what it read.
    pub fn shared(
        &self,
        piece: Piece,
        owner: impl FnOnce() -> Definition,
        compute: impl FnOnce() -> Value,
    ) -> (Value, Arc<[Read]>) {
        let mark = match self.find_shared(piece, &[]) {
            Ok(found) => return found,
            Err(mark) => mark,
        };
        let value = match Evaluation::begin() {
            Ok(_evaluation) => {
                let value = compute();
                let cycles = self.record.lock().cycles;
                match views::settle(&value) {
                    Ok(Some(settled)) if self.record.lock().cycles == cycles => settled,
                    Ok(_) => value,
                    Err(error) => error.into(),
                }
            }
            Err(error) => error.into(),
        };
        let reads = self.offer(piece, owner, &[], mark, &value);
        (value, reads)
    }

    pub(super) fn find_shared(&self, piece: Piece, locals: &[Value]) -> Result<(Value, Arc<[Read]>), Mark> {
        let is_observed = self.var_store.fixed.trace.as_ref().is_some_and(|trace| trace.observes(self.host));
        let found = if self.var_store.settings().no_sharing || is_observed {
            Found::Nothing { has_room: false }
        } else {
            self.search_shared(piece, locals)
        };
        let mut record = self.record.lock();
        match found {
            Found::Result(value, reads) => {
                record.push(Read::Nested(reads.clone()));
                Ok((value, reads))
            }
            Found::Nothing { has_room } => {
                let reads = record.reads.len();
                Err(Mark {
                    reads,
                    floor: std::mem::replace(&mut record.floor, reads),
                    cycles: record.cycles,
                    has_room,
                })
            }
        }
    }

    fn search_shared(&self, piece: Piece, locals: &[Value]) -> Found {
        let resolve = |name: &str| match self.resolve(name) {
            // Its draft shows a definition that is not among the reads.
            Definition::Value(Value::Marker(_)) if self.may_have_been_set(name) => Definition::Volatile,
            definition => definition,
        };
        let shortcuts =
            self.stack.shortcuts().filter(|_| locals.is_empty()).and_then(|it| Some((it, self.kind()?)));
        if let Some((value, reads)) =
            shortcuts.and_then(|(shortcuts, kind)| shortcuts.take(piece, kind, resolve))
        {
            return Found::Result(value, reads);
        }
        let is_scout = self.host.is_none_or(|host| host.index() % 16 == 1);
        let found = self.var_store.fixed.shared.find(piece, locals, is_scout, resolve);
        if let (Found::Result(value, reads), Some((shortcuts, kind))) = (&found, shortcuts) {
            shortcuts.add(piece, kind, value, reads, |name| self.var_store.may_differ(name));
        }
        found
    }

    pub(super) fn offer(
        &self,
        piece: Piece,
        owner: impl FnOnce() -> Definition,
        locals: &[Value],
        mark: Mark,
        value: &Value,
    ) -> Arc<[Read]> {
        let mut record = self.record.lock();
        let reads: Arc<[Read]> = record.reads.drain(mark.reads..).collect();
        record.floor = mark.floor;
        record.reads.push(Read::Nested(reads.clone()));
        let is_sound = record.cycles == mark.cycles && !value.defined().is_err_and(|error| error.is_final());
        drop(record);
        if mark.has_room && is_sound {
            self.var_store.fixed.shared.offer(piece, owner(), locals, &reads, value);
        }
        reads
    }
}
