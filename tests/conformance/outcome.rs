//! Runs noderender on a case, and describes the result as the recorder describes Ansible's.

use std::collections::BTreeMap;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::Command;
use std::{env, fmt, fs};

use serde::Deserialize;
use serde_json::Value;
use walkdir::WalkDir;

use crate::case::{Case, Kind};

#[derive(Deserialize, PartialEq)]
#[serde(rename_all = "lowercase")]
pub enum Outcome {
    /// Contents by `host/path`.
    Files(BTreeMap<String, String>),
    Inventory(Value),
    /// A clean refusal: exit status 1.
    Error(String),
    #[serde(skip)]
    Crash(String),
}

impl Outcome {
    pub fn of(case: &Case, release: Option<&str>) -> Self {
        let scratch = tempfile::Builder::new().prefix("case").tempdir().unwrap();
        let dir = scratch.path();
        case.lay_out(dir);
        let mut command = Command::new(env!("CARGO_BIN_EXE_noderender"));
        command.current_dir(dir).env_clear().envs(env::var_os("PATH").map(|path| ("PATH", path)));
        command.env("HOME", dir).env("LC_ALL", "C.UTF-8").env("TZ", "UTC").envs(&case.env);
        if case.kind == Kind::Inventory {
            command.arg("inventory").args(case.sources()).arg("--list");
        } else {
            fs::create_dir_all(dir.join("base/etc")).unwrap();
            command.args(case.sources());
            command.args(["--playbook", "site.yml", "--base", "base", "-o", "out", "-e", r#"{"root": ""}"#]);
        }
        command.args(release.into_iter().flat_map(|release| ["--ansible-version", release]));
        let output = command.args(&case.args).output().unwrap();
        let stderr = String::from_utf8_lossy(&output.stderr).into_owned();
        match output.status.code() {
            Some(0) if case.kind == Kind::Inventory => Self::listing(&output.stdout),
            Some(0) => Self::Files(read_tree(&dir.join("out"), case)),
            Some(1) => Self::Error(stderr),
            _ => Self::Crash(format!("{}\n{stderr}", output.status)),
        }
    }

    fn listing(stdout: &[u8]) -> Self {
        let mut listing: Value = serde_json::from_slice(stdout).unwrap_or_default();
        match listing.get_mut("_meta").and_then(Value::as_object_mut) {
            Some(meta) => drop(meta.remove("profile")),
            None => return Self::Crash(format!("not a listing: {}", String::from_utf8_lossy(stdout))),
        }
        Self::Inventory(listing)
    }
}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Files(files) => files.iter().try_for_each(|(name, text)| write!(f, "== {name}\n{text}")),
            Self::Inventory(listing) => write!(f, "{listing:#}"),
            Self::Error(message) => write!(f, "error: {message}"),
            Self::Crash(message) => write!(f, "crash: {message}"),
        }
    }
}

/// A file that still equals its copy under `base/` is left out.
fn read_tree(out: &Path, case: &Case) -> BTreeMap<String, String> {
    let mut tree = BTreeMap::new();
    for entry in WalkDir::new(out).min_depth(2).into_iter().map(Result::unwrap) {
        let name = entry.path().strip_prefix(out).unwrap().to_str().unwrap().to_owned();
        if name.starts_with('.') || entry.file_type().is_dir() {
            continue;
        }
        if entry.file_type().is_symlink() {
            tree.insert(name, format!("-> {}", fs::read_link(entry.path()).unwrap().display()));
            continue;
        }
        let text = escaped_text(&fs::read(entry.path()).unwrap());
        if case.files.get(&format!("base/{}", name.split_once('/').unwrap().1)) != Some(&text) {
            let mode = fs::metadata(entry.path()).unwrap().permissions().mode() & 0o7777;
            tree.insert(name, if case.modes { format!("[{mode:04o}] {text}") } else { text });
        }
    }
    tree
}

/// Bytes that are not UTF-8 become `\xNN`.
fn escaped_text(bytes: &[u8]) -> String {
    bytes.utf8_chunks().map(|chunk| format!("{}{}", chunk.valid(), chunk.invalid().escape_ascii())).collect()
}
