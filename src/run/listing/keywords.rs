//! The keywords of a task as its step has them: evaluated, and without those that have their default.

use std::sync::Arc;

use super::conditions::{formula, without_state};
use crate::data::node::Node;
use crate::playbook::{Keywords, Task};
use crate::run::privileges::Privileges;
use crate::run::steps::{Key, Keyword};
use crate::run::worker::Worker;
use crate::run::worker::result::TaskResult;
use crate::secrets::signs;
use crate::value::{Map, Value, draft};
use crate::vars::{Layer, Level, Scope, marked_by_name};

/// They change only what Ansible prints, or are resolved with `become`.
const NOT_LISTED: [&str; 7] =
    ["debugger", "diff", "become", "become_user", "become_method", "become_flags", "become_exe"];
/// The defaults that are not false or zero.
const DEFAULTS: [(&str, i64); 2] = [("delay", 5), ("poll", 15)];

/// `is_taken` says which keywords can matter to the step.
pub fn keywords(worker: &Worker, scope: &Scope, is_taken: impl Fn(&Key) -> bool) -> Vec<Keyword> {
    let step = worker.context.step;
    // The fields that are passed over have had their effect: on the arguments, on the condition, or on which tasks run.
    let Keywords {
        name: _,
        vars: _,
        when: _,
        tags: _,
        collections: _,
        module_defaults: _,
        delegate_to: _,
        notify,
        delegate_facts,
        run_once,
        ignore_errors,
        any_errors_fatal,
        check_mode,
        no_log,
        environment,
        connection,
    } = &step.keywords;
    let Task {
        span: _,
        keywords: _,
        action: _,
        projections: _,
        listen: _,
        loop_spec,
        register,
        changed_when,
        failed_when,
        until,
        retries,
        asynchronous,
        timing,
    } = &*step.task;
    let named = [
        ("delegate_facts", delegate_facts),
        ("run_once", run_once),
        ("ignore_errors", ignore_errors),
        ("any_errors_fatal", any_errors_fatal),
        ("check_mode", check_mode),
        ("no_log", no_log),
        ("retries", retries),
        ("async", asynchronous),
    ];
    let named = named.into_iter().filter_map(|(name, node)| Some((name, node.as_ref()?)));
    let others = connection.iter().chain(timing).filter_map(|it| Some((it.key.as_str()?, &it.value)));
    let mut found = Vec::new();
    for (name, node) in named.chain(others).filter(|(name, _)| !NOT_LISTED.contains(name)) {
        let value = setting(&scope.draft(node));
        let default = DEFAULTS.iter().find(|it| it.0 == name).map(|it| it.1);
        let is_default = match (name, default) {
            _ if matches!(value, Value::None | Value::Omit) => true,
            // Such a task also runs under `--check`.
            ("check_mode", _) => false,
            ("retries", _) => value.as_int() == Some(if until.is_empty() { 0 } else { 3 }),
            (_, Some(default)) => value.as_int() == Some(default),
            _ => value.as_int() == Some(0),
        };
        found.extend((!is_default).then(|| Keyword::named(name, value)));
    }

    let Privileges { becomes, user, method, flags, exe, .. } = worker.privileges(scope);
    let becomes = Some(becomes).filter(|it| !matches!(it, Value::Bool(false)));
    // Each host would otherwise have a step of its own.
    let delegate =
        if step.delegate_by_own_name().is_some() { worker.other_host() } else { worker.delegate.as_ref() };
    let resolved = [
        ("become", becomes),
        ("become_user", user),
        ("become_method", method),
        ("become_flags", flags),
        ("become_exe", exe),
        ("delegate_to", delegate.cloned()),
        ("register", register.clone().map(Value::from)),
    ];
    found.extend(
        resolved.into_iter().filter_map(|(name, value)| Some(Keyword::named(name, draft::filled(&value?)))),
    );
    for name in worker.context.connection_variables() {
        found.extend(scope.definition(name).map(|node| Keyword::named(name, setting(&scope.draft(&node)))));
    }
    if is_taken(&Key::Environment) {
        found.extend(variables(scope, environment).into_iter().map(|it| Keyword::new(Key::Environment, it)));
    }
    let notified =
        notify.iter().map(|node| draft::filled(&scope.draft(node))).filter(|it| it.truthy().unwrap_or(false));
    found.extend(notified.flat_map(|names| Keyword::split(Key::Notify, &names)));

    let break_when = loop_spec.as_ref().map_or(&[][..], |it| &it.break_when);
    let on_result = [
        ("changed_when", &changed_when[..]),
        ("failed_when", failed_when),
        ("until", until),
        ("break_when", break_when),
    ];
    for (name, conditions) in on_result.into_iter().filter(|it| !it.1.is_empty()) {
        let formula = formula(&with_unknown_result(worker, scope), conditions);
        found.push(Keyword::named(
            name,
            formula.settled().map_or_else(|| formula.to_string().into(), Value::from),
        ));
    }
    found
}

/// A keyword's value, the same whether it is written `yes` or `true`, and `"30"` or `30`.
pub fn setting(value: &Value) -> Value {
    let number = value
        .as_str()
        .and_then(|it| it.parse::<i64>().ok())
        .or(value.as_int().filter(|_| !matches!(value, Value::Bool(_))));
    match (number, value.as_ansible_boolean()) {
        _ if value.to_text().is_ok_and(|it| it.mark().is_some()) => value.clone(),
        (Some(number), _) => number.into(),
        (_, Some(flag)) => flag.into(),
        _ => draft::filled(value),
    }
}

fn with_unknown_result(worker: &Worker, scope: &Scope) -> Scope {
    let (step, scope) = (worker.context.step, without_state(worker, scope));
    let result = TaskResult::unknown(worker.result_source(step.task.action.name()), false).value();
    let own = step.task.register.clone().map(|name| (name, Node::computed(result, worker.span())));
    scope.with(Layer::new(Level::Magic, own.into_iter().collect()))
}

/// The play's, the blocks' and the task's own, of which the later win. Each is a dict of one, or else a hole.
fn variables(scope: &Scope, nodes: &[Arc<Node>]) -> Vec<Value> {
    let (mut known, mut holes) = (Map::default(), Vec::new());
    for value in nodes.iter().map(|node| scope.expand_leniently(node).unwrap_or_else(Value::from)) {
        match value.as_dict().and_then(|dict| dict.entries().ok()) {
            Some(entries) => known.extend(Map::clone(&entries)),
            None if matches!(value, Value::None | Value::Omit) => {}
            None => holes.push(draft::filled(&value)),
        }
    }
    known
        .into_iter()
        .map(|(name, value)| Value::dict([(name.clone(), marked(scope, &name, &value))]))
        .chain(holes)
        .collect()
}

/// Plain data. An argument such as `password` is a secret even where the task spells it out.
pub fn marked(scope: &Scope, name: &Value, value: &Value) -> Value {
    let named = marked_by_name(scope.var_store().loader(), name.as_str().unwrap_or_default(), value.clone());
    signs::with_url_passwords(draft::filled(&named))
}
