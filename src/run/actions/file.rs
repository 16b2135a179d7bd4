//! Hands a task to a file module, and marks what it may or may not write.

use std::sync::Arc;

use super::draft::FileTask;
use super::file_arguments::{adapt_arguments, anchor_relative_paths};
use super::recorded;
use super::remote::{remote_result, run_remote};
use crate::data::node::is_template;
use crate::hostfs::tree::Tree;
use crate::modules::{Call, Family, FileModule, Module, Outcome, RAW, failure_result, module_named};
use crate::run::convert::{flag, has_undefined, is_unsupported};
use crate::run::listing::task::list_file_task;
use crate::run::manner::manner;
use crate::run::recording::Role;
use crate::run::rollout::ignored;
use crate::run::uncertainty::Uncertainty;
use crate::run::worker::Worker;
use crate::run::worker::effect::Effect;
use crate::run::worker::reply::ModuleReply;
use crate::run::worker::result::{ResultSource, TaskResult};
use crate::value::secret::Secrecy;
use crate::value::{Cause, Error, Input, Map, Result, Value, draft};
use crate::vars::Scope;

pub fn run_file_module(
    worker: &mut Worker,
    module: FileModule,
    name: &str,
    scope: &Scope,
    mut args: Map,
) -> Result<ModuleReply> {
    if let Some(raw) = args.get(RAW) {
        let error = raw
            .defined()
            .err()
            .unwrap_or_else(|| Error::new(format!("`{name}` takes only `name=value` arguments")));
        worker.report_unknown_writes(&error);
        return Err(error);
    }
    let entry = module_named(name);
    adapt_arguments(entry, scope, &mut args)?;
    // Such a file belongs to the project's checkout and to no host, so the task is only listed.
    if anchor_relative_paths(entry, scope, &mut args)? {
        return run_remote(worker, name, scope, &args);
    }
    super::assumed::expand_homes(worker, scope, name, &mut args);
    let reads = entry.is_read_only;
    if reads {
        recorded::recall(worker, scope, name, Role::NeedsHost);
    }
    if reads && super::assumed::only_assumes(worker, entry, &args) && worker.supplied()?.is_some() {
        list_file_task(worker, scope, name, &args, &[], None);
        return remote_result(worker, name);
    }
    let dry_run = reads || flag(scope, worker.context.step.keywords.check_mode.as_ref())?;
    let reached = worker.uncertainty.clone();
    let on_ignored = ignored::resting_on_one(worker, entry, &args);
    let outcome = call_module(worker, entry, module, scope, &args, dry_run);
    if let Some(first_step) = on_ignored
        && !ignored::needs_no_earlier_task(
            worker,
            module,
            &call(worker, entry, scope, &args, dry_run),
            first_step,
        )
    {
        worker.emit(Effect::Undeployable("rests on an earlier task that has `ignore_errors`".into()));
    }
    let outcome = match outcome {
        // What we cannot read is as unknown as the result of any other module.
        Err(error) if reads && is_unsupported(&error) => return run_remote(worker, name, scope, &args),
        Err(error)
            if has_undefined(&error)
                || error.each().any(Error::is_final) && !error.is_limit()
                || worker.tolerates(&error) =>
        {
            // With an unknown argument the file is undecided, whatever else we could not do.
            args.values()
                .filter_map(|it| it.defined().err())
                .filter(|_| is_unsupported(&error))
                .for_each(|it| worker.uncertainty.add(&Uncertainty::of(&it)));
            let uncertainty = worker.recover_as_uncertainty(scope, error)?;
            worker.uncertainty.add(&uncertainty);
            // Run again with an unknown `src`, only to learn the destination and mark it undecided.
            let mut retried = args.clone();
            let src = retried.insert("src".into(), uncertainty.marker());
            let retried = src.and_then(|_| call_module(worker, entry, module, scope, &retried, dry_run).ok());
            retried.ok_or_else(|| uncertainty.error())
        }
        outcome => outcome,
    };
    if let Err(error) = &outcome
        && error.is_unknown()
        && !dry_run
        && args.get("state").and_then(Value::as_str) != Some("directory")
    {
        mark_path_undecided(
            worker,
            written_path(worker, entry, &args),
            &worker.uncertainty.and(&Uncertainty::of(error)),
        );
    }
    let after_faults = std::mem::replace(&mut worker.uncertainty, reached.clone());
    list_file_task(worker, scope, name, &args, outcome.as_ref().map_or(&[], |it| &it.paths), None);
    worker.uncertainty = after_faults;
    let task = || FileTask { module, call: call(worker, entry, scope, &args, true), reached: &reached };
    match &outcome {
        _ if dry_run => {}
        Ok(Outcome { paths, .. }) if !paths.is_empty() => {
            ignored::note_paths(worker, scope, paths, on_ignored.is_some());
            let undecided = worker.with_tree(|tree| tree.undecided_among(paths))?;
            if let Some((first, others)) = undecided.split_first() {
                task().draft_at(worker, first, others, paths.len() == 1)?;
            }
        }
        _ if worker.uncertainty.exists() || outcome.as_ref().is_err_and(Error::is_unknown) => {
            task().draft_unplaced(worker, &written_path(worker, entry, &args))?
        }
        _ => {}
    }
    match outcome {
        Ok(Outcome { mut result, paths }) => {
            if !reads {
                recorded::recall_write(worker, scope, name, &paths);
            } else if worker.recorded.is_some() && result.values().any(|it| it.defined().is_err()) {
                return remote_result(worker, name);
            }
            let supplied = worker.supplied()?;
            let is_said_to_fail = || supplied.as_ref().and_then(|it| it.get("failed")) == Some(&true.into());
            if entry.family == Family::Slurp
                && result.values().any(|it| it.defined().is_err())
                && is_said_to_fail()
            {
                return remote_result(worker, name);
            }
            if worker.wants_result() || supplied.is_some() {
                result = fill_from_results(result, supplied.as_ref(), &worker.result_source(name), reads);
            }
            Ok(ModuleReply {
                result: result.into(),
                paths,
                supplied: supplied.is_some() && reads,
                failure: None,
            })
        }
        Err(error) if error.is_unknown() && reads => remote_result(worker, name),
        Err(error) if error.is_unknown() => {
            Ok(TaskResult::uncertain(&worker.uncertainty.and(&Uncertainty::of(&error))).into())
        }
        Err(error) => match failure_result(&error) {
            Some(result) => {
                Ok(ModuleReply { result: result.into(), failure: Some(error), ..ModuleReply::default() })
            }
            None => Err(error),
        },
    }
}

