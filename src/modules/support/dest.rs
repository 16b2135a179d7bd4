//! Whether a `dest` without a final slash is the file, or the directory that gets it. Only the host knows for sure.

use std::path::Path;
use std::sync::Arc;

use super::disk::Disk;
use crate::hostfs::tree::{Kind, Shape};
use crate::value::{Error, Input, Result};

/// By convention, only directories have names that end so.
const OF_DIRECTORIES: [&str; 3] = [".d", "-available", "/sites-enabled"];

/// The name of the source, unless it shows that `dest` is meant to be the file.
fn doubtful<'a>(disk: &Disk, dest: &str, source: Option<&'a str>) -> Option<&'a str> {
    // A task in place leaves the question to the host. A directory would get a template with its ending.
    let name = source.filter(|name| disk.call.scope.var_store().live.is_none() && !name.ends_with(".j2"))?;
    let (dest, source) = (Path::new(dest), Path::new(name));
    let is_of_one_kind = source.extension().is_some() && source.extension() == dest.extension();
    (!is_of_one_kind && dest.file_name() != source.file_name()).then_some(name)
}

/// `source` is the name of the file that the task copies, if it has one.
pub fn is_directory(disk: &Disk, dest: &str, source: Option<&str>) -> Result<bool> {
    let is_named_so =
        OF_DIRECTORIES.iter().any(|ending| dest.ends_with(ending)) && doubtful(disk, dest, source).is_some();
    Ok(disk.is_directory(dest)? || is_named_so && is_untouched(disk, &disk.tree.resolve(dest, true)?)?)
}

/// Whether neither an input nor an earlier task says what is at `path`.
fn is_untouched(disk: &Disk, path: &str) -> Result<bool> {
    let has_entry = disk.tree.entries().get(path).is_some_and(|it| it.kind != Kind::Attributes);
    Ok(!has_entry && disk.shape(path)? == Shape::Unknown)
}

/// What `path` holds after this write, if it is a directory. Empty if it is surely a file.
///
/// One file is taken to be `path` itself. With a second, one of the two would be lost, so this fails as unknown.
pub fn names_if_directory(disk: &mut Disk, path: &Arc<str>, source: Option<&str>) -> Result<Vec<Arc<str>>> {
    let Some(name) = doubtful(disk, path, source).map(Arc::from) else { return Ok(Vec::new()) };
    if is_untouched(disk, path)? {
        return Ok(vec![name]);
    }
    let earlier = disk.tree.entries().get(path).map(|it| it.names_if_directory.clone()).unwrap_or_default();
    if earlier.iter().all(|it| *it == name) {
        return Ok(earlier);
    }
    disk.tree.entry_mut(path).into_iter().for_each(|entry| entry.names_if_directory.push(name.clone()));
    let what = format!("the type of {path} (if it is a directory, end `dest` with a slash)").into();
    Err(Error::unknown(vec![Input::Volatile { what }]))
}
