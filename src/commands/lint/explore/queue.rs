//! The settings that wait to be tried, and how they share renders.
//!
//! While there are renders enough, each has one to itself. Beyond that, those that cannot hide each other's code go together.

use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::Arc;

use indexmap::IndexMap;

use super::leads::Site;
use super::trial::{Knob, Trial};
use crate::commands::lint::reading::Names;

const MOST_IN_A_RENDER: usize = 20;

#[derive(Clone)]
pub struct Candidate {
    /// The wish, with what led to its site.
    pub trial: Trial,
    pub wish: Trial,
    pub weight: usize,
    pub gates: Arc<Names>,
    pub file: PathBuf,
    /// If the render does not come to the site, this is tried in its place.
    pub second_try: Option<(Site, Trial)>,
}

#[derive(Clone, Default)]
pub struct Batch {
    pub trial: Trial,
    pub members: Vec<Candidate>,
}

#[derive(Default)]
pub struct Queue {
    waiting: IndexMap<Trial, Candidate>,
    taken: HashSet<Trial>,
}

impl Queue {
    pub fn push(&mut self, candidate: Candidate) {
        match self.waiting.get_mut(&candidate.trial) {
            Some(same) => same.weight += candidate.weight,
            None if self.taken.contains(&candidate.trial) => {}
            None => _ = self.waiting.insert(candidate.trial.clone(), candidate),
        }
    }

    pub fn push_again(&mut self, candidate: Candidate) {
        self.taken.remove(&candidate.trial);
        self.push(candidate);
    }

    /// The weightiest go first.
    pub fn take(&mut self, renders: usize) -> Vec<Batch> {
        let mut batches = vec![Batch::default(); renders];
        self.waiting.sort_by_cached_key(|_, it| std::cmp::Reverse(it.weight));
        self.waiting.retain(|trial, candidate| {
            let crowding = |batch: &&mut Batch| {
                (batch.members.iter().filter(|it| it.file == candidate.file).count(), batch.members.len())
            };
            let Some(batch) = batches.iter_mut().filter(|it| it.admits(candidate)).min_by_key(crowding)
            else {
                return true;
            };
            batch.trial = batch.trial.with(trial);
            batch.members.push(candidate.clone());
            self.taken.insert(trial.clone());
            false
        });
        batches.retain(|it| !it.members.is_empty());
        batches
    }

    pub fn waiting(&self) -> impl Iterator<Item = &Candidate> {
        self.waiting.values()
    }
}

impl Batch {
    fn admits(&self, new: &Candidate) -> bool {
        let hides = |one: &Candidate, other: &Candidate| {
            one.trial.0.keys().any(|it| !other.trial.0.contains_key(it) && it.bears_on(&other.gates))
        };
        self.members.len() < MOST_IN_A_RENDER
            && new.trial.agrees_with(&self.trial)
            && !self.members.iter().any(|old| hides(old, new) || hides(new, old))
    }

    /// The part of it that likely led to a place with these gates, in a role of this name.
    pub fn part_for(&self, gates: &Names, role: Option<&str>) -> Trial {
        let role = role.map(|it| it.replace('-', "_"));
        let bears = |knob: &Knob| match (knob, &role) {
            (Knob::Variable(name), Some(role))
                if name.ends_with(role) && name.len() <= role.len() + "install_".len() =>
            {
                true
            }
            _ => knob.bears_on(gates),
        };
        let relevant = self.members.iter().filter(|it| it.trial.0.keys().any(bears));
        let part = relevant.fold(Trial::default(), |all, it| all.with(&it.trial));
        if part.is_empty() { self.trial.clone() } else { part }
    }
}
