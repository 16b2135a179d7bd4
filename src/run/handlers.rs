//! Handlers: which ones a notification reaches, and running them.

use std::collections::HashMap;
use std::sync::Arc;

use super::doubt::Truth;
use super::hosts::Member;
use super::plan::{Catch, Frame, Step, TaskStep};
use super::{Flow, Runner};
use crate::diagnostic::source::Span;
use crate::diagnostic::{Code, Diagnostic, Severity, near_spelling};
use crate::inventory::HostId;
use crate::playbook::Item;
use crate::value::Result;

/// One name of a task's `notify`.
pub struct Notice {
    pub name: Arc<str>,
    pub changed: Truth,
    /// The files that the task manages on the host.
    pub paths: Vec<Arc<str>>,
}

#[derive(Clone)]
pub struct Handler {
    pub step: Arc<TaskStep>,
    /// Of handlers with one name, the first of the last list wins.
    list: usize,
}

#[derive(Clone, Default)]
pub struct Handlers {
    /// In the order they run.
    pub all: Vec<Handler>,
    /// How many belong to the play's `roles`, and so come first.
    of_roles: usize,
    reached: HashMap<Arc<str>, Arc<[usize]>>,
    running: bool,
}

impl Runner<'_> {
    pub(super) fn plan_handlers(&mut self, items: &[Item], mut frame: Frame, of_roles: bool) -> Result<()> {
        (frame.handlers, frame.catch) = (true, Catch::Nothing);
        let mut steps = Vec::new();
        self.plan_items(items, &Arc::new(frame), &mut steps)?;
        let handlers = &mut self.play.handlers;
        let at = if of_roles { handlers.of_roles } else { handlers.all.len() };
        let list = handlers.all.len();
        let added: Vec<_> = tasks(&steps).into_iter().map(|step| Handler { step, list }).collect();
        handlers.of_roles += if of_roles { added.len() } else { 0 };
        handlers.all.splice(at..at, added);
        handlers.reached.clear();
        Ok(())
    }

    /// The positions of the handler of this name and of those that listen to it.
    pub(super) fn reached_by(&mut self, notification: &Arc<str>) -> Arc<[usize]> {
        if let Some(reached) = self.play.handlers.reached.get(notification) {
            return reached.clone();
        }
        let all = self.play.handlers.all.clone();
        let positions: Vec<usize> = (0..all.len()).collect();
        let lists = positions.chunk_by(|&left, &right| all[left].list == all[right].list);
        let (mut reached, mut listeners, mut named) = (Vec::new(), Vec::new(), false);
        for &position in lists.rev().flatten() {
            let step = &all[position].step;
            let name = self.handler_name(step);
            if !named && name.as_ref().is_some_and(|name| answers_to(step, name, notification)) {
                named = true;
                reached.push(position);
            }
            if step.task.listen.contains(notification) && (name.is_none() || !listeners.contains(&name)) {
                listeners.push(name);
                reached.push(position);
            }
        }
        self.play.handlers.reached.entry(notification.clone()).or_insert(reached.into()).clone()
    }

    /// A name that needs a host's variables cannot be notified.
    fn handler_name(&mut self, step: &TaskStep) -> Option<Arc<str>> {
        let name = step.task.keywords.name.as_ref()?;
        let value = match name.constant() {
            Some(value) => value.clone(),
            None => self.expand_statically(name, &step.frame.inside(&step.task.keywords)).ok()?,
        };
        value.to_text().ok()
    }

    pub(super) fn notify(&mut self, host: HostId, notice: Notice, task: &Span) {
        let reached = self.reached_by(&notice.name);
        if reached.is_empty() && notice.changed.possible().is_some_and(|doubt| !doubt.is_speculative()) {
            let missing = self.missing_handler(&notice.name).at(task).on_host(&self.hosts[host].name);
            let fatal = notice.changed.is_yes() && self.var_store.settings().config.error_on_missing_handler;
            self.diagnostics.push(Diagnostic {
                severity: if fatal { Severity::Error } else { Severity::Warning },
                ..missing
            });
        }
        if self.play.handlers.running {
            self.make_due(host, &reached, &notice.changed);
        } else {
            self.hosts[host].play.notices.push(notice);
        }
    }

    fn missing_handler(&self, name: &str) -> Diagnostic {
        let missing =
            Diagnostic::error(Code::MissingHandler, format!("no handler is named `{name}` or listens to it"));
        let tasks = self.play.handlers.all.iter().map(|handler| &handler.step);
        match near_spelling(name, tasks.flat_map(|step| step.task.listen.iter().chain([&step.origin.name]))) {
            Some(near) => missing.help(format!("did you mean `{near}`?")),
            None => missing,
        }
    }

    fn make_due(&mut self, host: HostId, handlers: &[usize], changed: &Truth) {
        for &handler in handlers.iter().filter(|_| changed.possible().is_some()) {
            let due = self.hosts[host].play.due.entry(handler).or_default();
            *due = due.or(changed);
        }
    }

    pub(super) fn flush_handlers(&mut self, members: &[Member]) -> Flow {
        let waiting = |it: &&Member| {
            let host = &self.hosts[it.host];
            host.is_active() && !(host.play.notices.is_empty() && host.play.due.is_empty())
        };
        let members: Vec<_> = members.iter().filter(waiting).cloned().collect();
        if members.is_empty() {
            return Ok(());
        }
        let mut files = Vec::new();
        for member in &members {
            for notice in std::mem::take(&mut self.hosts[member.host].play.notices) {
                let reached = self.reached_by(&notice.name);
                self.make_due(member.host, &reached, &notice.changed);
                files.extend(
                    reached
                        .iter()
                        .filter(|_| !notice.paths.is_empty())
                        .map(|&it| (it, member.host, notice.paths.clone())),
                );
            }
        }
        self.record_restarts(files);
        self.play.handlers.running = true;
        for position in 0..self.play.handlers.all.len() {
            let notified: Vec<_> =
                members.iter().filter_map(|member| self.take_due(member, position)).collect();
            if !notified.is_empty() {
                self.run_task(&self.play.handlers.all[position].step.clone(), &notified)?;
            }
        }
        self.play.handlers.running = false;
        Ok(())
    }

    /// If the flush itself is in doubt, the handler may still be due afterwards.
    fn take_due(&mut self, member: &Member, handler: usize) -> Option<Member> {
        let due = &mut self.hosts[member.host].play.due;
        let doubt = due.remove(&handler)?.possible()?.and(&member.doubt);
        if member.doubt.exists() {
            due.insert(handler, Truth::Maybe(doubt.clone()));
        }
        Some(Member { host: member.host, doubt })
    }
}

fn answers_to(step: &TaskStep, name: &str, notification: &str) -> bool {
    let prefixed =
        |role: &str| notification.strip_suffix(name).and_then(|it| it.strip_suffix(" : ")) == Some(role);
    notification == name
        || step.frame.role().is_some_and(|role| prefixed(&role.name) || prefixed(&role.qualified_name()))
}

/// Among handlers a block only lends its keywords: `rescue` and `always` never run.
pub fn tasks(steps: &[Step]) -> Vec<Arc<TaskStep>> {
    let of = |step: &Step| match step {
        Step::Task(step) => vec![step.clone()],
        Step::Block { body, .. } => tasks(body),
        Step::EndOfRole(_) => Vec::new(),
    };
    steps.iter().flat_map(of).collect()
}
