//! Shares the turns of a loop that compares each item with the host's own name, as a list of peers does.
//!
//! The first host runs every turn, and offers what each printed. Another host runs only its own turn and
//! the first host's, since those alone can come out differently, and takes the rest as they are.

use std::sync::Arc;

use parking_lot::Mutex;

use super::bridge::Operands;
use super::loops::{self, Pending};
use super::{Runtime, logic, output};
use crate::jinja::program::{Comparison, Site};
use crate::value::{Object, Result, Text, Value};

const OWN_NAME: &str = "inventory_hostname";
/// A shorter loop is not worth it. Nor could a few pieces be joined, since a single one keeps its type.
const FEWEST_PRINTING_TURNS: usize = 8;

/// One run of such a loop.
struct Peers {
    own_name: Value,
    turns: Mutex<Turns>,
}

impl Object for Peers {
    fn type_name(&self) -> &'static str {
        "Peers"
    }
}

#[derive(Default)]
enum Turns {
    #[default]
    Unshared,
    /// Where each turn began among the printed pieces.
    Recorded(Pending, Vec<usize>),
    /// The turns that are still to run, the next one last, and how many are done.
    Taken { table: Table, to_run: Vec<usize>, done: usize },
}

/// What the first host offers.
struct Table {
    items: Arc<Vec<Value>>,
    text: Text,
    /// Where each turn begins in `text`, and then the end.
    starts: Arc<Vec<Value>>,
    own_turn: Value,
}

impl Table {
    fn of(value: &Value) -> Option<Self> {
        let [items, Value::Str(text), starts, own_turn] = &value.as_sequence()?[..] else { return None };
        Some(Self {
            items: items.as_sequence()?,
            text: text.clone(),
            starts: starts.as_sequence()?,
            own_turn: own_turn.clone(),
        })
    }

    fn printed(&self, turns: std::ops::Range<usize>) -> Value {
        let [start, end] =
            [turns.start, turns.end].map(|turn| self.starts[turn].as_int().unwrap_or(0) as usize);
        self.text.slice(start..end).into()
    }
}

pub fn items(peers: &Value) -> Option<Value> {
    match &*peers.as_object::<Peers>()?.turns.lock() {
        Turns::Taken { table, to_run, .. } => {
            Some(Value::list(to_run.iter().rev().map(|&turn| table.items[turn].clone())))
        }
        _ => None,
    }
}

pub fn is_own_host(item: &Value, peers: &Value) -> Result<bool> {
    logic::compare(
        Comparison::Equal,
        item,
        peers.as_object::<Peers>().map_or(&Value::None, |it| &it.own_name),
    )
}

fn taken(table: Table, own_name: &str) -> Turns {
    let own_turn = table.items.iter().position(|it| it.as_str() == Some(own_name));
    let mut to_run: Vec<_> =
        own_turn.into_iter().chain(table.own_turn.as_int().map(|it| it as usize)).collect();
    to_run.sort_by_key(|turn| std::cmp::Reverse(*turn));
    to_run.dedup();
    Turns::Taken { table, to_run, done: 0 }
}

impl Runtime {
    /// Comes before the loop's items are evaluated, since what they read counts too.
    pub(super) fn begin_peers(&mut self, site: &Site, operands: Operands) -> Result<Value> {
        let (own_name, turns) = match self.resolver.own_name().filter(|_| self.may_share()) {
            None => (self.name(&OWN_NAME.into(), false)?, Turns::Unshared),
            Some(own_name) => {
                let turns = match self.recall_piece(site, operands) {
                    Ok(offered) => {
                        Table::of(&offered).map_or(Turns::Unshared, |table| taken(table, &own_name))
                    }
                    Err(pending) => Turns::Recorded(pending, Vec::new()),
                };
                (own_name.into(), turns)
            }
        };
        if matches!(turns, Turns::Recorded(..)) {
            self.output.begin();
        } else {
            self.note_own_name();
        }
        Ok(Value::Object(Arc::new(Peers { own_name, turns: Mutex::new(turns) })))
    }

    /// Whatever holds the loop does depend on it.
    fn note_own_name(&self) {
        self.resolver.variable(&OWN_NAME.into());
    }

    /// `state` is the loop's.
    pub(super) fn begin_peer_turn(&mut self, state: &Value, peers: &Value) -> Result<()> {
        match peers.as_object::<Peers>().map(|it| it.turns.lock()).as_deref_mut() {
            Some(Turns::Recorded(_, starts)) => starts.push(self.output.captured_pieces()),
            Some(Turns::Taken { table, to_run, done }) => {
                let turn = to_run.pop().unwrap_or(*done);
                self.output.push(table.printed(*done..turn))?;
                loops::skip_to(state, &table.items, turn);
                *done = turn + 1;
            }
            _ => {}
        }
        Ok(())
    }

    pub(super) fn end_peers(&mut self, state: &Value, peers: &Value) -> Result<()> {
        let Some(Peers { own_name, turns }) = peers.as_object() else { return Ok(()) };
        match std::mem::take(&mut *turns.lock()) {
            Turns::Unshared => Ok(()),
            Turns::Taken { table, done, .. } => self.output.push(table.printed(done..table.items.len())),
            Turns::Recorded(pending, starts) => {
                let pieces = self.output.take();
                let table = table(&pieces, &starts, loops::all_items(state), own_name);
                self.remember_piece(pending, &table.unwrap_or_default());
                self.note_own_name();
                self.output.push(output::join(pieces, self.output.joining)?)
            }
        }
    }
}

/// `None` unless the items are distinct names, and all that was printed is public text.
fn table(pieces: &[Value], starts: &[usize], items: Arc<Vec<Value>>, own_name: &Value) -> Option<Value> {
    let names: foldhash::HashSet<_> = items.iter().filter_map(Value::as_str).collect();
    if names.len() != items.len() || starts.len() != items.len() {
        return None;
    }
    let (mut text, mut offsets, mut printing) = (String::new(), vec![Value::Int(0)], 0);
    for (turn, &start) in starts.iter().enumerate() {
        let of_turn = &pieces[start..starts.get(turn + 1).copied().unwrap_or(pieces.len())];
        for piece in of_turn {
            let is_text = piece.as_str().is_some() || piece.is_number();
            (is_text && piece.own_secrecy().is_none()).then(|| piece.write_text(&mut text).ok())??;
        }
        printing += usize::from(!of_turn.is_empty());
        offsets.push(text.len().into());
    }
    let own_turn = items.iter().position(|item| item == own_name);
    (printing >= FEWEST_PRINTING_TURNS)
        .then(|| Value::list([items.into(), text.into(), offsets.into(), Value::from(own_turn)]))
}
