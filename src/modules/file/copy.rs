//! `copy` of one file: from `content`, from the project, or from elsewhere on the host.

use std::path::Path;
use std::sync::Arc;

use super::args::{Args, Parameter};
use super::attributes::Wanted;
use super::disk::Disk;
use super::mode::Mode;
use super::{Call, copy_tree, failure, inspect};
use crate::data::json;
use crate::hostfs::store::Content;
use crate::hostfs::tree::{Shape, join};
use crate::input::files;
use crate::value::{Error, Map, Result, Value};

pub const PARAMETERS: &[Parameter] = &[
    &["src"],
    &["dest"],
    &["content"],
    &["force"],
    &["follow"],
    &["local_follow"],
    &["remote_src"],
    &["decrypt"],
    &["directory_mode"],
    &["checksum"],
];

/// A file to put on the host.
pub struct Source<'a> {
    /// What it is called in a `dest` that is a directory.
    pub name: Option<&'a str>,
    /// Its content, or the unknown value that hides it.
    pub content: Result<Content>,
    /// For `mode: preserve`.
    pub mode: &'a dyn Fn() -> Result<u32>,
    pub template: Option<Arc<Path>>,
}

pub fn run(args: &Args, disk: &mut Disk) -> Result<Map> {
    let src = args.text("src")?.filter(|src| !src.is_empty());
    match (src, args.value("content").transpose()) {
        (Some(_), Some(_)) => Err(failure("src and content are mutually exclusive")),
        (None, None) => Err(failure("src (or content) is required")),
        (None, Some(content)) => {
            if args.loose_flag("remote_src", false)? {
                return Err(failure("content cannot be used with remote_src"));
            }
            let content = content.and_then(|value| disk.call.store.text(&content_text(value)?));
            // Ansible copies it from a private temporary file.
            install(args, disk, Source { name: None, content, mode: &|| Ok(0o600), template: None })
        }
        (Some(_), None) if args.loose_flag("remote_src", false)? => from_host(args, disk),
        (Some(src), None) => {
            let path = disk.call.sources.find("files", &src)?;
            if files::is_dir(&path) {
                return copy_tree::from_project(args, disk, &path, src.ends_with('/'));
            }
            let content = read_source(args, disk.call, &path);
            let source =
                Source { name: Some(base_name(&src)), content, mode: &|| files::mode(&path), template: None };
            install(args, disk, source)
        }
    }
}

/// Writes `source` where `dest` says.
pub fn install(args: &Args, disk: &mut Disk, source: Source) -> Result<Map> {
    if let Err(error) = &source.content
        && !error.is_unknown()
    {
        return Err(error.clone());
    }
    let given = args.path("dest")?;
    let mut dest = given.to_string();
    if given.ends_with('/') || disk.is_directory(&given)? {
        dest = join(&given, source.name.ok_or_else(|| failure("can not use content with a dir as dest"))?);
    }
    if given.ends_with('/') {
        disk.make_directories(
            &disk.tree.resolve(&given, true)?,
            &Wanted::with_mode_from(args, "directory_mode")?,
        )?;
    }
    let path = destination(disk, &dest, args.loose_flag("follow", false)?)?;
    disk.deciding(&path, |disk| {
        let force = args.loose_flag("force", true)?;
        if !force && !matches!(disk.shape(&path)?, Shape::Absent | Shape::Unknown) {
            return Ok(());
        }
        let content = source.content?;
        if let Some(expected) = args.text("checksum")?.filter(|digest| !digest.is_empty())
            && *expected != inspect::checksum("sha1", &content.bytes()?)
        {
            return Err(failure("Copied file does not match the expected checksum"));
        }
        let mut wanted = wanted(args, source.mode)?;
        // A copy made on the host keeps its source's mode only where it replaces something.
        if args.loose_flag("remote_src", false)?
            && disk.shape(&path)? != Shape::Absent
            && disk.differs(&path, &content)? == Some(true)
        {
            wanted = wanted.starting_from((source.mode)()?)?;
        }
        disk.write(&path, content, &wanted, force)?;
        if let Some(entry) = disk.tree.entry_mut(&path) {
            entry.template = source.template;
        }
        Ok(())
    })?;
    inspect::written(args, disk, &dest, &path)
}

/// The path that a write lands on. A link that leads nowhere is replaced, followed or not.
pub fn destination(disk: &Disk, dest: &str, follow: bool) -> Result<Arc<str>> {
    let path = disk.tree.resolve(dest, follow)?;
    if follow && disk.shape(&path)? == Shape::Absent { disk.tree.resolve(dest, false) } else { Ok(path) }
}

pub fn wanted(args: &Args, source_mode: &dyn Fn() -> Result<u32>) -> Result<Wanted> {
    if args.value("mode")?.and_then(Value::as_str) != Some("preserve") {
        return Wanted::from_args(args);
    }
    Ok(Wanted::without_mode(args)?.with_mode(Mode::Bits(source_mode()?)))
}

pub fn read_source(args: &Args, call: &Call, path: &Path) -> Result<Content> {
    call.loader.changed.check(path)?;
    let bytes =
        if args.loose_flag("decrypt", true)? { call.loader.bytes(path)? } else { files::read(path)?.into() };
    let is_binary_vault = || Ok::<_, Error>(str::from_utf8(&bytes).is_err() && *files::read(path)? != *bytes);
    if is_binary_vault()? { Ok(Content::secret(bytes)) } else { call.store.bytes(bytes) }
}

pub fn base_name(path: &str) -> &str {
    path.trim_end_matches('/').rsplit('/').next().unwrap_or_default()
}

fn from_host(args: &Args, disk: &mut Disk) -> Result<Map> {
    let src = args.path("src")?;
    let path = disk.tree.resolve(&src, true)?;
    let found = disk.tree.find(&path)?;
    if found.shape == Shape::Absent || (found.shape == Shape::File && src.ends_with('/')) {
        return Err(failure(format!("Source {src} not found")));
    }
    let named = disk.tree.resolve(&src, src.ends_with('/'))?;
    if named != path
        && (found.shape == Shape::Directory || named == disk.tree.resolve(&args.path("dest")?, false)?)
    {
        return Err(Error::unsupported("`remote_src` with a link to a directory, or a link onto itself,"));
    }
    if found.shape == Shape::Directory || src.ends_with('/') {
        return copy_tree::from_host(args, disk, &path, (!src.ends_with('/')).then(|| base_name(&src)));
    }
    let mode: Result<u32, Error> = found.mode.ok_or_else(|| disk.tree.unknown(&path));
    let content = disk.tree.read(&path);
    install(
        args,
        disk,
        Source { name: Some(base_name(&src)), content, mode: &|| mode.clone(), template: None },
    )
}

fn content_text(value: &Value) -> Result<Arc<str>> {
    match value {
        Value::Dict(_) | Value::List(_) | Value::Tuple(_) if holds_time(value)? => {
            Err(Error::new("`content` holds a date, which is not JSON serializable"))
        }
        Value::Dict(_) | Value::List(_) | Value::Tuple(_) => {
            Ok(json::emit(value, &Default::default())?.into())
        }
        other => other.to_text(),
    }
}

fn holds_time(value: &Value) -> Result<bool> {
    let inner = match value {
        Value::Dict(dict) => Arc::new(dict.entries()?.values().cloned().collect()),
        other => other.as_sequence().unwrap_or_default(),
    };
    inner.iter().try_fold(matches!(value, Value::Time(_)), |found, item| Ok(found || holds_time(item)?))
}
