//! Faults that only show once a unit, its drop-ins and its environment files are read together.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::{Finding, Reading, Rule, unit};
use crate::consumers::unit::Directive;

type File<'a> = (&'a Arc<str>, &'a Reading);

#[derive(Default)]
struct Service<'a> {
    /// `None` if it is not rendered, and so comes with a package.
    unit: Option<File<'a>>,
    /// By file name, which is the order they apply in.
    drop_ins: BTreeMap<&'a str, File<'a>>,
}

impl<'a> Service<'a> {
    fn directives(&self, key: &'a str) -> impl Iterator<Item = (&'a Arc<str>, &'a Directive)> {
        let files = self.unit.iter().chain(self.drop_ins.values());
        let all = files.flat_map(|&(path, reading)| reading.directives.iter().map(move |each| (path, each)));
        all.filter(move |(_, directive)| directive.is("Service", key))
    }
}

pub fn check(files: &BTreeMap<Arc<str>, &Reading>) -> Vec<(Arc<str>, Finding)> {
    let mut services = BTreeMap::<_, Service>::new();
    // `/etc` sorts before `/lib`, `/run` and `/usr`, and hides their files of the same name.
    for (path, &reading) in files {
        let Some(owner) = unit::owner(path) else { continue };
        let Some(name) = owner.unit.strip_suffix(".service") else { continue };
        let service = services.entry(name).or_default();
        match owner.drop_in {
            None => _ = service.unit.get_or_insert((path, reading)),
            Some(name) if name.ends_with(".conf") => {
                _ = service.drop_ins.entry(name).or_insert((path, reading))
            }
            Some(_) => {}
        }
    }
    let faults = |(name, service): (&&str, &Service)| {
        repeated_exec_start(service)
            .into_iter()
            .chain(cancelled_values(name, service, files))
            .collect::<Vec<_>>()
    };
    services.iter().flat_map(faults).collect()
}

fn repeated_exec_start(service: &Service) -> Option<(Arc<str>, Finding)> {
    if service.directives("Type").last().is_some_and(|(_, kind)| kind.value == "oneshot") {
        return None;
    }
    let (mut has_one, mut second) = (service.unit.is_none(), None);
    for (path, directive) in service.directives("ExecStart") {
        let resets = directive.value.is_empty();
        second = if resets { None } else { second.or(has_one.then_some((path, directive.line))) };
        has_one = !resets;
    }
    let message = "a second ExecStart= makes the unit fail to load";
    let help = "write an empty `ExecStart=` before it";
    second.map(|(path, line)| (path.clone(), Finding::new(Rule::RepeatedExecStart, line, message, help)))
}

pub fn environment_files(directives: &[Directive]) -> impl Iterator<Item = String> {
    let named = directives.iter().filter(|each| each.key == "EnvironmentFile");
    named.map(|each| each.value.trim_start_matches('-').to_owned())
}

fn cancelled_values(
    name: &str,
    service: &Service,
    files: &BTreeMap<Arc<str>, &Reading>,
) -> Vec<(Arc<str>, Finding)> {
    let packaged = [
        format!("/etc/sysconfig/{name}"),
        format!("/etc/sysconfig/{name}-network"),
        format!("/etc/default/{name}"),
    ];
    let mut paths = if service.unit.is_none() { packaged.to_vec() } else { Vec::new() };
    for (_, directive) in service.directives("EnvironmentFile") {
        match directive.value.trim_start_matches('-') {
            "" => paths.clear(),
            path => paths.push(path.to_owned()),
        }
    }
    let last_values = |files: Vec<File<'_>>| -> BTreeMap<String, _> {
        let all =
            files.into_iter().flat_map(|(path, it)| it.assignments.iter().map(move |each| (path, each)));
        all.map(|(path, each)| (each.name.clone(), (path.clone(), each.clone()))).collect()
    };
    if service.drop_ins.values().all(|(_, reading)| reading.assignments.is_empty()) {
        return Vec::new();
    }
    let winners = last_values(
        paths.iter().filter_map(|path| files.get_key_value(&**path)).map(|(path, it)| (path, *it)).collect(),
    );
    let cancelled = |(name, (drop_in, wanted)): (String, (Arc<str>, crate::consumers::Assignment))| {
        let (path, winner) = winners.get(&name).filter(|(_, winner)| winner.value != wanted.value)?;
        let help =
            "EnvironmentFile= beats Environment=, even with an empty value: set the variable in one of them";
        let message = format!("{name} cancels the value that {drop_in} gives it");
        Some((path.clone(), Finding::new(Rule::CancelledDropIn, winner.line, message, help)))
    };
    last_values(service.drop_ins.values().copied().collect()).into_iter().filter_map(cancelled).collect()
}
