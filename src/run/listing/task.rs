//! The step for one task, or for one item of its loop.

use std::sync::Arc;

use super::conditions::{formula, settled};
use super::keywords::{keywords, marked};
use super::sends::sent_files;
use crate::data::node::{Node, Vars};
use crate::modules::{Family, ModuleKind, RAW, canonical_name, module_named};
use crate::run::convert::flag;
use crate::run::plan::step::Meta;
use crate::run::steps::{Key, Keyword, RunStep, WRITE};
use crate::run::uncertainty::is_told_by_place;
use crate::run::worker::Worker;
use crate::value::secret::Secrecy;
use crate::value::{Condition, Error, Map, Value, draft};
use crate::vars::Scope;

/// They decide only what a file holds, which is compared with the files.
const CONTENT_ARGUMENTS: [&str; 18] = [
    "content",
    "src",
    "remote_src",
    "_original_basename",
    "block_end_string",
    "block_start_string",
    "comment_end_string",
    "comment_start_string",
    "variable_end_string",
    "variable_start_string",
    "lstrip_blocks",
    "trim_blocks",
    "newline_sequence",
    "output_encoding",
    "decrypt",
    "delimiter",
    "regexp",
    "ignore_hidden",
];

/// For a module that we do not run.
pub fn list_task(worker: &mut Worker, scope: &Scope, module: &str, args: &Map) {
    if !worker.context.lists_steps {
        return;
    }
    let sent = sent_files(worker, module, args);
    let args = module_named(module).comparable(args.clone());
    add(worker, scope, canonical_name(module), args, sent);
}

/// For a module that we evaluate. `paths` are those that it acted on.
/// `content` is what it would write, where neither a file nor a draft shows that.
pub fn list_file_task(
    worker: &mut Worker,
    scope: &Scope,
    name: &str,
    args: &Map,
    paths: &[Arc<str>],
    content: Option<Value>,
) {
    let module = module_named(name);
    if !worker.context.lists_steps || module.family == Family::Stat && !worker.wants_result() {
        return;
    }
    let is_written_here = module.family == Family::WholeFile && !module.has_source_on_host(args);
    let is_listed =
        |name: &Value| !is_written_here || !name.as_str().is_some_and(|it| CONTENT_ARGUMENTS.contains(&it));
    let mut listed = Map::with_capacity_and_hasher(args.len(), Default::default());
    listed
        .extend(args.iter().filter(|(name, _)| is_listed(name)).map(|(name, it)| (name.clone(), it.clone())));
    let mut args = module.comparable(listed);
    if let ([path], Some(given)) = (paths, args.get_mut(module.path_argument()))
        && !module.is_read_only
        && given.secrecy().is_none()
    {
        *given = worker.with_tree(|tree| tree.with_marks(path)).map_or_else(|_| given.clone(), Value::from);
    }
    if is_written_here {
        let path = args.shift_remove(module.path_argument());
        args.extend(
            [("path", path), ("content", content)]
                .into_iter()
                .filter_map(|(name, it)| Some((name.into(), it?))),
        );
    }
    add(worker, scope, if is_written_here { WRITE } else { canonical_name(name) }, args, Vec::new());
}

/// An `assert` that holds whatever the host's state is cannot matter.
pub fn list_assert(worker: &mut Worker, scope: &Scope, conditions: &[Arc<Node>]) {
    let undecided = formula(scope, conditions);
    let asserted = settled(worker, scope, conditions).and(&undecided);
    if asserted.settled() != Some(true) {
        let parts = Keyword::joined(&Vec::from_iter(&as_keywords(&asserted)));
        let step = step(worker, scope, "assert", parts, Vec::new());
        let is_open_assertion = undecided.settled().is_none() && !step.is_skipped();
        worker.steps.push(Arc::new(RunStep { is_open_assertion, ..step }));
    }
}

/// For a task that does nothing on a host, and so counts only if it can stop the host, hold it up or notify a handler.
pub fn list_steering(worker: &mut Worker, scope: &Scope, module: &str) {
    let task = worker.context.step;
    let steers = task.keywords.notify.is_some() && !task.task.changed_when.is_empty()
        || !(task.task.failed_when.is_empty() && task.task.until.is_empty() && task.task.timing.is_empty());
    let arguments = match (task.kind, task.meta, &task.task.action.raw) {
        (_, Some(Meta::Nothing), Some(action)) if action.as_str() == Some("noop") => return,
        (_, Some(_), Some(action)) => action.unexpanded(),
        (ModuleKind::Fail, ..) => Map::default().into(),
        _ if steers => Map::default().into(),
        _ => return,
    };
    let step = step(worker, scope, canonical_name(module), arguments, Vec::new());
    worker.steps.push(Arc::new(step));
}

