//! An open directory. Nothing done through it follows a symbolic link that it lists.

use std::ffi::{OsStr, OsString};
use std::fs::File;
use std::io::{self, Read};
use std::os::fd::{AsFd, BorrowedFd};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use rustix::fs::{self, AtFlags, FileType, Mode, OFlags};

use crate::value::{Error, Result};

const READ: OFlags = OFlags::RDONLY.union(OFlags::NOFOLLOW).union(OFlags::CLOEXEC).union(OFlags::NONBLOCK);

pub struct Dir {
    fd: File,
    path: PathBuf,
}

/// What a walk comes upon.
pub struct Visit<'a> {
    /// The directory that holds it, or that it is.
    pub dir: &'a Dir,
    pub name: &'a OsStr,
    /// From where the walk began, starting with a slash.
    pub path: &'a str,
    pub kind: FileType,
}

impl Dir {
    pub fn open(path: &Path) -> io::Result<Self> {
        Ok(Self { fd: fs::open(path, READ | OFlags::DIRECTORY, Mode::empty())?.into(), path: path.into() })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn child(&self, name: impl AsRef<OsStr>) -> Result<Self> {
        let name = name.as_ref();
        let fd = fs::openat(self, name, READ | OFlags::DIRECTORY, Mode::empty());
        Ok(Self { fd: fd.map_err(self.failed("open", name))?.into(), path: self.path.join(name) })
    }

    pub fn create_child(&self, name: &str) -> Result<Self> {
        fs::mkdirat(self, name, bits(0o777)).map_err(self.failed("create", name))?;
        self.child(name)
    }

    /// `None` if it is not there.
    pub fn kind_of(&self, name: impl AsRef<OsStr>) -> Result<Option<FileType>> {
        match fs::statat(self, name.as_ref(), AtFlags::SYMLINK_NOFOLLOW) {
            Err(rustix::io::Errno::NOENT) => Ok(None),
            status => {
                let mode = status.map_err(self.failed("read", name))?.st_mode;
                Ok(Some(FileType::from_raw_mode(mode)))
            }
        }
    }

    pub fn metadata(&self) -> Result<std::fs::Metadata> {
        self.fd.metadata().map_err(self.failed("read", ""))
    }

    /// In no order.
    pub fn list(&self) -> Result<Vec<(OsString, FileType)>> {
        let mut entries = Vec::new();
        for entry in fs::Dir::read_from(self).map_err(self.failed("read", ""))? {
            let entry = entry.map_err(self.failed("read", ""))?;
            let name = OsStr::from_bytes(entry.file_name().to_bytes());
            if name != "." && name != ".." {
                let kind = match entry.file_type() {
                    FileType::Unknown => self.kind_of(name)?.unwrap_or(FileType::Unknown),
                    kind => kind,
                };
                entries.push((name.into(), kind));
            }
        }
        Ok(entries)
    }

    /// Visits everything beneath, each directory before what it holds.
    pub fn walk(&self, visit: &mut dyn FnMut(Visit) -> Result<()>) -> Result<()> {
        self.walk_from("", visit)
    }

    fn walk_from(&self, prefix: &str, visit: &mut dyn FnMut(Visit) -> Result<()>) -> Result<()> {
        for (name, kind) in self.list()? {
            let path = [prefix, "/", &name.to_string_lossy()].concat();
            let inner = (kind == FileType::Directory).then(|| self.child(&name)).transpose()?;
            visit(Visit { dir: inner.as_ref().unwrap_or(self), name: &name, path: &path, kind })?;
            inner.map_or(Ok(()), |inner| inner.walk_from(&path, visit))?;
        }
        Ok(())
    }

    /// A regular file's bytes and permission bits. `None` if it is anything else, or longer than `most`.
    pub fn read(&self, name: impl AsRef<OsStr>, most: usize) -> Result<Option<(Vec<u8>, u32)>> {
        let read = || {
            let mut file = match fs::openat(self, name.as_ref(), READ, Mode::empty()) {
                Err(rustix::io::Errno::NOENT | rustix::io::Errno::LOOP) => return Ok(None),
                fd => File::from(fd?),
            };
            let status = file.metadata()?;
            if !status.is_file() || status.len() > most as u64 {
                return Ok(None);
            }
            let mut bytes = vec![0; status.len() as usize];
            file.read_exact(&mut bytes)?;
            Ok::<_, io::Error>(Some((bytes, status.mode() & 0o7777)))
        };
        read().map_err(self.failed("read", &name))
    }

    pub fn read_link(&self, name: &OsStr) -> Result<String> {
        let target = fs::readlinkat(self, name, Vec::new()).map_err(self.failed("read", name))?;
        Ok(target.to_string_lossy().into())
    }

    /// Makes the error for a system call on `name`. `action` is a verb.
    pub fn failed<E: Into<io::Error>>(
        &self,
        action: &str,
        name: impl AsRef<OsStr>,
    ) -> impl FnOnce(E) -> Error {
        move |error| Error::io(action, &self.path.join(name.as_ref()), &error.into())
    }
}

impl AsFd for Dir {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.fd.as_fd()
    }
}

pub fn bits(mode: u32) -> Mode {
    Mode::from_bits_truncate(mode as fs::RawMode)
}
