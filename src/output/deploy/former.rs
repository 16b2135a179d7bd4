//! A plan for a host that release 0.1.0 rendered, and that `--limit` keeps. Only its manifest is left to go by.

use std::path::Path;
use std::sync::Arc;

use super::plan::{Heading, Plan, PlannedStep, to_json};
use crate::hostfs::tree::journal::Manner;
use crate::hostfs::tree::{Attributes, Condition, Kind};
use crate::output::Item;
use crate::output::manifest::parse_host;
use crate::value::Result;

type Stated = Vec<(&'static str, Arc<str>)>;

/// Gives the plan, and the host's JSON with the plan's id in it.
pub fn plan_host(json: &[u8], dir: &Path) -> Result<(Plan, Vec<u8>)> {
    let host = parse_host(json, dir)?;
    let details: Vec<_> = host.paths.values().map(details).collect();
    let mut steps = Vec::new();
    for ((path, item), (set, recursive, manner)) in host.paths.iter().zip(&details) {
        let plain = PlannedStep { path, ..PlannedStep::default() };
        let write = PlannedStep { secret: item.is_secret(), manner: Some(manner), ..plain };
        steps.extend(match item.kind {
            Kind::File => {
                Some(PlannedStep { verb: "write", force: item.when == Condition::Always, set, ..write })
            }
            Kind::Link => Some(PlannedStep { verb: "link", target: item.target.as_deref(), ..plain }),
            Kind::Directory => Some(PlannedStep { verb: "directory", follow: true, set, ..plain }),
            Kind::Removal => Some(PlannedStep { verb: "remove", ..plain }),
            Kind::Edit | Kind::Attributes | Kind::Undecided => None,
        });
        steps.extend((0..item.edits.len()).map(|edit| PlannedStep {
            verb: "edit",
            edit: Some(edit),
            ..write
        }));
        if !recursive.is_empty() {
            steps.push(PlannedStep { verb: "recurse", follow: true, set: recursive, ..plain });
        }
        if !set.is_empty() && item.kind != Kind::File {
            steps.push(PlannedStep { verb: "attributes", follow: item.kind != Kind::Link, set, ..plain });
        }
    }
    let heading = Heading {
        source: &host.playbook,
        private: &*host.playbook == "builtin",
        unsure: Some("noderender 0.1.0 rendered this host"),
        ..Heading::default()
    };
    let plan = Plan::new(&to_json(&heading, &steps)?, &steps)?;
    let planned = [format!("{{\"plan\":\"{}\",", plan.id).as_bytes(), &json[1..]].concat();
    Ok((plan, planned))
}

fn details(item: &Item) -> (Stated, Stated, Manner) {
    let mut all = item.options.clone();
    let own = [("mode", &item.chmod), ("owner", &item.owner), ("group", &item.group)];
    all.extend(own.into_iter().filter_map(|(name, value)| Some((name.into(), value.clone()?))));
    let manner = Manner {
        validate: all.get("validate").cloned(),
        backup: all.contains_key("backup"),
        ..Manner::default()
    };
    (stated(&all), stated(&item.recursive), manner)
}

fn stated(attributes: &Attributes) -> Stated {
    let names = ["mode", "owner", "group", "seuser", "serole", "setype", "selevel", "attributes"];
    names.into_iter().filter_map(|name| Some((name, attributes.get(name)?.clone()))).collect()
}
