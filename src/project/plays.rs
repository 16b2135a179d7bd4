//! Tells a playbook from other YAML, and which hosts its plays ask for, without loading it.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex::Regex;

use crate::data::node::Node;
use crate::input::files;
use crate::playbook::own_content::description;

#[derive(Clone, Default)]
pub struct Outline {
    /// The `hosts` of its own plays, as written.
    pub patterns: Vec<String>,
    /// Absolute.
    pub imports: Vec<PathBuf>,
}

impl Outline {
    /// `None` if it is no playbook. One that does not parse still is one, so that its fault is seen.
    pub fn of(path: &Path) -> Option<Self> {
        static PLAY: LazyLock<Regex> = LazyLock::new(|| {
            Regex::new(r"(?m)^ {0,2}(- +| {2})(hosts|(\w+\.\w+\.)?import_playbook):").expect("it is valid")
        });
        path.extension().filter(|it| *it == "yml" || *it == "yaml")?;
        let bytes = files::read(path).ok()?;
        let text = String::from_utf8_lossy(&bytes);
        if !(text.contains("hosts") || text.contains("import_playbook")) {
            return None;
        }
        let Some(document) = description(path) else {
            let first = text
                .lines()
                .map(str::trim)
                .find(|it| !(it.is_empty() || it.starts_with('#') || *it == "---"));
            return (first?.starts_with("- ") && PLAY.is_match(&text)).then(Self::default);
        };
        let (mut outline, mut has_play) = (Self::default(), false);
        for play in document.as_list()? {
            has_play |= is_play(play) || import(play, "import_playbook").is_some();
            let imported = import(play, "import_playbook").or(import(play, "include"));
            outline.imports.extend(imported.map(|name| files::absolute(&path.with_file_name(name))));
            if let Some(hosts) = play.get("hosts") {
                let listed = hosts.as_list().unwrap_or(std::slice::from_ref(hosts));
                outline
                    .patterns
                    .push(listed.iter().filter_map(|it| it.as_str()).collect::<Vec<_>>().join(","));
            }
        }
        has_play.then_some(outline)
    }
}

/// Other lists have a key `hosts` too, such as those of an ingress.
fn is_play(entry: &Node) -> bool {
    const WORK: [&str; 6] = ["tasks", "roles", "pre_tasks", "post_tasks", "handlers", "gather_facts"];
    entry.get("hosts").is_some() && WORK.iter().any(|key| entry.get(key).is_some())
}

fn import<'a>(play: &'a Node, keyword: &str) -> Option<&'a str> {
    play.get(keyword).or(play.get(&format!("ansible.builtin.{keyword}")))?.as_str()?.split_whitespace().next()
}

/// The playbooks among `paths` that none of the others imports.
pub fn not_imported(paths: impl IntoIterator<Item = PathBuf>) -> Vec<PathBuf> {
    let found: Vec<_> = paths.into_iter().filter_map(|path| Some((Outline::of(&path)?, path))).collect();
    let imported: BTreeSet<_> = found.iter().flat_map(|(outline, _)| &outline.imports).collect();
    found
        .iter()
        .map(|(_, path)| path)
        .filter(|path| !imported.contains(&files::absolute(path)))
        .cloned()
        .collect()
}

/// The `hosts` of a playbook's plays and of those that it imports.
pub fn patterns(playbook: &Path) -> BTreeSet<String> {
    let (mut patterns, mut pending, mut seen) =
        (BTreeSet::new(), vec![files::absolute(playbook)], BTreeSet::new());
    while let Some(path) = pending.pop() {
        if let Some(outline) = seen.insert(path.clone()).then(|| Outline::of(&path)).flatten() {
            patterns.extend(outline.patterns);
            pending.extend(outline.imports);
        }
    }
    patterns
}
