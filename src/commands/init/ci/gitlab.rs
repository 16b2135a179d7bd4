//! A job at the end of `.gitlab-ci.yml`.

use std::fs::{self, OpenOptions};
use std::io::Write;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde_yaml::{Deserializer, Value as Yaml};

use super::super::{fault, quoted};
use super::{BUILD, Job, github, word};
use crate::input::files;
use crate::value::{Error, Result};

const FILE: &str = ".gitlab-ci.yml";

/// A repository with workflows is on GitHub, whatever mirrors it has.
pub fn is_used(repository: &Path) -> bool {
    let git_config = fs::read_to_string(repository.join(".git/config")).unwrap_or_default();
    let mut urls = git_config.lines().filter_map(|line| line.trim().strip_prefix("url = "));
    let is_remote = urls.any(|url| url.contains("@gitlab.") || url.contains("//gitlab."));
    !repository.join(github::WORKFLOWS).is_dir() && (is_remote || repository.join(FILE).is_file())
}

pub fn write(job: &Job) -> Result<PathBuf> {
    let path = job.repository.join(FILE);
    let before = if path.exists() { files::read(&path)?.into_owned() } else { Vec::new() };
    // A first document may declare the pipeline's inputs.
    let pipeline = |text: &[u8]| Deserializer::from_slice(text).take(2).map(Yaml::deserialize).last()?.ok();
    let old = pipeline(&before).unwrap_or_default();
    let stages = old["stages"].as_sequence().into_iter().flatten().filter_map(Yaml::as_str);
    let stage = stages.filter(|stage| !stage.starts_with('.')).min_by_key(|stage| *stage != "test");
    let text = text(job, stage.unwrap_or("test"))?;
    let added = if before.is_empty() { text } else { format!("\n{text}") };
    let new = pipeline(&[&before, added.as_bytes()].concat()).unwrap_or_default();
    if old.get(&job.name).is_some() || new.get(&job.name).is_none() {
        let error = fault(format!("cannot add the job `{}` to the end of {}", job.name, path.display()));
        return Err(error.help(format!("add it by hand:{added}")));
    }
    let file = OpenOptions::new().create(true).append(true).open(&path);
    file.and_then(|mut file| file.write_all(added.as_bytes()))
        .map_err(|it| Error::io("write", &path, &it))?;
    Ok(path)
}

fn text(job: &Job, stage: &str) -> Result<String> {
    let [name, stage, url, commit] = [&job.name, stage, job.source.url, job.source.commit].map(quoted);
    let submodules = if job.has_submodules() { "\n    GIT_SUBMODULE_STRATEGY: recursive" } else { "" };
    let mut script = vec![
        format!("test -x \"$NODERENDER_ROOT/bin/noderender\" || {BUILD}"),
        "export PATH=\"$NODERENDER_ROOT/bin:/opt/ansible/bin:$PATH\"".into(),
    ];
    if let Some(python) = job.python() {
        script.push("apt-get update -q && apt-get install -qy pipx".into());
        script.push(format!("pipx run uv venv --seed --python {python} /opt/ansible"));
    }
    if !job.directory.as_os_str().is_empty() {
        script.push(format!("cd {}", word(job.directory)?));
    }
    if job.python().is_some() {
        script.extend(job.installs()?);
    }
    let script: String =
        script.into_iter().chain(job.gates()).map(|it| format!("    - {}\n", quoted(&it))).collect();
    let rust = env!("CARGO_PKG_RUST_VERSION");
    Ok(format!(
        "{name}:
  stage: {stage}
  image: rust:{rust}
  needs: []
  inherit: {{default: false}}
  variables:
    # The git URL and the commit of the noderender that wrote the golden tree.
    NODERENDER_GIT: {url}
    NODERENDER_COMMIT: {commit}
    NODERENDER_ROOT: $CI_PROJECT_DIR/.noderender-build{submodules}
  cache:
    key: noderender-$NODERENDER_COMMIT
    paths: [.noderender-build]
    when: always
  script:
{script}"
    ))
}
