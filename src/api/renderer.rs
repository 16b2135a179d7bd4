//! The options of a render.

use std::path::{Path, PathBuf};

use super::{Error, Rendering};
use crate::diagnostic::{Code, Diagnostic};
use crate::input::ansible_version::AnsibleVersion;
use crate::profiles::Profile;
use crate::project::options::{Given, Settings, option_methods};
use crate::project::{self, Options, Project};
use crate::run::KnownFault;
use crate::secrets::Secrets;
use crate::value;

/// What to render. Each method is the command-line option of the same name. One that takes a list adds to it.
///
/// Like the program, it reads `ansible.cfg` and the environment. Only [`Self::from_config`] reads
/// `noderender.yml`.
#[derive(Clone)]
#[must_use]
pub struct Renderer {
    settings: Settings,
}

impl Renderer {
    /// Starts from one inventory file or directory.
    pub fn new(inventory: impl Into<PathBuf>) -> Self {
        let options = Options { environment: project::environment(), ..Options::default() };
        Self { settings: Settings { options, ..Settings::default() } }.inventory(inventory)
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
                <[_; 1]>::try_from(Settings::read(Some(file.as_ref()), scenario, &Given::default())?)
                    .map_err(several)?;
            // The file's `redact` is for the golden tree alone.
            Ok(Self { settings }.redact(false))
        };
        read().map_err(|error: value::Error| Error::of(error.into(), &Secrets::default()))
    }

    option_methods!();

    /// Evaluates this playbook in place of the built-in one, or of any given before. A collection's may be given by name.
    pub fn playbook(mut self, file: impl Into<PathBuf>) -> Self {
        self.settings.options.playbooks.clear();
        self.then_playbook(file)
    }

    /// Adds a vault password, as if it had been typed for `--ask-vault-pass`.
    pub fn vault_password(mut self, password: impl Into<Vec<u8>>) -> Self {
        self.settings.options.vault_passwords.push(password.into());
        self
    }

    /// Renders in memory.
    ///
    /// # Errors
    ///
    /// If an input cannot be read, a variable is undefined, or a file cannot be rendered exactly.
    pub fn render(&self) -> Result<Rendering, Error> {
        let Settings { options, redact, .. } = self.settings.clone().settle();
        let render = || Rendering::new(Project::load(&options)?, options.clone(), redact);
        render().map_err(|failure| Error::of(failure, &Secrets::default()))
    }
}
