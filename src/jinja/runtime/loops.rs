//! The `loop` variable, recursion, and the sharing of a whole loop's output between hosts.

use std::sync::Arc;

use minijinja::Value as VmValue;
use parking_lot::Mutex;

use super::bridge::{Operands, carry};
use super::globals::Bound;
use super::macros::Invocation;
use super::{Runtime, Step};
use crate::jinja::library::Args;
use crate::jinja::program::Site;
use crate::jinja::{Mark, Piece};
use crate::value::{Error, List, Missing, Object, Result, Value, budget};

#[derive(Clone)]
struct Loop {
    state: Arc<Mutex<State>>,
    depth0: usize,
    recursion: Option<Recursion>,
}

#[derive(Clone)]
pub struct Recursion {
    function: VmValue,
    frame: usize,
    depth0: usize,
}

struct State {
    items: List,
    kept: Vec<Value>,
    /// Turns begun, which is `loop.index`.
    turns: usize,
    current: Option<Value>,
    previous: Option<Value>,
    last_changed: Option<Value>,
}

impl Object for Loop {
    fn type_name(&self) -> &'static str {
        "LoopContext"
    }

    fn attribute(&self, name: &str) -> Option<Value> {
        let state = self.state.lock();
        let (index, length) = (state.turns, state.items.len());
        let or_undefined = |item: Option<Value>, which| {
            item.unwrap_or_else(|| {
                Error::undefined(format!("there is no {which} item"), Missing::default()).into()
            })
        };
        Some(match name {
            "index" => index.into(),
            "index0" => index.saturating_sub(1).into(),
            "revindex" => (length + 1).saturating_sub(index).into(),
            "revindex0" => length.saturating_sub(index).into(),
            "first" => (index == 1).into(),
            "last" => (index >= length).into(),
            "length" => length.into(),
            "depth" => (self.depth0 + 1).into(),
            "depth0" => self.depth0.into(),
            "previtem" => or_undefined(state.previous.clone(), "previous"),
            "nextitem" => or_undefined(state.items.get(index), "next"),
            "cycle" => Bound::value(move |args| match args.positional.len() {
                0 => Err(Error::new("loop.cycle needs items")),
                count => Ok(args.positional[index.saturating_sub(1) % count].clone()),
            }),
            "changed" => {
                let state = self.state.clone();
                Bound::value(move |args| {
                    let now = Value::tuple(args.positional);
                    let before = state.lock().last_changed.replace(now.clone());
                    before.map_or(Ok(true), |before| before.equals(&now).map(|same| !same)).map(Value::from)
                })
            }
            _ => return None,
        })
    }

    fn is_callable(&self) -> bool {
        true
    }
}

fn with_state<T: Default>(value: &Value, action: impl FnOnce(&mut State) -> T) -> T {
    value.as_object::<Loop>().map(|it| action(&mut it.state.lock())).unwrap_or_default()
}

/// For the VM to iterate over. A list that grows meanwhile is followed, as in Python.
pub fn items(value: &Value) -> VmValue {
    let items = with_state(value, |state| Some(state.items.clone()));
    VmValue::make_iterable(move || {
        let items = items.clone();
        (0..).map_while(move |index| items.as_ref()?.get(index)).map(carry)
    })
}

pub fn keep(value: &Value, item: &Value) {
    with_state(value, |state| state.kept.push(item.clone()));
}

pub fn use_kept(value: &Value) {
    with_state(value, |state| state.items = List::Plain(Arc::new(std::mem::take(&mut state.kept))));
}

pub fn advance(value: &Value, item: &Value) {
    with_state(value, |state| {
        state.turns += 1;
        state.previous = state.current.replace(item.clone());
    });
}

/// The next turn is that of `items[turn]`.
pub fn skip_to(value: &Value, items: &Arc<Vec<Value>>, turn: usize) {
    with_state(value, |state| {
        (state.items, state.turns) = (List::Plain(items.clone()), turn);
        state.current = turn.checked_sub(1).map(|before| items[before].clone());
    });
}

pub fn all_items(value: &Value) -> Arc<Vec<Value>> {
    with_state(value, |state| state.items.items())
}

