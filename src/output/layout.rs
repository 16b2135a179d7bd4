//! One top-level name of the output as files on disk: comparing it with what is there, and creating it.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Write};
use std::os::unix::fs::MetadataExt;
use std::path::Path;

use rustix::fs::{self, AtFlags, FileType, OFlags};

use super::dir::{Dir, Visit, bits};
use super::item::HostFiles;
use crate::hostfs::store::Content;
use crate::hostfs::tree::Kind;
use crate::value::{Error, Result};

/// How a write changed the directory, counting the hosts' files and links.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Changes {
    /// Those that have files.
    pub hosts: usize,
    pub added: usize,
    pub changed: usize,
    pub removed: usize,
    pub unchanged: usize,
}

impl std::ops::Add for Changes {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            hosts: self.hosts + other.hosts,
            added: self.added + other.added,
            changed: self.changed + other.changed,
            removed: self.removed + other.removed,
            unchanged: self.unchanged + other.unchanged,
        }
    }
}

pub struct Layout<'a> {
    pub name: &'a str,
    /// By path from the name, which itself is the empty path. A directory sorts before what it holds.
    nodes: BTreeMap<&'a str, Node<'a>>,
    /// The disk has exactly this.
    pub is_current: bool,
}

enum Node<'a> {
    Directory { mode: u32 },
    File { content: &'a Content, mode: u32, is_current: bool },
    Link { target: &'a str },
}

/// Where a new tree is built.
pub struct Stage<'a> {
    dir: &'a Dir,
    /// The old tree, whose unchanged files are linked, and so keep their times.
    old: Option<&'a Dir>,
    /// The permission bits that the umask lets through.
    permitted: u32,
    /// Writing past it would end the process with a signal, before it could say why or clean up.
    size_limit: Option<u64>,
}

impl<'a> Layout<'a> {
    pub fn of_host(name: &'a str, host: &'a HostFiles) -> Self {
        let mut layout = Self { name, nodes: BTreeMap::new(), is_current: false };
        for (path, item) in host.paths.iter().filter(|(path, _)| &***path != "/") {
            let mode = item.mode.map_or(0o644, |mode| mode.0);
            let node = match (&item.content, &item.target) {
                (Some(content), _) => Node::File { content, mode: readable(mode), is_current: false },
                (_, Some(target)) => Node::Link { target },
                // We must be able to fill it, and later to empty it.
                _ if item.kind == Kind::Directory => Node::Directory { mode: mode & 0o777 | 0o700 },
                _ => continue,
            };
            for (end, _) in path.match_indices('/') {
                layout.nodes.entry(&path[..end]).or_insert(Node::Directory { mode: 0o755 });
            }
            layout.nodes.insert(path, node);
        }
        layout
    }

    /// Files in a private directory, or with an empty path the one file that has this name.
    pub fn of_files(
        name: &'a str,
        files: impl IntoIterator<Item = (&'a str, &'a Content)>,
        mode: u32,
    ) -> Self {
        let mut nodes = BTreeMap::from([("", Node::Directory { mode: 0o700 })]);
        nodes.extend(
            files.into_iter().map(|(path, content)| (path, Node::File { content, mode, is_current: false })),
        );
        Self { name, nodes, is_current: false }
    }

    /// Files with their modes, in directories that anyone may read.
    pub fn of_tree(name: &'a str, files: impl IntoIterator<Item = (&'a str, &'a Content, u32)>) -> Self {
        let mut layout = Self::empty(name);
        for (path, content, mode) in files {
            for (end, _) in path.match_indices('/') {
                layout.nodes.entry(&path[..end]).or_insert(Node::Directory { mode: 0o755 });
            }
            layout.nodes.insert(path, Node::File { content, mode, is_current: false });
        }
        layout
    }

    /// What must not be there.
    pub fn empty(name: &'a str) -> Self {
        Self { name, nodes: BTreeMap::new(), is_current: false }
    }

    pub fn is_empty(&self) -> bool {
        self.nodes.is_empty()
    }

