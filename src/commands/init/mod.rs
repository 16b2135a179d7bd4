//! `init`: puts an existing Ansible project under `check`, or else writes a small new one.

mod existing;
mod starter;
mod survey;
mod workflow;

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use super::render;
use crate::diagnostic::{Code, Diagnostic};
use crate::input::ansible_version::AnsibleVersion;
use crate::project::{Failure, Options, Project, Run};
use crate::value::{Error, Result};

/// What the user says about an existing project. The rest is found or guessed.
#[derive(Default)]
pub struct Given {
    pub inventories: Vec<PathBuf>,
    pub playbook: Option<PathBuf>,
    pub assume: Option<PathBuf>,
    pub ansible_version: Option<AnsibleVersion>,
    pub extra_vars: Vec<String>,
    pub vault_password_files: Vec<PathBuf>,
    pub plugins: bool,
}

#[derive(Default)]
pub struct Started {
    pub created: Vec<PathBuf>,
    /// No file may turn plugins on, so `check` needs the option each time.
    pub runs_plugins: bool,
    /// What was written to `noderender.yml` for an existing project.
    pub choices: Vec<Choice>,
    /// The first render of an existing project. Its settings are kept even if it failed, to be corrected.
    pub first_run: Option<Result<Run, Failure>>,
}

pub struct Choice {
    pub key: &'static str,
    pub values: Vec<String>,
    /// How it was chosen, unless the user gave it.
    pub reason: Option<String>,
}

pub fn init(dir: &Path, given: Given) -> Result<Started, Failure> {
    let playbooks = given.playbook.clone().map_or_else(|| survey::playbooks(dir), |given| vec![given]);
    let is_project = ["ansible.cfg", "roles", "tasks"].iter().any(|sign| dir.join(sign).exists());
    if playbooks.is_empty() && given.inventories.is_empty() && !is_project {
        return starter::write(dir);
    }
    existing::adopt(dir, playbooks, given)
}

fn refuse_existing<'a>(mut paths: impl Iterator<Item = &'a PathBuf>, help: &str) -> Result<()> {
    let taken = paths.find(|path| path.symlink_metadata().is_ok());
    taken.map_or(Ok(()), |path| Err(fault(format!("{} already exists", path.display())).help(help)))
}

fn create(path: &Path, text: &str) -> Result<()> {
    fs::create_dir_all(path.parent().unwrap_or(path))
        .and_then(|()| fs::File::create_new(path)?.write_all(text.as_bytes()))
        .map_err(|error| Error::io("write", path, &error))
}

fn write_golden(options: &Options, dir: &Path) -> Result<Run, Failure> {
    let project = Project::load(options)?;
    let run = project.render()?;
    let written = project.install(|| render::write(&render::snapshot(&run, true)?, dir, options, &run));
    written.map_err(|error| Failure::from(error).after(&[], run.var_store.loader()))?;
    Ok(run)
}

/// As a YAML scalar on one line.
fn quoted(text: &str) -> String {
    let yaml = serde_yaml::to_string(text).ok().filter(|yaml| yaml.lines().count() == 1);
    yaml.map_or_else(|| serde_json::Value::from(text).to_string(), |yaml| yaml.trim_end().into())
}

fn fault(message: impl Into<String>) -> Error {
    Diagnostic::error(Code::Init, message).into()
}
