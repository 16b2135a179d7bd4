//! One task on one host. It changes only file trees; all else comes back as effects.

mod arguments;
mod repeat;
mod result;
mod turn;

use std::path::Path;
use std::sync::Arc;

pub use arguments::{RAW, arguments, notifications};
pub use repeat::loop_scopes;
pub use result::{Awaited, TaskResult};
pub use turn::{Reply, task_failed};

use super::actions::Module;
use super::doubt::{Doubt, Truth};
use super::evaluate::{explained, flag, has_undefined, is_unsupported};
use super::groups::Regroup;
use super::handlers::Notice;
use super::hosts::{Failure, Hosts, Member};
use super::include::Include;
use super::plan::{Catch, TaskStep};
use super::results::Results;
use crate::data::node::{Node, Vars};
use crate::diagnostic::source::Span;
use crate::diagnostic::{Diagnostic, Severity};
use crate::hostfs::store::Store;
use crate::hostfs::tree::Tree;
use crate::inventory::HostId;
use crate::modules::Sources;
use crate::value::{Error, Map, Result, Value};
use crate::vars::{Level, Scope, Stack, VarStore};

/// A task, with all that its hosts share.
pub struct Job<'a> {
    pub step: &'a TaskStep,
    pub stack: &'a Stack,
    pub var_store: &'a Arc<VarStore>,
    pub hosts: &'a Hosts,
    pub results: &'a Results,
    pub store: &'a Store,
    pub sources: Sources<'a>,
    pub playbook_dir: &'a Path,
}

#[derive(Default)]
pub struct Report {
    pub effects: Vec<Effect>,
    /// No if it was skipped.
    pub ran: Truth,
    pub failure: Option<Box<Failure>>,
    pub may_have_failed: Doubt,
}

pub enum Effect {
    /// About the delegate, or else about the hosts that the task speaks for.
    Learn {
        delegate: Option<HostId>,
        fact: Fact,
    },
    Regroup(Box<Regroup>),
    Include(Box<Include>),
    Notify(Notice),
    Report(Box<Diagnostic>),
    /// Files that may be written, though not even their paths are known.
    Unplaced {
        path: Arc<str>,
        doubt: Doubt,
    },
    NotRun {
        module: Arc<str>,
        writes_files: bool,
    },
    /// Ends the run, whatever the playbook says.
    Refuse(Error),
}

pub enum Fact {
    Variable(Level, Arc<str>, Arc<Node>),
    /// What a module adds to `ansible_facts`.
    Found(Box<Map>),
    Gathered,
}

impl Fact {
    pub fn apply(&self, var_store: &mut VarStore, host: HostId, span: &Span) {
        match self {
            Self::Variable(level, name, node) => var_store.set(host, *level, name.clone(), node.clone()),
            Self::Found(facts) => var_store.supply_facts(host, facts, span),
            Self::Gathered => var_store.mark_gathered(host),
        }
    }
}

pub struct Worker<'a> {
    pub job: &'a Job<'a>,
    pub host: HostId,
    /// Whether the current item of the task runs.
    pub doubt: Doubt,
    pub delegate: Option<Value>,
    /// The position and variables of the current item of a loop.
    pub item: Option<(usize, Vars)>,
    effects: Vec<Effect>,
    /// Kept only if the task does not fail.
    gains: Vec<Effect>,
    /// What earlier items of the loop set, which later ones see.
    carried: Vars,
}

/// How a task, or one item of it, went.
#[derive(Default)]
struct Done {
    result: TaskResult,
    ran: Truth,
    changed: Truth,
    failed: Truth,
    /// By `ignore_errors`.
    ignored: bool,
    errors: Vec<Error>,
    notices: Vec<Notice>,
}

impl Job<'_> {
    pub fn run(&self, member: &Member) -> Report {
        let scope = self.hosts.scope(self.var_store, member.host, self.stack);
        let mut worker = Worker {
            job: self,
            host: member.host,
            doubt: member.doubt.clone(),
            delegate: None,
            item: None,
            effects: Vec::new(),
            gains: Vec::new(),
            carried: Vars::default(),
        };
        let done = match &self.step.task.repeat {
            Some(repeat) => worker.repeat(repeat, &scope),
            None => worker.turn(&scope),
        };
        match done {
            Ok(done) => worker.conclude(done, &scope, &member.doubt),
            Err(error) => {
                worker.effects.push(Effect::Refuse(explained(&scope, error.at(&self.step.task.span))));
                Report { effects: worker.effects, ..Report::default() }
            }
        }
    }
}

