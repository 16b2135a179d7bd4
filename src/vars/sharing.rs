//! Computes a value once for all the hosts that would read the same inputs.
//!
//! An evaluation is a function of the names it reads, in order. So the results of one piece of
//! template form a decision tree: each node asks for a name, and a host follows the branch for the
//! definition that the name has there. A host that reaches a leaf would have computed just that.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use foldhash::HashMap;
use parking_lot::RwLock;

use super::identity::{identify, is_portable, key_of};
use super::resolve::Definition;
use crate::jinja::Piece;
use crate::value::{Dict, List, Value};

/// What an evaluation read.
#[derive(Clone)]
pub enum Read {
    Name(Arc<str>, Definition),
    /// The reads of a variable that it used.
    Nested(Arc<[Read]>),
}

/// Each name once, in the order first read.
pub fn flatten(reads: &[Read]) -> Vec<(Arc<str>, Definition)> {
    fn walk(
        reads: &[Read],
        seen: &mut foldhash::HashSet<usize>,
        names: &mut indexmap::IndexMap<Arc<str>, Definition, foldhash::fast::RandomState>,
    ) {
        for read in reads {
            match read {
                Read::Name(name, definition) => {
                    _ = names.entry(name.clone()).or_insert_with(|| definition.clone())
                }
                Read::Nested(nested) if seen.insert(nested.as_ptr().addr()) => walk(nested, seen, names),
                Read::Nested(_) => {}
            }
        }
    }
    let mut names = indexmap::IndexMap::default();
    walk(reads, &mut Default::default(), &mut names);
    names.into_iter().collect()
}

pub enum Found {
    Result(Value, Arc<[Read]>),
    /// False if the result would not be kept, so that offering it is wasted work.
    Nothing {
        has_room: bool,
    },
}

#[derive(Default)]
pub struct Shared {
    trees: RwLock<HashMap<Piece, Tree>>,
    #[cfg(test)]
    pub results_taken: AtomicUsize,
    #[cfg(test)]
    pub hosts_found_alike: AtomicUsize,
}

struct Tree {
    root: Option<Branch>,
    /// About how many bytes it keeps alive.
    weight: usize,
    /// How many searches in a row have ended where there is no room.
    dead_ends: AtomicUsize,
    /// Whatever the piece's address belongs to, so that the address is not used again.
    _owner: Definition,
}

enum Branch {
    Ask(Question),
    Answer(Value, Arc<[Read]>),
}

struct Question {
    /// `None` asks for the next of a loop's outer locals.
    name: Option<Arc<str>>,
    /// A key may hold a definition's address, so the definition is kept beside it.
    branches: HashMap<Box<[u8]>, (Definition, Option<Branch>)>,
    followed: AtomicUsize,
}

/// A name that differs on every host would otherwise fill the tree with results that nobody asks for again.
const FREE_BRANCHES: usize = 32;

/// After this many, it is likely that each host has a result of its own, and only some hosts search.
const MOST_DEAD_ENDS: usize = 64;

/// A tree starts afresh beyond this. A loop that adds to a fact offers a longer list at each turn.
const TREE_BYTES: usize = 32 << 20;

/// Its elements are mostly shared with other values, so they do not count.
fn weight_of(value: &Value) -> usize {
    match value {
        Value::Str(text) => text.len(),
        Value::List(List::Plain(items)) => items.len() * size_of::<Value>(),
        Value::Dict(Dict::Plain(map)) => map.len() * 3 * size_of::<Value>(),
        _ => 0,
    }
}

/// These hold nothing but names, and searching them for each host would take the square of the fleet.
const FLEET_NAMES: [&str; 5] =
    ["groups", "ansible_play_hosts", "ansible_play_hosts_all", "ansible_play_batch", "play_hosts"];

impl Question {
    fn has_room(&self) -> bool {
        self.branches.len() < FREE_BRANCHES + self.followed.load(Ordering::Relaxed)
    }
}

