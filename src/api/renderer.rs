//! The options of a render.

use std::path::{Path, PathBuf};

use super::{Error, Rendering};
use crate::diagnostic::{Code, Diagnostic};
use crate::input::ansible_version::AnsibleVersion;
use crate::plugins::Python;
use crate::profiles::Profile;
use crate::project::settings::Settings;
use crate::project::{self, Options, Project};
use crate::run::KnownFault;
use crate::secrets::Secrets;
use crate::value;

/// What to render. Each method is the command-line option of the same name.
///
/// Like the program, it reads `ansible.cfg` and the environment. Only [`Self::from_config`] reads
/// `noderender.yml`.
#[derive(Clone)]
#[must_use]
pub struct Renderer {
    options: Options,
    redact: bool,
    runs_plugins: bool,
    python: Option<PathBuf>,
}

impl Renderer {
    /// Starts from one inventory file or directory.
    pub fn new(inventory: impl Into<PathBuf>) -> Self {
        let options = Options { environment: project::environment(), ..Options::default() };
        Self { options, redact: false, runs_plugins: false, python: None }.inventory(inventory)
    }

    /// Starts from the options in a `noderender.yml`, or in one of its scenarios.
    ///
    /// # Errors
    ///
    /// If the file cannot be read, lacks the scenario, or has several scenarios and none is named.
    pub fn from_config(file: impl AsRef<Path>, scenario: Option<&str>) -> Result<Self, Error> {
        let read = || {
            let several = |_| Diagnostic::error(Code::UnknownScenario, "name one of the file's scenarios");
            let [settings] =
                <[_; 1]>::try_from(Settings::read(Some(file.as_ref()), scenario)?).map_err(several)?;
            Ok(Self { options: settings.options, redact: false, runs_plugins: false, python: None })
        };
        read().map_err(|error: value::Error| Error::of(error.into(), &Secrets::default()))
    }

    /// Adds another inventory source.
    pub fn inventory(mut self, source: impl Into<PathBuf>) -> Self {
        self.options.inventories.push(source.into());
        self
    }

    /// Evaluates this playbook in place of the built-in one, or of any given before. A collection's may be given by name.
    pub fn playbook(mut self, file: impl Into<PathBuf>) -> Self {
        self.options.playbooks.clear();
        self.then_playbook(file)
    }

    /// Adds a playbook that runs after those given before.
    pub fn then_playbook(mut self, file: impl Into<PathBuf>) -> Self {
        self.options.playbooks.push(file.into());
        self
    }

    /// Runs the Python plugins of the project and its collections, with all the rights of this process.
    pub fn plugins(mut self, run: bool) -> Self {
        self.runs_plugins = run;
        self
    }

    /// Chooses the Python that runs plugins, in place of that of the `ansible-playbook` on `PATH`.
    pub fn python(mut self, path: impl Into<PathBuf>) -> Self {
        self.python = Some(path.into());
        self
    }

    /// Sets the default of `ansible_user`.
    pub fn user(mut self, name: impl Into<String>) -> Self {
        self.options.flags.user = Some(name.into());
        self
    }

    /// Sets the default of `ansible_connection`.
    pub fn connection(mut self, name: impl Into<String>) -> Self {
        self.options.flags.connection = Some(name.into());
        self
    }

    /// Sets the default of `ansible_private_key_file`.
    pub fn private_key(mut self, file: impl Into<PathBuf>) -> Self {
        self.options.flags.private_key = Some(file.into());
        self
    }

    /// Sets the default of `ansible_timeout`.
    pub fn timeout(mut self, seconds: u32) -> Self {
        self.options.flags.timeout = Some(seconds);
        self
    }

    /// Sets the default of the `become` keyword, as `--become` does.
    pub fn becomes(mut self, becomes: bool) -> Self {
        self.options.flags.becomes = becomes;
        self
    }

    /// Sets the default of the `become_user` keyword.
    pub fn become_user(mut self, name: impl Into<String>) -> Self {
        self.options.flags.become_user = Some(name.into());
        self
    }

    /// Sets `ansible_forks`.
    pub fn forks(mut self, count: u32) -> Self {
        self.options.flags.forks = Some(count);
        self
    }

    /// Sets `ansible_verbosity`.
    pub fn verbose(mut self, level: u8) -> Self {
        self.options.flags.verbosity = Some(level);
        self
    }

    /// Sets `ansible_diff_mode`.
    pub fn diff(mut self, diff: bool) -> Self {
        self.options.flags.diff = diff;
        self
    }

