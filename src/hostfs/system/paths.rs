//! Which paths an assumed host has before any task that we evaluate touches them.

use std::borrow::Cow;
use std::path::Path;

use super::{Account, Image, Indexed, Row, System};

#[derive(Clone, Copy, PartialEq)]
pub enum Presence {
    Absent,
    /// Its content is unknown.
    File,
    Directory,
    Unknown,
}

impl Image {
    /// Adds the directories above it too. A directory's path ends in a slash.
    pub fn add_path(&mut self, written: &str) {
        let path: std::path::PathBuf = Path::new(written).components().collect();
        for (depth, each) in path.ancestors().filter_map(Path::to_str).enumerate() {
            self.paths.insert(each.into(), depth > 0 || written.ends_with('/'));
        }
    }

    fn canonical<'a>(&self, path: &'a str) -> Cow<'a, str> {
        let moved = |(alias, real): (&String, &String)| Some(format!("{real}{}", rest_within(path, alias)?));
        self.same_directories.iter().find_map(moved).map_or(path.into(), Cow::Owned)
    }
}

impl System {
    pub fn admit(&mut self, path: &str) {
        std::sync::Arc::make_mut(&mut self.admitted).insert(path.into());
    }

    pub fn presence(&self, path: &str) -> Presence {
        if around(path).any(|each| self.admitted.contains(each)) {
            return Presence::Unknown;
        }
        let (image, path) = (&self.image, &*self.image.canonical(path));
        if let Some(&is_dir) = image.paths.get(path) {
            return if is_dir { Presence::Directory } else { Presence::File };
        }
        if let Some(presence) = self.in_a_home(path) {
            return presence;
        }
        let is_unknown = self.lists_only_some()
            || image.unknown_directories.iter().any(|dir| rest_within(path, dir).is_some());
        if is_unknown || self.may_come_with_a_package(path) { Presence::Unknown } else { Presence::Absent }
    }

    /// For a path that the preset lists as a link: its target, if that is known.
    pub fn link(&self, path: &str) -> Option<Option<&str>> {
        let links = &self.image.links;
        let is_inside_alias = !self.image.same_directories.contains_key(path);
        let found =
            links.get(path).or_else(|| links.get(&*self.image.canonical(path)).filter(|_| is_inside_alias));
        found.map(Option::as_deref)
    }

    /// Whether the preset would list `path`, had the system come with it, and no task could have made it since.
    pub fn would_know_of(&self, path: &str) -> bool {
        let path = self.image.canonical(path);
        let mut above = Path::new(&*path).ancestors().skip(1).filter_map(Path::to_str);
        let nearest = above.find(|dir| self.presence(dir) != Presence::Absent);
        !self.has_unseen_changes && self.image.fully_listed.iter().any(|dir| Some(&**dir) == nearest)
    }

    /// The names in `dir` that the preset lists, with those that services and installed packages are likely to have.
    pub fn possible_names(&self, dir: &str) -> Option<Vec<String>> {
        let (image, dir) = (&self.image, self.image.canonical(dir));
        let holds_unknown =
            image.unknown_directories.iter().any(|it| &*dir == "/" || rest_within(it, &dir).is_some());
        if holds_unknown || self.lists_only_some() || self.packages.unnamed_change.is_some() {
            return None;
        }
        let listed = image.paths.keys().filter_map(|path| rest_within(path, &dir)?.rsplit('/').next());
        let services =
            self.services.present().map(|(name, _)| name).chain(self.services.added()).map(|name| &**name);
        let stems =
            self.packages.added().flat_map(|name| [&**name, name.split(['-', '.']).next().unwrap_or(name)]);
        let of_packages = stems
            .flat_map(|stem| ["", "d", ".conf", ".service", "d.service"].map(|end| format!("{stem}{end}")));
        Some(listed.chain(services).map(String::from).chain(of_packages).collect())
    }

    fn may_come_with_a_package(&self, path: &str) -> bool {
        let mut names =
            self.image.package_directories.iter().filter_map(|dir| rest_within(path, dir)?.split('/').nth(1));
        names.any(|name| self.likely_package(name).is_some())
    }

    /// A home directory starts as a copy of `/etc/skel`.
    fn in_a_home(&self, path: &str) -> Option<Presence> {
        let is_current = |(home, name, row): &(&str, &str, &Row<Account>)| {
            Account::home(name, row).as_deref() == Some(home)
        };
        let homes = around(path).flat_map(|dir| self.users.homes_from(dir).take_while(move |it| it.0 == dir));
        let within = homes.filter(is_current).find_map(|(home, _, row)| match (row, &path[home.len()..]) {
            (Row::Unknown(_), _) => Some(Presence::Unknown),
            (_, "") => Some(Presence::Directory),
            (_, rest) => {
                let is_dir = self.image.paths.get(&*format!("/etc/skel{rest}"))?;
                Some(if *is_dir { Presence::Directory } else { Presence::File })
            }
        });
        within.or_else(|| {
            let dir = format!("{path}/");
            let mut inside = self.users.homes_from(&dir).take_while(|it| it.0.starts_with(&dir));
            inside.any(|it| is_current(&it) && matches!(it.2, Row::Present(_))).then_some(Presence::Directory)
        })
    }
}

/// The path itself, and each directory that it lies in.
fn around(path: &str) -> impl Iterator<Item = &str> {
    std::iter::once(path).chain(path.match_indices('/').map(|(at, _)| &path[..at]))
}

/// What follows `dir` in `path`, if `path` is that directory or lies in it.
fn rest_within<'a>(path: &'a str, dir: &str) -> Option<&'a str> {
    path.strip_prefix(dir).filter(|rest| rest.is_empty() || rest.starts_with('/'))
}
