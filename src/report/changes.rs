//! A comparison of two trees: unified diffs, then what restarts.

use std::collections::BTreeMap;
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use serde_json::{Value as Json, json};

use super::github::{Annotation, Place};
use super::markdown::Comment;
use super::style::{self, ADDED, NOTICE, PLACE, Page, REMOVED, STRONG, count};
use super::{Report, diagnostic};
use crate::commands::compare::{Attribute, Change, Comparison, Handler, Line, ListChange, Status, Subject};
use crate::diagnostic::source::Span;
use crate::input::loader::Loader;
use crate::output::review::{DRAFTS_DIR, REVIEW_DIR, TASKS_FILE};
use crate::secrets::Secrets;

/// Changes to one path beyond this many are only counted, unless the format is JSON.
const CHANGES_A_PATH: usize = 20;
/// Unchanged lines are cut to this length.
const CONTEXT_BYTES: usize = 160;

pub(super) const WITHOUT_RUN: &str = "the order of tasks, plays, guards and most keywords, which a tree of 0.2.0 lacks until it is written again";

pub struct Changes<'a> {
    pub comparison: &'a Comparison,
    /// For `check`.
    pub golden: Option<Golden<'a>>,
}

pub struct Golden<'a> {
    pub dir: &'a Path,
    pub updated: bool,
    pub loader: &'a Loader,
}

impl Report for Changes<'_> {
    fn write(&self, page: &mut Page, _: &Secrets) {
        let Comparison { changes, restarts, handlers, differing, differing_tasks, differing_hosts, .. } =
            self.comparison;
        for same_path in changes.chunk_by(is_same_place) {
            for change in same_path.iter().take(CHANGES_A_PATH) {
                page.styled(STRONG, self.title(change));
                write_body(page, change);
                page.line("");
            }
            if let Some(rest @ [first, ..]) = same_path.get(CHANGES_A_PATH..) {
                let more = count(rest.len(), "more change");
                page.styled(NOTICE, format_args!("{}: {more}, which --format json lists\n", first.path));
            }
        }
        for line in self.handlers() {
            page.styled(NOTICE, format_args!("Sets off {line}"));
        }
        let extent =
            amounts([(differing - differing_tasks, "path"), (*differing_tasks, "task")], *differing_hosts);
        let whole = self.compared();
        match &self.golden {
            Some(Golden { dir, .. }) if *differing == 0 => {
                page.styled(ADDED, format_args!("{} is up to date: {whole}", dir.display()));
            }
            Some(Golden { dir, updated: true, .. }) => {
                page.line(format_args!("Updated {}: {extent}", dir.display()))
            }
            Some(Golden { dir, .. }) => {
                page.styled(REMOVED, format_args!("{} differs in {extent}", dir.display()));
                page.line("If that is what you meant, run the same command with --update.");
                page.line(format_args!("Compared {whole}"));
            }
            None if *differing == 0 => page.styled(ADDED, format_args!("No differences: {whole}")),
            None => {
                page.line(format_args!("Differences in {extent}"));
                if restarts.is_empty() && handlers.is_empty() {
                    page.line("No service restarts");
                }
                for (service, hosts) in restarts {
                    page.styled(NOTICE, format_args!("Restarts {service} on {}", style::hosts(hosts)));
                }
            }
        }
        self.write_unreviewed(page);
    }

    fn json(&self, _: &Secrets) -> Json {
        let names = |hosts: &[Arc<str>]| hosts.iter().map(ToString::to_string).collect::<Vec<_>>();
        let change = |change: &Change| {
            let attribute = |it: &Attribute| {
                let [old, new] = [&it.old, &it.new].map(|value| Some(value).filter(|it| !it.is_empty()));
                (it.name.replace(' ', "_"), json!({"old": old, "new": new}))
            };
            let lists = lines(change).filter_map(|line| match line {
                Line::List(list, _) => {
                    Some(json!({"line": list.head, "added": list.added, "removed": list.removed}))
                }
                _ => None,
            });
            let mut diff = Page::new(false);
            write_hunks(&mut diff, change);
            json!({
                "kind": match change.subject {
                    Subject::File => "file",
                    Subject::Draft => "draft",
                    Subject::Task(_) => "task",
                },
                "path": &*change.path,
                "step": change.step,
                "change": format!("{:?}", change.status).to_lowercase(),
                "hosts": names(&change.hosts),
                "attributes": change.attributes.iter().map(attribute).collect::<serde_json::Map<_, _>>(),
                "diff": diff.into_text(),
                "lists": lists.collect::<Vec<_>>(),
                "varies": change.varies,
                "location": self.source(change).as_ref().map(diagnostic::location),
            })
        };
        let restarts = self.comparison.restarts.iter().map(|(service, hosts)| (&**service, names(hosts)));
        let handler = |(it, hosts): &(Handler, Vec<_>)| json!({"name": it.name, "steps": it.actions, "hosts": names(hosts)});
        let mut document = json!({
            "hosts": self.comparison.compared_hosts,
            "files": self.comparison.compared,
            "drafts": self.comparison.compared_drafts,
            "tasks": self.comparison.compared_tasks,
            "unreviewed": names(&self.comparison.unreviewed),
            "differing": self.comparison.differing,
            "changes": self.comparison.changes.iter().map(change).collect::<Vec<_>>(),
            "restarts": restarts.collect::<BTreeMap<_, _>>(),
            "handlers": self.comparison.handlers.iter().map(handler).collect::<Vec<_>>(),
        });
        if let Some(golden) = &self.golden {
            document["updated"] = golden.updated.into();
        }
        document
    }

    fn comment(&self, comment: &mut Comment, _: &Secrets) {
        super::changes_comment::write(self, comment);
    }

    fn annotations(&self, _: &Secrets) -> Vec<Annotation> {
        let annotation = |change: &Change| {
            let mut message = Page::new(false);
            message.line(self.title(change));
            write_body(&mut message, change);
            let in_golden = || {
                let file = self.golden.as_ref()?.dir.join(stored_at(change));
                let first = change.hunks.first().filter(|_| !is_task(change));
                let context = first
                    .map_or(0, |it| it.lines.iter().take_while(|it| matches!(it, Line::Context(_))).count());
                Some(Place { file, line: first.map_or(0, |hunk| hunk.old.start) + context + 1, column: 1 })
            };
            let source = self.source(change).filter(diagnostic::is_users);
            Annotation {
                level: if self.golden.as_ref().is_some_and(|it| it.updated) { "notice" } else { "error" },
                title: format!("{} differs", change.path),
                message: message.into_text().trim_end().to_owned(),
                place: source.as_ref().map(Place::from).or_else(in_golden),
            }
        };
        let by_path = self.comparison.changes.chunk_by(is_same_place);
        by_path.flat_map(|changes| changes.iter().take(CHANGES_A_PATH)).map(annotation).collect()
    }
}

