//! What the modules do to a host's file system, done to its tree instead.

use std::sync::Arc;

use super::attributes::{RequestedAttributes, either_changed};
use super::call::{Call, failure};
use super::module::Family;
use crate::hostfs::edit::Edit;
use crate::hostfs::store::Content;
use crate::hostfs::tree::journal::{Action, Manner, Step};
use crate::hostfs::tree::{Condition, Entry, Found, Kind, Shape, Tree, parent};
use crate::python::re::Release;
use crate::value::{Cause, Result};

/// Every Linux host has these, so a `dest` that names one is a directory even without a base.
const STANDARD_DIRECTORIES: &str = "/bin /boot /etc /etc/default /etc/init.d /etc/pki /etc/security /etc/ssh \
    /etc/ssl /etc/ssl/certs /etc/sysconfig /etc/systemd /etc/systemd/system /home /lib /lib/systemd/system /mnt \
    /opt /root /run /sbin /srv /tmp /usr /usr/bin /usr/lib /usr/lib/systemd/system /usr/local /usr/local/bin \
    /usr/local/etc /usr/local/lib /usr/local/sbin /usr/local/share /usr/local/src /usr/sbin /usr/share /var \
    /var/lib /var/log /var/tmp /etc/apt/sources.list.d /etc/cron.d /etc/cron.daily /etc/logrotate.d \
    /etc/modprobe.d /etc/modules-load.d /etc/pam.d /etc/profile.d /etc/sudoers.d /etc/sysctl.d \
    /etc/tmpfiles.d /etc/yum.repos.d";

/// One module's access to one host. Paths given to its methods are resolved, unless they say otherwise.
pub struct Disk<'a> {
    pub call: &'a Call<'a>,
    pub tree: &'a mut Tree,
    /// `None` if only the host could tell.
    pub changed: Option<bool>,
    pub paths: Vec<Arc<str>>,
    pub manner: Option<Arc<Manner>>,
}

