//! What differs between a host's two runs, once they are aligned.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use indexmap::IndexMap;

use super::align::{Alignment, Tree};
use super::names::{ITEM, Links, loop_variables};
use crate::commands::compare::Status;
use crate::run::steps::{RunStep, StepKind};

/// So many steps with the same change to their keywords are one finding.
const MANY: usize = 3;

/// Each result's old name with its new one, also where the two are the same.
pub type Renames = HashSet<(Arc<str>, Arc<str>)>;

/// One step, or several that moved together or had their keywords changed alike.
pub struct Finding {
    pub status: Status,
    pub old: Vec<u32>,
    pub new: Vec<u32>,
    pub has_moved: bool,
}

pub struct Runs<'a> {
    pub trees: [&'a Tree<'a>; 2],
    pub runs: [&'a [u32]; 2],
    pub alignment: Alignment,
}

impl Runs<'_> {
    pub fn pairs(&self) -> impl Iterator<Item = (u32, u32)> {
        self.runs[1].iter().filter_map(|new| Some((*self.alignment.old_of.get(new)?, *new)))
    }

    pub fn steps(&self, (old, new): (u32, u32)) -> [&RunStep; 2] {
        [self.trees[0].step(old), self.trees[1].step(new)]
    }

    pub fn renames(&self) -> impl Iterator<Item = (Arc<str>, Arc<str>)> {
        let names = |[old, new]: [&RunStep; 2]| Some((old.register()?.into(), new.register()?.into()));
        let items = |[old, new]: [&RunStep; 2]| {
            let [before, after] = [(old, new), (new, old)].map(|(own, other)| {
                let only = loop_variables(own).find(|name| loop_variables(other).all(|it| it != *name));
                Arc::<str>::from(only.unwrap_or(ITEM))
            });
            (before != after).then_some((before, after))
        };
        self.pairs().flat_map(move |pair| [names(self.steps(pair)), items(self.steps(pair))]).flatten()
    }

    /// `in_use` are old names of results that something besides the run still reads.
    pub fn findings(&self, renames: &Renames, in_use: &HashSet<Arc<str>>) -> Vec<Finding> {
        let changed = self.changed(renames, in_use);
        let Alignment { old_of, new_of, moved, .. } = &self.alignment;
        let one = |status, old: Option<&u32>, new: Option<u32>| Finding {
            status,
            old: Vec::from_iter(old.copied()),
            new: Vec::from_iter(new),
            has_moved: new.is_some_and(|it| moved.contains(&it)),
        };
        let gone = self.runs[0].iter().filter(|old| !new_of.contains_key(old));
        let mut found: Vec<_> = gone.map(|old| one(Status::Removed, Some(old), None)).collect();
        let (mut alike, mut is_moving) = (IndexMap::<_, Vec<_>>::new(), false);
        for &new in self.runs[1] {
            let was_moving = std::mem::take(&mut is_moving);
            match (old_of.get(&new), changed.contains(&new), moved.contains(&new)) {
                (None, ..) => found.push(one(Status::Added, None, Some(new))),
                (Some(&old), true, false) if let Some(change) = keyword_change(self.steps((old, new))) => {
                    alike.entry(change).or_default().push((old, new))
                }
                (old, true, _) => found.push(one(Status::Changed, old, Some(new))),
                (Some(old), false, true) => {
                    is_moving = true;
                    match found.last_mut().filter(|last| was_moving && last.old.last() < Some(old)) {
                        Some(last) => _ = (last.old.push(*old), last.new.push(new)),
                        None => found.push(one(Status::Moved, Some(old), Some(new))),
                    }
                }
                _ => {}
            }
        }
        // A play that comes or goes with its steps, and has no settings, is told by them.
        let is_bare_play = |side: usize, at: &u32| {
            let (step, run) = (self.trees[side].step(*at), self.runs[side]);
            let next = run.binary_search(at).ok().and_then(|index| run.get(index + 1));
            step.kind == StepKind::Play
                && matches!(step.arguments.truthy(), Ok(false))
                && next.is_some_and(|it| ![new_of, old_of][side].contains_key(it))
        };
        found.retain(|it| match (&it.old[..], &it.new[..]) {
            ([old], []) => !is_bare_play(0, old),
            ([], [new]) => !is_bare_play(1, new),
            _ => true,
        });
        for pairs in alike.values().flat_map(|all| all.chunks(if all.len() < MANY { 1 } else { all.len() })) {
            let (old, new) = pairs.iter().copied().unzip();
            found.push(Finding { status: Status::Changed, old, new, has_moved: false });
        }
        found
    }

    /// The paired steps that do something else now, as they are in the new run.
    fn changed(&self, renames: &Renames, in_use: &HashSet<Arc<str>>) -> HashSet<u32> {
        let [old, new] = self.trees;
        let [before, after] =
            [0, 1].map(|side| Links::of(self.runs[side], self.trees[side].listing, &self.trees[side].shapes));
        let mut changed = HashSet::default();
        for (was, is) in self.pairs() {
            let steps = self.steps((was, is));
            let is_same_text = steps[0].digest == steps[1].digest;
            if !is_same_text && old.shape(was).digest != new.shape(is).digest
                || steps[0]
                    .register()
                    .is_some_and(|name| Some(name) != steps[1].register() && in_use.contains(name))
            {
                changed.insert(is);
                continue;
            }
            let mut strays = Vec::new();
            let names = old.shape(was).results.iter().zip(&new.shape(is).results);
            for ((one, other), (from, to)) in
                names.zip(links(&before.results, was).iter().zip(links(&after.results, is)))
            {
                let is_same = match (from, to) {
                    (None, None) => one == other || renames.contains(&(one.clone(), other.clone())),
                    (Some(from), Some(to)) => self.alignment.new_of.get(from) == Some(to),
                    _ => false,
                };
                strays.extend((!is_same).then_some((one == other, *from, *to)));
            }
            let (from, to) = (links(&before.handlers, was), links(&after.handlers, is));
            // A handler that does nothing on the host has no steps, so only its name is left to compare.
            let reached: HashSet<_> =
                from.iter().map(|it| it.map(|it| self.alignment.new_of.get(&it))).collect();
            if reached != to.iter().map(|it| it.as_ref().map(Some)).collect() {
                let is_same_name = steps[0].notified().eq(steps[1].notified());
                strays.extend(from.iter().zip(to).map(|(from, to)| (is_same_name, *from, *to)));
            }
            for (is_same_name, from, to) in strays {
                // The name now means another step, so it is that step that shows the change.
                let ends =
                    [from.and_then(|it| self.alignment.new_of.get(&it).copied()), to].into_iter().flatten();
                let differs = |at: &u32| {
                    self.alignment
                        .old_of
                        .get(at)
                        .is_some_and(|&it| old.step(it).digest != new.step(*at).digest)
                };
                changed.extend(
                    ends.filter(|at| is_same_name && differs(at)).chain((!is_same_name).then_some(is)),
                );
            }
        }
        changed
    }
}

fn links(all: &HashMap<u32, Vec<Option<u32>>>, at: u32) -> &[Option<u32>] {
    all.get(&at).map_or(&[], Vec::as_slice)
}

/// The keywords that went and those that came, if nothing else differs.
fn keyword_change([old, new]: [&RunStep; 2]) -> Option<[Vec<u64>; 2]> {
    let only = |own: &RunStep, other: &RunStep| {
        let digests = own.keywords.iter().map(|it| it.digest);
        digests.filter(|digest| other.keywords.iter().all(|it| it.digest != *digest)).collect()
    };
    (old.with(old.arguments.clone(), new.keywords.clone()).digest == new.digest)
        .then(|| [only(old, new), only(new, old)])
}
