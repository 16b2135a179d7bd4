//! What differs between the hosts' runs in two trees.

mod align;
mod findings;
mod handlers;
pub mod names;
mod order;
pub mod words;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use indexmap::IndexMap;
use rayon::prelude::*;

pub use findings::Renames;
pub use handlers::Handler;

use super::pair::{Difference, Status};
use super::{Subject, pair};
use crate::hostfs::store::Content;
use crate::run::steps::{Key, Listing, RunStep, StepKind};
use crate::value::Result;
use align::{Tree, align, in_common};
use findings::{Finding, Runs};

/// The paths whose files or drafts differ on one host, and how.
pub type ChangedPaths = BTreeMap<Arc<str>, Status>;

#[derive(Default)]
pub struct RunDifferences {
    pub differences: Vec<Difference>,
    /// What each `Subject::Task` is, in words.
    pub subjects: Vec<String>,
    /// Each host and path with a file step that differs.
    pub edited: HashSet<(Arc<str>, Arc<str>)>,
    pub handlers: IndexMap<Handler, Vec<Arc<str>>>,
}

/// Two listings of the same hosts.
pub struct Trees<'a> {
    listings: [&'a Listing; 2],
    /// `None` if the two are the same.
    shaped: Option<[Tree<'a>; 2]>,
    /// The hosts that have the same runs on both sides are compared once.
    classes: IndexMap<[Vec<u32>; 2], Vec<&'a Arc<str>>>,
}

impl<'a> Trees<'a> {
    pub fn new(old: &'a Listing, new: &'a Listing) -> Self {
        let is_same = old.has_same_steps(new);
        let mut classes = IndexMap::<_, Vec<_>>::new();
        if !is_same {
            let (mut before, mut after) = (old.positions(), new.positions());
            for host in &new.hosts {
                let runs = [&mut before, &mut after].map(|runs| runs.remove(host).unwrap_or_default());
                classes.entry(runs).or_default().push(host);
            }
        }
        Self { listings: [old, new], shaped: (!is_same).then(|| [old, new].map(Tree::new)), classes }
    }

    /// `is_whole` says that the listings have all hosts, so that the order between hosts can be compared too.
    pub fn aligned(&'a self, is_whole: bool) -> Aligned<'a> {
        let classes: Vec<_> =
            self.shaped.iter().flat_map(|trees| self.classes.keys().map(move |runs| (trees, runs))).collect();
        let of_class = |&([old, new], [before, after]): &(&'a [Tree; 2], &'a [Vec<u32>; 2])| {
            let (trees, runs) = ([old, new], [&before[..], after]);
            Runs { trees, runs, alignment: align(trees, runs) }
        };
        let mut runs: Vec<_> = classes.par_iter().map(of_class).collect();
        if is_whole {
            note_moves_between_hosts(&mut runs);
        }
        Aligned { trees: self, renames: runs.iter().flat_map(Runs::renames).collect(), runs }
    }
}

/// A task of one host that changes places with a task of another leaves both their runs as they were.
fn note_moves_between_hosts(all: &mut [Runs]) {
    fn tasks(runs: &Runs) -> Vec<((u32, u32), u32)> {
        let [old, new] = runs.trees;
        let counts = |(_, is): &(u32, u32)| {
            matches!(new.step(*is).kind, StepKind::Task | StepKind::Guard | StepKind::Play)
                && !runs.alignment.moved.contains(is)
        };
        runs.pairs()
            .filter(counts)
            .map(|(was, is)| ((old.tasks[was as usize], new.tasks[is as usize]), is))
            .collect()
    }
    let distinct: HashSet<_> = all.iter().flat_map(tasks).map(|(task, _)| task).collect();
    let mut before = Vec::from_iter(distinct.iter().copied());
    before.sort_unstable();
    let mut after = before.clone();
    after.sort_by_key(|&(_, is)| is);
    let mut moved = distinct;
    in_common(&before, &after).for_each(|(at, _)| _ = moved.remove(&before[at]));
    for runs in all.iter_mut().filter(|_| !moved.is_empty()) {
        let own = tasks(runs).into_iter().filter(|(task, _)| moved.contains(task));
        runs.alignment.moved_among_hosts.extend(own.map(|(_, is)| is));
        runs.alignment.moved.extend(&runs.alignment.moved_among_hosts);
    }
}

pub struct Aligned<'a> {
    trees: &'a Trees<'a>,
    runs: Vec<Runs<'a>>,
    pub renames: Renames,
}

impl Aligned<'_> {
    /// `in_use` are the old names of results that new drafts still read.
    pub fn differences(
        &self,
        paths: &BTreeMap<Arc<str>, ChangedPaths>,
        in_use: &HashSet<Arc<str>>,
    ) -> Result<RunDifferences> {
        let findings: Vec<_> =
            self.runs.par_iter().map(|runs| runs.findings(&self.renames, in_use)).collect();
        let (mut placed, mut altered) = (BTreeMap::<_, (String, Vec<Difference>)>::new(), HashMap::default());
        let (mut texts, mut edited) = (HashMap::default(), HashSet::default());
        for ((runs, findings), hosts) in self.runs.iter().zip(&findings).zip(self.trees.classes.values()) {
            let (mut times_seen, on_path) = (HashMap::<_, usize>::default(), steps_on_paths(runs, findings));
            for finding in findings {
                let place = place(finding, runs);
                let place = (place, *times_seen.entry(place).and_modify(|it| *it += 1).or_default());
                let is_told = |host: &Arc<str>| {
                    paths.get(host).is_some_and(|it| is_told_by_file(finding, runs, &on_path, it))
                };
                let hosts: Vec<_> = hosts.iter().filter(|host| !is_told(host)).collect();
                if hosts.is_empty() {
                    continue;
                }
                let key = (finding.old.clone(), finding.new.clone(), finding.has_moved);
                if !texts.contains_key(&key) {
                    let words = words::worded(finding, runs)?;
                    texts.insert(
                        key.clone(),
                        (words.subject, [words.old, words.new].map(|it| Content::new(it.into_bytes()))),
                    );
                }
                let (subject, [old, new]) = &texts[&key];
                let step = finding
                    .new
                    .first()
                    .map_or_else(|| runs.trees[0].step(finding.old[0]), |&at| runs.trees[1].step(at));
                edited.extend(
                    step.path()
                        .iter()
                        .flat_map(|path| hosts.iter().map(|&&host| (host.clone(), path.clone()))),
                );
                let of_host = |host: &&&Arc<str>| Difference {
                    origin: step.origin.clone(),
                    ..pair::of_step(host, &step.module, finding.status, [old.clone(), new.clone()])
                };
                placed
                    .entry(place)
                    .or_insert_with(|| (subject.clone(), Vec::new()))
                    .1
                    .extend(hosts.iter().map(of_host));
            }
            let own: Arc<HashSet<_>> =
                Arc::new(findings.iter().filter_map(|it| altered_step(it, runs)).collect());
            altered.extend(hosts.iter().filter(|_| !own.is_empty()).map(|&host| (host, own.clone())));
        }
        let mut found =
            RunDifferences { handlers: self.handlers(paths, &altered), edited, ..RunDifferences::default() };
        for (number, (subject, mut differences)) in placed.into_values().enumerate() {
            differences.sort_by(|one, other| one.host.cmp(&other.host));
            found.differences.extend(
                differences.into_iter().map(|it| Difference { subject: Subject::Task(number), ..it }),
            );
            found.subjects.push(subject);
        }
        Ok(found)
    }

    fn handlers(
        &self,
        paths: &BTreeMap<Arc<str>, ChangedPaths>,
        altered: &HashMap<&Arc<str>, Arc<HashSet<u32>>>,
    ) -> IndexMap<Handler, Vec<Arc<str>>> {
        let (listing, mut found) = (self.trees.listings[1], IndexMap::<_, Vec<_>>::new());
        let runs = if paths.is_empty() && altered.is_empty() { BTreeMap::new() } else { listing.positions() };
        let written: BTreeMap<_, BTreeSet<_>> = paths
            .iter()
            .map(|(host, paths)| {
                (&**host, paths.iter().filter(|it| *it.1 != Status::Removed).map(|it| it.0.clone()).collect())
            })
            .collect();
        for (host, run) in runs {
            let is_changed = |at: u32, step: &RunStep| {
                let target = step.keyword("delegate_to").and_then(|it| it.as_str()).unwrap_or(host);
                altered.get(host).is_some_and(|it| it.contains(&at))
                    || written.get(target).is_some_and(|it| handlers::writes_any(step, it))
            };
            let steps = run.iter().map(|&at| (at, &*listing.entries[at as usize].step));
            let steps =
                steps.map(|(at, step)| (step, step.notified().next().is_some() && is_changed(at, step)));
            for handler in handlers::set_off(steps) {
                let hosts = found.entry(handler).or_default();
                hosts.extend((hosts.last() != Some(host)).then(|| host.clone()));
            }
        }
        found
    }
}

