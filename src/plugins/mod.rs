//! A project's own Python: its filters, tests, lookups, vars plugins and the actions that make a file.
//!
//! [`Plugins`] knows the directories that Ansible would search. It reads the files there as text, to see whether
//! a name may be a plugin's, and so the Python process starts only when one is needed. Without `--plugins` it
//! never starts, and the same reading finds a plugin that takes the name of one of ours, which is refused.
//!
//! Each call goes to a fork of that process. A plugin gets its arguments as data, and asks for
//! anything else, such as a variable or a rendered template. We answer on the same thread, which may call another
//! plugin before the first has returned. A plugin may be impure, so hosts share only what is among the [`answers`].

mod actions;
mod answers;
mod directories;
mod exchange;
mod forks;
mod holes;
mod interpreter;
mod process;
mod questions;
mod secrecy;
mod vars;
mod wire;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

pub use actions::{Action, Handover};
use foldhash::HashMap;
pub use forks::Processes;
pub use forks::in_own_fork;
use parking_lot::RwLock;

use self::directories::{Claim, Directories};
use self::exchange::Exchange;
use self::forks::Forks;
use self::process::Launcher;
use crate::input::ansible_cfg::Config;
use crate::input::loader::Loader;
use crate::jinja::library::{self, Args};
use crate::jinja::plugin::{PluginCaller, PluginKind, PluginSource, Provider};
use crate::value::{Error, Result, Value};

/// Whether a project's Python may run, and on which interpreter.
#[derive(Clone, Debug, Default)]
pub enum Python {
    #[default]
    Never,
    /// That of the `ansible-playbook` on `PATH`.
    OfAnsible,
    At(PathBuf),
}

#[derive(Default)]
pub struct Plugins {
    config: Config,
    directories: RwLock<Directories>,
    /// Spares each call of one of our filters the lock on `directories`.
    has_files: AtomicBool,
    providers: RwLock<HashMap<(PluginKind, String), Provider>>,
    /// `None` without `--plugins`.
    launcher: Option<Launcher>,
    /// Molecule's variables, which would otherwise cost each scenario a Python of its own.
    environment_of_calls: Value,
    /// Those of other playbooks, if there are any.
    shared: Option<Arc<Processes>>,
    forks: RwLock<Option<Arc<Forks>>>,
}

impl std::fmt::Debug for Plugins {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Plugins").field("may_run", &self.may_run()).finish_non_exhaustive()
    }
}

impl Plugins {
    /// `playbook_dirs` are those of the playbooks on the command line.
    pub fn new(
        python: &Python,
        config: &Config,
        environment: &BTreeMap<String, String>,
        playbook_dirs: &[PathBuf],
        shared: Option<Arc<Processes>>,
    ) -> Result<Self> {
        let directories = Directories::configured(config)?;
        let (of_scenario, environment): (BTreeMap<_, _>, _) =
            environment.clone().into_iter().partition(|(name, _)| name.starts_with("MOLECULE_"));
        let launcher = (!matches!(python, Python::Never))
            .then(|| Launcher::new(python, config, &environment, playbook_dirs));
        let plugins = Self {
            config: config.clone(),
            has_files: directories.has_files().into(),
            directories: directories.into(),
            providers: RwLock::default(),
            launcher,
            environment_of_calls: Value::dict(of_scenario),
            shared,
            forks: RwLock::default(),
        };
        playbook_dirs.iter().try_for_each(|dir| plugins.add_directory(dir))?;
        Ok(plugins)
    }

    /// The directories that may hold the project's own modules and actions.
    pub fn libraries(&self) -> Vec<PathBuf> {
        self.directories.read().libraries.clone()
    }

    pub fn may_run(&self) -> bool {
        self.launcher.is_some()
    }

    fn forks(&self) -> Option<Arc<Forks>> {
        if let Some(forks) = &*self.forks.read() {
            return Some(forks.clone());
        }
        let launcher = self.launcher.as_ref()?;
        let forks = match &self.shared {
            Some(shared) => shared.get(launcher, &self.directories.read()),
            None => Forks::new(launcher.clone()).into(),
        };
        Some(self.forks.write().get_or_insert(forks).clone())
    }

