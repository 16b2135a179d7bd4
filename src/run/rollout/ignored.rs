//! A render takes a task with `ignore_errors` as done. A deploy must not build on that, since the host may lack it.

use std::mem::discriminant;
use std::sync::Arc;
use std::sync::atomic::Ordering;

use crate::hostfs::tree::Tree;
use crate::hostfs::tree::journal::Step;
use crate::modules::{Call, FileModule, Module};
use crate::run::convert::flag;
use crate::run::worker::Worker;
use crate::value::{Map, Value};
use crate::vars::Scope;

/// If a file task that is about to run uses a path of such a task, the place of its first step in the journal.
pub fn resting_on_one(worker: &Worker, module: &Module, args: &Map) -> Option<usize> {
    let rollout = worker.context.rollout;
    if !rollout.is_open() || rollout.is_ours || !rollout.has_ignored_task.load(Ordering::Relaxed) {
        return None;
    }
    let source = source_on_host(module, args);
    let rests = |tree: &mut Tree| {
        let given = args.get(module.path_argument()).into_iter().chain(source).filter_map(|it| it.as_str());
        let mut paths =
            given.flat_map(|path| [false, true].map(|follow| tree.resolve(path, follow))).flatten();
        paths.any(|path| tree.rests_on_ignored_task(&path)).then(|| tree.journal().steps.len())
    };
    worker.with_tree(rests).ok()?
}

fn source_on_host<'a>(module: &Module, args: &'a Map) -> Option<&'a Value> {
    args.get("src").filter(|_| module.has_source_on_host(args))
}

/// Whether the task, which has run, would have taken the same steps on a host of which nothing is known.
pub fn needs_no_earlier_task(worker: &Worker, module: FileModule, call: &Call, first_step: usize) -> bool {
    let mut blank = Tree::new("".into(), None);
    let outline = |step: &Step| (step.path.clone(), discriminant(&step.action), step.set.clone());
    let has_same_steps = |blank: &Tree, tree: &Tree| {
        tree.journal().steps[first_step..].iter().map(outline).eq(blank.journal().steps.iter().map(outline))
    };
    !(call.check_mode || call.wants_result || source_on_host(call.module, call.args).is_some())
        && module.run(call, &mut blank).is_ok()
        && worker.with_tree(|tree| has_same_steps(&blank, tree)).unwrap_or(false)
}

/// Call it with the paths that a file module has changed. `rests_on_one` says that they keep the doubt they had.
pub fn note_paths(worker: &Worker, scope: &Scope, paths: &[Arc<str>], rests_on_one: bool) {
    if rests_on_one || flag(scope, worker.context.step.keywords.ignore_errors.as_ref()).unwrap_or(true) {
        worker.context.rollout.has_ignored_task.store(true, Ordering::Relaxed);
        _ = worker.with_tree(|tree| {
            for path in paths {
                tree.entry_mut(path).into_iter().for_each(|entry| entry.may_have_failed = true);
            }
        });
    }
}
