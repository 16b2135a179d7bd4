//! Applying an edit to a tree: to a file that is known, or else to a fragment of it.

use std::sync::Arc;

use super::args::Args;
use super::attributes::RequestedAttributes;
use super::call::{failure, result_of};
use super::disk::{Disk, unless_unknown};
use super::inspect;
use super::module::Family;
use crate::diagnostic::{Code, Diagnostic};
use crate::hostfs::edit::{Block, Change, Edit, Edited, Line, State, Text};
use crate::hostfs::store::{Applied, Content};
use crate::hostfs::tree::journal::Action;
use crate::hostfs::tree::{Condition, Entry, Kind, Shape, parent};
use crate::input::ansible_version::Behaviour;
use crate::value::{Cause, Error, Map, Result, Value};

pub fn edit_file(args: &Args, disk: &mut Disk, edit: impl FnOnce() -> Result<Edit>) -> Result<Map> {
    let given = args.path("path")?;
    let (named, real) = (disk.tree.resolve(&given, false)?, disk.tree.resolve(&given, true)?);
    let mut reported = None;
    let mut is_ini = false;
    disk.write_or_mark_undecided(&real, |disk| {
        let (edit, requested) = (edit()?, RequestedAttributes::from_args(args)?);
        is_ini = matches!(edit.change, Change::Ini(_));
        let follows = is_ini && args.flag("follow", false)?;
        if is_ini && !follows && named != real {
            return replace_link(disk, &edit, &named, &real, &requested);
        }
        reported = apply(disk, &edit, &real)?;
        if let (Change::Replace(replace), Some(Edited { text: None, .. })) = (&edit.change, &reported)
            && !requested.is_empty()
            && !replace.finds_its_part(&disk.tree.read(&real)?.bytes()?)?
        {
            return Ok(());
        }
        // These modules set attributes on the path as given, where a link takes an owner but no mode.
        if disk.tree.entries().contains_key(&real) && disk.shape(&real)? != Shape::Absent {
            disk.set_attributes(if follows { &real } else { &named }, &requested)?;
        }
        Ok(())
    })?;
    if !disk.call.wants_result {
        return Ok(Map::default());
    }
    let mut result = if is_ini { inspect::described(disk, "path", &given, &real)? } else { Map::default() };
    let unknown = || Value::from(disk.tree.unknown(&real));
    let message =
        reported.as_ref().map(|reported| reported.message.replace("{}", &reported.count.to_string()));
    result.insert("msg".into(), message.map_or_else(unknown, Value::from));
    let backup = inspect::backup(args, disk)?;
    result.extend(match disk.call.module.family {
        Family::LineEdit => {
            let mut extra = result_of([("backup", backup.unwrap_or_else(|| "".into()))]);
            if unless_unknown(args.text("state"))?.flatten() == Some("absent".into()) {
                extra.insert("found".into(), reported.map_or_else(unknown, |reported| reported.count.into()));
            }
            extra
        }
        family => {
            let code = (family == Family::Replace).then(|| ("rc", 0.into()));
            result_of(code.into_iter().chain(backup.map(|name| ("backup_file", name))))
        }
    });
    Ok(result)
}

/// Returns what the module says it did, if that is known.
fn apply(disk: &mut Disk, edit: &Edit, path: &Arc<str>) -> Result<Option<Edited<Content>>> {
    let found = disk.tree.find(path)?;
    if found.shape == Shape::Directory {
        return Err(failure(format!("Path {path} is a directory !")));
    }
    let is_absent = found.shape == Shape::Absent;
    if is_absent && let Some(message) = message_if_missing(edit, path)? {
        let record = disk.call.store.apply(edit, None)?.record;
        disk.journal(path, Action::Edit { record, kept: None }, None);
        return Ok(Some(Edited { text: None, message, count: 0 }));
    }
    if edit.create || found.shape == Shape::Unknown {
        parent(path)
            .map_or(Ok(()), |dir| disk.make_absent_directories(dir, &RequestedAttributes::default()))?;
    }
    let earlier = disk.tree.entries().get(path);
    let earlier_kind = earlier.map(|entry| entry.kind);
    if earlier_kind == Some(Kind::Undecided) {
        return Err(disk.tree.unknown(path));
    }
    let (before, complete) = match earlier.filter(|entry| entry.content.is_some()) {
        Some(entry) => (entry.content.clone(), entry.complete),
        None if found.shape == Shape::File => {
            let content = unless_unknown(disk.tree.read(path))?;
            (content.clone(), content.is_some())
        }
        None => (None, is_absent),
    };
    if let Some(before) = before.as_ref().filter(|_| disk.call.scope.has(Behaviour::EditsReadText)) {
        refuse_if_text_differs(edit, &before.bytes()?)?;
    }
    let Applied { edited, record } = disk.call.store.apply(edit, before.as_ref()).map_err(|error| {
        if matches!(error.cause(), Cause::Failed) { failure(&*error.diagnostic().message) } else { error }
    })?;
    if is_absent && edited.text.is_none() {
        disk.journal(path, Action::Edit { record, kept: None }, None);
        return Ok(Some(edited));
    }
    if !matches!(earlier_kind, Some(Kind::File | Kind::Edit)) {
        let fresh = match earlier_kind {
            Some(Kind::Removal) => disk.replacement_entry(path, Kind::File, &found),
            _ => Entry { when: Condition::Exists, ..disk.replacement_entry(path, Kind::Edit, &found) },
        };
        disk.tree.put(path, fresh);
    }
    let task = disk.call.task.clone();
    let entry = disk.entry(path)?;
    entry.content = edited.text.clone().or_else(|| before.clone()).or_else(|| Some(Content::new([])));
    entry.complete = complete;
    let kept = (entry.kind == Kind::Edit || entry.when == Condition::Missing).then(|| {
        entry.edits.push(record.clone());
        entry.edits.len() - 1
    });
    if entry.when == Condition::Exists && edit.create && edited.text.is_some() {
        entry.when = Condition::Always;
    }
    if edited.text.is_some() {
        (entry.task, entry.hard_link) = (task, None);
    }
    disk.record_change(path, complete.then_some(edited.text.is_some()));
    disk.note_revision(path, Some(edit), before);
    disk.journal(path, Action::Edit { record, kept }, None);
    Ok(complete.then_some(edited))
}

