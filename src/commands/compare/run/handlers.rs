//! The handlers that a change would set off.

use std::collections::BTreeSet;
use std::sync::Arc;

use foldhash::HashSet;

use super::words::action;
use crate::run::steps::{RunStep, StepKind, WRITE};

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Handler {
    pub name: String,
    /// Each of its steps, on one line.
    pub actions: Vec<String>,
}

/// In the order that they run. `is_changed` tells of each step of the run whether it now does something else.
pub fn set_off<'a>(run: impl Iterator<Item = (&'a RunStep, bool)>) -> Vec<Handler> {
    let (mut notified, mut found, mut running) = (HashSet::default(), Vec::<Handler>::new(), None);
    for (step, is_changed) in run {
        let name = step.handler();
        if name != running {
            running = name.filter(|name| notified.remove(name));
            found.extend(running.map(|name| Handler { name: name.into(), actions: Vec::new() }));
        }
        if let Some(handler) = found.last_mut().filter(|_| running.is_some()) {
            handler.actions.push(action(step));
        }
        if is_changed || running.is_some() {
            notified.extend(step.notified());
        }
    }
    found
}

/// Whether the step writes one of `paths`. A step that copies a directory writes all that is in it.
pub fn writes_any(step: &RunStep, paths: &BTreeSet<Arc<str>>) -> bool {
    let Some(path) = step.path().filter(|_| step.kind == StepKind::File) else { return false };
    let dir: Arc<str> = format!("{}/", path.trim_end_matches('/')).into();
    let holds_one = || paths.range(dir.clone()..).next().is_some_and(|it| it.starts_with(&*dir));
    paths.contains(&path) || &*step.module == WRITE && holds_one()
}
