//! `add_host` and `group_by`.

use std::sync::Arc;

use crate::data::node::{Node, Vars};
use crate::input::ansible_version::Behaviour;
use crate::inventory::split_port;
use crate::modules::RAW;
use crate::run::convert::listed;
use crate::run::plan::locate::{HOLE, wildcard};
use crate::run::state::inventory_change::{InventoryChange, NameOrPattern};
use crate::run::uncertainty::Uncertainty;
use crate::run::worker::Worker;
use crate::run::worker::arguments::reject_unknown_args;
use crate::run::worker::effect::Effect;
use crate::run::worker::reply::ModuleReply;
use crate::run::worker::result::TaskResult;
use crate::value::{Error, Map, Result, Value};

pub fn add_host(worker: &mut Worker, mut args: Map) -> Result<ModuleReply> {
    if let Some(raw) = args.get(RAW) {
        return Err(raw.mismatch("`name=value` arguments"))
            .inspect_err(|error| worker.report_unknown_writes(error));
    }
    let first = |args: &Map, names: [&'static str; 3]| {
        names.into_iter().find_map(|it| Some((it, args.get(it)?.clone())))
    };
    let (key, name) =
        first(&args, ["name", "hostname", "host"]).ok_or_else(|| Error::new("`add_host` needs a `name`"))?;
    let mut host = name_in(worker, key, &name)?;
    if let NameOrPattern::Known(address) = &host
        && let (name, Some(port)) = split_port(address)
    {
        args.insert("ansible_ssh_port".into(), port.into());
        host = NameOrPattern::Known(name.into());
    }
    let (key, groups) = first(&args, ["groupname", "groups", "group"]).unwrap_or_default();
    let groups = match groups.as_str() {
        Some(text) => text.split(',').map(str::trim).filter(|it| !it.is_empty()).map(Value::from).collect(),
        None => listed(&groups),
    };
    let names = groups.iter().map(|group| name_in(worker, key, group)).collect::<Result<Vec<_>>>()?;
    args.retain(|key, _| !matches!(key.as_str(), Some("name" | "hostname" | "groupname" | "groups")));
    let vars = args
        .iter()
        .map(|(key, value)| Ok((key.expose_text()?, Node::computed(value.clone(), worker.span()))));
    let change = InventoryChange {
        host,
        groups: names,
        parents: Vec::new(),
        vars: vars.collect::<Result<Vars>>()?,
        uncertainty: worker.uncertainty.clone(),
        joins_play: true,
    };
    let name = change.host.known().cloned();
    let added = Value::dict([
        ("host_name", name.into()),
        ("groups", groups.into()),
        ("host_vars", Value::from(args)),
    ]);
    Ok(emit_change(worker, change, [("add_host", added)]))
}

pub fn group_by(worker: &mut Worker, args: &Map) -> Result<ModuleReply> {
    reject_unknown_args("group_by", args, &["key", "parents"])?;
    let dashed = |name: &Value| name.expose_text().map(|it| Arc::<str>::from(it.replace(' ', "-")));
    let key = args.get("key").ok_or_else(|| Error::new("`group_by` needs a `key`"))?;
    let keeps_spaces =
        worker.context.var_store.settings().config.behaviours.has(Behaviour::GroupByKeepsSpaces);
    let (written, key) = (key, dashed(key).map_or_else(Value::from, Value::from));
    let parents =
        listed(args.get("parents").unwrap_or(&"all".into())).iter().map(dashed).collect::<Result<Vec<_>>>();
    let parents = parents.inspect_err(|error| worker.report_unknown_writes(error))?;
    let change = InventoryChange {
        host: NameOrPattern::Known(worker.name().clone()),
        groups: vec![name_in(worker, "key", if keeps_spaces { written } else { &key })?],
        parents: parents.clone(),
        vars: Vars::default(),
        uncertainty: worker.uncertainty.clone(),
        joins_play: false,
    };
    Ok(emit_change(worker, change, [("add_group", key), ("parent_groups", Value::list(parents))]))
}

/// An unknown name is taken for any that the argument's template could give.
fn name_in(worker: &mut Worker, argument: &str, value: &Value) -> Result<NameOrPattern> {
    match value.expose_text() {
        Ok(name) => Ok(NameOrPattern::Known(name.trim().into())),
        Err(error) if error.is_unknown() => {
            worker.uncertainty.add(&Uncertainty::of(&error));
            let written = worker.context.step.task.action.named.get(argument).and_then(|it| it.as_str());
            Ok(NameOrPattern::Like(wildcard(written.unwrap_or(HOLE))))
        }
        Err(error) => Err(error),
    }
}

fn emit_change<'a>(
    worker: &mut Worker,
    change: InventoryChange,
    details: impl IntoIterator<Item = (&'a str, Value)>,
) -> ModuleReply {
    let mut earlier_items = worker.effects.iter().chain(&worker.effects_on_success);
    let is_repeat =
        earlier_items.any(|it| matches!(it, Effect::InventoryChange(earlier) if earlier.covers(&change)));
    let changed = !is_repeat && change.is_new(worker.context.var_store.inventory());
    worker.emit_on_success(Effect::InventoryChange(Box::new(InventoryChange {
        joins_play: change.joins_play && changed,
        ..change
    })));
    TaskResult::new([("changed", changed.into())].into_iter().chain(details)).into()
}
