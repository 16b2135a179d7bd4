//! What to load and how to render it.

mod define;
mod kinds;
mod table;
mod values;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

pub use kinds::{Added, Kind, List, One, Switch};
pub(crate) use table::option_methods;
pub use table::{Given, Options, Settings};

use crate::input::ansible_cfg::Config;
use crate::input::ansible_version::Behaviours;
use crate::input::files;
use crate::plugins::Python;
use crate::profiles::Profile;

impl Settings {
    /// Turns the options that stand for others into those, once every place has had its say.
    pub fn settle(mut self) -> Self {
        let options = &mut self.options;
        options.python = if self.plugins {
            self.python.clone().map_or(Python::OfAnsible, Python::At)
        } else {
            Python::Never
        };
        for id in std::mem::take(&mut self.vault_ids) {
            match values::split_vault_id(&id) {
                (label, None) => options.vault_prompts.push(label.into()),
                (_, Some(file)) => {
                    let at_home = file.strip_prefix("~/").zip(options.environment.get("HOME"));
                    let path = at_home.map_or(file.into(), |(rest, home)| Path::new(home).join(rest));
                    options.vault_password_files.push(path);
                }
            }
        }
        options.vault_prompts.extend(std::mem::take(&mut self.ask_vault_pass).then(String::new));
        self
    }
}

impl AsMut<Self> for Settings {
    fn as_mut(&mut self) -> &mut Self {
        self
    }
}

impl AsMut<Options> for Settings {
    fn as_mut(&mut self) -> &mut Options {
        &mut self.options
    }
}

impl Options {
    /// Reads `ansible.cfg`. An option of `ansible-playbook` beats the setting that it stands for.
    pub fn config(&self) -> crate::value::Result<Config> {
        let mut config = Config::load(&self.environment, self.behaviours())?;
        config.remote_user = self.user.clone().or(config.remote_user);
        config.transport = self.connection.clone().unwrap_or(config.transport);
        config.private_key_file =
            self.private_key.as_deref().map(files::absolute).or(config.private_key_file);
        config.timeout = self.timeout.map_or(config.timeout, i64::from);
        config.becomes |= self.becomes;
        config.become_user = self.become_user.clone().or(config.become_user);
        config.forks = self.forks.map_or(config.forks, i64::from);
        config.verbosity = self.verbosity.map_or(config.verbosity, i64::from);
        config.diff |= self.diff;
        Ok(config)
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
