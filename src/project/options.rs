//! What to load and how to render it.

use std::collections::BTreeMap;
use std::path::PathBuf;

use crate::input::ansible_version::{AnsibleVersion, Behaviours};
use crate::profiles::Profile;
use crate::run::{KnownFault, ProgressHook};

#[derive(Clone, Default)]
pub struct Options {
    /// Files, directories or comma lists of hosts. With none, those that `ansible.cfg` names.
    pub inventories: Vec<PathBuf>,
    /// The arguments of `-e`.
    pub extra_vars: Vec<String>,
    pub limit: Option<String>,
    /// Each entry may be a comma list.
    pub tags: Vec<String>,
    pub skip_tags: Vec<String>,
    pub vault_password_files: Vec<PathBuf>,
    /// Evaluated in place of the built-in playbook.
    pub playbook: Option<PathBuf>,
    /// Without it: none for a user's playbook, and otherwise detected.
    pub profile: Option<Profile>,
    pub templates: Option<PathBuf>,
    pub base: Option<PathBuf>,
    pub ansible_version: AnsibleVersion,
    pub legacy: bool,
    pub facts: Option<PathBuf>,
    /// The name of a preset, or the path of a file like one.
    pub assume: Option<PathBuf>,
    /// Later files win.
    pub results: Vec<PathBuf>,
    pub allow_unknown: bool,
    pub known_faults: Vec<KnownFault>,
    /// The threads that evaluate hosts; one for each core by default. A project has a pool of its own.
    pub jobs: Option<usize>,
    /// What `ANSIBLE_*` settings and the `env` lookup see.
    pub environment: BTreeMap<String, String>,
    /// Record which variables are read.
    pub trace: bool,
    /// Evaluate everything for every host, to check that sharing results changes none.
    pub no_sharing: bool,
    pub progress: Option<ProgressHook>,
}

impl Options {
    /// Every file and directory that is named as an input.
    pub fn input_paths_mut(&mut self) -> impl Iterator<Item = &mut PathBuf> {
        let lists = [&mut self.inventories, &mut self.vault_password_files, &mut self.results];
        let single = [&mut self.playbook, &mut self.templates, &mut self.base, &mut self.facts];
        let preset_file = self.assume.as_mut().filter(|choice| !crate::profiles::assumed::is_preset(choice));
        lists.into_iter().flatten().chain(single.into_iter().flatten()).chain(preset_file)
    }

    pub fn behaviours(&self) -> Behaviours {
        let legacy = self.legacy || self.profile == Some(Profile::OpenShift);
        Behaviours { version: self.ansible_version, legacy }
    }
}

/// This process's environment, for [`Options::environment`].
pub fn environment() -> BTreeMap<String, String> {
    let text = |word: std::ffi::OsString| word.to_string_lossy().into_owned();
    std::env::vars_os().map(|(name, value)| (text(name), text(value))).collect()
}