/// A `set_fact` shows in the steps that read it, unless a host in another state would get another value. Its
/// condition may also be all that keeps it from failing on what the host answered.
pub fn list_guarded_fact(worker: &mut Worker, scope: &Scope, args: &Map) {
    let is_unknown = |value: &Value| draft::holds_marker(value, Error::is_unknown);
    // In a loop, the condition and the value of each item may hold all that the earlier ones have set.
    let is_single = worker.item.is_none();
    if rests_on_state(worker) && (is_single || !args.values().any(is_unknown)) {
        add(worker, scope, "set_fact", args.clone(), Vec::new());
    } else if is_single && worker.uncertainty.exists() && args.values().any(is_unknown) {
        let step = step(worker, scope, "set_fact", Map::default().into(), Vec::new());
        worker.steps.push(Arc::new(step));
    }
}

/// The same for the variables of an `include_vars`.
pub fn list_guarded_variables(worker: &mut Worker, scope: &Scope, vars: &Vars) {
    if worker.context.lists_steps && rests_on_state(worker) {
        let values = vars.iter().map(|(name, node)| (name.clone().into(), scope.draft(node)));
        add(worker, scope, "include_vars", values.collect(), Vec::new());
    }
}

/// The same for a task that changes the inventory, or computes a variable's new value.
pub fn list_guarded_change(worker: &mut Worker, scope: &Scope, module: &str, args: &Map) {
    if worker.context.lists_steps && rests_on_state(worker) {
        add(worker, scope, canonical_name(module), args.clone(), Vec::new());
    }
}

/// Whether the task runs or is skipped only because of what an input says of the host.
fn rests_on_state(worker: &Worker) -> bool {
    let uncertainty = &worker.uncertainty;
    // A host that has the files already does not run the handler.
    let is_notified = worker.context.step.frame.handlers && !uncertainty.exists();
    uncertainty.is_skipped() || uncertainty.settled().settled().is_none() || is_notified
}

/// For a task of which not even the names of the arguments are known, or the file that it includes.
pub fn list_unknown(worker: &mut Worker, scope: &Scope, module: &str, what: &Error) {
    if what.is_unknown() {
        add(
            worker,
            scope,
            canonical_name(module),
            Map::from_iter([(RAW.into(), what.clone().into())]),
            Vec::new(),
        );
    }
}

fn add(worker: &mut Worker, scope: &Scope, module: &str, mut args: Map, more: Vec<Keyword>) {
    let is_hidden = flag(scope, worker.context.step.keywords.no_log.as_ref()).unwrap_or(true);
    let is_remote = module != WRITE && module_named(module).file.is_none();
    for (name, value) in &mut args {
        // What is unknown has no mark, though the text around its hole may be secret.
        let is_concealed = is_hidden && (is_remote || draft::holds_marker(value, |_| true));
        *value = marked(scope, name, value);
        if is_concealed {
            *value = value.concealed(Secrecy::SUSPECTED);
        }
    }
    let mut step = step(worker, scope, module, RunStep::arguments_of(module, args), more);
    if is_hidden {
        let conceal = |it: &Keyword| match it.key {
            Key::Environment => Keyword::new(Key::Environment, it.value.concealed(Secrecy::SUSPECTED)),
            _ => it.clone(),
        };
        step = step.with(step.arguments.clone(), step.keywords.iter().map(conceal).collect());
    }
    worker.steps.push(Arc::new(step));
}

fn step(worker: &Worker, scope: &Scope, module: &str, arguments: Value, mut more: Vec<Keyword>) -> RunStep {
    let task = worker.context.step;
    let name = task.task.keywords.name.as_ref().map(|_| task.origin.name.clone());
    let step = RunStep::bare(name, module.into(), arguments);
    let undecided = worker.uncertainty.condition();
    more.extend(keywords(worker, scope, |key| step.takes(key)));
    more.extend(as_keywords(&worker.uncertainty.settled().and(&undecided.clone().unwrap_or_default())));
    let loop_variables =
        task.frame.unknown_items.iter().chain(&worker.unknown_item).filter(|it| &***it != "item");
    more.extend(loop_variables.map(|name| Keyword::new(Key::LoopVariable, name.clone())));
    more.extend(worker.uncertainty.is_skipped().then(|| Keyword::new(Key::Skipped, true)));
    RunStep { origin: Some(task.origin.clone()), undecided, ..step.with_keywords(more) }
}

fn as_keywords(condition: &Condition) -> Vec<Keyword> {
    let parts = condition.parts().into_iter().filter(|it| !is_told_by_place(it));
    parts.map(|part| Keyword::new(Key::When, part.to_string())).collect()
}
