//! Evaluates the module of a task: those that steer the run here, and the others through `crate::modules`.

mod argument_spec;
mod assumed;
mod assumed_reads;
mod draft;
mod file;
pub mod file_arguments;
pub mod guess;
mod include;
mod include_vars;
mod inventory;
mod messages;
mod no_log;
mod plugin;
mod recorded;
mod remote;
mod set_fact;
mod unrun_writes;
mod update_fact;

use super::listing::alternatives::list_alternatives;
use super::listing::task::{list_guarded_change, list_steering, list_task, list_unknown};
use super::uncertainty::Uncertainty;
use super::worker::Worker;
use super::worker::arguments::arguments;
use super::worker::effect::VarUpdate;
use super::worker::reply::ModuleReply;
use super::worker::result::TaskResult;
use crate::input::ansible_version::Behaviour;
use crate::modules::{
    Family, ModuleKind, UNMODELLED, UNMODELLED_AFTER_FAILURE, module_kind, module_named, short_name,
};
use crate::plugins::Action;
use crate::value::{Error, Map, Result};
use crate::vars::{Level, PossibleNames, Scope, Subsets};
use argument_spec::validate_arguments;
use file::{list_skipped_file_task, run_file_module};
use include::{include_role, include_tasks};
use include_vars::include_vars;
use inventory::{add_host, group_by};
use messages::{assert, debug, fail};
use plugin::{action_of, run_action_plugin};
use recorded::normalised;
use remote::run_remote;
use set_fact::set_fact;

pub fn dispatch(worker: &mut Worker, scope: &Scope) -> Result<ModuleReply> {
    let step = worker.context.step;
    worker.recorded = None;
    let expanded;
    let (name, module) = match step.kind {
        ModuleKind::Meta => {
            list_steering(worker, scope, "meta");
            return Ok(ModuleReply::default());
        }
        ModuleKind::Templated => {
            expanded = scope
                .expand(&step.task.action.module)
                .and_then(|it| it.expose_text())
                .inspect_err(|error| do_anything(worker, scope, "action", error))?;
            let name = short_name(&expanded);
            let kind = module_kind(name)?;
            if matches!(
                kind,
                ModuleKind::Meta | ModuleKind::Import | ModuleKind::IncludeTasks | ModuleKind::IncludeRole
            ) {
                return Err(Error::unsupported(format_args!("naming `{name}` by a template")));
            }
            (name, kind)
        }
        module => (step.task.action.name(), module),
    };
    let action = action_of(worker, name, module)?;
    let is_sealed = name == include_vars::OF_SOPS && worker.context.var_store.loader().sealed.is_on;
    let action = if is_sealed { Action::Renamed("include_vars".into()) } else { action };
    let (name, module) = match &action {
        Action::Renamed(target) => (short_name(target), module_kind(short_name(target))?),
        Action::Plugin(_) => (name, ModuleKind::File),
        _ => (name, module),
    };
    let collections = &worker.context.var_store.settings().config.collections;
    let args = arguments(step, name, collections, |node| match module {
        _ if worker.uncertainty.is_skipped() && node.constant().is_none() => {
            Ok(scope.expand_leniently(node).unwrap_or_else(|_| scope.draft(node)))
        }
        ModuleKind::Remote | ModuleKind::Debug | ModuleKind::GatherFacts | ModuleKind::Assert => {
            worker.expand_or_defer_unsupported(scope, node)
        }
        _ => worker.value_or_unknown(scope, scope.expand_leniently(node)),
    });
    let mut args = match args {
        Err(error)
            if error.is_unknown() && matches!(module, ModuleKind::SetFact | ModuleKind::IncludeVars) =>
        {
            let level = if module == ModuleKind::SetFact { Level::SetFact } else { Level::IncludeVars };
            worker.set_unknown_names(scope, PossibleNames::Any, level, &error)?;
            return Ok(TaskResult::uncertain(&Uncertainty::of(&error)).into());
        }
        args => args.inspect_err(|error| do_anything(worker, scope, name, error))?,
    };
    let is_hidden = no_log::is_set(worker, scope);
    if is_hidden {
        no_log::conceal_arguments(module, &mut args, worker.context.var_store.loader().secrets());
    }
    // A message is plain text, so what it may quote is left to be searched for when it is printed.
    args.values().for_each(|value| worker.context.var_store.loader().secrets().add_parts(value));
    list_alternatives(worker, name, module, &args, &|own, args| match module {
        ModuleKind::Remote | ModuleKind::File => list_skipped_call(own, scope, name, args),
        _ => drop(evaluate(own, scope, name, module, args)),
    });
    if worker.uncertainty.is_skipped() && matches!(module, ModuleKind::Remote | ModuleKind::File) {
        list_skipped_call(worker, scope, name, args);
        return Ok(TaskResult::uncertain(&worker.uncertainty).into());
    }
    if !matches!(module, ModuleKind::Remote | ModuleKind::File) {
        list_steering(worker, scope, name);
    }
    if module == ModuleKind::Remote || module_named(name).is_read_only {
        worker.note_question(|| format!("{name} {args:?}"));
    }
    if let (Some(observer), ModuleKind::File | ModuleKind::Remote | ModuleKind::SetFact) =
        (&scope.var_store().settings().observer, module)
    {
        observer.note_call(worker.span(), name, &args);
    }
    if let Action::Plugin(plugin) = &action {
        return run_action_plugin(worker, plugin, scope, &args);
    }
    let (entry, args) = (module_named(name), normalised(worker, name, args));
    let mut reply = evaluate(worker, scope, name, module, args)?;
    if is_hidden && (module == ModuleKind::Remote || entry.family == Family::Slurp) {
        reply.result.conceal();
    }
    match (reply.failure.is_some(), module) {
        (true, ModuleKind::File) => reply.result.leave_open(UNMODELLED_AFTER_FAILURE),
        (true, _) if scope.has(Behaviour::FailuresHaveException) => reply.result.set_unmodelled("exception"),
        (false, ModuleKind::File) if !entry.is_read_only => reply.result.leave_open(UNMODELLED),
        _ => {}
    }
    Ok(reply)
}

