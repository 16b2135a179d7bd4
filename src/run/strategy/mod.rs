//! Takes hosts through steps in lockstep: blocks, dynamic includes and handlers.

mod includes;
mod skipped;

use std::collections::HashSet;
use std::sync::Arc;

use super::convert::as_warning;
use super::meta::run_meta;
use super::plan::step::{Meta, Step, TaskStep};
use super::restarts::record_restarts;
use super::rollout::handlers::note_flush;
use super::state::RunState;
use super::state::hosts::TargetHost;
use super::stop::Flow;
use super::task::{FollowUp, run_task};
use super::uncertainty::BLOCK_FAILS;
use super::worker::effect::Include;
use super::worker::skipped::may_write;
use crate::data::node::Node;
use crate::diagnostic::source::Span;
use crate::diagnostic::{Code, Diagnostic};
use crate::inventory::HostId;
use crate::playbook::invalid;
use crate::run::meta::forgive;
use crate::run::plan::frame::Rescue;
use crate::run::state::hosts::Failure;
use crate::value::{Error, Value};
use crate::vars::Level;
use includes::{Group, group_includes, recursion_depth, turns};
pub use skipped::list_for_other_states;

/// A recursion whose end is unknown is followed this deep.
const UNDECIDED_RECURSION: usize = 3;

pub struct Strategy<'s, 'a> {
    pub state: &'s mut RunState<'a>,
}

impl Strategy<'_, '_> {
    pub fn run_steps(&mut self, steps: &[Step], targets: &[TargetHost]) -> Flow {
        for step in steps {
            match step {
                Step::Task(step) => self.run_step(step, targets)?,
                Step::Block { body, rescue, always } => {
                    self.state.rollout.guarded_blocks += 1;
                    self.run_block(body, rescue, always, targets)?;
                    self.state.rollout.guarded_blocks -= 1;
                }
                Step::EndOfRole(role) => self.state.hosts.end_role(*role, targets),
            }
        }
        Ok(())
    }

    fn run_step(&mut self, step: &Arc<TaskStep>, targets: &[TargetHost]) -> Flow {
        skipped::list_after_leaving(self.state, step, targets);
        let FollowUp { includes, meta_hosts } = run_task(self.state, step, targets)?;
        match step.meta {
            // Ansible objects only once such a handler runs.
            Some(Meta::FlushHandlers) if step.frame.handlers && !meta_hosts.is_empty() => {
                Err(invalid("`flush_handlers` cannot be a handler", &step.task.span).into())
            }
            Some(Meta::FlushHandlers) => self.flush_handlers(&meta_hosts),
            Some(_) => {
                skipped::note_leaving(self.state, step, targets, &meta_hosts);
                run_meta(self.state, step, &meta_hosts)
            }
            None => {
                let (skipped, taken) = includes.into_iter().partition(|(_, it)| it.uncertainty.is_skipped());
                skipped::list_includes(self.state, step, skipped);
                self.run_includes(step, taken)
            }
        }
    }

