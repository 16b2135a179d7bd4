//! Two lines of a template that a rendered file has as one.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::diagnostic::source::Span;
use crate::diagnostic::{Diagnostic, Rule};
use crate::hostfs::tree::{Entry, Tree};
use crate::jinja::observer::{Join, file_key};

/// A join matters only if it reaches a file. Each finding comes after the path that it is about.
pub fn check(trees: &[Tree], span: &Span, join: &Join) -> Vec<(Arc<str>, Diagnostic)> {
    let template = file_key(&join.template);
    // Hosts share a template's result, so the join was seen once for them all. Its end is the same on each.
    let around = join.printed.split_whitespace().next_back().unwrap_or_default();
    let holds_join = |entry: &Entry| {
        let is_from_it = entry.template.as_ref().is_some_and(|it| file_key(it) == template);
        let wanted = if is_from_it { around } else { &join.printed };
        let bytes = entry.text_for_review().and_then(|it| it.bytes().ok());
        bytes.is_some_and(|bytes| memchr::memmem::find(&bytes, wanted.as_bytes()).is_some())
    };
    let mut hosts_of = BTreeMap::<_, Vec<_>>::new();
    for tree in trees {
        let paths = tree.entries().iter().filter(|(_, entry)| holds_join(entry));
        paths.for_each(|(path, _)| hosts_of.entry(path.clone()).or_default().push(tree.host().clone()));
    }
    let second =
        join.word.as_ref().map_or_else(|| "the next line".into(), |word| format!("the line of `{word}`"));
    let finding = |(path, hosts): (Arc<str>, _)| {
        let finding = Rule::JoinedLines
            .finding(format!("{path}: the newline after this tag is dropped, so {second} joins this one"));
        let finding = finding
            .at(span)
            .help("end the tag with `+%}` to keep the newline, or with `-%}` if the join is meant");
        (path, Diagnostic { hosts, ..finding })
    };
    hosts_of.into_iter().map(finding).collect()
}
