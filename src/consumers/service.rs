//! What systemd makes of one service's files: its settings, and the environment that it starts with.

use std::collections::BTreeMap;

use super::unit::{self, Directive};
use super::unit_files::{UnitFiles, environment_files, is_manager_config};
use super::{Assignment, envfile};
use crate::value::Result;

pub type Environment = BTreeMap<String, String>;

/// The files that a playbook gives one host.
pub struct HostFiles<'a> {
    pub paths: Vec<&'a str>,
    pub units: UnitFiles<'a>,
    pub text: &'a dyn Fn(&str) -> Result<String>,
}

#[derive(Default)]
pub struct Service<'a> {
    /// Whether its unit file is not among the host's files, and so comes with a package.
    pub is_packaged: bool,
    /// In the order they apply.
    pub files: Vec<&'a str>,
    /// Those of `[Service]`, each with its file.
    pub directives: Vec<(&'a str, Directive)>,
    /// What `Environment=` sets, and what environment files set, each in order and with its file.
    pub in_units: Vec<(&'a str, Assignment)>,
    pub in_environment_files: Vec<(&'a str, Assignment)>,
    pub environment: Environment,
}

impl<'a> HostFiles<'a> {
    /// `paths` are sorted.
    pub fn new(paths: Vec<&'a str>, text: &'a dyn Fn(&str) -> Result<String>) -> Self {
        Self { units: UnitFiles::among(&paths), paths, text }
    }

    /// `packaged` are the environment files that its unit is taken to read if that comes with a package.
    pub fn service(&self, name: &str, packaged: &[&'a str]) -> Result<Service<'a>> {
        let files = self.units.of(name);
        let mut service = Service { is_packaged: files.unit.is_none(), ..self.defaults()? };
        let mut named = if service.is_packaged { packaged.to_vec() } else { Vec::new() };
        let mut unset = Vec::new();
        for path in files.all() {
            service.files.push(path);
            for directive in self.directives(path, "Service")? {
                match (directive.key.as_str(), directive.value.as_str()) {
                    ("Environment", "") => service.in_units.clear(),
                    ("Environment", _) => {
                        service.in_units.extend(directive.assignments().into_iter().map(|it| (path, it)))
                    }
                    ("EnvironmentFile", "") => named.clear(),
                    ("EnvironmentFile", value) => named.extend(environment_files(value, name, &self.paths)),
                    ("UnsetEnvironment", "") => unset.clear(),
                    ("UnsetEnvironment", _) => unset.extend(directive.words()),
                    _ => {}
                }
                service.directives.push((path, directive));
            }
        }
        for path in named {
            service
                .in_environment_files
                .extend(envfile::parse(&(self.text)(path)?).into_iter().map(|it| (path, it)));
            service.files.retain(|file| *file != path);
            service.files.push(path);
        }
        // Wherever it is named, an environment file beats `Environment=`.
        let assignments = service.in_units.iter().chain(&service.in_environment_files);
        service.environment.extend(assignments.map(|(_, it)| (it.name.clone(), it.value.clone())));
        service
            .environment
            .retain(|name, value| !unset.contains(name) && !unset.contains(&format!("{name}={value}")));
        Ok(service)
    }

    /// What `DefaultEnvironment=` gives every service.
    fn defaults(&self) -> Result<Service<'a>> {
        let configs = self.paths.iter().copied().filter(|path| is_manager_config(path));
        let order = |path: &'a str| (!path.ends_with("/systemd/system.conf"), path.rsplit('/').next());
        // `/etc` sorts first, and hides a file of the same name elsewhere.
        let configs: BTreeMap<_, _> = configs.rev().map(|path| (order(path), path)).collect();
        let mut service = Service::default();
        for path in configs.into_values() {
            for directive in self.directives(path, "Manager")?.filter(|it| it.key == "DefaultEnvironment") {
                if directive.value.is_empty() {
                    service.environment.clear();
                }
                service.environment.extend(directive.assignments().into_iter().map(|it| (it.name, it.value)));
                service.files.extend((service.files.last() != Some(&path)).then_some(path));
            }
        }
        Ok(service)
    }

    fn directives(&self, path: &str, section: &'static str) -> Result<impl Iterator<Item = Directive>> {
        Ok(unit::parse(&(self.text)(path)?)
            .into_iter()
            .filter(move |it| it.section.as_deref() == Some(section)))
    }

    /// The environment files that the packaged unit of a service is known, or taken, to read.
    pub fn packaged_environment_files(&self, name: &str) -> Vec<&'a str> {
        self.paths.iter().copied().filter(|path| self.packaged_reader(path) == Some(name)).collect()
    }

    pub fn packaged_reader(&self, path: &'a str) -> Option<&'a str> {
        match path {
            "/etc/sysconfig/crio-network" => {
                Some(if self.units.services().contains("crio") { "crio" } else { "cri-o" })
            }
            "/etc/sysconfig/docker-network" | "/etc/sysconfig/docker-storage" => Some("docker"),
            _ => path
                .strip_prefix("/etc/sysconfig/")
                .or(path.strip_prefix("/etc/default/"))
                .filter(|it| !it.contains('/')),
        }
    }
}

impl<'a> Service<'a> {
    pub fn settings(&self, key: &str) -> impl DoubleEndedIterator<Item = &(&'a str, Directive)> {
        self.directives.iter().filter(move |(_, directive)| directive.key == key)
    }
}
