//! Conditions as they are for any host, and not only for the one that `--assume` or a recording describes.

use std::sync::Arc;

use crate::data::node::Node;
use crate::modules::ModuleKind;
use crate::run::uncertainty::Uncertainty;
use crate::run::worker::Worker;
use crate::value::Condition;
use crate::vars::{Hidden, Scope};

/// The scope of the task or its item, with the host's state unknown. A guard is about any fact that could differ.
pub fn without_state(worker: &Worker, scope: &Scope) -> Scope {
    let is_guard =
        matches!(worker.context.step.kind, ModuleKind::Assert | ModuleKind::Fail | ModuleKind::Meta);
    let scope = scope.hiding(if is_guard { Hidden::Facts } else { Hidden::State });
    worker.unsettled_item.as_ref().map_or_else(|| scope.clone(), |item| scope.with_item(item))
}

/// Those of `conditions` that hold only because of what an input says of the host.
pub fn settled(worker: &Worker, scope: &Scope, conditions: &[Arc<Node>]) -> Condition {
    if !worker.context.settles_state || conditions.is_empty() || worker.uncertainty.is_skipped() {
        return Condition::always();
    }
    let hidden = without_state(worker, scope);
    let of_node = |node| {
        let error = hidden.condition(node).err().filter(|it| it.is_unknown())?;
        scope.condition(node).is_ok().then(|| Uncertainty::of(&error).condition())?
    };
    conditions.iter().filter_map(of_node).fold(Condition::always(), |all, one| all.and(&one))
}

/// What they come to together. One that cannot be evaluated stands as it is written.
pub fn formula(scope: &Scope, conditions: &[Arc<Node>]) -> Condition {
    let of_node = |node: &Arc<Node>| match scope.condition(node) {
        Ok(true) => Condition::always(),
        Ok(false) => Condition::never(),
        Err(error) => Uncertainty::of(&error).condition().unwrap_or_else(|| {
            Condition::test(node.unexpanded().to_text().map(|it| it.shown()).unwrap_or_default(), true)
        }),
    };
    conditions.iter().map(of_node).fold(Condition::always(), |all, one| all.and(&one))
}
