//! Faults in how tasks change one file in turn: edits that do not do what they seem to, and writes that are lost.

use std::collections::HashSet;
use std::sync::Arc;

use indexmap::IndexMap;

use super::rendered::structured::{self, Format};
use crate::diagnostic::{Diagnostic, Rule};
use crate::hostfs::edit::{Change, Edit, Line, State};
use crate::hostfs::store::Content;
use crate::hostfs::tree::history::Revision;
use crate::hostfs::tree::{Kind, Tree};
use crate::value::Result;

/// Each finding after the path that it is about.
pub fn check(tree: &Tree) -> Result<Vec<(Arc<str>, Diagnostic)>> {
    let mut by_path = IndexMap::<_, Vec<_>>::new();
    tree.journal()
        .revisions
        .iter()
        .for_each(|revision| by_path.entry(&revision.path).or_default().push(revision));
    let mut findings = Vec::new();
    for (path, revisions) in by_path {
        let entry = tree.entries().get(path).filter(|entry| entry.kind != Kind::Undecided);
        let Some(last) =
            entry.and_then(|entry| entry.content.as_ref()).filter(|_| !path.starts_with("/tmp/"))
        else {
            continue;
        };
        let file = FileHistory { path, last: text(Some(last))?, revisions };
        for at in 0..file.revisions.len() {
            let found = file.faults_of(at)?.into_iter().map(|finding| {
                let message = format!("{path}: {}", finding.message);
                (path.clone(), Diagnostic { message, ..finding }.at(&file.revisions[at].task.span))
            });
            findings.extend(found);
        }
    }
    Ok(findings)
}

struct FileHistory<'a> {
    path: &'a str,
    revisions: Vec<&'a Revision>,
    /// The text that the run ends with.
    last: String,
}

impl FileHistory<'_> {
    fn faults_of(&self, at: usize) -> Result<Vec<Diagnostic>> {
        let revision = self.revisions[at];
        let Some(edit) = &revision.edit else { return Ok(Vec::from_iter(self.written_twice(at)?)) };
        let (before, after) = (text(revision.before.as_ref())?, text(Some(&revision.after))?);
        // A file that a task writes whole starts afresh on every run.
        let is_reset = self.revisions.iter().any(|it| it.edit.is_none());
        let faults = [
            repeats(edit, &after).filter(|_| !is_reset),
            self.old_value(at, edit, &before)?,
            self.undone(at, &before, &after)?,
            moved_key(self.path, &before, &after).filter(|_| revision.is_complete),
        ];
        Ok(faults.into_iter().flatten().collect())
    }

    fn written_twice(&self, at: usize) -> Result<Option<Diagnostic>> {
        let second = self.revisions[at];
        let Some(first) = self.revisions[..at].iter().rfind(|it| it.edit.is_none()) else { return Ok(None) };
        // One role may write a first version, run something that reads it, and then write the lasting one.
        let role_dir = |it: &'_ Revision| it.task.span.file().path().parent().map(ToOwned::to_owned);
        let is_staged = first.stage != second.stage && role_dir(first) == role_dir(second);
        if is_staged || second.before.is_none() || first.after.same_bytes(&second.after)? {
            return Ok(None);
        }
        let finding = match first.task.span == second.task.span {
            true => Rule::WrittenTwice.finding("this task writes it more than once, with other content"),
            false => Rule::WrittenTwice
                .finding("this task replaces what another wrote")
                .related(&first.task.span, "this content is lost"),
        };
        Ok(Some(
            finding
                .help("give each content a file of its own, or write the file once from all its variables"),
        ))
    }

    fn old_value(&self, at: usize, edit: &Edit, before: &str) -> Result<Option<Diagnostic>> {
        let Change::Line(Line { state: State::Present, line: Some(line), backrefs: false, .. }) =
            &edit.change
        else {
            return Ok(None);
        };
        let Some(key) = setting_key(self.path, line) else { return Ok(None) };
        let lines: Vec<_> = self.last.lines().collect();
        let places: Vec<_> =
            (0..lines.len()).filter(|&it| setting_key(self.path, lines[it]) == Some(key)).collect();
        // Three or more are a list, and a header between two puts them in different sections.
        let &[one, other] = &places[..] else { return Ok(None) };
        let is_apart = lines[one..other].iter().any(|it| it.starts_with('[') || it.starts_with("Match "));
        let Some(old) = [lines[one], lines[other]].into_iter().find(|it| it.trim() != line.trim()) else {
            return Ok(None);
        };
        let is_new = !before.lines().any(|it| it == &**line) && [lines[one], lines[other]].contains(&&**line);
        let adds_old = |it: &&Revision| matches!(&it.edit, Some(Edit { change: Change::Line(own), .. }) if own.line.as_deref() == Some(old));
        let is_list =
            self.revisions.iter().any(|it| adds_old(it) && it.task.span == self.revisions[at].task.span);
        Ok((is_new && !is_apart && !is_list && before.lines().any(|it| it == old)).then(|| {
            Rule::EditLeavesOldValue
                .finding(format!("this edit adds `{key}` and leaves the line with its old value"))
                .help(format!("give it a `regexp` that matches the old line, such as `^{key}\\b`"))
        }))
    }

    fn undone(&self, at: usize, before: &str, after: &str) -> Result<Option<Diagnostic>> {
        let (added, removed) = (only_in(after, before), only_in(before, after));
        let is_undone = |text: &str| match added.is_empty() {
            true => !removed.is_empty() && text.lines().any(|line| removed.contains(line)),
            false => {
                // The markers of a block stay when another block takes its place.
                let markers = match &self.revisions[at].edit {
                    Some(Edit { change: Change::Block(block), .. }) => block.marker_lines().ok(),
                    _ => None,
                };
                let is_marker = |line: &str| {
                    markers.iter().flatten().any(|it| it.trim_ascii_end() == line.trim_ascii_end().as_bytes())
                };
                let is_block = markers.is_some();
                let kept: HashSet<_> =
                    text.lines().filter(|line| added.contains(line) && !is_marker(line)).collect();
                kept.is_empty()
                    || is_block && kept.len() < added.iter().filter(|line| !is_marker(line)).count()
            }
        };
        if !is_undone(&self.last) {
            return Ok(None);
        }
        for later in &self.revisions[at + 1..] {
            if is_undone(&text(Some(&later.after))?) {
                return Ok(undone_by(self.revisions[at], later));
            }
        }
        Ok(None)
    }
}

