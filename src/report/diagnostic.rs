//! A diagnostic as text with its source lines, as JSON, and as a GitHub annotation.

use std::ops::Range;

use annotate_snippets::{AnnotationKind, Element, Level, Origin, Renderer, Snippet};
use serde_json::{Value as Json, json};

use super::github::Annotation;

use super::markdown::Fold;
use super::style::{self, Page};
use crate::diagnostic::source::Span;
use crate::diagnostic::{Code, Diagnostic, Severity};
use crate::input::files;
use crate::secrets::Secrets;
use crate::secrets::mask;

/// More warnings of one kind would bury the result.
const MOST_ALIKE: usize = 10;

pub fn write_all(page: &mut Page, diagnostics: &[Diagnostic], secrets: &Secrets) {
    let mut counts = indexmap::IndexMap::<_, usize>::new();
    let is_shown = |each: &&Diagnostic| {
        each.severity == Severity::Error || matches!(each.code, Code::Lint(_)) || {
            let count = counts.entry(each.code).or_default();
            *count += 1;
            *count <= MOST_ALIKE
        }
    };
    diagnostics.iter().filter(is_shown).for_each(|each| write(page, each, secrets));
    for (code, count) in counts.into_iter().filter(|(_, count)| *count > MOST_ALIKE) {
        let more = style::count(count - MOST_ALIKE, &format!("more `{}` warning", code.name()));
        page.line(format_args!("{more}, which `--format json` lists\n"));
    }
}

pub fn write(page: &mut Page, diagnostic: &Diagnostic, secrets: &Secrets) {
    let shown = |text: &str| style::printable(&secrets.hide(text)).into_owned();
    let level = match diagnostic.severity {
        Severity::Error => Level::ERROR,
        Severity::Warning => Level::WARNING,
    };
    let mut elements = Vec::new();
    if let Some(span) = &diagnostic.span {
        elements.extend(place(span, None, secrets));
    }
    for (span, label) in &diagnostic.related {
        elements.extend(place(span, Some(shown(label)), secrets));
    }
    if !diagnostic.hosts.is_empty() {
        let hosts = style::printable(&style::hosts(&diagnostic.hosts)).into_owned();
        elements.push(Level::NOTE.with_name("on").message(hosts).into());
    }
    elements.extend(diagnostic.notes.iter().map(|note| Level::NOTE.message(shown(note)).into()));
    elements.extend(diagnostic.help.iter().map(|help| Level::HELP.message(shown(help)).into()));

    let report =
        [level.primary_title(shown(&diagnostic.message)).id(diagnostic.code.name()).elements(elements)];
    let renderer = if page.has_color() { Renderer::styled() } else { Renderer::plain() };
    page.append(&renderer.term_width(LINE_WIDTH).render(&report));
    page.append("\n\n");
}

pub fn fold(diagnostic: &Diagnostic, secrets: &Secrets) -> Fold {
    let mut page = Page::new(false);
    write(&mut page, diagnostic, secrets);
    let body = page.into_text();
    let title = body.lines().next().unwrap_or_default().into();
    Fold { title, language: "text", body, is_urgent: diagnostic.severity == Severity::Error }
}

/// Longer source lines are cut around the fault.
const LINE_WIDTH: usize = 180;

/// `label` is given for a related place, and not for the fault's own.
fn place(span: &Span, label: Option<String>, secrets: &Secrets) -> Vec<Element<'static>> {
    let path = span.file().path().display().to_string();
    let origin = Origin::path(path.clone()).line(span.line()).char_column(span.column());
    let Some(Quote { line, marked, moved }) = Quote::of(span, secrets) else {
        return std::iter::once(origin.into())
            .chain(label.map(|it| Level::NOTE.message(it).into()))
            .collect();
    };
    let kind = if label.is_some() { AnnotationKind::Context } else { AnnotationKind::Primary };
    let snippet = Snippet::source(line).line_start(span.line()).annotation(kind.span(marked).label(label));
    // A snippet works out its own column, which is wrong once a secret before it is hidden.
    if moved { vec![origin.into(), snippet.into()] } else { vec![snippet.path(path).into()] }
}

/// The first line of a span, with its secrets hidden.
struct Quote {
    line: String,
    marked: Range<usize>,
    moved: bool,
}

impl Quote {
    fn of(span: &Span, secrets: &Secrets) -> Option<Self> {
        let (text, range) = (span.file().text(), span.range());
        let start = text[..range.start].rfind('\n').map_or(0, |at| at + 1);
        let raw = text[start..].lines().next().filter(|line| !line.trim().is_empty())?;
        if span.file().is_secret() || is_in_secret_block(&text[..start], raw) {
            return None;
        }
        let line = mask::line(secrets, raw);
        let same_start = raw.bytes().zip(line.bytes()).take_while(|(old, new)| old == new).count();
        let from_end = raw.bytes().rev().zip(line.bytes().rev());
        let same_end = from_end.take_while(|(old, new)| old == new).count().min(line.len() - same_start);
        let follow = |offset: usize, inside_secret: usize| {
            let offset = (offset - start).min(raw.len());
            line.floor_char_boundary(match raw.len() - offset {
                _ if offset <= same_start => offset,
                rest if rest <= same_end => line.len() - rest,
                _ => inside_secret,
            })
        };
        let marked = follow(range.start, same_start)..follow(range.end, line.len() - same_end);
        Some(Self { moved: marked.start != range.start - start, marked, line })
    }
}

