//! Finds the services that a file's handlers would restart, whether or not the file changed.

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use rayon::prelude::*;

use super::plan::includes::{IncludeTarget, IncludedItem, included_file};
use super::plan::step::{TaskStep, handler_tasks};
use super::state::RunState;
use super::worker::arguments::{arguments, notifications};
use super::worker::context::TaskContext;
use super::worker::loops::loop_scopes;
use crate::data::node::Vars;
use crate::inventory::HostId;
use crate::modules::{ModuleKind, module_named, restarted_by};
use crate::value::{Text, Value};
use crate::vars::Scope;

/// A handler by position, a host, and the files there whose tasks notify it.
pub type Notified = (usize, HostId, Vec<Arc<str>>);

#[derive(Default)]
struct HandlerEffects {
    services: Vec<Text>,
    notifies: Vec<Arc<str>>,
}

pub fn record_restarts(state: &mut RunState, mut pending: Vec<Notified>) {
    let mut passed_on = HashSet::new();
    while !pending.is_empty() {
        let mut by_handler: BTreeMap<usize, BTreeMap<HostId, Vec<Arc<str>>>> = BTreeMap::new();
        for (handler, host, paths) in pending.drain(..) {
            by_handler.entry(handler).or_default().entry(host).or_default().extend(paths);
        }
        for (handler, files) in by_handler {
            let files: Vec<_> = files.into_iter().collect();
            for step in with_included(state, state.play.handlers.all[handler].step.clone()) {
                for ((host, paths), notifies) in files.iter().zip(record_handler(state, &step, &files)) {
                    for next in notifies.iter().flat_map(|name| state.handlers_for(name).to_vec()) {
                        let fresh =
                            paths.iter().filter(|&path| passed_on.insert((next, *host, path.clone())));
                        pending.extend(fresh.map(|path| (next, *host, vec![path.clone()])));
                    }
                }
            }
        }
    }
}

/// Records what `step` restarts on each host, and gives what it notifies in turn.
fn record_handler(
    state: &mut RunState,
    step: &TaskStep,
    files: &[(HostId, Vec<Arc<str>>)],
) -> Vec<Vec<Arc<str>>> {
    let stack = state.stack_for(step);
    let stack = state.var_store.open_task(&stack, files.iter().map(|(host, _)| *host));
    let context = TaskContext::new(state, step, &stack);
    let on_host = |(host, paths): &(HostId, Vec<Arc<str>>)| {
        let HandlerEffects { services, notifies } = effects_of(&context, *host);
        let mut tree = context.hosts[*host].tree.lock();
        services.iter().for_each(|service| paths.iter().for_each(|path| tree.add_restart(path, service)));
        notifies
    };
    files.par_iter().map(on_host).collect()
}

/// The handler, and the tasks of the file that it includes.
fn with_included(state: &mut RunState, step: Arc<TaskStep>) -> Vec<Arc<TaskStep>> {
    let file = included_file(&step.task).ok().filter(|_| step.kind == ModuleKind::IncludeTasks).cloned();
    let name = file.and_then(|file| state.expand_statically(&file, &step.frame).ok()?.expose_text().ok());
    let included = name.and_then(|name| {
        let no_item = IncludedItem { vars: Vars::default(), is_known: true };
        state.planner().plan_include(&step, &IncludeTarget::Tasks(name), no_item).ok()
    });
    std::iter::once(step).chain(handler_tasks(&included.unwrap_or_default())).collect()
}

/// A condition that cannot be settled now counts as true: a needless restart is the smaller harm.
fn effects_of(context: &TaskContext, host: HostId) -> HandlerEffects {
    let (step, mut effects) = (context.step, HandlerEffects::default());
    let holds = |scope: &Scope| step.keywords.when.iter().all(|it| scope.condition(it).unwrap_or(true));
    for scope in loop_scopes(step, context.hosts.scope(context.var_store, host, context.stack))
        .unwrap_or_default()
        .iter()
        .filter(|it| holds(it))
    {
        let delegate = step.keywords.delegate_to.as_ref().and_then(|it| scope.expand(it).ok());
        let elsewhere =
            delegate.as_ref().and_then(Value::as_str).is_some_and(|it| it != &*context.hosts[host].name);
        if let Some(args) = arguments(
            step,
            step.task.action.name(),
            &context.var_store.settings().config.collections,
            |node| scope.expand_leniently(node),
        )
        .ok()
        .filter(|_| !elsewhere)
        {
            let module = module_named(step.task.action.name());
            effects.services.extend(restarted_by(module, &module.normalised(args)));
        }
        effects.notifies.extend(notifications(step, scope).unwrap_or_default());
    }
    effects
}
