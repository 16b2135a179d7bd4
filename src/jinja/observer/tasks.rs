//! What the observer keeps of tasks.

use std::sync::Arc;

use super::Observer;
use crate::data::node::Node;
use crate::diagnostic::Diagnostic;
use crate::diagnostic::source::Span;
use crate::value::{Error, Map};

/// A module with its arguments, as one or more hosts call it.
#[derive(Clone, Debug)]
pub struct Call {
    pub task: Span,
    pub module: Arc<str>,
    pub args: Map,
}

/// An error that nothing in the playbook catches.
#[derive(Debug)]
pub struct Fault {
    pub error: Error,
    pub described: Diagnostic,
    pub task: Span,
    /// Nothing that only a live host knows could keep the task from running.
    pub is_certain: bool,
    /// The task is there to refuse wrong settings, as `assert` is.
    pub is_in_guard: bool,
}

/// Hosts mostly repeat one of the last few calls or faults, and the rules cope with any that they repeat besides.
const REMEMBERED: usize = 32;

impl Observer {
    /// A host has come to a task, whether or not it skips it.
    pub fn note_met(&self, task: &Span, when: &[Arc<Node>]) {
        let mut seen = self.seen.lock();
        seen.turns += 1;
        seen.met.entry(task.clone()).or_insert_with(|| when.into());
    }

    pub fn note_call(&self, task: &Span, module: &str, args: &Map) {
        let calls = &mut self.seen.lock().calls;
        if !calls.iter().rev().take(REMEMBERED).take_while(|it| it.task == *task).any(|it| it.args == *args) {
            calls.push(Call { task: task.clone(), module: module.into(), args: args.clone() });
        }
    }

    pub fn note_waived(&self, error: &Error) {
        self.seen
            .lock()
            .waived
            .extend(error.each().filter_map(|it| Some((it.diagnostic().span.clone()?, it.clone()))));
    }

    pub fn note_fault(&self, fault: Fault) {
        let faults = &mut self.seen.lock().faults;
        let is_same = |it: &&mut Fault| {
            (&it.task, &it.described.span, &it.described.message, it.is_certain)
                == (&fault.task, &fault.described.span, &fault.described.message, fault.is_certain)
        };
        match faults.iter_mut().rev().take(REMEMBERED).find(is_same) {
            Some(same) => same.described.hosts.extend(fault.described.hosts),
            None => faults.push(fault),
        }
    }
}
