//! Loops: their items, their variables, and the result that sums them up.

use std::sync::Arc;

use super::Worker;
use super::item::{ItemOutcome, apply_ignore_errors, check_item_limit, run_item, skipped_outcome};
use super::result::TaskResult;
use super::unknown_items::unknown_items;
use crate::data::node::{Node, Vars};
use crate::diagnostic::source::Span;
use crate::input::ansible_version::Behaviour;
use crate::playbook::{Loop, check_variable_name};
use crate::run::convert::{computed, flag};
use crate::run::listing::conditions::without_state;
use crate::run::listing::skipped::list_skipped;
use crate::run::plan::step::TaskStep;
use crate::run::uncertainty::{Truth, Uncertainty};
use crate::value::{Error, Result, Value};
use crate::vars::{Layer, Level, Scope};

/// A loop with its `loop_control` expanded.
struct LoopControl {
    variable: Arc<str>,
    index_variable: Option<Arc<str>>,
    extended: bool,
    all_items: bool,
    /// `ansible_loop_var` and `ansible_index_var`.
    names: Vars,
    span: Span,
}

impl LoopControl {
    fn new(loop_spec: &Loop, scope: &Scope) -> Result<Self> {
        let name = |node: &Arc<Node>| {
            let name = scope.expand(node)?.expose_text()?;
            check_variable_name(&name, &node.span).map(|()| name)
        };
        let variable = loop_spec.variable.as_ref().map(name).transpose()?.unwrap_or_else(|| "item".into());
        let index_variable = loop_spec.index_variable.as_ref().map(name).transpose()?;
        let index_name = index_variable.clone().map(|name| ("ansible_index_var", name.into()));
        let span = loop_spec.items.span.clone();
        Ok(Self {
            names: computed(
                [("ansible_loop_var", variable.clone().into())].into_iter().chain(index_name),
                &span,
            ),
            variable,
            index_variable,
            extended: flag(scope, loop_spec.extended.as_ref())?,
            all_items: loop_spec.extended_allitems.is_none()
                || flag(scope, loop_spec.extended_allitems.as_ref())?,
            span,
        })
    }

    fn variables(&self, item: Value, index: Value, extended: impl FnOnce() -> Value) -> Vars {
        let mut vars = Vars::with_capacity_and_hasher(4, Default::default());
        vars.insert(self.variable.clone(), Node::computed(item, &self.span));
        vars.extend(self.index_variable.clone().map(|name| (name, Node::computed(index, &self.span))));
        vars.extend(self.names.iter().map(|(name, node)| (name.clone(), node.clone())));
        vars.extend(self.extended.then(|| ("ansible_loop".into(), Node::computed(extended(), &self.span))));
        vars
    }

    fn item(&self, items: &Arc<Vec<Value>>, index: usize) -> Vars {
        let extended = || {
            let left = items.len() - index;
            let neighbours = [
                ("nextitem", items.get(index + 1)),
                ("previtem", index.checked_sub(1).and_then(|at| items.get(at))),
            ];
            let counts = [
                ("index", Value::from(index + 1)),
                ("index0", index.into()),
                ("first", (index == 0).into()),
                ("last", (left == 1).into()),
                ("length", items.len().into()),
                ("revindex", left.into()),
                ("revindex0", (left - 1).into()),
            ];
            let all = self.all_items.then(|| ("allitems", items.clone().into()));
            let neighbours = neighbours.into_iter().filter_map(|(name, item)| Some((name, item?.clone())));
            Value::dict(counts.into_iter().chain(all).chain(neighbours))
        };
        self.variables(items[index].clone(), index.into(), extended)
    }
}

fn items(step: &TaskStep, loop_spec: &Loop, scope: &Scope) -> Result<Arc<Vec<Value>>> {
    let items = match &loop_spec.lookup {
        Some(lookup) => {
            let module = step.task.action.name();
            let subdirectory = if module.contains("template") {
                "templates"
            } else if module.contains("var") {
                "vars"
            } else {
                "files"
            };
            scope.lookup(lookup, &loop_spec.items, subdirectory).map(Arc::new)
        }
        None => scope.expand_items(&loop_spec.items).and_then(|items| {
            let wrong = || Error::new(format!("`loop` needs a list, not '{}'", items.type_name()));
            items.defined()?.as_sequence().ok_or_else(wrong)
        }),
    };
    items.map_err(|error| error.at(&loop_spec.items.span))
}

