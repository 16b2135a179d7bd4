//! Lists what a host skips only because of its state, as a fresh host skips an upgrade. Another host would run it.
//!
//! Such a task is evaluated by a worker of its own, to which the state is unknown. Nothing that it does or reports is
//! kept but its steps, and what leads to further steps. The variables that it sets are seen only by other such workers.

use std::sync::Arc;

use super::conditions::without_state;
use crate::data::node::Node;
use crate::modules::ModuleKind;
use crate::run::plan::handlers::Notification;
use crate::run::steps::Key;
use crate::run::worker::Worker;
use crate::run::worker::effect::{Effect, VarUpdate};
use crate::run::worker::result::TaskResult;
use crate::value::{Error, Result, Value, draft};
use crate::vars::{Scope, StateRead};

/// `evaluate` runs the task or its item, and gives the handlers that it notifies.
pub fn list_skipped(
    worker: &mut Worker,
    scope: &Scope,
    evaluate: impl FnOnce(&mut Worker, &Scope) -> Vec<Notification>,
) {
    let mut own = worker.stand_in();
    let notified = evaluate(&mut own, &without_state(worker, scope));
    keep_listed(worker, own, notified);
}

pub fn keep_listed(worker: &mut Worker, mut own: Worker, notified: Vec<Notification>) {
    worker.steps.append(&mut own.steps);
    for effect in own.effects.into_iter().chain(own.effects_on_success) {
        match effect {
            Effect::Include(_) | Effect::InventoryChange(_) => worker.emit(effect),
            _ => worker.effects_on_success.extend(unsettled(effect)),
        }
    }
    worker.effects.extend(notified.into_iter().map(|it| Effect::WouldNotify(it.name)));
}

/// `run` runs the task's module, and `again` is as for [`list_skipped`]. If a host in another state would get other
/// arguments, keywords or text, as through `{{ 'upgrade' if db.stat.exists else 'install' }}`, the task is listed once
/// more, with those expressions.
pub fn with_other_states<T>(
    worker: &mut Worker,
    scope: &Scope,
    run: impl FnOnce(&mut Worker, &Scope) -> Result<T>,
    again: impl Fn(&mut Worker, &Scope) -> Vec<Notification>,
) -> Result<T> {
    use ModuleKind::{AddHost, File, GroupBy, IncludeRole, IncludeTasks, IncludeVars, Remote, Templated};
    let step = worker.context.step;
    let has_step = matches!(
        step.kind,
        AddHost | File | GroupBy | IncludeRole | IncludeTasks | IncludeVars | Remote | Templated
    );
    if !has_step || !worker.context.settles_state || worker.uncertainty.is_skipped() {
        return run(worker, scope);
    }
    let read = Arc::<StateRead>::default();
    let noting = scope.noting_state(&read);
    let done = run(worker, &noting)?;
    // The delegate was chosen before.
    step.keywords
        .delegate_to
        .iter()
        .filter(|_| step.delegate_by_own_name().is_none())
        .for_each(|it| _ = noting.expand(it));
    let mut of_item = worker.unsettled_item.iter().flatten().filter_map(|(_, node)| node.constant());
    if read.any(scope.var_store()) || of_item.any(Value::has_unknown_part) {
        let [(here, _), (elsewhere, notified)] = [scope, &without_state(worker, scope)].map(|scope| {
            let mut own = worker.stand_in();
            let notified = again(&mut own, scope);
            (own, notified)
        });
        let [ours, theirs] = [&here, &elsewhere].map(|own| own.steps.iter().map(|it| it.digest));
        if ours.ne(theirs) {
            keep_listed(worker, elsewhere, notified);
        }
    }
    Ok(done)
}

/// For a task that has set variables: notes what they would be on a host in another state.
pub fn note_unsettled(worker: &mut Worker, scope: &Scope, set: impl FnOnce(&mut Worker, &Scope)) {
    let is_conditional = worker.uncertainty.settled().settled().is_none();
    let could_differ = match worker.context.step.kind {
        ModuleKind::SetFact => true,
        ModuleKind::IncludeVars => is_conditional,
        _ => false,
    };
    if worker.context.settles_state && could_differ && !worker.uncertainty.is_skipped() {
        let mut own = worker.stand_in();
        own.uncertainty = if is_conditional { own.uncertainty } else { worker.uncertainty.clone() };
        set(&mut own, &without_state(worker, scope));
        worker.effects_on_success.extend(own.effects_on_success.into_iter().filter_map(unsettled));
    }
}

fn unsettled(effect: Effect) -> Option<Effect> {
    let Effect::UpdateVars { delegate, update: VarUpdate::Variable(_, name, node) } = effect else {
        return None;
    };
    // A variable that is set to the value it had is no less known for the condition.
    let is_unknown =
        node.constant().is_some_and(|it| draft::holds_marker(draft::certain(it), Error::is_unknown));
    is_unknown.then_some(Effect::UpdateVars { delegate, update: VarUpdate::Unsettled(name, node) })
}

/// The task's registered result, with all that a host could answer unknown. `result` is the one that it has here.
pub fn unsettled_result(worker: &Worker, result: Option<&Value>) -> Option<Effect> {
    let step = worker.context.step;
    let matters = worker.context.settles_state || worker.uncertainty.is_skipped();
    let name = step.task.register.clone().filter(|_| matters && !worker.steps.is_empty())?;
    let may_be_skipped = worker.steps.iter().any(|it| it.values(&Key::When).next().is_some());
    let unknown = || TaskResult::unknown(worker.result_source(step.task.action.name()), may_be_skipped);
    let of_item = |item: &Value| {
        let (mut answer, item) = (unknown(), item.as_dict()?);
        let variable = item.get_str("ansible_loop_var")?;
        answer.set(variable.as_str()?, item.get(&variable)?);
        Some(answer.value())
    };
    let mut whole = unknown();
    let items = result
        .filter(|_| step.task.loop_spec.is_some())
        .and_then(|it| it.as_dict()?.get_str("results")?.as_sequence());
    if let Some(items) =
        items.and_then(|it| it.iter().map(of_item).collect::<Option<Vec<_>>>()).filter(|it| !it.is_empty())
    {
        whole.set("results", items);
    }
    let node: Arc<Node> = Node::computed(whole.value(), worker.span());
    Some(Effect::UpdateVars { delegate: None, update: VarUpdate::Unsettled(name, node) })
}
