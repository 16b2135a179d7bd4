//! A project as it was at a git revision, laid out in a temporary directory. The work tree and its index are only read.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{fs, io};

use tempfile::TempDir;

use crate::diagnostic::{Code, Diagnostic};
use crate::value::{Cause, Error, Result};

pub struct Revision {
    /// The root of the real work tree.
    work_tree: PathBuf,
    /// It mirrors `/`, so that a path such as `../inventory` leads out of the copy as it does out of the work tree.
    scratch: TempDir,
}

impl Revision {
    /// Of the repository that holds the working directory.
    pub fn check_out(revision: &str) -> Result<Self> {
        let work_tree =
            PathBuf::from(OsString::from_vec(line(git(Path::new("."), &["rev-parse", "--show-toplevel"]))?));
        let commit = format!("{revision}^{{commit}}");
        let commit =
            line(git(&work_tree, &["rev-parse", "--verify", "--quiet", "--end-of-options", &commit]))
                .map_err(|_| {
                    fault(format!("git knows no revision `{revision}`")).help(
                        "in a shallow clone, fetch it first; GitHub's checkout action takes `fetch-depth: 0`",
                    )
                })?;
        let scratch =
            tempfile::tempdir().map_err(|error| Error::io("create", &std::env::temp_dir(), &error))?;
        let this = Self { work_tree, scratch };
        this.export(&this.work_tree, OsStr::from_bytes(&commit))?;
        this.link_surroundings().map_err(|error| Error::io("write", this.scratch.path(), &error))?;
        Ok(this)
    }

    /// Where a path of the work tree lies in the copy. Any other path stays as it is.
    pub fn locate(&self, path: &Path) -> PathBuf {
        if path.starts_with(&self.work_tree) { self.mirrored(path) } else { path.into() }
    }

    /// As [`Self::locate`], for text that may hold such paths: a search path, or the argument of `-e`.
    pub fn locate_in(&self, text: &str) -> String {
        let [real, copy] =
            [self.work_tree.clone(), self.mirrored(&self.work_tree)].map(|dir| format!("{}/", dir.display()));
        let starts_path = |at: usize| at == 0 || text[..at].ends_with([':', '@', ',']);
        let (mut located, mut done) = (String::new(), 0);
        for (at, _) in text.match_indices(&real).filter(|(at, _)| starts_path(*at)) {
            located.extend([&text[done..at], &copy]);
            done = at + real.len();
        }
        located + &text[done..]
    }

    /// Lends the copy a file of the work tree, unless it has one of its own there.
    pub fn borrow_if_absent(&self, path: &Path) -> Result<()> {
        let link = self.locate(path);
        // A link on the way may lead into the work tree, where nothing must be made.
        let mut on_the_way = link.ancestors().take_while(|dir| *dir != self.scratch.path());
        if !path.starts_with(&self.work_tree) || on_the_way.any(Path::is_symlink) {
            return Ok(());
        }
        link_if_absent(path, &link).map_err(|error| Error::io("write", &link, &error))
    }

    fn mirrored(&self, path: &Path) -> PathBuf {
        self.scratch.path().join("root").join(path.strip_prefix("/").unwrap_or(path))
    }

    /// Writes the commit's files through an index of our own. `git archive` would obey `export-ignore`.
    fn export(&self, repository: &Path, commit: &OsStr) -> Result<()> {
        let (copy, index) = (self.mirrored(repository), self.scratch.path().join("index"));
        fs::create_dir_all(&copy).map_err(|error| Error::io("create", &copy, &error))?;
        let mut prefix = OsString::from("--prefix=");
        prefix.push(copy.join(""));
        let with_index = |words: &[&str], last: &OsStr| {
            let mut command =
                git(repository, &["-c", "core.sparseCheckout=false", "-c", "core.splitIndex=false"]);
            command.env("GIT_INDEX_FILE", &index).args(words).arg(last);
            output(command)
        };
        with_index(&["read-tree"], commit)?;
        with_index(&["checkout-index", "--all"], &prefix)?;
        for entry in with_index(&["ls-files", "--stage"], "-z".as_ref())?.split(|&byte| byte == 0) {
            // A submodule's entry is `160000 COMMIT STAGE\tPATH`.
            let Some(rest) = entry.strip_prefix(b"160000 ") else { continue };
            let mut fields = rest.splitn(3, |byte| b" \t".contains(byte)).map(OsStr::from_bytes);
            if let (Some(commit), Some(path)) = (fields.next(), fields.nth(1))
                && repository.join(path).join(".git").exists()
            {
                self.export(&repository.join(path), commit)?;
            }
        }
        // Installed roles and password files are in no revision, so both sides use today's.
        let ignored = git(
            repository,
            &["ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"],
        );
        let ignored = output(ignored)?;
        let mut paths = ignored.split(|&byte| byte == 0).filter(|path| !path.is_empty());
        paths.try_for_each(|path| {
            self.borrow_if_absent(&repository.join(OsStr::from_bytes(path)).components().collect::<PathBuf>())
        })
    }

    fn link_surroundings(&self) -> io::Result<()> {
        // It marks the root of the checkout, where the search for `noderender.yml` ends.
        fs::write(self.mirrored(&self.work_tree).join(".git"), "")?;
        let readable = self.work_tree.ancestors().skip(1).filter_map(|dir| dir.read_dir().ok());
        readable.flatten().try_for_each(|entry| {
            let path = entry?.path();
            link_if_absent(&path, &self.mirrored(&path))
        })
    }
}

fn link_if_absent(target: &Path, link: &Path) -> io::Result<()> {
    if link.symlink_metadata().is_ok() {
        return Ok(());
    }
    link.parent().map_or(Ok(()), fs::create_dir_all)?;
    std::os::unix::fs::symlink(target, link)
}

fn git(dir: &Path, words: &[&str]) -> Command {
    let mut command = Command::new("git");
    command.current_dir(dir).args(words).stdin(Stdio::null());
    command
}

fn output(mut command: Command) -> Result<Vec<u8>> {
    let output = command.output().map_err(|error| Error::io("run", Path::new("git"), &error))?;
    match output.status.success() {
        true => Ok(output.stdout),
        false => Err(fault(format!("git failed: {}", String::from_utf8_lossy(&output.stderr).trim()))),
    }
}

fn line(command: Command) -> Result<Vec<u8>> {
    let mut bytes = output(command)?;
    bytes.pop_if(|last| *last == b'\n');
    Ok(bytes)
}

fn fault(message: String) -> Error {
    Error::with_cause(Cause::Io, Diagnostic::error(Code::Git, message))
}
