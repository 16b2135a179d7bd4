//! The packages of an assumed host. A package brings no others with it, since only a repository could say which.

use std::sync::Arc;

use super::tasks::{Answer, TableFact, Task, only_a_host_knows};
use crate::hostfs::system::{Package, Row, System};
use crate::value::Value;

pub fn install(task: &Task, system: &mut System) -> Answer {
    let entries = match task.list("name") {
        Ok(entries) => entries.unwrap_or_default(),
        Err(error) => {
            system.packages.unnamed_change = Some(error);
            return Answer::default();
        }
    };
    let removes = task.text("state").map(|state| matches!(state.as_deref(), Some("absent" | "removed")));
    let mut is_changed = false;
    // Files, URLs, groups and patterns do not say what they hold.
    for entry in entries.iter().filter(|entry| !entry.contains(['/', '@']) && !entry.starts_with('*')) {
        let name = entry.split(['=', '<', '>', ' ', ':']).next().unwrap_or_default().trim_end_matches('*');
        let name: Arc<str> = if name.len() == entry.len() { entry.clone() } else { name.into() };
        let version = match (entry[name.len()..].strip_prefix('='), system.packages.get(&name)) {
            (Some(pinned), _) => (!pinned.contains('*')).then(|| pinned.into()),
            (None, Row::Present(version)) => version,
            _ => None,
        };
        is_changed |=
            task.set(&mut system.packages, &name, removes.clone().map(|it| (!it).then_some(version)));
    }
    Answer::changed(is_changed)
}

pub fn facts(system: &System) -> Answer {
    let sources = [("/usr/bin/dpkg", "apt"), ("/usr/bin/pacman", "pacman"), ("/sbin/apk", "apk")];
    let source =
        sources.into_iter().find(|(path, _)| system.image.paths.contains_key(*path)).map_or("rpm", |it| it.1);
    let entry = move |name: &str, version: Option<Package>| {
        let unknown = |key: &str| Value::from(only_a_host_knows(format!("the {key} of the package {name}")));
        let version = version?.map_or_else(|| unknown("version"), Value::from);
        let others = if source == "apt" { ["category", "origin"] } else { ["release", "epoch"] };
        let known = [("name", name.into()), ("version", version), ("source", source.into())];
        let others = ["arch"].into_iter().chain(others).map(|key| (key, unknown(key)));
        Some(Value::list([Value::dict(known.into_iter().chain(others))]))
    };
    Answer::fact("packages", TableFact { table: system.packages.clone(), entry }.into_value())
}
