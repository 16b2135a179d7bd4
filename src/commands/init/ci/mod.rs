//! The CI job that runs `check`, for GitHub or GitLab.

mod github;
mod gitlab;

use std::path::{Path, PathBuf};

use super::fault;
use crate::input::ansible_version::AnsibleVersion;
use crate::input::files;
use crate::value::Result;

/// What the job must do besides `check`.
#[derive(Default)]
pub struct Needs {
    /// Galaxy's files, relative to the project.
    pub requirements: Vec<PathBuf>,
    pub plugins: bool,
    pub ansible_version: AnsibleVersion,
    pub lints: bool,
}

pub struct Written {
    pub path: PathBuf,
    /// This build does not know its repository or commit, so the user must fill them in.
    pub lacks_source: bool,
}

/// Where a build of noderender comes from. A part that is not known is empty.
#[derive(Clone, Copy)]
struct Source {
    url: &'static str,
    commit: &'static str,
}

struct Job<'a> {
    name: String,
    repository: &'a Path,
    /// The project, relative to the repository.
    directory: &'a Path,
    needs: &'a Needs,
    source: Source,
}

/// The same in both services. It fails plainly where `init` could not fill the two variables in.
const BUILD: &str = "cargo install --locked --git \"${NODERENDER_GIT:?set it in this file}\" \
    --rev \"${NODERENDER_COMMIT:?set it in this file}\" --root \"$NODERENDER_ROOT\" noderender";

/// Both services read their files only at the root of the repository, which may lie above `dir`.
pub fn write(dir: &Path, needs: &Needs) -> Result<Written> {
    let source = Source {
        url: option_env!("NODERENDER_GIT").unwrap_or_default(),
        commit: option_env!("NODERENDER_COMMIT").unwrap_or_default(),
    };
    let project = files::absolute(dir);
    let root = project.ancestors().find(|above| above.join(".git").exists()).unwrap_or(&project);
    let directory = project.strip_prefix(root).unwrap_or(&project);
    let repository = &if root == project { dir.to_owned() } else { files::relative(root) };
    let name = directory.iter().fold("noderender".into(), |name, part| format!("{name}-{}", part.display()));
    let job = Job { name, repository, directory, needs, source };
    let path = if gitlab::is_used(repository) { gitlab::write(&job) } else { github::write(&job) }?;
    Ok(Written { path, lacks_source: source.url.is_empty() || source.commit.is_empty() })
}

impl Job<'_> {
    fn has_submodules(&self) -> bool {
        self.repository.join(".gitmodules").is_file()
    }

    /// The release of Python for ansible-core, if the job needs Ansible.
    fn python(&self) -> Option<&'static str> {
        let Needs { requirements, plugins, ansible_version, .. } = self.needs;
        let is_new = ansible_version.numbers() >= [2, 20, 0];
        (*plugins || !requirements.is_empty()).then_some(if is_new { "3.13" } else { "3.11" })
    }

    /// Ansible comes first, so that Galaxy takes no collection of another Ansible for installed.
    fn installs(&self) -> Result<Vec<String>> {
        let project = self.repository.join(self.directory);
        let mut commands = vec![format!("pip install 'ansible-core=={}.*'", self.needs.ansible_version)];
        if self.needs.plugins && project.join("requirements.txt").is_file() {
            commands[0] += " -r requirements.txt";
        }
        for file in &self.needs.requirements {
            // Its `ansible.cfg` says where the content belongs.
            let home = file.ancestors().skip(1).find(|dir| project.join(dir).join("ansible.cfg").is_file());
            let home = home.unwrap_or(Path::new(""));
            let install =
                format!("ansible-galaxy install -r {}", word(file.strip_prefix(home).unwrap_or(file))?);
            commands.push(match home.as_os_str().is_empty() {
                true => install,
                false => format!("(cd {} && {install})", word(home)?),
            });
        }
        Ok(commands)
    }

    fn command(&self, name: &str) -> String {
        format!("noderender {name}{}", if self.needs.plugins { " --plugins" } else { "" })
    }

    /// The commands that decide whether the job passes.
    fn gates(&self) -> impl Iterator<Item = String> {
        ["check"].into_iter().chain(self.needs.lints.then_some("lint")).map(|name| self.command(name))
    }
}