fn undone_by(first: &Revision, later: &Revision) -> Option<Diagnostic> {
    let help = match later.edit.as_ref().map(|edit| &edit.change) {
        // These build on the line, and a removal in a later stage clears up after a line that was needed for a time.
        Some(Change::Replace(_) | Change::Line(Line { backrefs: true, .. })) => return None,
        Some(Change::Line(Line { state: State::Absent, .. })) if later.stage != first.stage => return None,
        Some(Change::Block(block)) if block.state == State::Absent && later.stage != first.stage => {
            return None;
        }
        Some(Change::Block(_)) => "give each block a `marker` of its own",
        Some(_) => "make the two edits match different lines, or drop one",
        None => "make the change in that file's template, or make the edit after it",
    };
    let finding = match first.task.span == later.task.span {
        true => Rule::EditUndone.finding("a later item of this task undoes its edit"),
        false => {
            Rule::EditUndone.finding("a later task undoes this edit").related(&later.task.span, "undone here")
        }
    };
    Some(finding.help(help))
}

/// It changes its own result, and the result of that too.
fn repeats(edit: &Edit, after: &str) -> Option<Diagnostic> {
    let again = |text: &[u8]| edit.apply(Some(text)).ok()?.text.filter(|new| new != text);
    again(&again(after.as_bytes())?)?;
    let help = match edit.change {
        Change::Line(Line { backrefs: false, .. }) => {
            "`line` must be one line; use `blockinfile` for several"
        }
        Change::Block(_) => "the `marker` must hold `{mark}`, on one line",
        _ => "make `regexp` fail on a line that is already changed, as `(?!.*WORD)` does",
    };
    Some(Rule::EditRepeats.finding("this edit changes the file again on every run").help(help))
}

fn moved_key(path: &str, before: &str, after: &str) -> Option<Diagnostic> {
    Format::of(path).filter(|format| *format == Format::Yaml)?;
    let keys = |text| {
        Some(
            structured::read(Format::Yaml, text)
                .ok()?
                .scalars
                .into_iter()
                .map(|it| it.keys)
                .collect::<Vec<_>>(),
        )
    };
    let (old, new) = (keys(before)?, keys(after)?);
    let mut gone = old.iter().filter(|keys| !new.contains(keys));
    let (from, to) = gone.find_map(|from| {
        Some((from, new.iter().find(|to| to.last() == from.last() && !old.contains(to))?))
    })?;
    let message = format!("this edit moves the key `{}` to `{}`", from.join("."), to.join("."));
    Some(
        Rule::EditMovesKey
            .finding(message)
            .help("indent the new line as the old one, or keep its indentation with `backrefs`"),
    )
}

/// The name that a line sets, if a file like this one takes each name once.
fn setting_key<'a>(path: &str, line: &'a str) -> Option<&'a str> {
    const REPEATABLE: [&str; 16] = [
        "AcceptEnv",
        "AllowGroups",
        "AllowUsers",
        "DenyGroups",
        "DenyUsers",
        "HostKey",
        "Include",
        "ListenAddress",
        "Match",
        "Port",
        "Subsystem",
        "address",
        "extension",
        "include",
        "interface",
        "server",
    ];
    let line = line.strip_prefix("export ").unwrap_or(line);
    let (key, rest) =
        line.split_at(line.find(|each: char| !each.is_ascii_alphanumeric() && !"_.-".contains(each))?);
    let separates_by_space = path.starts_with("/etc/ssh/sshd_config") || path == "/etc/login.defs";
    let is_set = rest.trim_start().starts_with('=')
        || rest.starts_with(": ")
        || separates_by_space && rest.starts_with([' ', '\t']);
    let is_single = !REPEATABLE.contains(&key) && !path.contains("/systemd/system") && !rest.contains(key);
    (key.starts_with(char::is_alphabetic) && is_set && is_single).then_some(key)
}

/// The lines of `text` that `other` lacks, without the blank ones.
fn only_in<'a>(text: &'a str, other: &str) -> HashSet<&'a str> {
    let others: HashSet<_> = other.lines().collect();
    text.lines().filter(|line| !line.trim().is_empty() && !others.contains(line)).collect()
}

fn text(content: Option<&Content>) -> Result<String> {
    content.map_or(Ok(String::new()), Content::text)
}
