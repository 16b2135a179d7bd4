//! Finds the playbook and inventory of an existing Ansible project, and guesses its hosts' system.

use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use crate::data::node::Node;
use crate::input::ansible_cfg::Config;
use crate::input::files;
use crate::input::loader::Loader;

/// What projects call their main playbook, likeliest first.
const MAIN_PLAYBOOKS: [&str; 10] =
    ["site", "main", "playbook", "cluster", "setup", "deploy", "install", "provision", "server", "local"];
/// They hold no playbook or inventory of the project's own.
const PASSED_OVER: [&str; 15] = [
    "roles",
    "collections",
    "ansible_collections",
    "group_vars",
    "host_vars",
    "vars",
    "tasks",
    "handlers",
    "templates",
    "files",
    "molecule",
    "test",
    "tests",
    "docs",
    "node_modules",
];
const ENVIRONMENTS: [&str; 6] = ["production", "prod", "staging", "stage", "development", "dev"];

/// The playbooks that no other one imports, or that have a main playbook's name. The likeliest comes first.
pub fn playbooks(dir: &Path) -> Vec<PathBuf> {
    let loader = Loader::new(Vec::new());
    let is_yaml = |path: &PathBuf| path.extension().is_some_and(|it| it == "yml" || it == "yaml");
    let (mut found, mut imported) = (Vec::new(), Vec::new());
    for path in own_files(dir, 3).filter(is_yaml) {
        let Ok(document) = loader.data(&path) else { continue };
        let plays = document.as_list().unwrap_or_default();
        if !plays.is_empty() && plays.iter().all(|play| play.get("hosts").is_some() || import(play).is_some())
        {
            let beside = |name| files::absolute(&path.with_file_name(name));
            imported.extend(plays.iter().filter_map(|play| import(play)).map(beside));
            found.push(path);
        }
    }
    found.retain(|path| is_main_playbook(path) || !imported.contains(&files::absolute(path)));
    found.sort_by_key(|path| {
        (!is_main_playbook(path), path.components().count(), rank(path, &MAIN_PLAYBOOKS))
    });
    found
}

pub fn is_main_playbook(path: &Path) -> bool {
    rank(path, &MAIN_PLAYBOOKS) < MAIN_PLAYBOOKS.len()
}

fn import(play: &Node) -> Option<&str> {
    ["import_playbook", "ansible.builtin.import_playbook"].into_iter().find_map(|key| play.get(key)?.as_str())
}

/// What may be an inventory by its name or place, likeliest first: that of `ansible.cfg`, then real ones, then samples.
pub fn inventories(dir: &Path, config: &Config) -> Vec<PathBuf> {
    let is_inventory = |path: &PathBuf| {
        let own = path.strip_prefix(dir).unwrap_or(path).to_string_lossy().to_lowercase();
        let name = own.rsplit('/').next().unwrap_or_default();
        let is_other =
            [".md", ".py", ".sh", ".j2", ".txt", ".cfg", ".retry"].iter().any(|it| name.ends_with(it));
        let is_named = name.contains("hosts") || rank(path, &ENVIRONMENTS) < ENVIRONMENTS.len();
        !is_other && (is_named || own.contains("inventor"))
    };
    let mut found: Vec<_> = own_files(dir, 4).filter(is_inventory).collect();
    found.sort_by_key(|path| {
        let text = path.strip_prefix(dir).unwrap_or(path).to_string_lossy().to_lowercase();
        let is_sample = ["sample", "example", ".dist"].iter().any(|word| text.contains(word));
        (is_sample, path.components().count(), !text.contains("prod"))
    });
    let is_inside = |path: &&PathBuf| files::absolute(path).starts_with(files::absolute(dir));
    config.inventory.iter().filter(is_inside).cloned().chain(found).collect()
}

/// Presets to try, starting with the kind of system that the project mentions most.
pub fn presets(dir: &Path) -> Vec<&'static str> {
    let entries = WalkDir::new(dir).into_iter().filter_entry(|it| it.depth() == 0 || !is_hidden(it));
    let texts =
        entries.flatten().filter(|it| it.path().extension().is_some_and(|it| it == "yml" || it == "yaml"));
    let words = [&["apt:", "apt "][..], &["yum:", "yum ", "dnf:", "dnf "], &["debian"], &["ubuntu"]];
    let mut counts = [0; 4];
    for text in texts.filter_map(|it| std::fs::read_to_string(it.path()).ok()).map(|it| it.to_lowercase()) {
        for (count, words) in counts.iter_mut().zip(words) {
            *count += words.iter().map(|word| text.matches(word).count()).sum::<usize>();
        }
    }
    let [apt, rpm, debian, ubuntu] = counts;
    let mut presets = vec!["debian-12", "ubuntu-24.04", "ubuntu-22.04"];
    presets.rotate_left(usize::from(ubuntu > debian));
    let at = if rpm > 2 * apt { 0 } else { presets.len() };
    presets.splice(at..at, ["rocky-9", "centos-7"]);
    presets
}

fn own_files(dir: &Path, depth: usize) -> impl Iterator<Item = PathBuf> {
    let is_own = |entry: &walkdir::DirEntry| {
        let is_foreign = ["pyvenv.cfg", "manifest.json"].iter().any(|sign| entry.path().join(sign).exists());
        entry.depth() == 0
            || !(is_hidden(entry) || is_foreign || PASSED_OVER.iter().any(|it| entry.file_name() == *it))
    };
    let entries = WalkDir::new(dir).max_depth(depth).sort_by_file_name().into_iter().filter_entry(is_own);
    entries.flatten().map(walkdir::DirEntry::into_path).filter(|path| path.is_file())
}

fn is_hidden(entry: &walkdir::DirEntry) -> bool {
    entry.file_name().as_encoded_bytes().starts_with(b".")
}

fn rank(path: &Path, names: &[&str]) -> usize {
    names.iter().position(|name| path.file_stem().is_some_and(|stem| stem == *name)).unwrap_or(names.len())
}
