//! Finds what a repository holds that can be rendered: playbooks, Molecule scenarios and roles.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use walkdir::WalkDir;

use crate::input::files;
use crate::playbook::own_content::is_role;
use crate::project::molecule::{self, Scenario};
use crate::project::{environment, plays};

/// They hold what others wrote.
const FOREIGN: [&str; 3] = ["node_modules", "site-packages", "__pycache__"];
/// They hold data, even if it looks like a playbook or an inventory.
const DATA: [&str; 4] = ["group_vars", "host_vars", "templates", "files"];

/// Something that is not under review, and why.
#[derive(Clone)]
pub struct LeftOut {
    pub path: PathBuf,
    pub reason: String,
}

/// Its paths start with `root`.
pub struct Survey {
    /// Empty for the working directory.
    pub root: PathBuf,
    /// What a clone would hold.
    pub files: Vec<PathBuf>,
    pub roles: BTreeSet<PathBuf>,
}

impl Survey {
    pub fn of(dir: &Path) -> Self {
        let root = if dir == Path::new(".") { Path::new("") } else { dir };
        let is_own = |path: &PathBuf| !path.iter().any(|name| FOREIGN.iter().any(|it| name == *it));
        let names: BTreeSet<_> =
            known_to_git(dir).unwrap_or_else(|| on_disk(dir)).into_iter().filter(is_own).collect();
        let files: Vec<_> = names.iter().map(|name| root.join(name)).filter(|path| path.is_file()).collect();
        let of_tasks =
            files.iter().filter_map(|path| path.ancestors().find(|it| it.ends_with("tasks"))?.parent());
        let dirs: BTreeSet<_> = of_tasks.filter(|dir| dir.starts_with(root)).collect();
        Self {
            root: root.into(),
            roles: dirs.into_iter().filter(|dir| is_role(dir)).map(Into::into).collect(),
            files,
        }
    }

    /// As `noderender.yml` must give it.
    pub fn within<'a>(&self, path: &'a Path) -> &'a Path {
        path.strip_prefix(&self.root).unwrap_or(path)
    }

    pub fn is_under(&self, path: &Path, dirs: &[&str]) -> bool {
        self.within(path).parent().into_iter().flatten().any(|name| dirs.iter().any(|it| name == *it))
    }

    pub fn is_test(&self, path: &Path) -> bool {
        self.is_under(path, &["test", "tests", "testing", "ci"])
    }

    /// The files that may be a playbook or an inventory.
    pub fn loose_files(&self) -> impl Iterator<Item = &PathBuf> {
        const PARTS: [&str; 6] = ["tasks", "handlers", "defaults", "vars", "meta", "library"];
        self.files.iter().filter(|path| {
            let is_part = |role: &Path| PARTS.iter().any(|part| path.starts_with(role.join(part)));
            let is_hidden = self.within(path).iter().any(|name| name.as_bytes().starts_with(b"."));
            !(is_hidden
                || self.is_under(path, &DATA)
                || self.is_under(path, &["molecule", "ansible_collections"])
                || self.role_around(path).is_some_and(is_part))
        })
    }

    pub fn role_around<'a>(&self, path: &'a Path) -> Option<&'a Path> {
        path.ancestors().find(|dir| self.roles.contains(*dir))
    }

    /// Those that no other imports. A test that imports a playbook does not stand for it.
    pub fn playbooks(&self, left_out: &mut Vec<LeftOut>) -> Vec<PathBuf> {
        let is_in_inner_role = |path: &PathBuf| self.role_around(path).is_some_and(|role| role != self.root);
        let (tests, others): (Vec<_>, Vec<_>) =
            self.loose_files().cloned().partition(|path| self.is_test(path) || is_in_inner_role(path));
        let (mut playbooks, mut tests) = (plays::not_imported(others), plays::not_imported(tests));
        if !playbooks.is_empty() && !self.root.join("galaxy.yml").exists() {
            let reason = "it only tests a role, and the project has playbooks of its own";
            let of_roles = tests.extract_if(.., |path| is_in_inner_role(path));
            left_out.extend(of_roles.map(|path| LeftOut { path, reason: reason.into() }));
        }
        playbooks.append(&mut tests);
        playbooks
    }

    /// Whether it has anything that Ansible Vault or sops encrypted, or expects to.
    pub fn has_secrets(&self) -> bool {
        let is_encrypted = |bytes: Vec<u8>| {
            let signs = ["$ANSIBLE_VAULT;1.", "ENC[AES256_GCM,", "community.sops.sops"];
            signs.iter().any(|sign| memchr::memmem::find(&bytes, sign.as_bytes()).is_some())
        };
        let is_prose = |path: &&PathBuf| path.extension().is_some_and(|it| it == "md" || it == "rst");
        self.files
            .iter()
            .filter(|path| !is_prose(path))
            .any(|path| std::fs::read(path).is_ok_and(is_encrypted))
    }

    pub fn molecule_files(&self) -> impl Iterator<Item = &PathBuf> {
        let is_own = |path: &&PathBuf| {
            self.is_under(path, &["molecule"])
                && !self.is_under(path, &DATA)
                && !self.is_under(path, &["ansible_collections"])
        };
        self.files.iter().filter(|path| molecule::is_scenario(path)).filter(is_own)
    }

    /// The usual ones first, then one for each other playbook, and then one for each other system.
    pub fn molecule_scenarios(&self, left_out: &mut Vec<LeftOut>) -> Vec<PathBuf> {
        let (mut found, environment) = (Vec::new(), environment());
        let mut leave_out =
            |path: &Path, reason: &str| left_out.push(LeftOut { path: path.into(), reason: reason.into() });
        for file in self.molecule_files() {
            match Scenario::read(file, &environment) {
                Ok(scenario) if files::is_file(&scenario.playbook()) => found.push((file, scenario)),
                Ok(_) => leave_out(file, "it has no converge.yml"),
                Err(error) => leave_out(file, &error.diagnostic().message),
            }
        }
        found.sort_by_key(|(file, _)| (!file.ends_with("default/molecule.yml"), file.as_os_str().len()));
        let (mut playbooks, mut systems) = (BTreeSet::new(), BTreeSet::new());
        found.sort_by_cached_key(|(_, it)| {
            (
                !playbooks.insert(it.playbook()),
                !systems.insert((it.playbook(), it.systems().first().cloned())),
            )
        });
        found.into_iter().map(|(file, _)| file.clone()).collect()
    }
}

/// `None` outside a repository, and in a directory that it ignores.
fn known_to_git(dir: &Path) -> Option<Vec<PathBuf>> {
    let arguments =
        ["-c", "core.fsmonitor=false", "ls-files", "-z", "--cached", "--others", "--exclude-standard"];
    let listed = Command::new("git").current_dir(dir).args(arguments).stdin(Stdio::null()).output().ok()?;
    let names = listed.stdout.split(|&byte| byte == 0).filter(|name| !name.is_empty());
    Some(names.map(|name| OsStr::from_bytes(name).into()).collect()).filter(|all: &Vec<_>| !all.is_empty())
}

fn on_disk(dir: &Path) -> Vec<PathBuf> {
    let entries = WalkDir::new(dir).into_iter().filter_entry(|entry| entry.file_name() != ".git");
    entries.flatten().filter_map(|entry| Some(entry.path().strip_prefix(dir).ok()?.to_owned())).collect()
}
