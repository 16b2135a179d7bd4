//! Modules that need a live host. They are counted, and their results are unknown unless supplied.

use super::recorded;
use super::task_list::list_task;
use crate::modules::{module_named, written_paths};
use crate::run::convert::flag;
use crate::run::recording::Role;
use crate::run::uncertainty::Truth;
use crate::run::worker::Worker;
use crate::run::worker::effect::{Effect, VarUpdate};
use crate::run::worker::reply::{ModuleReply, task_failed};
use crate::run::worker::result::TaskResult;
use crate::value::{Input, Map, Result};
use crate::vars::Scope;

pub fn remote_result(worker: &Worker, module: &str) -> Result<ModuleReply> {
    let source = worker.result_source(module);
    let supplied = worker.supplied()?;
    let mut known = supplied.clone().unwrap_or_default();
    for (key, value) in &mut known {
        *value = source.value(key.as_str().unwrap_or_default(), Some(value));
    }
    let failed = known.get("failed").is_some_and(|it| Truth::of(it).is_yes());
    let failure =
        failed.then(|| task_failed(format!("the supplied result says that this `{module}` task fails")));
    Ok(ModuleReply {
        result: worker
            .whole_recorded_result()?
            .map_or_else(|| TaskResult::partial(known, source), |it| it.clone().into()),
        failure,
        supplied: supplied.is_some(),
        paths: Vec::new(),
    })
}

pub fn run_remote(worker: &mut Worker, module: &str, scope: &Scope, args: &Map) -> Result<ModuleReply> {
    crate::run::worker::skipped::note_unrun(worker, module);
    if module_named(module).file.is_none() {
        recorded::recall(worker, scope, module, args, Role::NeedsHost);
    }
    let mut reply = remote_result(worker, module)?;
    let dry_run = flag(scope, worker.context.step.keywords.check_mode.as_ref())?;
    let changed = reply.result.key("changed").map_or(Truth::No, |it| Truth::of(&it));
    list_task(worker, scope, module, args, dry_run)?;
    let written = written_paths(module, args);
    // The manifest's restarts stand for such a handler.
    if !(worker.context.step.frame.handlers && module_named(module).manages_services) {
        worker.emit(Effect::NotRun { module: module.into(), writes_files: written.is_some() && !dry_run });
    }
    if let Some(paths) = written.filter(|paths| !paths.is_empty() && !dry_run && changed.possible().is_some())
    {
        let step = worker.context.step;
        let cause = Input::Volatile { what: format!("what `{module}` writes").into() };
        let inputs = [worker.uncertainty.inputs(), &[cause]].concat();
        // Nothing can be marked on a delegate that is itself unknown.
        let _ = worker.with_tree(|tree| {
            paths.iter().for_each(|it| tree.mark_foreign(&it.path, it.recursive, &inputs, &step.origin))
        });
    }
    if !dry_run && !module_named(module).is_read_only && !worker.context.step.frame.handlers {
        // An unknown delegate has no tree.
        let _ = worker.with_tree(|tree| tree.note_reader());
    }
    let is_on_localhost = || worker.with_tree(|tree| &**tree.host() == "localhost").unwrap_or(false);
    if module_named(module).always_changes && !dry_run && changed.possible().is_some() && is_on_localhost() {
        worker.context.var_store.loader().changed.note_command();
    }
    if module_named(module).always_changes
        && matches!(changed, Truth::Maybe(_))
        && !(args.contains_key("creates") || args.contains_key("removes"))
    {
        reply.result.set("changed", !dry_run);
        if dry_run {
            reply.result.set("skipped", true);
        }
    }
    let given = reply.result.key("ansible_facts");
    let is_inferred = super::assumed::answer(worker, module, scope, args, dry_run, &mut reply)?;
    if worker.whole_recorded_result()?.is_some() {
        recorded::set_facts(worker, scope)?;
    } else if !is_inferred || given.as_ref().is_some_and(|it| it.defined().is_ok()) {
        set_module_facts(worker, module, scope, args, &reply.result)?;
    }
    Ok(reply)
}

fn set_module_facts(
    worker: &mut Worker,
    module: &str,
    scope: &Scope,
    args: &Map,
    result: &TaskResult,
) -> Result<()> {
    let supplied = result.key("ansible_facts").and_then(|it| it.as_dict()?.entries().ok());
    let mut facts = supplied.map(|it| Map::clone(&it)).unwrap_or_default();
    if let Some(fact) = (module_named(module).fact)(args) {
        if !matches!(scope.variable(&fact), Ok(Some(_))) {
            let unknown = worker.result_source(module).key("ansible_facts").key(&fact).error();
            facts.entry(fact.into()).or_insert(unknown.into());
        }
    } else if module.ends_with("_facts") {
        worker.update_vars(scope, VarUpdate::OtherFacts)?;
    }
    if facts.is_empty() { Ok(()) } else { worker.update_vars(scope, VarUpdate::Facts(Box::new(facts))) }
}
