//! The role or collection that a checkout itself is. Its playbooks call it by the name that it has once installed.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::data::node::Node;
use crate::data::yaml;
use crate::diagnostic::source::SourceFile;
use crate::input::collections::OwnCollection;
use crate::input::{decode, files};

/// What old test set-ups call whichever role they test.
const ANY_ROLE: &str = "role_under_test";

/// The absolute `dir` and those above it, as far as the top of its git checkout.
pub fn upwards(dir: &Path) -> Vec<PathBuf> {
    let dir = files::absolute(dir);
    let top = dir.ancestors().position(|above| files::exists(&above.join(".git")));
    dir.ancestors().take(top.map_or(usize::MAX, |top| top + 1)).map(PathBuf::from).collect()
}

/// The data of a file that describes a project. One that cannot be read describes nothing.
pub fn description(path: &Path) -> Option<Arc<Node>> {
    let text = decode::text(path, &files::read(path).ok()?).ok()?;
    Some(yaml::parse_document(&SourceFile::new(files::relative(path), text), false).ok()?.root)
}

/// `stem.yml` or `stem.yaml` in `dir`.
pub fn yaml_file(dir: &Path, stem: &str) -> Option<PathBuf> {
    ["yml", "yaml"]
        .iter()
        .map(|ending| dir.join(format!("{stem}.{ending}")))
        .find(|path| files::is_file(path))
}

/// The collection whose `galaxy.yml` lies at or above `dir`.
pub fn collection_around(dir: &Path) -> Option<OwnCollection> {
    upwards(dir).into_iter().find_map(|dir| {
        let galaxy = description(&yaml_file(&dir, "galaxy")?)?;
        let name = format!("{}.{}", galaxy.get("namespace")?.as_str()?, galaxy.get("name")?.as_str()?);
        // It becomes a path.
        let is_name =
            name.split('.').count() == 2 && name.chars().all(|it| it.is_alphanumeric() || "_.".contains(it));
        is_name.then(|| OwnCollection { name, dir: files::relative(&dir) })
    })
}

/// A playbook's directory may have a `tasks/main.yml` too, but has none of a role's other parts.
pub fn is_role(dir: &Path) -> bool {
    let has =
        |part| yaml_file(&dir.join(part), "main").is_some() || files::is_dir(&dir.join(part).join("main"));
    let is_among_roles = || files::absolute(dir).parent().is_some_and(|above| above.ends_with("roles"));
    has("tasks") && (has("meta") || has("defaults") || is_among_roles())
}

/// The role that holds a playbook, such as one of its tests.
pub struct OwnRole {
    /// Absolute.
    pub dir: PathBuf,
    meta: Option<Arc<Node>>,
}

impl OwnRole {
    pub fn around(dir: &Path) -> Option<Self> {
        let dir = upwards(dir).into_iter().find(|dir| is_role(dir))?;
        let meta = yaml_file(&dir.join("meta"), "main").and_then(|file| description(&file));
        Some(Self { dir, meta })
    }

    /// The role around `dir`, unless it lies among other roles.
    pub fn alone_around(dir: &Path) -> Option<Self> {
        Self::around(dir).filter(|own| own.siblings().is_none())
    }

    /// The role that has this `tasks` directory.
    pub fn of_tasks(path: &Path) -> Option<Self> {
        Self::around(path.parent().filter(|role| path.ends_with("tasks") && is_role(role))?)
    }

    /// A name that finds it in every clone, whatever the clone's directory is called.
    pub fn name(&self) -> String {
        let of_directory =
            self.dir.file_name().and_then(|name| name.to_str()).filter(|_| self.siblings().is_some());
        of_directory.or(self.galaxy_info("role_name")).unwrap_or(ANY_ROLE).to_owned()
    }

    /// The directory that holds it among other roles.
    pub fn siblings(&self) -> Option<&Path> {
        self.dir.parent().filter(|above| above.ends_with("roles"))
    }

    pub fn answers_to(&self, name: &str) -> bool {
        let (namespace, short) =
            name.split_once('.').map_or((None, name), |(left, right)| (Some(left), right));
        let is_foreign =
            namespace.zip(self.galaxy_info("namespace")).is_some_and(|(one, own)| bare(one) != bare(own));
        if is_foreign || name.contains('/') || self.depends_on(name) {
            return false;
        }
        let (short, directory) = (bare(short), self.dir.file_name().unwrap_or_default().to_string_lossy());
        name == ANY_ROLE
            || name == directory
            || short == bare(directory.rsplit('.').next().unwrap_or_default())
            || self
                .galaxy_info("role_name")
                .map_or_else(|| self.prefixes_defaults(&short), |own| bare(own) == short)
    }

    fn galaxy_info(&self, key: &str) -> Option<&str> {
        self.meta.as_ref()?.get("galaxy_info")?.get(key)?.as_str()
    }

    /// A role may wrap another author's role of the same short name.
    fn depends_on(&self, name: &str) -> bool {
        let entries =
            self.meta.as_ref().and_then(|meta| meta.get("dependencies")?.as_list()).unwrap_or_default();
        let named = |entry: &Arc<Node>| {
            entry.get("role").or(entry.get("name")).unwrap_or(entry).as_str() == Some(name)
        };
        entries.iter().any(named)
    }

    /// Without a `role_name`, Galaxy names a role after its repository, of which a clone keeps no trace but this habit.
    fn prefixes_defaults(&self, short: &str) -> bool {
        let defaults = yaml_file(&self.dir.join("defaults"), "main").and_then(|file| description(&file));
        let entries = defaults.as_ref().and_then(|it| it.as_map()).unwrap_or_default();
        let names = entries.iter().filter_map(|entry| entry.key.as_str());
        self.siblings().is_none() && 2 * names.filter(|name| name.starts_with(short)).count() > entries.len()
    }
}

/// A role's name without what the name of its repository adds, as the start of its variables' names.
pub fn bare(name: &str) -> String {
    let name = name.to_lowercase().replace('-', "_");
    name.trim_start_matches("ansible_").trim_start_matches("role_").trim_end_matches("_role").to_owned()
}
