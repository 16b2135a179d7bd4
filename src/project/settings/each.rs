//! `each`: one scenario for each playbook, Molecule scenario or role that a list of patterns matches.

use std::collections::BTreeSet;
use std::path::{Component, Path, PathBuf};

use crate::diagnostic::{Code, Diagnostic};
use crate::input::files;
use crate::limits;
use crate::playbook::own_content::is_role;
use crate::project::{Options, molecule, plays};
use crate::value::Result;

const CONFIG_VARIABLE: &str = "ANSIBLE_CONFIG";

/// Something to render by itself.
pub struct Match {
    /// It does not change when other files come or go.
    pub name: String,
    pub path: PathBuf,
}

/// A pattern that starts with `!` takes its matches away.
pub fn matches(patterns: &[String], root: &Path) -> Result<Vec<Match>> {
    let (left_out, wanted): (Vec<_>, Vec<_>) = patterns.iter().partition(|it| it.starts_with('!'));
    let mut paths = BTreeSet::new();
    for pattern in &wanted {
        let found = expand(root, pattern)?;
        if found.is_empty() {
            return Err(Diagnostic::error(
                Code::Settings,
                format!("`{pattern}` under `each` matches nothing"),
            )
            .into());
        }
        paths.extend(found);
    }
    let (others, files): (Vec<_>, Vec<_>) =
        paths.into_iter().partition(|it| molecule::is_scenario(it) || is_role(it));
    let mut paths = [plays::not_imported(files), others].concat();
    for pattern in left_out {
        let found = expand(root, &pattern[1..])?;
        paths.retain(|path| !found.contains(path));
    }
    let start = root.join(common_start(&wanted));
    let mut taken = BTreeSet::new();
    let named = |path: PathBuf| {
        let mut name = name_of(path.strip_prefix(&start).unwrap_or(&path));
        while !taken.insert(name.to_lowercase()) {
            name.push('_');
        }
        Match { name, path }
    };
    Ok(paths.into_iter().map(named).collect())
}

impl Match {
    /// It runs as if from the directory of the nearest `ansible.cfg` above it.
    pub fn apply(&self, options: &mut Options, root: &Path) -> Result<()> {
        config_home(&self.path, root).into_iter().for_each(|home| run_from(&home, options));
        if molecule::is_scenario(&self.path) {
            molecule::Scenario::read(&self.path, &options.environment)?.apply(options);
        } else if files::is_dir(&self.path) {
            (options.inventories, options.playbooks) =
                (vec![self.path.join("tasks")], vec![self.path.join("tasks")]);
        } else {
            options.playbooks = vec![self.path.clone()];
        }
        Ok(())
    }
}

/// Has the `ansible.cfg` in `home` apply, unless the user names another.
pub fn run_from(home: &Path, options: &mut Options) {
    if std::env::var_os(CONFIG_VARIABLE).is_none() {
        options.environment.insert(CONFIG_VARIABLE.into(), home.join("ansible.cfg").to_string_lossy().into());
        options.environment.insert("PWD".into(), files::absolute(home).to_string_lossy().into());
    }
}

/// The nearest directory from `path` up to `root` that has an `ansible.cfg`.
pub fn config_home(path: &Path, root: &Path) -> Option<PathBuf> {
    let inside = path.ancestors().take_while(|dir| dir.starts_with(root));
    inside.map(PathBuf::from).find(|dir| files::is_file(&dir.join("ansible.cfg")))
}

fn expand(root: &Path, pattern: &str) -> Result<Vec<PathBuf>> {
    let inside = |dirs: &[PathBuf]| -> Vec<_> {
        let entries = dirs.iter().flat_map(|dir| files::list(dir).unwrap_or_default());
        entries
            .filter(|path| !path.file_name().unwrap_or_default().as_encoded_bytes().starts_with(b"."))
            .collect()
    };
    let mut found = vec![root.to_owned()];
    for part in Path::new(pattern).components().filter(|it| *it != Component::CurDir) {
        let part = part.as_os_str().to_string_lossy();
        if part == "**" {
            let mut level = found.clone();
            for _ in 0..limits::DIRECTORY_DEPTH {
                level = inside(&level)
                    .into_iter()
                    .filter(|it| files::is_dir(it) && !files::is_link(it))
                    .collect();
                found.extend(level.clone());
            }
        } else if is_wildcard(&part) {
            let wildcard = glob::Pattern::new(&part).map_err(|error| {
                Diagnostic::error(Code::Settings, format!("`{pattern}` under `each`: {}", error.msg))
            })?;
            found = inside(&found);
            found.retain(|path| wildcard.matches(&path.file_name().unwrap_or_default().to_string_lossy()));
        } else {
            found = found.iter().map(|dir| dir.join(&*part)).filter(|path| files::exists(path)).collect();
        }
    }
    Ok(found)
}

fn is_wildcard(part: &str) -> bool {
    part.contains(['*', '?', '['])
}

/// The directory that all the patterns lie in.
fn common_start(patterns: &[&String]) -> PathBuf {
    let fixed = |pattern: &&String| -> PathBuf {
        let dirs = Path::new(pattern).parent().into_iter().flatten();
        dirs.take_while(|part| !is_wildcard(&part.to_string_lossy())).collect()
    };
    let shared = |one: PathBuf, other: PathBuf| {
        one.iter().zip(&other).take_while(|(a, b)| a == b).map(|it| it.0).collect()
    };
    patterns.iter().map(fixed).reduce(shared).unwrap_or_default()
}

/// It becomes a directory's name.
fn name_of(path: &Path) -> String {
    let text = path.to_string_lossy();
    let stem = text.trim_end_matches("/molecule.yml").trim_end_matches(".yml").trim_end_matches(".yaml");
    let plain = stem.replace(|it: char| !(it.is_alphanumeric() || "-_.".contains(it)), "-");
    Some(plain.trim_start_matches(['.', '-', '_'])).filter(|it| !it.is_empty()).unwrap_or("role").to_owned()
}
