//! What a run read and saw, for `lint` and `explain`. Nothing is recorded unless the settings ask.

use std::sync::Arc;

use indexmap::{IndexMap, IndexSet};
use parking_lot::Mutex;

use super::evaluate::Evaluator;
use super::layer::{Layer, Stack};
use super::scope::Scope;
use super::world::World;
use crate::source::Span;

#[derive(Default)]
pub struct Trace {
    names: Mutex<IndexSet<Arc<str>>>,
    layers: Mutex<IndexMap<usize, Arc<Layer>>>,
    false_strings: Mutex<IndexSet<(Span, Arc<str>)>>,
    journal: Mutex<Option<Journal>>,
}

#[derive(Default)]
struct Journal {
    depth: usize,
    readings: Vec<Reading>,
}

/// One variable being read.
pub struct Reading {
    /// How many variables were being evaluated at the time.
    pub depth: usize,
    pub name: Arc<str>,
    /// Where it was looked for, which is another host's scope when it came through `hostvars`.
    pub scope: Scope,
}

/// Lasts while the variable is evaluated.
pub struct InProgress<'a>(&'a Trace);

impl Drop for InProgress<'_> {
    fn drop(&mut self) {
        if let Some(journal) = &mut *self.0.journal.lock() {
            journal.depth = journal.depth.saturating_sub(1);
        }
    }
}

impl Trace {
    pub(super) fn read(&self, evaluator: &Evaluator, name: &Arc<str>) -> InProgress<'_> {
        self.names.lock().insert(name.clone());
        if let Some(journal) = &mut *self.journal.lock() {
            journal.readings.push(Reading {
                depth: journal.depth,
                name: name.clone(),
                scope: Scope(evaluator.arc()),
            });
            journal.depth += 1;
        }
        InProgress(self)
    }

    pub(super) fn stack(&self, stack: &Stack) {
        self.layers
            .lock()
            .extend(stack.layers().iter().map(|layer| (Arc::as_ptr(layer).addr(), layer.clone())));
    }

    pub(super) fn false_string(&self, span: Span, text: &Arc<str>) {
        self.false_strings.lock().insert((span, text.clone()));
    }
}

impl World {
    /// Every name that was looked up, found or not, sorted.
    pub fn reads(&self) -> Vec<Arc<str>> {
        let mut names: Vec<_> =
            self.fixed.trace.iter().flat_map(|trace| trace.names.lock().clone()).collect();
        names.sort();
        names
    }

    /// The layers that any task had, in no fixed order.
    pub fn layers_seen(&self) -> Vec<Arc<Layer>> {
        self.fixed.trace.iter().flat_map(|trace| trace.layers.lock().clone().into_values()).collect()
    }

    /// Where text such as "false" was tested for truth, by position.
    pub fn false_strings(&self) -> Vec<(Span, Arc<str>)> {
        let mut found: Vec<_> =
            self.fixed.trace.iter().flat_map(|trace| trace.false_strings.lock().clone()).collect();
        found.sort_by_key(|(span, text)| (span.file().path().to_owned(), span.range().start, text.clone()));
        found
    }

    /// The result of `evaluate`, and every variable that it read, in order.
    pub fn journal<T>(&self, evaluate: impl FnOnce() -> T) -> (T, Vec<Reading>) {
        let Some(trace) = &self.fixed.trace else { return (evaluate(), Vec::new()) };
        *trace.journal.lock() = Some(Journal::default());
        let result = evaluate();
        (result, trace.journal.lock().take().unwrap_or_default().readings)
    }
}
