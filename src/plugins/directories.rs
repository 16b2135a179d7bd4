//! The directories of plugins outside collections, and what their files say when they are read as text.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use foldhash::{HashMap, HashSet};
use regex::Regex;
use strum::VariantArray;

use crate::input::ansible_cfg::Config;
use crate::input::files;
use crate::jinja::plugin::PluginKind;
use crate::value::Result;

#[derive(Default)]
pub struct Directories {
    visited: HashSet<PathBuf>,
    /// The directories of playbooks and roles that hold plugins, in Ansible's order.
    added: Vec<PathBuf>,
    /// Those that hold modules.
    pub libraries: Vec<PathBuf>,
    /// Those of playbooks and roles win over the configured ones.
    names: [HashMap<(PluginKind, String), PathBuf>; 2],
    /// Some file of this kind computes its names.
    has_hidden_names: HashSet<PluginKind>,
}

/// Whether a file provides a name.
pub enum Claim {
    None,
    /// Only running the files would tell.
    Possible,
    Certain(PathBuf),
}

impl Directories {
    /// Ansible also looks two levels below each configured path.
    pub fn configured(config: &Config) -> Result<Self> {
        let mut directories = Self {
            libraries: [config.library_path(), config.plugin_path("action")].concat(),
            ..Self::default()
        };
        for &kind in PluginKind::VARIANTS {
            let mut level = config.plugin_path(kind.name());
            for _ in 0..3 {
                level.retain(|dir| files::is_dir(dir));
                level.iter().try_for_each(|dir| directories.scan(kind, dir, 1))?;
                level = level.iter().flat_map(|dir| files::list(dir).unwrap_or_default()).collect();
            }
        }
        Ok(directories)
    }

    /// True if it is new and holds plugins.
    pub fn add(&mut self, dir: &Path) -> Result<bool> {
        if dir.starts_with(files::BUILTIN) || !self.visited.insert(files::absolute(dir)) {
            return Ok(false);
        }
        self.libraries.extend(
            ["library", "action_plugins"].map(|it| dir.join(it)).into_iter().filter(|it| files::is_dir(it)),
        );
        let mut holds_plugins = false;
        for &kind in PluginKind::VARIANTS {
            let inner = dir.join(format!("{}_plugins", kind.name()));
            if files::is_dir(&inner) {
                self.scan(kind, &inner, 0)?;
                holds_plugins = true;
            }
        }
        self.added.extend(holds_plugins.then(|| dir.to_owned()));
        Ok(holds_plugins)
    }

    pub fn added(&self) -> &[PathBuf] {
        &self.added
    }

    pub fn has_files(&self) -> bool {
        self.names.iter().any(|names| !names.is_empty()) || !self.has_hidden_names.is_empty()
    }

    pub fn claim(&self, kind: PluginKind, name: &str) -> Claim {
        match self.names.iter().find_map(|names| names.get(&(kind, name.to_owned()))) {
            Some(file) => Claim::Certain(file.clone()),
            None if self.has_hidden_names.contains(&kind) && !name.contains('.') => Claim::Possible,
            None => Claim::None,
        }
    }

    /// Sorted.
    pub fn vars_plugins(&self) -> Vec<&Path> {
        let all = self.names.iter().flatten().filter(|((kind, _), _)| *kind == PluginKind::Vars);
        let mut found: Vec<_> = all.map(|(_, file)| file.as_path()).collect();
        found.sort_unstable();
        found
    }

    fn scan(&mut self, kind: PluginKind, dir: &Path, rank: usize) -> Result<()> {
        for file in files::list(dir)? {
            let stem = file.file_name().and_then(|name| name.to_str()?.strip_suffix(".py"));
            let Some(stem) = stem.filter(|stem| *stem != "__init__" && files::is_file(&file)) else {
                continue;
            };
            let names = match kind {
                PluginKind::Filter | PluginKind::Test => {
                    let (names, is_all) = listed_names(&String::from_utf8_lossy(&files::read(&file)?), kind);
                    self.has_hidden_names.extend((!is_all).then_some(kind));
                    names
                }
                _ => vec![stem.to_owned()],
            };
            for name in names {
                self.names[rank].entry((kind, name)).or_insert_with(|| files::relative(&file));
            }
        }
        Ok(())
    }
}

