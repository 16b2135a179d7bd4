//! Tells when a commit would leave out a golden tree, so that `check` would fail in every clone.

use std::path::Path;
use std::process::{Command, Stdio};

use crate::diagnostic::{Code, Diagnostic};

/// The tree's own `.gitignore` protects what is in it, but git does not look into a directory that is ignored.
pub fn warning(dir: &Path) -> Option<Diagnostic> {
    let message = format!("git would leave {} out of a commit", dir.display());
    let help =
        format!("add it with `git add --force {}`, or `check` will fail in other clones", dir.display());
    is_ignored(dir, "any-new-file").then(|| Diagnostic::warning(Code::GitDropsPath, message).help(help))
}

/// Whether a commit would leave out `path`, which starts at `dir`. False without git, or outside a repository.
pub fn is_ignored(dir: &Path, path: &str) -> bool {
    let mut git = Command::new("git");
    git.current_dir(dir.join(".")).args([
        "-c",
        "core.fsmonitor=false",
        "check-ignore",
        "-q",
        "--no-index",
        path,
    ]);
    git.stdin(Stdio::null()).output().is_ok_and(|it| it.status.success())
}
