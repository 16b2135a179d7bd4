//! `file`: directories, links, removals, touches and attributes.

use std::sync::Arc;

use super::support::args::Args;
use super::support::attributes::RequestedAttributes;
use super::support::call::failure;
use super::support::disk::{Disk, unless_unknown};
use super::support::entries::{directory, put_link};
use super::support::inspect;
use super::support::install::base_name;
use super::support::module::{Family, Module};
use super::support::parameters::FILE_ATTRIBUTES;
use super::support::results::PATH_INFO;
use crate::hostfs::edit::{Change, Edit};
use crate::hostfs::store::Content;
use crate::hostfs::tree::journal::Action;
use crate::hostfs::tree::{Condition, Entry, Kind, Shape, join, parent};
use crate::value::{Error, Map, Result, Text};

pub const MODULE: Module = Module::file("file", Family::PathState, run)
    .takes(&[
        "path|dest|name, state, src, recurse:bool=no, force:bool=no, follow:bool=yes, modification_time, \
        modification_time_format=%Y%m%d%H%M.%S, access_time, access_time_format=%Y%m%d%H%M.%S",
        FILE_ATTRIBUTES,
    ])
    .gives(&["path dest src", PATH_INFO]);

const STATES: &[&str] = &["absent", "directory", "file", "hard", "link", "touch"];

fn run(args: &Args, disk: &mut Disk) -> Result<Map> {
    let mut given = args.path("path")?;
    let stated = args.value("state")?.map_or(Ok(None), |_| args.choice("state", STATES))?;
    let (follow, recurse) = (args.flag("follow", true)?, args.flag("recurse", false)?);
    let src = args.text("src").transpose().filter(|src| !src.as_ref().is_ok_and(Text::is_empty));
    if let Some(src) = &src
        && !matches!(stated, Some("link" | "absent"))
        && disk.is_directory(&given)?
    {
        given = join(&given, base_name(src.clone()?.expose())).into();
    }
    let (named, real) = (disk.tree.resolve(&given, false)?, || disk.tree.resolve(&given, true));
    let state = stated.unwrap_or(match disk.shape(&named)? {
        Shape::Directory => "directory",
        Shape::Link(_) => "link",
        Shape::Absent | Shape::Unknown if recurse => "directory",
        _ => "file",
    });
    if recurse && state != "directory" {
        return Err(failure("recurse option requires state to be 'directory'"));
    }
    if src.is_some() && !matches!(state, "link" | "hard") {
        return Err(failure("src option requires state to be 'link' or 'hard'"));
    }
    if state == "touch"
        && matches!(disk.shape(&named)?, Shape::Link(_))
        && disk.shape(&real()?)? == Shape::Absent
    {
        return Err(failure(format!("{given} is a link that leads nowhere")));
    }
    let path = if follow && matches!(state, "directory" | "file" | "touch") { real()? } else { named };
    match state {
        "absent" => remove(disk, &path)?,
        _ => disk.write_or_mark_undecided(&path, |disk| {
            let requested = RequestedAttributes::from_args(args)?;
            match state {
                "link" => link(args, disk, &path, src.transpose()?, &requested),
                "hard" => hard_link(args, disk, &path, src.transpose()?, &requested),
                "directory" if recurse => {
                    directory(disk, &path, &requested)?;
                    requested.add_to(&mut disk.entry(&path)?.recursive)?;
                    // A deploy finds the contents for itself.
                    let steps = disk.tree.journal().steps.len();
                    set_recursively(disk, &path, &requested, follow, &mut foldhash::HashSet::default())?;
                    disk.tree.journal_mut().steps.truncate(steps);
                    disk.journal(&path, Action::Recurse { follow }, Some(&requested));
                    Ok(())
                }
                "directory" => directory(disk, &path, &requested),
                "touch" => touch(disk, &path, &requested),
                _ => match disk.shape(&path)? {
                    Shape::File | Shape::Unknown => {
                        let as_file = stated.is_some();
                        disk.journal(&path, Action::Require { follow: follow && as_file, as_file }, None);
                        disk.set_attributes(&path, &requested)
                    }
                    shape => {
                        Err(failure(format!("file ({path}) is {}, cannot continue", inspect::state(&shape))))
                    }
                },
            }
        })?,
    }
    let default_time = if state == "touch" { "now" } else { "preserve" };
    let mut now = Vec::new();
    let times = [("modification_time", "modification"), ("access_time", "access")];
    for (name, kind) in times.into_iter().filter(|_| state != "absent") {
        match args.text(name)?.as_ref().map_or(default_time, Text::expose) {
            "preserve" => {}
            "now" => now.push(kind),
            _ => {
                disk.record_change(&path, None);
                disk.journal(&path, Action::Unrepeatable("sets the time of a file"), None);
            }
        }
    }
    if !now.is_empty() {
        disk.record_change(&path, Some(true));
        disk.journal(&path, Action::Times(now), None);
    }
    if !disk.call.wants_result {
        return Ok(Map::default());
    }
    let key = if matches!(state, "link" | "hard" | "touch") { "dest" } else { "path" };
    let mut result = inspect::described(disk, key, &given, &path)?;
    result.extend(unless_unknown(args.text("src"))?.flatten().map(|src| ("src".into(), src.into())));
    Ok(result)
}

fn remove(disk: &mut Disk, path: &Arc<str>) -> Result<()> {
    if &**path == "/" {
        return Err(Error::unsupported("removing a host's root directory"));
    }
    let shape = disk.shape(path)?;
    let is_covered = std::iter::successors(parent(path), |dir| parent(dir))
        .filter_map(|dir| disk.tree.entries().get(dir))
        .any(|above| above.kind == Kind::Removal || above.content.is_some());
    if !is_covered {
        disk.tree.remove(path, disk.call.task);
        disk.journal(path, Action::Remove, None);
    }
    disk.record_change(path, (shape != Shape::Unknown).then_some(shape != Shape::Absent));
    Ok(())
}

