//! Gives each setting that we honour its names and its default.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::refused::is_host_group_vars;
use super::settings::Settings;
use super::{Config, Gathering, Reaction, VarsRoot};
use crate::data::merge::HashBehaviour;
use crate::input::ansible_version::{Behaviour, Behaviours};
use crate::value::Result;

const IGNORED_ENDINGS: &str = "~ .bak .cfg .md .orig .pyc .pyo .retry .rpm .rst .swp .txt";

impl Config {
    pub(super) fn from_settings(settings: &Settings, behaviours: Behaviours) -> Result<Self> {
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
        let text_or = |names, default: &str| settings.text(names).unwrap_or_else(|| default.into());
        let become_method = settings.text(("BECOME_METHOD", "privilege_escalation.become_method"));
        let method =
            become_method.as_deref().and_then(|it| it.rsplit('.').next()).unwrap_or("sudo").to_owned();
        // The method's own setting wins, and the environment over the file.
        let of_become = |name: &str, key: &str| {
            let variables = [format!("{}_{name}", method.to_uppercase()), format!("BECOME_{name}")];
            let keys = [
                format!("{method}_become_plugin.{key}"),
                format!("privilege_escalation.become_{}", name.to_lowercase()),
            ];
            let in_environment = variables.iter().find_map(|it| settings.text((it, "")));
            in_environment.or_else(|| keys.iter().find_map(|it| settings.text(("", it))))
        };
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
            transport: text_or(("TRANSPORT", "defaults.transport"), "ssh"),
            timeout: settings.integer(("TIMEOUT", "defaults.timeout"))?.unwrap_or(10),
            pipelining: ["defaults.pipelining", "connection.pipelining"]
                .iter()
                .any(|key| settings.flag(("PIPELINING", key), false)),
            private_key_file: path(("PRIVATE_KEY_FILE", "defaults.private_key_file")),
            becomes: settings.flag(("BECOME", "privilege_escalation.become"), false),
            become_user: of_become("USER", "user"),
            become_flags: of_become("FLAGS", "flags"),
            become_exe: of_become("EXE", "executable"),
            become_method,
            shell_executable: text_or(("EXECUTABLE", "defaults.executable"), "/bin/sh"),
            module_compression: text_or(("", "defaults.module_compression"), "ZIP_DEFLATED"),
            strategy: settings.text(("STRATEGY", "defaults.strategy")),
            interpreter: settings
                .text(("PYTHON_INTERPRETER", "defaults.interpreter_python"))
                .filter(|it| !it.starts_with("auto")),
            fact_path: settings
                .text(("FACT_PATH", "defaults.fact_path"))
                .filter(|_| behaviours.has(Behaviour::FactPathSetting)),
            gather_subset: settings
                .text(("GATHER_SUBSET", "defaults.gather_subset"))
                .filter(|_| behaviours.has(Behaviour::FactPathSetting)),
            gathers_other_facts: list(("FACTS_MODULES", "defaults.facts_modules"), "")
                .iter()
                .any(|name| !matches!(name.rsplit('.').next(), Some("smart" | "setup"))),
            inventory_uses_extra_vars: settings
                .flag(("INVENTORY_USE_EXTRA_VARS", "inventory_plugins.use_extra_vars"), false),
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
            inventory_plugins: plugins
                .iter()
                .map(|it| it.trim_start_matches("ansible.builtin.").into())
                .collect(),
            allow_undeclared_children: false,
            warnings: Vec::new(),
            settings: Arc::new(settings.clone()),
        })
    }
}

pub(super) fn home(settings: &Settings) -> PathBuf {
    let given = settings.paths(("HOME", "defaults.home"), &[]).and_then(|mut paths| paths.pop());
    given.unwrap_or_else(|| settings.expand("~/.ansible"))
}
