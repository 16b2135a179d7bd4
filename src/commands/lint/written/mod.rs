//! Faults that show in the code as it is written, whether or not a host reaches it.

mod arguments;
mod commands;
mod handlers;
pub mod names;
mod optional_keys;
mod results;
mod sources;

use std::sync::Arc;

use super::finding::Finding;
use super::reading::snippet::Snippet;
use crate::commands::lint::reading::Source;
use crate::diagnostic::{Code, Rule};
use crate::jinja::library;
use crate::value::Error;

pub fn check(source: &Source) -> Vec<Finding> {
    let is_sure = |error: &&Error| !error.is_final();
    // A role may keep other YAML among its tasks, so a file counts only if something includes it.
    let of_files = source
        .written
        .faults
        .iter()
        .filter(|(unit, _)| source.graph.is_led_to(unit) || source.written.plays.contains(unit));
    let of_files =
        of_files.map(|(_, error)| error).filter(is_sure).filter_map(|error| match error.diagnostic().code {
            Code::MissingFile => Some(Finding::of_error(Rule::MissingSource, error.diagnostic()).anywhere()),
            Code::Vault | Code::NotVariables => None,
            _ => Some(Finding::of_error(Rule::BrokenTask, error.diagnostic())),
        });
    let of_templates = source
        .faults
        .iter()
        .filter(is_sure)
        .map(|it| Finding::of_error(Rule::BrokenTemplate, it.diagnostic()));
    let by_rule = [
        tests_as_filters,
        arguments::check,
        handlers::check,
        sources::check,
        results::check,
        names::check,
        optional_keys::check,
        commands::check,
    ];
    of_files.chain(of_templates).chain(by_rule.into_iter().flat_map(|check| check(source))).collect()
}

/// `result | changed`, which Ansible 2.9 dropped. Any other filter that we lack may be a collection's.
fn tests_as_filters(source: &Source) -> Vec<Finding> {
    let unknown = source
        .snippets()
        .flat_map(|snippet| snippet.unknown_filters.iter().map(move |(name, range)| (snippet, name, range)));
    let finding = |(snippet, name, range): (&Snippet, &Arc<str>, _)| {
        let finding = Rule::BrokenTemplate
            .finding(format!("`{name}` is a test, and no filter"))
            .at(&snippet.span(range));
        Finding::new(finding.help(format!("write `is {name}`"))).anywhere()
    };
    unknown
        .filter(|(_, name, _)| library::test(name).is_some() && !source.texts.python_names(name))
        .map(finding)
        .collect()
}
