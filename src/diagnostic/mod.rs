//! What we tell the user about a fault. Data only: `report` turns it into text.

pub mod allowance;
mod code;
pub mod known_fault;
mod lint_rule;
pub mod secrecy;
pub mod source;

use std::sync::Arc;

pub use code::Code;
pub use lint_rule::{RULES, Rule};
use source::Span;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Severity {
    Error,
    Warning,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Diagnostic {
    pub severity: Severity,
    pub code: Code,
    /// It names no host, so that one fault on many hosts is reported once.
    pub message: String,
    pub span: Option<Span>,
    /// Other places that matter, such as the variables a value passed through.
    pub related: Vec<(Span, String)>,
    pub notes: Vec<String>,
    pub help: Vec<String>,
    pub hosts: Vec<Arc<str>>,
    /// The entry of `known-faults` that would let it pass.
    pub waiver: Option<Arc<known_fault::KnownFault>>,
}

impl Diagnostic {
    pub fn error(code: Code, message: impl Into<String>) -> Self {
        Self {
            severity: Severity::Error,
            code,
            message: message.into(),
            span: None,
            related: Vec::new(),
            notes: Vec::new(),
            help: Vec::new(),
            hosts: Vec::new(),
            waiver: None,
        }
    }

    pub fn warning(code: Code, message: impl Into<String>) -> Self {
        Self { severity: Severity::Warning, ..Self::error(code, message) }
    }

    pub fn at(mut self, span: &Span) -> Self {
        self.span = Some(span.clone());
        self
    }

    pub fn related(mut self, span: &Span, label: impl Into<String>) -> Self {
        self.related.push((span.clone(), label.into()));
        self
    }

    pub fn note(mut self, note: impl Into<String>) -> Self {
        self.notes.push(note.into());
        self
    }

    pub fn help(mut self, help: impl Into<String>) -> Self {
        self.help.push(help.into());
        self
    }

    pub fn on_host(mut self, host: &Arc<str>) -> Self {
        self.hosts.push(host.clone());
        self
    }
}

/// Diagnostics in the order they were first seen. Equal ones are merged, keeping all their hosts.
#[derive(Clone, Debug, Default)]
pub struct Diagnostics {
    hosts_of: indexmap::IndexMap<Diagnostic, indexmap::IndexSet<Arc<str>>>,
}

impl Diagnostics {
    pub fn push(&mut self, mut diagnostic: Diagnostic) {
        let hosts = std::mem::take(&mut diagnostic.hosts);
        self.hosts_of.entry(diagnostic).or_default().extend(hosts);
    }

    pub fn has_errors(&self) -> bool {
        self.hosts_of.keys().any(|each| each.severity == Severity::Error)
    }

    pub fn into_vec(self) -> Vec<Diagnostic> {
        let merged = |(diagnostic, hosts): (_, indexmap::IndexSet<_>)| Diagnostic {
            hosts: hosts.into_iter().collect(),
            ..diagnostic
        };
        self.hosts_of.into_iter().map(merged).collect()
    }
}

impl Extend<Diagnostic> for Diagnostics {
    fn extend<I: IntoIterator<Item = Diagnostic>>(&mut self, diagnostics: I) {
        diagnostics.into_iter().for_each(|each| self.push(each));
    }
}

/// The candidate that `name` most likely misspells.
pub fn near_spelling<S: AsRef<str>>(name: &str, candidates: impl IntoIterator<Item = S>) -> Option<S> {
    let allowed = (name.len() / 4).clamp(1, 3);
    let lowered = name.to_lowercase();
    candidates
        .into_iter()
        .filter(|each| each.as_ref() != name && each.as_ref().len().abs_diff(name.len()) <= allowed)
        .map(|each| (strsim::osa_distance(&lowered, &each.as_ref().to_lowercase()), each))
        .filter(|(distance, _)| *distance <= allowed && *distance < name.len())
        .min_by_key(|(distance, _)| *distance)
        .map(|(_, each)| each)
}
