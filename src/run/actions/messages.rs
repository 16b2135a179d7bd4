//! `assert`, `fail` and `debug`.

use crate::data::node::{Kind, Node};
use crate::diagnostic::{Diagnostic, Severity};
use crate::input::ansible_version::Behaviour;
use crate::run::convert::ansibles_words;
use crate::run::convert::{integer, is_unsupported, texts};
use crate::run::listing::task::list_assert;
use crate::run::worker::Worker;
use crate::run::worker::arguments::reject_unknown_args;
use crate::run::worker::reply::{ModuleReply, task_failed};
use crate::run::worker::result::TaskResult;
use crate::value::{Error, Map, Result, Value};
use crate::vars::Scope;

pub fn assert(worker: &mut Worker, scope: &Scope, args: &Map) -> Result<ModuleReply> {
    reject_unknown_args("assert", args, &["that", "fail_msg", "msg", "success_msg", "quiet"])?;
    let computed = || args.get("that").map(|that| Node::computed(that.clone(), worker.span()));
    let that = worker.context.step.task.action.named.get("that").cloned().or_else(computed);
    let that = that.ok_or_else(|| Error::new("`assert` needs `that`"))?;
    let listed = match &that.kind {
        Kind::Template(_) => scope.expand(&that).ok(),
        _ => that.constant().cloned(),
    };
    let conditions = match (that.as_list(), listed.and_then(|it| it.as_sequence())) {
        (Some(items), _) => items.to_vec(),
        (_, Some(items)) => items.iter().map(|item| Node::computed(item.clone(), &that.span)).collect(),
        _ => vec![that],
    };
    let holds = worker.conditions(scope, &conditions)?;
    list_assert(worker, scope, &conditions);
    if let Some(uncertainty) = holds.possible() {
        let passed = args.get("success_msg").cloned().unwrap_or_else(|| "All assertions passed".into());
        let mut result = if uncertainty.exists() {
            TaskResult::uncertain(&uncertainty)
        } else {
            TaskResult::new([("msg", passed)])
        };
        result.set("changed", false);
        return Ok(result.into());
    }
    let false_condition = conditions.iter().find(|it| matches!(scope.condition(it), Ok(false)));
    let message = args
        .get("fail_msg")
        .or_else(|| args.get("msg"))
        .cloned()
        .unwrap_or_else(|| "Assertion failed".into());
    let failure = failure_with_message(worker, scope, &message)
        .at(false_condition.map_or(worker.span(), |it| &it.span));
    let result = TaskResult::new([
        ("failed", true.into()),
        ("evaluated_to", false.into()),
        ("assertion", false_condition.map(|it| it.unexpanded()).into()),
        ("msg", message),
    ]);
    Ok(ModuleReply { result, failure: Some(failure), ..ModuleReply::default() })
}

pub fn fail(worker: &mut Worker, scope: &Scope, args: &Map) -> Result<ModuleReply> {
    reject_unknown_args("fail", args, &["msg"])?;
    let message = args.get("msg").cloned().unwrap_or_else(|| "Failed as requested from task".into());
    let failure = Some(failure_with_message(worker, scope, &message));
    Ok(ModuleReply {
        result: TaskResult::new([("failed", true.into()), ("msg", message)]),
        failure,
        ..ModuleReply::default()
    })
}

fn failure_with_message(worker: &Worker, scope: &Scope, message: &Value) -> Error {
    match texts(message) {
        _ if super::no_log::is_set(worker, scope) => task_failed("the task fails; `no_log` hides why"),
        Ok(lines) => task_failed(lines.join("\n").trim_end()),
        Err(_) => task_failed("the task fails, with a message that only a live host could complete"),
    }
}

/// Nothing is printed, but the result can be registered.
pub fn debug(worker: &mut Worker, scope: &Scope, args: &Map) -> Result<ModuleReply> {
    reject_unknown_args("debug", args, &["msg", "var", "verbosity"])?;
    if args.contains_key("msg") && args.contains_key("var") {
        return Err(Error::new("`debug` takes `msg` or `var`, not both"));
    }
    if args.get("verbosity").map_or(Ok(0), integer)? > 0 {
        let reason = Value::from("Verbosity threshold not met.");
        let message = scope.has(Behaviour::SkippedDebugHasMessage).then(|| ("msg", reason.clone()));
        return Ok(TaskResult::new(
            [("skipped_reason", reason), ("skipped", true.into())].into_iter().chain(message),
        )
        .into());
    }
    let Some(expression) = args.get("var").and_then(Value::as_str) else {
        let message = args.get("msg").cloned().unwrap_or_else(|| "Hello world!".into());
        return Ok(TaskResult::new([("msg", message)]).into());
    };
    let written = worker.context.step.task.action.named.get("var").map_or(worker.span(), |it| &it.span);
    let value = match scope.evaluate(&Node::computed(expression, written)) {
        Err(error) if error.is_undefined() => {
            for fault in scope
                .describe(&error)
                .into_iter()
                .filter(|_| !worker.uncertainty.exists())
                .collect::<Vec<_>>()
            {
                worker.warn(Diagnostic { severity: Severity::Warning, ..fault });
            }
            match ansibles_words(scope, &error) {
                _ if !scope.has(Behaviour::NewUndefinedWording) => "VARIABLE IS NOT DEFINED!".into(),
                Some(words) => format!("<< error 1 - {words} >>").into(),
                None => error.into(),
            }
        }
        Err(error) if error.is_unknown() || is_unsupported(&error) => error.into(),
        value => value?,
    };
    Ok(TaskResult::new([(expression, value)]).into())
}
