//! Modules that need a live host. They are counted, and their results are unknown unless supplied.

use super::recorded;
use super::unrun_writes::mark_written;
use crate::modules::{Family, module_named};
use crate::run::convert::flag;
use crate::run::listing::sends::possible_facts;
use crate::run::listing::task::list_task;
use crate::run::recording::Role;
use crate::run::uncertainty::Truth;
use crate::run::worker::Worker;
use crate::run::worker::effect::{Effect, VarUpdate};
use crate::run::worker::reply::{ModuleReply, task_failed};
use crate::run::worker::result::TaskResult;
use crate::value::{Map, Result, Value};
use crate::vars::{Level, PossibleNames, Scope};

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
    let entry = module_named(module);
    if entry.file.is_none() {
        recorded::recall(worker, scope, module, Role::NeedsHost);
    }
    let mut reply = remote_result(worker, module)?;
    let dry_run = flag(scope, worker.context.step.keywords.check_mode.as_ref())?;
    let changed = reply.result.key("changed").map_or(Truth::No, |it| Truth::of(&it));
    list_task(worker, scope, module, args);
    let writes = entry.written_paths(args);
    // The manifest's restarts stand for such a handler.
    if !(worker.context.step.frame.handlers && entry.family == Family::Service) {
        let writes_files = writes.is_its_job && !dry_run;
        worker.emit(Effect::NotRun { module: module.into(), writes_files });
    }
    if !dry_run && changed.possible().is_some() {
        mark_written(worker, scope, module, &writes);
    }
    if !dry_run && !entry.is_read_only && !worker.context.step.frame.handlers {
        // An unknown delegate has no tree.
        let _ = worker.with_tree(|tree| tree.note_reader());
    }
    let is_on_localhost = || worker.with_tree(|tree| &**tree.host() == "localhost").unwrap_or(false);
    let may_write_here = || entry.family == Family::Fetch || entry.always_changes && is_on_localhost();
    if !dry_run && changed.possible().is_some() && may_write_here() {
        worker.context.var_store.loader().changed.note_command();
    }
    if entry.always_changes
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
    let (entry, mut set) = (module_named(module), module_named(module).facts_set(args));
    if entry.family == Family::Hostname {
        settle_host_names(worker, &mut set);
    }
    for (name, value) in set {
        let current = scope.variable(&name).ok().flatten();
        let unknown = || Value::from(worker.result_source(module).key("ansible_facts").key(&name).error());
        let value = match value {
            // A module that only asks finds what the user has supplied.
            None if entry.is_read_only && current.is_some() => continue,
            Some(value) if !worker.uncertainty.exists() || current.as_ref() == Some(&value) => value,
            _ => unknown(),
        };
        facts.entry(name.into()).or_insert(value);
    }
    let own = if entry.name.is_empty() && facts.is_empty() { possible_facts(worker, module) } else { None };
    let new = own.iter().flat_map(|it| it.iter()).filter(|it| scope.definition(it).is_none());
    let new: Map = new.map(|it| (it.as_str().into(), Value::None)).collect();
    if !new.is_empty() {
        let names = Value::from(new).as_dict().cloned().map_or(PossibleNames::Any, PossibleNames::KeysOf);
        let cause = worker.result_source(module).key("ansible_facts").error();
        worker.set_unknown_names(scope, names, Level::Facts, &cause)?;
    }
    if entry.sets_unnamed_facts || own.is_some() {
        worker.update_vars(scope, VarUpdate::OtherFacts)?;
    }
    if facts.is_empty() { Ok(()) } else { worker.update_vars(scope, VarUpdate::Facts(Box::new(facts))) }
}

/// The resolver's answers stay if the host has the name already. An assumed host resolves to its new name.
fn settle_host_names(worker: &Worker, facts: &mut Vec<(String, Option<Value>)>) {
    let Some(name) = facts.iter().find(|(fact, _)| fact == "ansible_nodename").and_then(|it| it.1.clone())
    else {
        return;
    };
    let has_it = |fact| worker.context.var_store.fact(worker.host(), fact).as_ref() == Some(&name);
    if ["nodename", "hostname", "fqdn"].into_iter().any(has_it) {
        facts.retain(|(_, value)| value.is_some());
    } else if super::assumed::is_assumed(worker) {
        let domain = name.as_str().and_then(|it| Some(it.split_once('.')?.1)).unwrap_or_default();
        for (fact, value) in facts.iter_mut().filter(|(_, value)| value.is_none()) {
            *value = Some(if fact == "ansible_fqdn" { name.clone() } else { domain.into() });
        }
    }
}
