//! Putting one whole file on a host, as `copy`, `template` and `assemble` do.

use std::path::Path;
use std::sync::Arc;

use super::args::Args;
use super::attributes::RequestedAttributes;
use super::call::{Call, failure};
use super::dest;
use super::disk::Disk;
use super::inspect;
use super::mode::Mode;
use super::results::{OUTPUT, PATH_INFO};
use crate::hostfs::store::Content;
use crate::hostfs::tree::journal::{Action, Step};
use crate::hostfs::tree::{Shape, join};
use crate::input::files;
use crate::value::{Map, Result, Value};

/// With the last, an action plugin gives the name of the file that it made.
pub const COPY_PARAMETERS: &str = "src, dest, content:any, force:bool=yes, follow:bool=no, local_follow:bool, \
    remote_src:bool=no, decrypt:bool=yes, directory_mode:mode, checksum, _original_basename";

pub const COPY_RESULT: &[&str] =
    &["dest path src checksum md5sum backup_file exit_status", PATH_INFO, OUTPUT];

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

/// Writes `source` where `dest` says.
pub fn install(args: &Args, disk: &mut Disk, source: Source) -> Result<Map> {
    if let Err(error) = &source.content
        && !error.is_unknown()
    {
        return Err(error.clone());
    }
    let given = args.path("dest")?;
    let mut dest = given.to_string();
    if given.ends_with('/') || dest::is_directory(disk, &given, source.name)? {
        dest = join(&given, source.name.ok_or_else(|| failure("can not use content with a dir as dest"))?);
    }
    if given.ends_with('/') {
        disk.make_directories(
            &disk.tree.resolve(&given, true)?,
            &RequestedAttributes::with_mode_from(args, "directory_mode")?,
        )?;
    }
    let path = destination(disk, &dest, args.loose_flag("follow", false)?)?;
    let may_be_directory = *dest == *given;
    let names = dest::names_if_directory(disk, &path, source.name.filter(|_| may_be_directory))?;
    disk.write_or_mark_undecided(&path, |disk| {
        let force = args.loose_flag("force", true)?;
        if !force && !matches!(disk.shape(&path)?, Shape::Absent | Shape::Unknown) {
            disk.leave_existing(&path);
            return Ok(());
        }
        let content = source.content?;
        if let Some(expected) = args.text("checksum")?.filter(|digest| !digest.is_empty())
            && expected.expose() != inspect::checksum("sha1", &content.bytes()?)
        {
            return Err(failure("Copied file does not match the expected checksum"));
        }
        let mut requested = copy_attributes(args, source.mode)?;
        // A copy made on the host keeps its source's mode only where it replaces something.
        if args.loose_flag("remote_src", false)?
            && disk.shape(&path)? != Shape::Absent
            && disk.differs(&path, &content)? == Some(true)
        {
            requested = requested.starting_from((source.mode)()?)?;
        }
        disk.write(&path, content, &requested, force)?;
        if may_be_directory
            && !disk.call.check_mode
            && let Some(Step { action: Action::Write { name, .. }, .. }) =
                disk.tree.journal_mut().steps.last_mut()
        {
            *name = source.name.map(Arc::from);
        }
        if let Some(entry) = disk.tree.entry_mut(&path) {
            entry.template = source.template;
        }
        Ok(())
    })?;
    if !names.is_empty()
        && let Some(entry) = disk.tree.entry_mut(&path)
    {
        entry.names_if_directory = names;
    }
    inspect::written(args, disk, &dest, &path)
}

/// The path that a write lands on. A link that leads nowhere is replaced, followed or not.
pub fn destination(disk: &Disk, dest: &str, follow: bool) -> Result<Arc<str>> {
    let path = disk.tree.resolve(dest, follow)?;
    if follow && disk.shape(&path)? == Shape::Absent { disk.tree.resolve(dest, false) } else { Ok(path) }
}

pub fn copy_attributes(args: &Args, source_mode: &dyn Fn() -> Result<u32>) -> Result<RequestedAttributes> {
    if args.value("mode")?.and_then(Value::as_str) != Some("preserve") {
        return RequestedAttributes::from_args(args);
    }
    Ok(RequestedAttributes::without_mode(args)?.with_mode(Mode::Bits(source_mode()?)))
}

pub fn read_source(args: &Args, call: &Call, path: &Path) -> Result<Content> {
    call.loader.changed.check(path)?;
    if !args.loose_flag("decrypt", true)? {
        return call.store.bytes(files::read(path)?);
    }
    let (bytes, secrecy) = call.loader.contents(path)?;
    call.store.bytes(bytes)?.concealed(secrecy)
}

pub fn base_name(path: &str) -> &str {
    path.trim_end_matches('/').rsplit('/').next().unwrap_or_default()
}
