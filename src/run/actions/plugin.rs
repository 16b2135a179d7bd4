//! Runs an action plugin that makes a file, and applies what it hands to a file module.

use super::file::run_file_module;
use super::remote::run_remote;
use crate::diagnostic::{Code, Diagnostic};
use crate::jinja::plugin::place_warnings;
use crate::modules::{ModuleKind, module_named};
use crate::plugins::{Action, Handover};
use crate::run::convert::flag;
use crate::run::uncertainty::{Truth, Uncertainty};
use crate::run::worker::Worker;
use crate::run::worker::reply::{ModuleReply, task_failed};
use crate::run::worker::result::TaskResult;
use crate::value::{Cause, Error, Map, Result, Value};
use crate::vars::Scope;

/// What the task's module name stands for. A redirect counts only if it leads to a module that we evaluate, so that
/// the task list does not depend on which collections are installed.
pub fn action_of(worker: &mut Worker, name: &str, kind: ModuleKind) -> Result<Action> {
    let (step, plugins) = (worker.context.step, &worker.context.var_store.settings().plugins);
    let find = |written: &str| {
        let action = plugins.action(written, &step.keywords.collections, kind != ModuleKind::Remote);
        Ok(match action.map_err(|error| error.at(&step.task.action.module.span))? {
            Action::Renamed(target) if module_named(&target).kind == ModuleKind::Remote => Action::AsWritten,
            action => action,
        })
    };
    let action = match step.task.action.module.constant().and_then(Value::as_str) {
        Some(written) => step.action.get_or_init(|| find(written)).clone()?,
        None => find(name)?,
    };
    if action == Action::UnrunPlugin {
        let message = format!("the action plugin `{name}` is not run, so the file that it makes is missing");
        worker.warn(Diagnostic::warning(Code::PluginNotRun, message).help("pass --plugins to run it"));
    }
    Ok(action)
}

pub fn run_action_plugin(worker: &mut Worker, name: &str, scope: &Scope, args: &Map) -> Result<ModuleReply> {
    // A plugin may keep what it likes about each host.
    worker.host();
    let check_mode = flag(scope, worker.context.step.keywords.check_mode.as_ref())?;
    // What the file modules that it called have replied, as one reply.
    let mut written: Option<ModuleReply> = None;
    let returned = scope
        .run_action(name, args, check_mode, &mut |handover| hand_over(worker, scope, handover, &mut written));
    place_warnings(worker.context.var_store.loader(), || worker.span().clone());
    match (returned.and_then(|it| it.map(|result| result.defined().cloned()).transpose()), written) {
        (Ok(Some(result)), written) => finished(name, &result, written.unwrap_or_default()),
        (Ok(None), written) => {
            let paths = written.map(|it| it.paths).unwrap_or_default();
            // The files that it wrote are known, so `dest` must not be taken for one that it might write.
            let args = if paths.is_empty() { args } else { &Map::default() };
            Ok(ModuleReply { paths, ..run_remote(worker, name, scope, args)? })
        }
        // It stopped at something that only the host knows of the file, such as whether it changed.
        (Err(error), Some(written)) if error.is_unknown() => Ok(written),
        (Err(error), _) => {
            let uncertainty = worker.recover_as_uncertainty(scope, placed(error, name, worker))?;
            undecided(worker, scope, scope.draft_action(name, args), &uncertainty)
        }
    }
}

fn hand_over(
    worker: &mut Worker,
    scope: &Scope,
    handover: Handover,
    written: &mut Option<ModuleReply>,
) -> Result<Option<Value>> {
    let Handover { module, args, variables, is_made } = handover;
    let known = module_named(&module);
    let Some(file_module) = known.file else { return Ok(None) };
    let scope = scope.with_plugin_variables(&variables, worker.span())?;
    let args = super::recorded::normalised(worker, &module, args);
    let mut reply = run_file_module(worker, file_module, &module, &scope, args)?;
    if is_made {
        // A temporary file's name must not reach the manifest.
        let _ = worker.with_tree(|tree| {
            reply.paths.iter().for_each(|path| _ = tree.entry_mut(path).map(|it| it.template.take()))
        });
    }
    if reply.failure.is_some() {
        reply.result.set("failed", true);
    }
    let result = reply.result.clone().value();
    if known.is_read_only {
        return Ok(Some(result));
    }
    let changed = reply.result.key("changed").unwrap_or(false.into());
    reply.paths.splice(0..0, written.take().map(|earlier| earlier.paths).unwrap_or_default());
    *written = Some(reply);
    // The plugin will want to copy it, which a result with unknown keys would not allow.
    Ok(Some(if result.length().is_ok() { result } else { Value::dict([("changed", changed)]) }))
}

fn finished(name: &str, returned: &Value, mut reply: ModuleReply) -> Result<ModuleReply> {
    let returned =
        returned.as_dict().ok_or_else(|| Error::new(format!("the action `{name}` must return a dict")))?;
    if returned.get_str("ansible_facts").is_some() {
        return Err(Error::unsupported(format_args!("setting facts from the action plugin `{name}`")));
    }
    if reply.result.key("changed").is_none() {
        reply.result.set("changed", false);
    }
    for (key, value) in returned.entries()?.iter() {
        if let Some(key) = key.as_str().filter(|key| *key != "invocation" && !key.starts_with("_ansible")) {
            reply.result.set(key, value.clone());
        }
    }
    let has_failed = returned.get_str("failed").is_some_and(|it| Truth::of(&it).is_yes());
    let message = returned.get_str("msg").map_or(Ok("it gave no reason".into()), |it| it.expose_text())?;
    reply.failure = has_failed.then(|| {
        reply.failure.unwrap_or_else(|| task_failed(format!("the action `{name}` failed: {message}")))
    });
    Ok(reply)
}

/// Marks the file that the plugin would have made. `args` are for `copy`, with the file's draft as `content`.
fn undecided(
    worker: &mut Worker,
    scope: &Scope,
    mut args: Map,
    uncertainty: &Uncertainty,
) -> Result<ModuleReply> {
    let Some(copy) = module_named("copy").file.filter(|_| args.contains_key("dest")) else {
        worker.report_unknown_writes(&uncertainty.error());
        return Ok(TaskResult::uncertain(uncertainty).into());
    };
    let draft = args.get("content").and_then(|content| content.defined().err()?.draft().cloned());
    args.insert("content".into(), uncertainty.error().with_draft(draft).into());
    run_file_module(worker, copy, "copy", scope, args)
}

/// A fault in a template has its own place. One in the plugin's Python is shown at the task.
fn placed(error: Error, name: &str, worker: &Worker) -> Error {
    if error.diagnostic().span.is_some() || !matches!(error.cause(), Cause::Failed) {
        return error.at(worker.span());
    }
    let named =
        |it: Diagnostic| Diagnostic { message: format!("the action `{name}` failed: {}", it.message), ..it };
    error.amend(named).at(worker.span())
}
