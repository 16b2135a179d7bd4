//! Putting a new tree in the old one's place, under a lock, so that no kill loses either.
//!
//! The usual way is one exchange of two directories. Where that cannot be done, the finished
//! changes move into the output as a journal, which this run or the next carries out.

use std::fs::{DirBuilder, Permissions};
use std::io::ErrorKind;
use std::os::unix::fs::{DirBuilderExt, MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use rustix::fs::{self, FileType, FlockOperation, RenameFlags};
use rustix::io::Errno;

use super::dir::Dir;
use super::manifest::MANIFEST;
use super::refusal::refusal;
use crate::value::{Error, Result};

/// The journal, while it is in the output.
pub const INCOMPLETE: &str = ".noderender-incomplete";
/// The workshop, when it cannot be beside the output.
pub const WORKSHOP: &str = ".noderender";

/// A journal holds what comes, an empty directory named for each thing that goes, and what has gone.
const JOURNAL: &str = "journal";
const NEW: &str = "new";
const GONE: &str = "gone";
const OLD: &str = "old";

/// A private, locked directory on the output's file system. Dropping it deletes it.
pub struct Workshop {
    dir: Dir,
    out: PathBuf,
}

impl Workshop {
    /// Waits for any other run, and finishes or clears away what a killed one left. `out` is canonical.
    pub fn open(out: &Path) -> Result<Self> {
        let path = match (out.parent(), out.file_name()) {
            (Some(parent), Some(name)) if !out.exists() || can_replace(parent, out) => {
                parent.join(format!(".{}{WORKSHOP}", name.to_string_lossy()))
            }
            _ => out.join(WORKSHOP),
        };
        let workshop = Self { dir: lock(&path)?, out: out.into() };
        workshop.clear()?;
        if let Some(out) = workshop.output()?
            && out.kind_of(INCOMPLETE)?.is_some()
        {
            workshop.carry_out(&out)?;
            workshop.clear()?;
        }
        Ok(workshop)
    }

    pub fn output(&self) -> Result<Option<Dir>> {
        match Dir::open(&self.out) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
            opened => opened.map(Some).map_err(|error| Error::io("open", &self.out, &error)),
        }
    }

    pub fn is_inside(&self) -> bool {
        self.dir.path().starts_with(&self.out)
    }

    /// The empty directory in which to build.
    pub fn begin(&self) -> Result<Dir> {
        self.dir.create_child(JOURNAL)?.create_child(NEW)
    }

    /// Makes what was built the output. False if this file system cannot do that in one step.
    pub fn exchange(&self, old: Option<&Dir>) -> Result<bool> {
        let new = self.dir.path().join(JOURNAL).join(NEW);
        let failed = |error| Error::io("replace", &self.out, &error);
        let Some(old) = old else { return std::fs::rename(new, &self.out).map(|()| true).map_err(failed) };
        let status = old.metadata()?;
        // Only root may give a directory away, and for others it is theirs already.
        _ = std::os::unix::fs::chown(&new, Some(status.uid()), Some(status.gid()));
        std::fs::set_permissions(&new, status.permissions()).map_err(failed)?;
        match fs::renameat_with(fs::CWD, &new, fs::CWD, &self.out, RenameFlags::EXCHANGE) {
            Err(Errno::INVAL | Errno::NOSYS | Errno::NOTSUP | Errno::XDEV | Errno::BUSY) => Ok(false),
            done => done.map(|()| true).map_err(|error| failed(error.into())),
        }
    }

    /// Moves each name that was built into the output, and those of `gone` out of it.
    pub fn apply<'a>(&self, out: &Dir, gone: impl Iterator<Item = &'a str>) -> Result<()> {
        let journal = self.dir.child(JOURNAL)?;
        journal.create_child(OLD)?;
        let markers = journal.create_child(GONE)?;
        for name in gone {
            markers.create_child(name)?;
        }
        fs::renameat(&self.dir, JOURNAL, out, INCOMPLETE).map_err(out.failed("create", INCOMPLETE))?;
        self.carry_out(out)
    }

    /// It can be cut short and begun again at any point.
    fn carry_out(&self, out: &Dir) -> Result<()> {
        let journal = out.child(INCOMPLETE)?;
        let (new, old) = (journal.child(NEW)?, journal.child(OLD)?);
        let set_aside = |name: &std::ffi::OsStr| match fs::renameat(out, name, &old, name) {
            Err(Errno::NOENT) => Ok(()),
            moved => moved.map_err(out.failed("replace", name)),
        };
        for (name, _) in journal.child(GONE)?.list()? {
            set_aside(&name)?;
        }
        let mut coming = new.list()?;
        coming.sort_by_key(|(name, _)| name == MANIFEST);
        for (name, kind) in coming {
            if kind == FileType::Directory || out.kind_of(&name)? == Some(FileType::Directory) {
                set_aside(&name)?;
            }
            fs::renameat(&new, &name, out, &name).map_err(out.failed("replace", &name))?;
        }
        fs::renameat(out, INCOMPLETE, &self.dir, JOURNAL).map_err(out.failed("remove", INCOMPLETE))
    }

    fn clear(&self) -> Result<()> {
        if self.dir.kind_of(JOURNAL)? != Some(FileType::Directory) {
            return Ok(());
        }
        let journal = self.dir.child(JOURNAL)?;
        // Hosts are deleted on all cores; the last step takes what is left, and reports any failure.
        for trees in [NEW, OLD].into_iter().filter_map(|name| journal.child(name).ok()) {
            trees
                .list()?
                .par_iter()
                .for_each(|(name, _)| drop(std::fs::remove_dir_all(trees.path().join(name))));
        }
        std::fs::remove_dir_all(journal.path()).map_err(self.dir.failed("remove", JOURNAL))
    }
}

