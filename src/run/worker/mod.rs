//! One task on one host. It changes only file trees; all else comes back as effects.

pub mod arguments;
pub mod context;
pub mod effect;
mod faults;
pub mod item;
pub mod lead;
pub mod loops;
mod module_defaults;
pub mod reply;
pub mod report;
pub mod result;
pub mod skipped;
mod unknown_items;

use std::cell::OnceCell;
use std::sync::Arc;

use parking_lot::MutexGuard;

use super::convert::flag;
use super::privileges::Privileges;
use super::results::overlay;
use super::state::hosts::TargetHost;
use super::steps::RunStep;
use super::uncertainty::{Truth, Uncertainty};
use crate::data::node::{Node, Vars};
use crate::diagnostic::Diagnostic;
use crate::diagnostic::source::Span;
use crate::hostfs::tree::Tree;
use crate::input::ansible_version::Behaviour;
use crate::inventory::HostId;
use crate::plugins::Action;
use crate::value::{Error, Map, Result, Value};
use crate::vars::{Layer, Level, PossibleNames, Scope, UnknownNames};
use context::TaskContext;
use effect::{Effect, VarUpdate};
use lead::Lead;
use result::{ResultSource, TaskResult};

pub struct Worker<'a> {
    pub context: &'a TaskContext<'a>,
    /// `--results` may be asked with it directly. Anything else needs [`Self::host`].
    host: HostId,
    lead: Option<&'a Lead>,
    /// Why the current item of the task may not run.
    pub uncertainty: Uncertainty,
    pub delegate: Option<Value>,
    /// The position and variables of the current item of a loop.
    pub item: Option<(usize, Vars)>,
    /// The current item's arguments before they were normalised, which is how a recording knows them.
    pub written_arguments: Map,
    /// The same variables as they would be if the host's state were not known.
    pub unsettled_item: Option<Vars>,
    /// The loop's variable, if its items are not known.
    pub unknown_item: Option<Arc<str>>,
    /// Of the current item, once something has asked.
    privileges: OnceCell<Privileges>,
    pub steps: Vec<Arc<RunStep>>,
    /// What a recording has for the current item.
    pub recorded: Option<Recorded>,
    pub effects: Vec<Effect>,
    /// Kept only if the task does not fail.
    pub effects_on_success: Vec<Effect>,
    /// What earlier items of the loop set, which later ones see.
    pub set_by_earlier_items: Vars,
}

pub struct Recorded {
    pub result: Map,
    /// A key that it lacks is undefined, not unknown.
    pub is_whole: bool,
}

impl<'a> Worker<'a> {
    pub fn new(context: &'a TaskContext<'a>, target: &TargetHost, lead: Option<&'a Lead>) -> Self {
        Self {
            context,
            host: target.host,
            lead,
            uncertainty: target.uncertainty.clone(),
            delegate: None,
            item: None,
            unsettled_item: None,
            unknown_item: None,
            privileges: OnceCell::new(),
            steps: Vec::new(),
            written_arguments: Map::default(),
            recorded: None,
            effects: Vec::new(),
            effects_on_success: Vec::new(),
            set_by_earlier_items: Vars::default(),
        }
    }

    /// One for the same item on a host that does not skip it.
    pub fn stand_in(&self) -> Self {
        let target = TargetHost { host: self.host, uncertainty: self.uncertainty.skipped() };
        let item =
            self.item.clone().map(|(index, vars)| (index, self.unsettled_item.clone().unwrap_or(vars)));
        Self { item, unknown_item: self.unknown_item.clone(), ..Self::new(self.context, &target, self.lead) }
    }

    /// Whatever is made of it may differ between hosts, so the task is then evaluated for each.
    pub fn host(&self) -> HostId {
        self.lead.inspect(|lead| lead.footprint.note_own_host());
        self.host
    }

    pub fn name(&self) -> &Arc<str> {
        &self.context.hosts[self.host()].name
    }

    pub fn privileges(&self, scope: &Scope) -> Privileges {
        self.privileges.get_or_init(|| Privileges::of(self.context.step, scope)).clone()
    }

