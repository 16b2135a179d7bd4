//! Which system a project's hosts run, as far as the project shows it. Without evidence, nothing is assumed.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::LazyLock;

use regex::Regex;

use super::Choice;
use super::survey::Survey;
use crate::inventory::Inventory;
use crate::profiles::assumed::NOTHING;
use crate::project::molecule::Scenario;
use crate::project::system_names::NamedSystem;
use crate::project::{environment, role_systems};

/// The package modules of each kind of system, and its distributions. The first is taken if none is named.
const FAMILIES: &[(&[&str], &[&str])] = &[
    (&["apt"], &["debian", "ubuntu", "raspbian"]),
    (
        &["dnf", "yum", "dnf5"],
        &["el", "rocky", "rhel", "almalinux", "centos", "centos-stream", "fedora", "amazon", "oracle"],
    ),
    (&["pacman"], &["archlinux"]),
    (&["apk"], &["alpine"]),
    (&["zypper"], &["suse"]),
    (&["opkg"], &["openwrt"]),
    (&["pkgng", "openbsd_pkg"], &["bsd"]),
    (&["homebrew", "homebrew_cask"], &["macos"]),
    (&["win_chocolatey", "win_package"], &["windows"]),
];
/// The variables of a host that say what it runs.
const SYSTEM_VARIABLES: [&str; 6] =
    ["os", "distro", "distribution", "ansible_distribution", "os_name", "image"];
/// These connections reach no Linux.
const OTHER_CONNECTIONS: [&str; 5] = ["winrm", "psrp", "network_cli", "netconf", "httpapi"];