/// Sorts findings as the new run goes, and is the same for the hosts that have one change to one task.
fn place(finding: &Finding, runs: &Runs) -> (u32, Option<u32>, u8, usize) {
    let [old, new] = runs.trees;
    match (finding.new.first(), finding.old.first()) {
        (Some(&is), _) => (new.places[is as usize], None, finding.status as u8, finding.new.len().min(2)),
        (_, was) => {
            let task = was.map_or(0, |&was| old.places[was as usize]);
            // By the listing's own order, since each host may have another step before it.
            let earlier = (0..task).rev().find_map(|at| new.first_like(old, at));
            (earlier.unwrap_or(0), Some(task), 0, 0)
        }
    }
}

/// The step, if what it does to the host is new.
fn altered_step(finding: &Finding, runs: &Runs) -> Option<u32> {
    let &is = finding.new.first()?;
    let Some(&was) = finding.old.first() else { return Some(is) };
    let sent = |step: &RunStep| {
        Vec::from_iter(step.keywords.iter().filter(|it| it.key == Key::Sends).map(|it| it.digest))
    };
    let [old, new] = runs.steps((was, is));
    (runs.trees[0].shape(was).action_digest != runs.trees[1].shape(is).action_digest
        || sent(old) != sent(new))
    .then_some(is)
}

