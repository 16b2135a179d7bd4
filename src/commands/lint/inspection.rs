//! The rules that judge one render.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use parking_lot::Mutex;
use rayon::prelude::*;

use super::finding::Finding;
use super::rendered::{self, Checked};
use super::{calls, definitions, false_strings, faults, joined_lines, modes, revisions, written};
use crate::commands::lint::explore::rendering::Rendering;
use crate::commands::lint::reading::Source;
use crate::hostfs::tree::Tree;
use crate::jinja::observer::place;
use crate::secrets::Secrets;
use crate::value::Result;

/// What all renders of one project have in common.
pub struct Inspector<'a> {
    pub source: &'a Source<'a>,
    checked: Checked,
    /// Whether the project tells its user to supply each variable that was found missing.
    expected: Mutex<BTreeMap<String, bool>>,
    /// Values such as `(required)` and `<your domain>`, which the user is to replace.
    placeholders: BTreeSet<&'a str>,
}

impl<'a> Inspector<'a> {
    pub fn new(source: &'a Source<'a>) -> Self {
        let is_placeholder = |text: &&str| {
            let inside =
                [('(', ')'), ('<', '>')].iter().find_map(|it| text.strip_prefix(it.0)?.strip_suffix(it.1));
            inside.is_some_and(|it| {
                it.len() > 2 && it.chars().all(|it| it.is_alphabetic() || " _-.".contains(it))
            })
        };
        let values = source.variables.by_name.values().flatten().filter_map(|it| it.node.as_str());
        let placeholders = values.filter(is_placeholder).collect();
        Self { source, checked: Checked::default(), expected: Mutex::default(), placeholders }
    }

    /// Call it on the threads of the rendering's project.
    pub fn findings(&self, Rendering { run, seen, project }: &Rendering) -> Result<Vec<Finding>> {
        let names: BTreeSet<_> =
            seen.faults.iter().filter_map(|it| faults::undefined_name(&it.error)).collect();
        let mut findings = faults::findings(&seen.faults, self.source, &self.expected_among(&names));
        findings.extend(calls::check(&seen.calls, &self.checked));
        // The hosts of one task run side by side.
        findings.iter_mut().for_each(|it| it.diagnostic.hosts.sort());
        findings
            .sort_by_cached_key(|it| (it.diagnostic.span.as_ref().map(place), it.diagnostic.message.clone()));
        let trees = &run.rendered.hosts;
        findings.extend(
            false_strings::check(&definitions(&run.var_store), &run.var_store).into_iter().map(Finding::new),
        );
        findings.extend(rendered::check(
            trees,
            &self.checked,
            calls::may_install(&seen.calls),
            run.var_store.loader(),
        )?);
        let of_host = |tree: &Tree| -> Result<Vec<_>> {
            let on_host = |(path, it): (Arc<str>, crate::diagnostic::Diagnostic)| {
                Finding::about_path((path, it.on_host(tree.host())))
            };
            Ok(modes::check(tree).into_iter().chain(revisions::check(tree)?).map(on_host).collect())
        };
        findings.extend(trees.par_iter().map(of_host).collect::<Result<Vec<_>>>()?.into_iter().flatten());
        let mut joins = Vec::from_iter(&seen.joins);
        joins.sort_by_key(|(span, _)| place(span));
        findings.extend(
            joins
                .into_iter()
                .flat_map(|(span, join)| joined_lines::check(trees, span, join))
                .map(Finding::about_path),
        );
        findings.retain(|finding| {
            !finding.line.iter().any(|line| self.placeholders.iter().any(|it| line.surroundings.contains(it)))
        });
        // The report hides only the secrets of the first render.
        findings.iter_mut().for_each(|it| hide(it, project.var_store().loader().secrets()));
        Ok(findings)
    }

    fn expected_among(&self, names: &BTreeSet<&str>) -> BTreeSet<String> {
        let mut known = self.expected.lock();
        let new: BTreeSet<_> = names.iter().copied().filter(|it| !known.contains_key(*it)).collect();
        let told = written::names::expected(self.source, &new);
        known.extend(new.iter().map(|it| (it.to_string(), told.contains(it))));
        names.iter().filter(|it| known[**it]).map(|it| it.to_string()).collect()
    }
}

fn hide(finding: &mut Finding, secrets: &Secrets) {
    let crate::diagnostic::Diagnostic { message, notes, help, .. } = &mut finding.diagnostic;
    for text in [message, &mut finding.cause.subject].into_iter().chain(notes).chain(help) {
        *text = secrets.hide(text).into_owned();
    }
}
