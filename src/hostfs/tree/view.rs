//! Looking into a tree as a module looks at a host: through links, and down to the base.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::sync::Arc;

use super::base::BaseNode;
use super::{Condition, Kind, Tree};
use crate::diagnostic::{Code, Diagnostic};
use crate::hostfs::store::Content;
use crate::hostfs::system::Presence;
use crate::limits::{LINK_HOPS, NAME_BYTES, PATH_BYTES, PATH_DEPTH};
use crate::value::{Cause, Error, Input, InputSet, Result, Text};

#[derive(Clone, Debug, PartialEq)]
pub enum Shape {
    Absent,
    File,
    Directory,
    Link(Text),
    /// Only the host could tell.
    Unknown,
}

#[derive(Clone, Debug)]
pub struct Found {
    pub shape: Shape,
    /// The permission bits, if they are known.
    pub mode: Option<u32>,
}

/// What is known of a path that has no entry of its own.
enum Beneath<'a> {
    Absent,
    Base(&'a BaseNode),
    /// A file or directory of the preset, whose contents are unknown.
    Assumed(Shape),
    /// With what would settle it, unless that is the host's own copy.
    Unknown(Option<&'a InputSet>),
}

impl Tree {
    /// The path with no dots and no known links, the last name excepted unless `follow` is set.
    pub fn resolve(&self, path: &str, follow: bool) -> Result<Arc<str>> {
        check_path(path)?;
        if self.is_resolved(path, follow)? {
            return Ok(path.into());
        }
        let mut pending: Vec<Cow<str>> = names(path).rev().map(Cow::from).collect();
        let (mut resolved, mut hops) = (String::with_capacity(path.len()), 0);
        while let Some(name) = pending.pop() {
            let start = resolved.len();
            if name == ".." {
                if start == 0 && hops == 0 {
                    return Err(unsafe_path(format!("the path {path} climbs above the host's root")));
                }
                resolved.truncate(resolved.rfind('/').unwrap_or(0));
                continue;
            }
            resolved.extend(["/", &name]);
            if (follow || !pending.is_empty())
                && let Some(target) = self.link_at(&resolved)?
            {
                hops += 1;
                if hops > LINK_HOPS {
                    return Err(Error::new(format!("too many levels of symbolic links in {path}")));
                }
                resolved.truncate(if target.starts_with('/') { 0 } else { start });
                pending.extend(names(&target).rev().map(|name| name.to_owned().into()));
            }
        }
        if hops > 0 && !resolved.is_empty() {
            check_path(&resolved)?;
        }
        Ok(if resolved.is_empty() { "/".into() } else { resolved.into() })
    }

    /// Most paths are, and this tells so without building another.
    fn is_resolved(&self, path: &str, follow: bool) -> Result<bool> {
        let mut start = 1;
        for end in memchr::memchr_iter(b'/', path.as_bytes()).skip(1).chain([path.len()]) {
            let is_followed = follow || end < path.len();
            if matches!(&path[start..end], "" | "." | "..")
                || is_followed && self.link_at(&path[..end])?.is_some()
            {
                return Ok(false);
            }
            start = end + 1;
        }
        Ok(true)
    }

    /// What lies at a resolved path.
    pub fn find(&self, path: &str) -> Result<Found> {
        let entry = self.entries.get(path);
        let stated_mode = entry.filter(|entry| entry.mode_known).map(|entry| entry.mode);
        let shape = match entry.map(|entry| (entry.kind, entry)) {
            Some((Kind::Edit, entry)) if entry.when == Condition::Exists && !entry.complete => {
                match self.beneath(path)? {
                    Beneath::Assumed(shape) => shape,
                    _ => Shape::Unknown,
                }
            }
            Some((Kind::File | Kind::Edit, _)) => Shape::File,
            Some((Kind::Link, entry)) => entry.target.clone().map_or(Shape::Unknown, Shape::Link),
            Some((Kind::Directory, _)) => Shape::Directory,
            Some((Kind::Removal, _)) => Shape::Absent,
            Some((Kind::Undecided, _)) => Shape::Unknown,
            Some((Kind::Attributes, _)) | None => match self.beneath(path)? {
                Beneath::Base(node) => {
                    let shape = if node.is_dir { Shape::Directory } else { Shape::File };
                    let shape = node.target.clone().map_or(shape, |target| Shape::Link(target.into()));
                    return Ok(Found { shape, mode: stated_mode.or(Some(node.mode)) });
                }
                _ if self.has_contents(path) => Shape::Directory,
                Beneath::Assumed(shape) => shape,
                Beneath::Absent => Shape::Absent,
                Beneath::Unknown(_) => Shape::Unknown,
            },
        };
        Ok(Found { shape, mode: stated_mode })
    }

    /// All the bytes of the file at a resolved path. It fails as unknown where only the host has them.
    pub fn read(&self, path: &str) -> Result<Content> {
        let known = match self.entries.get(path).filter(|entry| entry.kind != Kind::Attributes) {
            Some(entry) => entry.content.clone().filter(|_| entry.complete),
            None => match self.beneath(path)? {
                Beneath::Base(node) => Some(node.content()?),
                Beneath::Assumed(_) => self.assumed_content(path),
                _ => None,
            },
        };
        known.ok_or_else(|| self.unknown(path))
    }

    /// The paths in a directory that are known to exist, sorted.
    pub fn children(&self, dir: &str) -> Result<Vec<Arc<str>>> {
        let start = dir.trim_end_matches('/').len() + 1;
        let own = self.entries.inside(dir).filter_map(|(path, _)| names(&path[start..]).next());
        let mut candidates: BTreeSet<_> = own.collect();
        if let Some(base) = &self.base {
            candidates.extend(base.names(&self.host, dir)?);
        }
        let mut children = Vec::new();
        for path in candidates.into_iter().map(|name| join(dir, name)) {
            if self.find(&path)?.shape != Shape::Absent {
                children.push(path.into());
            }
        }
        Ok(children)
    }

    /// As `children`, but it fails as unknown if the host may have others.
    pub fn all_children(&self, dir: &str) -> Result<Vec<Arc<str>>> {
        if let Some((path, _)) = self.foreign.inside(dir).next() {
            return Err(self.unknown(path));
        }
        let is_new = self.entries.get(dir).is_some_and(|entry| entry.complete);
        match self.beneath(dir)? {
            Beneath::Unknown(inputs) if inputs.is_some() || !is_new => Err(self.unknown(dir)),
            Beneath::Assumed(_) if !is_new => Err(self.unknown(dir)),
            _ => self.children(dir),
        }
    }

    /// The paths in `dir` that tasks have touched, also those that we do not run. `None` if such a task may have filled it.
    pub(super) fn touched_inside(&self, dir: &str) -> Option<impl Iterator<Item = &str>> {
        let own =
            self.entries.inside(dir).filter(|(_, it)| it.kind != Kind::Removal).map(|(path, _)| &**path);
        let is_filled =
            self.foreign.contains_key(dir) || self.foreign.inside(dir).any(|(_, it)| it.recursive);
        (!is_filled).then(|| own.chain(self.foreign.inside(dir).map(|(path, _)| &**path)))
    }

    /// Whether what lies at a resolved path follows from a task that may have failed.
    pub fn rests_on_ignored_task(&self, path: &str) -> bool {
        let above =
            std::iter::successors(parent(path), |dir| parent(dir)).filter_map(|it| self.entries.get(it));
        // A directory that may be the host's own says nothing of its contents.
        let mut telling =
            above.filter(|it| it.kind != Kind::Directory || it.complete).chain(self.entries.get(path));
        telling.any(|it| it.may_have_failed) || self.entries.any_inside(path, |it| it.may_have_failed)
    }

    /// The error that names what would settle a resolved path.
    pub fn unknown(&self, path: &str) -> Error {
        // An undecided file with no inputs follows a fault that is already reported.
        let own =
            self.entries.get(path).filter(|entry| entry.kind == Kind::Undecided).map(|entry| &entry.inputs);
        let inherited = match self.beneath(path) {
            Ok(Beneath::Unknown(inputs)) => inputs,
            _ => None,
        };
        let by_default = || vec![Input::File { host: None, path: path.into() }].into();
        Error::unknown(self.for_task(&own.or(inherited).cloned().unwrap_or_else(by_default)))
    }

    fn link_at(&self, path: &str) -> Result<Option<Arc<str>>> {
        Ok(match (self.entries.get(path), &self.base) {
            (Some(entry), _) => entry.target.clone().map(Text::expose_shared),
            (None, Some(base)) => {
                let target = base.get(&self.host, path)?.and_then(|node| node.target.clone());
                if target.is_some() && matches!(self.beneath(path)?, Beneath::Base(_)) {
                    target
                } else {
                    None
                }
            }
            (None, None) => None,
        })
    }

    fn has_contents(&self, dir: &str) -> bool {
        let exists = |entry: &super::Entry| entry.kind != Kind::Removal && entry.when != Condition::Exists;
        dir == "/" || self.entries.any_inside(dir, exists)
    }

    fn beneath(&self, path: &str) -> Result<Beneath<'_>> {
        let ancestors = || std::iter::successors(parent(path), |dir| parent(dir));
        let around = || ancestors().find_map(|dir| self.foreign.get(dir).filter(|it| it.recursive));
        if let Some(foreign) = self.foreign.get(path).or_else(around) {
            return Ok(Beneath::Unknown(Some(&foreign.inputs)));
        }
        let (mut is_hidden, mut is_gone) = (false, false);
        for above in ancestors().filter_map(|dir| self.entries.get(dir)) {
            if above.kind == Kind::Undecided && !is_hidden {
                return Ok(Beneath::Unknown(Some(&above.inputs)));
            }
            is_gone |= !matches!(above.kind, Kind::Directory | Kind::Attributes);
            is_hidden |= above.complete || is_gone;
        }
        let system = self.system.as_ref().filter(|system| system.knows_files && !is_gone);
        let node = match &self.base {
            _ if is_hidden => None,
            Some(base) => base.get(&self.host, path)?,
            None if system.is_some() => None,
            None => return Ok(Beneath::Unknown(None)),
        };
        let made_for_foreign = || self.foreign.inside(path).next().map(|(_, it)| &it.inputs);
        Ok(match (node, system.map(|system| system.presence(path))) {
            (Some(node), _) => Beneath::Base(node),
            (_, Some(Presence::Unknown)) => Beneath::Unknown(None),
            (_, Some(Presence::File)) if !is_hidden => Beneath::Assumed(Shape::File),
            (_, Some(Presence::Directory)) if !is_hidden => Beneath::Assumed(Shape::Directory),
            _ => made_for_foreign().map_or(Beneath::Absent, |inputs| Beneath::Unknown(Some(inputs))),
        })
    }
}