    /// The delegate, unless it is the host itself.
    pub fn other_host(&self) -> Option<&Value> {
        let is_other = |name: &&Value| !self.leads_own_delegates() && name.as_str() != Some(self.name());
        self.delegate.as_ref().filter(is_other)
    }

    fn leads_own_delegates(&self) -> bool {
        self.lead.is_some_and(|lead| lead.delegates_to_itself)
    }

    /// Tells `--results` what the task asks. `command` gives its module and arguments.
    pub fn note_question(&self, command: impl FnOnce() -> String) {
        if self.context.results.has_entries_for(self.context.step) {
            let command = Arc::from(command());
            self.context.note_question(self.host, &command);
            self.lead.into_iter().for_each(|lead| lead.questions.lock().push(command.clone()));
        }
    }

    pub fn span(&self) -> &Span {
        &self.context.step.task.span
    }

    pub fn emit(&mut self, effect: Effect) {
        self.effects.push(effect);
    }

    pub fn warn(&mut self, warning: Diagnostic) {
        if self.uncertainty.is_skipped() {
            return;
        }
        let warning = if warning.hosts.is_empty() { warning.on_host(self.name()) } else { warning };
        self.effects.push(Effect::Diagnostic(Box::new(warning)));
    }

    pub fn emit_on_success(&mut self, effect: Effect) {
        self.effects_on_success.push(effect);
    }

    pub fn update_vars(&mut self, scope: &Scope, update: VarUpdate) -> Result<()> {
        let delegate = match &self.delegate {
            Some(name) if flag(scope, self.context.step.keywords.delegate_facts.as_ref())? => {
                let known = name.as_str().and_then(|name| self.context.var_store.inventory().host_id(name));
                Some(known.ok_or_else(|| {
                    Error::unsupported("`delegate_facts` to a host that is not in the inventory")
                })?)
            }
            _ => None,
        };
        if let (VarUpdate::Variable(level, name, node), Some(_)) = (&update, &self.item)
            && self.set_by_earlier_items.insert(name.clone(), node.clone()).is_some()
            && *level == Level::SetFact
        {
            // A loop that adds to a list would otherwise keep every shorter one.
            let is_earlier = |effect: &&mut Effect| matches!(effect, Effect::UpdateVars { delegate: same, update: VarUpdate::Variable(_, earlier, _) } if *same == delegate && earlier == name);
            if let Some(earlier) = self.effects_on_success.iter_mut().rfind(is_earlier) {
                *earlier = Effect::UpdateVars { delegate, update };
                return Ok(());
            }
        }
        self.effects_on_success.push(Effect::UpdateVars { delegate, update });
        Ok(())
    }

