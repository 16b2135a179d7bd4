//! Runs git.

use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use crate::diagnostic::{Code, Diagnostic};
use crate::value::{Cause, Error, Result};

pub struct Repository {
    pub dir: PathBuf,
    /// The variables that would lead git to another repository, as those of a hook do in a submodule.
    unset: Vec<String>,
}

impl Repository {
    /// The one that holds the working directory, and the commit that `revision` names in it.
    pub fn with_commit(revision: &str) -> Result<(Self, OsString)> {
        let here = Self { dir: ".".into(), unset: Vec::new() };
        let this = Self { dir: here.line(&["rev-parse", "--show-toplevel"])?.into(), ..here };
        let commit = format!("{revision}^{{commit}}");
        let commit =
            this.line(&["rev-parse", "--verify", "--quiet", "--end-of-options", &commit]).map_err(|_| {
                fault(format!("git knows no revision `{revision}`")).help(
                    "in a shallow clone, fetch it first; GitHub's checkout action takes `fetch-depth: 0`",
                )
            })?;
        Ok((this, commit))
    }

    pub fn submodule(&self, dir: PathBuf) -> Result<Self> {
        let names = self.line(&["rev-parse", "--local-env-vars"])?;
        Ok(Self { dir, unset: names.to_string_lossy().lines().map(String::from).collect() })
    }

    pub fn git(&self, words: &[&str]) -> Command {
        let mut command = Command::new("git");
        self.unset.iter().for_each(|name| _ = command.env_remove(name));
        command.current_dir(&self.dir).args(words).stdin(Stdio::null());
        command
    }

    pub fn line(&self, words: &[&str]) -> Result<OsString> {
        let mut bytes = output(&mut self.git(words))?;
        bytes.pop_if(|last| *last == b'\n');
        Ok(OsString::from_vec(bytes))
    }

    /// The paths of the work tree that `ls-files` gives with these options.
    pub fn files(&self, options: &[&str]) -> Result<Vec<PathBuf>> {
        let listed = output(self.git(&["ls-files", "-z", "--exclude-standard"]).args(options))?;
        let names = listed.split(|&byte| byte == 0).filter(|name| !name.is_empty());
        Ok(names.map(|name| self.dir.join(OsStr::from_bytes(name)).components().collect()).collect())
    }
}

pub fn output(command: &mut Command) -> Result<Vec<u8>> {
    let output = command.output().map_err(|error| Error::io("run", Path::new("git"), &error))?;
    match output.status.success() {
        true => Ok(output.stdout),
        false => Err(fault(format!("git failed: {}", String::from_utf8_lossy(&output.stderr).trim()))),
    }
}

fn fault(message: String) -> Error {
    Error::with_cause(Cause::Io, Diagnostic::error(Code::Git, message))
}
