//! Joins the command line with `noderender.yml`, which holds a project's usual arguments.

use std::collections::BTreeMap;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use clap::CommandFactory;
use serde::Deserialize;
use serde::de::{self, Deserializer, IntoDeserializer};

use super::args::{Cli, Inputs, ProfileName};
use super::console::Console;
use super::{Outcome, usage};
use crate::diagnostic::Rule;
use crate::diagnostic::source::SourceFile;
use crate::diagnostic::{Code, Diagnostic, near_spelling};
use crate::input::ansible_version::AnsibleVersion;
use crate::input::{decode, files};
use crate::profiles::Profile;
use crate::project::{self, Options};
use crate::value::{Error, boolean_word};

const FILE_NAME: &str = "noderender.yml";

/// Each key is the name of an option.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case", expecting = "a mapping of option names")]
struct File {
    inventory: Many<PathBuf>,
    #[serde(alias = "extra_vars")]
    extra_vars: Many<String>,
    limit: Option<String>,
    tags: Many<String>,
    #[serde(alias = "skip_tags")]
    skip_tags: Many<String>,
    #[serde(alias = "vault_password_file")]
    vault_password_file: Many<PathBuf>,
    playbook: Option<PathBuf>,
    profile: Option<ProfileName>,
    templates: Option<PathBuf>,
    base: Option<PathBuf>,
    #[serde(alias = "ansible_version")]
    ansible_version: Option<AnsibleVersion>,
    legacy: Switch,
    facts: Option<PathBuf>,
    results: Many<PathBuf>,
    #[serde(alias = "allow_unknown")]
    allow_unknown: Switch,
    jobs: Option<NonZeroUsize>,
    #[serde(alias = "deny_warnings")]
    deny_warnings: Switch,
    output: Option<PathBuf>,
    golden: Option<PathBuf>,
    redact: Switch,
    allow: Many<Rule>,
}

/// What to evaluate, and the file's values for options that only some commands have.
pub struct Settings {
    pub options: Options,
    pub output: Option<PathBuf>,
    pub golden: Option<PathBuf>,
    /// For the golden tree only: a redacted render could not be deployed.
    pub redact_golden: bool,
    pub allow: Vec<Rule>,
}

impl Settings {
    /// An option on the command line replaces the file's, except that `-e` and `--allow` add to it.
    pub fn new(mut sources: Vec<PathBuf>, inputs: Inputs, console: &mut Console) -> Outcome<Self> {
        refuse_misspelt_command(&sources)?;
        let path = inputs.config.or_else(|| (!inputs.no_config).then(find).flatten());
        let file = path.as_deref().map(read).transpose()?.unwrap_or_default();
        let root = path.as_deref().and_then(Path::parent).unwrap_or(Path::new(""));
        let rooted = |path: PathBuf| root.join(path);
        let all_rooted = |paths: Many<PathBuf>| paths.0.into_iter().map(rooted).collect();
        let inventory = |path: PathBuf| {
            let is_host_list = path.to_string_lossy().contains(',') && !root.join(&path).exists();
            if is_host_list { path } else { rooted(path) }
        };
        let at_file = |text: String| match text.strip_prefix('@') {
            Some(path) => format!("@{}", root.join(path).display()),
            None => text,
        };
        if file.deny_warnings.0 {
            console.deny_warnings();
        }
        sources.extend(inputs.inventory);
        let options = Options {
            inventories: or(sources, file.inventory.0.into_iter().map(inventory).collect()),
            extra_vars: file.extra_vars.0.into_iter().map(at_file).chain(inputs.extra_vars).collect(),
            limit: inputs.limit.or(file.limit.map(at_file)),
            tags: or(inputs.tags, file.tags.0),
            skip_tags: or(inputs.skip_tags, file.skip_tags.0),
            vault_password_files: or(inputs.vault_password_file, all_rooted(file.vault_password_file)),
            playbook: inputs.playbook.or(file.playbook.map(rooted)),
            profile: inputs.profile.or(file.profile).map(|name| match name {
                ProfileName::Openshift => Profile::OpenShift,
                ProfileName::Kubespray => Profile::Kubespray,
                ProfileName::None => Profile::None,
            }),
            templates: inputs.templates.or(file.templates.map(rooted)),
            base: inputs.base.or(file.base.map(rooted)),
            ansible_version: inputs.ansible_version.or(file.ansible_version).unwrap_or_default(),
            legacy: inputs.legacy || file.legacy.0,
            facts: inputs.facts.or(file.facts.map(rooted)),
            results: or(inputs.results, all_rooted(file.results)),
            allow_unknown: inputs.allow_unknown || file.allow_unknown.0,
            jobs: inputs.jobs.or(file.jobs).map(NonZeroUsize::get),
            environment: environment(root),
            ..Options::default()
        };
        Ok(Self {
            options,
            output: file.output.map(rooted),
            golden: file.golden.map(rooted),
            redact_golden: file.redact.0,
            allow: file.allow.0,
        })
    }
}

