//! A small new project.

use std::path::Path;

use super::{Started, ci, create, refuse_existing};
use crate::commands::golden;
use crate::project::settings::{FILE_NAME, Settings};
use crate::project::{Failure, Options, Project};

const FILES: [(&str, &str); 4] = [
    (FILE_NAME, include_str!("starter/noderender.yml")),
    ("inventory.yml", include_str!("starter/inventory.yml")),
    ("site.yml", include_str!("starter/site.yml")),
    ("templates/http-proxy.conf.j2", include_str!("starter/http-proxy.conf.j2")),
];
/// Left alone where the directory has its own.
const GIT_FILES: [(&str, &str); 1] = [(".gitignore", "/out\n")];

/// If one of the project's files is already there, nothing is written.
pub fn write(dir: &Path) -> Result<Started, Failure> {
    let placed = |(name, text): (&str, &str)| (dir.join(name), text.to_owned());
    let mut files: Vec<_> = FILES.map(placed).into();
    let golden = dir.join("golden");
    refuse_existing(files.iter().map(|(path, _)| path).chain([&golden]), "choose a new directory")?;
    files.extend(GIT_FILES.map(placed).into_iter().filter(|(path, _)| path.symlink_metadata().is_err()));
    files.iter().try_for_each(|(path, text)| create(path, text))?;
    let (inventories, playbook) = (vec![dir.join("inventory.yml")], Some(dir.join("site.yml")));
    let options = Options { inventories, playbooks: Vec::from_iter(playbook), ..Options::default() };
    let run = Project::load(&options)?.render()?;
    golden::write_first(&[(
        Settings { options, golden: Some(golden.clone()), ..Settings::default() },
        run.into(),
    )])?;
    let mut created: Vec<_> = files.into_iter().map(|(path, _)| path).collect();
    let last = created.split_off(FILES.len()).into_iter().chain([golden.join("")]);
    let mut started = Started { created, ..Started::default() };
    started.add_job(dir, &ci::Needs { lints: true, ..ci::Needs::default() });
    started.created.extend(last);
    Ok(started)
}
