//! Runs a task on one host, and sums up what it did.

use super::Worker;
use super::context::TaskContext;
use super::effect::{Effect, HostReport, VarUpdate};
use super::item::{ItemOutcome, run_item};
use super::lead::Lead;
use super::loops::run_loop;
use super::result::TaskResult;
use crate::data::node::Node;
use crate::run::convert::with_scope_help;
use crate::run::listing::skipped::{list_skipped, unsettled_result};
use crate::run::plan::frame::Rescue;
use crate::run::plan::handlers::Notification;
use crate::run::state::hosts::{Failure, TargetHost};
use crate::run::uncertainty::{BLOCK_GOES_ON, Uncertainty};
use crate::value::{Error, Result};
use crate::vars::{Level, Scope};

pub fn run_on_host(context: &TaskContext, target: &TargetHost, lead: Option<&Lead>) -> HostReport {
    crate::plugins::in_own_fork(|| report_of(context, target, lead))
}

fn report_of(context: &TaskContext, target: &TargetHost, lead: Option<&Lead>) -> HostReport {
    let scope = context.hosts.scope(context.var_store, target.host, context.stack);
    let scope = lead.map(|lead| scope.leaving(&lead.footprint)).unwrap_or(scope);
    let mut worker = Worker::new(context, target, lead);
    if target.uncertainty.is_skipped() {
        list_skipped(&mut worker, &scope, |own, scope| {
            run(own, scope).map(|it| it.notifications).unwrap_or_default()
        });
        let result = unsettled_result(&worker, None);
        worker.effects.extend(worker.effects_on_success.into_iter().chain(result));
        return HostReport { effects: worker.effects, steps: worker.steps.into(), ..HostReport::default() };
    }
    if let Some(observer) = &context.var_store.settings().observer {
        observer.note_met(&context.step.task.span, &context.step.keywords.when);
    }
    super::skipped::note_reach(&worker, &scope);
    match run(&mut worker, &scope) {
        Ok(done) => into_report(worker, done, &scope, &target.uncertainty),
        Err(error) => {
            worker.emit(Effect::Abort(with_scope_help(&scope, error.at(&context.step.task.span))));
            HostReport { effects: worker.effects, ..HostReport::default() }
        }
    }
}

fn run(worker: &mut Worker, scope: &Scope) -> Result<ItemOutcome> {
    match &worker.context.step.task.loop_spec {
        Some(loop_spec) => run_loop(worker, loop_spec, scope),
        None => run_item(worker, scope),
    }
}

/// What else `ansible_failed_task` holds.
const TASK_KEYWORDS: &[&str] = &[
    "args any_errors_fatal async async_val become become_exe become_flags become_method \
    become_user changed_when check_mode collections connection debugger delay delegate_facts delegate_to diff \
    environment failed_when finalized ignore_errors ignore_unreachable loop loop_control loop_with module_defaults \
    no_log notify poll port register remote_user retries run_once squashed tags throttle timeout until uuid vars when",
];

fn into_report(mut worker: Worker, done: ItemOutcome, scope: &Scope, reached: &Uncertainty) -> HostReport {
    let step = worker.context.step;
    let mut report = HostReport { ran: done.ran, ..HostReport::default() };
    // An item with a known fault does not undo what the other items have set.
    let is_waived = !done.errors.is_empty() && done.errors.iter().all(|error| worker.tolerates(error));
    if !done.failed.is_yes() || is_waived {
        worker.effects.append(&mut worker.effects_on_success);
        let notifications = done
            .notifications
            .into_iter()
            .map(|it| Notification { changed: it.changed.and(&done.changed), ..it });
        worker.effects.extend(notifications.map(Effect::Notify));
    }
    let failed = done.failed.possible().filter(|_| !done.ignored);
    let goes_on = |why: &Uncertainty| {
        done.errors.iter().filter(|error| worker.note_fault(scope, error, !why.exists())).count() > 0
    };
    let (failed, result) = match failed.as_ref().is_some_and(goes_on) {
        true => (None, TaskResult::uncertain(&Uncertainty::after_fault())),
        false => (failed, done.result),
    };
    let result = (worker.wants_result() || failed.is_some()).then(|| result.value());
    match failed {
        Some(uncertainty) if uncertainty.exists() && step.frame.rescue == Rescue::Recovers => {
            report.may_have_failed = uncertainty.described(BLOCK_GOES_ON)
        }
        Some(uncertainty) if !uncertainty.exists() => {
            let name = step.task.keywords.name.as_ref().and_then(|name| scope.expand(name).ok());
            let mut task = TaskResult::new([
                ("name", name.unwrap_or_else(|| "".into())),
                ("action", step.task.action.module.unexpanded()),
            ]);
            task.leave_open(TASK_KEYWORDS);
            let details = result.clone().map(|result| (task.value(), result));
            let with_help = |error| worker.context.tolerance.with_help(error, &step.origin);
            let errors = done.errors.into_iter().map(with_help).collect();
            report.failure = Some(Box::new(Failure { errors, details, spread_from: None }));
        }
        _ => {}
    }
    if let Some(mut result) = result.clone().filter(|_| !step.task.projections.is_empty()) {
        if step.task.loop_spec.is_some() {
            result = Error::unsupported("a dict in `register` on a loop").at(&step.task.span).into();
        }
        for (name, node) in worker.projected(scope, result).into_iter().skip(1) {
            let update = VarUpdate::Variable(Level::SetFact, name, reached.unknown_if_uncertain(node));
            worker.effects.push(Effect::UpdateVars { delegate: None, update });
        }
    }
    let unsettled = unsettled_result(&worker, result.as_ref());
    if let Some((name, result)) = step.task.register.clone().zip(result) {
        // A host that may not even reach the task may keep an earlier value of the variable.
        let supplied = reached.exists()
            && worker.context.results.mentions(step, worker.host, worker.context.var_store.inventory());
        let node = Node::computed(result, &step.task.span);
        let update = VarUpdate::Variable(
            Level::SetFact,
            name,
            if supplied { node } else { reached.unknown_if_uncertain(node) },
        );
        worker.effects.push(Effect::UpdateVars { delegate: None, update });
    }
    worker.effects.extend(unsettled);
    HostReport { effects: worker.effects, steps: worker.steps.into(), ..report }
}
