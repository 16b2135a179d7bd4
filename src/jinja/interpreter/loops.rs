//! Runs `for`, with its `loop` variable, filter, `else` and recursion.

use std::sync::Arc;

use parking_lot::Mutex;

use super::globals::Bound;
use super::locals::Closure;
use super::macros::{Code, Invocation};
use super::{Flow, Interpreter};
use crate::jinja::library::Args;
use crate::jinja::tree::{For, LoopFilter};
use crate::value::{Error, List, Missing, Object, Result, Value, budget};

struct Loop {
    state: Arc<Mutex<State>>,
    recursion: Option<Recursion>,
}

/// One level of a recursive loop.
#[derive(Clone)]
pub struct Recursion {
    pub code: Arc<For>,
    closure: Closure,
    depth0: usize,
}

struct State {
    items: List,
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
        let depth0 = self.recursion.as_ref().map_or(0, |it| it.depth0);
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
            "depth" => (depth0 + 1).into(),
            "depth0" => depth0.into(),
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

/// One run of a loop.
pub struct Turns {
    /// The value of `loop`, if the body can read it.
    pub variable: Value,
    pub has_run: bool,
}

impl Turns {
    pub fn new(it: &For, items: &List, recursion: Option<Recursion>) -> Self {
        let variable = it.state.as_ref().map(|_| {
            let state =
                State { items: items.clone(), turns: 0, current: None, previous: None, last_changed: None };
            Value::Object(Arc::new(Loop { state: Arc::new(Mutex::new(state)), recursion }))
        });
        Self { variable: variable.unwrap_or_default(), has_run: false }
    }

    fn with_state<T>(&self, action: impl FnOnce(&mut State) -> T) -> Option<T> {
        self.variable.as_object::<Loop>().map(|it| action(&mut it.state.lock()))
    }

    /// The next turn is that of the item at `index`.
    pub fn skip_to(&self, index: usize) {
        self.with_state(|state| {
            (state.turns, state.current) = (index, index.checked_sub(1).and_then(|it| state.items.get(it)));
        });
    }

    /// Whether a turn has asked about the turns before it, with `loop.changed`.
    pub fn looked_back(&self) -> bool {
        self.with_state(|state| state.last_changed.is_some()) == Some(true)
    }
}

/// The list that a loop goes over, or else an unknown value.
pub fn items_of(source: &Value) -> Result<Value> {
    let items = match source {
        Value::List(list @ List::Mutable(_)) => list.clone(),
        _ => match source.iterate() {
            Err(error) if error.is_unknown() => return Ok(error.into()),
            items => List::Plain(items?),
        },
    };
    budget::spend(items.len() * 8)?;
    Ok(Value::List(items))
}

/// `None` unless the callee is `loop`.
pub fn recurse(callee: &Value, args: &Args) -> Option<Result<Invocation>> {
    Some(match (&callee.as_object::<Loop>()?.recursion, &args.positional[..]) {
        (Some(outer), [source]) => level(source, Recursion { depth0: outer.depth0 + 1, ..outer.clone() }),
        (Some(_), _) => Err(Error::new("loop() takes one argument")),
        (None, _) => Err(Error::new("only a loop marked 'recursive' can be called")),
    })
}

fn level(source: &Value, recursion: Recursion) -> Result<Invocation> {
    Ok(Invocation { closure: recursion.closure.clone(), code: Code::Level(recursion, items_of(source)?) })
}

/// A list that grows meanwhile is followed, as in Python.
fn each(items: &List) -> impl Iterator<Item = Value> {
    (0..).map_while(|index| items.get(index))
}

impl Interpreter<'_> {
    pub(super) fn run_for(&mut self, it: &Arc<For>) -> Result<Flow> {
        match &it.sharing {
            Some(sharing) if self.may_share() => self.shared_loop(it, sharing).map(|()| Flow::Next),
            _ => self.unshared_loop(it),
        }
    }