/// The names that a file's `filters` or `tests` method is seen to give, and whether those are all.
fn listed_names(source: &str, kind: PluginKind) -> (Vec<String>, bool) {
    static KEY: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#"['"](\w+)['"]\s*(?::|\]\s*=)\s*[A-Za-z_(]|(?:\bdict\(|,)\s*(\w+)\s*=\s*[A-Za-z_]"#)
            .expect("it is valid")
    });
    static COMPUTED: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"\*\*|\.update\(|\bfor\b.*\bin\b|\{\s*\w[\w.]*\s*:\s").expect("it is valid")
    });
    let code: Vec<_> = source
        .lines()
        .filter(|line| !line.trim().is_empty() && !line.trim_start().starts_with('#'))
        .collect();
    let heading = format!("def {}s(", kind.name());
    let Some(start) = code.iter().position(|line| line.trim_start().starts_with(&heading)) else {
        // It may inherit the method, or import the whole class.
        return (
            Vec::new(),
            !source.contains(if kind == PluginKind::Filter { "FilterModule" } else { "TestModule" }),
        );
    };
    let indent = |line: &str| line.len() - line.trim_start().len();
    let inner = code[start + 1..].iter().take_while(|line| indent(line) > indent(code[start])).count();
    let method = code[start..=start + inner].join("\n");
    let names_in = |text: &str, by_keyword: bool| -> Vec<String> {
        let name = |found: regex::Captures| {
            Some(found.get(1).or(found.get(2).filter(|_| by_keyword))?.as_str().into())
        };
        KEY.captures_iter(text).filter_map(name).collect()
    };
    match names_in(&method, method.contains("dict(") && !method.contains("lambda")) {
        names if names.is_empty() => (names_in(&table_returned_by(&method, &code), true), false),
        names => (names, !COMPUTED.is_match(&method)),
    }
}

/// The text of the table in `return self.filter_map`, if the file defines it.
fn table_returned_by(method: &str, code: &[&str]) -> String {
    let name = method.trim_end().rsplit([' ', '.']).next().unwrap_or_default();
    let defines = |line: &str| {
        line.trim_start().strip_prefix(name).is_some_and(|rest| rest.trim_start().starts_with('='))
    };
    let mut depth = 0;
    let is_inside = |line: &&&str| {
        let was_open = depth > 0 || defines(line);
        depth +=
            line.matches(['{', '(']).count().cast_signed() - line.matches(['}', ')']).count().cast_signed();
        was_open
    };
    code.iter()
        .skip_while(|line| !defines(line))
        .take_while(is_inside)
        .copied()
        .collect::<Vec<_>>()
        .join("\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_are_read_from_the_usual_ways_of_listing_them() {
        let class = |body: &str| format!("OPTIONS = {{'default': None}}\nclass FilterModule:\n{body}");
        for (body, names, is_all) in [
            (
                "  def filters(self):\n    return {'a': a, \"b\": lambda x: x}\n  def f(self):\n    return {'c': c}",
                "a b",
                true,
            ),
            ("  def filters(self):\n    # 'c': c\n    return dict(a=a,\n      b=self.b)", "a b", true),
            ("  table = {\n    'a': a,\n  }\n  def filters(self):\n    return self.table", "a", false),
            ("  def filters(self):\n    return {'a': a, **others}", "a", false),
            ("  def filters(self):\n    return helpers.get_filters()", "", false),
        ] {
            let found = listed_names(&class(body), PluginKind::Filter);
            assert_eq!((found.0.join(" ").as_str(), found.1), (names, is_all), "{body}");
        }
    }
}
