//! Runs one task on all its hosts against a frozen variable store, then applies the effects in order.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use rayon::prelude::*;

use super::alike::Leaders;
use super::convert::{flag, with_scope_help};
use super::plan::frame::Rescue;
use super::plan::handlers::Notification;
use super::plan::step::TaskStep;
use super::rollout::tasks::note_task;
use super::run_once::Candidates;
use super::state::RunState;
use super::state::hosts::{Failure, TargetHost};
use super::stop::Stop;
use super::task_steps::record_steps;
use super::uncertainty::{Truth, Uncertainty};
use super::worker::context::TaskContext;
use super::worker::effect::{Effect, HostReport, Include, VarUpdate};
use super::worker::report::run_on_host;
use crate::data::node::Node;
use crate::diagnostic::{Diagnostic, Severity};
use crate::hostfs::tree::TaskOrigin;
use crate::input::files;
use crate::input::localhost_changes::Extent;
use crate::inventory::HostId;
use crate::modules::ModuleKind;
use crate::value::{Error, Result};
use crate::vars::{EqualNodes, Stack};

/// What a task leaves for the strategy to do.
#[derive(Default)]
pub struct FollowUp {
    pub includes: Vec<(HostId, Arc<Include>)>,
    /// The hosts on which the conditions of a `meta` task hold, or may.
    pub meta_hosts: Vec<TargetHost>,
}

pub fn run_task(
    state: &mut RunState,
    step: &Arc<TaskStep>,
    targets: &[TargetHost],
) -> Result<FollowUp, Stop> {
    let mut eligible_hosts = state.hosts.eligible_hosts(step, targets);
    let name = eligible_hosts.first().map(|_| &*step.origin.name);
    state.log.progress.count(name, state.loaded.tasks);
    let Some(first) = eligible_hosts.first().map(|target| target.host) else {
        return Ok(FollowUp::default());
    };
    super::vars_root::check_vars_root(
        state.var_store.settings().config.playbook_vars_root,
        step,
        &state.play.dir,
    )?;
    let stack = state.stack_for(step);
    let mut run_once = match boolean_keyword(state, step.keywords.run_once.as_ref(), first, &stack)? {
        _ if step.kind == ModuleKind::Meta => false,
        Truth::Maybe(uncertainty) => {
            let uncertainty = uncertainty.naming(&state.hosts[first].name);
            eligible_hosts.iter_mut().for_each(|target| target.uncertainty.add(&uncertainty));
            false
        }
        known => known.is_yes(),
    };
    if run_once && state.play.unordered {
        let refusal = Error::unsupported("`run_once` under the `free` strategy").at(&step.task.span);
        let uncertainty = state.accept_unsupported(&refusal)?;
        eligible_hosts.iter_mut().for_each(|target| target.uncertainty.add(&uncertainty));
        run_once = false;
    }
    let once = run_once || step.runs_once();
    if once && !step.frame.hosts_may_run_apart {
        eligible_hosts.truncate(1);
    }
    if matches!(step.kind, ModuleKind::Remote | ModuleKind::File | ModuleKind::Templated) {
        state.log.note_result_label(step.label(), &step.task.span);
        eligible_hosts.iter().for_each(|it| *state.hosts[it.host].uses.entry(step.id).or_default() += 1);
    }
    let reports = run_workers(state, step, &stack, &eligible_hosts);
    record_steps(state, &eligible_hosts, &reports);
    note_task(state, step, &stack, &eligible_hosts, &reports);
    note_changes_on_localhost(state, step, &eligible_hosts);
    if step.origin.spans_hosts
        && state.request.limit.is_some()
        && (step.kind == ModuleKind::File || (run_once && step.kind == ModuleKind::SetFact))
        && reports.iter().any(|report| report.ran.possible().is_some())
    {
        state.hosts[first].tree.lock().tasks_spanning_hosts.push(step.origin.clone());
    }
    let any_failed = reports.iter().any(|report| report.failure.is_some());
    let fatal = step.keywords.any_errors_fatal.as_ref();
    let by_default = fatal.is_none() && state.var_store.settings().config.any_errors_fatal;
    let stops_all =
        any_failed && (once || by_default || boolean_keyword(state, fatal, first, &stack)?.is_yes());
    apply_reports(state, step, &eligible_hosts, reports, run_once, stops_all)
}

/// For hosts that skip the task. It gives the includes that they would take.
pub fn list_skipped_task(
    state: &mut RunState,
    step: &Arc<TaskStep>,
    targets: &[TargetHost],
) -> Vec<(HostId, Arc<Include>)> {
    let mut eligible_hosts = state.hosts.eligible_hosts(step, targets);
    let stack = state.stack_for(step);
    let once = eligible_hosts
        .first()
        .map(|it| boolean_keyword(state, step.keywords.run_once.as_ref(), it.host, &stack));
    let is_once = once.is_some_and(|it| it.is_ok_and(|it| it.is_yes()));
    eligible_hosts.truncate(if is_once { 1 } else { usize::MAX });
    let reports = run_workers(state, step, &stack, &eligible_hosts);
    record_steps(state, &eligible_hosts, &reports);
    let follow_up = apply_reports(state, step, &eligible_hosts, reports, is_once, false);
    follow_up.map(|it| it.includes).unwrap_or_default()
}

