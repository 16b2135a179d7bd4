//! A finding, and what makes two of them the same.

use std::sync::Arc;

use indexmap::{IndexMap, IndexSet};

use crate::diagnostic::source::Span;
use crate::diagnostic::{Code, Diagnostic, Rule, Severity};
use crate::input::files;
use crate::jinja::observer::{Place, place};

/// How many further places or paths a finding names.
const NAMED: usize = 3;

#[derive(Clone)]
pub struct Finding {
    pub diagnostic: Diagnostic,
    pub cause: Cause,
    /// The path on the host that it is about.
    pub path: Option<Arc<str>>,
    pub task: Option<Span>,
    pub line: Option<RenderedLine>,
    /// The words to add to the command line to meet it, if the project as it is does not.
    pub reproduce: Vec<String>,
}

/// What to mend. It is the same on every host, in every file that it reaches, and under all settings.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Cause {
    pub code: Code,
    pub place: Option<Place>,
    /// Tells the faults of one place apart. It holds no line number.
    pub subject: String,
}

#[derive(Clone)]
pub struct RenderedLine {
    pub number: usize,
    /// With the lines beside it. It is never shown, since it may hold a secret.
    pub surroundings: String,
}

impl Finding {
    pub fn new(diagnostic: Diagnostic) -> Self {
        let cause = Cause {
            code: diagnostic.code,
            place: diagnostic.span.as_ref().map(place),
            subject: diagnostic.message.clone(),
        };
        Self { diagnostic, cause, path: None, task: None, line: None, reproduce: Vec::new() }
    }

    /// What would fail a render, as a finding of `rule`.
    pub fn of_error(rule: Rule, error: &Diagnostic) -> Self {
        Self::new(Diagnostic { severity: Severity::Warning, code: Code::Lint(rule), ..error.clone() })
    }

    /// One for each place in the project, whatever paths it reaches.
    pub fn about_path((path, diagnostic): (Arc<str>, Diagnostic)) -> Self {
        Self { path: Some(path), ..Self::new(diagnostic).about("") }
    }

    pub fn about(mut self, subject: impl Into<String>) -> Self {
        self.cause.subject = subject.into();
        self
    }

    /// For a cause that is a name, wherever that is used.
    pub fn anywhere(mut self) -> Self {
        self.cause.place = None;
        self
    }

    /// With how to meet it.
    pub fn shown(&self) -> Diagnostic {
        let words = self.reproduce.iter().map(|it| {
            if it.starts_with('{') { format!("'{}'", it.replace('\'', r"'\''")) } else { it.clone() }
        });
        let note = (!self.reproduce.is_empty())
            .then(|| format!("to meet it, add: {}", words.collect::<Vec<_>>().join(" ")));
        note.into_iter().fold(self.diagnostic.clone(), Diagnostic::note)
    }

    pub fn in_task(self, task: &Span) -> Self {
        Self { task: Some(task.clone()), ..self }
    }
}

/// The first of each cause, with the hosts, paths and places of the others.
pub fn merged(findings: impl IntoIterator<Item = Finding>) -> Vec<Finding> {
    // Links may give one role several paths.
    let real = |(path, at): Place| (files::real_path(&path).unwrap_or(path), at);
    let mut by_cause = IndexMap::<_, Vec<_>>::new();
    for finding in findings {
        let cause = Cause { place: finding.cause.place.clone().map(real), ..finding.cause.clone() };
        by_cause.entry(cause).or_default().push(finding);
    }
    let merge = |all: Vec<Finding>| {
        let mut first = all[0].clone();
        let hosts: IndexSet<_> = all.iter().flat_map(|it| &it.diagnostic.hosts).cloned().collect();
        let paths: IndexSet<_> = all.iter().filter_map(|it| it.path.as_deref()).collect();
        let spans =
            all.iter().filter_map(|it| it.diagnostic.span.as_ref()).filter(|_| first.cause.place.is_none());
        let mut places = IndexMap::new();
        spans.for_each(|it| _ = places.entry(real(place(it))).or_insert(it));
        let paths = paths.iter().skip(1).map(|it| it.to_string());
        let others: Vec<_> = paths.chain(places.values().skip(1).map(|it| it.to_string())).collect();
        let more =
            if others.len() > NAMED { format!(" and {} more", others.len() - NAMED) } else { String::new() };
        first.diagnostic.hosts = hosts.into_iter().collect();
        first.diagnostic.notes.extend(
            (!others.is_empty())
                .then(|| format!("also in {}{more}", others[..others.len().min(NAMED)].join(", "))),
        );
        first
    };
    by_cause.into_values().map(merge).collect()
}