    /// The host's own, wherever the task is delegated. What a leader does to it is done to its followers'.
    pub fn own_tree(&self) -> MutexGuard<'_, Tree> {
        self.context.hosts[self.host].tree.lock()
    }

    /// Works on the tree of the delegate or the host. It fails if the delegate is unknown.
    pub fn with_tree<T>(&self, change: impl FnOnce(&mut Tree) -> T) -> Result<T> {
        let Some(delegate) = self.other_host() else {
            return Ok(change(&mut self.own_tree()));
        };
        let name = delegate.expose_text()?;
        let change = |tree: &mut Tree| {
            tree.delegated_by = Some(self.name().clone());
            let changed = change(tree);
            tree.delegated_by = None;
            changed
        };
        Ok(match self.context.var_store.inventory().host_id(&name) {
            Some(host) => change(&mut self.context.hosts[host].tree.lock()),
            None => self.context.hosts.with_non_inventory_delegate(&name, change),
        })
    }

    pub fn conditions(&mut self, scope: &Scope, conditions: &[Arc<Node>]) -> Result<Truth> {
        let outer = self.uncertainty.clone();
        let truth = Truth::of_all(conditions, |condition, so_far| {
            self.uncertainty = outer.and(so_far);
            match scope.condition(condition) {
                Ok(holds) => Ok(holds.into()),
                Err(error) => self.recover_as_uncertainty(scope, error.at(&condition.span)).map(Truth::Maybe),
            }
        })?;
        self.uncertainty = outer;
        Ok(truth)
    }

    pub fn wants_result(&self) -> bool {
        let step = self.context.step;
        step.task.register.is_some()
            || !step.task.projections.is_empty()
            || matches!(step.action.get(), Some(Ok(Action::Plugin(_))))
    }

    /// The scope with the task's own result, and the facts that it has just set.
    pub fn scope_with_result(&self, scope: &Scope, result: &TaskResult) -> Scope {
        let mut vars = Vars::default();
        for effect in &self.effects_on_success {
            if let Effect::UpdateVars { delegate: None, update: VarUpdate::Variable(_, name, node) } = effect
            {
                vars.insert(name.clone(), node.clone());
            }
        }
        let register = self.context.step.task.register.clone();
        vars.extend(register.map(|name| (name, Node::computed(result.clone().value(), self.span()))));
        if scope.has(Behaviour::RegisterProjections) {
            vars.extend(self.projected(scope, result.clone().value()));
        }
        if vars.is_empty() { scope.clone() } else { scope.with(Layer::new(Level::Magic, vars)) }
    }

    /// `_task`, and then the variables that a dict in `register` computes from it.
    pub fn projected(&self, scope: &Scope, result: Value) -> Vars {
        let task = &self.context.step.task;
        let refused =
            || Value::from(Error::unsupported("`_task` in a loop, but for `_task.result` in a condition,"));
        let whole = if self.item.is_some() { refused() } else { result.clone() };
        let members = [("result", result), ("polymorphic_result", whole), ("loop_result", refused())];
        let mut vars = Vars::from_iter([("_task".into(), Node::computed(Value::dict(members), self.span()))]);
        let inner = scope.with(Layer::new(Level::Magic, vars.clone()));
        for (name, expression) in &task.projections {
            let value = inner.evaluate(expression).unwrap_or_else(Value::from);
            vars.insert(name.clone(), Node::computed(value, &expression.span));
        }
        vars
    }

    /// The task could do anything, if `error` is an unknown value.
    pub fn report_unknown_writes(&mut self, error: &Error) {
        if error.is_unknown() {
            let uncertainty = self.uncertainty.and(&Uncertainty::of(error));
            self.emit(Effect::UnknownWrites { path: "(whatever this task does)".into(), uncertainty });
        }
    }

    /// Notes that the task may have set variables whose names are unknown.
    pub fn set_unknown_names(
        &mut self,
        scope: &Scope,
        names: PossibleNames,
        level: Level,
        cause: &Error,
    ) -> Result<()> {
        let cause = self.uncertainty.and(&Uncertainty::of(cause)).error();
        self.update_vars(scope, VarUpdate::UnknownNames(Box::new(UnknownNames::new(names, level, cause))))
    }

    pub fn result_source(&self, module: &str) -> ResultSource {
        ResultSource { name: self.context.step.label(), module: module.into() }
    }

    /// What `--results` has for this task, or for the current item of its loop, over what a recording has.
    pub fn supplied(&self) -> Result<Option<Map>> {
        let Some(recorded) = &self.recorded else { return self.in_results_files() };
        let mut result = recorded.result.clone();
        self.in_results_files()?
            .into_iter()
            .flatten()
            .for_each(|(key, value)| overlay(&mut result, key, value));
        Ok(Some(result))
    }

    /// The recorded result, if it is all that the host said and no results file changes it.
    pub fn whole_recorded_result(&self) -> Result<Option<&Map>> {
        let Some(recorded) = self.recorded.as_ref().filter(|it| it.is_whole) else { return Ok(None) };
        Ok(self.in_results_files()?.is_none().then_some(&recorded.result))
    }

    fn in_results_files(&self) -> Result<Option<Map>> {
        let item = self.item.as_ref().and_then(|(index, vars)| Some((*index, vars.first()?.1.constant()?)));
        self.context.results.find(self.context.step, self.host, self.context.var_store.inventory(), item)
    }
}
