//! `set_fact`.

use crate::data::node::{Node, is_template};
use crate::input::ansible_version::Behaviour;
use crate::playbook::check_variable_name;
use crate::run::convert::boolean;
use crate::run::worker::Worker;
use crate::run::worker::effect::VarUpdate;
use crate::run::worker::reply::ModuleReply;
use crate::run::worker::result::TaskResult;
use crate::value::{Error, Map, Result, Value};
use crate::vars::{Level, Scope};

pub fn set_fact(worker: &mut Worker, scope: &Scope, mut args: Map) -> Result<ModuleReply> {
    let cacheable = args.shift_remove("cacheable").map_or(Ok(false), |it| boolean(&it))?;
    if args.is_empty() {
        return Err(Error::new("`set_fact` needs at least one name and value"));
    }
    let entries = worker.context.step.task.action.entries();
    let mut facts = Map::default();
    for (key, value) in args {
        let written = entries.iter().find(|entry| entry.key == key);
        let span = written.map_or(worker.span(), |entry| &entry.value.span).clone();
        let mut name = key.to_text()?;
        if written.is_some() && is_template(&name) {
            let expanded = scope.expand(&Node::text(&name, span.clone())).and_then(|it| it.to_text());
            name = expanded.inspect_err(|error| worker.report_unknown_writes(error))?;
        }
        check_variable_name(&name, &span)?;
        // Hosts that hold the very same node can share what is computed from it.
        let constant = written.map(|entry| &entry.value).filter(|it| it.constant().is_some());
        let node = match (as_boolean(scope, &value), constant, written) {
            (Some(flag), ..) => Node::computed(flag, &span),
            (_, Some(constant), _) => constant.clone(),
            (_, _, Some(entry)) => scope.stored(&entry.value, value),
            _ => Node::computed(value, &span),
        };
        let node = if worker.uncertainty.exists() && !has_already(scope, &name, &node) {
            worker.uncertainty.unknown_if_uncertain(node)
        } else {
            node
        };
        if cacheable || worker.wants_result() {
            facts.insert(name.clone().into(), node.unexpanded());
        }
        worker.update_vars(scope, VarUpdate::Variable(Level::SetFact, name, node))?;
    }
    if cacheable {
        worker.update_vars(scope, VarUpdate::Facts(Box::new(facts.clone())))?;
    }
    Ok(if worker.wants_result() {
        TaskResult::new([("ansible_facts", facts.into())]).into()
    } else {
        ModuleReply::default()
    })
}

fn as_boolean(scope: &Scope, value: &Value) -> Option<bool> {
    let converts =
        scope.has(Behaviour::SetFactMakesBooleans) && !scope.var_store().settings().config.jinja2_native;
    let text = value.as_str().filter(|_| converts)?;
    let words = [("true", true), ("yes", true), ("false", false), ("no", false)];
    words.into_iter().find(|(word, _)| word.eq_ignore_ascii_case(text)).map(|(_, flag)| flag)
}

/// Whether setting the fact would change nothing, so that it does not matter if the task runs.
fn has_already(scope: &Scope, name: &str, fact: &Node) -> bool {
    let is_same = |held: &Node| {
        held.constant().is_some_and(|it| it.repr().is_ok_and(|it| fact.unexpanded().repr().ok() == Some(it)))
    };
    scope
        .definitions(name)
        .iter()
        .any(|source| source.level == Level::SetFact.name() && is_same(&source.node))
}
