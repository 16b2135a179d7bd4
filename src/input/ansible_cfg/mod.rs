//! The settings of `ansible.cfg` and `ANSIBLE_*` that change a result.

mod fact_cache;
mod file;
mod read;
mod refused;
mod settings;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::data::merge::HashBehaviour;
use crate::diagnostic::{Code, Diagnostic};
use crate::input::ansible_version::Behaviours;
use crate::input::collections::Collections;
use crate::input::files;
use crate::value::Result;
pub use fact_cache::FactCache;
use read::home;
use refused::refuse_what_we_cannot_honour;
use settings::Settings;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Gathering {
    Implicit,
    Explicit,
    Smart,
}

/// Beside what a task finds `group_vars` and `host_vars`: the playbook, its own role or file, or all around it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum VarsRoot {
    Top,
    Bottom,
    All,
}

/// What to do about something that may be a mistake.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reaction {
    Error,
    Warn,
    Ignore,
}

/// Paths are absolute, or relative to the working directory.
#[derive(Clone, Debug)]
pub struct Config {
    /// What the release of Ansible that is imitated does.
    pub behaviours: Behaviours,
    /// The `ansible.cfg` that was read.
    pub file: Option<PathBuf>,
    /// Used when no source is given. Empty unless it is set.
    pub inventory: Vec<PathBuf>,
    pub roles_path: Vec<PathBuf>,
    pub collections_path: Vec<PathBuf>,
    /// Whether collections are also looked for among Python's packages.
    pub scans_python_path: bool,
    /// No setting of Ansible's: the collections on all their search paths, once the playbooks are known.
    pub collections: Arc<Collections>,
    /// For a command that has no playbook.
    pub playbook_dir: Option<PathBuf>,
    pub fact_cache: Option<FactCache>,
    /// Whether `group_vars` and `host_vars` are read only with the inventory, and so not beside a playbook.
    pub reads_vars_files_early: bool,
    /// Those in `vars_plugins_enabled` besides `host_group_vars`.
    pub other_vars_plugins: Vec<String>,
    pub vault_password_files: Vec<PathBuf>,
    pub hash_behaviour: HashBehaviour,
    /// `None` unless it is set.
    pub ansible_managed: Option<String>,
    pub gathering: Gathering,
    pub jinja2_extensions: Vec<String>,
    /// It matters only where templates otherwise give text.
    pub jinja2_native: bool,
    pub playbook_vars_root: VarsRoot,
    pub private_role_vars: bool,
    pub inject_facts_as_vars: bool,
    pub allow_broken_conditionals: bool,
    pub error_on_missing_handler: bool,
    pub force_handlers: bool,
    pub any_errors_fatal: bool,
    /// How hosts are reached, which tasks see as variables such as `ansible_user`.
    pub remote_user: Option<String>,
    pub remote_port: Option<i64>,
    pub transport: String,
    pub timeout: i64,
    pub pipelining: bool,
    pub private_key_file: Option<PathBuf>,
    pub shell_executable: String,
    pub module_compression: String,
    /// The defaults of `become` and the keywords that go with it.
    pub becomes: bool,
    pub become_user: Option<String>,
    pub become_method: Option<String>,
    pub become_flags: Option<String>,
    pub become_exe: Option<String>,
    pub strategy: Option<String>,
    /// The host's Python, unless Ansible is to discover it.
    pub interpreter: Option<String>,
    /// Where `ansible_local` comes from, if not from the usual directory.
    pub fact_path: Option<String>,
    /// For a play that has none of its own.
    pub gather_subset: Option<String>,
    /// Whether gathering runs other modules than `setup`.
    pub gathers_other_facts: bool,
    /// The default of `use_extra_vars` in a constructed inventory.
    pub inventory_uses_extra_vars: bool,
    /// `ansible_forks`, `ansible_verbosity` and `ansible_diff_mode`.
    pub forks: i64,
    pub verbosity: i64,
    pub diff: bool,
    pub run_tags: Vec<String>,
    pub skip_tags: Vec<String>,
    pub duplicate_keys: Reaction,
    pub unmatched_patterns: Reaction,
    pub yaml_extensions: Vec<String>,
    pub yaml_inventory_extensions: Vec<String>,
    /// Endings of names, and regular expressions, that an inventory directory passes over.
    pub ignored_endings: Vec<String>,
    pub ignored_patterns: Vec<String>,
    /// Whether `web-servers` becomes `web_servers`.
    pub force_valid_group_names: bool,
    /// Those of `enable_plugins`, by their short names. Empty if it is not set.
    pub inventory_plugins: Vec<String>,
    /// Whether a comma list of hosts may hold ranges.
    pub ranges_in_host_lists: bool,
    /// No setting of Ansible's: openshift-ansible's example inventory names a child group that it never declares.
    pub allow_undeclared_children: bool,
    pub warnings: Vec<Diagnostic>,
    settings: Arc<Settings>,
}

