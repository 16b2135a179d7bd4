//! One item of a task, or a task without a loop: its conditions, its module, and the keywords that read its result.

use std::sync::Arc;
use std::sync::atomic::Ordering;

use super::Worker;
use super::effect::Effect;
use super::reply::{ModuleReply, task_failed};
use super::result::TaskResult;
use crate::data::node::{Kind, Node};
use crate::input::ansible_version::Behaviour;
use crate::limits;
use crate::modules::{ModuleKind, UNMODELLED_OF_ANY_FAILURE};
use crate::run::actions::dispatch;
use crate::run::actions::guess::partly_expanded;
use crate::run::convert::ansibles_words;
use crate::run::convert::{flag, integer, texts, with_scope_help};
use crate::run::listing::conditions::settled;
use crate::run::listing::skipped::{list_skipped, note_unsettled, with_other_states};
use crate::run::plan::handlers::Notification;
use crate::run::plan::locate;
use crate::run::rollout::work::{Done, note_item};
use crate::run::uncertainty::{Truth, Uncertainty};
use crate::value::{Error, Result, Value};
use crate::vars::{Connection, Scope};

/// How a task, or one item of it, went.
#[derive(Default)]
pub struct ItemOutcome {
    pub result: TaskResult,
    pub ran: Truth,
    pub changed: Truth,
    pub failed: Truth,
    /// By `ignore_errors`.
    pub ignored: bool,
    pub errors: Vec<Error>,
    pub notifications: Vec<Notification>,
    /// How many steps it added to the journal.
    pub steps: usize,
}

impl ItemOutcome {
    pub fn add(&mut self, item: ItemOutcome) {
        self.ran = self.ran.or(&item.ran);
        self.changed = self.changed.or(&item.changed);
        self.failed = self.failed.or(&item.failed);
        self.ignored &= item.ignored || item.failed.possible().is_none();
        if item.failed.is_yes() {
            self.errors.extend(item.errors);
        }
        for notification in item.notifications {
            match self.notifications.iter_mut().find(|it| it.name == notification.name) {
                Some(earlier) => {
                    earlier.changed = earlier.changed.or(&notification.changed);
                    earlier.paths.extend(notification.paths);
                }
                None => self.notifications.push(notification),
            }
        }
    }
}

/// Returns an error only for what ends the whole run.
pub fn run_item(worker: &mut Worker, scope: &Scope) -> Result<ItemOutcome> {
    check_item_limit(worker, 1)?;
    worker.context.hosts[worker.host].items_run.fetch_add(1, Ordering::Relaxed);
    worker.lead.inspect(|lead| _ = lead.items_run.fetch_add(1, Ordering::Relaxed));
    let done = evaluate_item(worker, scope);
    apply_ignore_errors(worker, scope, done)
}

pub fn check_item_limit(worker: &Worker, coming: usize) -> Result<()> {
    if worker.context.hosts[worker.host].items_run.load(Ordering::Relaxed) + coming > limits::TURNS {
        return Err(Error::limit("the number of tasks and loop items on one host", limits::TURNS));
    }
    Ok(())
}

/// Turns an error into the task's failure, and applies `ignore_errors`.
pub fn apply_ignore_errors(
    worker: &mut Worker,
    scope: &Scope,
    done: Result<ItemOutcome>,
) -> Result<ItemOutcome> {
    let mut done = match done {
        Ok(done) => done,

        Err(error) => match worker.recover_as_uncertainty(scope, error) {
            Ok(uncertainty) => {
                report_unfinished(worker, &uncertainty);
                uncertain_outcome(&worker.uncertainty.and(&uncertainty))
            }
            Err(error) if !error.is_final() => failed_outcome(worker, scope, error),
            Err(error) => return Err(error),
        },
    };
    done.errors =
        done.errors.into_iter().map(|error| with_scope_help(scope, error.at(worker.span()))).collect();
    if !done.errors.is_empty() && done.errors.iter().all(|error| worker.tolerates(error)) {
        done.ignored = true;
    } else if done.failed.possible().is_some() {
        let ignored = flag(scope, worker.context.step.keywords.ignore_errors.as_ref());
        done.ignored = ignored
            .or_else(|error| {
                worker.recover_as_uncertainty(scope, error).map(|uncertainty| !uncertainty.is_speculative())
            })
            .unwrap_or(false);
    }
    let ItemOutcome { result, ran, changed, failed, notifications, steps, .. } = &done;
    if !worker.uncertainty.is_skipped() {
        note_item(worker, scope, &Done { result, ran, changed, failed, notifications, steps: *steps });
    }
    Ok(done)
}

