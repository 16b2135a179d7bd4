//! What a run read and saw, for `lint` and `explain`. Nothing is recorded unless the settings ask.

use std::sync::Arc;

use indexmap::{IndexMap, IndexSet};
use parking_lot::Mutex;

use super::evaluate::Evaluator;
use super::layer::Layer;
use super::resolve::Source;
use super::scope::Scope;
use super::var_store::VarStore;
use crate::data::merge::HashBehaviour;
use crate::diagnostic::source::Span;
use crate::inventory::HostId;
use crate::jinja::Engine;
use crate::jinja::observer::source_map;

#[derive(Default)]
pub struct Trace {
    names: Mutex<IndexSet<Arc<str>>>,
    layers: Mutex<IndexMap<usize, Arc<Layer>>>,
    false_strings: Mutex<IndexSet<(Span, Arc<str>)>>,
    /// By the addresses of the definitions that took part.
    contests: Mutex<IndexMap<Vec<usize>, Contest>>,
    journal: Mutex<Option<Journal>>,
    watch: Mutex<Option<Watch>>,
}

/// The definitions that a variable of the inventory had when it was read.
#[derive(Clone)]
pub struct Contest {
    pub name: Arc<str>,
    pub winner: Source,
    pub losers: Vec<Source>,
}

/// One variable of one host, followed through a run.
struct Watch {
    host: HostId,
    name: Arc<str>,
    last_read: Option<Scope>,
    last_defined: Option<Scope>,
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
        self.note_contest(evaluator, name);
        if let Some(watch) = &mut *self.watch.lock()
            && evaluator.in_task
            && (Some(watch.host), &watch.name) == (evaluator.host, name)
        {
            watch.last_read = Some(Scope(evaluator.derive(|_| ())));
        }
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

    fn note_contest(&self, evaluator: &Evaluator, name: &Arc<str>) {
        let var_store = &evaluator.var_store;
        let is_in_inventory =
            |host| var_store.inventory_layers(host).iter().any(|layer| layer.vars.contains_key(name));
        if !evaluator.host.is_some_and(is_in_inventory) {
            return;
        }
        let mut sources = evaluator.sources(name);
        let key = sources.iter().map(|source| Arc::as_ptr(&source.node).addr()).collect();
        let winner = sources.remove(0);
        if var_store.settings().config.hash_behaviour == HashBehaviour::Merge {
            sources.retain(|loser| loser.node.as_map().is_none());
        }
        self.contests.lock().entry(key).or_insert(Contest { name: name.clone(), winner, losers: sources });
    }

    pub(super) fn scope(&self, scope: &Scope) {
        let layers = scope.0.stack.layers();
        self.layers.lock().extend(layers.iter().map(|layer| (Arc::as_ptr(layer).addr(), layer.clone())));
        if let Some(watch) = &mut *self.watch.lock()
            && scope.host() == Some(watch.host)
            && layers.iter().any(|layer| layer.vars.contains_key(&watch.name))
        {
            watch.last_defined = Some(scope.clone());
        }
    }

    /// Whether this host's reads must all really happen, rather than be answered by another host's result.
    pub(super) fn observes(&self, host: Option<HostId>) -> bool {
        self.journal.lock().is_some()
            || source_map::is_recording()
            || self.watch.lock().as_ref().is_some_and(|watch| Some(watch.host) == host)
    }

    pub(super) fn false_string(&self, span: Span, text: &Arc<str>) {
        self.false_strings.lock().insert((span, text.clone()));
    }
}

impl VarStore {
    pub fn engine(&self) -> &Engine {
        &self.fixed.engine
    }

    /// Every name that was looked up, found or not, sorted.
    pub fn reads(&self) -> Vec<Arc<str>> {
        let mut names: Vec<_> =
            self.fixed.trace.iter().flat_map(|trace| trace.names.lock().clone()).collect();
        names.sort();
        names
    }

    /// The variables that a profile or a task has set on some host.
    pub fn set_on_hosts(&self) -> std::collections::BTreeMap<&Arc<str>, &Span> {
        let layers = self.inventory().hosts().flat_map(|host| &self.host(host).layers);
        layers.flat_map(|layer| &layer.vars).map(|(name, node)| (name, &node.span)).collect()
    }

    /// The layers that any task had, in no fixed order.
    pub fn layers_seen(&self) -> Vec<Arc<Layer>> {
        self.fixed.trace.iter().flat_map(|trace| trace.layers.lock().clone().into_values()).collect()
    }

    /// Each once, by the place of its winner.
    pub fn contests(&self) -> Vec<Contest> {
        let mut all: Vec<_> =
            self.fixed.trace.iter().flat_map(|it| it.contests.lock().clone().into_values()).collect();
        all.sort_by_key(|it| {
            (it.winner.node.span.file().path().to_owned(), it.winner.node.span.range().start)
        });
        all
    }

    /// Where text such as "false" was tested for truth, by position.
    pub fn false_strings(&self) -> Vec<(Span, Arc<str>)> {
        let mut found: Vec<_> =
            self.fixed.trace.iter().flat_map(|trace| trace.false_strings.lock().clone()).collect();
        found.sort_by_key(|(span, text)| (span.file().path().to_owned(), span.range().start, text.clone()));
        found
    }

    /// The result of `run`, and the task in which `host` last read the variable, or else last had it from a play or role.
    pub fn watch<T>(&self, host: HostId, name: &str, run: impl FnOnce() -> T) -> (T, Option<Scope>) {
        let Some(trace) = &self.fixed.trace else { return (run(), None) };
        *trace.watch.lock() = Some(Watch { host, name: name.into(), last_read: None, last_defined: None });
        let result = run();
        (result, trace.watch.lock().take().and_then(|watch| watch.last_read.or(watch.last_defined)))
    }

    /// The result of `evaluate`, and every variable that it read, in order.
    pub fn journal<T>(&self, evaluate: impl FnOnce() -> T) -> (T, Vec<Reading>) {
        let Some(trace) = &self.fixed.trace else { return (evaluate(), Vec::new()) };
        *trace.journal.lock() = Some(Journal::default());
        let result = evaluate();
        (result, trace.journal.lock().take().unwrap_or_default().readings)
    }
}
