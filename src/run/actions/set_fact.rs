//! `set_fact`.

use std::sync::Arc;

use super::guess::partly_expanded;
use crate::data::node::{Node, is_template};
use crate::input::ansible_version::Behaviour;
use crate::playbook::check_variable_name;
use crate::run::convert::boolean;
use crate::run::listing::task::list_guarded_fact;
use crate::run::plan::locate;
use crate::run::worker::Worker;
use crate::run::worker::effect::VarUpdate;
use crate::run::worker::reply::ModuleReply;
use crate::run::worker::result::TaskResult;
use crate::value::draft::{self, Draft};
use crate::value::{Dict, Error, Map, Result, Value};
use crate::vars::{Level, PossibleNames, Scope};

pub fn set_fact(worker: &mut Worker, scope: &Scope, mut args: Map) -> Result<ModuleReply> {
    let cacheable = args.shift_remove("cacheable").map_or(Ok(false), |it| boolean(&it))?;
    if args.is_empty() {
        return Err(Error::new("`set_fact` needs at least one name and value"));
    }
    list_guarded_fact(worker, scope, &args);
    let entries = worker.context.step.task.action.entries();
    let mut facts = Map::default();
    for (key, value) in args {
        let written = entries.iter().find(|entry| entry.key == key);
        let span = written.map_or(worker.span(), |entry| &entry.value.span).clone();
        let mut name = key.expose_text()?;
        if written.is_some() && is_template(&name) {
            let template = Node::text(&name, span.clone());
            match worker.value_or_unknown(scope, scope.expand(&template))?.expose_text() {
                Ok(expanded) => name = expanded,
                Err(error) if error.is_unknown() => {
                    worker.set_unknown_names(
                        scope,
                        possible_names(worker, scope, &template),
                        Level::SetFact,
                        &error,
                    )?;
                    continue;
                }
                Err(error) => return Err(error),
            }
        }
        check_variable_name(&name, &span)?;
        // Hosts that hold the very same node can share what is computed from it.
        let is_as_written =
            |node: &&Arc<Node>| node.constant().is_some_and(|it| it.secrecy() == value.secrecy());
        let constant = written.map(|entry| &entry.value).filter(is_as_written);
        let node = match (as_boolean(scope, &value), constant, written) {
            (Some(converted), ..) => Node::computed(converted, &span),
            (_, Some(constant), _) => constant.clone(),
            (_, _, Some(entry)) => scope.stored(&entry.value, value),
            _ => Node::computed(value, &span),
        };
        let node = if worker.uncertainty.exists() && !has_already(scope, &name, &node) {
            worker.uncertainty.maybe_set(node, &name, scope)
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

fn possible_names(worker: &Worker, scope: &Scope, template: &Node) -> PossibleNames {
    let copied = copied_dict(worker, scope, template).map(PossibleNames::KeysOf);
    copied.unwrap_or_else(|| PossibleNames::Like(locate::wildcard(&partly_expanded(scope, template))))
}

/// The dict whose entries become variables, if the name is `{{ item.key }}` in a loop over one.
fn copied_dict(worker: &Worker, scope: &Scope, template: &Node) -> Option<Dict> {
    fn expression(node: &Node) -> Option<&str> {
        Some(node.as_str()?.trim().strip_prefix("{{")?.strip_suffix("}}")?.trim())
    }
    let (loop_spec, (item, _)) =
        (worker.context.step.task.loop_spec.as_ref()?, worker.item.as_ref()?.1.first()?);
    expression(template)?.strip_suffix(".key").filter(|name| *name == &**item)?;
    let items = expression(&loop_spec.items)?;
    let dict = match loop_spec.lookup.as_deref() {
        Some("dict") => items,
        _ => items.strip_suffix("dict2items")?.trim_end().strip_suffix('|')?,
    };
    let dict = scope
        .expand_leniently(&Node::text(&format!("{{{{ {dict} }}}}"), loop_spec.items.span.clone()))
        .ok()?;
    dict.as_dict().cloned()
}

fn as_boolean(scope: &Scope, value: &Value) -> Option<Value> {
    let converts =
        scope.has(Behaviour::SetFactMakesBooleans) && !scope.var_store().settings().config.jinja2_native;
    converts.then(|| with_booleans(value))?
}

/// A word such as `false` as a boolean, also where it is one of the values that a live host chooses between.
fn with_booleans(value: &Value) -> Option<Value> {
    let Value::Marker(error) = value else {
        let text = value.as_str()?;
        let words = [("true", true), ("yes", true), ("false", false), ("no", false)];
        return words
            .into_iter()
            .find(|(word, _)| word.eq_ignore_ascii_case(text))
            .map(|(_, flag)| flag.into());
    };
    let converted = match Draft::of(value)? {
        Draft::Choice { condition, then, otherwise } => {
            let otherwise = otherwise.clone().unwrap_or_else(draft::undefined);
            match (with_booleans(then), with_booleans(&otherwise)) {
                (None, None) => return None,
                (first, second) => {
                    draft::choice(condition, first.as_ref().unwrap_or(then), &second.unwrap_or(otherwise))
                }
            }
        }
        Draft::Data(data) => with_booleans(data)?,
        Draft::Expression { .. } | Draft::Text(_) => return None,
    };
    Some(draft::attach(error.clone(), &converted).into())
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