    pub(super) fn unshared_loop(&mut self, it: &Arc<For>) -> Result<Flow> {
        let (source, range) = (self.evaluate(&it.items)?, &it.items.range);
        self.output.mapper.iter_mut().for_each(|mapper| mapper.begin_loop());
        if it.is_recursive {
            let outermost =
                Recursion { code: it.clone(), closure: self.locals.enclose(self.frame), depth0: 0 };
            let printed = self.at(range, |this| this.invoke(level(&source, outermost)?))?;
            return self.emit(printed, range).map(|()| Flow::Next);
        }
        if self.drafts() {
            return self.draft_loop(it, &source);
        }
        let items = self.at(range, |_| items_of(&source))?;
        self.run_level(it, &items, None)
    }

    /// `items` is what [`items_of`] gave.
    pub(super) fn run_level(
        &mut self,
        it: &For,
        items: &Value,
        recursion: Option<Recursion>,
    ) -> Result<Flow> {
        let Value::List(items) = items else {
            return self.skip_undecided(items.mismatch("a list"), it.effects, [], &it.items.range);
        };
        let items = self.tested_early(it, items)?;
        let mut turns = Turns::new(it, &items, recursion);
        self.run_turns(it, &items, &mut turns)?;
        it.otherwise.as_ref().filter(|_| !turns.has_run).map_or(Ok(Flow::Next), |scope| self.run_scope(scope))
    }

    /// The items that pass the filter, if the body needs to know them all beforehand.
    pub(super) fn tested_early(&mut self, it: &For, items: &List) -> Result<List> {
        let Some(filter) = it.filter.as_ref().filter(|filter| filter.is_early) else {
            return Ok(items.clone());
        };
        let mut kept = Vec::new();
        for item in each(items) {
            self.if_passes(it, filter, &item, &mut |_| {
                kept.push(item.clone());
                Ok(Flow::Next)
            })?;
        }
        Ok(List::Plain(Arc::new(kept)))
    }

    pub(super) fn run_turns(&mut self, it: &For, items: &List, turns: &mut Turns) -> Result<()> {
        for item in each(items) {
            if self.run_turn(it, &item, turns)? == Flow::Break {
                break;
            }
        }
        Ok(())
    }

    pub(super) fn run_turn(&mut self, it: &For, item: &Value, turns: &mut Turns) -> Result<Flow> {
        self.at(&it.items.range, |_| budget::spend(8))?;
        if !it.reread.is_empty() && !self.drafts() {
            self.mutation.forget(&it.reread);
        }
        let mut run = |this: &mut Self| {
            turns.has_run = true;
            turns.with_state(|state| {
                state.turns += 1;
                state.previous = state.current.replace(item.clone());
            });
            this.scoped(&it.turn.locals, |this| {
                this.assign(&it.target, item.clone())?;
                it.state.iter().for_each(|state| this.set(state, turns.variable.clone()));
                this.run_body(&it.turn.body)
            })
        };
        // A draft has kept the items that may pass, and still has to show their condition.
        match it.filter.as_ref().filter(|filter| !filter.is_early || self.drafts() && !it.is_recursive) {
            Some(filter) => self.if_passes(it, filter, item, &mut run),
            None => run(self),
        }
    }

    fn if_passes(
        &mut self,
        it: &For,
        filter: &LoopFilter,
        item: &Value,
        run: &mut dyn FnMut(&mut Self) -> Result<Flow>,
    ) -> Result<Flow> {
        let value = self.scoped(&filter.locals, |this| {
            this.assign(&it.target, item.clone())?;
            this.evaluate(&filter.test)
        })?;
        if self.drafts() && !it.is_recursive {
            return self.draft_if(&value, run);
        }
        let passes = self.at(&filter.test.range, |this| this.truth(&value, &filter.test.range))?;
        if passes { run(self) } else { Ok(Flow::Next) }
    }
}