/// No file or draft shows what such a task would write, so its step does.
pub fn list_skipped_file_task(
    worker: &mut Worker,
    module: FileModule,
    name: &str,
    scope: &Scope,
    mut args: Map,
) {
    let entry = module_named(name);
    _ = adapt_arguments(entry, scope, &mut args);
    let call = call(worker, entry, scope, &args, true);
    let content = module.content(&call).map(|it| draft::filled(&it));
    let content = content.map(|it| if call.manner.no_log { it.concealed(Secrecy::CERTAIN) } else { it });
    list_file_task(worker, scope, name, &args, &[], content);
}

fn call<'a>(
    worker: &'a Worker,
    module: &'static Module,
    scope: &'a Scope,
    args: &'a Map,
    dry_run: bool,
) -> Call<'a> {
    Call {
        module,
        args,
        scope,
        loader: worker.context.var_store.loader(),
        sources: &worker.context.sources,
        task: &worker.context.step.origin,
        store: worker.context.store,
        check_mode: dry_run || worker.uncertainty.exists(),
        manner: manner(worker.context.step, scope, worker.privileges(scope)),
        wants_result: worker.wants_result(),
    }
}

fn call_module(
    worker: &Worker,
    entry: &'static Module,
    module: FileModule,
    scope: &Scope,
    args: &Map,
    dry_run: bool,
) -> Result<Outcome> {
    let (step, call) = (worker.context.step, call(worker, entry, scope, args, dry_run));
    worker.with_tree(|tree| {
        let outcome = module.run(&call, tree)?;
        for path in outcome.paths.iter().filter(|_| !dry_run) {
            if worker.uncertainty.exists() {
                tree.mark_undecided(path, &worker.uncertainty.inputs(), &step.origin);
            }
            tree.mark_attributes_undecided(path, |name| args.get(name).is_some_and(|it| !it.is_none()));
        }
        Ok(outcome)
    })?
}

fn mark_path_undecided(worker: &mut Worker, path: Arc<str>, uncertainty: &Uncertainty) {
    let mark =
        |tree: &mut Tree| tree.mark_undecided(&path, &uncertainty.inputs(), &worker.context.step.origin);
    let is_placed = path.starts_with('/') && !is_template(&path) && worker.with_tree(mark).is_ok();
    if !is_placed {
        worker.emit(Effect::UnknownWrites { path, uncertainty: uncertainty.clone() });
    }
}

fn written_path(worker: &Worker, module: &Module, args: &Map) -> Arc<str> {
    let (key, written) = (module.path_argument(), &worker.context.step.task.action.named);
    let as_written =
        || module.parameter(key)?.names.iter().rev().find_map(|name| written.get(name)?.as_str());
    let path = args.get(key).and_then(|it| it.as_str().or_else(as_written));
    path.unwrap_or("(a path that is not known)").into()
}

/// Fills in from `--results` what the module could not tell. With `asks`, what is still missing
/// because there is no base is asked for as a result, which is the easier of the two to supply.
fn fill_from_results(mut result: Map, supplied: Option<&Map>, source: &ResultSource, asks: bool) -> Map {
    for (key, value) in &mut result {
        let Some(key) = key.as_str() else { continue };
        let given = supplied.and_then(|it| it.get(key));
        let entries = match &*value {
            Value::Marker(error) => Err(error.clone()),
            Value::Dict(dict) => dict.entries(),
            _ => continue,
        };
        match entries {
            Ok(inner) => {
                let given = given.and_then(Value::as_dict).and_then(|it| it.entries().ok());
                *value =
                    fill_from_results(Map::clone(&inner), given.as_deref(), &source.key(key), asks).into();
            }
            Err(error) if given.is_some() || (asks && lacks_base(&error)) => {
                *value = source.value(key, given)
            }
            Err(_) => {}
        }
    }
    result
}

fn lacks_base(error: &Error) -> bool {
    matches!(error.cause(), Cause::Unknown(inputs) if inputs.iter().any(|it| matches!(it, Input::File { .. })))
}
