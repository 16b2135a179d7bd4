//! What a project's other files say of a variable: its manual, comments, sample inventories and other roles.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use crate::input::files;
use crate::jinja::observer::file_key;
use crate::limits;
use crate::secrets::vault;

/// The text files in and around the project.
pub struct Texts {
    files: Vec<(PathBuf, String)>,
    /// Some file may set variables whose names only its password shows.
    pub has_vault: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Mention {
    /// A role that the playbook does not name sets it.
    InOtherRole,
    /// The project tells its user of it, or something that we do not read sets it.
    Told,
}

impl Texts {
    pub fn under(roots: BTreeSet<PathBuf>) -> Self {
        let mut texts = Self { files: Vec::new(), has_vault: false };
        let mut pending: Vec<_> = roots
            .iter()
            .filter(|dir| !dir.ancestors().skip(1).any(|it| roots.contains(it)))
            .cloned()
            .collect();
        for _ in 0..limits::LINTED_FILES {
            let Some(path) = pending.pop() else { break };
            if files::is_dir(&path) {
                let is_output = files::exists(&path.join("manifest.json"));
                let inside = files::list(&path)
                    .unwrap_or_default()
                    .into_iter()
                    .filter(|it| !is_output && is_searched(it));
                pending.extend(inside.rev());
            } else if let Ok(bytes) = files::read(&path) {
                texts.has_vault |= vault::is_encrypted(&bytes) && !has_part(&path, &["files", "templates"]);
                texts
                    .files
                    .extend(String::from_utf8(bytes.into_owned()).ok().map(|text| (file_key(&path), text)));
            }
        }
        texts
    }

    /// `is_read` tells the files whose definitions are known already.
    pub fn mentions<'a>(
        &self,
        names: &BTreeSet<&'a str>,
        is_read: impl Fn(&Path) -> bool,
    ) -> BTreeMap<&'a str, Mention> {
        let (names, mut found) = (Vec::from_iter(names.iter().copied()), BTreeMap::new());
        let Some(searcher) = aho_corasick::AhoCorasick::new(&names).ok().filter(|_| !names.is_empty()) else {
            return found;
        };
        for (path, text) in &self.files {
            for hit in searcher.find_overlapping_iter(text) {
                if let Some(mention) = mention(path, &text[..hit.start()], &text[hit.end()..], &is_read) {
                    let known = found.entry(names[hit.pattern()]).or_insert(mention);
                    *known = mention.max(*known);
                }
            }
        }
        found
    }

    /// The YAML of each `NAME:` that a comment or the manual shows as an example, by name.
    pub fn examples(&self) -> BTreeMap<&str, Vec<String>> {
        let mut examples = BTreeMap::<_, Vec<_>>::new();
        for (path, text) in &self.files {
            let is_manual = is_manual(path);
            if !is_manual && !has_part(path, &["defaults", "group_vars", "host_vars", "vars"]) {
                continue;
            }
            let lines: Vec<_> =
                text.lines().map(|it| if is_manual { Some(it) } else { it.strip_prefix('#') }).collect();
            for (at, line) in lines.iter().enumerate().filter_map(|(at, line)| Some((at, (*line)?))) {
                let indent = |line: &str| line.len() - line.trim_start().len();
                let Some((name, _)) = line
                    .trim_start()
                    .split_once(':')
                    .filter(|(it, _)| it.contains('_') && it.chars().all(is_word))
                else {
                    continue;
                };
                let is_inside = |next: &&str| {
                    !next.trim().is_empty()
                        && (indent(next) > indent(line)
                            || indent(next) == indent(line) && next.trim_start().starts_with("- "))
                };
                let rest = lines[at + 1..].iter().map_while(|it| it.filter(is_inside));
                examples
                    .entry(name)
                    .or_default()
                    .push(std::iter::once(line).chain(rest).collect::<Vec<_>>().join("\n"));
            }
        }
        examples
    }

    /// Whether the user is expected to bring a file: a key, an archive, or one that the manual or `.gitignore` names.
    pub fn expects_file(&self, path: &str) -> bool {
        let name = path.trim_end_matches('/').rsplit('/').next().unwrap_or(path);
        let is_elsewhere = |(path, text): &(PathBuf, String)| {
            text.contains(name) && (is_manual(path) || path.ends_with(".gitignore"))
        };
        let is_brought = [".crt", ".key", ".pem", ".p12", ".jks", ".gz", ".tgz", ".zip", ".deb", ".rpm"]
            .iter()
            .any(|it| name.ends_with(it));
        is_brought || self.files.iter().any(is_elsewhere)
    }

    /// Whether the YAML in `dir` has `name` by itself, and not as the end of a path.
    pub fn has_word(&self, dir: &Path, name: &str) -> bool {
        let is_part = |it: char| is_word(it) || "/.-".contains(it);
        let is_yaml = |path: &Path| path.extension().is_some_and(|it| it == "yml" || it == "yaml");
        let mut texts = self
            .files
            .iter()
            .filter(|(path, _)| (dir == Path::new(".") || path.starts_with(dir)) && is_yaml(path));
        texts.any(|(_, text)| {
            text.match_indices(name).any(|(at, _)| {
                !text[..at].ends_with(is_part) && !text[at + name.len()..].starts_with(is_part)
            })
        })
    }

    /// Whether the project's own plugins may give a filter of this name.
    pub fn python_names(&self, name: &str) -> bool {
        self.files
            .iter()
            .any(|(path, text)| has_part(path, &["filter", "filter_plugins"]) && text.contains(name))
    }

    pub fn named(&self, name: &str) -> impl Iterator<Item = &str> {
        self.files.iter().filter(move |(path, _)| path.ends_with(name)).map(|(_, text)| &**text)
    }
}