fn list_skipped_call(worker: &mut Worker, scope: &Scope, name: &str, args: Map) {
    let args = module_named(name).normalised(args);
    match module_named(name).file {
        Some(module) => list_skipped_file_task(worker, module, name, scope, args),
        None => list_task(worker, scope, name, &args),
    }
}

fn do_anything(worker: &mut Worker, scope: &Scope, module: &str, error: &Error) {
    list_unknown(worker, scope, module, error);
    worker.report_unknown_writes(error);
}

fn evaluate(
    worker: &mut Worker,
    scope: &Scope,
    name: &str,
    module: ModuleKind,
    args: Map,
) -> Result<ModuleReply> {
    if let Some(module) = module_named(name).file {
        return run_file_module(worker, module, name, scope, args);
    }
    if matches!(module, ModuleKind::AddHost | ModuleKind::GroupBy | ModuleKind::UpdateFact) {
        list_guarded_change(worker, scope, name, &args);
    }
    match module {
        ModuleKind::SetFact => set_fact(worker, scope, args),
        ModuleKind::IncludeVars => include_vars(worker, scope, &args),
        ModuleKind::AddHost => add_host(worker, args),
        ModuleKind::UpdateFact => update_fact::update_fact(scope, &args),
        ModuleKind::GroupBy => group_by(worker, &args),
        ModuleKind::Assert => assert(worker, scope, &args),
        ModuleKind::Fail => fail(worker, scope, &args),
        ModuleKind::Debug => debug(worker, scope, &args),
        ModuleKind::ValidateArguments => validate_arguments(worker, scope, &args),
        ModuleKind::IncludeTasks => include_tasks(worker, scope, &args),
        ModuleKind::IncludeRole => include_role(worker, scope, args),
        ModuleKind::GatherFacts if worker.uncertainty.is_skipped() => Ok(ModuleReply::default()),
        ModuleKind::GatherFacts => {
            let subsets = args.get("gather_subset").map_or(Subsets::ALL, Subsets::asked_by);
            worker.update_vars(scope, VarUpdate::Gathered(subsets))?;
            if worker.context.var_store.settings().config.gathers_other_facts {
                worker.update_vars(scope, VarUpdate::OtherFacts)?;
            }
            if !recorded::gather(worker, scope, name)? {
                assumed::gather(worker, scope, &args)?;
            }
            let mut result = TaskResult::partial(Map::default(), worker.result_source(name));
            result.set("changed", false);
            result.set("failed", false);
            Ok(result.into())
        }
        _ => run_remote(worker, name, scope, &args),
    }
}
