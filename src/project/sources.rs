//! Reads the settings, the inventory and the variables of `-e`, and finds the playbooks, collections and plugins.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::constructed::Constructor;
use super::shared::Shared;
use super::{Failure, Options, molecule, role_systems, scripts};
use crate::data::node::Vars;
use crate::diagnostic::source::SourceFile;
use crate::input::ansible_cfg::Config;
use crate::input::collections::Collections;
use crate::input::loader::Loader;
use crate::input::sealed::Sealed;
use crate::input::untracked::Untracked;
use crate::input::{files, installed};
use crate::inventory::{self, Extensions, Inventory, VarsPlugins};
use crate::playbook::own_content::{self, OwnRole};
use crate::plugins::{Plugins, Python};
use crate::profiles::Profile;
use crate::value::Result;
use crate::vars::Settings;

/// The inventory as it is written, before any template is expanded.
pub struct Sources {
    pub settings: Settings,
    pub loader: Arc<Loader>,
    pub inventory: Inventory,
    pub extra: Vars,
    /// The user's, with those of collections found.
    pub playbooks: Vec<PathBuf>,
}

impl Sources {
    /// `for_builtin` accepts what only the Ansible of the installers' time did.
    pub fn load(options: &Options, for_builtin: bool) -> Result<Self, Failure> {
        let mut config = options.config()?;
        config.allow_undeclared_children = for_builtin || config.behaviours.legacy;
        let shared = options.shared.clone().unwrap_or_default();
        config.collections = Arc::new(collections(options, &config, &shared));
        let found = |given: &PathBuf| {
            let of_collection = given
                .to_str()
                .filter(|_| !files::exists(given))
                .and_then(|it| config.collections.playbook(it));
            of_collection.map_or_else(|| given.clone(), |path| files::relative(&path))
        };
        let playbooks: Vec<_> = options.playbooks.iter().map(found).collect();
        if options.sealed_vaults {
            config.other_vars_plugins.retain(|name| name != "community.sops.sops");
        }
        // The built-in playbook has no plugins beside it, wherever it is run.
        let is_builtin = for_builtin && matches!(options.python, Python::Never);
        let beside = if is_builtin { Vec::new() } else { plugin_dirs(&playbooks, &config) };
        let processes = options.shared.as_ref().map(|it| it.processes.clone());
        let plugins =
            Arc::new(Plugins::new(&options.python, &config, &options.environment, &beside, processes)?);
        let settings = Settings {
            openshift: options.profile == Some(Profile::OpenShift),
            config,
            plugins,
            templates: shared.templates.clone(),
            environment: options.environment.clone(),
            trace: options.trace,
            observer: options.observer.clone(),
            allow_unknown: options.allow_unknown,
            no_sharing: options.no_sharing,
        };
        let (loader, read) = read_once(options, &settings, &playbooks, &shared);
        let (inventory, extra) = read.map_err(|error| Failure::from(error).after(&[], &loader))?;
        Ok(Self { settings, loader, inventory, extra, playbooks })
    }

    /// Where `ansible-inventory` would look for a playbook's `group_vars`.
    pub fn playbook_dir(&self) -> PathBuf {
        plugin_dirs(&self.playbooks, &self.settings.config).into_iter().next().unwrap_or_default()
    }
}

fn loader(options: &Options, config: &Config, playbooks: &[PathBuf], shared: &Shared) -> Loader {
    let mut loader = Loader::configured(config);
    let cache = config.fact_cache.iter().map(|cache| &cache.dir);
    let from_hosts = options.facts.iter().chain(&options.results).chain(&options.assume).chain(cache);
    loader.untracked =
        Untracked::new(&plugin_dirs(playbooks, config), from_hosts, shared.repositories.clone());
    loader.documents = shared.documents.clone();
    loader.sealed = Sealed::new(options.sealed_vaults);
    match options.sealed_vaults {
        true => loader,
        false => {
            let files = config.vault_password_files.iter().chain(&options.vault_password_files);
            loader.with_passwords(&options.vault_passwords, files)
        }
    }
}