    fn run_block(&mut self, body: &[Step], rescue: &[Step], always: &[Step], targets: &[TargetHost]) -> Flow {
        let targets: Vec<_> =
            targets.iter().filter(|it| self.state.hosts[it.host].failure.is_none()).cloned().collect();
        // An earlier failure would be an outer block's to catch, so here it only makes the tasks uncertain.
        let earlier = self.state.hosts.suspend_failures(&targets);
        let inside = targets.iter().zip(&earlier).map(|(it, (_, uncertainty))| TargetHost {
            host: it.host,
            uncertainty: it.uncertainty.and(uncertainty),
        });
        let inside: Vec<_> = inside.collect();
        let start = self.state.recorder.position();
        self.run_steps(body, &inside)?;
        let rescue_start = first_span(rescue).map(|_| self.state.recorder.position());
        if let Some(span) = first_span(rescue) {
            let rescued: Vec<_> =
                inside.iter().filter_map(|target| self.enter_rescue(target, span)).collect();
            let is_rescued: HashSet<_> = rescued.iter().map(|it| it.host).collect();
            let others = inside.iter().filter(|it| !is_rescued.contains(&it.host));
            skipped::list_steps(self.state, rescue, &others.map(TargetHost::skipping).collect::<Vec<_>>());
            if self.state.request.knows_hosts && may_write(rescue) {
                for target in inside.iter().filter(|it| !is_rescued.contains(&it.host)) {
                    self.state.hosts[target.host].tree.lock().journal_mut().skipped_elsewhere = true;
                }
            }
            self.run_steps(rescue, &rescued)?;
        }
        let mut pending = self.state.hosts.suspend_failures(&targets);
        let cleared = self.state.play.errors_cleared;
        let always_start = self.state.recorder.position();
        let finished = self.run_steps(always, &inside);
        self.state.recorder.end_block(start, rescue_start, always_start);
        if self.state.play.errors_cleared > cleared {
            let failures = pending.iter_mut().filter_map(|(failure, _)| failure.take());
            failures.for_each(|failure| forgive(self.state, &failure));
        }
        self.state.hosts.resume_failures(&targets, pending);
        self.state.hosts.resume_failures(&targets, earlier);
        finished
    }

    /// The host as it enters the `rescue`, if it failed or may have.
    fn enter_rescue(&mut self, target: &TargetHost, span: &Span) -> Option<TargetHost> {
        let host = &mut self.state.hosts[target.host];
        let maybe = std::mem::take(&mut host.play.may_have_failed).described(BLOCK_FAILS);
        let (details, uncertainty) = match host.failure.take() {
            Some(failure) => {
                let undefined = failure.errors.iter().flat_map(Error::each).filter(|it| it.is_undefined());
                self.state
                    .log
                    .diagnostics
                    .extend(undefined.map(|error| as_warning(error, "a `rescue` catches it")));
                self.state
                    .log
                    .diagnostics
                    .extend(failure.spread_from.map(|task| failed_with_others(&task).on_host(&host.name)));
                (failure.details, target.uncertainty.clone())
            }
            None if maybe.exists() => {
                (Some((maybe.marker(), maybe.marker())), target.uncertainty.and(&maybe))
            }
            None => return None,
        };
        if let Some((task, result)) = details {
            self.set_fact(target.host, "ansible_failed_task", task, span);
            self.set_fact(target.host, "ansible_failed_result", result, span);
        }
        Some(TargetHost { host: target.host, uncertainty })
    }

    fn set_fact(&mut self, host: HostId, name: &str, value: Value, span: &Span) {
        Arc::make_mut(&mut self.state.var_store).set(
            host,
            Level::SetFact,
            name.into(),
            Node::computed(value, span),
        );
    }

    fn run_includes(&mut self, step: &TaskStep, includes: Vec<(HostId, Arc<Include>)>) -> Flow {
        let mut planned = Vec::new();
        for Group { include, mut targets, positions } in group_includes(includes) {
            match self.state.planner().plan_include(step, &include.target, include.item.clone()) {
                Ok(steps) => {
                    if recursion_depth(&steps) > UNDECIDED_RECURSION {
                        targets.retain(|target| !target.uncertainty.exists());
                    }
                    planned.extend(turns(&include, steps, targets, &positions));
                }
                Err(error) => {
                    let split = self.state.tolerance.split(&error, &step.origin);
                    if split.rest.is_none() {
                        self.state.log.diagnostics.extend(split.warnings);
                        for target in &targets {
                            let name = &self.state.hosts[target.host].name;
                            self.state.log.unknown_writes(
                                name,
                                "(whatever this task includes)",
                                &step.task.span,
                                &split.uncertainty,
                            );
                        }
                        continue;
                    }
                    let error = self.state.tolerance.with_help(error, &step.origin);
                    let missing = error.diagnostic().code == Code::MissingFile;
                    targets.retain(|it| {
                        !(it.uncertainty.is_speculative() || (missing && it.uncertainty.exists()))
                    });
                    if missing && step.frame.rescue != Rescue::None {
                        targets.iter().for_each(|target| self.fail_include(step, target.host, &error));
                    } else if !targets.is_empty() {
                        let names = targets.iter().map(|it| &self.state.hosts[it.host].name);
                        return Err(names
                            .fold(error, |error, name| error.amend(|it| it.on_host(name)))
                            .into());
                    }
                }
            }
        }
        planned.sort_by_key(|turn| turn.position);
        planned.iter().try_for_each(|turn| self.run_steps(&turn.steps, &turn.targets))
    }

