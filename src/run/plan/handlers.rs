//! A play's handlers, and which of them a notification reaches.

use std::collections::HashMap;
use std::sync::Arc;

use super::step::TaskStep;
use super::variables::PlayVariables;
use crate::diagnostic::{Code, Diagnostic, near_spelling};
use crate::run::uncertainty::Truth;
use crate::vars::VarStore;

/// One name of a task's `notify`.
#[derive(Clone)]
pub struct Notification {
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
    pub running: bool,
    /// The label of the one that is running.
    pub current: Option<Arc<str>>,
}

impl Handler {
    /// What the steps of a run call it.
    pub fn label(&self) -> Arc<str> {
        let unnamed = self.step.task.listen.first().filter(|_| self.step.task.keywords.name.is_none());
        unnamed.map_or_else(
            || self.step.origin.name.clone(),
            |topic| format!("{topic} ({})", self.step.origin.name).into(),
        )
    }
}

impl Handlers {
    /// Adds one list of handlers.
    pub fn add(&mut self, steps: Vec<Arc<TaskStep>>, of_roles: bool) {
        let list = self.all.len();
        let at = if of_roles { self.of_roles } else { list };
        self.of_roles += if of_roles { steps.len() } else { 0 };
        self.all.splice(at..at, steps.into_iter().map(|step| Handler { step, list }));
        self.reached.clear();
    }

    /// The positions of the handler of this name and of those that listen to it.
    pub fn notified_by(
        &mut self,
        notification: &Arc<str>,
        variables: &mut PlayVariables,
        var_store: &Arc<VarStore>,
    ) -> Arc<[usize]> {
        if let Some(reached) = self.reached.get(notification) {
            return reached.clone();
        }
        let all = &self.all;
        let positions: Vec<usize> = (0..all.len()).collect();
        let lists = positions.chunk_by(|&left, &right| all[left].list == all[right].list);
        let (mut reached, mut listeners, mut named) = (Vec::new(), Vec::new(), false);
        for &position in lists.rev().flatten() {
            let step = &all[position].step;
            let name = handler_name(step, variables, var_store);
            if !named && name.as_ref().is_some_and(|name| answers_to(step, name, notification)) {
                named = true;
                reached.push(position);
            }
            if step.task.listen.iter().any(|topic| answers_to(step, topic, notification))
                && (name.is_none() || !listeners.contains(&name))
            {
                listeners.push(name);
                reached.push(position);
            }
        }
        self.reached.entry(notification.clone()).or_insert(reached.into()).clone()
    }

    /// The names and topics that `pattern` matches.
    pub fn names_like(&self, pattern: &glob::Pattern) -> Vec<Arc<str>> {
        let names = self.all.iter().flat_map(|it| it.step.task.listen.iter().chain([&it.step.origin.name]));
        names.filter(|name| pattern.matches(name)).cloned().collect()
    }

    pub fn missing_handler(&self, name: &str) -> Diagnostic {
        let missing =
            Diagnostic::error(Code::MissingHandler, format!("no handler is named `{name}` or listens to it"));
        let tasks = self.all.iter().map(|handler| &handler.step);
        match near_spelling(name, tasks.flat_map(|step| step.task.listen.iter().chain([&step.origin.name]))) {
            Some(near) => missing.help(format!("did you mean `{near}`?")),
            None => missing,
        }
    }
}

/// A name that needs a host's variables cannot be notified.
fn handler_name(
    step: &TaskStep,
    variables: &mut PlayVariables,
    var_store: &Arc<VarStore>,
) -> Option<Arc<str>> {
    let name = step.task.keywords.name.as_ref()?;
    let value = match name.constant() {
        Some(value) => value.clone(),
        None => variables.expand_statically(var_store, name, &step.frame.inside(&step.task.keywords)).ok()?,
    };
    value.expose_text().ok()
}

fn answers_to(step: &TaskStep, name: &str, notification: &str) -> bool {
    let prefixed =
        |role: &str| notification.strip_suffix(name).and_then(|it| it.strip_suffix(" : ")) == Some(role);
    notification == name
        || step.frame.role().is_some_and(|role| prefixed(&role.name) || prefixed(&role.qualified_name()))
}