/// Playbooks share what their sources give, and those of one directory also the variables beside them.
fn read_once(
    options: &Options,
    settings: &Settings,
    playbooks: &[PathBuf],
    shared: &Shared,
) -> (Arc<Loader>, Result<(Inventory, Vars)>) {
    let new_loader = || loader(options, &settings.config, playbooks, shared);
    let read_sources = || {
        let loader = Arc::new(new_loader());
        settings.config.warnings.iter().for_each(|warning| loader.warn(warning.clone()));
        let read = read(options, settings, &loader);
        (loader, read)
    };
    let Some(dir) = directories_of(playbooks).next().filter(|_| options.is_member) else {
        return read_sources();
    };
    let Options {
        inventories,
        extra_vars,
        limit,
        environment,
        vault_password_files,
        allow_unknown,
        sealed_vaults,
        ..
    } = options;
    let given =
        (inventories, extra_vars, limit, environment, vault_password_files, allow_unknown, sealed_vaults);
    let key = |dir: Option<&Path>| format!("{:?}", (given, options.behaviours(), dir));
    let with_own_plugins = |read: Result<(Inventory, Vars)>| {
        read.map(|(inventory, extra)| (inventory.with_vars_plugins(settings.plugins.clone()), extra))
    };
    let read_beside = || {
        // A playbook's own vars plugins also run for the sources.
        let (loader, read) = match settings.plugins.count() {
            0 => shared.inventory(key(None), read_sources).with(new_loader()),
            _ => read_sources(),
        };
        let beside = |(mut inventory, extra): (Inventory, Vars)| {
            inventory.set_playbook_dir(&dir, &loader).map(|()| (inventory, extra))
        };
        let read = with_own_plugins(read).and_then(beside);
        (loader, read)
    };
    let (loader, read) = shared.inventory(key(Some(&dir)), read_beside).with(new_loader());
    (loader, with_own_plugins(read))
}

fn read(options: &Options, settings: &Settings, loader: &Arc<Loader>) -> Result<(Inventory, Vars)> {
    let config = &settings.config;
    let sources = if options.inventories.is_empty() { &config.inventory } else { &options.inventories };
    let extra = inventory::extra_vars(&options.extra_vars, loader, config)?;
    let constructor = Constructor { loader, settings, extra: &extra };
    let translate = |source: &Path| match OwnRole::of_tasks(source) {
        Some(role) => {
            Ok(Some(vec![role_systems::inventory(&role.dir, &SourceFile::new(source, "").whole())]))
        }
        None if molecule::is_scenario(source) => molecule::Scenario::read(source, &options.environment)?
            .inventories(loader, sources.len() == 1)
            .map(Some),
        None => Ok(None),
    };
    let extensions = Extensions {
        run_script: &|script, arguments| scripts::run(script, arguments, settings),
        translate: &translate,
        leaves_out_unsupported: options.allow_unknown,
        construct: &|rules, inventory| constructor.apply(rules, inventory),
        vars_plugins: Some(settings.plugins.clone()),
    };
    Ok((Inventory::load(sources, options.limit.as_deref(), loader, config, extensions)?, extra))
}

fn directories_of(playbooks: &[PathBuf]) -> impl Iterator<Item = PathBuf> {
    playbooks.iter().map(|playbook| playbook.parent().unwrap_or(Path::new("")).to_owned())
}

/// Without a playbook, Ansible's other commands use `playbook_dir`, or else the working directory.
fn plugin_dirs(playbooks: &[PathBuf], config: &Config) -> Vec<PathBuf> {
    match playbooks {
        [] => vec![config.playbook_dir.clone().unwrap_or_default()],
        _ => directories_of(playbooks).collect(),
    }
}

fn collections(options: &Options, config: &Config, shared: &Shared) -> Collections {
    let program = match &options.python {
        Python::At(python) => Some(python.clone()),
        _ => installed::ansible_playbook(&options.environment).and_then(|link| link.canonicalize().ok()),
    };
    let installed =
        config.scans_python_path.then(|| installed::python_paths(program.as_deref(), &options.environment));
    let dirs = plugin_dirs(&options.playbooks, config);
    let beside = dirs.iter().map(|dir| dir.join("collections"));
    Collections::new(beside.chain(config.collections_path.clone()).chain(installed.into_iter().flatten()))
        .with(dirs.iter().find_map(|dir| own_content::collection_around(dir)), shared.documents.clone())
}