fn note_changes_on_localhost(state: &RunState, step: &TaskStep, eligible_hosts: &[TargetHost]) {
    let may_write = matches!(step.kind, ModuleKind::Remote | ModuleKind::File | ModuleKind::Templated);
    let is_reached = |local: &HostId| {
        may_write
            && (step.keywords.delegate_to.is_some() || eligible_hosts.iter().any(|it| it.host == *local))
    };
    let Some(local) = state.var_store.inventory().host_id("localhost").filter(is_reached) else { return };
    let project = files::absolute(&state.play.dir);
    for (path, is_tree) in state.hosts[local].tree.lock().changed_paths() {
        let extent = match is_tree {
            true if project.starts_with(path) => Extent::NewFilesInTree,
            true => Extent::Tree,
            false => Extent::File,
        };
        state.var_store.loader().changed.add(path, extent);
    }
}

fn boolean_keyword(state: &RunState, node: Option<&Arc<Node>>, host: HostId, stack: &Stack) -> Result<Truth> {
    if node.is_none() {
        return Ok(Truth::No);
    }
    let scope = state.hosts.scope(&state.var_store, host, stack);
    match flag(&scope, node) {
        Err(error) if error.is_unknown() => Ok(Truth::Maybe(Uncertainty::of(&error))),
        known => known.map(Truth::from).map_err(|error| with_scope_help(&scope, error)),
    }
}

fn run_workers(
    state: &RunState,
    step: &TaskStep,
    stack: &Stack,
    eligible_hosts: &[TargetHost],
) -> Vec<HostReport> {
    let shares = eligible_hosts.len() > 1 && !state.var_store.settings().no_sharing;
    let in_common = shares.then(|| state.var_store.open_task(stack, eligible_hosts.iter().map(|it| it.host)));
    let context = TaskContext::new(state, step, in_common.as_ref().unwrap_or(stack));
    // A limit ends the run, so the other hosts need not each reach it too.
    let limit_reached = AtomicBool::new(false);
    let watched = |report: HostReport| {
        let is_limit = |it: &Effect| matches!(it, Effect::Abort(error) if error.is_limit());
        if report.effects.iter().any(is_limit) {
            limit_reached.store(true, Ordering::Relaxed);
        }
        report
    };
    let run_alone = |target: &TargetHost| match limit_reached.load(Ordering::Relaxed) {
        true => HostReport::default(),
        false => watched(run_on_host(&context, target, None)),
    };
    // Hosts that delegate may write to one tree, so their order matters.
    let keeps_order = eligible_hosts.len() == 1 || step.keywords.delegate_to.is_some();
    let mut leaders = shares.then(|| Leaders::new(&context));
    let in_turn = |target| {
        let leaders = leaders.as_mut().filter(|_| !limit_reached.load(Ordering::Relaxed));
        let report = leaders.and_then(|leaders| leaders.run(target)).map(watched);
        report.or_else(|| keeps_order.then(|| run_alone(target)))
    };
    let mut reports: Vec<_> = eligible_hosts.iter().map(in_turn).collect();
    let left: Vec<_> = reports.iter_mut().zip(eligible_hosts).filter(|(it, _)| it.is_none()).collect();
    left.into_par_iter().for_each(|(report, target)| *report = Some(run_alone(target)));
    reports.into_iter().flatten().collect()
}