impl Changes<'_> {
    /// "3 files and 1 task on 2 hosts".
    pub(super) fn compared(&self) -> String {
        let Comparison { compared, compared_drafts, compared_tasks, compared_hosts, .. } = *self.comparison;
        amounts([(compared, "file"), (compared_drafts, "draft"), (compared_tasks, "task")], compared_hosts)
    }

    pub(super) fn title(&self, change: &Change) -> String {
        format!("{} on {}", self.heading(change), style::hosts(&change.hosts))
    }

    pub(super) fn heading(&self, change: &Change) -> String {
        let is_gate = self.golden.as_ref().is_some_and(|golden| !golden.updated);
        let status = match (change.status, is_gate && !is_task(change)) {
            (Status::Changed, _) => "changed",
            (Status::Added, false) => "added",
            (Status::Moved, _) => "moved",
            // The host keeps such a file, unless a task or a deploy removes it.
            (Status::Removed, false) if !is_task(change) && !change.is_deleted => "no longer managed:",
            (Status::Removed, false) => "removed",
            (Status::Added, true) => "missing",
            (Status::Removed, true) => "stray",
        };
        let subject = match change.subject {
            Subject::File => "",
            Subject::Draft => "draft of ",
            Subject::Task(_) => "task ",
        };
        let subject = change.step.clone().unwrap_or_else(|| format!("{subject}{}", change.path));
        format!("{status} {subject}")
    }

    /// A line for each handler that the changes would set off.
    pub(super) fn handlers(&self) -> Vec<String> {
        let line = |(handler, hosts): &(Handler, Vec<_>)| {
            format!("\"{}\" ({}) on {}", handler.name, handler.actions.join("; "), style::hosts(hosts))
        };
        self.comparison.handlers.iter().map(line).collect()
    }

    fn write_unreviewed(&self, page: &mut Page) {
        if self.comparison.lacks_run && !self.golden.as_ref().is_some_and(|it| it.updated) {
            page.styled(NOTICE, format_args!("Not compared: {WITHOUT_RUN}"));
        }
        if self.comparison.unreviewed.is_empty() {
            return;
        }
        let hosts = count(self.comparison.unreviewed.len(), "host");
        let note = match &self.golden {
            Some(Golden { updated: true, dir, .. }) => {
                format!("Added {REVIEW_DIR}/ for {hosts} to {}", dir.display())
            }
            Some(Golden { dir, .. }) => format!(
                "Not compared: drafts and tasks, since {} has no {REVIEW_DIR}/ for {hosts}; --update adds it",
                dir.display()
            ),
            None => {
                format!("Not compared: drafts and tasks, since one tree has no {REVIEW_DIR}/ for {hosts}")
            }
        };
        page.styled(NOTICE, note);
    }

    /// The template line or the task behind a change to a fresh render.
    fn source(&self, change: &Change) -> Option<Span> {
        let first_added = lines(change).find_map(|line| match line {
            Line::Added(text) => Some(text.clone()),
            Line::List(list, _) => Some(list.head.clone()),
            _ => None,
        });
        let (task, loader) = (change.origin.as_ref()?, self.golden.as_ref()?.loader);
        Some(super::likely_source::source_of(
            first_added.as_deref(),
            task,
            change.template.as_deref(),
            loader,
        ))
    }
}

