//! Spares a task's hosts most of the search for a shared result.
//!
//! Within one task, most names mean the same on all the hosts of a kind. Once one of them has found a result, the
//! others need only compare the few names that may differ.

use std::sync::Arc;

use foldhash::HashMap;
use parking_lot::RwLock;

use super::identity::{identify, key_of};
use super::resolve::Definition;
use super::sharing::Read;
use crate::input::sealed::ANY_NAME;
use crate::jinja::Piece;
use crate::value::Value;

/// They hold for one stack of layers, while no host's variables change.
#[derive(Default)]
pub struct Shortcuts(RwLock<HashMap<(Piece, usize), Shortcut>>);

struct Shortcut {
    value: Value,
    reads: Arc<[Read]>,
    /// In the order read, each with the bytes that identify its definition.
    to_compare: Vec<(Arc<str>, Vec<u8>)>,
}

impl Shortcuts {
    pub fn take(
        &self,
        piece: Piece,
        kind: usize,
        resolve: impl Fn(&str) -> Definition,
    ) -> Option<(Value, Arc<[Read]>)> {
        let all = self.0.read();
        let shortcut = all.get(&(piece, kind))?;
        let mut key = Vec::with_capacity(if shortcut.to_compare.is_empty() { 0 } else { 128 });
        let is_same = |(name, theirs): &(Arc<str>, Vec<u8>)| {
            key.clear();
            identify(&resolve(name), &mut key).is_some() && key == *theirs
        };
        let holds = shortcut.to_compare.iter().all(is_same);
        holds.then(|| (shortcut.value.clone(), shortcut.reads.clone()))
    }

    /// For a result that was found among the shared ones. The first such result is the one that is kept.
    pub fn add(
        &self,
        piece: Piece,
        kind: usize,
        value: &Value,
        reads: &Arc<[Read]>,
        may_differ: impl Fn(&str) -> bool,
    ) {
        if self.0.read().contains_key(&(piece, kind)) {
            return;
        }
        let mut to_compare = Vec::new();
        for read in reads.iter() {
            let Read::Name(name, definition) = read else { return };
            if may_differ(name) || is_special(name) || may_differ(ANY_NAME) {
                let Some(key) = key_of(definition) else { return };
                to_compare.push((name.clone(), key));
            }
        }
        self.0
            .write()
            .insert((piece, kind), Shortcut { value: value.clone(), reads: reads.clone(), to_compare });
    }
}

/// Whether the host itself, its connection or the template that is being rendered may define the name.
fn is_special(name: &str) -> bool {
    ["#", "ansible_", "inventory_", "template_", "environment", "discovered_"]
        .iter()
        .any(|it| name.starts_with(it))
}
