//! The keys of `noderender.yml`, and what each one sets.

use std::collections::BTreeMap;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use serde::Deserialize;

use super::values::{Many, Switch};
use super::{ProfileName, Settings};
use crate::diagnostic::allowance::Allowance;
use crate::input::ansible_version::AnsibleVersion;
use crate::input::collections::split_name;
use crate::profiles::assumed;
use crate::run::KnownFault;

/// The top of the file, or one scenario. Each key is the name of an option.
#[derive(Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case", expecting = "a mapping of option names")]
pub struct Keys {
    name: Option<String>,
    inventory: Option<Many<PathBuf>>,
    #[serde(alias = "extra_vars")]
    extra_vars: Many<String>,
    limit: Option<String>,
    tags: Option<Many<String>>,
    #[serde(alias = "skip_tags")]
    skip_tags: Option<Many<String>>,
    #[serde(alias = "vault_password_file")]
    vault_password_file: Option<Many<PathBuf>>,
    #[serde(alias = "vault_id")]
    vault_id: Many<String>,
    #[serde(alias = "ask_vault_pass")]
    ask_vault_pass: Option<Switch>,
    playbook: Option<Many<PathBuf>>,
    user: Option<String>,
    connection: Option<String>,
    #[serde(alias = "private_key")]
    private_key: Option<PathBuf>,
    timeout: Option<u32>,
    #[serde(rename = "become")]
    becomes: Option<Switch>,
    #[serde(alias = "become_user")]
    become_user: Option<String>,
    forks: Option<u32>,
    verbose: Option<u8>,
    diff: Option<Switch>,
    profile: Option<ProfileName>,
    templates: Option<PathBuf>,
    base: Option<PathBuf>,
    #[serde(alias = "ansible_version")]
    ansible_version: Option<AnsibleVersion>,
    legacy: Option<Switch>,
    assume: Option<PathBuf>,
    recording: Option<PathBuf>,
    facts: Option<PathBuf>,
    results: Option<Many<PathBuf>>,
    #[serde(alias = "allow_unknown")]
    allow_unknown: Option<Switch>,
    #[serde(alias = "known_faults")]
    known_faults: Vec<KnownFault>,
    jobs: Option<NonZeroUsize>,
    #[serde(alias = "deny_warnings")]
    deny_warnings: Option<Switch>,
    output: Option<PathBuf>,
    golden: Option<PathBuf>,
    redact: Option<Switch>,
    lcov: Option<PathBuf>,
    #[serde(alias = "fail_under")]
    fail_under: Option<f64>,
    allow: Many<Allowance>,
    pub scenarios: BTreeMap<String, Option<Keys>>,
}

impl Keys {
    /// Each key that is present replaces its setting, except that `extra-vars`, `known-faults` and `allow` add to theirs.
    /// Paths start at `root`.
    pub fn apply(self, settings: &mut Settings, root: &Path) {
        let rooted = |path: PathBuf| root.join(path);
        let all_rooted = |paths: Many<PathBuf>| paths.0.into_iter().map(rooted).collect::<Vec<_>>();
        let inventory = |path: PathBuf| {
            let is_host_list = path.to_string_lossy().contains(',') && !root.join(&path).exists();
            if is_host_list { path } else { rooted(path) }
        };
        let playbook = |path: PathBuf| {
            let is_name = path.to_str().and_then(split_name).is_some() && !root.join(&path).exists();
            if is_name { path } else { rooted(path) }
        };
        let at_file = |text: String| match text.strip_prefix('@') {
            Some(path) => format!("@{}", root.join(path).display()),
            None => text,
        };
        let preset_or_file =
            |choice: PathBuf| if assumed::is_preset(&choice) { choice } else { rooted(choice) };
        let on = |switch: Switch| switch.0;
        let options = &mut settings.options;
        set(
            &mut options.inventories,
            self.inventory.map(|it| it.0.into_iter().map(inventory).collect::<Vec<_>>()),
        );
        options.extra_vars.extend(self.extra_vars.0.into_iter().map(at_file));
        set(&mut options.name, self.name);
        set(&mut options.limit, self.limit.map(at_file));
        set(&mut options.tags, self.tags.map(|it| it.0));
        set(&mut options.skip_tags, self.skip_tags.map(|it| it.0));
        set(&mut options.vault_password_files, self.vault_password_file.map(all_rooted));
        self.vault_id.0.iter().for_each(|id| options.add_vault_id(id, root));
        options.vault_prompts.extend(self.ask_vault_pass.filter(|it| it.0).map(|_| String::new()));
        set(
            &mut options.playbooks,
            self.playbook.map(|it| it.0.into_iter().map(playbook).collect::<Vec<_>>()),
        );
        set(&mut options.flags.user, self.user);
        set(&mut options.flags.connection, self.connection);
        set(&mut options.flags.private_key, self.private_key.map(rooted));
        set(&mut options.flags.timeout, self.timeout);
        set(&mut options.flags.becomes, self.becomes.map(on));
        set(&mut options.flags.become_user, self.become_user);
        set(&mut options.flags.forks, self.forks);
        set(&mut options.flags.verbosity, self.verbose);
        set(&mut options.flags.diff, self.diff.map(on));
        set(&mut options.profile, self.profile.map(ProfileName::profile));
        set(&mut options.templates, self.templates.map(rooted));
        set(&mut options.base, self.base.map(rooted));
        set(&mut options.ansible_version, self.ansible_version);
        set(&mut options.legacy, self.legacy.map(on));
        set(&mut options.assume, self.assume.map(preset_or_file));
        set(&mut options.recording, self.recording.map(rooted));
        set(&mut options.facts, self.facts.map(rooted));
        set(&mut options.results, self.results.map(all_rooted));
        set(&mut options.allow_unknown, self.allow_unknown.map(on));
        options.known_faults.extend(self.known_faults);
        set(&mut options.jobs, self.jobs.map(NonZeroUsize::get));
        set(&mut settings.deny_warnings, self.deny_warnings.map(on));
        set(&mut settings.output, self.output.map(rooted));
        set(&mut settings.golden, self.golden.map(rooted));
        set(&mut settings.redact_golden, self.redact.map(on));
        set(&mut settings.lcov, self.lcov.map(rooted));
        set(&mut settings.fail_under, self.fail_under);
        settings.allow.extend(self.allow.0);
    }
}

/// Replaces the setting if a value is given.
pub fn set<T>(setting: &mut T, given: Option<impl Into<T>>) {
    if let Some(value) = given {
        *setting = value.into();
    }
}
