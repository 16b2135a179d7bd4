//! Files that real Ansible would write differently on each run, because of a set's order or the clock.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::diagnostic::source::Span;
use crate::diagnostic::{Diagnostic, Rule};
use crate::hostfs::tree::{Entry, Tree};
use crate::jinja::observer::{Instability, Observer, place};
use crate::project::{Options, Project};

/// The hosts on which each path differs.
type Differing = BTreeMap<Arc<str>, Vec<Arc<str>>>;

/// A source, a path that depends on it, and the hosts on which it does.
type Blamed<'a> = (&'a Source, Arc<str>, Vec<Arc<str>>);

/// A place that gave such a value.
type Source = (Span, Instability);

/// Each finding comes after the path that it is about.
pub fn check(options: &Options, trees: &[Tree], sources: &[Source]) -> Vec<(Arc<str>, Diagnostic)> {
    let mut found = Vec::new();
    let sources: Vec<_> = sources.iter().filter(|(span, _)| !is_first_run_only(span)).cloned().collect();
    blame(&sources, &|varied| differing(options, trees, varied), &mut found);
    let finding = |((span, instability), path, hosts): Blamed| {
        let (rule, what, help) = match instability {
            Instability::Clock => (
                Rule::Clock,
                "the time of the run".into(),
                "leave the time out, so that the file changes only with its settings",
            ),
            Instability::SetOrder(filter) => {
                (Rule::UnstableOrder, format!("the order that `{filter}` gives"), "add `| sort` after it")
            }
        };
        let finding = rule.finding(format!("{path} depends on {what}, which changes from run to run"));
        (path, Diagnostic { hosts, ..finding.at(span).help(help) })
    };
    found.into_iter().map(finding).collect()
}

/// An expression that reads a local fact first keeps its value on the host, and makes a new one only once.
fn is_first_run_only(span: &Span) -> bool {
    let before = span.file().text().get(..span.range().start).unwrap_or_default();
    before
        .rsplit_once("{{")
        .is_some_and(|(_, expression)| expression.contains("ansible_local") && !expression.contains("}}"))
}

/// Halves the suspects until each path that differs has its own. Harmless ones cost one render together.
fn blame<'a>(
    suspects: &'a [Source],
    differing: &dyn Fn(&[Source]) -> Differing,
    found: &mut Vec<Blamed<'a>>,
) {
    let paths = if suspects.is_empty() { Differing::new() } else { differing(suspects) };
    match suspects {
        _ if paths.is_empty() => {}
        [only] => found.extend(paths.into_iter().map(|(path, hosts)| (only, path, hosts))),
        _ => {
            let (first, second) = suspects.split_at(suspects.len() / 2);
            [first, second].into_iter().for_each(|half| blame(half, differing, found));
        }
    }
}

/// A render that fails with the changed values says nothing of its files.
fn differing(options: &Options, trees: &[Tree], varied: &[Source]) -> Differing {
    let observer =
        Observer { variation: varied.iter().map(|(span, _)| place(span)).collect(), ..Observer::default() };
    let options = Options { observer: Some(Arc::new(observer)), progress: None, ..options.clone() };
    let mut paths = Differing::new();
    let Ok(run) = Project::load(&options).and_then(|project| project.render()) else { return paths };
    let bytes = |entry: &Entry| entry.text_for_review()?.bytes().ok();
    for (tree, again) in trees.iter().zip(&run.rendered.hosts) {
        for (path, entry) in tree.entries().iter().filter(|(path, _)| !path.starts_with("/tmp/")) {
            if again.entries().get(path).is_some_and(|other| bytes(other) != bytes(entry)) {
                paths.entry(path.clone()).or_default().push(tree.host().clone());
            }
        }
    }
    paths
}