/// For each side, how many file steps are on each path.
fn steps_on_paths(runs: &Runs, findings: &[Finding]) -> [HashMap<Arc<str>, usize>; 2] {
    [0, 1].map(|side| {
        let steps =
            runs.runs[side].iter().filter(|_| !findings.is_empty()).map(|&at| runs.trees[side].step(at));
        let mut counts = HashMap::default();
        steps
            .filter(|it| it.kind == StepKind::File)
            .filter_map(RunStep::path)
            .for_each(|it| *counts.entry(it).or_default() += 1);
        counts
    })
}

/// Whether a file's own difference says all that the finding would: its only step came, went or gives it another mode or owner.
fn is_told_by_file(
    finding: &Finding,
    runs: &Runs,
    on_path: &[HashMap<Arc<str>, usize>; 2],
    paths: &ChangedPaths,
) -> bool {
    const TOLD: [&str; 6] = ["path", "state", "mode", "owner", "group", "src"];
    let sides = [&finding.old, &finding.new];
    let untold = |side: usize| {
        let [at] = sides[side][..] else { return None };
        let step = runs.trees[side].step(at);
        let path = step
            .path()
            .filter(|it| step.kind == StepKind::File && !step.is_skipped() && on_path[side][it] == 1)?;
        let mut arguments = step
            .arguments
            .as_dict()
            .and_then(|it| it.entries().ok())
            .map(Arc::unwrap_or_clone)
            .unwrap_or_default();
        arguments.retain(|name, _| !name.as_str().is_some_and(|it| TOLD.contains(&it)));
        let is_plain = arguments.is_empty()
            && step.values(&Key::When).next().is_none()
            && step.values(&Key::Notify).next().is_none();
        Some((*paths.get(&path)?, is_plain, step.with(arguments.into(), step.keywords.clone()).digest))
    };
    match (finding.status, untold(0), untold(1)) {
        (Status::Added, _, Some((Status::Added, true, _)))
        | (Status::Removed, Some((Status::Removed, true, _)), _) => true,
        (Status::Changed, Some((_, _, old)), Some((_, _, new))) => old == new && !finding.has_moved,
        _ => false,
    }
}