/// The scope of each item, or the task's own if it has no loop.
pub fn loop_scopes(step: &TaskStep, scope: Scope) -> Result<Vec<Scope>> {
    let Some(loop_spec) = &step.task.loop_spec else { return Ok(vec![scope]) };
    let (items, control) = (items(step, loop_spec, &scope)?, LoopControl::new(loop_spec, &scope)?);
    Ok((0..items.len())
        .map(|index| scope.with(Layer::new(Level::Magic, control.item(&items, index))))
        .collect())
}

pub fn run_loop(worker: &mut Worker, loop_spec: &Loop, scope: &Scope) -> Result<ItemOutcome> {
    let (step, is_real) = (worker.context.step, !worker.uncertainty.is_skipped());
    let known = items(step, loop_spec, scope);
    let may_be_settled = worker.context.settles_state && is_real && loop_spec.items.constant().is_none();
    let mut unsettled = None;
    if may_be_settled && !known.as_ref().is_err_and(Error::is_unknown) {
        match items(step, loop_spec, &without_state(worker, scope)) {
            Err(error) if error.is_unknown() => list_skipped(worker, scope, |own, scope| {
                run_loop(own, loop_spec, scope).map(|it| it.notifications).unwrap_or_default()
            }),
            items => unsettled = items.ok(),
        }
    }
    let done = match known {
        Ok(items) if items.is_empty() => Ok(empty_loop_outcome(scope)),
        Ok(items) => match LoopControl::new(loop_spec, scope) {
            Ok(control) => return each_item(worker, loop_spec, &control, &items, unsettled, scope),
            Err(error) => Err(error),
        },
        Err(error) if error.is_undefined() && is_skipped_without_item(worker, scope) => {
            Ok(skipped_outcome(worker, scope))
        }
        Err(error) => {
            match worker
                .recover_as_uncertainty(scope, error.clone())
                .and_then(|uncertainty| Ok((uncertainty, LoopControl::new(loop_spec, scope)?)))
            {
                Ok((uncertainty, control)) => {
                    let items = unknown_items(loop_spec, &control.variable, &error, &uncertainty);
                    return each_unknown_item(worker, &control, items, &uncertainty, scope);
                }
                Err(error) => Err(error),
            }
        }
    };
    apply_ignore_errors(worker, scope, done)
}

fn empty_loop_outcome(scope: &Scope) -> ItemOutcome {
    let mut result = TaskResult::new([
        ("changed", false.into()),
        ("skipped", true.into()),
        ("skipped_reason", "No items in the list".into()),
        ("results", Vec::new().into()),
    ]);
    if scope.has(Behaviour::UniformResults) {
        result.set("failed", false);
        result.set("skip_reason", "No items in the list");
    }
    ItemOutcome { result, ..ItemOutcome::default() }
}

/// A false `when` excuses an undefined loop. After an unknown one, the loop may not be reached.
fn is_skipped_without_item(worker: &mut Worker, scope: &Scope) -> bool {
    for condition in &worker.context.step.keywords.when {
        match scope.condition(condition) {
            Ok(false) => return true,
            Err(error) if !error.is_unknown() => break,
            Err(error) => worker.uncertainty.add(&Uncertainty::of(&error)),
            Ok(true) => {}
        }
    }
    false
}

fn each_unknown_item(
    worker: &mut Worker,
    control: &LoopControl,
    items: Vec<(Uncertainty, Value)>,
    uncertainty: &Uncertainty,
    scope: &Scope,
) -> Result<ItemOutcome> {
    let (reached, mut done) =
        (worker.uncertainty.clone(), ItemOutcome { ignored: true, ..ItemOutcome::default() });
    worker.unknown_item = Some(control.variable.clone());
    for (is_there, item) in items {
        let vars = control.variables(item, uncertainty.marker(), || uncertainty.marker());
        let item_scope = scope_with_item(worker, scope, &vars);
        (worker.uncertainty, worker.item) = (reached.and(&is_there), Some((0, vars)));
        done.add(run_item(worker, &item_scope)?);
    }
    let mut result = TaskResult::uncertain(&worker.uncertainty);
    if done.ran.possible().is_none() {
        result.set("changed", false);
        result.set("skipped", true);
    }
    Ok(ItemOutcome { result, ..done })
}

