//! Tells `init` where this build comes from, so that the CI job which it writes can install the same one.

use std::path::Path;
use std::process::Command;

fn git(arguments: &[&str]) -> Option<String> {
    let output = Command::new("git").args(arguments).output().ok().filter(|it| it.status.success())?;
    Some(String::from_utf8_lossy(&output.stdout).trim().into())
}

/// As a job with no keys could fetch it: over HTTPS, and without the builder's credentials.
fn public_url(origin: &str) -> Option<String> {
    // `cargo install --git` builds in a clone of its own copy, which notes what it was fetched from.
    let fetched = std::fs::read_to_string(Path::new(origin.trim_start_matches("file://")).join("FETCH_HEAD"));
    let url = fetched.as_deref().map_or(Some(origin), |notes| notes.split_whitespace().last())?;
    let place = match url.split_once("://") {
        Some(("file", _)) => return None,
        Some((_, place)) => place.to_owned(),
        None => url.split_once(':').map(|(host, path)| format!("{host}/{path}"))?,
    };
    let (authority, path) = place.split_once('/')?;
    Some(format!("https://{}/{path}", authority.rsplit('@').next()?))
}

fn main() {
    println!("cargo::rerun-if-changed=src/build.rs");
    // An unpacked crate may lie in someone else's repository.
    if !Path::new(".git").exists() {
        return;
    }
    if let Some(log) = git(&["rev-parse", "--git-path", "logs/HEAD"]).filter(|log| Path::new(log).exists()) {
        println!("cargo::rerun-if-changed={log}");
    }
    let url = git(&["remote", "get-url", "origin"]).and_then(|origin| public_url(&origin));
    println!("cargo::rustc-env=NODERENDER_GIT={}", url.unwrap_or_default());
    println!("cargo::rustc-env=NODERENDER_COMMIT={}", git(&["rev-parse", "HEAD"]).unwrap_or_default());
}
