//! Finds the paths of a golden tree that a commit would leave out, so that `check` would fail in every clone.

use std::io::{Seek, Write};
use std::path::Path;
use std::process::{Command, Stdio};

use crate::diagnostic::{Code, Diagnostic};
use crate::output::Snapshot;

/// `snapshot` has been written to `dir`.
pub fn warning(snapshot: &Snapshot, dir: &Path) -> Option<Diagnostic> {
    const MOST_NAMED: usize = 5;
    let (in_repositories, others): (Vec<_>, Vec<_>) =
        files(snapshot).partition(|path| path.split('/').any(|name| name.eq_ignore_ascii_case(".git")));
    let mut dropped: Vec<_> =
        in_repositories.iter().map(|path| format!("{path}: git stores nothing named .git")).collect();
    match ignored(dir, &others) {
        Some(ignored) => dropped.extend(ignored),
        None => {
            let rules = others.iter().filter(|path| path.ends_with("/.gitignore"));
            dropped.extend(rules.map(|path| format!("whatever {path} names")));
        }
    }
    if dropped.is_empty() {
        return None;
    }
    let message = format!("git would leave part of {} out of a commit", dir.display());
    let more =
        dropped.len().checked_sub(MOST_NAMED).filter(|more| *more > 0).map(|more| format!("and {more} more"));
    let notes = dropped.into_iter().take(MOST_NAMED).chain(more).collect();
    let help = format!(
        "add ignored files with `git add --force {}`, or `check` will fail in other clones",
        dir.display()
    );
    Some(Diagnostic { notes, ..Diagnostic::warning(Code::GitDropsPath, message) }.help(help))
}

/// Whether a commit would leave out `path`, which starts at `dir`.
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

/// From the top of the tree.
fn files(snapshot: &Snapshot) -> impl Iterator<Item = String> {
    let of_hosts = snapshot.hosts.iter().flat_map(|(host, files)| {
        let stored = files.paths.iter().filter(|(_, item)| item.content.is_some() || item.target.is_some());
        stored.map(move |(path, _)| format!("{host}{path}"))
    });
    let reviews = snapshot.review.iter().flat_map(|review| &review.hosts);
    let drafts = reviews
        .flat_map(|(host, it)| it.drafts.keys().map(move |path| format!(".review/drafts/{host}{path}")));
    let own = ["manifest.json", ".edits/edits.json", ".review/index.json", ".review/tasks.yml"];
    of_hosts.chain(drafts).chain(own.map(String::from))
}

/// Each path that is ignored and not yet tracked, with the rule. `None` without git, or outside a repository.
fn ignored(dir: &Path, paths: &[String]) -> Option<Vec<String>> {
    // A file, since git would stop reading a pipe while nobody reads its answers.
    let mut input = tempfile::tempfile().ok()?;
    input.write_all(paths.iter().flat_map(|path| ["./", path, "\0"]).collect::<String>().as_bytes()).ok()?;
    input.rewind().ok()?;
    let mut git = Command::new("git");
    git.current_dir(dir).args(["-c", "core.fsmonitor=false", "check-ignore", "--verbose", "-z", "--stdin"]);
    let answer = git
        .stdin(input)
        .stderr(Stdio::null())
        .output()
        .ok()
        .filter(|it| matches!(it.status.code(), Some(0 | 1)))?;
    let answer = String::from_utf8_lossy(&answer.stdout);
    let fields: Vec<_> = answer.split('\0').collect();
    let describe = |&[file, line, pattern, path]: &[&str; 4]| {
        let is_ignored = !pattern.starts_with('!') && dir.join(path).symlink_metadata().is_ok();
        is_ignored.then(|| format!("{}: `{pattern}` at {file}:{line}", path.trim_start_matches("./")))
    };
    Some(fields.as_chunks().0.iter().filter_map(describe).collect())
}
