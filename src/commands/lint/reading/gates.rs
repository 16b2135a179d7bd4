//! Which units lead to which, and the variables that decide whether a host gets there.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::Source;
use crate::run::written::Unit;

pub type Names = BTreeSet<Arc<str>>;

/// How many definitions are followed from a name in a condition.
const DEPTH: usize = 2;

#[derive(Default)]
pub struct Graph {
    /// For each unit, those that lead to it, and the names that decide so.
    from: BTreeMap<Unit, Vec<(Unit, Names)>>,
    to: BTreeMap<Unit, Vec<Unit>>,
}

impl Graph {
    pub fn add(&mut self, from: &Unit, to: &Unit, names: Names) {
        self.from.entry(to.clone()).or_default().push((from.clone(), names));
        self.to.entry(from.clone()).or_default().push(to.clone());
    }

    pub fn is_led_to(&self, unit: &Unit) -> bool {
        self.from.contains_key(unit)
    }

    /// With `unit` itself.
    pub fn before<'a>(&'a self, unit: &'a Unit) -> BTreeSet<&'a Unit> {
        closure(unit, |it| self.from.get(it).into_iter().flatten().map(|(from, _)| from))
    }

    /// With `unit` itself.
    pub fn after<'a>(&'a self, unit: &'a Unit) -> BTreeSet<&'a Unit> {
        closure(unit, |it| self.to.get(it).into_iter().flatten())
    }
}

fn closure<'a, I: Iterator<Item = &'a Unit>>(
    start: &'a Unit,
    next: impl Fn(&'a Unit) -> I,
) -> BTreeSet<&'a Unit> {
    let (mut all, mut pending) = (BTreeSet::new(), vec![start]);
    while let Some(unit) = pending.pop() {
        if all.insert(unit) {
            pending.extend(next(unit));
        }
    }
    all
}

impl Source<'_> {
    /// The variables that decide whether a host comes to `unit`.
    pub fn gates(&self, unit: &Unit) -> Names {
        let links = self.graph.before(unit).into_iter().flat_map(|it| self.graph.from.get(it)).flatten();
        self.with_their_inputs(links.flat_map(|(_, names)| names).cloned().collect())
    }

    /// Adds the variables that their definitions read.
    pub fn with_their_inputs(&self, mut names: Names) -> Names {
        let mut newest = Vec::from_iter(names.iter().cloned());
        for _ in 0..DEPTH {
            let snippets = newest.iter().flat_map(|name| self.of_variables.get(name)).flatten();
            let inputs = snippets.flat_map(|it| &it.reads).map(|it| it.name.clone());
            newest = inputs.filter(|name| names.insert(name.clone())).collect();
        }
        names
    }
}