    /// Adds a vault password, as if it had been typed for `--ask-vault-pass`.
    pub fn vault_password(mut self, password: impl Into<Vec<u8>>) -> Self {
        self.options.vault_passwords.push(password.into());
        self
    }

    /// Renders `dir/<group>/etc/x.conf.j2` as `/etc/x.conf` on that group's hosts.
    pub fn templates(mut self, dir: impl Into<PathBuf>) -> Self {
        self.options.templates = Some(dir.into());
        self
    }

    /// Chooses whose facts and groups to compute.
    pub fn profile(mut self, profile: Profile) -> Self {
        self.options.profile = Some(profile);
        self
    }

    /// Adds variables as `-e` does: `key=value` words, YAML or JSON, or `@file`.
    pub fn extra_vars(mut self, text: impl Into<String>) -> Self {
        self.options.extra_vars.push(text.into());
        self
    }

    /// Names the project. A deploy takes away only what a deploy under the same name brought.
    pub fn name(mut self, name: impl Into<String>) -> Self {
        self.options.name = Some(name.into());
        self
    }

    /// Renders only the hosts that match this pattern.
    pub fn limit(mut self, pattern: impl Into<String>) -> Self {
        self.options.limit = Some(pattern.into());
        self
    }

    /// Runs only the tasks with one of these comma-separated tags.
    pub fn tags(mut self, tags: impl Into<String>) -> Self {
        self.options.tags.push(tags.into());
        self
    }

    /// Skips the tasks with one of these comma-separated tags.
    pub fn skip_tags(mut self, tags: impl Into<String>) -> Self {
        self.options.skip_tags.push(tags.into());
        self
    }

    /// Adds a file that holds a vault password.
    pub fn vault_password_file(mut self, file: impl Into<PathBuf>) -> Self {
        self.options.vault_password_files.push(file.into());
        self
    }

    /// Names the directory of what hosts hold beforehand.
    pub fn base(mut self, dir: impl Into<PathBuf>) -> Self {
        self.options.base = Some(dir.into());
        self
    }

    /// Takes hosts for fresh installs of a preset, such as `debian-12`, or of the system that a file describes.
    pub fn assume(mut self, preset_or_file: impl Into<PathBuf>) -> Self {
        self.options.assume = Some(preset_or_file.into());
        self
    }

    /// Names the directory of a recording, which `noderender record` makes.
    pub fn recording(mut self, dir: impl Into<PathBuf>) -> Self {
        self.options.recording = Some(dir.into());
        self
    }

    /// Names the directory of gathered facts.
    pub fn facts(mut self, dir: impl Into<PathBuf>) -> Self {
        self.options.facts = Some(dir.into());
        self
    }

    /// Adds a file of registered results that cannot be known offline.
    pub fn results(mut self, file: impl Into<PathBuf>) -> Self {
        self.options.results.push(file.into());
        self
    }

    /// Does as this release of ansible-core does.
    pub fn ansible_version(mut self, version: AnsibleVersion) -> Self {
        self.options.ansible_version = Some(version);
        self
    }

    /// Accepts what older Ansible did and 2.19 refuses.
    pub fn legacy(mut self, legacy: bool) -> Self {
        self.options.legacy = legacy;
        self
    }

    /// Leaves out the files that only a live host could decide, where the render would otherwise fail.
    pub fn allow_unknown(mut self, allow: bool) -> Self {
        self.options.allow_unknown = allow;
        self
    }

    /// Adds an entry of `known-faults`, which has no command-line option.
    pub fn known_fault(mut self, fault: KnownFault) -> Self {
        self.options.known_faults.push(fault);
        self
    }

    /// Replaces secrets in the rendered files, as a golden tree in version control needs.
    pub fn redact(mut self, redact: bool) -> Self {
        self.redact = redact;
        self
    }

    /// Renders in memory.
    ///
    /// # Errors
    ///
    /// If an input cannot be read, a variable is undefined, or a file cannot be rendered exactly.
    pub fn render(&self) -> Result<Rendering, Error> {
        let python = self.runs_plugins.then(|| self.python.clone().map_or(Python::OfAnsible, Python::At));
        let options = Options { python: python.unwrap_or_default(), ..self.options.clone() };
        let render = || Rendering::new(Project::load(&options)?, options.clone(), self.redact);
        render().map_err(|failure| Error::of(failure, &Secrets::default()))
    }
}
