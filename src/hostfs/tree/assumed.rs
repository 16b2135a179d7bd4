//! The tree of a host that is assumed to be freshly installed.

use std::sync::Arc;

use super::{Entry, Foreign, Kind, Shape, Tree, parent};
use crate::hostfs::store::Content;
use crate::hostfs::system::{Presence, System};
use crate::value::{Input, Result};

impl Tree {
    /// The name of the preset that stands in for the host.
    pub fn assumption(&self) -> Option<&Arc<str>> {
        Some(&self.system.as_ref()?.image.name)
    }

    /// Whether a task that we do not run has been on the host.
    pub fn has_readers(&self) -> bool {
        self.readers > 0
    }

    pub fn system(&mut self) -> Option<&mut System> {
        self.system.as_deref_mut()
    }

    pub fn assume(&mut self, system: System) {
        self.system = Some(system.into());
    }

    /// Makes a path unknown if it is absent only because the preset does not list it, and something else may have
    /// brought it. Whatever brought it may have filled the directories that lead to it, too. The same goes, on any
    /// host, for one that was removed before a task that we do not run.
    pub fn admit(&mut self, path: &str) -> Result<()> {
        let path = self.resolve(path, true)?;
        let is_absent = |path: &&str| self.find(path).is_ok_and(|found| found.shape == Shape::Absent);
        let highest = std::iter::successors(Some(&*path), |path| parent(path)).take_while(is_absent).last();
        let is_remade = |it: &Entry| it.kind == Kind::Removal && it.readers_before < self.readers;
        if let Some(removed) = highest.filter(|path| self.entries.get(path).is_some_and(is_remade)) {
            let what = format!("what a task that is not run leaves at {removed}").into();
            self.entries.remove(removed);
            self.foreign.insert(
                removed.into(),
                Foreign { recursive: true, inputs: vec![Input::Volatile { what }].into() },
            );
        } else if let Some((highest, system)) = highest.zip(self.system.as_mut())
            && !system.would_know_of(highest)
        {
            system.admit(highest);
        }
        Ok(())
    }

    /// A command that names `path` may fill the directory that it is or lies in, if the playbook made that directory.
    pub fn admit_around(&mut self, path: &str) {
        let Ok(path) = self.resolve(path, true) else { return };
        let is_directory = |dir: &&str| self.find(dir).is_ok_and(|found| found.shape == Shape::Directory);
        let dir = std::iter::once(&*path).chain(parent(&path)).find(is_directory);
        if let Some((dir, system)) = dir.zip(self.system.as_mut())
            && system.presence(dir) == Presence::Absent
        {
            system.admit(dir);
        }
    }

    pub(super) fn assumed_content(&self, path: &str) -> Option<Content> {
        let text = &self.system.as_ref()?.image.os_release;
        (matches!(path, "/etc/os-release" | "/usr/lib/os-release") && !text.is_empty())
            .then(|| Content::new(text.as_bytes()))
    }

    /// The name of anything that the preset, a package or a task may have put in `dir`, at any depth.
    /// `None` if we cannot list them.
    pub fn possible_names(&self, dir: &str) -> Option<Vec<String>> {
        let system = self.system.as_ref().filter(|it| it.knows_files && self.base.is_none())?;
        let dir = self.resolve(dir, true).ok()?;
        let mut names = match self.find(&dir).ok()?.shape {
            Shape::Absent => return Some(Vec::new()),
            Shape::Directory => system.possible_names(&dir)?,
            _ => return None,
        };
        // Only a directory that is absent has no names.
        names.push(".".into());
        names.extend(
            self.touched_inside(&dir)?.flat_map(|path| path[dir.len()..].split('/')).map(String::from),
        );
        Some(names)
    }

    /// If the preset has a link at `path` that no task has touched: its target, where that is known.
    pub fn assumed_link(&self, path: &str) -> Option<Option<Arc<str>>> {
        let is_in_base =
            || self.base.as_ref().is_some_and(|base| !matches!(base.get(&self.host, path), Ok(None)));
        let system = self.system.as_ref().filter(|it| it.knows_files)?;
        let is_untouched = || {
            self.entries
                .get(path)
                .is_none_or(|it| matches!(it.kind, Kind::Directory | Kind::Attributes | Kind::Edit))
                && self.find(path).is_ok_and(|found| matches!(found.shape, Shape::File | Shape::Directory))
        };
        system.link(path).filter(|_| is_untouched() && !is_in_base()).map(|target| target.map(Arc::from))
    }

    /// A preset lists links as files, so one that a task wants for a link may be one already.
    pub fn admit_link(&mut self, path: &str) -> Result<()> {
        let path = self.resolve(path, false)?;
        if self.find(&path)?.shape == Shape::File
            && !self.entries.contains_key(&path)
            && let Some(system) = &mut self.system
        {
            system.admit(&path);
        }
        Ok(())
    }
}
