//! Tells which step of a host's new run is which of its old one, and which have moved.

use std::collections::VecDeque;
use std::hash::{BuildHasher, Hash};

use foldhash::quality::FixedState;
use foldhash::{HashMap, HashSet};
use rayon::prelude::*;
use similar::{Algorithm, DiffTag, capture_diff_slices};

use super::names::{Shape, registers};
use super::order::settle;
use crate::run::steps::{Entry, Listing, RunStep, StepKind};

/// One side of a comparison. A step is known by its position in the listing.
pub struct Tree<'a> {
    pub listing: &'a Listing,
    pub shapes: Vec<Shape>,
    /// For each step, the position of the first that its task gave.
    pub tasks: Vec<u32>,
    /// The same, taking neighbours of one module for one task where names do not tell.
    pub places: Vec<u32>,
    /// The first task of each shape.
    by_shape: HashMap<u64, u32>,
}

impl<'a> Tree<'a> {
    pub fn new(listing: &'a Listing) -> Self {
        let (registers, mut tasks) = (registers(listing), Vec::new());
        // Steps without a name may as well be tasks of their own.
        for task in
            listing.entries.chunk_by(|one, next| Entry::is_same_task(one, next) && one.step.name.is_some())
        {
            tasks.extend(std::iter::repeat_n(tasks.len() as u32, task.len()));
        }
        let mut places = Vec::new();
        for task in listing.entries.chunk_by(Entry::is_same_task) {
            places.extend(std::iter::repeat_n(places.len() as u32, task.len()));
        }
        let shapes: Vec<_> = listing.entries.par_iter().map(|it| Shape::of(&it.step, &registers)).collect();
        let by_shape = shapes.iter().zip(&places).rev().map(|(shape, task)| (shape.digest, *task)).collect();
        Self { listing, shapes, tasks, places, by_shape }
    }

    /// The task here that is like a task of `other`.
    pub fn first_like(&self, other: &Self, at: u32) -> Option<u32> {
        self.by_shape.get(&other.shape(at).digest).copied().filter(|_| other.step(at).kind.is_task())
    }

    pub fn step(&self, at: u32) -> &'a RunStep {
        &self.listing.entries[at as usize].step
    }

    pub fn shape(&self, at: u32) -> &Shape {
        &self.shapes[at as usize]
    }
}

#[derive(Default)]
pub struct Alignment {
    pub old_of: HashMap<u32, u32>,
    pub new_of: HashMap<u32, u32>,
    /// As they are in the new run.
    pub moved: HashSet<u32>,
    /// Those of them that have only changed places with steps of other hosts.
    pub moved_among_hosts: HashSet<u32>,
}

/// What two steps have in common if they are one, and whether that is enough for steps in different places.
type Likeness = fn(&RunStep, &Shape) -> (u64, bool);

/// The surest first.
const LIKENESSES: [Likeness; 4] = [
    |step, shape| (digest((shape.digest, &step.name)), step.kind != StepKind::Section),
    |step, shape| (shape.digest, step.kind.is_task()),
    |step, shape| (shape.action_digest, step.kind.is_task()),
    |step, _| {
        let path = step.path();
        let name = step.name.as_ref().filter(|_| path.is_none());
        (digest((&step.module, name, &path)), name.is_some() || path.is_some())
    },
];

fn digest(value: impl Hash) -> u64 {
    FixedState::default().hash_one(value)
}

pub fn align([old, new]: [&Tree; 2], [before, after]: [&[u32]; 2]) -> Alignment {
    let mut found = Alignment::default();
    let [old_shapes, new_shapes] =
        [(old, before), (new, after)].map(|(tree, run)| run.iter().map(move |&at| tree.shape(at).digest));
    if old_shapes.eq(new_shapes) {
        before.iter().zip(after).for_each(|(&one, &other)| found.pair(one, other));
        return found;
    }
    for likeness in LIKENESSES {
        found.pair_in_place([old, new], [before, after], likeness);
        found.pair_anywhere([old, new], [before, after], likeness);
    }
    let before: Vec<_> = before.iter().filter_map(|at| found.new_of.get(at).copied()).collect();
    let after: Vec<_> = after.iter().copied().filter(|at| found.old_of.contains_key(at)).collect();
    if before != after {
        let [before, after] = [before, after].map(|run| settle(&run, |at| new.step(at)));
        found.moved.extend(&after);
        in_common(&before, &after).for_each(|(_, at)| _ = found.moved.remove(&after[at]));
    }
    found
}

impl Alignment {
    fn pair(&mut self, old: u32, new: u32) {
        self.old_of.insert(new, old);
        self.new_of.insert(old, new);
    }

    /// The steps that are paired already keep the others in their places.
    fn pair_in_place(&mut self, [old, new]: [&Tree; 2], [before, after]: [&[u32]; 2], likeness: Likeness) {
        let key = |tree: &Tree, at, partner: Option<u32>| {
            partner.ok_or_else(|| likeness(tree.step(at), tree.shape(at)).0)
        };
        let old_keys: Vec<_> = before.iter().map(|&at| key(old, at, self.new_of.get(&at).copied())).collect();
        let new_keys: Vec<_> =
            after.iter().map(|&at| key(new, at, self.old_of.get(&at).map(|_| at))).collect();
        in_common(&old_keys, &new_keys).for_each(|(one, other)| self.pair(before[one], after[other]));
    }

    fn pair_anywhere(&mut self, [old, new]: [&Tree; 2], [before, after]: [&[u32]; 2], likeness: Likeness) {
        let mut left = HashMap::<_, VecDeque<_>>::default();
        for &at in before.iter().filter(|at| !self.new_of.contains_key(at)) {
            left.entry(likeness(old.step(at), old.shape(at))).or_default().push_back(at);
        }
        for &at in after {
            if !self.old_of.contains_key(&at)
                && let key @ (_, true) = likeness(new.step(at), new.shape(at))
                && let Some(partner) = left.get_mut(&key).and_then(VecDeque::pop_front)
            {
                self.pair(partner, at);
            }
        }
    }
}

/// The positions of a longest common subsequence.
pub fn in_common<T: Hash + Ord + Copy>(
    old: &[T],
    new: &[T],
) -> impl Iterator<Item = (usize, usize)> + use<T> {
    // What the other side lacks would only slow the search.
    let [(old_at, old), (new_at, new)] = [(old, new), (new, old)].map(|(own, other)| {
        let other: HashSet<_> = other.iter().collect();
        own.iter().copied().enumerate().filter(|(_, it)| other.contains(it)).unzip::<_, _, Vec<_>, Vec<_>>()
    });
    let equal =
        capture_diff_slices(Algorithm::Myers, &old, &new).into_iter().filter(|it| it.tag() == DiffTag::Equal);
    equal
        .flat_map(|it| it.old_range().zip(it.new_range()))
        .map(move |(one, other)| (old_at[one], new_at[other]))
}
