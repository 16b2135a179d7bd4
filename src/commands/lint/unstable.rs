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

/// `sources` are the places that gave such a value. Each finding comes after the path that it is about.
pub fn check(
    options: &Options,
    trees: &[Tree],
    sources: &[(Span, Instability)],
) -> Vec<(Arc<str>, Diagnostic)> {
    let of_kind =
        |kind| -> Vec<_> { sources.iter().filter(|(_, it)| *it == kind).map(|(span, _)| span).collect() };
    let (clocks, sets) = (of_kind(Instability::Clock), of_kind(Instability::SetOrder));
    let mut found = Vec::new();
    blame(&clocks, &|varied| differing(options, trees, varied), &mut found);
    let by_clock = found.len();
    // The real clock moves between any two renders, so a file that shows it differs whatever else is changed.
    let ticking: Vec<_> = found.iter().map(|(_, path, _)| Arc::clone(path)).collect();
    let without_ticking = |varied: &[&Span]| {
        differing(options, trees, varied).into_iter().filter(|(path, _)| !ticking.contains(path)).collect()
    };
    blame(&sets, &without_ticking, &mut found);

    let finding = |(at, (span, path, hosts)): (usize, (&Span, Arc<str>, _))| {
        let (rule, what, help) = match at < by_clock {
            true => (
                Rule::Clock,
                "the time of the run".into(),
                "leave the time out, so that the file changes only with its settings",
            ),
            false => (
                Rule::UnstableOrder,
                format!(
                    "the order that `{}` gives",
                    span.text()
                        .rsplit('|')
                        .next()
                        .unwrap_or_default()
                        .trim()
                        .split('(')
                        .next()
                        .unwrap_or_default()
                ),
                "add `| sort` after it",
            ),
        };
        let finding = rule
            .finding(format!("{path} depends on {what}, so Ansible changes it on every run"))
            .at(span)
            .help(help);
        (path, Diagnostic { hosts, ..finding })
    };
    found.into_iter().enumerate().map(finding).collect()
}

/// Halves the suspects until each path that differs has its own. Harmless ones cost one render together.
fn blame<'a>(
    suspects: &[&'a Span],
    differing: &dyn Fn(&[&Span]) -> Differing,
    found: &mut Vec<(&'a Span, Arc<str>, Vec<Arc<str>>)>,
) {
    let paths = if suspects.is_empty() { Differing::new() } else { differing(suspects) };
    match suspects {
        _ if paths.is_empty() => {}
        [only] => found.extend(paths.into_iter().map(|(path, hosts)| (*only, path, hosts))),
        _ => {
            let (first, second) = suspects.split_at(suspects.len() / 2);
            [first, second].into_iter().for_each(|half| blame(half, differing, found));
        }
    }
}

/// A render that fails with the changed values says nothing of its files.
fn differing(options: &Options, trees: &[Tree], varied: &[&Span]) -> Differing {
    let observer =
        Observer { variation: varied.iter().map(|span| place(span)).collect(), ..Observer::default() };
    let options = Options { observer: Some(Arc::new(observer)), progress: None, ..options.clone() };
    let mut paths = Differing::new();
    let Ok(run) = Project::load(&options).and_then(|project| project.render()) else { return paths };
    let bytes = |entry: &Entry| entry.content.as_ref().or(entry.draft.as_ref())?.bytes().ok();
    for (tree, again) in trees.iter().zip(&run.rendered.hosts) {
        for (path, entry) in tree.entries().iter().filter(|(path, _)| !path.starts_with("/tmp/")) {
            if again.entries().get(path).is_some_and(|other| bytes(other) != bytes(entry)) {
                paths.entry(path.clone()).or_default().push(tree.host().clone());
            }
        }
    }
    paths
}
