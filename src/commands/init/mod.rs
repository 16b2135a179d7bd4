//! The starter project.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use crate::diagnostic::{Code, Diagnostic};
use crate::output::{self, Snapshot, WriteOptions};
use crate::project::{Failure, Options, Project};
use crate::value::Error;

const FILES: [(&str, &str); 5] = [
    ("noderender.yml", include_str!("starter/noderender.yml")),
    ("inventory.yml", include_str!("starter/inventory.yml")),
    ("site.yml", include_str!("starter/site.yml")),
    ("templates/http-proxy.conf.j2", include_str!("starter/http-proxy.conf.j2")),
    (".github/workflows/noderender.yml", include_str!("starter/workflow.yml")),
];
/// Left alone where the directory has its own.
const GIT_FILES: [(&str, &str); 2] = [(".gitignore", "/out\n"), (".gitattributes", "/golden/** -text\n")];
const GOLDEN: &str = "golden";

/// Returns what was created. If one of the project's files is already there, nothing is.
pub fn init(dir: &Path) -> Result<Vec<PathBuf>, Failure> {
    let exists = |name: &str| dir.join(name).symlink_metadata().is_ok();
    if let Some(name) = FILES.iter().map(|(name, _)| *name).chain([GOLDEN]).find(|name| exists(name)) {
        let taken = Diagnostic::error(Code::Init, format!("{} already exists", dir.join(name).display()));
        return Err(Error::from(taken.help("choose a new directory")).into());
    }
    let mut created = Vec::new();
    for (name, text) in FILES.into_iter().chain(GIT_FILES.into_iter().filter(|(name, _)| !exists(name))) {
        let path = dir.join(name);
        fs::create_dir_all(path.parent().unwrap_or(dir))
            .and_then(|()| fs::File::create_new(&path)?.write_all(text.as_bytes()))
            .map_err(|error| Error::io("write", &path, &error))?;
        created.push(path);
    }

    let (inventories, playbook) = (vec![dir.join("inventory.yml")], Some(dir.join("site.yml")));
    let run = Project::load(&Options { inventories, playbook, ..Options::default() })?.render()?;
    let snapshot = Snapshot::of(&run.rendered, run.var_store.loader().secrets(), true)?;
    output::write(&snapshot, &dir.join(GOLDEN), &WriteOptions::default())?;
    created.push(dir.join(GOLDEN).join(""));
    Ok(created)
}
