//! Faults that only show once a unit, its drop-ins and its environment files are read together.

use std::collections::BTreeMap;

use super::{Fault, Rule};
use crate::consumers::Assignment;
use crate::consumers::service::Service;

pub fn check<'a>(name: &str, service: &Service<'a>) -> Vec<(&'a str, Fault)> {
    // A template's own drop-ins are checked with it, and not again for each instance.
    let repeated =
        repeated_exec_start(service).filter(|(path, _)| !name.contains('@') || path.contains(name));
    repeated.into_iter().chain(cancelled_values(service)).collect()
}

fn repeated_exec_start<'a>(service: &Service<'a>) -> Option<(&'a str, Fault)> {
    if service.settings("Type").next_back().is_some_and(|(_, kind)| kind.value == "oneshot") {
        return None;
    }
    let (mut has_one, mut second) = (service.is_packaged, None);
    for (path, directive) in service.settings("ExecStart") {
        let resets = directive.value.is_empty();
        second = if resets { None } else { second.or(has_one.then_some((*path, directive.line))) };
        has_one = !resets;
    }
    let message = "a second ExecStart= makes the unit fail to load";
    let help = "write an empty `ExecStart=` before it";
    second.map(|(path, line)| (path, Fault::new(Rule::RepeatedExecStart, line, message, help)))
}

/// A unit's own `Environment=` is a default that is meant to be overridden, and a drop-in's is not.
fn cancelled_values<'a>(service: &Service<'a>) -> Vec<(&'a str, Fault)> {
    fn last_values<'a, 'b>(all: &'b [(&'a str, Assignment)]) -> BTreeMap<&'b str, &'b (&'a str, Assignment)> {
        all.iter().map(|each| (each.1.name.as_str(), each)).collect()
    }
    let winners = last_values(&service.in_environment_files);
    let cancelled = |(name, (drop_in, wanted)): (&str, &(&str, Assignment))| {
        let (path, winner) = winners.get(name).filter(|(_, winner)| winner.value != wanted.value)?;
        let help =
            "EnvironmentFile= beats Environment=, even with an empty value: set the variable in one of them";
        let message = format!("{name} cancels the value that {drop_in} gives it");
        drop_in
            .ends_with(".conf")
            .then(|| (*path, Fault::new(Rule::CancelledDropIn, winner.line, message, help)))
    };
    last_values(&service.in_units).into_iter().filter_map(cancelled).collect()
}