fn or<T>(given: Vec<T>, usual: Vec<T>) -> Vec<T> {
    if given.is_empty() { usual } else { given }
}

/// `noderender chek hosts.ini` parses as a render of two inventories.
fn refuse_misspelt_command(sources: &[PathBuf]) -> Outcome<()> {
    let first_word = std::env::args_os().nth(1).map(PathBuf::from);
    let Some(word) = sources.first().filter(|it| Some(*it) == first_word.as_ref() && !it.exists()) else {
        return Ok(());
    };
    let (word, cli) = (word.to_string_lossy(), Cli::command());
    match near_spelling(&word, cli.get_subcommands().map(clap::Command::get_name)) {
        Some(command) => Err(usage(
            &format!("`{word}` is neither a command nor an inventory"),
            &format!("did you mean `{command}`?"),
        )),
        None => Ok(()),
    }
}

/// In the working directory or above it, up to the root of a git checkout.
fn find() -> Option<PathBuf> {
    let mut dir = PathBuf::new();
    for _ in std::env::current_dir().ok()?.ancestors() {
        if dir.join(FILE_NAME).is_file() {
            return Some(dir.join(FILE_NAME));
        }
        if dir.join(".git").exists() {
            break;
        }
        dir.push("..");
    }
    None
}

/// The `ansible.cfg` beside `noderender.yml` applies wherever in the project a command is run.
fn environment(root: &Path) -> BTreeMap<String, String> {
    let mut environment = project::environment();
    let config = root.join("ansible.cfg");
    if root != Path::new("") && config.is_file() {
        environment.entry("ANSIBLE_CONFIG".to_owned()).or_insert_with(|| config.to_string_lossy().into());
    }
    environment
}

fn read(path: &Path) -> Result<File, Error> {
    let source = SourceFile::new(path, decode::text(path, &files::read(path)?)?);
    let parsed = serde_yaml::from_str::<Option<File>>(source.text());
    parsed.map(Option::unwrap_or_default).map_err(|error| {
        let at = error.location().map_or(0, |place| place.index());
        let word = source.text().get(at..).and_then(|rest| rest.split([':', ',', ']', '\r', '\n']).next());
        let span = source.span(at, at + word.map_or(0, str::len));
        let text = error.to_string();
        let message = text.split(" at line ").next().unwrap_or_default();
        let diagnostic = match message.split_once(", expected one of ") {
            Some((_, keys)) if message.starts_with("unknown field") => {
                let keys: Vec<_> = keys
                    .split(", ")
                    .map(|key| key.trim_matches('`'))
                    .filter(|key| !key.contains('_'))
                    .collect();
                let help = match near_spelling(span.text(), &keys) {
                    Some(key) => format!("did you mean `{key}`?"),
                    None => format!("the keys are {}", keys.join(", ")),
                };
                Diagnostic::error(Code::Settings, format!("unknown key `{}`", span.text())).help(help)
            }
            _ => Diagnostic::error(Code::Settings, message),
        };
        diagnostic.at(&span).into()
    })
}

/// A list, or one item alone.
struct Many<T>(Vec<T>);

impl<T> Default for Many<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Many<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(Self::default())
    }
}

impl<'de, T: Deserialize<'de>> de::Visitor<'de> for Many<T> {
    type Value = Self;

    fn expecting(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("a string or a list of strings")
    }

    fn visit_unit<E>(self) -> Result<Self, E> {
        Ok(self)
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Self, E> {
        T::deserialize(text.into_deserializer()).map(|item| Self(vec![item]))
    }

    fn visit_seq<A: de::SeqAccess<'de>>(self, items: A) -> Result<Self, A::Error> {
        Vec::deserialize(de::value::SeqAccessDeserializer::new(items)).map(Self)
    }
}

/// A boolean in any of Ansible's spellings. YAML 1.2 alone would take `yes` for text.
#[derive(Default)]
struct Switch(bool);

impl<'de> Deserialize<'de> for Switch {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_str(Self::default())
    }
}

impl de::Visitor<'_> for Switch {
    type Value = Self;

    fn expecting(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("true or false")
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Self, E> {
        boolean_word(text).map(Self).ok_or_else(|| E::invalid_value(de::Unexpected::Str(text), &self))
    }
}
