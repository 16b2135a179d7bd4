//! `add_host` and `group_by`.

use std::sync::Arc;

use super::only;
use crate::data::node::{Node, Vars};
use crate::inventory::split_port;
use crate::run::doubt::Doubt;
use crate::run::evaluate::listed;
use crate::run::groups::{Name, Regroup};
use crate::run::plan::locate::wildcard;
use crate::run::worker::{Effect, RAW, Reply, TaskResult, Worker};
use crate::value::{Error, Map, Result, Value};

impl Worker<'_> {
    pub(super) fn add_host(&mut self, mut args: Map) -> Result<Reply> {
        if let Some(raw) = args.get(RAW) {
            return Err(raw.mismatch("`name=value` arguments")).inspect_err(|error| self.lose_track(error));
        }
        let first = |args: &Map, names: [&'static str; 3]| {
            names.into_iter().find_map(|it| Some((it, args.get(it)?.clone())))
        };
        let (key, name) = first(&args, ["name", "hostname", "host"])
            .ok_or_else(|| Error::new("`add_host` needs a `name`"))?;
        let mut host = self.name_in(key, &name)?;
        if let Name::Known(address) = &host
            && let (name, Some(port)) = split_port(address)
        {
            args.insert("ansible_ssh_port".into(), port.into());
            host = Name::Known(name.into());
        }
        let (key, groups) = first(&args, ["groupname", "groups", "group"]).unwrap_or_default();
        let groups = match groups.as_str() {
            Some(text) => {
                text.split(',').map(str::trim).filter(|it| !it.is_empty()).map(Value::from).collect()
            }
            None => listed(&groups),
        };
        let names = groups.iter().map(|group| self.name_in(key, group)).collect::<Result<Vec<_>>>()?;
        args.retain(|key, _| !matches!(key.as_str(), Some("name" | "hostname" | "groupname" | "groups")));
        let vars =
            args.iter().map(|(key, value)| Ok((key.to_text()?, Node::computed(value.clone(), self.span()))));
        let change = Regroup {
            host,
            groups: names,
            parents: Vec::new(),
            vars: vars.collect::<Result<Vars>>()?,
            doubt: self.doubt.clone(),
            joins_play: true,
        };
        let name = change.host.known().cloned();
        let added = Value::dict([
            ("host_name", name.into()),
            ("groups", groups.into()),
            ("host_vars", Value::from(args)),
        ]);
        Ok(self.regroup(change, [("add_host", added)]))
    }

    pub(super) fn group_by(&mut self, args: &Map) -> Result<Reply> {
        only("group_by", args, &["key", "parents"])?;
        let dashed = |name: &Value| name.to_text().map(|it| Arc::<str>::from(it.replace(' ', "-")));
        let key = args.get("key").ok_or_else(|| Error::new("`group_by` needs a `key`"))?;
        let key = dashed(key).map_or_else(Value::from, Value::from);
        let parents = listed(args.get("parents").unwrap_or(&"all".into()))
            .iter()
            .map(dashed)
            .collect::<Result<Vec<_>>>();
        let parents = parents.inspect_err(|error| self.lose_track(error))?;
        let change = Regroup {
            host: Name::Known(self.name().clone()),
            groups: vec![self.name_in("key", &key)?],
            parents: parents.clone(),
            vars: Vars::default(),
            doubt: self.doubt.clone(),
            joins_play: false,
        };
        Ok(self.regroup(change, [("add_group", key), ("parent_groups", Value::list(parents))]))
    }

    /// An unknown name is taken for any that the argument's template could give.
    fn name_in(&mut self, argument: &str, value: &Value) -> Result<Name> {
        match value.to_text() {
            Ok(name) => Ok(Name::Known(name.trim().into())),
            Err(error) if error.is_unknown() => {
                self.doubt.add(&Doubt::of(&error));
                let written = self.job.step.task.action.named.get(argument).and_then(|it| it.as_str());
                Ok(Name::Like(wildcard(written.unwrap_or("{{}}"))))
            }
            Err(error) => Err(error),
        }
    }

    fn regroup<'a>(&mut self, change: Regroup, details: impl IntoIterator<Item = (&'a str, Value)>) -> Reply {
        let changed = change.is_new(self.job.var_store.inventory());
        self.gain(Effect::Regroup(Box::new(Regroup { joins_play: change.joins_play && changed, ..change })));
        TaskResult::new([("changed", changed.into())].into_iter().chain(details)).into()
    }
}
