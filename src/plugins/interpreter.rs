//! Finds the Python that the `ansible-playbook` on `PATH` runs on.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use crate::diagnostic::{Code, Diagnostic};
use crate::input::{files, installed};
use crate::value::{Cause, Error, Result};

pub fn of_ansible(environment: &BTreeMap<String, String>) -> Result<PathBuf> {
    let program = installed::ansible_playbook(environment)
        .ok_or_else(|| unusable("no `ansible-playbook` is on PATH"))?;
    let named = in_first_line(&String::from_utf8_lossy(&files::read(&program)?));
    named
        .or_else(|| in_version(&program, environment))
        .ok_or_else(|| unusable(&format!("{} does not say which Python it runs on", program.display())))
}

/// The machine lacks what plugins need.
pub fn unusable(problem: &str) -> Error {
    let fault = Diagnostic::error(Code::Plugin, format!("plugins cannot be run: {problem}"));
    Error::with_cause(Cause::Io, fault.help("name a Python that has ansible-core with `--python PATH`"))
}

fn in_first_line(script: &str) -> Option<PathBuf> {
    let mut words = script.lines().next()?.strip_prefix("#!")?.split_whitespace().map(Path::new);
    words
        .find(|word| word.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"python")))
        .map(Path::to_owned)
}

/// A wrapper, such as pyenv's or Nix's, is a shell script. `--version` has the line `python version = ... (PATH)`.
fn in_version(program: &Path, environment: &BTreeMap<String, String>) -> Option<PathBuf> {
    let output = Command::new(program)
        .arg("--version")
        .env_clear()
        .envs(environment)
        .stdin(Stdio::null())
        .output()
        .ok()?;
    let text = String::from_utf8_lossy(&output.stdout);
    let line = text.lines().find(|line| line.trim_start().starts_with("python version"))?;
    Some(line.strip_suffix(')')?.rsplit_once('(')?.1.into())
}