pub fn never_ran(value: &Value) -> bool {
    with_state(value, |state| state.turns == 0)
}

/// A loop whose output will be offered to other hosts.
pub struct Pending {
    piece: Piece,
    locals: Vec<Value>,
    mark: Mark,
}

impl Runtime {
    pub(super) fn begin_loop(&mut self, source: &Value, recursion: Option<Recursion>) -> Result<Value> {
        let items = match source {
            Value::List(list @ List::Mutable(_)) => list.clone(),
            _ => List::Plain(source.iterate().or_else(|error| self.put_off(error).map(|()| Arc::default()))?),
        };
        budget::spend(items.len() * 8)?;
        let state =
            State { items, kept: Vec::new(), turns: 0, current: None, previous: None, last_changed: None };
        let depth0 = recursion.as_ref().map_or(0, |it| it.depth0);
        Ok(Value::Object(Arc::new(Loop { state: Arc::new(Mutex::new(state)), depth0, recursion })))
    }

    pub(super) fn begin_recursion(&mut self, source: &Value, function: &VmValue) -> Result<Step> {
        self.level(source, Recursion { function: function.clone(), frame: self.frame, depth0: 0 }, true)
    }

    /// `None` unless the callee is `loop`.
    pub(super) fn recurse(&mut self, callee: &Value, args: &Args) -> Option<Result<Step>> {
        Some(match (&callee.as_object::<Loop>()?.recursion, &args.positional[..]) {
            (Some(outer), [source]) => {
                self.level(source, Recursion { depth0: outer.depth0 + 1, ..outer.clone() }, false)
            }
            (Some(_), _) => Err(Error::new("loop() takes one argument")),
            (None, _) => Err(Error::new("only a loop marked 'recursive' can be called")),
        })
    }

    fn level(&mut self, source: &Value, recursion: Recursion, prints: bool) -> Result<Step> {
        let (function, frame) = (recursion.function.clone(), recursion.frame);
        let arguments = vec![carry(self.begin_loop(source, Some(recursion))?)];
        Ok(Step::Call(Invocation { function, arguments, frame, prints }))
    }

    /// What reaches an included template or a changed variable is not in the host's record of reads.
    pub(super) fn may_share(&self) -> bool {
        self.current().context.is_none() && !self.mutation.has_begun()
    }

    /// What another host offered for this site, or else what is needed to offer it.
    pub(super) fn recall_piece(&self, site: &Site, operands: Operands) -> Result<Value, Pending> {
        let frame = self.current();
        let locals = operands.locals().map(|value| value.cloned().unwrap_or(Value::Omit)).collect::<Vec<_>>();
        let file = Arc::as_ptr(frame.origin.file()).addr();
        let piece = [std::ptr::from_ref(site).addr(), file, frame.origin.range().start];
        self.resolver.recall(piece, &locals).map_err(|mark| Pending { piece, locals, mark })
    }

    pub(super) fn remember_piece(&self, Pending { piece, locals, mark }: Pending, value: &Value) {
        self.resolver.remember(piece, &locals, mark, value);
    }

    pub(super) fn recall_value(&mut self, site: &Site, operands: Operands) -> Option<Value> {
        match self.may_share().then(|| self.recall_piece(site, operands)) {
            Some(Ok(value)) => return Some(value),
            missed => self.recalled.push(missed.and_then(Result::err)),
        }
        None
    }

    pub(super) fn remember_value(&mut self, value: &Value) {
        if let Some(pending) = self.recalled.pop().flatten() {
            self.remember_piece(pending, value);
        }
    }

    /// Whether the loop has to run.
    pub(super) fn recall(&mut self, site: &Site, operands: Operands) -> Result<bool> {
        if let Some(printed) = self.recall_value(site, operands) {
            return self.output.push(printed).map(|()| false);
        }
        if self.recalled.last().is_some_and(Option::is_some) {
            self.output.begin();
        }
        Ok(true)
    }

    pub(super) fn remember(&mut self) -> Result<()> {
        if let Some(pending) = self.recalled.pop().flatten() {
            let printed = self.output.end()?;
            self.remember_piece(pending, &printed);
            self.output.push(printed)?;
        }
        Ok(())
    }
}
