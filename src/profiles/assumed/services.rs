//! The services of an assumed host: the base system's, those that tasks manage, and those whose units they write.

use std::sync::Arc;

use super::tasks::{Answer, TableFact, Task, only_a_host_knows};
use crate::hostfs::system::{Row, Service, System};
use crate::value::{Result, Value};

const OTHER_UNITS: [&str; 7] = [".socket", ".timer", ".target", ".mount", ".path", ".slice", ".swap"];

pub fn manage(task: &Task, system: &mut System) -> Answer {
    match task.text("name") {
        Ok(Some(name)) if !OTHER_UNITS.iter().any(|suffix| name.ends_with(suffix)) => {
            let unit = if name.ends_with(".service") { name } else { format!("{name}.service").into() };
            let old = system.services.get(&unit);
            let new = managed(task, &old);
            match (old, &task.uncertainty) {
                // It exists whether or not the task runs.
                (Row::Present(old), Some(_)) => {
                    let same = |old: Option<Arc<str>>, new| old.filter(|old| Some(old) == new);
                    let new = new.unwrap_or_default();
                    let (state, status) =
                        (same(old.state, new.state.as_ref()), same(old.status, new.status.as_ref()));
                    system.services.set(&unit, Row::Present(Service { state, status }));
                }
                _ => drop(task.set(&mut system.services, &unit, Ok(Some(new.unwrap_or_default())))),
            }
        }
        Ok(_) => {}
        Err(error) => system.services.unnamed_change = Some(error),
    }
    Answer::default()
}

fn managed(task: &Task, old: &Row<Service>) -> Result<Service> {
    let old = if let Row::Present(old) = old { old.clone() } else { Service::default() };
    let state = task.text("state")?.map(|state| if &*state == "stopped" { state } else { "running".into() });
    let status = match (task.flag("masked")?, task.flag("enabled")?) {
        (Some(true), _) => Some("masked".into()),
        (_, enabled) => enabled.map(|it| if it { "enabled" } else { "disabled" }.into()),
    };
    Ok(Service { state: state.or(old.state), status: status.or(old.status) })
}

pub fn facts(task: &Task, system: &System) -> Answer {
    let mut table = system.services.clone();
    for unit in task.unit_files {
        let (state, status) = (Some("inactive".into()), Some("disabled".into()));
        if matches!(table.get(unit), Row::Absent) {
            table.set(unit, Row::Present(Service { state, status }));
        }
    }
    let system = system.clone();
    let entry = move |name: &str, service: Option<Service>| {
        let Some(Service { state, status }) = service else {
            let package = system.likely_package(name)?;
            return Some(only_a_host_knows(format!("whether the package {package} brings {name}")).into());
        };
        let word = |key: &'static str, word: Option<Arc<str>>| {
            (key, word.map_or_else(|| only_a_host_knows(format!("the {key} of {name}")).into(), Value::from))
        };
        Some(Value::dict([
            ("name", name.into()),
            word("state", state),
            word("status", status),
            ("source", "systemd".into()),
        ]))
    };
    Answer::fact("services", TableFact { table, entry }.into_value())
}