impl Worker<'_> {
    pub fn name(&self) -> &Arc<str> {
        &self.job.hosts[self.host].name
    }

    pub fn span(&self) -> &Span {
        &self.job.step.task.span
    }

    pub fn report(&mut self, effect: Effect) {
        self.effects.push(effect);
    }

    pub fn warn(&mut self, warning: Diagnostic) {
        let warning = if warning.hosts.is_empty() { warning.on_host(self.name()) } else { warning };
        self.effects.push(Effect::Report(Box::new(warning)));
    }

    pub fn gain(&mut self, effect: Effect) {
        self.gains.push(effect);
    }

    pub fn learn(&mut self, scope: &Scope, fact: Fact) -> Result<()> {
        let delegate = match &self.delegate {
            Some(name) if flag(scope, self.job.step.keywords.delegate_facts.as_ref())? => {
                let known = name.as_str().and_then(|name| self.job.var_store.inventory().host_id(name));
                Some(known.ok_or_else(|| {
                    Error::unsupported("`delegate_facts` to a host that is not in the inventory")
                })?)
            }
            _ => None,
        };
        if let (Fact::Variable(_, name, node), Some(_)) = (&fact, &self.item) {
            self.carried.insert(name.clone(), node.clone());
        }
        self.gains.push(Effect::Learn { delegate, fact });
        Ok(())
    }

    /// Works on the tree of the delegate or the host. It fails if the delegate is unknown.
    pub fn with_tree<T>(&self, change: impl FnOnce(&mut Tree) -> T) -> Result<T> {
        let Some(delegate) = &self.delegate else {
            return Ok(change(&mut self.job.hosts[self.host].tree.lock()));
        };
        let name = delegate.to_text()?;
        Ok(match self.job.var_store.inventory().host_id(&name) {
            Some(host) => change(&mut self.job.hosts[host].tree.lock()),
            None => self.job.hosts.with_stranger(&name, change),
        })
    }

    /// Turns an error into doubt if the host can go on: an unknown value, or an undefined one that
    /// no `rescue` is waiting for. That fails the run, but going on finds the other faults too.
    pub fn absorb(&mut self, scope: &Scope, error: Error) -> Result<Doubt> {
        let step = self.job.step;
        let (undefined, unsupported) = (has_undefined(&error), is_unsupported(&error));
        if error.is_unknown() {
            return Ok(Doubt::of(&error));
        }
        if self.doubt.is_speculative() && (undefined || unsupported) {
            return Ok(self.doubt.clone());
        }
        let uncaught = undefined && (step.frame.catch == Catch::Nothing || self.ignores_errors(scope));
        // What may never run is undecided in any case, but a fault in a file's own task still counts.
        let excused = self.doubt.exists() && (unsupported || (uncaught && step.module != Module::File));
        if !(uncaught || excused) {
            return Err(error);
        }
        for mut fault in scope.describe(&error.at(self.span())) {
            if self.doubt.exists() {
                fault =
                    fault.note("the task depends on what only a live host knows, and may never get this far");
            }
            self.warn(Diagnostic {
                severity: if excused { Severity::Warning } else { Severity::Error },
                ..fault
            });
        }
        Ok(if excused { self.doubt.clone() } else { Doubt::after_fault() })
    }

    /// The value, or a marker in place of an error that the host can go on after.
    pub fn or_marker(&mut self, scope: &Scope, value: Result<Value>) -> Result<Value> {
        value.or_else(|error| Ok(self.absorb(scope, error)?.marker()))
    }

    pub fn conditions(&mut self, scope: &Scope, conditions: &[Arc<Node>]) -> Result<Truth> {
        let outer = self.doubt.clone();
        let truth = Truth::of_all(conditions, |condition, so_far| {
            self.doubt = outer.and(so_far);
            match scope.condition(condition) {
                Ok(holds) => Ok(holds.into()),
                Err(error) => self.absorb(scope, error.at(&condition.span)).map(Truth::Maybe),
            }
        })?;
        self.doubt = outer;
        Ok(truth)
    }

    fn ignores_errors(&self, scope: &Scope) -> bool {
        flag(scope, self.job.step.keywords.ignore_errors.as_ref()).unwrap_or(false)
    }

    fn conclude(mut self, done: Done, scope: &Scope, reached: &Doubt) -> Report {
        let step = self.job.step;
        let mut report = Report { ran: done.ran, ..Report::default() };
        if !done.failed.is_yes() {
            self.effects.append(&mut self.gains);
            let notices =
                done.notices.into_iter().map(|it| Notice { changed: it.changed.and(&done.changed), ..it });
            self.effects.extend(notices.map(Effect::Notify));
        }
        let failed = done.failed.possible().filter(|_| !done.ignored);
        let result = (self.wants_result() || failed.is_some()).then(|| done.result.value());
        match failed {
            Some(doubt) if doubt.exists() && step.frame.catch == Catch::Recover => {
                report.may_have_failed = doubt
            }
            Some(doubt) if !doubt.exists() => {
                let name = step.task.keywords.name.as_ref().and_then(|name| scope.expand(name).ok());
                let task = Value::dict([
                    ("name", name.unwrap_or_else(|| "".into())),
                    ("action", step.task.action.module.unexpanded()),
                ]);

                let details = result.clone().map(|result| (task, result));
                report.failure = Some(Box::new(Failure { errors: done.errors, details, spread_from: None }));
            }
            _ => {}
        }
        if let Some((name, result)) = step.task.register.clone().zip(result) {
            // A host that may not even reach the task may keep an earlier value of the variable.
            let supplied = reached.exists()
                && self.job.results.mentions(step, self.host, self.job.var_store.inventory());
            let node = Node::computed(result, &step.task.span);
            let fact =
                Fact::Variable(Level::SetFact, name, if supplied { node } else { reached.cloud(node) });
            self.effects.push(Effect::Learn { delegate: None, fact });
        }
        Report { effects: self.effects, ..report }
    }
}