impl Default for Config {
    fn default() -> Self {
        Self::from_settings(&Settings::default(), Behaviours::default())
            .expect("only a given setting can be invalid")
    }
}

impl Config {
    pub fn load(environment: &BTreeMap<String, String>, behaviours: Behaviours) -> Result<Self> {
        let mut settings = Settings::new(environment);
        let named = environment.get("ANSIBLE_CONFIG").map(|path| settings.expand(path));
        let named = named.map(|path| if files::is_dir(&path) { path.join(FILE_NAME) } else { path });
        let mut warnings = Vec::new();
        let mut file = named.filter(|path| files::is_file(path));
        if file.is_none() && files::is_file(Path::new(FILE_NAME)) {
            if files::mode(Path::new("."))? & 0o002 == 0 {
                file = Some(FILE_NAME.into());
            } else {
                let message =
                    "ansible.cfg is ignored, as in Ansible, because anyone may write to its directory";
                warnings.push(Diagnostic::warning(Code::Config, message).help("name it in ANSIBLE_CONFIG"));
            }
        }
        let file =
            file.or_else(|| Some(settings.expand("~/.ansible.cfg")).filter(|path| files::is_file(path)));
        if let Some(path) = &file {
            settings.read(path)?;
        }
        refuse_what_we_cannot_honour(&settings, behaviours)?;
        let fact_cache = FactCache::from_settings(&settings, &mut warnings)?;
        Ok(Self { file, fact_cache, warnings, ..Self::from_settings(&settings, behaviours)? })
    }

    /// Any setting as text, by its `ANSIBLE_*` variable or else its place in the file.
    pub fn setting(&self, variable: &str, section: &str, key: &str) -> Option<String> {
        self.settings.text((variable.trim_start_matches("ANSIBLE_"), &format!("{section}.{key}")))
    }

    /// The configured directories for modules.
    pub fn library_path(&self) -> Vec<PathBuf> {
        self.settings.paths(("LIBRARY", "defaults.library"), &[':']).unwrap_or_default()
    }

    /// The configured directories for plugins of one kind, such as `filter`.
    pub fn plugin_path(&self, kind: &str) -> Vec<PathBuf> {
        let (variable, key) =
            (format!("{}_PLUGINS", kind.to_uppercase()), format!("defaults.{kind}_plugins"));
        let usual = || {
            [home(&self.settings), "/usr/share/ansible".into()]
                .map(|dir| dir.join("plugins").join(kind))
                .into()
        };
        self.settings.paths((&variable, &key), &[':']).unwrap_or_else(usual)
    }
}

const FILE_NAME: &str = "ansible.cfg";

#[cfg(test)]
mod tests {
    use pretty_assertions::assert_eq;

    use super::*;

    fn load(text: &str, variables: &[(&str, &str)]) -> (PathBuf, Result<Config>) {
        let dir = tempfile::tempdir().unwrap();
        std::fs::write(dir.path().join(FILE_NAME), text).unwrap();
        let fixed = [("ANSIBLE_CONFIG", dir.path().to_str().unwrap()), ("HOME", "/home/me")];
        let environment =
            fixed.iter().chain(variables).map(|&(name, text)| (name.into(), text.into())).collect();
        (dir.path().into(), Config::load(&environment, Behaviours::default()))
    }

    #[test]
    fn paths_start_at_the_file_and_are_expanded() {
        let (dir, config) = load("[defaults]\nRoles_Path: roles:~/r:${SITE}/r ; ours\n", &[("SITE", "/srv")]);
        assert_eq!(config.unwrap().roles_path, [dir.join("roles"), "/home/me/r".into(), "/srv/r".into()]);
    }

    #[test]
    fn the_environment_wins_and_values_may_span_lines() {
        let text = "[defaults]\r\nhash_behaviour = replace\r\nansible_managed = one; # two\r\n  three\r\n";
        let config = load(text, &[("ANSIBLE_HASH_BEHAVIOUR", "merge")]).1.unwrap();
        assert_eq!(config.hash_behaviour, HashBehaviour::Merge);
        assert_eq!(config.ansible_managed.as_deref(), Some("one; # two\nthree"));
    }

    #[test]
    fn bad_and_unsupported_settings_are_named_with_their_line() {
        for (line, code) in
            [("hash_behaviour = deep", Code::Config), ("null_representation = none", Code::Unsupported)]
        {
            let error = load(&format!("[defaults]\n{line}\n"), &[]).1.unwrap_err().into_diagnostic();
            assert_eq!((error.code, error.span.unwrap().line()), (code, 2));
        }
    }
}
