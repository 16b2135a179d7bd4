//! The environment that a host's rendered files give each service.

use std::collections::BTreeMap;

use crate::consumers::{Assignment, envfile, shell, unit};
use crate::diagnostic::{Code, Diagnostic};
use crate::hostfs::tree::{Kind, Tree};
use crate::value::Result;

pub type Environment = BTreeMap<String, String>;

#[derive(Default)]
pub struct Service {
    pub files: Vec<String>,
    pub environment: Environment,
}

impl Service {
    fn set(&mut self, assignments: Vec<Assignment>) {
        self.environment.extend(assignments.into_iter().map(|it| (it.name, it.value)));
    }
}

/// Lowest priority first.
const UNIT_DIRS: [&str; 4] =
    ["/lib/systemd/system/", "/usr/lib/systemd/system/", "/run/systemd/system/", "/etc/systemd/system/"];

/// The files of one service.
#[derive(Default)]
struct Sources<'a> {
    unit: Option<&'a str>,
    /// By file name, which is the order they apply in.
    drop_ins: BTreeMap<&'a str, &'a str>,
    /// Those that its packaged unit is known, or taken, to read.
    packaged: Vec<&'a str>,
}

pub fn find(tree: &Tree) -> Result<BTreeMap<String, Service>> {
    let is_file = |path: &&str| {
        tree.entries().get(*path).is_some_and(|it| it.content.is_some() || it.kind == Kind::Undecided)
    };
    let paths: Vec<&str> = tree.entries().keys().map(|path| &**path).filter(is_file).collect();
    let mut sources = BTreeMap::<&str, Sources>::new();
    for dir in UNIT_DIRS {
        for (path, name) in paths.iter().filter_map(|path| Some((*path, path.strip_prefix(dir)?))) {
            match name.split_once(".service.d/") {
                Some((service, file)) if file.ends_with(".conf") && !file.contains('/') => {
                    sources.entry(service).or_default().drop_ins.insert(file, path);
                }
                _ => {
                    if let Some(service) = name.strip_suffix(".service").filter(|it| !it.contains('/')) {
                        sources.entry(service).or_default().unit = Some(path);
                    }
                }
            }
        }
    }
    let named = sources.values().map(|sources| read(tree, sources)).collect::<Result<Vec<_>>>()?;
    for &path in &paths {
        let is_named = named.iter().any(|service| service.files.iter().any(|file| file == path));
        if let Some(service) =
            packaged_reader(path, &sources).filter(|it| !is_named || sources.contains_key(it))
        {
            sources.entry(service).or_default().packaged.push(path);
        }
    }
    let mut services = BTreeMap::new();
    for (name, sources) in &sources {
        services.insert((*name).to_owned(), read(tree, sources)?);
    }
    // Any other file that sets a proxy, such as /etc/environment, stands for whatever reads it.
    for path in paths {
        if !services.values().any(|service| service.files.iter().any(|file| file == path)) {
            services.extend(on_its_own(tree, path).map(|service| (path.to_owned(), service)));
        }
    }
    Ok(services)
}

fn packaged_reader<'a>(path: &'a str, sources: &BTreeMap<&str, Sources>) -> Option<&'a str> {
    match path {
        "/etc/origin/master/master.env" => Some("master pods"),
        "/etc/sysconfig/crio-network" => Some(if sources.contains_key("crio") { "crio" } else { "cri-o" }),
        "/etc/sysconfig/docker-network" | "/etc/sysconfig/docker-storage" => Some("docker"),
        _ => path
            .strip_prefix("/etc/sysconfig/")
            .or(path.strip_prefix("/etc/default/"))
            .filter(|it| !it.contains('/')),
    }
}

/// `None` if no task wrote it.
fn text(tree: &Tree, path: &str) -> Result<Option<String>> {
    let Some(entry) = tree.entries().get(path) else { return Ok(None) };
    if entry.kind == Kind::Undecided {
        let message = format!("the route depends on {path}, which is not decided offline");
        return Err(Diagnostic::error(Code::UnknownValue, message).at(&entry.task.span).into());
    }
    entry
        .content
        .as_ref()
        .map(|content| Ok(String::from_utf8_lossy(&content.bytes()?).into_owned()))
        .transpose()
}

fn read(tree: &Tree, sources: &Sources) -> Result<Service> {
    let mut service = Service::default();
    // A rendered unit says for itself which files it reads.
    let packaged = sources.packaged.iter().filter(|_| sources.unit.is_none());
    let mut environment_files: Vec<String> = packaged.map(|&path| path.into()).collect();
    let mut unset = Vec::new();
    for &path in sources.unit.iter().chain(sources.drop_ins.values()) {
        service.files.push(path.into());
        let directives = unit::parse(&text(tree, path)?.unwrap_or_default());
        for directive in directives.iter().filter(|it| it.section.as_deref() == Some("Service")) {
            match (directive.key.as_str(), directive.value.as_str()) {
                ("Environment", "") => service.environment.clear(),
                ("Environment", _) => service.set(directive.assignments()),
                ("EnvironmentFile", "") => environment_files.clear(),
                ("EnvironmentFile", file) => environment_files.push(file.trim_start_matches('-').into()),
                ("UnsetEnvironment", "") => unset.clear(),
                ("UnsetEnvironment", names) => unset.extend(names.split_whitespace().map(str::to_owned)),
                _ => {}
            }
        }
    }
    // Wherever it is named, an environment file beats `Environment=`.
    for path in environment_files {
        if let Some(text) = text(tree, &path)? {
            service.set(envfile::parse(&text));
            service.files.retain(|file| *file != path);
            service.files.push(path);
        }
    }
    service.environment.retain(|name, _| !unset.contains(name));
    Ok(service)
}

fn on_its_own(tree: &Tree, path: &str) -> Option<Service> {
    let text = text(tree, path).ok()??;
    let mut service = Service { files: vec![path.into()], ..Service::default() };
    service.set(if path.ends_with(".sh") { shell::parse(&text).assignments } else { envfile::parse(&text) });
    let is_proxy = |name: &String| ["http_proxy", "https_proxy"].contains(&name.to_lowercase().as_str());
    service.environment.keys().any(is_proxy).then_some(service)
}