    /// Finds out what `old` already has of it. `kind` is what it has under this name.
    pub fn compare(&mut self, old: Option<(&Dir, FileType)>) -> Result<Changes> {
        let mut changes = Changes::default();
        let (mut seen, mut current) = (0, 0);
        let nodes = &mut self.nodes;
        let mut visit = |visit: Visit| {
            let node = nodes.get_mut(visit.path);
            let is_wanted = node.as_ref().is_some_and(|node| !matches!(node, Node::Directory { .. }));
            let is_current = node.map_or(Ok(false), |node| node.compare(&visit))?;
            seen += 1;
            current += usize::from(is_current);
            match (visit.kind, is_wanted, is_current) {
                (FileType::Directory, ..) => {}
                (_, false, _) => changes.removed += 1,
                (_, true, false) => changes.changed += 1,
                (_, true, true) => changes.unchanged += 1,
            }
            Ok(())
        };
        if let Some((old, kind)) = old {
            let inner = (kind == FileType::Directory).then(|| old.child(self.name)).transpose()?;
            visit(Visit { dir: inner.as_ref().unwrap_or(old), name: self.name.as_ref(), path: "", kind })?;
            inner.map_or(Ok(()), |inner| inner.walk(&mut visit))?;
        }
        self.is_current = seen == current && current == self.nodes.len();
        let files = self.nodes.values().filter(|node| !matches!(node, Node::Directory { .. })).count();
        Ok(Changes { added: files.saturating_sub(changes.changed + changes.unchanged), ..changes })
    }

    /// Every name is created anew and exclusively, so no link is ever written through.
    pub fn create(&self, stage: &Stage, shown: &Path) -> Result<()> {
        let mut full = String::from(self.name);
        for (path, node) in &self.nodes {
            full.replace_range(self.name.len().., path);
            let created = match *node {
                Node::Directory { mode } => stage.directory(&full, mode),
                Node::Link { target } => fs::symlinkat(target, stage.dir, &*full).map_err(Into::into),
                Node::File { is_current: true, .. } if stage.link(&full) => Ok(()),
                Node::File { content, mode, .. } => stage.file(&full, &content.bytes()?, mode),
            };
            created.map_err(|error| Error::io("write", &shown.join(&full), &error))?;
        }
        Ok(())
    }
}

impl Node<'_> {
    fn compare(&mut self, visit: &Visit) -> Result<bool> {
        Ok(match (self, visit.kind) {
            (Self::Directory { mode }, FileType::Directory) => visit.dir.metadata()?.mode() & 0o777 == *mode,
            (Self::Link { target }, FileType::Symlink) => visit.dir.read_link(visit.name)? == *target,
            (Self::File { content, mode, is_current }, FileType::RegularFile) => {
                // A file that cannot be read is simply written again.
                if let Ok(Some((bytes, found_mode))) = visit.dir.read(visit.name, content.len()) {
                    *is_current = found_mode == *mode && *bytes == *content.bytes()?;
                }
                *is_current
            }
            _ => false,
        })
    }
}

impl<'a> Stage<'a> {
    /// `dir` must be new, so that its mode shows the umask.
    pub fn new(dir: &'a Dir, old: Option<&'a Dir>) -> Result<Self> {
        let size_limit = rustix::process::getrlimit(rustix::process::Resource::Fsize).current;
        Ok(Self { dir, old, permitted: dir.metadata()?.mode() & 0o777, size_limit })
    }

    fn directory(&self, path: &str, mode: u32) -> io::Result<()> {
        fs::mkdirat(self.dir, path, bits(mode))?;
        if mode & !self.permitted != 0 {
            fs::chmodat(self.dir, path, bits(mode), AtFlags::empty())?;
        }
        Ok(())
    }

    fn file(&self, path: &str, bytes: &[u8], mode: u32) -> io::Result<()> {
        let flags = OFlags::WRONLY | OFlags::CREATE | OFlags::EXCL | OFlags::CLOEXEC;
        let mut file = File::from(fs::openat(self.dir, path, flags, bits(mode & 0o777))?);
        if self.size_limit.is_some_and(|limit| bytes.len() as u64 > limit) {
            return Err(rustix::io::Errno::FBIG.into());
        }
        file.write_all(bytes)?;
        if mode & !self.permitted != 0 {
            fs::fchmod(&file, bits(mode))?;
        }
        Ok(())
    }

    fn link(&self, path: &str) -> bool {
        self.old.is_some_and(|old| fs::linkat(old, path, self.dir, path, AtFlags::empty()).is_ok())
    }
}

/// Whoever renders a file must be able to deploy it; root can read anything.
fn readable(mode: u32) -> u32 {
    if mode & 0o400 != 0 || rustix::process::geteuid().is_root() { mode } else { mode | 0o400 }
}
