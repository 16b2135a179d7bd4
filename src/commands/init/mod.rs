//! `init`: puts an existing Ansible project under `check`, or else writes a small new one.

mod ci;
mod draft;
mod existing;
mod grouping;
mod inventories;
mod reach;
mod release;
mod scenarios;
mod starter;
mod survey;
mod system;
mod trial;

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use grouping::Group;
pub use reach::{Reach, Wanted};
pub use survey::LeftOut;
use survey::Survey;

use crate::diagnostic::{Code, Diagnostic};
use crate::input::files;
use crate::input::loader::Loader;
use crate::playbook::missing;
use crate::project::{Failure, Options, Run};
use crate::value::{Error, Result};

/// It is told how many of how many things are done, and what is being worked on.
pub type Progress<'a> = &'a (dyn Fn(usize, usize, &str) + Sync);

#[derive(Default)]
pub struct Started {
    pub created: Vec<PathBuf>,
    /// Files that were there, and have got a job for CI.
    pub extended: Vec<PathBuf>,
    /// What the user must still do before it works in CI.
    pub to_do: Vec<String>,
    /// No file may turn plugins on, so `check` needs the option each time.
    pub runs_plugins: bool,
    /// `None` for a new project.
    pub adopted: Option<Adopted>,
}

impl Started {
    /// The project is set up even if the job cannot be written.
    fn add_job(&mut self, dir: &Path, needs: &ci::Needs) {
        let had_pipeline =
            files::absolute(dir).ancestors().any(|above| above.join(".gitlab-ci.yml").exists());
        match ci::write(dir, needs) {
            Ok(ci::Written { path, lacks_source }) => {
                self.to_do.extend(
                    lacks_source.then(|| {
                        format!("Fill in NODERENDER_GIT and NODERENDER_COMMIT in {}", path.display())
                    }),
                );
                let is_extended = had_pipeline && path.ends_with(".gitlab-ci.yml");
                if is_extended { self.extended.push(path) } else { self.created.push(path) }
            }
            Err(error) => {
                self.to_do.push(format!("Add a job to your CI that runs `noderender check`: {error}"))
            }
        }
    }
}

pub struct Adopted {
    pub groups: Vec<Group>,
    pub release: Choice,
    /// The place and message of each known fault.
    pub faults: Vec<String>,
    pub left_out: Vec<LeftOut>,
    pub reach: Reach,
    pub runs: Vec<Arc<Run>>,
}

#[derive(Clone, PartialEq)]
pub struct Choice {
    pub value: String,
    /// How it was chosen. Empty if the user gave it.
    pub reason: String,
}

/// `given` is what the user says about an existing project. The rest is found.
pub fn init(dir: &Path, given: &Options, progress: Progress) -> Result<Started, Failure> {
    let survey = Survey::of(dir);
    let is_project = !(given.playbooks.is_empty() && given.inventories.is_empty() && survey.roles.is_empty())
        || ["ansible.cfg", "roles", "tasks", "galaxy.yml"].iter().any(|sign| dir.join(sign).exists())
        || !survey.playbooks(&mut Vec::new()).is_empty();
    if is_project { existing::adopt(&survey, given, progress) } else { starter::write(dir) }
}

/// Those of the project itself, and not of the roles in it.
fn requirements_files(survey: &Survey) -> Vec<PathBuf> {
    let is_own = |path: &&PathBuf| {
        survey.role_around(path).is_none_or(|role| role == survey.root)
            && !survey.is_under(path, &["ansible_collections"])
    };
    let named = survey.files.iter().filter(|path| missing::is_requirements_name(path)).filter(is_own);
    named.filter(|path| !missing::required_by(path).is_empty()).cloned().collect()
}

/// `loader` knows the secrets that it must not show.
fn one_line(error: &Diagnostic, loader: Option<&Loader>) -> String {
    let message = loader.map_or(error.message.clone(), |it| it.secrets().hide(&error.message).into_owned());
    let place = error.span.as_ref().map(|span| format!("{}:{}: ", span.file().path().display(), span.line()));
    place.unwrap_or_default() + message.trim().lines().next().unwrap_or_default()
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

/// As a YAML scalar on one line.
fn quoted(text: &str) -> String {
    let yaml = serde_yaml::to_string(text).ok().filter(|yaml| yaml.lines().count() == 1);
    yaml.map_or_else(|| serde_json::Value::from(text).to_string(), |yaml| yaml.trim_end().into())
}

fn fault(message: impl Into<String>) -> Error {
    Diagnostic::error(Code::Init, message).into()
}
