//! Which paths a module that we do not run may write, going by its arguments.

use glob::Pattern;

use super::parameters::Given;
use crate::hostfs::tree::join;

/// Many programs keep files in these, so an archive that is unpacked in one hardly holds the playbook's own.
const SHARED_DIRECTORIES: [&str; 19] = [
    "",
    "/bin",
    "/etc",
    "/home",
    "/opt",
    "/root",
    "/sbin",
    "/srv",
    "/tmp",
    "/usr",
    "/usr/bin",
    "/usr/local",
    "/usr/local/bin",
    "/usr/local/sbin",
    "/usr/local/src",
    "/usr/sbin",
    "/usr/src",
    "/var/lib",
    "/var/tmp",
];

/// A path that a module may write on a live host. It may start with `~` or `~USER`.
pub struct Written {
    pub path: String,
    /// It may add anything under it, too.
    pub recursive: bool,
}

#[derive(Default)]
pub struct Writes {
    /// Whether writing files is what the task is for, even if we cannot tell which.
    pub is_its_job: bool,
    pub paths: Vec<Written>,
    /// Patterns for files that it changes only if they are there.
    pub changed: Vec<String>,
    /// A file that it only reads, whatever the patterns say.
    pub spared: Option<String>,
}

impl Writes {
    pub fn none() -> Self {
        Self::default()
    }

    /// Files at places that depend on the host.
    pub fn somewhere() -> Self {
        Self { is_its_job: true, ..Self::default() }
    }

    pub fn files(paths: impl IntoIterator<Item = impl Into<String>>) -> Self {
        let paths = paths.into_iter().map(|path| Written { path: path.into(), recursive: false });
        Self { paths: paths.collect(), ..Self::somewhere() }
    }

    pub fn file_in(dir: &str, stem: Option<&str>, suffix: &str) -> Self {
        Self::files(stem.map(|stem| join(dir, &format!("{stem}{suffix}"))))
    }

    /// It adds files to the directory, and leaves those that it finds.
    pub fn added_to(dir: Option<&str>) -> Self {
        let paths = dir.map(|dir| Written { path: dir.into(), recursive: true });
        Self { paths: Vec::from_iter(paths), ..Self::somewhere() }
    }

    /// It may also replace those that it finds.
    pub fn unpacked_in(dir: Option<&str>) -> Self {
        let own = dir.map(|dir| dir.trim_end_matches('/')).filter(|dir| !SHARED_DIRECTORIES.contains(dir));
        Self::added_to(dir).may_change(own.map(|dir| format!("{}/**", Pattern::escape(dir))))
    }

    pub fn may_change(mut self, patterns: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.changed.extend(patterns.into_iter().map(Into::into));
        self
    }

    pub fn sparing(self, path: Option<&str>) -> Self {
        Self { spared: path.map(String::from), ..self }
    }
}

/// For a module that we know nothing of: its `dest`, or else its `path`.
pub fn guessed(args: Given) -> Writes {
    match args.text("path").filter(|path| path.starts_with(['/', '~'])) {
        _ if args.has("dest") => Writes::files(args.text("dest")),
        Some(path) => Writes::files([path]),
        None => Writes::none(),
    }
}