pub struct Evidence {
    /// The uses of each family's package modules.
    packages: Vec<usize>,
    /// The surest kind first, each with what it is called.
    named: [(&'static str, Vec<NamedSystem>); 4],
}

impl Evidence {
    pub fn of(survey: &Survey) -> Self {
        static MODULE: LazyLock<Regex> = LazyLock::new(|| {
            let names: Vec<_> = FAMILIES.iter().flat_map(|it| it.0).copied().collect();
            Regex::new(&format!(r"(?m-u)^[ -]+(?:\w+\.\w+\.)?({}):", names.join("|"))).expect("it is valid")
        });
        static SETTING: LazyLock<Regex> = LazyLock::new(|| {
            let key = r"(?:os|distro|distribution|codename|box|(?:vm|os|base|cloud)_(?:image|template|release|version))";
            Regex::new(&format!(r"(?m-u)^ *(?:\w*[_.])*{key} *[:=] *(?u:(.+))")).expect("it is valid")
        });
        let text = |path: &PathBuf| std::fs::read_to_string(path).unwrap_or_default();
        let (mut packages, mut in_variables, mut in_tasks) =
            (vec![0; FAMILIES.len()], Vec::new(), Vec::new());
        for path in &survey.files {
            if survey.is_under(path, &["group_vars", "host_vars"]) || path.ends_with("Vagrantfile") {
                in_variables
                    .extend(SETTING.captures_iter(&text(path)).filter_map(|it| NamedSystem::find_in(&it[1])));
            } else if path.extension().is_some_and(|it| it == "yml" || it == "yaml") {
                let text = text(path);
                for found in MODULE.captures_iter(&text) {
                    let family = FAMILIES.iter().position(|it| it.0.contains(&&found[1]));
                    family.into_iter().for_each(|family| packages[family] += 1);
                }
                // Either word may be a family's name, and only Ubuntu has these.
                let signs = text.matches("ppa:").count()
                    + text.matches("Ubuntu").count()
                    + text.matches("/ubuntu").count();
                let named = |distribution| NamedSystem { distribution, release: None };
                in_tasks.extend(vec![named("ubuntu"); signs]);
                in_tasks.extend(vec![named("debian"); text.matches("/debian").count()]);
            }
        }
        let scenarios = survey.molecule_files().filter_map(|file| Scenario::read(file, &environment()).ok());
        let named = [
            ("its variables", in_variables),
            ("Molecule's images", scenarios.flat_map(|it| it.systems()).flatten().collect()),
            ("its roles' meta", survey.roles.iter().flat_map(|role| role_systems::platforms(role)).collect()),
            ("its tasks", in_tasks),
        ];
        Self { packages, named }
    }

    /// `is_anyones` if the hosts are examples, which may run any system that the project supports.
    pub fn choose(&self, is_anyones: bool) -> Choice {
        let total: usize = self.packages.iter().sum();
        let family =
            FAMILIES.iter().zip(&self.packages).find(|(_, uses)| **uses * 5 >= total * 4 && total > 0);
        let nothing = |reason: &str| Choice {
            value: NOTHING.into(),
            reason: format!("{reason}, so facts are unknown"),
        };
        for (rank, (source, systems)) in self.named.iter().enumerate() {
            let is_possible =
                |it: &&NamedSystem| family.is_none_or(|((_, names), _)| names.contains(&it.distribution));
            let mut systems: Vec<_> = systems.iter().filter(is_possible).collect();
            let is_unanimous = systems.windows(2).all(|pair| pair[0].distribution == pair[1].distribution);
            // A role that supports several systems does not say which one a fleet has.
            let is_open_list = rank == 2 && !is_anyones && !is_unanimous;
            if is_open_list || family.is_none() && (rank == 3 || !(is_anyones || is_unanimous && total == 0))
            {
                continue;
            }
            // A list of what is supported says nothing against its newer entries.
            if rank > 0 && systems.iter().any(|it| it.preset().is_some()) {
                systems.retain(|it| it.preset().is_some());
            }
            let count =
                |it: &&&NamedSystem| (systems.iter().filter(|other| other == it).count(), it.release.clone());
            match systems.iter().max_by_key(count).map(|it| (it, it.preset())) {
                Some((_, Some(preset))) => {
                    return Choice { value: preset.into(), reason: format!("from {source}") };
                }
                Some((it, None)) => {
                    let name = format!("{} {}", it.distribution, it.release.as_deref().unwrap_or_default());
                    return nothing(&format!("{source} name {}, which has no preset", name.trim()));
                }
                None => {}
            }
        }
        let Some(((modules, names), _)) = family else {
            return nothing(if total == 0 {
                "nothing shows the system"
            } else {
                "it supports several systems"
            });
        };
        match (NamedSystem { distribution: names[0], release: None }).preset() {
            Some(preset) => {
                Choice { value: preset.into(), reason: format!("it installs packages with {}", modules[0]) }
            }
            None => nothing(&format!("no preset has {}", modules[0])),
        }
    }
}

/// The patterns of the hosts whose own name, group or variables show a system other than `usual`.
pub fn exceptions(inventory: &Inventory, usual: &str) -> BTreeMap<String, &'static str> {
    let usual_system = NamedSystem::find_in(usual).map(|it| it.distribution);
    // A name without a release agrees with any release of its distribution.
    let preset = |system: &NamedSystem| match system.release {
        None if Some(system.distribution) == usual_system => None,
        _ => Some(system.preset().unwrap_or(NOTHING)),
    };
    let mut found = BTreeMap::new();
    for host in inventory.hosts() {
        let (name, layers) = (inventory.host_name(host), inventory.layers(host));
        let in_variable = |keys: &[&str], read: &dyn Fn(&str) -> Option<&'static str>| {
            layers.iter().rev().find_map(|layer| {
                let text = keys.iter().find_map(|key| layer.vars.get(*key)?.as_str())?;
                Some((layer.owner.to_string(), read(text)?))
            })
        };
        let in_name = || {
            let label = name.split('.').next()?;
            let (system, place) = NamedSystem::all_in(label).find(|(it, _)| it.release.is_some())?;
            // In `ubuntu1` or `win-02` the number counts hosts.
            let is_release = system.preset().is_some()
                || system.release.as_ref().is_some_and(|it| it.len() > 1 && !it.starts_with('0'));
            Some((format!("*{}*", &label[place]), preset(&system).filter(|_| is_release)?))
        };
        let in_group = || {
            let groups = inventory.group_names(host);
            groups.iter().find_map(|group| {
                // Further on in a name, a short word such as `ubi` is likelier to mean something else.
                let (system, _) = NamedSystem::all_in(group)
                    .find(|(it, place)| place.start == 0 || it.release.is_some() || place.len() > 3)?;
                Some((group.to_string(), preset(&system)?))
            })
        };
        let is_other = |text: &str| OTHER_CONNECTIONS.iter().any(|it| text.ends_with(it)).then_some(NOTHING);
        let own = in_name()
            .or_else(|| in_variable(&["ansible_connection"], &is_other))
            .or_else(|| in_variable(&["ansible_network_os"], &|_| Some(NOTHING)))
            .or_else(|| in_variable(&SYSTEM_VARIABLES, &|text| preset(&NamedSystem::find_in(text)?)))
            .or_else(in_group);
        found.extend(own.filter(|(_, preset)| *preset != usual));
    }
    found
}