fn each_item(
    worker: &mut Worker,
    loop_spec: &Loop,
    control: &LoopControl,
    items: &Arc<Vec<Value>>,
    unsettled: Option<Arc<Vec<Value>>>,
    scope: &Scope,
) -> Result<ItemOutcome> {
    check_item_limit(worker, items.len())?;
    let (mut reached, mut all, mut results) =
        (worker.uncertainty.clone(), ItemOutcome { ignored: true, ..ItemOutcome::default() }, Vec::new());
    let mut may_have_broken = Uncertainty::default();
    let unsettled = unsettled.filter(|it| it.len() == items.len() && !Arc::ptr_eq(it, items));
    for index in 0..items.len() {
        let vars = control.item(items, index);
        worker.unsettled_item = unsettled.as_ref().map(|items| control.item(items, index));
        let item_scope = scope_with_item(worker, scope, &vars);
        (worker.uncertainty, worker.item) = (reached.clone(), Some((index, vars)));
        let mut done = run_item(worker, &item_scope)?;
        if let Some(label) = loop_spec.label.as_ref().filter(|it| it.constant().is_none())
            && let Err(error) = worker.expand_or_defer_unsupported(&item_scope, label)
        {
            done = apply_ignore_errors(worker, &item_scope, Err(error))?;
        }
        let vars = worker.item.take().map(|(_, vars)| vars).unwrap_or_default();
        if worker.wants_result() || done.failed.possible().is_some() {
            vars.iter().for_each(|(name, node)| done.result.set(name, node.unexpanded()));
            let result = std::mem::take(&mut done.result).value();
            let register = worker.context.step.task.register.clone();
            worker
                .set_by_earlier_items
                .extend(register.map(|name| (name, Node::computed(result.clone(), &control.span))));
            results.push(result);
        }
        all.add(done);
        if !loop_spec.break_when.is_empty() {
            worker.uncertainty = reached.clone();
            match worker.conditions(&scope_with_item(worker, scope, &vars), &loop_spec.break_when) {
                Ok(Truth::Yes) => break,
                Ok(stop) => may_have_broken.add(&stop.possible().unwrap_or_default()),
                Err(error) => all.add(apply_ignore_errors(worker, scope, Err(error))?),
            }
            reached.add(&may_have_broken);
        }
    }
    if worker.wants_result() || all.failed.possible().is_some() {
        all.result = summary(
            &all,
            if may_have_broken.exists() { may_have_broken.marker() } else { results.into() },
            scope.has(Behaviour::UniformResults),
        );
    }
    Ok(all)
}

fn scope_with_item(worker: &Worker, scope: &Scope, item: &Vars) -> Scope {
    if worker.set_by_earlier_items.is_empty() {
        return scope.with_item(item);
    }
    let vars =
        worker.set_by_earlier_items.iter().chain(item).map(|(name, node)| (name.clone(), node.clone()));
    scope.with(Layer::new(Level::Magic, vars.collect()))
}

fn summary(all: &ItemOutcome, results: Value, is_uniform: bool) -> TaskResult {
    let message = match (&all.ran, &all.failed) {
        (Truth::No, _) => "All items skipped".into(),
        (_, Truth::Yes) => "One or more items failed".into(),
        (Truth::Maybe(uncertainty), _) | (_, Truth::Maybe(uncertainty)) => uncertainty.marker(),
        _ => "All items completed".into(),
    };
    let mut result = TaskResult::default();
    result.set("results", results);
    if !is_uniform || !matches!(all.ran, Truth::Yes) {
        result.set("skipped", all.ran.not().value());
    }
    if all.changed.possible().is_some() {
        result.set("changed", all.changed.value());
    }
    if is_uniform || all.failed.possible().is_some() {
        result.set("failed", all.failed.value());
    }
    result.set("msg", message);
    result.set("changed", all.changed.value());
    result
}
