//! Which files make up each systemd service.

use std::collections::{BTreeMap, BTreeSet};

/// Lowest priority first. A file hides one of the same name in an earlier directory.
const UNIT_DIRS: [&str; 5] = [
    "/lib/systemd/system/",
    "/usr/lib/systemd/system/",
    "/usr/local/lib/systemd/system/",
    "/run/systemd/system/",
    "/etc/systemd/system/",
];

#[derive(Default)]
pub struct ServiceFiles<'a> {
    /// `None` if it is not among the paths, and so comes with a package.
    pub unit: Option<&'a str>,
    /// In the order they apply.
    pub drop_ins: Vec<&'a str>,
}

impl<'a> ServiceFiles<'a> {
    pub fn all(&self) -> impl Iterator<Item = &'a str> {
        self.unit.into_iter().chain(self.drop_ins.iter().copied())
    }
}

/// The files of a host that lie in a directory of system units.
pub struct UnitFiles<'a> {
    /// Each path after its name within that directory, lowest priority first.
    files: Vec<(&'a str, &'a str)>,
}

impl<'a> UnitFiles<'a> {
    pub fn among(paths: &[&'a str]) -> Self {
        let within = |dir| paths.iter().filter_map(move |path| Some((path.strip_prefix(dir)?, *path)));
        Self { files: UNIT_DIRS.into_iter().flat_map(within).collect() }
    }

    /// Without `.service`. A name that ends in `-` only heads the drop-ins of other services.
    pub fn services(&self) -> BTreeSet<&'a str> {
        let service = |name: &'a str| match drop_in(name) {
            Some((unit, _)) => unit.strip_suffix(".service"),
            None => name.strip_suffix(".service").filter(|it| !it.contains('/')),
        };
        self.files.iter().filter_map(|(name, _)| service(name)).filter(|name| !name.ends_with('-')).collect()
    }

    pub fn of(&self, service: &str) -> ServiceFiles<'a> {
        let template = service.find('@').map(|at| &service[..=at]);
        let stem = service.split('@').next().unwrap_or_default();
        let prefixes = stem.match_indices('-').map(|(at, _)| &stem[..=at]);
        // From the general to the particular, which hides a general drop-in of the same name.
        let units: Vec<_> =
            prefixes.chain(template).chain([service]).map(|it| format!("{it}.service")).collect();
        let mut drop_ins = BTreeMap::new();
        for unit in ["service"].into_iter().chain(units.iter().map(String::as_str)) {
            let own = self
                .files
                .iter()
                .filter_map(|&(name, path)| Some((drop_in(name).filter(|it| it.0 == unit)?.1, path)));
            drop_ins.extend(own);
        }
        let file =
            |unit: &str| self.files.iter().rfind(|(name, _)| name.strip_suffix(".service") == Some(unit));
        let unit = file(service).or_else(|| file(template?)).map(|(_, path)| *path);
        ServiceFiles { unit, drop_ins: drop_ins.into_values().collect() }
    }
}

/// The unit and the file's name in `UNIT.d/NAME.conf`.
fn drop_in(name: &str) -> Option<(&str, &str)> {
    name.split_once(".d/").filter(|(_, file)| file.ends_with(".conf") && !file.contains('/'))
}

/// Whether systemd itself reads the file, which may hold `DefaultEnvironment=`.
pub fn is_manager_config(path: &str) -> bool {
    let dirs = ["/etc", "/run", "/usr/local/lib", "/usr/lib", "/lib"];
    let name = dirs.iter().find_map(|dir| path.strip_prefix(dir)?.strip_prefix("/systemd/"));
    name.is_some_and(|name| name == "system.conf" || drop_in(name).is_some_and(|(of, _)| of == "system.conf"))
}

/// The files among `paths` that an `EnvironmentFile=` of `service` names, which may use specifiers and wildcards.
pub fn environment_files<'a>(value: &str, service: &str, paths: &[&'a str]) -> Vec<&'a str> {
    let (prefix, instance) = service.split_once('@').unwrap_or((service, ""));
    let mut parts = value.trim_start_matches('-').split('%');
    let mut named = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        let (letter, rest) = part.split_at(part.ceil_char_boundary(1));
        match letter {
            "n" => named.extend([service, ".service"]),
            "N" => named += service,
            "p" | "P" => named += prefix,
            "i" | "I" => named += instance,
            "j" | "J" => named += prefix.rsplit('-').next().unwrap_or_default(),
            "E" => named += "/etc",
            "t" => named += "/run",
            "S" => named += "/var/lib",
            _ => named.extend(["%", letter]),
        }
        named += rest;
    }
    let as_the_shell = glob::MatchOptions {
        require_literal_separator: true,
        require_literal_leading_dot: true,
        case_sensitive: true,
    };
    let pattern = glob::Pattern::new(&named).ok();
    let is_named = |path: &&str| {
        *path == named || pattern.as_ref().is_some_and(|it| it.matches_with(path, as_the_shell))
    };
    paths.iter().copied().filter(is_named).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn drop_ins_come_from_the_type_each_prefix_and_the_template() {
        let paths = [
            "/etc/systemd/system/kube-.service.d/20-b.conf",
            "/etc/systemd/system/kube-proxy@.service.d/30-c.conf",
            "/etc/systemd/system/kube-proxy@a.service.d/20-b.conf",
            "/etc/systemd/system/kubelet.service.d/10-a.txt",
            "/etc/systemd/system/service.d/10-a.conf",
            "/usr/local/lib/systemd/system/kube-proxy@.service",
        ];
        let files = UnitFiles::among(&paths);
        assert_eq!(Vec::from_iter(files.services()), ["kube-proxy@", "kube-proxy@a"]);
        assert_eq!(Vec::from_iter(files.of("kube-proxy@a").all()), [paths[5], paths[4], paths[2], paths[1]]);
        assert_eq!(Vec::from_iter(files.of("kube-dns").all()), [paths[4], paths[0]]);
    }
}