    /// A file or role that does not exist fails only the hosts that include it.
    fn fail_include(&mut self, step: &TaskStep, host: HostId, error: &Error) {
        let name = step.task.keywords.name.as_ref().map_or_else(|| "".into(), |name| name.unexpanded());
        let task = Value::dict([("name", name), ("action", step.task.action.module.unexpanded())]);
        let result =
            Value::dict([("failed", true.into()), ("reason", Value::from(&*error.diagnostic().message))]);
        let errors = vec![error.clone()];
        self.state.hosts[host].failure =
            Some(Box::new(Failure { errors, details: Some((task, result)), spread_from: None }));
    }

    pub fn flush_handlers(&mut self, targets: &[TargetHost]) -> Flow {
        note_flush(self.state, targets);
        let waiting = |it: &&TargetHost| {
            let host = &self.state.hosts[it.host];
            (host.is_active() || host.skips_the_rest())
                && !(host.play.notifications.is_empty()
                    && host.play.due.is_empty()
                    && host.play.notified.is_empty())
        };
        let targets: Vec<_> = targets.iter().filter(waiting).cloned().collect();
        if targets.is_empty() {
            return Ok(());
        }
        let mut files = Vec::new();
        for target in &targets {
            for notification in std::mem::take(&mut self.state.hosts[target.host].play.notifications) {
                let reached = self.state.handlers_for(&notification.name);
                self.state.hosts[target.host].mark_due(&reached, &notification.changed);
                files.extend(
                    reached
                        .iter()
                        .filter(|_| !notification.paths.is_empty())
                        .map(|&it| (it, target.host, notification.paths.clone())),
                );
            }
        }
        record_restarts(self.state, files);
        self.state.play.handlers.running = true;
        for position in 0..self.state.play.handlers.all.len() {
            let notified: Vec<_> = targets
                .iter()
                .filter_map(|target| {
                    let host = &mut self.state.hosts[target.host];
                    host.take_due(target, position).filter(|_| !host.skips_the_rest())
                })
                .collect();
            let is_due: HashSet<_> = notified.iter().map(|it| it.host).collect();
            let is_idle = |it: &&TargetHost| {
                self.state.hosts[it.host].play.notified.remove(&position) && !is_due.contains(&it.host)
            };
            let idle: Vec<_> = targets.iter().filter(is_idle).map(TargetHost::skipping).collect();
            if notified.is_empty() && idle.is_empty() {
                continue;
            }
            let handler = self.state.play.handlers.all[position].clone();
            self.state.play.handlers.current = Some(handler.label());
            skipped::list_task(self.state, &handler.step, &idle);
            self.run_step(&handler.step, &notified)?;
        }
        self.state.play.handlers.current = None;
        self.state.play.handlers.running = false;
        Ok(())
    }
}

fn failed_with_others(task: &Span) -> Diagnostic {
    let error =
        Diagnostic::error(Code::TaskFailed, "this task fails on another host, which fails this one too");
    error.at(task).note(
        "after `run_once` or `any_errors_fatal`, Ansible counts the other hosts as failed in spite of a `rescue`",
    )
}

fn first_span(steps: &[Step]) -> Option<&Span> {
    steps.iter().find_map(|step| match step {
        Step::Task(step) => Some(&step.task.span),
        Step::Block { body, rescue, always } => {
            [body, rescue, always].into_iter().find_map(|it| first_span(it))
        }
        Step::EndOfRole(_) => None,
    })
}