/// An item that stopped half way must not pass for one that writes nothing.
fn report_unfinished(worker: &mut Worker, cause: &Uncertainty) {
    let is_harmless = matches!(
        worker.context.step.kind,
        ModuleKind::Assert | ModuleKind::Debug | ModuleKind::Fail | ModuleKind::ValidateArguments
    );
    if !is_harmless && !matches!(worker.effects.last(), Some(Effect::UnknownWrites { .. })) {
        worker.report_unknown_writes(&cause.error());
    }
}

/// The handlers that the task notifies. If their names are unknown, those that they could be, and why.
fn notified_names(
    worker: &mut Worker,
    scope: &Scope,
    has_files: bool,
) -> Result<(Vec<Arc<str>>, Uncertainty)> {
    let step = worker.context.step;
    let Some(written) = &step.keywords.notify else { return Ok(Default::default()) };
    let (mut names, mut uncertainty) = (Vec::new(), Uncertainty::default());
    for node in written.as_list().unwrap_or(std::slice::from_ref(written)) {
        match scope.expand(node).and_then(|it| texts(&it)) {
            Ok(known) => names.extend(known),
            Err(error) => {
                uncertainty.add(&worker.recover_as_uncertainty(scope, error)?);
                names.extend(
                    worker.context.handlers.names_like(&locate::wildcard(&partly_expanded(scope, node))),
                );
            }
        }
    }
    if uncertainty.exists() && has_files {
        let path = "(the services that this task restarts)".into();
        worker.emit(Effect::UnknownWrites { path, uncertainty: uncertainty.clone() });
    }
    Ok((names, uncertainty))
}

fn failed_outcome(worker: &Worker, scope: &Scope, error: Error) -> ItemOutcome {
    let message = ansibles_words(scope, &error).unwrap_or_else(|| error.diagnostic().message.clone()).into();
    let mut result = TaskResult::new([("failed", true.into()), ("msg", message), ("changed", false.into())]);
    result.leave_open(UNMODELLED_OF_ANY_FAILURE);
    let result =
        if worker.uncertainty.exists() { TaskResult::uncertain(&worker.uncertainty) } else { result };
    let ran = Truth::unless(&worker.uncertainty);
    ItemOutcome { result, failed: ran.clone(), ran, errors: vec![error], ..ItemOutcome::default() }
}

fn uncertain_outcome(uncertainty: &Uncertainty) -> ItemOutcome {
    let maybe = Truth::Maybe(uncertainty.clone());
    ItemOutcome {
        result: TaskResult::uncertain(uncertainty),
        ran: maybe.clone(),
        changed: maybe,
        ..ItemOutcome::default()
    }
}

fn evaluate_item(worker: &mut Worker, scope: &Scope) -> Result<ItemOutcome> {
    let step = worker.context.step;
    // Before 2.19, a task that was skipped needed no delegate.
    let delegate_first = !scope.has(Behaviour::DelegateAfterCondition);
    worker.delegate = None;
    let of_item =
        worker.item.iter().flat_map(|(_, vars)| vars.keys()).chain(worker.set_by_earlier_items.keys());
    if worker.privileges.get().is_some_and(|it| !it.hold_with(of_item)) {
        worker.privileges.take();
    }
    if delegate_first {
        choose_delegate(worker, scope)?;
    }
    let before = scope_with_connection(worker, scope);
    let Some(uncertainty) = worker.conditions(&before, &step.keywords.when)?.possible() else {
        if worker.context.settles_state && !worker.uncertainty.is_skipped() {
            list_skipped(worker, scope, |own, scope| {
                evaluate_item(own, scope).map(|it| it.notifications).unwrap_or_default()
            });
        }
        return Ok(skipped_outcome(worker, &before));
    };
    worker.uncertainty.add(&uncertainty);
    worker.uncertainty.add_settled(&settled(worker, &before, &step.keywords.when));
    if let Some(observer) =
        scope.var_store().settings().observer.as_ref().filter(|_| !worker.uncertainty.is_skipped())
    {
        observer.note_task(&step.task.span, step.frame.role().map(|it| &*it.role.dir));
    }
    if let Some(error) = &step.unsupported {
        let uncertainty = worker.recover_as_uncertainty(scope, error.clone())?;
        worker.uncertainty.add(&uncertainty);
    }
    check_keywords(worker, scope)?;
    let scope = &if delegate_first {
        before
    } else {
        choose_delegate(worker, scope)?;
        scope_with_connection(worker, scope)
    };
    let steps_before = journal_length(worker);
    let (mut reply, failed) = with_other_states(worker, scope, try_until_done, |own, scope| {
        list_again(own, scope).unwrap_or_default()
    })?;
    note_unsettled(worker, scope, |own, scope| drop(dispatch(own, scope)));
    let steps = journal_length(worker) - steps_before;
    let changed =
        reply.result.key("changed").map_or(Truth::No, |it| Truth::of(&it)).given(&worker.uncertainty);
    let ran = if reply.result.key("skipped").is_some_and(|it| Truth::of(&it).is_yes()) {
        Truth::No
    } else {
        Truth::unless(&worker.uncertainty)
    };
    let (names, unknown_names) = notified_names(worker, scope, !reply.paths.is_empty())?;
    let own_files = worker.other_host().is_none();
    let paths = if own_files && !unknown_names.exists() { reply.paths } else { Vec::new() };
    let changed_if_notified =
        if unknown_names.exists() { ran.given(&unknown_names.speculative()) } else { ran.clone() };
    let notification =
        |name| Notification { name, changed: changed_if_notified.clone(), paths: paths.clone() };
    if worker.uncertainty.exists() && !reply.supplied {
        reply.result = TaskResult::uncertain(&worker.uncertainty);
    }
    Ok(ItemOutcome {
        result: reply.result,
        notifications: names.into_iter().map(notification).collect(),
        ran,
        changed,
        failed: failed.given(&worker.uncertainty),
        errors: reply.failure.into_iter().collect(),
        ignored: false,
        steps,
    })
}

