//! The collection `noderender.files`. Its `module_utils` are the deploy's.

use std::path::{Path, PathBuf};

use super::deploy::role::{FOR_DEPLOYS, FOR_TASKS};
use crate::value::{Error, Result};

macro_rules! collection_files {
    ($($path:literal),* $(,)?) => {
        [$(($path, include_str!(concat!("../collection/purelib/ansible_collections/noderender/files/", $path)))),*]
    };
}

const OWN: &[(&str, &str)] = &collection_files![
    "MANIFEST.json",
    "meta/runtime.yml",
    "plugins/action/__init__.py",
    "plugins/action/tasks.py",
    "plugins/modules/tasks.py",
    "plugins/plugin_utils/become.py",
    "plugins/plugin_utils/program.py",
    "plugins/plugin_utils/variables.py",
];

/// Writes it beneath `dir/ansible_collections`, and tells where.
pub fn write(dir: &Path) -> Result<PathBuf> {
    let top = dir.join("ansible_collections/noderender/files");
    let shared = FOR_TASKS.iter().chain(FOR_DEPLOYS.iter().filter(|(path, _)| path.ends_with("/tree.py")));
    let shared = shared.map(|(path, text)| (format!("plugins{path}"), text));
    for (path, text) in OWN.iter().map(|(path, text)| (path.to_string(), text)).chain(shared) {
        let path = top.join(path);
        let written =
            std::fs::create_dir_all(path.parent().unwrap_or(&top)).and_then(|()| std::fs::write(&path, text));
        written.map_err(|error| Error::io("write", &path, &error))?;
    }
    Ok(top)
}