fn apply_reports(
    state: &mut RunState,
    step: &Arc<TaskStep>,
    eligible_hosts: &[TargetHost],
    reports: Vec<HostReport>,
    run_once: bool,
    stops_all: bool,
) -> Result<FollowUp, Stop> {
    let batch = state.play.play_hosts.batch.clone();
    let (mut includes, mut changes, mut chosen) = (Vec::new(), Vec::new(), Vec::new());
    let (mut stop, mut results, mut set_once) = (None, EqualNodes::default(), Candidates::default());
    for (target, report) in eligible_hosts.iter().zip(reports) {
        let host = target.host;
        let recipients = if run_once { &batch[..] } else { std::slice::from_ref(target) };
        for effect in report.effects {
            match effect {
                Effect::UpdateVars { delegate: Some(delegate), update } => {
                    let update = update.naming(&state.hosts[host].name);
                    update.apply(Arc::make_mut(&mut state.var_store), delegate, &step.task.span)
                }
                Effect::UpdateVars { delegate: None, update: VarUpdate::Variable(level, name, node) }
                    if run_once && eligible_hosts.len() > 1 =>
                {
                    set_once.add(&state.hosts[host].name, level, name, node)
                }
                Effect::UpdateVars { delegate: None, mut update } => {
                    if let VarUpdate::Variable(_, name, node) | VarUpdate::Unsettled(name, node) = &mut update
                        && step.task.register.as_ref() == Some(name)
                        && eligible_hosts.len() > 1
                        && !state.var_store.settings().no_sharing
                    {
                        *node = results.first_like(node.clone());
                    }
                    let update = if run_once { update.naming(&state.hosts[host].name) } else { update };
                    let var_store = Arc::make_mut(&mut state.var_store);
                    recipients.iter().for_each(|it| update.apply(var_store, it.host, &step.task.span));
                }
                Effect::InventoryChange(change) => changes.push(change.naming(&state.hosts[host].name)),
                Effect::Include(include) => includes.push((host, include)),
                Effect::Notify(notification) => notify(state, host, notification, &step.origin),
                Effect::WouldNotify(name) => {
                    let reached = state.handlers_for(&name);
                    state.hosts[host].play.notified.extend(&*reached);
                }
                Effect::Diagnostic(diagnostic) => state.log.diagnostics.push(*diagnostic),
                Effect::UnknownWrites { path, uncertainty } => {
                    state.log.unknown_writes(&state.hosts[host].name, &path, &step.task.span, &uncertainty)
                }
                Effect::NotRun { module, writes_files } => {
                    state.log.not_run(&module, writes_files, &step.task.span)
                }
                Effect::Deploy(_) | Effect::Undeployable(_) => {}
                Effect::Abort(error) => match state.tolerance.accept_known(error.clone()) {
                    Ok(_) => _ = stop.get_or_insert(Stop::Error(error)),
                    Err(error) => {
                        stop = Some(Stop::Reported);
                        state.log.abort(&error);
                    }
                },
            }
        }
        let unseen = state.loaded.unseen.iter().find(|it| Arc::ptr_eq(&it.task, &step.task));
        if let Some(unseen) = unseen.filter(|_| report.ran.possible().is_some()) {
            state.log.unknown_writes(
                &state.hosts[host].name,
                &unseen.files,
                &step.task.span,
                &unseen.uncertainty,
            );
        }
        let host_state = &mut state.hosts[host];
        host_state.play.may_have_failed.add(&report.may_have_failed);
        if report.failure.is_some() {
            (host_state.failure, host_state.dropped) = (report.failure, step.frame.rescue == Rescue::None);
            state.play.play_hosts.mark_changed();
        }
        match (step.kind, report.ran.possible(), step.frame.role()) {
            (ModuleKind::Meta, Some(uncertainty), _) => chosen.push(TargetHost { host, uncertainty }),
            (_, Some(_), Some(role)) => {
                let (ran, _) = host_state.play.roles.entry(role.identity).or_insert((Truth::No, Truth::No));
                *ran = ran.or(&report.ran);
            }
            _ => {}
        }
    }
    for update in set_once.into_updates(eligible_hosts.len()) {
        let var_store = Arc::make_mut(&mut state.var_store);
        batch.iter().for_each(|it| update.apply(var_store, it.host, &step.task.span));
    }
    if let Some(stop) = stop {
        return Err(stop);
    }
    for target in batch.iter().filter(|_| stops_all) {
        let spread = || Box::new(Failure { spread_from: Some(step.task.span.clone()), ..Failure::default() });
        state.hosts[target.host].failure.get_or_insert_with(spread);
    }
    state.change_inventory(changes, &step.task.span)?;
    Ok(FollowUp { includes, meta_hosts: chosen })
}

fn notify(state: &mut RunState, host: HostId, notification: Notification, task: &TaskOrigin) {
    let reached = state.handlers_for(&notification.name);
    if reached.is_empty()
        // What we cannot see into may have the handler.
        && state.loaded.unseen.is_empty()
        && notification.changed.possible().is_some_and(|uncertainty| !uncertainty.is_speculative())
    {
        let missing = state
            .play
            .handlers
            .missing_handler(&notification.name)
            .at(&task.span)
            .on_host(&state.hosts[host].name);
        let fatal =
            notification.changed.is_yes() && state.var_store.settings().config.error_on_missing_handler;
        let missing = Error::from(missing);
        if state.tolerance.waivers.waive(&missing, Some(task)).is_none() {
            state.log.diagnostics.push(match fatal {
                true => state.tolerance.with_help(missing, task).into_diagnostic(),
                false => Diagnostic { severity: Severity::Warning, ..missing.into_diagnostic() },
            });
        }
    }
    if state.play.handlers.running {
        state.hosts[host].mark_due(&reached, &notification.changed);
    } else {
        state.hosts[host].play.notifications.push(notification);
    }
}