fn is_in_secret_block(before: &str, line: &str) -> bool {
    let indent = |line: &str| line.len() - line.trim_start().len();
    let mut parents =
        before.lines().rev().filter(|each| !each.trim().is_empty() && indent(each) < indent(line));
    indent(line) > 0 && parents.next().is_some_and(mask::opens_secret_block)
}

fn severity_name(severity: Severity) -> &'static str {
    match severity {
        Severity::Error => "error",
        Severity::Warning => "warning",
    }
}

pub fn location(span: &Span) -> Json {
    json!({"file": span.file().path().display().to_string(), "line": span.line(), "column": span.column()})
}

pub fn json(diagnostic: &Diagnostic, secrets: &Secrets) -> Json {
    let all = |texts: &[String]| texts.iter().map(|text| secrets.hide(text).into_owned()).collect::<Vec<_>>();
    let related =
        |(span, label): &(Span, String)| json!({"location": location(span), "message": secrets.hide(label)});
    json!({
        "severity": severity_name(diagnostic.severity),
        "code": diagnostic.code.name(),
        "message": secrets.hide(&diagnostic.message),
        "location": diagnostic.span.as_ref().map(location),
        "source": diagnostic.span.as_ref().and_then(|span| Quote::of(span, secrets)).map(|quote| quote.line),
        "related": diagnostic.related.iter().map(related).collect::<Vec<_>>(),
        "hosts": diagnostic.hosts.iter().map(|host| &**host).collect::<Vec<_>>(),
        "notes": all(&diagnostic.notes),
        "help": all(&diagnostic.help),
    })
}

/// It is placed on the first of its lines that is in the user's own files.
pub fn annotation(diagnostic: &Diagnostic, secrets: &Secrets) -> Annotation {
    let mut places = diagnostic.span.iter().chain(diagnostic.related.iter().map(|(span, _)| span));
    let mut lines = vec![diagnostic.message.clone()];
    lines.extend((!diagnostic.hosts.is_empty()).then(|| format!("on {}", style::hosts(&diagnostic.hosts))));
    lines.extend(diagnostic.notes.iter().map(|note| format!("note: {note}")));
    lines.extend(diagnostic.help.iter().map(|help| format!("help: {help}")));
    Annotation {
        level: severity_name(diagnostic.severity),
        title: diagnostic.code.name().to_owned(),
        message: secrets.hide(&lines.join("\n")).into_owned(),
        place: places.find(|span| is_users(span)).map(Into::into),
    }
}

/// Not in a built-in file, nor in a pseudo-file such as `<command line>`.
pub fn is_users(span: &Span) -> bool {
    let path = span.file().path();
    !path.starts_with(files::BUILTIN) && path.is_file()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::diagnostic::Code;
    use crate::diagnostic::source::SourceFile;

    fn text(diagnostic: &Diagnostic) -> String {
        let mut page = Page::new(false);
        write(&mut page, diagnostic, &Secrets::default());
        page.into_text()
    }

    #[test]
    fn hiding_a_secret_keeps_the_true_column_and_the_marked_text() {
        let line = "n1 proxy=http://me:pw@p zone={{ zoen }}\n";
        let at = line.find("zoen").unwrap();
        let shown = text(
            &Diagnostic::error(Code::Evaluation, "m").at(&SourceFile::new("hosts", line).span(at, at + 4)),
        );
        assert!(shown.contains("hosts:1:33") && !shown.contains(":pw@"), "{shown}");
        let column_of = |part| shown.lines().find_map(|line| line.find(part));
        assert_eq!(column_of("zoen"), column_of("^^^^"));
    }

    #[test]
    fn a_decrypted_file_or_a_key_block_is_located_but_never_quoted() {
        let vault = SourceFile::with_secrecy(
            "vault.yml",
            "a: 1\nword: hunter2\n",
            Some(crate::value::secret::Secrecy::CERTAIN),
        )
        .span(11, 18);
        let block = SourceFile::new("vars.yml", "tls_private_key: |\n  first\n  hunter2\n").span(29, 30);
        for (span, place) in [(vault, "vault.yml:2:7"), (block, "vars.yml:3:3")] {
            let shown = text(&Diagnostic::error(Code::Evaluation, "m").at(&span).related(&span, "here"));
            assert!(shown.contains(place) && !shown.contains("hunter2"), "{shown}");
        }
    }

    #[test]
    fn every_span_of_an_awkward_text_can_be_shown() {
        let file = SourceFile::new("a", "é: 'é'\r\n\n\tpassword: é=\u{1b}é\r\nu: a://é:é@é token=aaa");
        for start in 0..=file.text().len() {
            for end in start..=file.text().len() {
                let span = file.span(start, end);
                let shown = text(&Diagnostic::error(Code::Evaluation, "m").at(&span));
                assert!(shown.contains(&span.to_string()), "{span} is not in\n{shown}");
            }
        }
    }
}
