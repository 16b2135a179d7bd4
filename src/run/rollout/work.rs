//! What a deploy makes of one item of a task on one host: work, nothing, or a reason to refuse.

use std::sync::Arc;

use super::log::{RESTS_ON_HOST, Reason};
use super::reach::{known, reach_of, require_same_become, user_of};
use crate::hostfs::tree::Tree;
use crate::hostfs::tree::journal::{Action, Step};
use crate::hostfs::tree::rollout::{User, Work, WorkKind};
use crate::modules::{Family, ModuleKind, module_named};
use crate::plugins;
use crate::run::convert::flag;
use crate::run::plan::handlers::Notification;
use crate::run::plan::step::{Meta, TaskStep};
use crate::run::uncertainty::Truth;
use crate::run::worker::Worker;
use crate::run::worker::effect::Effect;
use crate::run::worker::result::TaskResult;
use crate::vars::Scope;

/// How an item went.
pub struct Done<'a> {
    pub result: &'a TaskResult,
    pub ran: &'a Truth,
    pub changed: &'a Truth,
    pub failed: &'a Truth,
    pub notifications: &'a [Notification],
    /// How many it added to the journal.
    pub steps: usize,
}

/// Call it after each item.
pub fn note_item(worker: &mut Worker, scope: &Scope, done: &Done) {
    let TaskStep { frame, .. } = worker.context.step;
    if !worker.context.rollout.is_open() || frame.handlers || done.ran.possible().is_none() {
        return;
    }
    let work = match judge(worker, scope, done) {
        Ok(None) => return,
        Ok(Some(work)) => work,
        Err(reason) => return worker.emit(Effect::Undeployable(reason)),
    };
    // The items of a loop are one task for as long as they differ only in their steps.
    if let Some(Effect::Deploy(earlier)) = worker.effects.last_mut()
        && (&earlier.reach, &earlier.user, &earlier.notify, earlier.ignores_errors)
            == (&work.reach, &work.user, &work.notify, work.ignores_errors)
        && let WorkKind::Files { items: more, changed: same } = &work.kind
        && let WorkKind::Files { items, changed } = &mut Arc::make_mut(earlier).kind
        && changed == same
    {
        return items.extend(more);
    }
    worker.emit(Effect::Deploy(Arc::new(work)));
}

fn judge(worker: &Worker, scope: &Scope, done: &Done) -> Result<Option<Work>, Reason> {
    let step = worker.context.step;
    let (name, module) = (step.task.action.name(), module_named(step.task.action.name()));
    let is_left_out = step.kind == ModuleKind::File
        && worker.effects.iter().any(|it| matches!(it, Effect::NotRun { .. }))
        || matches!(step.action.get(), Some(Ok(plugins::Action::Plugin(_))));
    let writes = match step.kind {
        _ if is_left_out => return Err(not_run(name)),
        // A missing file makes it fail.
        ModuleKind::File if module.family == Family::Slurp => return Err(RESTS_ON_HOST),
        ModuleKind::File => !module.is_read_only,
        ModuleKind::Assert | ModuleKind::Fail | ModuleKind::ValidateArguments
            if !done.ran.is_yes() || done.result.is_uncertain() =>
        {
            return Err("is a guard that only a host can decide".into());
        }
        // The file that they name may be missing.
        ModuleKind::IncludeTasks | ModuleKind::IncludeRole | ModuleKind::IncludeVars
            if !done.ran.is_yes() || done.result.is_uncertain() =>
        {
            return Err(RESTS_ON_HOST);
        }
        ModuleKind::Meta if step.meta == Some(Meta::ClearHostErrors) => {
            return Err("lets hosts go on after a failure".into());
        }
        ModuleKind::Assert
        | ModuleKind::Fail
        | ModuleKind::ValidateArguments
        | ModuleKind::Debug
        | ModuleKind::GatherFacts
        | ModuleKind::GroupBy
        | ModuleKind::Import
        | ModuleKind::IncludeRole
        | ModuleKind::IncludeTasks
        | ModuleKind::IncludeVars
        | ModuleKind::Meta
        | ModuleKind::SetFact
        | ModuleKind::UpdateFact => false,
        _ => return Err(not_run(name)),
    };
    if done.failed.possible().is_some() {
        return Err("may fail, and a deploy does not follow what comes of that".into());
    }
    if writes {
        return file_work(worker, scope, done);
    }
    if !done.notifications.is_empty() && done.changed.possible().is_some() {
        return Err("notifies a handler, and is no task on files".into());
    }
    if step.kind != ModuleKind::GatherFacts || !done.ran.is_yes() || worker.delegate.is_some() {
        return Ok(None);
    }
    let mut reach = reach_of(step, scope, false)?;
    let user = user_of(worker.privileges(scope), &mut reach)?;
    Ok(Some(Work { reach, user, notify: Vec::new(), ignores_errors: false, kind: WorkKind::Connect }))
}