/// The task once more, for a worker that only lists it.
fn list_again(worker: &mut Worker, scope: &Scope) -> Result<Vec<Notification>> {
    choose_delegate(worker, scope)?;
    dispatch(worker, scope)?;
    let notification = |name| Notification { name, changed: Truth::No, paths: Vec::new() };
    Ok(notified_names(worker, scope, false)?.0.into_iter().map(notification).collect())
}

fn journal_length(worker: &Worker) -> usize {
    let is_noted = worker.context.step.kind == ModuleKind::File && worker.context.rollout.is_open();
    is_noted.then(|| worker.with_tree(|tree| tree.journal().steps.len()).ok()).flatten().unwrap_or(0)
}

pub fn skipped_outcome(worker: &Worker, scope: &Scope) -> ItemOutcome {
    super::skipped::note_skipped(worker, scope);
    let step = worker.context.step;
    if !worker.wants_result() {
        return ItemOutcome::default();
    }
    let mut result = TaskResult::new([
        ("changed", false.into()),
        ("skipped", true.into()),
        ("skip_reason", "Conditional result was False".into()),
    ]);
    if scope.has(Behaviour::ResultNamesFalseCondition) {
        let false_condition = step.keywords.when.iter().find(|it| matches!(scope.condition(it), Ok(false)));
        result.set("false_condition", false_condition.map(|it| it.unexpanded()));
    }
    if scope.has(Behaviour::UniformResults) {
        result.set("failed", false);
    }
    ItemOutcome { result, ..ItemOutcome::default() }
}

fn scope_with_connection(worker: &Worker, scope: &Scope) -> Scope {
    let keywords = &worker.context.step.keywords;
    let [user, transport] = ["remote_user", "connection"].map(|name| keywords.connection_keyword(name));
    // A new scope starts with nothing evaluated, which a mere `become` is not worth.
    if user.is_none() && transport.is_none() && worker.delegate.is_none() && keywords.environment.is_empty() {
        return scope.clone();
    }
    scope.connected(Connection {
        user,
        transport,
        delegate: worker.delegate.clone(),
        environment: Some(Node::new(Kind::List(keywords.environment.clone()), worker.span().clone())),
    })
}

fn choose_delegate(worker: &mut Worker, scope: &Scope) -> Result<()> {
    let Some(node) = worker
        .context
        .step
        .keywords
        .delegate_to
        .as_ref()
        .filter(|it| !it.is_null() && it.as_str() != Some(""))
    else {
        return Ok(());
    };
    if worker.leads_own_delegates() {
        worker.delegate = Some(worker.context.hosts[worker.host].name.clone().into());
        return Ok(());
    }
    worker.delegate = match worker.value_or_unknown(scope, scope.expand(node))? {
        Value::Omit => None,
        name if name.truthy().is_ok_and(|given| !given) => {
            return Err(Error::new("`delegate_to` gives an empty host name").at(&node.span));
        }
        name => Some(name),
    };
    Ok(())
}

