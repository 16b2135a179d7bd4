//! Gathers the steps of all hosts as the run goes.

use std::collections::BTreeSet;
use std::sync::Arc;

use indexmap::IndexMap;

use crate::inventory::HostId;
use crate::run::steps::{BEGIN, END, Entry, Listing, RunStep};

#[derive(Default)]
pub struct Recorder {
    entries: Vec<Entry>,
    /// The batches of this play that have ended, each list with the number of batches merged into it.
    batches: Vec<(Vec<Entry>, usize)>,
}

impl Recorder {
    /// Where the next step will stand.
    pub fn position(&self) -> usize {
        self.entries.len()
    }

    /// The steps that one task gave on each host. Hosts share an entry where they have the same at the same place.
    pub fn add_task(&mut self, runs: &[(HostId, Arc<[Arc<RunStep>]>)]) -> &mut [Entry] {
        let start = self.entries.len();
        let mut open: Vec<_> = runs.iter().collect();
        for item in 0.. {
            open.retain(|(_, steps)| item < steps.len());
            if open.is_empty() {
                break;
            }
            let mut variants = IndexMap::<_, _, foldhash::fast::RandomState>::default();
            for (host, steps) in &open {
                let new = || Entry { step: steps[item].clone(), hosts: Vec::new() };
                variants.entry(steps[item].digest).or_insert_with(new).hosts.push(host.index() as u32);
            }
            self.entries.extend(variants.into_values());
        }
        &mut self.entries[start..]
    }

    /// Marks the parts of a block that has just ended, given where each began.
    /// A `rescue` counts even without steps, since it lets the host go on.
    pub fn end_block(&mut self, body: usize, rescue: Option<usize>, always: usize) {
        let always = Some(always).filter(|&at| at < self.entries.len());
        if rescue.is_none() && always.is_none() {
            return;
        }
        let hosts = self.hosts_since(body);
        let marks = [(Some(self.entries.len()), END, "block"), (always, BEGIN, "always")];
        for (at, edge, part) in
            marks.into_iter().chain([(rescue, BEGIN, "rescue"), (Some(body), BEGIN, "block")])
        {
            let mark = RunStep::new(None, edge.into(), part.into(), Vec::new());
            at.into_iter().for_each(|at| self.insert(at, mark.clone(), hosts.clone()));
        }
    }

    /// The batches of a play take the same steps one after another, and stand as one list.
    pub fn end_batch(&mut self, play: usize) {
        let (mut entries, mut count) = (self.entries.split_off(play), 1);
        // Only lists of like size are merged, or each of many batches would pay for all before it.
        while let Some((earlier, more)) = self.batches.pop_if(|(_, size)| *size <= count) {
            (entries, count) = (Entry::merge(earlier, entries), count + more);
        }
        self.batches.push((entries, count));
    }

    /// A host for which the play has no step does not list it.
    pub fn end_play(&mut self, start: usize, play: RunStep) {
        let batches = std::mem::take(&mut self.batches).into_iter().map(|(entries, _)| entries);
        self.entries.extend(batches.reduce(Entry::merge).unwrap_or_default());
        self.insert(start, play, self.hosts_since(start));
    }

    /// The steps that say how each host is reached come first.
    pub fn into_listing(
        mut self,
        connections: &[(HostId, Arc<[Arc<RunStep>]>)],
        hosts: Vec<Arc<str>>,
    ) -> Listing {
        let later = std::mem::take(&mut self.entries);
        self.add_task(connections);
        self.entries.extend(later);
        Listing { hosts, entries: self.entries }
    }

    fn insert(&mut self, at: usize, step: RunStep, hosts: Vec<u32>) {
        if !hosts.is_empty() {
            self.entries.insert(at, Entry { step: Arc::new(step), hosts });
        }
    }

    fn hosts_since(&self, start: usize) -> Vec<u32> {
        let mut lists: Vec<_> = self.entries[start..].iter().map(|it| &it.hosts).collect();
        lists.dedup();
        BTreeSet::from_iter(lists.into_iter().flatten().copied()).into_iter().collect()
    }
}
