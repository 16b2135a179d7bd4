//! The one way to the files of a project: on disk, at a git revision, or in the embedded `templates/`.

mod source;

use std::borrow::Cow;
use std::fs::Metadata;
use std::io::{self, Read};
use std::os::unix::fs::PermissionsExt;
use std::path::{Component, Path, PathBuf};

use include_dir::{Dir, DirEntry, include_dir};

pub use source::{Source, real_path};
use source::{note_read, on_disk};

use crate::diagnostic::{Code, Diagnostic};
use crate::limits;
use crate::value::{Error, Result};

/// The first component of every path into the embedded `templates/`.
pub const BUILTIN: &str = "<builtin>";

static EMBEDDED: Dir<'static> = include_dir!("$CARGO_MANIFEST_DIR/templates");

/// A missing file is the input's fault; any other failure is the machine's.
pub fn read(path: &Path) -> Result<Cow<'static, [u8]>> {
    if let Some(inner) = embedded_path(path) {
        let file =
            EMBEDDED.get_file(inner).ok_or_else(|| unreadable(path, &io::ErrorKind::NotFound.into()))?;
        return Ok(file.contents().into());
    }
    note_read(path);
    let mut bytes = Vec::new();
    let most = limits::TEXT_BYTES as u64 + 1;
    let read = std::fs::File::open(on_disk(path, true)).and_then(|file| {
        bytes.reserve(file.metadata()?.len().min(most) as usize);
        file.take(most).read_to_end(&mut bytes)
    });
    if read.map_err(|error| unreadable(path, &error))? > limits::TEXT_BYTES {
        let what = format!("the size of {}", path.display());
        return Err(Error::limit(&what, format_args!("{} MiB", limits::TEXT_BYTES >> 20)));
    }
    Ok(bytes.into())
}

pub fn is_file(path: &Path) -> bool {
    embedded_path(path)
        .map_or_else(|| on_disk(path, true).is_file(), |inner| EMBEDDED.get_file(inner).is_some())
}

pub fn is_dir(path: &Path) -> bool {
    embedded_path(path)
        .map_or_else(|| metadata(path).is_ok_and(|it| it.is_dir()), |inner| embedded_dir(&inner).is_some())
}

pub fn exists(path: &Path) -> bool {
    embedded_path(path).map_or_else(|| metadata(path).is_ok(), |_| is_file(path) || is_dir(path))
}

pub fn is_link(path: &Path) -> bool {
    on_disk(path, false).is_symlink()
}

pub fn link_target(path: &Path) -> Option<PathBuf> {
    on_disk(path, false).read_link().ok()
}

pub fn metadata(path: &Path) -> io::Result<Metadata> {
    on_disk(or_current(path), true).metadata()
}

/// Of a link itself, where `path` is one.
pub fn link_metadata(path: &Path) -> io::Result<Metadata> {
    on_disk(path, false).symlink_metadata()
}

/// The entries of a directory, each joined to `dir`, sorted by name.
pub fn list(dir: &Path) -> Result<Vec<PathBuf>> {
    let mut names: Vec<std::ffi::OsString> = match embedded_path(dir) {
        Some(inner) => {
            let found =
                embedded_dir(&inner).ok_or_else(|| unreadable(dir, &io::ErrorKind::NotFound.into()))?;
            found.entries().iter().map(DirEntry::path).filter_map(Path::file_name).map(Into::into).collect()
        }
        None => std::fs::read_dir(on_disk(or_current(dir), true))
            .and_then(|entries| entries.map(|entry| Ok(entry?.file_name())).collect())
            .map_err(|error| unreadable(dir, &error))?,
    };
    names.sort_unstable();
    Ok(names.into_iter().map(|name| dir.join(name)).collect())
}

/// The permission bits. Embedded files have 0644.
pub fn mode(path: &Path) -> Result<u32> {
    if embedded_path(path).is_some() {
        return Ok(if is_dir(path) { 0o755 } else { 0o644 });
    }
    let metadata = metadata(path).map_err(|error| unreadable(path, &error))?;
    Ok(metadata.permissions().mode() & 0o7777)
}

/// A path under the working directory as messages show it; any other as it is.
pub fn relative(path: &Path) -> PathBuf {
    path.strip_prefix(absolute(Path::new("."))).unwrap_or(path).to_owned()
}

/// As Python's `os.path.abspath`. Embedded paths only lose their dots.
pub fn absolute(path: &Path) -> PathBuf {
    if path.starts_with(BUILTIN) {
        return without_dots(path);
    }
    without_dots(&std::path::absolute(or_current(path)).unwrap_or_else(|_| path.into()))
}

fn without_dots(path: &Path) -> PathBuf {
    let mut clean = PathBuf::new();
    for component in path.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir => _ = clean.pop(),
            other => clean.push(other),
        }
    }
    clean
}

/// The parent of a bare file name is the empty path, which the system does not take for `.`.
fn or_current(path: &Path) -> &Path {
    if path.as_os_str().is_empty() { Path::new(".") } else { path }
}

fn embedded_path(path: &Path) -> Option<PathBuf> {
    path.strip_prefix(BUILTIN).ok().map(without_dots)
}

fn embedded_dir(inner: &Path) -> Option<&'static Dir<'static>> {
    if inner.as_os_str().is_empty() { Some(&EMBEDDED) } else { EMBEDDED.get_dir(inner) }
}

fn unreadable(path: &Path, error: &io::Error) -> Error {
    let fault = match error.kind() {
        io::ErrorKind::NotFound => "does not exist",
        io::ErrorKind::IsADirectory => "is a directory, not a file",
        io::ErrorKind::NotADirectory => "is not in a directory",
        _ => return Error::io("read", path, error),
    };
    Diagnostic::error(Code::MissingFile, format!("{} {fault}", path.display())).into()
}
