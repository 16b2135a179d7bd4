//! From a fault in a rendered text to the line of the project that wrote it.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::{Fault, Rule};
use crate::commands::line_origins::SourceMaps;
use crate::commands::lint::finding::{Finding, RenderedLine};
use crate::diagnostic::Diagnostic;
use crate::diagnostic::source::Span;
use crate::hostfs::store::Content;
use crate::hostfs::tree::Tree;
use crate::input::loader::Loader;
use crate::jinja::observer::file_key;
use crate::project::Options;
use crate::secrets::mask;
use crate::value::Result;

/// A rendered line is quoted up to this length.
const QUOTED_BYTES: usize = 140;

impl Fault {
    /// It points at the task, until [`trace_lines`] finds the template's line.
    pub(super) fn in_file(
        &self,
        tree: &Tree,
        path: &str,
        hosts: Vec<Arc<str>>,
        loader: &Loader,
    ) -> Result<Finding> {
        let entry = &tree.entries()[path];
        let text =
            entry.text_for_review().map(Content::as_draft).transpose()?.unwrap_or_default().to_string();
        let line = self.rendered_line(&text);
        let origins =
            if entry.draft.is_none() { SourceMaps::default().origins(tree, path)? } else { Vec::new() };
        let task =
            line.as_ref().and_then(|it| origins.get(it.number - 1)?.span()).unwrap_or(&entry.task.span);
        let mut diagnostic = self.rule.finding(format!("{path}: {}", self.message)).at(task);
        if let Some((number, line)) =
            line.as_ref().and_then(|it| Some((it.number, text.lines().nth(it.number - 1)?)))
        {
            let shown = mask::line(loader.secrets(), line);
            let end = shown.floor_char_boundary(QUOTED_BYTES);
            let more = if end < shown.len() { "..." } else { "" };
            diagnostic = diagnostic.note(format!("line {number} is rendered as: {}{more}", &shown[..end]));
        }
        let is_edit = tree.journal().revisions.iter().any(|it| it.task.span == *task && it.edit.is_some());
        let mut finding =
            Finding::about_path((path.into(), Diagnostic { hosts, ..diagnostic.help(&self.help) }))
                .in_task(task);
        match entry.template.as_ref().filter(|_| !is_edit && line.is_some()) {
            Some(template) => {
                (finding.cause.place, finding.cause.subject) = (Some((file_key(template), 0)), self.subject())
            }
            // One task may copy many files.
            None if line.is_some() && !is_edit => {
                finding.cause.subject = format!("{path}: {}", self.subject())
            }
            None => finding.cause.subject = self.subject(),
        }
        Ok(Finding { line, ..finding })
    }

    /// `what` names the argument that `text` is.
    pub fn in_argument(&self, what: &str, text: &str, task: &Span) -> Finding {
        let line = self.rendered_line(text);
        let place = line
            .as_ref()
            .filter(|_| text.trim_end().contains('\n'))
            .map(|it| format!(", line {}", it.number))
            .unwrap_or_default();
        let diagnostic =
            self.rule.finding(format!("{what}{place}: {}", self.message)).at(task).help(&self.help);
        Finding { line, ..Finding::new(diagnostic).about(self.subject()) }
    }

    /// A parser's message holds a position, and a text has one at most.
    fn subject(&self) -> String {
        if self.rule == Rule::InvalidSyntax { "it does not parse".into() } else { self.message.clone() }
    }

    fn rendered_line(&self, text: &str) -> Option<RenderedLine> {
        // A parser that meets the end too early names the line after the last.
        let number = Some(self.line?.min(text.lines().count())).filter(|it| *it > 0)?;
        Some(RenderedLine {
            number,
            surroundings: text.lines().skip(number.saturating_sub(2)).take(3).collect(),
        })
    }
}

/// Points each finding in a template's output at the template's line. It takes one more render.
pub fn trace_lines(findings: &mut [Finding], options: &Options) {
    let wanted = |it: &Finding| {
        let (template, _) = it
            .cause
            .place
            .as_ref()
            .filter(|(_, offset)| *offset == 0 && it.line.is_some() && it.path.is_some())?;
        Some((it.diagnostic.hosts.first()?.clone(), template.clone()))
    };
    let mapped: BTreeSet<_> = findings.iter().filter_map(wanted).collect();
    let Some(Ok((maps, run))) = (!mapped.is_empty()).then(|| SourceMaps::traced(options, mapped)) else {
        return;
    };
    let origin = |finding: &Finding| {
        let ((host, _), path) = (wanted(finding)?, finding.path.as_deref()?);
        let tree = run.rendered.hosts.iter().find(|it| *it.host() == host)?;
        tree.entries().get(path).filter(|it| it.draft.is_none())?;
        maps.origins(tree, path).ok()?.get(finding.line.as_ref()?.number - 1)?.span().cloned()
    };
    for finding in findings {
        finding.diagnostic.span = origin(finding).or(finding.diagnostic.span.take());
    }
}
