//! The environment that a host's rendered files give each service.

use std::collections::BTreeMap;

use crate::consumers::service::{Environment, HostFiles};
use crate::consumers::{envfile, shell};
use crate::diagnostic::{Code, Diagnostic};
use crate::hostfs::tree::{Kind, Tree};
use crate::value::Result;

const DOCKER_CONFIG: &str = "/etc/docker/daemon.json";
const MASTER_PODS_ENVIRONMENT: &str = "/etc/origin/master/master.env";

pub struct Service {
    pub files: Vec<String>,
    pub environment: Environment,
}

pub fn find(tree: &Tree) -> Result<BTreeMap<String, Service>> {
    let entries = tree.entries().iter().filter(|(_, it)| it.content.is_some() || it.kind == Kind::Undecided);
    let text = |path: &str| text(tree, path);
    let host = HostFiles::new(entries.map(|(path, _)| &**path).collect(), &text);
    let read = |name: &str| -> Result<_> {
        let found = host.service(name, &host.packaged_environment_files(name))?;
        let files = found.files.into_iter().map(String::from).collect();
        Ok((name.to_owned(), Service { files, environment: found.environment }))
    };
    let is_read = |services: &BTreeMap<String, Service>, path: &str| {
        services.values().any(|service| service.files.iter().any(|file| file == path))
    };
    let mut services = host.units.services().into_iter().map(read).collect::<Result<BTreeMap<_, _>>>()?;
    for &path in &host.paths {
        if let Some(name) = host.packaged_reader(path).filter(|_| !is_read(&services, path)) {
            services.extend([read(name)?]);
        }
    }
    if let Some(proxies) = docker_proxies(&host)? {
        let (name, mut docker) = read("docker")?;
        docker.environment.extend(proxies);
        docker.files.push(DOCKER_CONFIG.into());
        services.insert(name, docker);
    }
    // A name that no file has gets only what systemd gives to all services.
    services
        .extend(Some(read("any other service")?).filter(|(_, service)| sets_a_proxy(&service.environment)));
    // Any other file that sets a proxy, such as /etc/environment, stands for whatever reads it.
    for &path in &host.paths {
        let Some(Ok(text)) = (!is_read(&services, path)).then(|| text(path)) else { continue };
        let assignments =
            if path.ends_with(".sh") { shell::parse(&text).assignments } else { envfile::parse(&text) };
        let environment = assignments.into_iter().map(|it| (it.name, it.value)).collect();
        let name = if path == MASTER_PODS_ENVIRONMENT { "master pods" } else { path };
        if path == MASTER_PODS_ENVIRONMENT || sets_a_proxy(&environment) {
            services.insert(name.into(), Service { files: vec![path.into()], environment });
        }
    }
    Ok(services)
}

fn sets_a_proxy(environment: &Environment) -> bool {
    environment.keys().any(|name| ["http_proxy", "https_proxy"].contains(&name.to_lowercase().as_str()))
}

/// Docker 23 and later put the `proxies` of `daemon.json` over their environment, in both cases of letters.
fn docker_proxies(host: &HostFiles) -> Result<Option<Environment>> {
    if !host.paths.contains(&DOCKER_CONFIG) {
        return Ok(None);
    }
    let config: serde_json::Value = serde_json::from_str(&(host.text)(DOCKER_CONFIG)?).unwrap_or_default();
    let mut proxies = Environment::new();
    for key in ["http-proxy", "https-proxy", "no-proxy"] {
        if let Some(value) = config["proxies"][key].as_str().filter(|value| !value.is_empty()) {
            let name = key.replace('-', "_");
            proxies.extend([name.to_uppercase(), name].map(|name| (name, value.to_owned())));
        }
    }
    Ok(Some(proxies).filter(|it| !it.is_empty()))
}

fn text(tree: &Tree, path: &str) -> Result<String> {
    let entry = &tree.entries()[path];
    let Some(content) = entry.content.as_ref().filter(|_| entry.kind != Kind::Undecided) else {
        let message = format!("the route depends on {path}, which is not decided offline");
        return Err(Diagnostic::error(Code::UnknownValue, message).at(&entry.task.span).into());
    };
    content.text()
}
