//! What one trip to the host cannot do exactly as Ansible would.

use crate::diagnostic::{Code, Diagnostic};
use crate::modules::{ModuleKind, module_named};
use crate::plugins::Action;
use crate::run::convert::{flag, is_unsupported};
use crate::run::plan::step::TaskStep;
use crate::value::{Cause, Error, Result};
use crate::vars::Scope;

/// The keywords about reaching the host that the tasks in the file may have of their own.
const FOLLOWED: &[&str] = &["become", "become_user", "debugger", "diff"];

pub fn refused(what: &str, step: &TaskStep) -> Error {
    move_out(Diagnostic::error(Code::InPlace, format!("{what} cannot be done in place")).into(), step)
}

fn move_out(error: Error, step: &TaskStep) -> Error {
    error.at(&step.task.span).help(format!(
        "move the task `{}` at {} out of this file, before or after the task that names the file",
        step.origin.name, step.task.span
    ))
}

pub fn explained(error: Error, step: &TaskStep, is_hidden: bool) -> Error {
    let task = &step.task.span;
    match error.cause() {
        _ if error.diagnostic().code == Code::InPlace => error,
        Cause::Unknown(inputs) => {
            let needs: Vec<_> = inputs.iter().filter(|_| !is_hidden).map(|it| format!(" on {it}")).collect();
            refused(
                &format!(
                    "a task that depends{}",
                    if is_hidden { " on the host".into() } else { needs.join(" and") }
                ),
                step,
            )
        }
        _ if is_hidden && !error.is_undefined() => Error::new("the task fails; `no_log` hides why").at(task),
        _ if is_unsupported(&error) => move_out(error, step),
        _ => error.at(task).amend(|it| it.note(format!("in the task `{}` at {task}", step.origin.name))),
    }
}

/// A skipped task registers a result too.
pub fn check_even_if_skipped(step: &TaskStep) -> Result<()> {
    match step.task.register.is_some() || !step.task.projections.is_empty() {
        true => Err(refused("`register`", step)),
        false => Ok(()),
    }
}

pub fn check(step: &TaskStep, scope: &Scope, is_check: bool) -> Result<()> {
    let (task, keywords, name) = (&step.task, &step.keywords, step.task.action.name());
    let module = module_named(name);
    let is_ours = matches!(step.kind, ModuleKind::Assert | ModuleKind::Fail | ModuleKind::IncludeTasks)
        || module.file.is_some() && !module.is_read_only;
    if !is_ours {
        return Err(refused(&format!("`{name}`"), step));
    }
    let var_store = scope.var_store();
    let written = task.action.module.as_str().unwrap_or_default();
    if matches!(var_store.settings().plugins.action(written, &keywords.collections, true)?, Action::Plugin(_))
    {
        return Err(refused(&format!("the project's own `{name}`"), step));
    }
    let mode_differs =
        keywords.check_mode.is_some() && flag(scope, keywords.check_mode.as_ref())? != is_check;
    let used = [
        ("delegate_to", keywords.delegate_to.as_ref().is_some_and(|it| !it.is_null())),
        ("run_once", flag(scope, keywords.run_once.as_ref())?),
        ("any_errors_fatal", flag(scope, keywords.any_errors_fatal.as_ref())?),
        ("check_mode", mode_differs),
        ("failed_when", !task.failed_when.is_empty()),
        ("until", !task.until.is_empty()),
        ("retries", task.retries.is_some()),
        ("async", task.asynchronous.is_some()),
        ("break_when", task.loop_spec.as_ref().is_some_and(|it| !it.break_when.is_empty())),
    ];
    let others =
        keywords.connection.iter().filter_map(|it| it.key.as_str()).filter(|it| !FOLLOWED.contains(it));
    let first =
        used.into_iter().filter_map(|(keyword, is_used)| is_used.then_some(keyword)).chain(others).next();
    first.map_or(Ok(()), |keyword| Err(refused(&format!("`{keyword}`"), step)))
}