impl Tree {
    fn search(&self, locals: &[Value], resolve: impl Fn(&str) -> Definition) -> Found {
        let (mut locals, mut key) = (locals.iter(), Vec::with_capacity(128));
        let mut branch = self.root.as_ref();
        loop {
            let question = match branch {
                None => return Found::Nothing { has_room: true },
                Some(Branch::Answer(value, reads)) => {
                    return Found::Result(value.clone(), reads.clone());
                }
                Some(Branch::Ask(question)) => question,
            };
            let definition = match &question.name {
                Some(name) => resolve(name),
                None => locals.next().map_or(Definition::Volatile, |local| Definition::Value(local.clone())),
            };
            key.clear();
            if identify(&definition, &mut key).is_none() {
                return Found::Nothing { has_room: false };
            }
            let Some((_, next)) = question.branches.get(&key[..]) else {
                return Found::Nothing { has_room: question.has_room() };
            };
            if question.branches.len() >= FREE_BRANCHES {
                question.followed.fetch_add(1, Ordering::Relaxed);
            }
            branch = next.as_ref();
        }
    }
}

impl Shared {
    /// A host that `is_scout` searches even where many have found nothing.
    pub fn find(
        &self,
        piece: Piece,
        locals: &[Value],
        is_scout: bool,
        resolve: impl Fn(&str) -> Definition,
    ) -> Found {
        let trees = self.trees.read();
        let Some(tree) = trees.get(&piece) else { return Found::Nothing { has_room: true } };
        let dead_ends = tree.dead_ends.load(Ordering::Relaxed);
        if dead_ends >= MOST_DEAD_ENDS && !is_scout {
            return Found::Nothing { has_room: false };
        }
        let found = tree.search(locals, resolve);
        let now = if matches!(found, Found::Nothing { has_room: false }) { dead_ends + 1 } else { 0 };
        // Writing what other cores read is slow.
        if now != dead_ends {
            tree.dead_ends.store(now, Ordering::Relaxed);
        }
        #[cfg(test)]
        self.results_taken.fetch_add(matches!(found, Found::Result(..)).into(), Ordering::Relaxed);
        found
    }

    pub fn offer(&self, piece: Piece, owner: Definition, locals: &[Value], reads: &[Read], value: &Value) {
        /// The tree is freed by recursion.
        const MOST_READS: usize = 4_000;
        let locals = locals.iter().map(|local| (None, Definition::Value(local.clone())));
        let inputs: Vec<_> =
            locals.chain(flatten(reads).into_iter().map(|(name, it)| (Some(name), it))).collect();
        let branch_key = |(name, definition): &(Option<Arc<str>>, Definition)| {
            let is_fleet = name.as_deref().is_some_and(|name| FLEET_NAMES.contains(&name));
            let is_tied = !is_fleet && matches!(definition, Definition::Value(value) if !is_portable(value));
            key_of(definition).filter(|_| !is_tied).map(Vec::into_boxed_slice)
        };
        let Some(keys) = inputs.iter().map(branch_key).collect::<Option<Vec<_>>>() else { return };
        if keys.len() > MOST_READS || !is_portable(value) {
            return;
        }
        let mut trees = self.trees.write();
        let Tree { root, weight, .. } =
            trees.entry(piece).or_insert(Tree { root: None, weight: 0, dead_ends: 0.into(), _owner: owner });
        if *weight > TREE_BYTES {
            (*root, *weight) = (None, 0);
        }
        *weight += weight_of(value);
        let mut slot = root;
        for ((name, definition), key) in inputs.iter().zip(keys) {
            let new = || {
                Branch::Ask(Question { name: name.clone(), branches: HashMap::default(), followed: 0.into() })
            };
            match slot.get_or_insert_with(new) {
                Branch::Ask(question) if question.name == *name => {
                    let branch = question.branches.entry(key).or_insert_with(|| {
                        *weight +=
                            if let Definition::Value(value) = definition { weight_of(value) } else { 0 };
                        (definition.clone(), None)
                    });
                    slot = &mut branch.1;
                }
                _ => return,
            }
        }
        let named = inputs.into_iter().filter_map(|(name, definition)| Some(Read::Name(name?, definition)));
        slot.get_or_insert(Branch::Answer(value.clone(), named.collect()));
    }
}
