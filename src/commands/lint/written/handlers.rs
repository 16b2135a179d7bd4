//! A `notify` that no handler of its play answers.

use std::collections::BTreeSet;
use std::sync::Arc;

use crate::commands::lint::finding::Finding;
use crate::commands::lint::reading::Source;
use crate::data::node::Node;
use crate::diagnostic::{Rule, near_spelling};
use crate::run::written::{Unit, WrittenTask, wildcard};

pub fn check(source: &Source) -> Vec<Finding> {
    let written = &source.written;
    if !source.var_store.settings().config.error_on_missing_handler {
        return Vec::new();
    }
    let handlers: Vec<_> =
        written.tasks.iter().filter(|it| it.within.is_handler).flat_map(answered_by).collect();
    let plays: Vec<BTreeSet<&Unit>> = written.plays.iter().map(|play| source.graph.after(play)).collect();
    let of_tasks = written.tasks.iter().map(|it| (&it.within, &it.task.keywords));
    let mut findings = Vec::new();
    for (within, keywords) in of_tasks.chain(written.keywords.iter().map(|(within, it)| (within, it))) {
        let Some(notify) = &keywords.notify else { continue };
        let own: Vec<_> = plays.iter().filter(|units| units.contains(&within.unit)).collect();
        // A file that no play leads to may be another playbook's, and what we cannot read may hold any handler.
        let is_unsure =
            own.is_empty() || own.iter().any(|units| written.open.iter().any(|it| units.contains(it)));
        let is_near = |unit: &Unit| is_unsure || own.iter().any(|units| units.contains(unit));
        for node in notify.as_list().unwrap_or(std::slice::from_ref(notify)) {
            let Some(name) = node.constant().and_then(|it| it.as_str()) else { continue };
            let plain = name.split_once(" : ").map_or(name, |(_, plain)| plain);
            let answers = |pattern: &glob::Pattern| pattern.matches(name) || pattern.matches(plain);
            if handlers.iter().any(|(unit, _, pattern)| answers(pattern) && is_near(unit)) {
                continue;
            }
            let near = near_spelling(name, handlers.iter().map(|(_, name, _)| name));
            if !is_unsure || near.is_some() {
                findings.push(finding(name, node, near));
            }
        }
    }
    findings
}

fn answered_by(
    WrittenTask { task, within, .. }: &WrittenTask,
) -> impl Iterator<Item = (&Unit, Arc<str>, glob::Pattern)> {
    let names = task
        .keywords
        .name
        .iter()
        .filter_map(|it| it.as_str())
        .map(Arc::from)
        .chain(task.listen.iter().cloned());
    names.map(|name| (&within.unit, name.clone(), wildcard(&name)))
}

fn finding(name: &str, node: &Node, near: Option<&Arc<str>>) -> Finding {
    let finding = Rule::UnansweredNotify
        .finding(format!("no handler is named `{name}` or listens to it"))
        .at(&node.span);
    Finding::new(near.into_iter().fold(finding, |it, near| it.help(format!("did you mean `{near}`?"))))
        .about(name)
        .anywhere()
}
