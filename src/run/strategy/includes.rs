//! Loads an include once for all the hosts that chose the same file and item.

use std::rc::Rc;
use std::sync::Arc;

use foldhash::HashMap;

use crate::inventory::HostId;
use crate::run::plan::includes::IncludeTarget;
use crate::run::plan::step::Step;
use crate::run::state::hosts::TargetHost;
use crate::run::worker::effect::Include;

/// What to include, and the key of the item.
type Request = (IncludeTarget, Arc<str>);

/// The hosts that ask for one thing.
pub struct Group {
    pub include: Arc<Include>,
    pub targets: Vec<TargetHost>,
    pub positions: Positions,
}

/// Where each host's request stands among those of all hosts.
type Positions = HashMap<HostId, usize>;

/// Hosts that take some steps together. The turns of a task come in the order of their positions.
pub struct Turn {
    pub position: usize,
    pub steps: Rc<[Step]>,
    pub targets: Vec<TargetHost>,
}

/// In the order first asked for. A host that asks for the same thing again joins a later group.
pub fn group_includes(includes: Vec<(HostId, Arc<Include>)>) -> Vec<Group> {
    let mut groups = Vec::new();
    // For each request: its groups, the host that made it last, and how often that host has.
    let mut seen: HashMap<Request, (Vec<usize>, HostId, usize)> = HashMap::default();
    for (position, (host, include)) in includes.into_iter().enumerate() {
        let target = TargetHost { host, uncertainty: include.uncertainty.clone() };
        let key = (include.target.clone(), include.item_key.clone());
        let (slots, last, times) = seen.entry(key).or_insert((Vec::new(), host, 0));
        if std::mem::replace(last, host) != host {
            *times = 0;
        }
        if slots.len() == *times {
            slots.push(groups.len());
            groups.push(Group { include, targets: Vec::new(), positions: Positions::default() });
        }
        let group = &mut groups[slots[*times]];
        group.targets.push(target);
        group.positions.insert(host, position);
        *times += 1;
    }
    groups
}

/// Unknown items mostly differ, and Ansible then runs the include for one host after another. The hosts stay together
/// where the order decides no file since none is sure to take it, and where `run_once` needs all their results.
pub fn turns(
    include: &Include,
    steps: Vec<Step>,
    targets: Vec<TargetHost>,
    positions: &Positions,
) -> Vec<Turn> {
    let is_together =
        include.item.is_known || targets.iter().all(|it| it.uncertainty.exists()) || may_run_once(&steps);
    let (steps, size) = (Rc::<[Step]>::from(steps), if is_together { usize::MAX } else { 1 });
    let turn = |targets: &[TargetHost]| Turn {
        position: positions[&targets[0].host],
        steps: steps.clone(),
        targets: targets.to_vec(),
    };
    targets.chunks(size).map(turn).collect()
}

fn may_run_once(steps: &[Step]) -> bool {
    steps.iter().any(|step| match step {
        Step::Task(step) => step.keywords.run_once.is_some(),
        Step::Block { body, rescue, always } => [body, rescue, always].into_iter().any(|it| may_run_once(it)),
        Step::EndOfRole(_) => false,
    })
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
