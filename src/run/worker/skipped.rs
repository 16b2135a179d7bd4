//! Tells a deploy of the tasks that did not run, and of those that it will not run.
//!
//! A file that a render lacks is taken off the host. That would be wrong if its task was skipped only because of
//! what the host holds, as with a key that is written while `stat` finds none.

use std::sync::Arc;

use super::Worker;
use super::context::TaskContext;
use crate::data::node::Node;
use crate::modules::{Family, ModuleKind, module_named};
use crate::run::plan::step::{Meta, Step, TaskStep};
use crate::value::{Error, draft};
use crate::vars::{Hidden, Scope};

/// Call it when a condition has skipped the task, or one item of it.
pub fn note_skipped(worker: &Worker, scope: &Scope) {
    let step = worker.context.step;
    if !matters(worker, step) || step.meta.is_some() {
        return;
    }
    let hidden = scope.hiding(Hidden::Everything);
    if step.keywords.when.iter().any(|it| matches!(hidden.condition(it), Ok(false))) {
        return;
    }
    let text = |node: &Arc<Node>| scope.expand(node).ok()?.expose_text().ok();
    let module = module_named(step.task.action.name());
    let names = module.parameter(module.path_argument()).map_or(&[][..], |it| &it.names);
    let named = names.iter().rev().find_map(|key| step.task.action.named.get(key));
    let path =
        named.filter(|_| step.kind == ModuleKind::File).and_then(text).filter(|it| it.starts_with('/'));
    match path.filter(|_| step.keywords.delegate_to.is_none()) {
        Some(path) => {
            let mut tree = worker.own_tree();
            let path = tree.resolve(&path, false).unwrap_or(path);
            tree.journal_mut().skipped.push(path);
        }
        None => note_unknown_paths(worker, scope),
    }
}

/// Call it before the task runs. A loop over what the host holds may have had more items, and a `meta` task that
/// ends the host's run skips all that follows.
pub fn note_reach(worker: &Worker, scope: &Scope) {
    let step = worker.context.step;
    let ends = matches!(step.meta, Some(Meta::EndHost | Meta::EndRole | Meta::EndBatch | Meta::EndPlay));
    if !(ends || step.task.loop_spec.is_some()) || !matters(worker, step) {
        return;
    }
    let (conditions, hidden) = (&step.keywords.when, scope.hiding(Hidden::Everything));
    let is_ended = || {
        conditions.iter().any(|it| hidden.condition(it).is_err())
            && conditions.iter().all(|it| scope.condition(it).unwrap_or(true))
    };
    let is_of_host = |items| match hidden.expand_items(items) {
        Ok(items) => draft::holds_marker(&items, Error::is_unknown),
        Err(error) => error.is_unknown(),
    };
    if (ends && is_ended()) || step.task.loop_spec.as_ref().is_some_and(|it| is_of_host(&it.items)) {
        note_unknown_paths(worker, scope);
    }
}

/// Call it for a task that needs a live host.
pub fn note_unrun(worker: &Worker, module: &str) {
    let module = module_named(module);
    if !(module.is_read_only || module.family == Family::Service) {
        _ = worker.with_tree(|tree| {
            let journal = tree.journal_mut();
            journal.steps_before_unrun_task = journal.steps.len();
        });
    }
}

/// Whether the steps of a `rescue`, which runs only if something fails on the host, could write a file.
pub fn may_write(steps: &[Step]) -> bool {
    steps.iter().any(|step| match step {
        Step::Task(step) => decides_files(step),
        Step::Block { body, rescue, always } => [body, rescue, always].into_iter().any(|it| may_write(it)),
        Step::EndOfRole(_) => false,
    })
}

fn matters(worker: &Worker, step: &TaskStep) -> bool {
    let is_noted = || worker.own_tree().journal().skipped_elsewhere;
    worker.context.knows_hosts
        && !worker.uncertainty.is_skipped()
        && decides_files(step)
        && (reaches_others(step) || !is_noted())
}

fn decides_files(step: &TaskStep) -> bool {
    use ModuleKind::{AddHost, File, GroupBy, IncludeRole, IncludeTasks, IncludeVars, SetFact, Templated};
    match step.kind {
        File => !module_named(step.task.action.name()).is_read_only,
        IncludeTasks | IncludeRole | Templated | SetFact | IncludeVars | AddHost | GroupBy => true,
        _ => step.meta.is_some(),
    }
}

fn reaches_others(step: &TaskStep) -> bool {
    step.keywords.delegate_to.is_some() || step.runs_once()
}

fn note_unknown_paths(worker: &Worker, scope: &Scope) {
    let TaskContext { step, var_store, hosts, .. } = worker.context;
    let note = |host| hosts[host].tree.lock().journal_mut().skipped_elsewhere = true;
    note(worker.host);
    let delegate =
        step.keywords.delegate_to.as_ref().and_then(|it| scope.expand(it).ok()?.expose_text().ok());
    delegate.and_then(|name| var_store.inventory().host_id(&name)).into_iter().for_each(note);
    if step.runs_once() {
        var_store.inventory().hosts().for_each(note);
    }
}
