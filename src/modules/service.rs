//! The services that a task restarts or reloads.

use std::sync::Arc;

use super::support::module::{Family, Module};
use super::support::shell::{Command, commands};
use crate::value::{Map, Value};

const RESTARTING_VERBS: &[&str] = &[
    "restart",
    "reload",
    "try-restart",
    "condrestart",
    "reload-or-restart",
    "try-reload-or-restart",
    "force-reload",
];

pub fn restarted_by(module: &Module, args: &Map) -> Vec<Arc<str>> {
    let text = |key: &str| args.get(key).and_then(Value::as_str);
    match module.family {
        Family::Service if matches!(text("state"), Some("restarted" | "reloaded")) => {
            Vec::from_iter(text("name").map(Arc::from))
        }
        Family::Command | Family::Shell => by_commands(&commands(args, module.family == Family::Shell)),
        _ => Vec::new(),
    }
}

fn by_commands(commands: &[Command]) -> Vec<Arc<str>> {
    let of_command = |command: &Command| match &command.operands()[..] {
        [verb, units @ ..] if command.program() == "systemctl" && RESTARTING_VERBS.contains(verb) => {
            units.iter().map(|&unit| Arc::from(unit)).collect()
        }
        [name, verb] if command.program() == "service" && RESTARTING_VERBS.contains(verb) => {
            vec![Arc::from(*name)]
        }
        _ => Vec::new(),
    };
    commands.iter().flat_map(of_command).collect()
}