/// They change no file, but Ansible fails on an undefined variable in one.
fn check_keywords(worker: &mut Worker, scope: &Scope) -> Result<()> {
    let step = worker.context.step;
    if matches!(step.kind, ModuleKind::GatherFacts | ModuleKind::Meta) {
        return Ok(());
    }
    let connection = step.keywords.connection.iter().map(|entry| &entry.value);
    for node in connection.chain(&step.keywords.environment).filter(|it| it.constant().is_none()) {
        worker.expand_or_defer_unsupported(scope, node)?;
    }
    Ok(())
}

fn try_until_done(worker: &mut Worker, scope: &Scope) -> Result<(ModuleReply, Truth)> {
    let task = &worker.context.step.task;
    let retries = match &task.retries {
        Some(node) if !matches!(worker.context.step.kind, ModuleKind::Remote) => match scope.expand(node)? {
            Value::Omit | Value::None => None,
            count => Some(integer(&count).map_err(|error| error.at(&node.span))?),
        },
        Some(_) => Some(1),
        None => None,
    };
    let retries = retries.unwrap_or(if task.until.is_empty() { 0 } else { 3 }).max(0);
    let (kept, listed) = (worker.effects_on_success.len(), worker.steps.len());
    for attempt in 1..=limits::RETRIES {
        worker.effects_on_success.truncate(kept);
        worker.steps.truncate(listed);
        let mut reply = dispatch(worker, scope)?;
        if retries > 0 && worker.context.step.kind != ModuleKind::Remote {
            reply.result.set("attempts", attempt);
        }
        let failed = apply_changed_and_failed_when(worker, scope, &mut reply)?;
        let finished = match &task.until[..] {
            _ if retries == 0 => Truth::Yes,
            [] => failed.not(),
            until => worker.conditions(&worker.scope_with_result(scope, &reply.result), until)?,
        };
        match finished.possible() {
            Some(uncertainty) => {
                return Ok((
                    reply,
                    if uncertainty.exists() { failed.or(&Truth::Maybe(uncertainty)) } else { failed },
                ));
            }
            None if attempt <= retries => {}
            None => {
                // A module that is not run was tried only twice here, whatever the task asks for.
                let asked = task.retries.as_ref().map(|node| integer(&scope.expand(node)?));
                reply
                    .result
                    .set("attempts", asked.unwrap_or(Ok(retries)).map_or_else(Value::from, Value::from));
                reply.result.set("failed", true);
                reply.failure.get_or_insert_with(|| task_failed("the task's `until` never holds"));
                return Ok((reply, Truth::Yes));
            }
        }
    }
    Err(Error::limit("`retries`", limits::RETRIES))
}

/// Applies `changed_when` and `failed_when`, and tells whether the task failed.
fn apply_changed_and_failed_when(
    worker: &mut Worker,
    scope: &Scope,
    reply: &mut ModuleReply,
) -> Result<Truth> {
    let task = &worker.context.step.task;
    let mut failed = match reply.result.key("failed") {
        _ if reply.failure.is_some() => Truth::Yes,
        Some(value) => Truth::of(&value),
        None => Truth::No,
    };
    if worker.wants_result() || reply.failure.is_some() {
        if !matches!(worker.context.step.kind, ModuleKind::IncludeTasks | ModuleKind::IncludeRole) {
            reply.result.set("failed", failed.value());
        }
        if reply.result.key("changed").is_none() {
            reply.result.set("changed", false);
        }
    }
    if reply.result.key("skipped").is_some() {
        return Ok(failed);
    }
    if !task.changed_when.is_empty() {
        let changed =
            worker.conditions(&worker.scope_with_result(scope, &reply.result), &task.changed_when)?;
        reply.result.set("changed", changed.value());
        if scope.has(Behaviour::UniformResults) {
            reply.result.set("changed_when_result", changed.value());
        }
    }
    if let Some(first) = task.failed_when.first() {
        failed = worker.conditions(&worker.scope_with_result(scope, &reply.result), &task.failed_when)?;
        reply.result.set("failed", failed.value());
        reply.result.set("failed_when_result", failed.value());
        if failed.possible().is_none() && scope.has(Behaviour::FailuresHaveException) {
            reply.result.rename("exception", "failed_when_suppressed_exception");
        }
        let forced = || task_failed("the task's `failed_when` holds").at(&first.span);
        reply.failure = failed.is_yes().then(|| reply.failure.take().unwrap_or_else(forced));
    }
    Ok(failed)
}
