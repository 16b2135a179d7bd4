//! The facts of a run: each host's as first gathered, and what each later gathering changed.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde_json::{Value as Json, json};

use super::events::{AnsibleRun, Object, Report};
use crate::run::recording::format::HostFile;

#[derive(Default)]
pub struct Gathered {
    /// With no results yet.
    pub hosts: BTreeMap<Arc<str>, HostFile<Json>>,
    /// By the position of the report.
    pub changes: BTreeMap<usize, Object>,
}

impl Gathered {
    /// `clean` gets the name and value of each fact.
    pub fn of(run: &AnsibleRun, clean: &dyn Fn(&str, &mut Json)) -> Self {
        let cleaned = |facts: &Object| {
            let mut facts = facts.clone();
            facts.retain(|name, _| !name.starts_with('_'));
            facts.iter_mut().for_each(|(name, value)| clean(name, value));
            facts
        };
        let (mut gathered, mut latest) = (Self::default(), BTreeMap::<_, Object>::new());
        for (position, report) in run.reports.iter().enumerate().filter(|(_, it)| it.gathers() && !it.failed)
        {
            let Some(Json::Object(facts)) = report.result.get("ansible_facts") else { continue };
            let host = report.owner_of_facts();
            let file = gathered.hosts.entry(host.clone()).or_insert_with(|| HostFile::new(host));
            file.has_all_facts |= is_complete(facts) && !is_filtered(report);
            let mut changes = Object::new();
            for (name, value) in cleaned(facts) {
                file.facts.entry(name.as_str().into()).or_insert_with(|| value.clone());
                if latest
                    .entry(host)
                    .or_default()
                    .insert(name.clone(), value.clone())
                    .is_some_and(|old| old != value)
                {
                    changes.insert(name, value);
                }
            }
            gathered.changes.insert(position, changes);
        }
        for (host, facts) in &run.cached_facts {
            gathered.hosts.entry(host.clone()).or_insert_with(|| HostFile {
                has_all_facts: is_complete(facts),
                has_cached_facts: true,
                facts: cleaned(facts).into_iter().map(|(name, value)| (name.into(), value)).collect(),
                ..HostFile::new(host)
            });
        }
        gathered
    }
}

fn is_complete(facts: &Object) -> bool {
    facts.get("gather_subset") == Some(&json!(["all"]))
}

fn is_filtered(report: &Report) -> bool {
    report
        .arguments
        .get("filter")
        .is_some_and(|filter| ![json!("*"), json!(["*"]), json!([])].contains(filter))
}
