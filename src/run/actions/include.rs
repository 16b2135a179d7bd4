//! `include_tasks` and `include_role`: each host chooses what the strategy then runs.

use std::path::Path;
use std::sync::Arc;

use crate::modules::RAW;
use crate::run::listing::task::list_unknown;
use crate::run::plan::includes::{IncludeTarget, IncludedItem, included_file};
use crate::run::plan::locate;
use crate::run::plan::role_use::RoleRequest;
use crate::run::uncertainty::Uncertainty;
use crate::run::worker::Worker;
use crate::run::worker::effect::{Effect, Include};
use crate::run::worker::reply::ModuleReply;
use crate::run::worker::result::TaskResult;
use crate::value::{Error, Map, Result, Value, draft};
use crate::vars::Scope;

pub fn include_tasks(worker: &mut Worker, scope: &Scope, args: &Map) -> Result<ModuleReply> {
    let step = worker.context.step;
    let file =
        args.get(RAW).or_else(|| args.get("file")).ok_or_else(|| Error::new("the include names no file"))?;
    match file.expose_text() {
        Ok(name) => emit_include(worker, IncludeTarget::Tasks(name), worker.uncertainty.clone()),
        Err(error) => {
            list_unknown(worker, scope, "include_tasks", &error);
            let written = included_file(&step.task).ok().and_then(|it| it.as_str()).unwrap_or_default();
            let dirs = locate::task_dirs(&step.frame, false, worker.context.playbook_dir);
            let is_open = |path: &Path| {
                path == worker.span().file().path() || step.frame.inclusions.iter().any(|it| it.path == path)
            };
            let is_tasks = |path: &Path| path.extension().is_some_and(|it| it == "yml" || it == "yaml");
            let near = locate::candidates(written, dirs.get(..1).unwrap_or_default());
            let names = near.into_iter().filter(|(_, path)| is_tasks(path) && !is_open(path));
            include_candidates(
                worker,
                names.map(|(name, _)| IncludeTarget::Tasks(name.into())).collect(),
                error,
            )?;
        }
    }
    Ok(TaskResult::new([("include", file.clone()), ("include_args", Map::default().into())]).into())
}

pub fn include_role(worker: &mut Worker, scope: &Scope, args: Map) -> Result<ModuleReply> {
    match RoleRequest::new(&args) {
        Ok(request) => emit_include(worker, IncludeTarget::Role(request), worker.uncertainty.clone()),
        Err(error) => {
            list_unknown(worker, scope, "include_role", &error);
            include_candidates(worker, Vec::new(), error)?
        }
    }
    Ok(TaskResult::new([("include_args", args.into())]).into())
}

/// When `error` says that the target is unknown, all that the `candidates` do is undecided.
fn include_candidates(worker: &mut Worker, candidates: Vec<IncludeTarget>, error: Error) -> Result<()> {
    if !error.is_unknown() {
        return Err(error);
    }
    let uncertainty = worker.uncertainty.and(&Uncertainty::of(&error));
    // Guesses within guesses would multiply.
    if !worker.uncertainty.is_speculative() {
        candidates.into_iter().for_each(|target| emit_include(worker, target, uncertainty.speculative()));
    }
    worker.emit(Effect::UnknownWrites { path: "(whatever this task includes)".into(), uncertainty });
    Ok(())
}

fn emit_include(worker: &mut Worker, target: IncludeTarget, uncertainty: Uncertainty) {
    let vars = worker.item.as_ref().map(|(_, vars)| vars.clone()).unwrap_or_default();
    let values = Value::list(vars.values().map(|node| node.unexpanded()));
    let known = values.repr();
    let item = IncludedItem { vars, is_known: known.is_ok() };
    let item_key = known.ok().or_else(|| draft::fingerprint(&values));
    let item_key = item_key.map_or_else(|| worker.name().clone(), Arc::from);
    worker.emit(Effect::Include(Arc::new(Include { target, item, item_key, uncertainty })));
}
