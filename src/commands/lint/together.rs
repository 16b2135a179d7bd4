//! Joins what the searches of a project's playbooks gave. They share roles and an inventory, and so findings.

use std::collections::{BTreeSet, HashSet};
use std::sync::Arc;

use indexmap::IndexSet;

use super::accepted::Accepted;
use super::explore::Explored;
use super::{Finding, Searched, finding, groups};
use crate::diagnostic::{Code, Diagnostic, Diagnostics, Rule};
use crate::input::loader::Loader;
use crate::project::Failure;

#[derive(Default)]
pub struct Lint {
    pub findings: Vec<Finding>,
    /// Findings of the rules that were allowed.
    pub allowed: usize,
    pub accepted: usize,
    /// Accepted findings that were not met.
    pub accepted_in_vain: usize,
    pub groups: groups::Tried,
    pub explored: Explored,
    pub suspects_left: usize,
    /// The host and path of each file that only a live host could decide.
    pub undecided: BTreeSet<(Arc<str>, Arc<str>)>,
    pub warnings: Vec<Diagnostic>,
    /// It knows the secrets of all.
    pub loader: Arc<Loader>,
}

impl Lint {
    /// Fails if a playbook does not render, and then adds the findings to the errors. With `accepts`, today's
    /// findings become the accepted ones.
    pub fn of(
        results: Vec<Result<Searched, Failure>>,
        mut accepted: Accepted,
        accepts: bool,
    ) -> Result<Self, Failure> {
        let (mut lint, mut all, mut said) = (Self::default(), Vec::new(), Diagnostics::default());
        let (mut has_failed, mut io) = (false, false);
        for result in results {
            match result {
                Ok(mut searched) => {
                    has_failed |= searched.has_failed;
                    lint.loader.secrets().add_all(searched.loader.secrets());
                    said.extend(std::mem::take(&mut searched.warnings));
                    all.push(searched);
                }
                Err(failure) => {
                    (has_failed, io) = (true, io || failure.io);
                    failure.loader.iter().for_each(|it| lint.loader.secrets().add_all(it.secrets()));
                    said.extend(failure.diagnostics);
                }
            }
        }
        let mut findings = undisputed(&all, accepted.is_whole);
        // The one that needs no other setting stands for its cause.
        findings.sort_by_key(|it| !it.reproduce.is_empty());
        let (mut findings, secrets) = (finding::merged(findings), lint.loader.secrets());
        if accepts && !has_failed {
            accepted.write(&findings, secrets)?;
        }
        let count = findings.len();
        lint.accepted_in_vain = accepted.remove_from(&mut findings, secrets);
        let is_same = |finding: &Finding, other: &Diagnostic| {
            finding.diagnostic.span.is_some() && finding.diagnostic.span == other.span
        };
        let mut said = said.into_vec();
        if has_failed {
            findings.retain(|finding| !said.iter().any(|error| is_same(finding, error)));
            said.splice(0..0, findings.iter().map(Finding::shown));
            return Err(Failure { diagnostics: said, io, loader: Some(lint.loader) });
        }
        // Each of these has been judged, and is a finding if it is the project's fault.
        let is_judged = |it: &Diagnostic| {
            matches!(it.code, Code::UndefinedVariable | Code::MissingHandler | Code::Evaluation)
        };
        let is_found =
            |it: &Diagnostic| all.iter().flat_map(|it| &it.findings).any(|found| is_same(found, it));
        said.retain(|warning| !is_judged(warning) && !is_found(warning));
        lint.allowed = finding::merged(all.iter().flat_map(|it| &it.allowed).cloned()).len();
        all.into_iter().for_each(|it| lint.add_extent(it));
        Ok(Self { accepted: count - findings.len(), findings, warnings: said, ..lint })
    }

    fn add_extent(&mut self, Searched { groups, explored, suspects_left, undecided, .. }: Searched) {
        fn unite<T: Eq + std::hash::Hash>(all: &mut Vec<T>, more: Vec<T>) {
            *all = all.drain(..).chain(more).collect::<IndexSet<_>>().into_iter().collect();
        }
        unite(&mut self.groups.groups, groups.groups);
        unite(&mut self.groups.aliases_left_out, groups.aliases_left_out);
        unite(&mut self.explored.untried, explored.untried);
        let stopped: HashSet<_> = self.groups.cut_short.iter().map(|(group, _)| group.clone()).collect();
        self.groups.cut_short.extend(groups.cut_short.into_iter().filter(|it| !stopped.contains(&it.0)));
        self.explored.renders += explored.renders;
        self.explored.tried += explored.tried;
        self.suspects_left += suspects_left;
        self.undecided.extend(undecided.into_iter().map(|it| (it.host, it.path)));
    }
}

/// A setting that is of no use to one playbook may be there for another, or for a role that is not installed.
fn undisputed(all: &[Searched], is_whole: bool) -> Vec<Finding> {
    let stands = |finding: &&Finding| match finding.cause.code {
        Code::Lint(Rule::NeverWins) => {
            let mut readers = all.iter().filter(|it| it.reads.iter().any(|it| **it == finding.cause.subject));
            is_whole && readers.all(|other| other.findings.iter().any(|it| it.cause == finding.cause))
        }
        Code::Lint(Rule::MisspeltVariable) => !all.iter().any(|it| it.has_missing_roles),
        _ => true,
    };
    all.iter().flat_map(|it| &it.findings).filter(stands).cloned().collect()
}
