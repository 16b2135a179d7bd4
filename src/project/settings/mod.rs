//! `noderender.yml`, which holds a project's usual options, and its scenarios.

pub mod each;
mod family;
mod keys;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use family::{Family, Member};
use keys::Keys;

use super::environment;
use super::options::Given;
pub use super::options::Settings;
use crate::diagnostic::source::{SourceFile, Span};
use crate::diagnostic::{Code, Diagnostic, near_spelling};
use crate::input::{decode, files};
use crate::value::{Error, Result};

pub const FILE_NAME: &str = "noderender.yml";

impl Settings {
    /// The settings of each scenario in the file, or of the file alone if it has none.
    /// With `chosen`, those of that scenario only. What is `given` beats the file.
    pub fn read(path: Option<&Path>, chosen: Option<&str>, given: &Given) -> Result<Vec<Self>> {
        let root = path.and_then(Path::parent).unwrap_or(Path::new(""));
        let mut shared = Self::default();
        shared.options.environment = environment_in(root);
        let mut scenarios = Vec::new();
        if let Some(path) = path {
            let source = SourceFile::new(path, decode::text(path, &files::read(path)?)?);
            let keys = parse(&source)?;
            keys.given.under(root).apply(&mut shared);
            scenarios = shared.scenarios(keys.scenarios, root, &source)?;
        }
        let mut all = if scenarios.is_empty() { vec![shared] } else { scenarios };
        all.iter_mut().for_each(|settings| given.clone().apply(settings));
        let all =
            family::expand(all.into_iter().map(Self::settle).collect(), given.playbooks.as_deref(), root)?;
        match chosen {
            Some(name) => choose(all, name),
            None => Ok(all),
        }
    }

    fn scenarios(
        &self,
        named: BTreeMap<String, Option<Keys>>,
        root: &Path,
        source: &Arc<SourceFile>,
    ) -> Result<Vec<Self>> {
        let mut all: Vec<Self> = Vec::new();
        for (name, keys) in named {
            let fault = |problem: &str| {
                let message = format!("the scenario `{name}` {problem}");
                Diagnostic::error(Code::Settings, message).at(&key_span(source, &name))
            };
            let is_plain = |each: char| each.is_alphanumeric() || "-_.".contains(each);
            if !name.starts_with(char::is_alphanumeric) || !name.chars().all(is_plain) {
                let help = "its name becomes a directory's, so use letters, digits, `-`, `_` and `.`";
                return Err(fault("has an unusable name").help(help).into());
            }
            let keys = keys.unwrap_or_default();
            if !keys.scenarios.is_empty() {
                return Err(fault("cannot hold scenarios of its own").into());
            }
            let [output, golden] = [&self.output, &self.golden].map(|dir| Some(dir.as_ref()?.join(&name)));
            let mut own = Self { scenario: Some(name.clone()), output, golden, ..self.clone() };
            if keys.given.playbooks.is_some() {
                own.each.clear();
            }
            keys.given.under(root).apply(&mut own);
            if let Some(other) = all.iter().find(|other| own.shares_golden_with(other)) {
                let problem = format!("shares its golden tree with `{}`", other.name());
                return Err(fault(&problem).help("give each scenario a `golden` of its own").into());
            }
            all.push(own);
        }
        Ok(all)
    }

    /// The scenario's name, which is empty without one.
    pub fn name(&self) -> &str {
        self.scenario.as_deref().unwrap_or_default()
    }

    fn shares_golden_with(&self, other: &Self) -> bool {
        let dirs =
            self.golden.as_deref().map(files::absolute).zip(other.golden.as_deref().map(files::absolute));
        dirs.is_some_and(|(one, other)| one.starts_with(&other) || other.starts_with(&one))
    }
}

/// The name of a scenario that has `each` chooses all its members.
fn choose(mut scenarios: Vec<Settings>, name: &str) -> Result<Vec<Settings>> {
    let names: Vec<_> = scenarios.iter().filter_map(|it| it.scenario.as_deref()).collect();
    let help = match near_spelling(name, &names) {
        Some(meant) => format!("did you mean `{meant}`?"),
        None if names.is_empty() => format!("scenarios are named under `scenarios` in {FILE_NAME}"),
        None => format!("the scenarios are {}", names.join(", ")),
    };
    scenarios.retain(|each| {
        each.scenario.as_deref().is_some_and(|own| own == name || own.split('/').next() == Some(name))
    });
    Some(scenarios).filter(|found| !found.is_empty()).ok_or_else(|| {
        Diagnostic::error(Code::UnknownScenario, format!("there is no scenario `{name}`")).help(help).into()
    })
}

/// In the working directory or above it, up to the root of a git checkout.
pub fn find() -> Option<PathBuf> {
    let mut dir = PathBuf::new();
    for _ in std::env::current_dir().ok()?.ancestors() {
        if files::is_file(&dir.join(FILE_NAME)) {
            return Some(dir.join(FILE_NAME));
        }
        if files::exists(&dir.join(".git")) {
            break;
        }
        dir.push("..");
    }
    None
}

/// The `ansible.cfg` beside `noderender.yml` applies wherever in the project a command is run.
pub fn environment_in(root: &Path) -> BTreeMap<String, String> {
    let mut environment = environment();
    let config = root.join("ansible.cfg");
    if root != Path::new("") && files::is_file(&config) {
        environment.entry("ANSIBLE_CONFIG".to_owned()).or_insert_with(|| config.to_string_lossy().into());
    }
    if config.is_file() {
        // Its paths may start with `$PWD`, which only a shell sets.
        environment.entry("PWD".to_owned()).or_insert_with(|| files::absolute(root).to_string_lossy().into());
    }
    environment
}

/// Where a scenario is named. serde keeps no positions.
fn key_span(source: &Arc<SourceFile>, name: &str) -> Span {
    let scenarios = source.text().find("scenarios").unwrap_or(0);
    let at = source.text()[scenarios..].find(&format!(" {name}:")).map(|at| scenarios + at + 1);
    at.map_or_else(|| source.span(scenarios, scenarios), |at| source.span(at, at + name.len()))
}

fn parse(source: &Arc<SourceFile>) -> Result<Keys> {
    let parsed = serde_yaml::from_str::<Option<Keys>>(source.text());
    parsed.map(Option::unwrap_or_default).map_err(|error| explain(&error, source))
}

/// serde tells an unknown key, and the keys that it knows, only in its message.
fn explain(error: &serde_yaml::Error, source: &Arc<SourceFile>) -> Error {
    let at = error.location().map_or(0, |place| place.index());
    let word = source.text().get(at..).and_then(|rest| rest.split([':', ',', ']', '\r', '\n']).next());
    let span = source.span(at, at + word.map_or(0, str::len));
    let text = error.to_string();
    let message = text.split(" at line ").next().unwrap_or_default();
    let diagnostic = match message.split_once(", expected one of ") {
        Some((start, keys)) if start.contains("unknown field") => {
            let keys: Vec<_> = keys.split(", ").map(|key| key.trim_matches('`')).collect();
            let help = match near_spelling(span.text(), &keys) {
                Some(key) => format!("did you mean `{key}`?"),
                None => format!("the keys are {}", keys.join(", ")),
            };
            let help = match span.text() {
                key @ ("plugins" | "python") => {
                    format!("pass --{key} on the command line: a project's own file cannot let its code run")
                }
                _ => help,
            };
            Diagnostic::error(Code::Settings, format!("unknown key `{}`", span.text())).help(help)
        }
        _ => Diagnostic::error(Code::Settings, message),
    };
    diagnostic.at(&span).into()
}
