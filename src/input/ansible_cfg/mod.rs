//! The settings of `ansible.cfg` and `ANSIBLE_*` that change a result.

mod fact_cache;
mod file;
mod flags;
mod settings;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::data::merge::HashBehaviour;
use crate::diagnostic::{Code, Diagnostic};
use crate::input::ansible_version::{Behaviour, Behaviours};
use crate::input::collections::Collections;
use crate::input::files;
use crate::value::Result;
pub use fact_cache::FactCache;
pub use flags::Flags;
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
    /// The defaults of the keywords `become` and `become_user`.
    pub becomes: bool,
    pub become_user: Option<String>,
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
        refuse_what_we_cannot_honour(&settings)?;
        let fact_cache = FactCache::from_settings(&settings, &mut warnings)?;
        Ok(Self { file, fact_cache, warnings, ..Self::from_settings(&settings, behaviours)? })
    }

    /// Any setting as text, by its `ANSIBLE_*` variable or else its place in the file.
    pub fn setting(&self, variable: &str, section: &str, key: &str) -> Option<String> {
        self.settings.text((variable.trim_start_matches("ANSIBLE_"), &format!("{section}.{key}")))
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

    fn from_settings(settings: &Settings, behaviours: Behaviours) -> Result<Self> {
        use {Gathering::*, HashBehaviour::*, Reaction::*};
        let list = |names, default: &str| {
            settings.list(names).unwrap_or_else(|| default.split_whitespace().map(String::from).collect())
        };
        let home = home(settings);
        let path = |names| settings.paths(names, &[]).and_then(|mut paths| paths.pop());
        let search_path = |names, name: &str, system: &[&str]| {
            let default =
                || [home.as_path()].into_iter().chain(system.iter().map(Path::new)).map(|dir| dir.join(name));
            settings.paths(names, &[':']).unwrap_or_else(|| default().collect())
        };
        let (singular, plural) = (
            ("COLLECTIONS_PATH", "defaults.collections_path"),
            ("COLLECTIONS_PATHS", "defaults.collections_paths"),
        );
        let is_plural = behaviours.has(Behaviour::PluralCollectionsPath) && settings.text(singular).is_none();
        let collections_key = if is_plural { plural } else { singular };
        let identities = list(("VAULT_IDENTITY_LIST", "defaults.vault_identity_list"), "");
        let identity_files =
            identities.iter().map(|it| it.split_once('@').map_or(it.as_str(), |(_, file)| file));
        let password_file = settings.paths(("VAULT_PASSWORD_FILE", "defaults.vault_password_file"), &[]);
        let plugins = list(("INVENTORY_ENABLED", "inventory.enable_plugins"), "");
        let ini = if behaviours.has(Behaviour::IniFilesIgnored) { " .ini" } else { "" };
        let ignored_endings = [IGNORED_ENDINGS, ini].concat();
        let yaml_extensions =
            list(("YAML_FILENAME_EXT", "defaults.yaml_valid_extensions"), ".yml .yaml .json");
        let at_start = settings.choice(
            ("RUN_VARS_PLUGINS", "defaults.run_vars_plugins"),
            &[("demand", false), ("start", true)],
        )?;
        let stage = settings.text(("VARS_PLUGIN_STAGE", "vars_host_group_vars.stage"));
        let mut other_vars_plugins = list(("VARS_ENABLED", "defaults.vars_plugins_enabled"), "");
        other_vars_plugins.retain(|name| !is_host_group_vars(name));
        Ok(Self {
            behaviours,
            file: None,
            inventory: settings.paths(("INVENTORY", "defaults.inventory"), &[',']).unwrap_or_default(),
            roles_path: search_path(
                ("ROLES_PATH", "defaults.roles_path"),
                "roles",
                &["/usr/share/ansible", "/etc/ansible"],
            ),
            collections_path: search_path(collections_key, "collections", &["/usr/share/ansible"]),
            scans_python_path: settings
                .flag(("COLLECTIONS_SCAN_SYS_PATH", "defaults.collections_scan_sys_path"), true),
            collections: Arc::default(),
            playbook_dir: path(("PLAYBOOK_DIR", "defaults.playbook_dir")),
            fact_cache: None,
            reads_vars_files_early: stage.map_or(at_start, |stage| stage == "inventory"),
            other_vars_plugins,
            vault_password_files: identity_files
                .filter(|file| !file.starts_with("prompt"))
                .map(|file| settings.expand(file))
                .chain(password_file.unwrap_or_default())
                .collect(),
            hash_behaviour: settings.choice(
                ("HASH_BEHAVIOUR", "defaults.hash_behaviour"),
                &[("replace", Replace), ("merge", Merge)],
            )?,
            ansible_managed: settings.text(("", "defaults.ansible_managed")),
            gathering: settings.choice(
                ("GATHERING", "defaults.gathering"),
                &[("implicit", Implicit), ("explicit", Explicit), ("smart", Smart)],
            )?,
            jinja2_extensions: list(("JINJA2_EXTENSIONS", "defaults.jinja2_extensions"), ""),
            jinja2_native: settings.flag(("JINJA2_NATIVE", "defaults.jinja2_native"), false),
            playbook_vars_root: settings.choice(
                ("PLAYBOOK_VARS_ROOT", "defaults.playbook_vars_root"),
                &[("top", VarsRoot::Top), ("bottom", VarsRoot::Bottom), ("all", VarsRoot::All)],
            )?,
            private_role_vars: settings.flag(("PRIVATE_ROLE_VARS", "defaults.private_role_vars"), false),
            inject_facts_as_vars: settings.flag(("INJECT_FACT_VARS", "defaults.inject_facts_as_vars"), true),
            allow_broken_conditionals: settings
                .flag(("ALLOW_BROKEN_CONDITIONALS", "defaults.allow_broken_conditionals"), false),
            error_on_missing_handler: settings
                .flag(("ERROR_ON_MISSING_HANDLER", "defaults.error_on_missing_handler"), true),
            force_handlers: settings.flag(("FORCE_HANDLERS", "defaults.force_handlers"), false),
            any_errors_fatal: settings.flag(("ANY_ERRORS_FATAL", "defaults.any_errors_fatal"), false),
            remote_user: settings.text(("REMOTE_USER", "defaults.remote_user")),
            remote_port: settings.integer(("REMOTE_PORT", "defaults.remote_port"))?,
            transport: settings.text(("TRANSPORT", "defaults.transport")).unwrap_or_else(|| "ssh".into()),
            timeout: settings.integer(("TIMEOUT", "defaults.timeout"))?.unwrap_or(10),
            pipelining: ["defaults.pipelining", "connection.pipelining"]
                .iter()
                .any(|key| settings.flag(("PIPELINING", key), false)),
            private_key_file: path(("PRIVATE_KEY_FILE", "defaults.private_key_file")),
            becomes: settings.flag(("BECOME", "privilege_escalation.become"), false),
            become_user: settings.text(("BECOME_USER", "privilege_escalation.become_user")),
            forks: settings.integer(("FORKS", "defaults.forks"))?.unwrap_or(5),
            verbosity: settings.integer(("VERBOSITY", "defaults.verbosity"))?.unwrap_or(0),
            diff: settings.flag(("DIFF_ALWAYS", "diff.always"), false),
            run_tags: list(("RUN_TAGS", "tags.run"), ""),
            skip_tags: list(("SKIP_TAGS", "tags.skip"), ""),
            duplicate_keys: settings.choice(
                ("DUPLICATE_YAML_DICT_KEY", "defaults.duplicate_dict_key"),
                &[("warn", Warn), ("error", Error), ("ignore", Ignore)],
            )?,
            unmatched_patterns: settings.choice(
                ("HOST_PATTERN_MISMATCH", "inventory.host_pattern_mismatch"),
                &[("warning", Warn), ("error", Error), ("ignore", Ignore)],
            )?,
            yaml_inventory_extensions: settings
                .list(("INVENTORY_PLUGIN_EXTS", "inventory_plugin_yaml.yaml_valid_extensions"))
                .unwrap_or_else(|| yaml_extensions.clone()),
            yaml_extensions,
            ignored_endings: settings
                .list(("INVENTORY_IGNORE", "inventory.ignore_extensions"))
                .unwrap_or_else(|| list(("", "defaults.inventory_ignore_extensions"), &ignored_endings)),
            ignored_patterns: settings
                .list(("INVENTORY_IGNORE_REGEX", "inventory.ignore_patterns"))
                .unwrap_or_else(|| list(("", "defaults.inventory_ignore_patterns"), "")),
            force_valid_group_names: settings.choice(
                ("TRANSFORM_INVALID_GROUP_CHARS", "defaults.force_valid_group_names"),
                &[("never", false), ("ignore", false), ("always", true), ("silently", true)],
            )?,
            ranges_in_host_lists: plugins
                .iter()
                .find(|it| it.ends_with("host_list"))
                .is_some_and(|it| it.ends_with("advanced_host_list")),
            allow_undeclared_children: false,
            warnings: Vec::new(),
            settings: Arc::new(settings.clone()),
        })
    }
}

fn home(settings: &Settings) -> PathBuf {
    let given = settings.paths(("HOME", "defaults.home"), &[]).and_then(|mut paths| paths.pop());
    given.unwrap_or_else(|| settings.expand("~/.ansible"))
}

fn is_host_group_vars(name: &str) -> bool {
    name.trim_start_matches("ansible.builtin.") == "host_group_vars"
}

const FILE_NAME: &str = "ansible.cfg";
const IGNORED_ENDINGS: &str = "~ .bak .cfg .md .orig .pyc .pyo .retry .rpm .rst .swp .txt";

fn refuse_what_we_cannot_honour(settings: &Settings) -> Result<()> {
    const PRECEDENCE: &str = "all_inventory groups_inventory all_plugins_inventory all_plugins_play \
                              groups_plugins_inventory groups_plugins_play";
    settings.refuse_unless(("PRECEDENCE", "defaults.precedence"), |it| it.join(" ") == PRECEDENCE)?;
    settings.refuse_unless(("NULL_REPRESENTATION", "defaults.null_representation"), |_| false)?;
    settings.refuse_unless(("VARS_ENABLED", "defaults.vars_plugins_enabled"), |it| {
        it.iter().any(|name| is_host_group_vars(name))
    })
}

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