fn touch(disk: &mut Disk, path: &Arc<str>, requested: &RequestedAttributes) -> Result<()> {
    let found = disk.tree.find(path)?;
    let earlier = disk.tree.entries().get(path).map(|entry| entry.kind);
    if matches!(found.shape, Shape::Absent | Shape::Unknown) {
        disk.require_parent(path)?;
        let is_new = found.shape == Shape::Absent;
        if !matches!(earlier, Some(Kind::Edit | Kind::Undecided)) {
            // As a whole file it would empty the host's own at each deploy.
            let kind = if earlier == Some(Kind::Removal) { Kind::File } else { Kind::Edit };
            let empty = Entry {
                content: Some(Content::new([])),
                complete: is_new,
                ..disk.replacement_entry(path, kind, &found)
            };
            disk.tree.put(path, empty);
        }
        let record = Content::new(Edit { change: Change::Touch, create: true }.to_json()?);
        let entry = disk.entry(path)?;
        entry.when = Condition::Always;
        entry.edits.extend((entry.kind == Kind::Edit).then_some(record));
        disk.record_change(path, is_new.then_some(true));
    }
    disk.journal(path, Action::Touch, None);
    disk.set_attributes(path, requested)
}

fn link(
    args: &Args,
    disk: &mut Disk,
    path: &Arc<str>,
    src: Option<Text>,
    requested: &RequestedAttributes,
) -> Result<()> {
    let (force, follow) = (args.flag("force", false)?, args.flag("follow", true)?);
    let shape = disk.shape(path)?;
    if let Some(src) = src {
        let target = args.path("src")?;
        let from = if shape == Shape::Directory { path } else { parent(path).unwrap_or("/") };
        let source = disk.tree.resolve(&join(from, &target), true);
        let source = (!force).then_some(source).transpose()?;
        let source_shape = source.as_ref().map(|it| disk.shape(it)).transpose()?;
        if source_shape == Some(Shape::Absent) {
            let hint = "use \"force=yes\" if you really want to create the link";
            return Err(failure(format!("src file {target} does not exist, {hint}")));
        }
        if !force && matches!(shape, Shape::File | Shape::Directory) {
            return Err(failure(format!(
                "refusing to convert from {} to symlink for {path}",
                inspect::state(&shape)
            )));
        }
        put_link(disk, path, &src, force)?;
    } else if !matches!(shape, Shape::Link(_) | Shape::Unknown) {
        return Err(failure("src is required for creating new symlinks"));
    } else {
        disk.journal(path, Action::Require { follow: false, as_file: false }, None);
    }
    if requested.is_empty() {
        return Ok(());
    }
    let subject = disk.tree.resolve(path, follow)?;
    if disk.shape(&subject)? == Shape::Absent { Ok(()) } else { disk.set_attributes(&subject, requested) }
}

/// No two paths of the output share an inode, so the new name gets a copy.
fn hard_link(
    args: &Args,
    disk: &mut Disk,
    path: &Arc<str>,
    src: Option<Text>,
    requested: &RequestedAttributes,
) -> Result<()> {
    let first_name =
        |disk: &Disk, path: &str| disk.tree.entries().get(path).and_then(|it| it.hard_link.clone());
    let Some(src) = src.map(Text::expose_shared) else {
        let missing = || failure("src is required for creating new hardlinks");
        return first_name(disk, path).ok_or_else(missing).and_then(|_| disk.set_attributes(path, requested));
    };
    let source = disk.tree.resolve(&src, false)?;
    let found = disk.tree.find(&source)?;
    if source == *path || matches!(found.shape, Shape::Link(_)) {
        return Err(Error::unsupported("a hard link to itself or to a symbolic link"));
    }
    if !matches!(found.shape, Shape::File | Shape::Unknown) {
        return Err(failure(format!("src {src} does not exist or is not a file")));
    }
    let first = first_name(disk, &source).unwrap_or_else(|| source.clone());
    if first_name(disk, path).as_ref() != Some(&first) {
        let shape = disk.shape(path)?;
        if !matches!(shape, Shape::Absent | Shape::Unknown) && !args.flag("force", false)? {
            return Err(failure(format!("Cannot link, file exists at destination {path}")));
        }
        disk.require_parent(path)?;
        let content = Some(disk.tree.read(&source)?);
        disk.entry(&source)?.hard_link = Some(first.clone());
        let copy = disk.replacement_entry(&source, Kind::File, &found);
        disk.tree.put(path, Entry { content, complete: true, hard_link: Some(first), ..copy });
        disk.record_change(path, (shape != Shape::Unknown).then_some(true));
        let force = args.flag("force", false)?;
        disk.journal(path, Action::HardLink { source, force }, None);
    }
    disk.set_attributes(path, requested)
}

fn set_recursively(
    disk: &mut Disk,
    dir: &Arc<str>,
    requested: &RequestedAttributes,
    follow: bool,
    seen: &mut foldhash::HashSet<Arc<str>>,
) -> Result<()> {
    if requested.is_empty() || !seen.insert(dir.clone()) {
        return Ok(());
    }
    if unless_unknown(disk.tree.all_children(dir))?.is_none() {
        disk.record_change(dir, None);
    }
    for child in disk.tree.children(dir)? {
        let child = disk.tree.resolve(&child, follow)?;
        let shape = disk.shape(&child)?;
        if shape != Shape::Absent {
            disk.set_attributes(&child, requested)?;
        }
        if shape == Shape::Directory {
            set_recursively(disk, &child, requested, follow, seen)?;
        }
    }
    Ok(())
}