impl Drop for Workshop {
    /// What cannot be deleted now is met, and reported, by the next run.
    fn drop(&mut self) {
        _ = self.clear();
        _ = std::fs::remove_dir(self.dir.path());
    }
}

/// Gives `to` the same tree as `from`, sharing its files.
pub fn carry_over(from: &Path, to: &Path) -> Result<()> {
    for entry in walkdir::WalkDir::new(from).follow_root_links(false) {
        let entry = entry.map_err(|error| Error::io("read", from, &error.into()))?;
        let source = entry.path();
        let copy: PathBuf = to.iter().chain(source.strip_prefix(from).unwrap_or(source)).collect();
        let carry = || {
            if entry.file_type().is_dir() {
                std::fs::create_dir(&copy)?;
                return std::fs::set_permissions(
                    &copy,
                    Permissions::from_mode(source.metadata()?.mode() | 0o700),
                );
            }
            std::fs::hard_link(source, &copy).or_else(|error| match entry.file_type() {
                kind if kind.is_file() => std::fs::copy(source, &copy).map(drop),
                kind if kind.is_symlink() => std::os::unix::fs::symlink(source.read_link()?, &copy),
                _ => Err(error),
            })
        };
        carry().map_err(|error| Error::io("keep", source, &error))?;
    }
    Ok(())
}

/// Whether `parent` can be written and `out` is not a mount point.
fn can_replace(parent: &Path, out: &Path) -> bool {
    let device = |path: &Path| path.metadata().map(|status| status.dev()).ok();
    // A bind mount has its parent's device, but shows in how this rename, which can never succeed, is refused.
    let is_bound = fs::rename(parent.join("."), out.join(".")) == Err(Errno::XDEV);
    device(parent) == device(out) && !is_bound && fs::access(parent, fs::Access::WRITE_OK).is_ok()
}

fn lock(path: &Path) -> Result<Dir> {
    let failed = |error| Error::io("create", path, &error);
    loop {
        match DirBuilder::new().mode(0o700).create(path) {
            Err(error) if error.kind() != ErrorKind::AlreadyExists => return Err(failed(error)),
            _ => {}
        }
        let dir = match Dir::open(path) {
            Err(error) if error.kind() == ErrorKind::NotFound => continue,
            opened => opened.map_err(failed)?,
        };
        fs::flock(&dir, FlockOperation::LockExclusive).map_err(dir.failed("lock", ""))?;
        // The run that held the lock deleted the directory before letting go.
        let locked = dir.metadata()?;
        if !path.symlink_metadata().is_ok_and(|now| (now.dev(), now.ino()) == (locked.dev(), locked.ino())) {
            continue;
        }
        if locked.uid() != rustix::process::geteuid().as_raw() {
            return Err(refusal(format!("{} belongs to another user", path.display())).help("remove it"));
        }
        return Ok(dir);
    }
}
