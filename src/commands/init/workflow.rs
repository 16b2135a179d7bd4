//! The GitHub workflow that runs `check`.

use std::path::{Path, PathBuf};

use super::quoted;
use crate::input::ansible_version::AnsibleVersion;
use crate::input::files;

const WORKFLOWS: &str = ".github/workflows";

/// Its path and text. GitHub reads workflows only at the root of a repository, which may lie above `dir`.
pub fn workflow(dir: &Path, lints: bool) -> (PathBuf, String) {
    let project = files::absolute(dir);
    let root = project.ancestors().find(|above| above.join(".git").exists()).unwrap_or(&project);
    let inside = project.strip_prefix(root).unwrap_or(&project).to_string_lossy();
    let name = if inside.is_empty() {
        "noderender".into()
    } else {
        format!("noderender-{}", inside.replace('/', "-"))
    };
    let mut text = format!("name: {}\n{}", quoted(&name), include_str!("workflow.yml"))
        .replace("<version>", env!("CARGO_PKG_VERSION"))
        .replace("<directory>", &quoted(if inside.is_empty() { "." } else { &inside }));
    let galaxy = ["requirements.yml", "roles/requirements.yml", "collections/requirements.yml"];
    let installs = galaxy.into_iter().filter(|file| dir.join(file).is_file());
    let installs: String =
        installs.map(|file| format!("      - run: ansible-galaxy install -r {file}\n")).collect();
    text = text.replace("      # <requirements>\n", &installs);
    if lints {
        text += "      - run: noderender lint --format github\n";
    }
    let root = if inside.is_empty() { dir.to_owned() } else { files::relative(root) };
    (root.join(WORKFLOWS).join(format!("{name}.yml")), text)
}

/// Plugins run on the Python of an installed Ansible.
pub fn with_plugins(workflow: &str, version: AnsibleVersion) -> String {
    let first_check = "      - run: noderender check";
    let install = format!("      - run: pipx install --force 'ansible-core=={version}.*'\n{first_check}");
    workflow.replacen(first_check, &install, 1).replace("noderender check", "noderender check --plugins")
}
