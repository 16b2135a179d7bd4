//! Evaluates a task once for all the hosts that are alike in what it reads.
//!
//! One host *leads*: it runs the task, and notes the names and the paths that it looks up. A host that has the same
//! for all of them *follows*: its files get the leader's changes, and it takes a copy of the report. A task that
//! uses the host's name has no followers.

use std::sync::Arc;

use super::state::hosts::TargetHost;
use super::worker::context::TaskContext;
use super::worker::effect::HostReport;
use super::worker::lead::Lead;
use super::worker::report::run_on_host;
use crate::hostfs::tree::TreeChange;
use crate::vars::NamesRead;

/// Each host is compared with the leaders in turn, and leaders do not run in parallel, so there must be few.
const MOST_LEADERS: usize = 24;
/// After this many leaders that nobody follows, only a host here and there is tried.
const MOST_IN_VAIN: usize = 3;

/// What a worker may know of its host without ceasing to lead.
#[derive(PartialEq)]
struct Traits {
    /// Only where `--results` has entries for the task, since it may give them by group.
    kind: Option<usize>,
    vars_files: Option<usize>,
    delegates_to_itself: bool,
}

struct Leader<'a> {
    target: &'a TargetHost,
    traits: Traits,
    names: NamesRead,
    lead: Lead,
    change: TreeChange,
    report: HostReport,
    is_followed: bool,
}

pub struct Leaders<'a> {
    context: &'a TaskContext<'a>,
    /// The one that was followed last comes first.
    all: Vec<Leader<'a>>,
    in_vain: usize,
    hosts_alone: usize,
}

impl<'a> Leaders<'a> {
    pub fn new(context: &'a TaskContext<'a>) -> Self {
        Self { context, all: Vec::new(), in_vain: 0, hosts_alone: 0 }
    }

    /// Lets the host follow or lead. `None` if it does neither, and is still to run the task.
    pub fn run(&mut self, target: &'a TargetHost) -> Option<HostReport> {
        let is_hopeless = self.in_vain >= MOST_IN_VAIN;
        if !self.all.is_empty()
            && let Some(report) = self.follow(target)
        {
            return Some(report);
        }
        self.hosts_alone += 1;
        let is_sample = self.hosts_alone >= 16 && self.hosts_alone.is_power_of_two();
        if self.all.len() >= MOST_LEADERS || is_hopeless && !is_sample {
            return None;
        }
        let traits = self.traits(target)?;
        let lead = Lead::new(traits.delegates_to_itself);
        let tree = &self.context.hosts[target.host].tree;
        tree.lock().begin_watch();
        let report = run_on_host(self.context, target, Some(&lead));
        match (tree.lock().end_watch(), lead.footprint.take_names(), report.for_follower()) {
            (Some(change), Some(names), Some(report)) => {
                self.all.push(Leader { target, traits, names, lead, change, report, is_followed: false });
                self.in_vain += 1;
            }
            _ => self.in_vain += MOST_IN_VAIN - 1,
        }
        Some(report)
    }

    fn follow(&mut self, target: &TargetHost) -> Option<HostReport> {
        let traits = self.traits(target)?;
        let mut tree = self.context.hosts[target.host].tree.lock();
        let position = self.all.iter().position(|leader| {
            leader.traits == traits
                && leader.target.uncertainty == target.uncertainty
                && self.context.var_store.are_alike(leader.target.host, target.host, &leader.names)
                && tree.allows(&leader.change)
        })?;
        self.all.swap(0, position);
        let leader = &mut self.all[0];
        leader.lead.repeat(self.context, target.host)?;
        tree.apply(&leader.change);
        if let Some(observer) = &self.context.var_store.settings().observer {
            observer.note_met(&self.context.step.task.span, &self.context.step.keywords.when);
        }
        self.in_vain -= usize::from(!std::mem::replace(&mut leader.is_followed, true));
        leader.report.for_follower()
    }

    /// `None` for a host that is like no other.
    fn traits(&self, target: &TargetHost) -> Option<Traits> {
        let TaskContext { step, hosts, var_store, results, .. } = self.context;
        let host = &hosts[target.host];
        let kind = var_store.kind_of(target.host)?;
        (&*host.name != "localhost" && !results.has_own_entries(&host.name)).then(|| Traits {
            kind: results.has_entries_for(step).then_some(kind),
            vars_files: host.play.vars_files.as_ref().map(|layer| Arc::as_ptr(layer).addr()),
            delegates_to_itself: self.delegates_to_itself(target),
        })
    }

    fn delegates_to_itself(&self, target: &TargetHost) -> bool {
        let TaskContext { step, hosts, var_store, stack, .. } = self.context;
        step.delegate_by_own_name().filter(|_| step.task.loop_spec.is_none()).is_some_and(|node| {
            let delegate = hosts.scope(var_store, target.host, stack).expand(node);
            delegate.is_ok_and(|name| name.as_str() == Some(&hosts[target.host].name))
        })
    }
}
