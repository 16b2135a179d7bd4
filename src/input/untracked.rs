//! Tells the files that lie in clear in the repository from those that were kept out of it.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::Arc;

use parking_lot::Mutex;

use crate::input::files;

#[derive(Clone, Copy, PartialEq)]
pub enum Standing {
    /// Also an installed role or collection, and any file of a project that is not in git.
    InClear,
    /// Git ignores it, or stores it encrypted.
    KeptOut,
    /// It is no part of the repository, though nothing says that it is secret.
    Elsewhere,
}

#[derive(Default)]
pub struct Untracked {
    /// The playbooks' directories. A project that git ignores whole is not in git.
    project: Vec<PathBuf>,
    /// Facts and results, which are ignored because they are not sources.
    from_hosts: Vec<PathBuf>,
    /// For each directory, the files and directories that its repository keeps out, if it is in one.
    kept_out: Mutex<foldhash::HashMap<PathBuf, Option<KeptOut>>>,
    repositories: Arc<Repositories>,
}

/// What each repository keeps out, by its top directory. Git is asked once for all the renders of a command.
#[derive(Default)]
pub struct Repositories(Mutex<foldhash::HashMap<PathBuf, KeptOut>>);

type KeptOut = Arc<BTreeSet<PathBuf>>;

impl Untracked {
    pub fn new<'a>(
        project: &[PathBuf],
        from_hosts: impl Iterator<Item = &'a PathBuf>,
        repositories: Arc<Repositories>,
    ) -> Self {
        let project = project.iter().map(|dir| files::absolute(dir)).collect();
        Self {
            project,
            from_hosts: from_hosts.map(|path| files::absolute(path)).collect(),
            kept_out: Mutex::default(),
            repositories,
        }
    }

    pub fn standing(&self, path: &Path) -> Standing {
        if self.project.is_empty() || path.starts_with(files::BUILTIN) {
            return Standing::InClear;
        }
        let path = files::absolute(path);
        let Some(kept_out) = path.parent().and_then(|dir| self.kept_out(dir)) else {
            let is_in_git = self.project.iter().any(|dir| self.kept_out(dir).is_some());
            let is_foreign = is_in_git && !path.ancestors().any(is_installed);
            return if is_foreign { Standing::Elsewhere } else { Standing::InClear };
        };
        match path.ancestors().find(|it| kept_out.contains(*it)) {
            None => Standing::InClear,
            Some(top) if path.ancestors().take_while(|it| it.starts_with(top)).any(is_installed) => {
                Standing::InClear
            }
            Some(_) if self.from_hosts.iter().any(|it| path.starts_with(it)) => Standing::Elsewhere,
            Some(_) => Standing::KeptOut,
        }
    }

    fn kept_out(&self, dir: &Path) -> Option<KeptOut> {
        let mut known = self.kept_out.lock();
        if let Some(known) = known.get(dir) {
            return known.clone();
        }
        let top = dir.ancestors().find(|dir| dir.join(".git").exists());
        let found = top
            .and_then(|top| known.entry(top.into()).or_insert_with(|| Some(self.kept_out_of(top))).clone());
        known.entry(dir.into()).or_insert(found).clone()
    }

    fn kept_out_of(&self, top: &Path) -> KeptOut {
        let mut paths = self.repositories.0.lock().entry(top.into()).or_insert_with(|| ask_git(top)).clone();
        for dir in self.project.iter().flat_map(|dir| dir.ancestors()) {
            if paths.contains(dir) {
                Arc::make_mut(&mut paths).remove(dir);
            }
        }
        paths
    }
}

fn ask_git(top: &Path) -> KeptOut {
    let mut paths = listed(top, &["--others", "--ignored", "--exclude-standard", "--directory"]);
    let attributes = std::fs::read(top.join(".gitattributes")).unwrap_or_default();
    if memchr::memmem::find(&attributes, b"crypt").is_some() {
        // The filters of git-crypt and transcrypt.
        paths.extend(listed(top, &["--", ":(attr:filter=git-crypt)", ":(attr:filter=crypt)"]));
    }
    Arc::new(paths)
}

/// Nothing where git cannot be run, since nothing can be committed there either.
fn listed(top: &Path, arguments: &[&str]) -> BTreeSet<PathBuf> {
    let mut git = Command::new("git");
    git.current_dir(top).args(["-c", "core.fsmonitor=false", "ls-files", "-z"]).args(arguments);
    let names =
        git.stdin(Stdio::null()).stderr(Stdio::null()).output().map(|it| it.stdout).unwrap_or_default();
    names
        .split(|&byte| byte == 0)
        .filter(|it| !it.is_empty())
        .map(|it| top.join(OsStr::from_bytes(it)))
        .collect()
}

/// Whether it is the directory of a role, or that of collections.
fn is_installed(dir: &Path) -> bool {
    let is_role = || {
        ["tasks/main.yml", "tasks/main.yaml", "meta/main.yml"].iter().any(|it| files::is_file(&dir.join(it)))
    };
    dir.ends_with("ansible_collections") || is_role()
}