/// The directory of a resolved path; the root has none.
pub fn parent(path: &str) -> Option<&str> {
    let slash = path.bytes().rposition(|byte| byte == b'/')?;
    (slash + 1 < path.len()).then(|| &path[..slash.max(1)])
}

/// As Python's `os.path.join`.
pub fn join(dir: &str, name: &str) -> String {
    match (name.starts_with('/'), dir.ends_with('/')) {
        (true, _) => name.into(),
        (_, true) => [dir, name].concat(),
        _ => [dir, "/", name].concat(),
    }
}

fn names(path: &str) -> impl DoubleEndedIterator<Item = &str> {
    path.split('/').filter(|name| !matches!(*name, "" | "."))
}

fn check_path(path: &str) -> Result<()> {
    if path.len() > PATH_BYTES {
        return Err(Error::limit("a path's length", format_args!("{PATH_BYTES} bytes")));
    }
    if path.len() > PATH_DEPTH && names(path).count() > PATH_DEPTH {
        return Err(Error::limit("a path's depth", format_args!("{PATH_DEPTH} directories")));
    }
    if path.len() > NAME_BYTES && names(path).any(|name| name.len() > NAME_BYTES) {
        return Err(Error::limit("a file name's length", format_args!("{NAME_BYTES} bytes")));
    }
    if path.contains('\0') {
        return Err(unsafe_path(format!("the path {path:?} holds a NUL character")));
    }
    if !path.starts_with('/') {
        let error = Error::unsupported(format_args!("the relative path {path:?}"));
        return Err(error.help("where it lands depends on how Ansible connects; start it with `/`"));
    }
    Ok(())
}

fn unsafe_path(message: String) -> Error {
    Error::with_cause(Cause::Refused, Diagnostic::error(Code::UnsafePath, message))
}
