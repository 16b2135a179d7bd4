//! Renders a project again and again with settings that its hosts do not have, to reach the code that they do not.
//!
//! Each render shows which conditions hosts came to. `leads` asks `wishes` for the settings that would give each its
//! other outcome, and `queue` shares the next renders among them. What those reach gives new leads, which start from
//! the settings that led there. Nothing depends on the clock or on the number of threads.

mod leads;
pub mod platforms;
pub mod queue;
pub mod rendering;
pub mod trial;
pub mod values;
pub mod wishes;

use std::collections::BTreeSet;
use std::sync::Arc;

use super::reading::Source;
use crate::jinja::observer::Observations;
use crate::project::Options;
use crate::run::Progress;
use leads::{Leads, Visited};
use queue::{Batch, Candidate, Queue};
use rendering::{Rendering, side_by_side};
use trial::Trial;
use values::Values;

/// The search has this many rounds at least, and so can go as deep.
const ROUNDS: usize = 6;
const FOR_PLATFORM: usize = 40;

#[derive(Default)]
pub struct Explored {
    pub renders: usize,
    /// How many settings they tried.
    pub tried: usize,
    /// What each setting that is left would have changed.
    pub untried: Vec<Trial>,
}

/// More for more roles, and fewer where each render has many tasks or hosts, or where there are many playbooks.
pub fn usual_count(source: &Source, first: &Observations, playbooks: usize) -> usize {
    const TURNS: usize = 600_000;
    const FOR_ALL_PLAYBOOKS: usize = 480;
    let alone = (18 + 6 * source.written.roles.len()).min(TURNS / first.turns.max(1)).clamp(12, 72);
    alone.min((FOR_ALL_PLAYBOOKS / playbooks).max(ROUNDS))
}

/// `examine` sees each render on its own thread, and `take` gets what it gave, in a fixed order.
pub fn explore<T: Send>(
    (source, values): (&Source, &Values),
    options: &Options,
    first: &Rendering,
    count: usize,
    examine: impl Fn(&Rendering) -> T + Sync,
    mut take: impl FnMut(&Batch, T),
) -> Explored {
    let (mut leads, mut queue, mut explored) =
        (Leads::new(source, values), Queue::default(), Explored::default());
    for trial in platforms::trials(source, options) {
        let (gates, file, second_try) = Default::default();
        queue.push(Candidate { wish: trial.clone(), trial, weight: FOR_PLATFORM, gates, file, second_try });
    }
    follow(source, &mut leads, &mut queue, &Batch::default(), &Visited::by(first));
    let mut tried = BTreeSet::new();
    loop {
        let batches = queue.take(count.div_ceil(ROUNDS).min(count - explored.renders));
        if batches.is_empty() {
            break;
        }
        let numbered: Vec<_> = (explored.renders..).zip(&batches).collect();
        let results = side_by_side(&numbered, options, |(done, batch), alone| {
            options
                .progress
                .iter()
                .for_each(|hook| hook(Progress { task: "trying other settings", done: *done, total: count }));
            let rendering = Rendering::of(&batch.trial.applied_to(alone)).ok()?;
            Some((Visited::by(&rendering), rendering.project.install(|| examine(&rendering))))
        });
        explored.renders += batches.len();
        for (batch, result) in batches.iter().zip(results) {
            let (visited, found) =
                result.map_or((Visited::default(), None), |(visited, found)| (visited, Some(found)));
            for member in &batch.members {
                match member
                    .second_try
                    .clone()
                    .filter(|(site, trial)| !visited.sites.contains(site) && *trial != batch.trial)
                {
                    Some((_, trial)) => {
                        queue.push_again(Candidate { trial, second_try: None, ..member.clone() })
                    }
                    None => _ = tried.insert(member.wish.clone()),
                }
            }
            follow(source, &mut leads, &mut queue, batch, &visited);
            found.into_iter().for_each(|found| take(batch, found));
        }
    }
    let mut waiting = Vec::from_iter(queue.waiting());
    waiting.sort_by_key(|it| std::cmp::Reverse(it.weight));
    let untried: indexmap::IndexSet<_> =
        waiting.into_iter().map(|it| &it.wish).filter(|it| !tried.contains(*it)).cloned().collect();
    Explored { tried: tried.len(), untried: untried.into_iter().collect(), ..explored }
}

fn follow(source: &Source, leads: &mut Leads, queue: &mut Queue, batch: &Batch, visited: &Visited) {
    for lead in leads.of(visited, &batch.trial) {
        let role = source.role_of(&lead.file).map(|dir| &*source.written.roles[dir]);
        let (base, gates) = (batch.part_for(&lead.gates, role), Arc::new(lead.gates));
        for (wish, weight) in lead.wishes {
            let second_try = Some((lead.site.clone(), batch.trial.with(&wish)));
            queue.push(Candidate {
                trial: base.with(&wish),
                wish,
                weight,
                gates: gates.clone(),
                file: lead.file.clone(),
                second_try,
            });
        }
    }
}