fn mention(path: &Path, before: &str, after: &str, is_read: impl Fn(&Path) -> bool) -> Option<Mention> {
    if before.ends_with(is_word) || after.starts_with(is_word) {
        return None;
    }
    let line = before.rsplit('\n').next().unwrap_or_default();
    let is_comment = line.trim_start().starts_with('#') && !line.contains("{{") && !line.contains("{%");
    let is_quoted = ['\'', '"'].iter().any(|quote| line.ends_with(*quote) && after.starts_with(*quote));
    let next = after.trim_start_matches(' ');
    let is_set = next.starts_with([':', '=']) && !next.starts_with("==");
    if is_manual(path) || is_comment || is_quoted || path.extension().is_some_and(|it| it == "py") {
        return Some(Mention::Told);
    }
    let is_in_role = has_part(path, &["roles"])
        && has_part(path, &["defaults", "vars", "tasks"])
        && !has_part(path, &["molecule", "tests"]);
    match is_set {
        true if is_read(path) => (next.starts_with('=') && line.contains('(')).then_some(Mention::Told),
        true => Some(if is_in_role { Mention::InOtherRole } else { Mention::Told }),
        false => None,
    }
}

/// A log of changes also names the variables that are gone.
fn is_searched(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    let is_text = path.extension().is_none_or(|it| {
        "yml yaml json ini toml cfg j2 md rst adoc txt py sh tf example sample dist tmpl template"
            .split(' ')
            .any(|known| it == known)
    });
    let is_apart = ["node_modules", "releasenotes", "site-packages", "files", "target"].contains(&&*name);
    (!name.starts_with('.') || name == ".gitignore")
        && !name.starts_with("changelog")
        && !is_apart
        && !name.starts_with("noderender")
        && if files::is_dir(path) { !files::is_link(path) } else { is_text }
}

fn is_manual(path: &Path) -> bool {
    path.extension().is_some_and(|it| ["md", "rst", "adoc", "txt"].iter().any(|known| it == *known))
        && !has_part(path, &["templates"])
}

fn has_part(path: &Path, names: &[&str]) -> bool {
    path.iter().any(|part| names.iter().any(|name| part == *name))
}

fn is_word(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}
