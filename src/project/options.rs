//! What to load and how to render it.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::input::ansible_cfg::Flags;
use crate::input::ansible_version::{AnsibleVersion, Behaviours};
use crate::jinja::observer::Observer;
use crate::plugins::Python;
use crate::profiles::Profile;
use crate::run::recording::Witness;
use crate::run::{KnownFault, ProgressHook};

#[derive(Clone, Default)]
pub struct Options {
    /// Tells a host's record of this project from those of others.
    pub name: Option<String>,
    /// Files, directories or comma lists of hosts. With none, those that `ansible.cfg` names.
    pub inventories: Vec<PathBuf>,
    /// The arguments of `-e`.
    pub extra_vars: Vec<String>,
    pub limit: Option<String>,
    /// Each entry may be a comma list.
    pub tags: Vec<String>,
    pub skip_tags: Vec<String>,
    pub vault_password_files: Vec<PathBuf>,
    /// The labels of the vault passwords that the command line is to ask for, and the answers.
    pub vault_prompts: Vec<String>,
    pub vault_passwords: Vec<Vec<u8>>,
    /// Evaluated one after the other, in place of the built-in playbook. Each is a path, or a collection's by name.
    pub playbooks: Vec<PathBuf>,
    pub flags: Flags,
    /// No file of the project may set it, since it lets the project's code run.
    pub python: Python,
    /// Without it: none for a user's playbook, and otherwise detected.
    pub profile: Option<Profile>,
    pub templates: Option<PathBuf>,
    pub base: Option<PathBuf>,
    /// Without it: that of the recording, or else the default.
    pub ansible_version: Option<AnsibleVersion>,
    pub legacy: bool,
    pub facts: Option<PathBuf>,
    /// The name of a preset, or the path of a file like one.
    pub assume: Option<PathBuf>,
    pub recording: Option<PathBuf>,
    /// Answers in place of a recording, while one is being made.
    pub witness: Option<Arc<dyn Witness>>,
    /// Later files win.
    pub results: Vec<PathBuf>,
    pub allow_unknown: bool,
    pub known_faults: Vec<KnownFault>,
    /// `lint` added hosts, whose faults are not for `known-faults` to waive.
    pub has_made_up_hosts: bool,
    /// The threads that evaluate hosts; one for each core by default. A project has a pool of its own.
    pub jobs: Option<usize>,
    /// What `ANSIBLE_*` settings and the `env` lookup see.
    pub environment: BTreeMap<String, String>,
    /// Record which variables are read.
    pub trace: bool,
    pub observer: Option<Arc<Observer>>,
    /// Evaluate everything for every host, to check that sharing results changes none.
    pub no_sharing: bool,
    pub progress: Option<ProgressHook>,
}

impl Options {
    /// `id` is `SOURCE` or `LABEL@SOURCE`, where the source is `prompt` or a file under `root`.
    pub fn add_vault_id(&mut self, id: &str, root: &Path) {
        match id.split_once('@').unwrap_or(("", id)) {
            (label, "prompt" | "prompt_ask_vault_pass") => self.vault_prompts.push(label.into()),
            (_, file) => match file.strip_prefix("~/").zip(self.environment.get("HOME")) {
                Some((rest, home)) => self.vault_password_files.push(Path::new(home).join(rest)),
                None => self.vault_password_files.push(root.join(file)),
            },
        }
    }

    /// Every file and directory that is named as an input.
    pub fn input_paths_mut(&mut self) -> impl Iterator<Item = &mut PathBuf> {
        let lists =
            [&mut self.inventories, &mut self.vault_password_files, &mut self.results, &mut self.playbooks];
        let single = [&mut self.templates, &mut self.base, &mut self.facts, &mut self.recording];
        let preset_file = self.assume.as_mut().filter(|choice| !crate::profiles::assumed::is_preset(choice));
        lists.into_iter().flatten().chain(single.into_iter().flatten()).chain(preset_file)
    }

    /// What a recording files the results of these playbooks under.
    pub fn playbook_names(&self) -> String {
        let names =
            self.playbooks.iter().filter_map(|path| path.file_name()).map(|name| name.to_string_lossy());
        names.collect::<Vec<_>>().join(" ")
    }

    pub fn behaviours(&self) -> Behaviours {
        let legacy = self.legacy || self.profile == Some(Profile::OpenShift);
        Behaviours { version: self.ansible_version.unwrap_or_default(), legacy }
    }
}

/// This process's environment, for [`Options::environment`].
pub fn environment() -> BTreeMap<String, String> {
    let text = |word: std::ffi::OsString| word.to_string_lossy().into_owned();
    std::env::vars_os().map(|(name, value)| (text(name), text(value))).collect()
}
