//! Loads an include once for all the hosts that chose the same file and item.

use std::sync::Arc;

use foldhash::HashMap;

use crate::inventory::HostId;
use crate::run::plan::includes::IncludeTarget;
use crate::run::plan::step::Step;
use crate::run::state::hosts::TargetHost;
use crate::run::worker::effect::Include;

/// What to include, and the key of the item.
type Request = (IncludeTarget, Arc<str>);

/// In the order first asked for. A host that asks for the same thing again joins a later group.
pub fn group_includes(includes: Vec<(HostId, Arc<Include>)>) -> Vec<(Arc<Include>, Vec<TargetHost>)> {
    let mut groups: Vec<(Arc<Include>, Vec<TargetHost>)> = Vec::new();
    // For each request: its groups, the host that made it last, and how often that host has.
    let mut seen: HashMap<Request, (Vec<usize>, HostId, usize)> = HashMap::default();
    for (host, include) in includes {
        let target = TargetHost { host, uncertainty: include.uncertainty.clone() };
        let key = (include.target.clone(), include.item_key.clone());
        let (slots, last, times) = seen.entry(key).or_insert((Vec::new(), host, 0));
        if std::mem::replace(last, host) != host {
            *times = 0;
        }
        match slots.get(*times) {
            Some(&slot) => groups[slot].1.push(target),
            None => {
                slots.push(groups.len());
                groups.push((include, vec![target]));
            }
        }
        *times += 1;
    }
    groups
}

/// How often the file or role that holds `steps` is inside itself.
pub fn recursion_depth(steps: &[Step]) -> usize {
    let depth = |step: &Step| match step {
        Step::Task(step) => {
            let inclusions = &step.frame.inclusions;
            inclusions.last().map(|last| inclusions.iter().filter(|it| it.path == last.path).count())
        }
        Step::Block { body, .. } => Some(recursion_depth(body)),
        Step::EndOfRole(_) => None,
    };
    steps.iter().find_map(depth).unwrap_or(0)
}
