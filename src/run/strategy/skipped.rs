//! Takes hosts through steps that they skip, only to list them.

use std::sync::Arc;

use super::includes::{Group, group_includes, recursion_depth};
use crate::inventory::HostId;
use crate::run::plan::step::{Step, TaskStep};
use crate::run::state::RunState;
use crate::run::state::hosts::TargetHost;
use crate::run::task::list_skipped_task;
use crate::run::worker::effect::Include;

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
