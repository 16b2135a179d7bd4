//! Takes hosts through steps that they skip, only to list them.

use std::collections::HashSet;
use std::sync::Arc;

use super::includes::{Group, group_includes, recursion_depth};
use crate::diagnostic::source::Span;
use crate::inventory::HostId;
use crate::run::log::RunLog;
use crate::run::plan::step::{Meta, Step, TaskStep};
use crate::run::state::RunState;
use crate::run::state::hosts::{HostPlayState, TargetHost};
use crate::run::task::list_skipped_task;
use crate::run::worker::effect::Include;
use crate::vars::Hidden;

/// The uncertainty of each target says that it skips them.
pub fn list_steps(state: &mut RunState, steps: &[Step], targets: &[TargetHost]) {
    for step in steps.iter().filter(|_| !targets.is_empty()) {
        match step {
            Step::Task(step) => list_task(state, step, targets),
            Step::Block { body, rescue, always } => {
                let [body, after_body, always] = [body, rescue, always].map(|part| {
                    let start = state.recorder.position();
                    list_steps(state, part, targets);
                    start
                });
                state.recorder.end_block(body, (!rescue.is_empty()).then_some(after_body), always);
            }
            Step::EndOfRole(_) => {}
        }
    }
}

pub fn list_task(state: &mut RunState, step: &Arc<TaskStep>, targets: &[TargetHost]) {
    let includes = list_skipped_task(state, step, targets);
    list_includes(state, step, includes);
}

/// Lists a play for the hosts that a skipped `group_by` or `add_host` would have brought into it.
pub fn list_for_other_states(
    state: &mut RunState,
    pattern: &str,
    span: &Span,
    chosen: &[TargetHost],
    sections: &[Vec<Step>],
) {
    if state.skipped_groups.changes.is_empty() {
        return;
    }
    let (var_store, unheard) = (&state.var_store, &mut RunLog::default());
    let possible = state.skipped_groups.possible_hosts(var_store, &state.play.dir, unheard, pattern, span);
    let (Ok(mut targets), Ok(limit)) = (possible, state.limit.hosts(var_store)) else { return };
    let chosen: HashSet<_> = chosen.iter().map(|it| it.host).collect();
    targets.retain(|it| it.uncertainty.is_skipped() && !chosen.contains(&it.host) && limit.contains(it.host));
    targets
        .iter_mut()
        .for_each(|it| it.uncertainty = it.uncertainty.described("the host has joined the group"));
    sections.iter().for_each(|steps| list_steps(state, steps, &targets));
    targets.iter().for_each(|it| state.hosts[it.host].play = HostPlayState::default());
}

/// Call it before a `meta` task acts on the `chosen` among `targets`.
pub fn note_leaving(state: &mut RunState, step: &TaskStep, targets: &[TargetHost], chosen: &[TargetHost]) {
    let stack = state.stack_for(step);
    let is_in_branch: HashSet<_> =
        targets.iter().filter(|it| it.uncertainty.settled().settled().is_none()).map(|it| it.host).collect();
    for target in chosen.iter().filter(|it| !it.uncertainty.exists()) {
        let hidden = state.hosts.scope(&state.var_store, target.host, &stack).hiding(Hidden::State);
        let is_by_state = is_in_branch.contains(&target.host)
            || step.keywords.when.iter().any(|it| hidden.condition(it).is_err_and(|it| it.is_unknown()));
        let leaving = match step.meta {
            Some(Meta::EndHost | Meta::EndRole) if is_by_state => vec![target.host],
            Some(Meta::EndBatch | Meta::EndPlay) if is_by_state => {
                state.play.play_hosts.batch.iter().map(|it| it.host).collect()
            }
            _ => Vec::new(),
        };
        for host in leaving {
            state.hosts[host].play.left_by_state |= state.hosts[host].is_active();
        }
    }
}

pub fn list_after_leaving(state: &mut RunState, step: &Arc<TaskStep>, targets: &[TargetHost]) {
    let gone = targets.iter().filter(|it| state.hosts[it.host].skips_the_rest());
    let gone: Vec<_> = gone.map(TargetHost::skipping).collect();
    if !gone.is_empty() {
        list_task(state, step, &gone);
    }
}

/// What cannot be loaded is no fault, since no host here gets so far.
pub fn list_includes(state: &mut RunState, step: &TaskStep, includes: Vec<(HostId, Arc<Include>)>) {
    for Group { include, targets, .. } in group_includes(includes) {
        // A role adds its handlers and variables to the play's.
        let (variables, handlers) = (state.play.variables.clone(), state.play.handlers.clone());
        let (unseen, extent) = (state.loaded.unseen.len(), std::mem::take(&mut state.loaded.extent));
        if let Ok(steps) = state.planner().plan_include(step, &include.target, include.item.clone())
            && recursion_depth(&steps) <= 1
        {
            list_steps(state, &steps, &targets);
        }
        (state.play.variables, state.play.handlers) = (variables, handlers);
        state.loaded.unseen.truncate(unseen);
        state.loaded.extent = extent;
    }
}