fn word(path: &Path) -> Result<String> {
    let text = path.to_string_lossy();
    Ok(shlex::try_quote(&text).map_err(|error| fault(format!("{text}: {error}")))?.into())
}

#[cfg(test)]
mod tests {
    use std::fs;

    use pretty_assertions::assert_eq;
    use serde_json::{Value as Json, json};

    use super::*;

    fn written(write: fn(&Job) -> Result<PathBuf>, existing: &[(&str, &str)]) -> Result<(String, Json)> {
        let scratch = tempfile::tempdir().unwrap();
        fs::create_dir_all(scratch.path().join("our ops/site")).unwrap();
        for (path, text) in existing.iter().chain(&[(".gitmodules", ""), ("our ops/site/ansible.cfg", "")]) {
            fs::write(scratch.path().join(path), text).unwrap();
        }
        let needs = Needs {
            requirements: vec!["requirements.yaml".into(), "site/roles/requirements.yml".into()],
            plugins: true,
            ansible_version: "2.22".parse().unwrap(),
            lints: false,
        };
        let job = Job {
            name: "noderender".into(),
            repository: scratch.path(),
            directory: Path::new("our ops"),
            needs: &needs,
            source: Source { url: "https://example.com/noderender", commit: "1234567" },
        };
        let text = fs::read_to_string(write(&job)?).unwrap();
        let data = serde_yaml::from_str(&text).unwrap();
        Ok((text, data))
    }

    const INSTALLS: [&str; 3] = [
        "pip install 'ansible-core==2.22.*'",
        "ansible-galaxy install -r requirements.yaml",
        "(cd site && ansible-galaxy install -r roles/requirements.yml)",
    ];

    #[test]
    fn the_workflow_pins_its_build_and_brings_what_the_project_needs() {
        let (text, workflow) = written(github::write, &[]).unwrap();
        assert_eq!(workflow["env"]["NODERENDER_COMMIT"], "1234567");
        assert!(!text.contains("vars.") && !text.contains("secrets."), "a fork gets neither");
        let steps = workflow["jobs"]["check"]["steps"].as_array().unwrap();
        assert_eq!(steps[0]["with"], json!({"submodules": "recursive"}));
        assert_eq!(steps[5]["with"], json!({"python-version": "3.13"}));
        assert_eq!(Vec::from_iter(steps[6..9].iter().map(|step| &step["run"])), INSTALLS);
        assert_eq!(steps[9]["run"], "noderender check --plugins --format github");
    }

    #[test]
    fn the_gitlab_job_joins_the_others_in_a_stage_that_exists() {
        let others = "stages: [lint, deploy]  # ours\nother: {stage: lint, script: 'true'}";
        let (text, pipeline) = written(gitlab::write, &[(".gitlab-ci.yml", others)]).unwrap();
        assert!(text.starts_with(others));
        let job = &pipeline["noderender"];
        assert_eq!(
            (&job["stage"], &job["variables"]["GIT_SUBMODULE_STRATEGY"]),
            (&json!("lint"), &json!("recursive"))
        );
        let script = job["script"].as_array().unwrap();
        assert_eq!(script[script.len() - 5], "cd 'our ops'");
        assert_eq!(script[script.len() - 4..script.len() - 1], INSTALLS);
    }

    #[test]
    fn a_gitlab_file_that_cannot_take_the_job_is_an_error() {
        for text in ["{other: {script: 'true'}}", "noderender: {script: 'true'}"] {
            assert!(written(gitlab::write, &[(".gitlab-ci.yml", text)]).is_err(), "{text}");
        }
    }
}