pub fn not_run(module: &str) -> Reason {
    format!("needs `{module}`, which a deploy does not run").into()
}

/// Refuses the keywords that neither a task on files nor a handler may have.
pub fn require_plain(step: &TaskStep, scope: &Scope) -> Result<(), Reason> {
    let (task, keywords) = (&step.task, &step.keywords);
    let others = [
        ("run_once", known(flag(scope, keywords.run_once.as_ref()))?),
        ("check_mode", keywords.check_mode.is_some()),
        ("failed_when", !task.failed_when.is_empty()),
        ("until", !task.until.is_empty()),
        ("retries", task.retries.is_some()),
        ("async", task.asynchronous.is_some()),
        ("break_when", task.loop_spec.as_ref().is_some_and(|it| !it.break_when.is_empty())),
        ("pause", task.loop_spec.as_ref().is_some_and(|it| it.pause.is_some())),
    ];
    others.iter().find(|(_, is_set)| *is_set).map_or(Ok(()), |(name, _)| Err(format!("has `{name}`").into()))
}

fn file_work(worker: &Worker, scope: &Scope, done: &Done) -> Result<Option<Work>, Reason> {
    let (context, step) = (worker.context, worker.context.step);
    if !done.ran.is_yes() || done.result.is_uncertain() {
        return Err(RESTS_ON_HOST);
    }
    if context.rollout.guarded_blocks > 0 {
        return Err("is in a block with `rescue` or `always`".into());
    }
    let validates = known(worker.with_tree(|tree| {
        let mut own = tree.journal().steps.iter().rev().take(done.steps);
        own.try_fold(false, |later, step| validates(step).map(|it| it || later))
    }))??;
    let mut reach = reach_of(step, scope, validates)?;
    let user = match context.rollout.is_ours {
        true => User::Deploying,
        false => require_plain(step, scope).and_then(|()| user_of(worker.privileges(scope), &mut reach))?,
    };
    if let Some(delegate) = worker.other_host() {
        let name = known(delegate.to_text())?.expose_shared();
        if let Some(host) = context.var_store.inventory().host_id(&name) {
            require_same_become(scope, &context.hosts.scope(context.var_store, host, context.stack))?;
        }
        reach.delegate = Some(name);
    }
    let ignores_errors = known(flag(scope, step.keywords.ignore_errors.as_ref()))?;
    let makes_link = |tree: &mut Tree| {
        tree.journal().steps.iter().rev().take(done.steps).any(|it| matches!(it.action, Action::Link { .. }))
    };
    // The render leads later tasks through the link, which the host may then lack.
    if ignores_errors && known(worker.with_tree(makes_link))? {
        return Err("makes a link with `ignore_errors`".into());
    }
    let is_judged = !step.task.changed_when.is_empty();
    if worker.wants_result() && (ignores_errors || is_judged) {
        return Err("registers a result that only a host can give".into());
    }
    let changed = match (is_judged, done.changed) {
        (false, _) => None,
        (true, Truth::Maybe(_)) => return Err(RESTS_ON_HOST),
        (true, known) => Some(known.is_yes()),
    };
    let notify = done.notifications.iter().filter(|_| changed != Some(false)).map(|it| it.name.clone());
    let kind = WorkKind::Files { items: vec![done.steps], changed };
    Ok((done.steps > 0 || changed == Some(true)).then(|| Work {
        reach,
        user,
        notify: notify.collect(),
        ignores_errors,
        kind,
    }))
}

fn validates(step: &Step) -> Result<bool, Reason> {
    match (&step.action, step.manner.as_deref()) {
        (Action::Unrepeatable(reason), _) => Err((*reason).into()),
        (_, Some(manner)) if manner.unknown.is_some() => Err(RESTS_ON_HOST),
        (_, manner) => Ok(manner.is_some_and(|it| it.validate.is_some())),
    }
}
