//! Where Ansible is installed on this machine, found without running anything.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use crate::input::files;

/// The `ansible-playbook` that a shell would run.
pub fn ansible_playbook(environment: &BTreeMap<String, String>) -> Option<PathBuf> {
    let is_program = |path: &PathBuf| path.is_file() && files::mode(path).is_ok_and(|mode| mode & 0o111 != 0);
    std::env::split_paths(environment.get("PATH")?).map(|dir| dir.join("ansible-playbook")).find(is_program)
}

/// The directories of Python's `sys.path` that may hold `ansible_collections`, for the Python of `program`.
pub fn python_paths(program: Option<&Path>, environment: &BTreeMap<String, String>) -> Vec<PathBuf> {
    let mut paths: Vec<_> =
        environment.get("PYTHONPATH").into_iter().flat_map(std::env::split_paths).collect();
    let prefix = program.and_then(|program| Some(program.parent()?.parent()?.to_owned()));
    for lib in prefix.iter().flat_map(|prefix| [prefix.join("lib"), prefix.join("lib64")]) {
        let is_python =
            |dir: &PathBuf| dir.file_name().is_some_and(|it| it.as_encoded_bytes().starts_with(b"python3"));
        let versions = files::list(&lib).unwrap_or_default().into_iter().filter(is_python);
        paths.extend(versions.flat_map(|dir| [dir.join("site-packages"), dir.join("dist-packages")]));
    }
    paths
}
