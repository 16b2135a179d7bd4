//! A render takes a task with `ignore_errors` as done. A deploy must not build on that, since the host may lack it.

use std::sync::Arc;

use crate::hostfs::tree::Tree;
use crate::modules::Module;
use crate::run::convert::flag;
use crate::run::worker::Worker;
use crate::run::worker::effect::Effect;
use crate::value::Map;
use crate::vars::Scope;

/// Call it before a file module runs.
pub fn refuse_if_resting_on_one(worker: &mut Worker, module: &Module, args: &Map) {
    if !worker.context.rollout.is_open() || worker.context.rollout.is_ours {
        return;
    }
    let source = args.get("src").filter(|_| module.has_source_on_host(args));
    let rests = |tree: &mut Tree| {
        let given = args.get(module.path_argument()).into_iter().chain(source).filter_map(|it| it.as_str());
        let mut paths =
            given.flat_map(|path| [false, true].map(|follow| tree.resolve(path, follow))).flatten();
        paths.any(|path| tree.rests_on_ignored_task(&path))
    };
    if worker.with_tree(rests).unwrap_or(false) {
        worker.emit(Effect::Undeployable("uses a path of an earlier task that has `ignore_errors`".into()));
    }
}

/// Call it with the paths that a file module has changed.
pub fn note_paths(worker: &Worker, scope: &Scope, paths: &[Arc<str>]) {
    if flag(scope, worker.context.step.keywords.ignore_errors.as_ref()).unwrap_or(true) {
        _ = worker.with_tree(|tree| {
            for path in paths {
                tree.entry_mut(path).into_iter().for_each(|entry| entry.may_have_failed = true);
            }
        });
    }
}