fn is_task(change: &Change) -> bool {
    matches!(change.subject, Subject::Task(_))
}

fn is_same_place(one: &Change, other: &Change) -> bool {
    (one.subject, &one.path) == (other.subject, &other.path)
}

/// Where a tree holds it for the first host.
fn stored_at(change: &Change) -> String {
    match change.subject {
        Subject::File => format!("{}{}", change.hosts[0], change.path),
        Subject::Draft => format!("{REVIEW_DIR}/{DRAFTS_DIR}/{}{}", change.hosts[0], change.path),
        Subject::Task(_) => format!("{REVIEW_DIR}/{TASKS_FILE}"),
    }
}

/// "3 files and 1 task on 2 hosts". Where there is nothing, the first noun says so.
fn amounts<const N: usize>(all: [(usize, &str); N], hosts: usize) -> String {
    let mut parts: Vec<_> =
        all.iter().filter(|(number, _)| *number > 0).map(|(number, noun)| count(*number, noun)).collect();
    let last = parts.pop().unwrap_or_else(|| count(0, all[0].1));
    let and = if parts.is_empty() { "" } else { " and " };
    format!("{}{and}{last} on {}", parts.join(", "), count(hosts, "host"))
}

fn lines(change: &Change) -> impl Iterator<Item = &Line> {
    change.hunks.iter().flat_map(|hunk| &hunk.lines)
}

pub(super) fn write_body(page: &mut Page, change: &Change) {
    for Attribute { name, old, new } in &change.attributes {
        let [before, after] = [old, new].map(|value| if value.is_empty() { "(none)" } else { value });
        match change.status {
            Status::Added if old.is_empty() => page.styled(NOTICE, format_args!("{name}: {new}")),
            Status::Removed if new.is_empty() => page.styled(NOTICE, format_args!("{name}: {old}")),
            _ => page.styled(NOTICE, format_args!("{name}: {before} -> {after}")),
        }
    }
    if change.varies {
        page.line(format_args!(
            "(as on {}; the other hosts have their own values around it)",
            change.hosts[0]
        ));
    }
    write_hunks(page, change);
}

fn write_hunks(page: &mut Page, change: &Change) {
    let range = |range: &Range<usize>| match range.len() {
        0 => format!("{},0", range.start),
        1 => range.end.to_string(),
        length => format!("{},{length}", range.start + 1),
    };
    if !change.hunks.is_empty() && !is_task(change) {
        let file = |tree, absent| match change.status == absent {
            true => "/dev/null".to_owned(),
            false => format!("{tree}/{}", stored_at(change)),
        };
        page.line(format_args!("--- {}\n+++ {}", file("old", Status::Added), file("new", Status::Removed)));
    }
    for hunk in &change.hunks {
        if !is_task(change) || hunk.new.start > 0 {
            page.styled(PLACE, format_args!("@@ -{} +{} @@", range(&hunk.old), range(&hunk.new)));
        }
        for line in &hunk.lines {
            match line {
                Line::Context(text) => page.line(format_args!(" {}", style::cut(text, CONTEXT_BYTES))),
                Line::Removed(text) => page.styled(REMOVED, format_args!("-{text}")),
                Line::Added(text) => page.styled(ADDED, format_args!("+{text}")),
                Line::NoNewline => page.line("\\ No newline at end of file"),
                Line::List(ListChange { head, removed, added }, entries) => {
                    page.styled(NOTICE, format_args!("~{head}... (a list of {entries})"));
                    removed
                        .iter()
                        .for_each(|entry| page.styled(REMOVED, format_args!("-    {}", entry.trim())));
                    added.iter().for_each(|entry| page.styled(ADDED, format_args!("+    {}", entry.trim())));
                }
            }
        }
    }
}