/// We edit bytes. Reading the file as text changes its line endings, and what a pattern takes for one character.
fn refuse_if_text_differs(edit: &Edit, before: &[u8]) -> Result<()> {
    let counts_characters = |pattern: &Text| {
        let single = pattern.replace(".*", "").replace(".+", "").replace("\\.", "");
        !before.is_ascii()
            && (!single.is_ascii() || [".", "\\w", "\\W", "\\b", "(?i"].iter().any(|it| single.contains(it)))
    };
    let has_returns = before.contains(&b'\r');
    let differs = match &edit.change {
        Change::Line(line) => {
            has_returns
                || [&line.regexp, &line.insertafter, &line.insertbefore]
                    .into_iter()
                    .flatten()
                    .any(counts_characters)
        }
        Change::Block(block) => {
            [&block.insertafter, &block.insertbefore].into_iter().flatten().any(counts_characters)
        }
        Change::Replace(_) => has_returns,
        Change::Ini(_) | Change::Touch => false,
    };
    if differs
        || matches!(edit.change, Change::Line(_) | Change::Block(_)) && std::str::from_utf8(before).is_err()
    {
        return Err(Error::unsupported(
            "since ansible-core 2.20, this edit of a file with carriage returns or other than ASCII",
        ));
    }
    Ok(())
}

/// What a module says when it lets a missing file be. `None` if it may make the file.
fn message_if_missing(edit: &Edit, path: &str) -> Result<Option<&'static str>> {
    match edit.change {
        Change::Line(Line { state: State::Absent, .. }) => Ok(Some("file not present")),
        Change::Block(Block { state: State::Absent, .. }) if edit.create => Ok(Some("File not present")),
        _ if edit.create => Ok(None),
        _ => {
            Err(Diagnostic::error(Code::NoFileToEdit, format!("Destination {path} does not exist !")).into())
        }
    }
}

/// `ini_file` reads through a link, and puts a file in the link's place if it changes anything.
fn replace_link(
    disk: &mut Disk,
    edit: &Edit,
    link: &Arc<str>,
    real: &Arc<str>,
    requested: &RequestedAttributes,
) -> Result<()> {
    if disk.tree.has_base() {
        disk.journal(link, Action::Unrepeatable("reads through a link as --base shows it"), None);
    }
    let found = disk.tree.find(real)?;
    let is_absent = found.shape == Shape::Absent;
    if is_absent && message_if_missing(edit, link)?.is_some() {
        return Ok(());
    }
    disk.write_or_mark_undecided(link, |disk| {
        let before = (!is_absent).then(|| disk.tree.read(real)).transpose()?;
        if let Some(text) = disk.call.store.apply(edit, before.as_ref())?.edited.text {
            let entry = Entry {
                content: Some(text.clone()),
                complete: true,
                ..disk.replacement_entry(real, Kind::File, &found)
            };
            disk.tree.put(link, entry);
            disk.record_change(link, Some(true));
            disk.journal(link, Action::WriteLike { content: text, other: real.clone() }, None);
        } else if is_absent {
            return Ok(());
        }
        disk.set_attributes(link, requested)
    })
}

pub fn edit_text(args: &Args, name: &str) -> Result<Option<Text>> {
    Ok(args.text(name)?.map(Text::from))
}

pub fn edit_state(args: &Args) -> Result<State> {
    let is_absent = args.choice("state", &["absent", "present"])? == Some("absent");
    Ok(if is_absent { State::Absent } else { State::Present })
}
