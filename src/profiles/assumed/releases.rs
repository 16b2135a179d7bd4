//! A preset holds the facts of ansible-core 2.19. This makes them those of another release.

use serde_json::{Map, Value as Json};

use super::facts::UNKNOWN;
use crate::diagnostic::{Code, Diagnostic};
use crate::hostfs::system::Image;
use crate::input::ansible_cfg::Config;
use crate::input::ansible_version::Behaviour;

pub fn adapt_facts(facts: &mut Map<String, Json>, image: &Image, config: &Config) {
    let behaviours = config.behaviours;
    if !behaviours.has(Behaviour::ReachableAddressesFact) {
        facts.shift_remove("ansible_locally_reachable_ips");
    }
    if !behaviours.has(Behaviour::FstabFieldsInMounts) {
        let mounts = facts.get_mut("ansible_mounts").and_then(Json::as_array_mut).into_iter().flatten();
        for mount in mounts.filter_map(Json::as_object_mut) {
            mount.retain(|key, _| key != "dump" && key != "passno");
        }
    }
    if !behaviours.has(Behaviour::FlagsAndSystemdFacts) {
        facts.retain(|name, _| name != "ansible_flags" && name != "ansible_systemd");
        facts.get_mut("ansible_devices").into_iter().for_each(write_sectors_as_text);
    }
    if behaviours.has(Behaviour::CpeNameFact) {
        let name = image.os_release.lines().find_map(|line| line.strip_prefix("CPE_NAME="));
        let name =
            if image.os_release.is_empty() { Some(UNKNOWN) } else { name.map(|it| it.trim_matches('"')) };
        facts.entry("ansible_distribution_cpe_name").or_insert(name.into());
    }
    if let Some(path) = &config.interpreter {
        facts.shift_remove("discovered_interpreter_python");
        let executable = facts.get_mut("ansible_python").and_then(|it| it.get_mut("executable"));
        executable.into_iter().for_each(|it| *it = path.as_str().into());
    }
    let versioned = python_version(facts).map(|(major, minor)| format!("/usr/bin/python{major}.{minor}"));
    if let Some(path) = versioned.filter(|path| image.paths.contains_key(&**path))
        && behaviours.has(Behaviour::DiscoversVersionedPython)
        && facts.get("discovered_interpreter_python").is_some_and(|it| it == "/usr/bin/python3")
    {
        facts["ansible_python"]["executable"] = path.clone().into();
        facts["discovered_interpreter_python"] = path.into();
    }
}

/// A warning if the release cannot run a module with the host's Python.
pub fn too_old_python(facts: &Map<String, Json>, image: &Image, config: &Config) -> Option<Diagnostic> {
    let (major, minor) = python_version(facts).filter(|version| *version < (3, 7))?;
    let (name, release) = (&image.name, config.behaviours.version);
    let message =
        format!("ansible-core {release} cannot manage a fresh {name}, whose Python is {major}.{minor}");
    let help = "give --ansible-version 2.16, or a preset of your own with a newer Python";
    (config.behaviours.has(Behaviour::HostsNeedNewerPython) && config.interpreter.is_none())
        .then(|| Diagnostic::warning(Code::Assumption, message).help(help))
}

fn python_version(facts: &Map<String, Json>) -> Option<(u64, u64)> {
    let version = facts.get("ansible_python")?.get("version")?;
    Some((version.get("major")?.as_u64()?, version.get("minor")?.as_u64()?))
}

fn write_sectors_as_text(devices: &mut Json) {
    for (key, value) in devices.as_object_mut().into_iter().flatten() {
        match key == "sectors" && value.is_number() {
            true => *value = value.to_string().into(),
            false => write_sectors_as_text(value),
        }
    }
}
