//! The runs of all hosts as one list, in which a step that hosts share stands once.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

use foldhash::HashMap;
use similar::{Algorithm, DiffTag, capture_diff_slices};

use super::step::RunStep;

#[derive(Clone, Default)]
pub struct Listing {
    pub hosts: Vec<Arc<str>>,
    /// In the order that Ansible takes them. A host's run is the entries that name it.
    pub entries: Vec<Entry>,
}

#[derive(Clone)]
pub struct Entry {
    pub step: Arc<RunStep>,
    /// Positions among the listing's hosts.
    pub hosts: Vec<u32>,
}

impl std::fmt::Debug for Listing {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} steps on {} hosts", self.entries.len(), self.hosts.len())
    }
}

impl Listing {
    /// For each host, the positions of its entries.
    pub fn positions(&self) -> BTreeMap<&Arc<str>, Vec<u32>> {
        let mut runs = vec![Vec::new(); self.hosts.len()];
        for (entry, position) in self.entries.iter().zip(0..) {
            entry.hosts.iter().for_each(|&host| runs[host as usize].push(position));
        }
        self.hosts.iter().zip(runs).filter(|(_, run)| !run.is_empty()).collect()
    }

    /// For a listing of the same hosts.
    pub fn has_same_steps(&self, other: &Self) -> bool {
        let [ours, theirs] =
            [self, other].map(|it| it.entries.iter().map(|entry| (entry.step.digest, &entry.hosts)));
        ours.eq(theirs)
    }

    pub fn by_host(&self) -> BTreeMap<&Arc<str>, Vec<&Arc<RunStep>>> {
        let steps = |run: Vec<u32>| run.into_iter().map(|at| &self.entries[at as usize].step).collect();
        self.positions().into_iter().map(|(host, run)| (host, steps(run))).collect()
    }

    /// With its hosts numbered as in `names`, which is sorted. Those that it lacks are left out.
    pub fn among(&self, names: &[Arc<str>]) -> Self {
        let numbers: Vec<_> = self.hosts.iter().map(|name| names.binary_search(name).ok()).collect();
        let entry = |entry: &Entry| {
            let mut hosts: Vec<_> =
                entry.hosts.iter().filter_map(|&it| Some(numbers[it as usize]? as u32)).collect();
            hosts.sort_unstable();
            (!hosts.is_empty()).then(|| Entry { step: entry.step.clone(), hosts })
        };
        Self { hosts: names.to_vec(), entries: self.entries.iter().filter_map(entry).collect() }
    }

    /// With the runs of `fresh` in place of those that its hosts had.
    pub fn updated(&self, fresh: &Self) -> Self {
        let mut names = [&self.hosts[..], &fresh.hosts].concat();
        names.sort();
        names.dedup();
        let is_replaced: Vec<_> = names.iter().map(|name| fresh.hosts.binary_search(name).is_ok()).collect();
        // Their former entries stay for now, to show where the new ones belong.
        let mut kept = self.among(&names).entries;
        kept.iter_mut().for_each(|entry| entry.hosts.retain(|&host| !is_replaced[host as usize]));
        let entries = Entry::merge(kept, fresh.among(&names).entries);
        Self { hosts: names.clone(), entries }.among(&names)
    }
}

impl Entry {
    /// One list for two that have no host in common. Each keeps its order.
    pub fn merge(ours: Vec<Self>, theirs: Vec<Self>) -> Vec<Self> {
        let [(our_keys, our_sizes), (their_keys, their_sizes)] = [&ours, &theirs].map(|entries| {
            let tasks = entries.chunk_by(Self::is_same_task).map(|it| (it[0].step.task_digest, it.len()));
            tasks.unzip::<_, _, Vec<_>, Vec<_>>()
        });
        let mut merged = Vec::with_capacity(ours.len().max(theirs.len()));
        let (mut ours, mut theirs) = (ours.into_iter(), theirs.into_iter());
        for operation in capture_diff_slices(Algorithm::Myers, &our_keys, &their_keys) {
            let (first, second) = (&our_sizes[operation.old_range()], &their_sizes[operation.new_range()]);
            if operation.tag() == DiffTag::Equal {
                for (&first, &second) in first.iter().zip(second) {
                    let own = ours.by_ref().take(first).collect();
                    merge_task(own, theirs.by_ref().take(second), &mut merged);
                }
            } else {
                merged.extend(ours.by_ref().take(first.iter().sum()));
                merged.extend(theirs.by_ref().take(second.iter().sum()));
            }
        }
        merged
    }

    pub fn is_same_task(one: &Self, other: &Self) -> bool {
        one.step.task_digest == other.step.task_digest
    }
}

fn merge_task(ours: Vec<Entry>, theirs: impl Iterator<Item = Entry>, merged: &mut Vec<Entry>) {
    let mut places = HashMap::<u64, VecDeque<usize>>::default();
    ours.iter().enumerate().for_each(|(at, it)| places.entry(it.step.digest).or_default().push_back(at));
    let (mut ours, mut taken, mut waiting) = (ours.into_iter(), 0, Vec::new());
    for entry in theirs {
        let places = places.get_mut(&entry.step.digest);
        let Some(at) = places.and_then(|it| std::iter::from_fn(|| it.pop_front()).find(|&at| at >= taken))
        else {
            waiting.push(entry);
            continue;
        };
        merged.extend(ours.by_ref().take(at - taken).chain(waiting.drain(..)));
        merged.extend(ours.next().map(|mut both| {
            both.hosts.extend(entry.hosts);
            Entry { step: entry.step, hosts: both.hosts }
        }));
        taken = at + 1;
    }
    merged.extend(ours.chain(waiting));
}
