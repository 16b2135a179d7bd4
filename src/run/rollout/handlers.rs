//! Works out each handler that a task could set off, whether or not the render takes its file to change.

use std::collections::BTreeMap;
use std::sync::Arc;

use rayon::prelude::*;

use super::log::{RESTS_ON_HOST, Reason};
use super::reach::{as_json, known, reach_of, require_same_become, user_of};
use super::tasks::{require_unsupplied_result, variables_to_hand_on, with_variables};
use super::work::{not_run, require_plain};
use crate::hostfs::tree::rollout::{Reach, User, Work, WorkKind};
use crate::inventory::HostId;
use crate::modules::{Family, ModuleKind, module_named};
use crate::plugins::Action;
use crate::run::convert::{flag, texts};
use crate::run::plan::step::TaskStep;
use crate::run::privileges::Privileges;
use crate::run::state::RunState;
use crate::run::state::hosts::TargetHost;
use crate::run::worker::arguments::arguments;
use crate::run::worker::loops::loop_scopes;
use crate::value::Value;
use crate::vars::{Scope, Stack};

/// By a handler's position: the hosts, and the names under which each notifies it.
type Due = BTreeMap<usize, BTreeMap<HostId, Vec<Arc<str>>>>;

/// Call it where the handlers of `targets` are flushed.
pub fn note_flush(state: &mut RunState, targets: &[TargetHost]) {
    let mut due = Due::new();
    let flushed: Vec<_> = targets.iter().filter(|it| state.hosts[it.host].is_active()).collect();
    for target in flushed.iter().filter(|_| state.rollout.is_open()).collect::<Vec<_>>() {
        for name in state.rollout.take_notified(target.host) {
            let reached = state.handlers_for(&name);
            let is_unsure = target.uncertainty.exists() || state.hosts[target.host].uncertainty().exists();
            if let Some(&first) = reached.first().filter(|_| is_unsure) {
                let handler = state.play.handlers.all[first].step.clone();
                return state.rollout.refuse_task(&handler.origin, RESTS_ON_HOST);
            }
            for &position in reached.iter() {
                due.entry(position).or_default().entry(target.host).or_default().push(name.clone());
            }
        }
    }
    while let Some((position, hosts)) = due.pop_first() {
        let step = state.play.handlers.all[position].step.clone();
        if let Err(reason) = add_handler(state, &step, position, hosts, &mut due) {
            return state.rollout.refuse_task(&step.origin, reason);
        }
    }
    flushed.iter().for_each(|it| state.rollout.end_flush(it.host));
}

fn add_handler(
    state: &mut RunState,
    step: &TaskStep,
    position: usize,
    hosts: BTreeMap<HostId, Vec<Arc<str>>>,
    due: &mut Due,
) -> Result<(), Reason> {
    let stack = state.stack_for(step);
    let stack = state.var_store.open_task(&stack, hosts.keys().copied());
    let variables = variables_to_hand_on(state, &stack);
    let on_host = |(host, notified_by)| {
        let work = work_of(state, step, &stack, host, notified_by)?;
        work.map(|it| Ok((host, with_variables(state, &Arc::new(it), host, &stack, &variables)?))).transpose()
    };
    let works: Vec<Result<_, Reason>> = hosts.into_par_iter().map(on_host).collect();
    let mut shares = Vec::new();
    for work in works {
        let Some((host, work)) = work? else { continue };
        for name in &work.notify {
            let reached = state.handlers_for(name);
            if reached.is_empty() || reached.iter().any(|&it| it <= position) {
                return Err("notifies a handler that does not come after it".into());
            }
            reached
                .iter()
                .for_each(|&it| due.entry(it).or_default().entry(host).or_default().push(name.clone()));
        }
        shares.push(state.rollout.share(host, work));
    }
    state.rollout.add_turn(&step.origin, shares);
    Ok(())
}

/// `None` if the handler does nothing on this host.
fn work_of(
    state: &RunState,
    step: &TaskStep,
    stack: &Stack,
    host: HostId,
    notified_by: Vec<Arc<str>>,
) -> Result<Option<Work>, Reason> {
    let (name, module) = (step.task.action.name(), module_named(step.task.action.name()));
    let (mut all, mut calls) = (None::<Work>, Vec::new());
    for scope in known(loop_scopes(step, state.hosts.scope(&state.var_store, host, stack)))? {
        if !known(step.keywords.when.iter().try_fold(true, |holds, it| Ok(holds && scope.condition(it)?)))? {
            continue;
        }
        require_plain(step, &scope)?;
        require_unsupplied_result(state, step)?;
        if !step.task.changed_when.is_empty() {
            return Err("has `changed_when`".into());
        }
        if step.kind == ModuleKind::Debug {
            continue;
        }
        let action = state.var_store.settings().plugins.action(name, &step.keywords.collections, false);
        if module.family != Family::Service || matches!(known(action)?, Action::Plugin(_)) {
            return Err(not_run(name));
        }
        let mut work = manner_of(state, step, stack, host, &scope)?;
        let collections = &state.var_store.settings().config.collections;
        let given = known(arguments(step, name, collections, |node| scope.expand(node)))?;
        calls.push(as_json(&Value::from(given), &mut work.reach.is_private)?);
        if all.as_ref().is_some_and(|earlier| *earlier != work) {
            return Err("runs its items as different users or on different hosts".into());
        }
        all = Some(work);
    }
    Ok(all.map(|work| Work { kind: WorkKind::Service { module: module.name, calls, notified_by }, ..work }))
}

/// All of a handler's work but its calls.
fn manner_of(
    state: &RunState,
    step: &TaskStep,
    stack: &Stack,
    host: HostId,
    scope: &Scope,
) -> Result<Work, Reason> {
    let keywords = &step.keywords;
    let mut reach: Reach = reach_of(step, scope, true)?;
    let user = if state.rollout.is_ours {
        User::Deploying
    } else {
        user_of(Privileges::of(step, scope), &mut reach)?
    };
    let delegate = keywords.delegate_to.as_ref().map(|it| known(scope.expand(it))).transpose()?;
    if let Some(name) = delegate
        .as_ref()
        .and_then(Value::as_str)
        .filter(|it| !it.is_empty() && **it != *state.hosts[host].name)
    {
        if let Some(other) = state.var_store.inventory().host_id(name) {
            require_same_become(scope, &state.hosts.scope(&state.var_store, other, stack))?;
        }
        reach.delegate = Some(name.into());
    }
    let notify = keywords.notify.as_ref().map(|it| known(scope.expand(it).and_then(|names| texts(&names))));
    Ok(Work {
        reach,
        user,
        notify: notify.transpose()?.unwrap_or_default(),
        ignores_errors: known(flag(scope, keywords.ignore_errors.as_ref()))?,
        kind: WorkKind::Connect,
    })
}
