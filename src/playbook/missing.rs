//! Content that a project asks for and a plain clone lacks: Galaxy's roles and collections, and git's submodules.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::Serialize;

use super::own_content::{description, upwards};
use crate::data::node::Node;
use crate::input::collections::split_name;
use crate::input::files;

/// Beside a project's top, these may hold a requirements file.
const PLACES: [&str; 4] = ["", "roles", "collections", "meta"];

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct MissingContent {
    pub kind: ContentKind,
    pub name: String,
    pub version: Option<String>,
    /// The requirements file that names it.
    pub listed_in: Option<PathBuf>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum ContentKind {
    Role,
    Collection,
    Submodule,
}

/// A role, or a collection's playbook, that is not read.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct AbsentRole {
    /// As the playbook calls it.
    pub name: String,
    pub source: MissingContent,
    /// It is there, but `absent-roles` lists it.
    pub is_installed: bool,
}

impl MissingContent {
    /// What a role or a playbook of this name would be installed from, if no file says so.
    pub fn by_name(name: &str) -> Self {
        let (kind, name) =
            split_name(name).map_or((ContentKind::Role, name), |(it, _)| (ContentKind::Collection, it));
        Self { kind, name: name.into(), version: None, listed_in: None }
    }

    /// `None` if no file names it.
    pub fn install_command(&self) -> Option<String> {
        if self.kind == ContentKind::Submodule {
            return Some("git submodule update --init --recursive".into());
        }
        let file = self.listed_in.as_ref()?.to_string_lossy();
        Some(format!("ansible-galaxy install -r {}", shlex::try_quote(&file).ok()?))
    }

    /// Whether it brings the role or playbook of this name.
    pub fn provides(&self, name: &str) -> bool {
        match self.kind {
            ContentKind::Collection => {
                split_name(name).is_some_and(|(collection, _)| collection == self.name)
            }
            // A Galaxy role may hold other roles.
            _ => name.split('/').any(|part| part == self.name),
        }
    }
}

/// Whether the name is one that projects give a list of Galaxy content. A collection's `galaxy.yml` lists none.
pub fn is_requirements_name(path: &Path) -> bool {
    let stem = path.file_stem().unwrap_or_default().to_string_lossy();
    path.extension().is_some_and(|it| it == "yml" || it == "yaml")
        && (stem.contains("requirements") || stem == "galaxy")
}

/// What the requirements files at and above `dir` ask for, installed or not.
pub fn required_around(dir: &Path) -> Vec<MissingContent> {
    let dirs = upwards(dir).into_iter().flat_map(|dir| PLACES.map(|place| dir.join(place)));
    let paths = dirs.flat_map(|dir| files::list(&dir).unwrap_or_default());
    paths.filter(|path| is_requirements_name(path)).flat_map(|path| required_by(&path)).collect()
}

pub fn required_by(file: &Path) -> Vec<MissingContent> {
    let Some(root) = description(file) else { return Vec::new() };
    let lists = [
        (ContentKind::Role, Some(&root)),
        (ContentKind::Role, root.get("roles")),
        (ContentKind::Collection, root.get("collections")),
    ];
    let entries = lists.into_iter().flat_map(|(kind, list)| {
        list.and_then(|it| it.as_list()).unwrap_or_default().iter().map(move |entry| (kind, entry))
    });
    entries.filter_map(|(kind, entry)| requirement(kind, entry, file)).collect()
}

fn requirement(kind: ContentKind, entry: &Arc<Node>, file: &Path) -> Option<MissingContent> {
    let written = ["name", "role", "src"].iter().find_map(|key| entry.get(key)).unwrap_or(entry).as_str()?;
    let name = written.split(',').next()?.trim_end_matches('/').rsplit('/').next()?;
    let name = name.trim_end_matches(".git").trim_end_matches(".tar.gz");
    // A playbook or a file of tasks may have such a file's name, and has sentences for names.
    (!name.contains(' ') && entry.get("hosts").is_none()).then(|| MissingContent {
        kind,
        name: name.into(),
        version: entry.get("version").map(|it| it.span.text().trim_matches(['"', '\'']).into()),
        listed_in: Some(files::relative(file)),
    })
}

/// The absolute paths of the submodules of the checkout that holds `dir`.
pub fn submodules_around(dir: &Path) -> Vec<PathBuf> {
    let of_top = |top: PathBuf| {
        let text = files::read(&top.join(".gitmodules")).unwrap_or_default();
        let path = |line: &str| {
            let (key, path) = line.split_once('=')?;
            (key.trim() == "path").then(|| files::absolute(&top.join(path.trim().trim_matches('"'))))
        };
        String::from_utf8_lossy(&text).lines().filter_map(path).collect::<Vec<_>>()
    };
    upwards(dir).into_iter().flat_map(of_top).collect()
}

pub fn is_empty(dir: &Path) -> bool {
    files::list(dir).is_ok_and(|entries| entries.is_empty())
}

pub fn submodule(path: &Path) -> MissingContent {
    let name = files::relative(path).to_string_lossy().into();
    MissingContent { kind: ContentKind::Submodule, name, version: None, listed_in: None }
}