    /// The directory of a playbook or a role. As in Ansible, its plugins serve the whole run.
    pub fn add_directory(&self, dir: &Path) -> Result<()> {
        if self.directories.write().add(dir)? {
            self.has_files.store(true, Ordering::Relaxed);
            self.providers.write().clear();
            // The other playbooks must not see this directory.
            self.forks.write().take_if(|_| self.shared.is_some());
        }
        Ok(())
    }

    fn find_provider(
        &self,
        kind: PluginKind,
        name: &str,
        is_native: bool,
        loader: &Loader,
    ) -> Result<Provider> {
        let name = name.strip_prefix("ansible.legacy.").unwrap_or(name);
        if is_native {
            let claim = self.directories.read().claim(kind, name);
            match claim {
                Claim::Certain(file) if !self.may_run() && is_builtin(kind, name) => {
                    return Err(takes_builtin_name(kind, name, &file));
                }
                Claim::None => return Ok(Provider::Native),
                _ => {}
            }
        } else if let Some(target) = self.config.collections.redirect(kind.name(), name)? {
            return Ok(Provider::Renamed(target.into()));
        }
        if !self.may_run() {
            return Ok(Provider::Native);
        }
        let arguments = [kind.name().into(), name.into()];
        let answer = Exchange::new(self, kind, name, loader).run("find", &arguments)?.iterate()?;
        let notes = answer[1].iterate()?.iter().filter_map(Value::as_str).map(String::from).collect();
        Ok(match (answer[0].truthy()?, is_native) {
            (true, _) => Provider::Python,
            (false, true) => Provider::Native,
            (false, false) => Provider::Nobody(notes),
        })
    }
}

impl PluginSource for Plugins {
    fn provider(&self, kind: PluginKind, name: &str, is_native: bool, loader: &Loader) -> Result<Provider> {
        if is_native && !self.has_files.load(Ordering::Relaxed) {
            return Ok(Provider::Native);
        }
        let key = (kind, name.to_owned());
        if let Some(known) = self.providers.read().get(&key) {
            return Ok(known.clone());
        }
        let provider = self.find_provider(kind, name, is_native, loader)?;
        self.providers.write().insert(key, provider.clone());
        Ok(provider)
    }

    fn call(&self, kind: PluginKind, name: &str, args: Args, caller: PluginCaller) -> Result<Value> {
        // No plugin can make anything of these. It may be written to handle an undefined argument.
        let beyond_help =
            args.values().filter_map(|it| it.defined().err()).filter(|it| it.is_unknown() || it.is_final());
        if beyond_help.count() > 0 {
            return Ok(Error::join(args.values().filter_map(|it| it.defined().err())).into());
        }
        let arguments = [args.positional.into(), Value::dict(args.keywords)];
        Exchange::new(self, kind, name, caller.resolver.loader())
            .on_behalf_of(caller)
            .run(kind.name(), &arguments)
    }
}

/// Whether Ansible itself has it. Some of our others stand in for a project's well-known plugins.
fn is_builtin(kind: PluginKind, name: &str) -> bool {
    match kind {
        PluginKind::Filter => library::filter(name).is_some(),
        PluginKind::Test => library::test(name).is_some(),
        _ => library::lookups::is_builtin(name),
    }
}

fn takes_builtin_name(kind: PluginKind, name: &str, file: &Path) -> Error {
    let kind = kind.name();
    Error::unsupported(format_args!("without --plugins, the {kind} `{name}` of {}", file.display()))
        .amend(|it| it.note(format!("Ansible would use it in place of the built-in {kind} of that name")))
        .help(format!("pass --plugins to run it, or write `ansible.builtin.{name}`"))
}

fn path_text(path: &Path) -> Value {
    crate::input::files::absolute(path).to_string_lossy().as_ref().into()
}
