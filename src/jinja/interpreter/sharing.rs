//! Shares a part of a template between hosts: a loop, or a chain of filters over the fleet.
//!
//! Of a loop over peers, which compares each item with the host's own name, the first host runs every turn and
//! offers what each printed. Another host runs only its own turn and the first host's, and takes the rest.

use std::sync::Arc;

use super::loops::{Turns, items_of};
use super::{Interpreter, output};
use crate::jinja::observer::source_map;
use crate::jinja::tree::{Expr, For, LoopSharing, Slot};
use crate::jinja::{Mark, Piece};
use crate::value::{List, Result, Value};

pub const OWN_NAME: &str = "inventory_hostname";
/// A shorter loop is not worth it. Nor could a few pieces be joined, since a single one keeps its type.
const FEWEST_PRINTING_TURNS: usize = 8;

/// What is needed to offer a result to other hosts.
struct Pending {
    piece: Piece,
    locals: Vec<Value>,
    mark: Mark,
}

impl Interpreter<'_> {
    /// What reaches an included template or a changed variable is not in the host's record of reads.
    pub(super) fn may_share(&self) -> bool {
        let is_traced = self.observer.is_some() && source_map::is_recording();
        self.current().context.is_none() && !self.mutation.has_begun() && !self.drafts() && !is_traced
    }

    /// What another host offered for the node at this address.
    fn recall(&self, node: usize, inputs: &[Slot]) -> Result<Value, Pending> {
        let origin = &self.current().origin;
        let locals: Vec<_> =
            inputs.iter().map(|slot| self.locals.value(*slot).cloned().unwrap_or(Value::Omit)).collect();
        let piece = [node, Arc::as_ptr(origin.file()).addr(), origin.range().start];
        self.resolver.recall(piece, &locals).map_err(|mark| Pending { piece, locals, mark })
    }

    /// After a failure there is no `value`.
    fn remember(&self, Pending { piece, locals, mark }: Pending, value: Option<&Value>) {
        let mark = Mark { has_room: mark.has_room && value.is_some(), ..mark };
        self.resolver.remember(piece, &locals, mark, value.unwrap_or(&Value::None));
    }

    pub(super) fn shared_value(&mut self, expr: &Expr) -> Result<Value> {
        self.recall(std::ptr::from_ref(expr).addr(), &[]).or_else(|pending| {
            let value = self.evaluate_compound(expr);
            self.remember(pending, value.as_ref().ok());
            value
        })
    }

    pub(super) fn shared_loop(&mut self, it: &Arc<For>, sharing: &LoopSharing) -> Result<()> {
        let own_name = sharing.is_over_peers.then(|| self.resolver.own_name());
        if matches!(own_name, Some(None)) {
            return self.unshared_loop(it).map(drop);
        }
        let recalled = self.recall(Arc::as_ptr(it).addr(), &sharing.inputs);
        self.at(&it.items.range, |this| match (recalled, own_name.flatten().map(Value::from)) {
            (Ok(printed), None) => this.output.push(printed),
            (Err(pending), None) => {
                let start = this.output.len();
                let printed = this.unshared_loop(it).and_then(|_| this.output.end(start));
                this.remember(pending, printed.as_ref().ok());
                this.output.push(printed?)
            }
            (recalled, Some(own_name)) => {
                let outcome = match recalled.map(|offered| Table::of(&offered)) {
                    Ok(Some(table)) => this.take_turns(it, &table, &own_name),
                    Ok(None) => this.unshared_loop(it).map(drop),
                    Err(pending) => this.offer_turns(it, pending, own_name),
                };
                // Whatever holds the loop does depend on it.
                this.resolver.variable(&OWN_NAME.into());
                outcome
            }
        })
    }

    fn offer_turns(&mut self, it: &For, pending: Pending, own_name: Value) -> Result<()> {
        let start = self.output.len();
        let table = self.record_turns(it, own_name);
        self.own_name = None;
        self.remember(pending, table.as_ref().ok());
        table?;
        let printed = output::join(self.output.take(start), self.output.joining)?;
        self.output.push(printed)
    }

    /// The [`Table`] as a value, or none if the turns cannot be shared.
    fn record_turns(&mut self, it: &For, own_name: Value) -> Result<Value> {
        let items = items_of(&self.evaluate(&it.items)?)?;
        let Value::List(list) = &items else { return self.run_level(it, &items, None).map(|_| Value::None) };
        let (mut turns, mut starts, items) =
            (Turns::new(it, list, None), vec![self.output.len()], list.items());
        self.own_name = Some(own_name.clone());
        for item in items.iter() {
            self.run_turn(it, item, &mut turns)?;
            starts.push(self.output.len());
        }
        let table =
            (!turns.looked_back()).then(|| Table::value(self.output.pieces(), &starts, items, &own_name));
        Ok(table.flatten().unwrap_or_default())
    }

    fn take_turns(&mut self, it: &For, table: &Table, own_name: &Value) -> Result<()> {
        let own_turn = table.items.iter().position(|item| item == own_name);
        let to_run: std::collections::BTreeSet<_> = own_turn.into_iter().chain(table.own_turn).collect();
        let (mut turns, mut done) = (Turns::new(it, &List::Plain(table.items.clone()), None), 0);
        for turn in to_run {
            self.output.push(table.printed(done..turn))?;
            turns.skip_to(turn);
            self.run_turn(it, &table.items[turn], &mut turns)?;
            done = turn + 1;
        }
        self.output.push(table.printed(done..table.items.len()))
    }
}

/// What the first host offers of a loop over peers.
struct Table {
    items: Arc<Vec<Value>>,
    text: Value,
    /// Where each turn begins in `text`, and then the end.
    starts: Arc<Vec<Value>>,
    own_turn: Option<usize>,
}

impl Table {
    /// `None` unless the items are distinct names, and all that was printed is public text.
    fn value(pieces: &[Value], starts: &[usize], items: Arc<Vec<Value>>, own_name: &Value) -> Option<Value> {
        let names: foldhash::HashSet<_> = items.iter().filter_map(Value::as_str).collect();
        if names.len() != items.len() {
            return None;
        }
        let (mut text, mut offsets, mut printing) = (String::new(), vec![Value::Int(0)], 0);
        for turn in starts.windows(2) {
            for piece in &pieces[turn[0]..turn[1]] {
                let is_text = piece.as_str().is_some() || piece.is_number();
                (is_text && piece.own_secrecy().is_none()).then(|| piece.write_text(&mut text).ok())??;
            }
            printing += usize::from(turn[0] < turn[1]);
            offsets.push(text.len().into());
        }
        let own_turn = items.iter().position(|item| item == own_name);
        (printing >= FEWEST_PRINTING_TURNS)
            .then(|| Value::list([items.into(), text.into(), offsets.into(), Value::from(own_turn)]))
    }

    fn of(value: &Value) -> Option<Self> {
        let [items, text, starts, own_turn] = &value.as_sequence()?[..] else { return None };
        let own_turn = own_turn.as_int().map(|turn| turn as usize);
        Some(Self {
            items: items.as_sequence()?,
            text: text.clone(),
            starts: starts.as_sequence()?,
            own_turn,
        })
    }

    fn printed(&self, turns: std::ops::Range<usize>) -> Value {
        let [start, end] =
            [turns.start, turns.end].map(|turn| self.starts[turn].as_int().unwrap_or(0) as usize);
        self.text.as_str().unwrap_or_default()[start..end].into()
    }
}