impl Disk<'_> {
    pub fn is(&self, family: Family) -> bool {
        self.call.module.family == family
    }

    /// Adds a step to what a deploy does.
    pub fn journal(&mut self, path: &Arc<str>, action: Action, requested: Option<&RequestedAttributes>) {
        if !self.call.check_mode {
            let set = requested.map(RequestedAttributes::stated).unwrap_or_default();
            let step = Step {
                path: path.clone(),
                task: self.call.task.clone(),
                action,
                set,
                manner: self.manner.clone(),
            };
            self.tree.journal_mut().steps.push(step);
        }
    }

    /// Tells `lint` that the task gave `path` the content that it now has.
    pub fn note_revision(&mut self, path: &Arc<str>, edit: Option<&Edit>, before: Option<Content>) {
        if self.call.scope.var_store().settings().trace && !self.call.check_mode {
            self.tree.note_revision(path, self.call.task, edit, before);
        }
    }

    /// Whether the task's attributes go to the target of a link that only the host knows of.
    pub fn follows(&self) -> bool {
        self.manner.as_ref().map_or(self.is(Family::PathState), |it| {
            it.follow || (self.is(Family::PathState) && !it.stays_at_link)
        })
    }

    /// For a file that the task leaves alone because the base has it.
    pub fn leave_existing(&mut self, path: &Arc<str>) {
        if !self.call.check_mode && !self.tree.entries().contains_key(path) {
            self.journal(path, Action::Unrepeatable("writes nothing only because --base has the file"), None);
        }
    }

    pub fn record_change(&mut self, path: &Arc<str>, changed: Option<bool>) {
        self.changed = either_changed(self.changed, changed);
        if self.paths.last() != Some(path) {
            self.paths.push(path.clone());
        }
    }

    /// The host's Python, as far as its facts tell.
    pub fn python(&self) -> Release {
        let host = self.call.scope.var_store().inventory().host_id(self.tree.host());
        let version = host.and_then(|host| self.call.scope.fact_of_machine(host, "python_version"));
        version.and_then(|it| Release::of_version(it.as_str()?)).unwrap_or_default()
    }

    pub fn shape(&self, path: &str) -> Result<Shape> {
        Ok(self.tree.find(path)?.shape)
    }

    /// Whether a path as a task gives it leads to a directory.
    pub fn is_directory(&self, path: &str) -> Result<bool> {
        static STANDARD: std::sync::LazyLock<foldhash::HashSet<&str>> =
            std::sync::LazyLock::new(|| STANDARD_DIRECTORIES.split(' ').collect());
        let path = self.tree.resolve(path, true)?;
        let shape = self.shape(&path)?;
        Ok(shape == Shape::Directory || (shape == Shape::Unknown && STANDARD.contains(&*path)))
    }

    /// Runs `write`. If that meets an unknown value, `path` becomes undecided instead.
    pub fn write_or_mark_undecided(
        &mut self,
        path: &Arc<str>,
        write: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<()> {
        let Err(error) = write(self).and_then(|()| self.require_no_contents(path)) else { return Ok(()) };
        let Cause::Unknown(inputs) = error.cause() else { return Err(error) };
        self.tree.mark_undecided(path, inputs, self.call.task);
        self.journal(path, Action::Unrepeatable("rests on something that only a host can tell"), None);
        self.record_change(path, None);
        Ok(())
    }

    /// An earlier task took `path` for a directory, and only the host can tell which of the two is right.
    fn require_no_contents(&self, path: &str) -> Result<()> {
        let entries = self.tree.entries();
        let is_leaf = entries.get(path).is_some_and(|it| it.content.is_some());
        match is_leaf && entries.inside(path).any(|(_, it)| it.content.is_some()) {
            true => Err(self.tree.unknown(path)),
            false => Ok(()),
        }
    }

    /// Fails if the directory that would hold `path` is known not to be there.
    pub fn require_parent(&self, path: &str) -> Result<()> {
        let Some(dir) = parent(path) else { return Ok(()) };
        match self.shape(dir)? {
            Shape::Directory => Ok(()),
            Shape::Unknown if !self.holds_content(dir) => Ok(()),
            Shape::Absent if self.call.check_mode => Ok(()),
            _ => Err(failure(format!("Destination directory {dir} does not exist"))),
        }
    }

    /// Makes `dir` and its parents, giving `requested` to each one that is new.
    pub fn make_directories(&mut self, dir: &Arc<str>, requested: &RequestedAttributes) -> Result<()> {
        self.make_absent_directories(dir, requested)?;
        let follow = !self.is(Family::PathState) || self.follows();
        self.journal(dir, Action::Directory { follow }, Some(requested));
        Ok(())
    }

    /// The same for those that are known to be new, and with no step: a deploy makes what a file needs anyway.
    pub fn make_absent_directories(&mut self, dir: &str, requested: &RequestedAttributes) -> Result<()> {
        match self.shape(dir)? {
            Shape::Directory => return Ok(()),
            Shape::Unknown if !self.holds_content(dir) => return Ok(()),
            Shape::Absent => {}
            _ => return Err(failure(format!("{dir} already exists and is not a directory"))),
        }
        parent(dir).map_or(Ok(()), |above| self.make_absent_directories(above, requested))?;
        let mut entry =
            Entry { complete: true, mode_known: true, ..Entry::new(Kind::Directory, self.call.task) };
        requested.apply(&mut entry, true)?;
        let was_removed = self.tree.entries().contains_key(dir);
        self.tree.put(&dir.into(), entry);
        if was_removed {
            self.tree.remove_former_contents(dir, self.call.task)?;
        }
        self.changed = Some(true);
        Ok(())
    }

    /// An entry for a file that takes over the mode and owner of what `path` holds, as Ansible's writes do.
    pub fn replacement_entry(&self, path: &str, kind: Kind, found: &Found) -> Entry {
        let mut entry = Entry::new(kind, self.call.task);
        if matches!(found.shape, Shape::Absent | Shape::Link(_)) {
            entry.mode_known = true;
            return entry;
        }
        if let Some(earlier) = self.tree.entries().get(path) {
            entry.attributes = earlier.attributes.clone();
            if entry.attributes.contains_key("mode") {
                entry.mode = earlier.mode;
            }
        }
        (entry.mode, entry.mode_known) = (found.mode.unwrap_or(entry.mode), found.mode.is_some());
        entry
    }

    /// Whether `path` holds anything but `content`; `None` if only the host could tell.
    pub fn differs(&self, path: &str, content: &Content) -> Result<Option<bool>> {
        match self.shape(path)? {
            Shape::File => {
                unless_unknown(self.tree.read(path))?.map(|old| Ok(!old.same_bytes(content)?)).transpose()
            }
            Shape::Unknown => Ok(None),
            _ => Ok(Some(true)),
        }
    }

    /// Replaces `path` by a whole file. Without `force`, one that exists is left as it is.
    pub fn write(
        &mut self,
        path: &Arc<str>,
        content: Content,
        requested: &RequestedAttributes,
        force: bool,
    ) -> Result<()> {
        let found = self.tree.find(path)?;
        if found.shape == Shape::Directory {
            return Err(failure(format!("{path} is a directory")));
        }
        self.require_parent(path)?;
        let is_sure = force || found.shape == Shape::Absent;
        if !is_sure && found.shape != Shape::Unknown {
            self.leave_existing(path);
            return Ok(());
        }
        if !is_sure && self.tree.entries().get(path).is_some_and(|it| it.kind != Kind::Attributes) {
            return Err(self.tree.unknown(path));
        }
        let changed = self.differs(path, &content)?;
        let earlier = self.tree.entries().get(path);
        if earlier.is_some_and(|it| it.undecided_attributes.iter().any(|name| !requested.settles(name))) {
            return Err(self.tree.unknown(path));
        }
        let was_removed = earlier.is_some_and(|earlier| earlier.kind == Kind::Removal);
        let mut entry = Entry {
            when: if force || was_removed { Condition::Always } else { Condition::Missing },
            content: Some(content.clone()),
            complete: is_sure,
            hard_link: earlier.filter(|_| changed == Some(false)).and_then(|it| it.hard_link.clone()),
            ..self.replacement_entry(path, Kind::File, &found)
        };
        let changed = either_changed(changed, requested.apply(&mut entry, false)?);
        entry.mode_known &= is_sure;
        let before = earlier.and_then(|earlier| earlier.content.clone());
        self.tree.put(path, entry);
        for name in self.hard_links_of(path).iter().filter(|name| *name != path) {
            requested.apply(self.entry(name)?, false)?;
        }
        self.note_revision(path, None, before);
        self.record_change(path, changed);
        self.journal(path, Action::Write { content, force, name: None }, Some(requested));
        Ok(())
    }

    /// Gives `requested` to what `path` holds, and to its other hard links.
    pub fn set_attributes(&mut self, path: &Arc<str>, requested: &RequestedAttributes) -> Result<()> {
        if requested.is_empty() {
            return Ok(());
        }
        for name in &self.hard_links_of(path) {
            let is_dir = self.shape(name)? == Shape::Directory;
            let changed = requested.apply(self.entry(name)?, is_dir)?;
            self.record_change(name, changed);
            self.journal(
                name,
                Action::Attributes { follow: self.follows(), of_replace: self.is(Family::Replace) },
                Some(requested),
            );
        }
        Ok(())
    }

    /// With `path` itself.
    fn hard_links_of(&self, path: &Arc<str>) -> Vec<Arc<str>> {
        let entries = self.tree.entries();
        let Some(first) = entries.get(path).and_then(|entry| entry.hard_link.as_ref()) else {
            return vec![path.clone()];
        };
        let linked = entries.iter().filter(|(_, entry)| entry.hard_link.as_ref() == Some(first));
        linked.map(|(name, _)| name.clone()).collect()
    }

    /// The entry of `path`; a new one only takes note of what the host has there.
    pub fn entry(&mut self, path: &Arc<str>) -> Result<&mut Entry> {
        let found = self.tree.find(path)?;
        let task = self.call.task;
        Ok(self.tree.entry_or(path, || {
            let fresh = match found.shape {
                Shape::Directory => Entry::new(Kind::Directory, task),
                Shape::Link(target) => Entry { target: Some(target), ..Entry::new(Kind::Link, task) },
                _ => Entry { when: Condition::Exists, ..Entry::new(Kind::Attributes, task) },
            };
            Entry { mode: found.mode.unwrap_or(fresh.mode), mode_known: found.mode.is_some(), ..fresh }
        }))
    }

    fn holds_content(&self, path: &str) -> bool {
        self.tree.entries().get(path).is_some_and(|entry| entry.content.is_some())
    }
}

/// `None` in place of an unknown value.
pub fn unless_unknown<T>(result: Result<T>) -> Result<Option<T>> {
    match result {
        Err(error) if error.is_unknown() => Ok(None),
        other => other.map(Some),
    }
}
