//! `command`, `shell`, `raw` and `script`. We run none, but read what they plainly write and restart.

use std::sync::Arc;

use super::support::module::{Module, Writes, Written};
use super::support::shell::{Command, commands};
use crate::value::{Map, Value};

pub const COMMAND: Module = Module {
    restarts: |args| restarted_by(&commands(args, false)),
    ..command_line("command").writes(|args| written_by(args, &commands(args, false)))
};
pub const SHELL: Module = Module {
    restarts: |args| restarted_by(&commands(args, true)),
    ..command_line("shell").writes(|args| written_by(args, &commands(args, true)))
};
pub const RAW_SHELL: Module = Module { name: "raw", ..SHELL };
pub const SCRIPT: Module = command_line("script").writes(|args| written_by(args, &[]));

const RESTARTING_VERBS: &[&str] = &[
    "restart",
    "reload",
    "try-restart",
    "condrestart",
    "reload-or-restart",
    "try-reload-or-restart",
    "force-reload",
];

const fn command_line(name: &'static str) -> Module {
    Module { always_changes: true, ..Module::remote(name).free_form() }
}

fn restarted_by(commands: &[Command]) -> Vec<Arc<str>> {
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

/// What `creates` and `removes` name, and what the commonest commands plainly change.
fn written_by(args: &Map, commands: &[Command]) -> Writes {
    let text = |key: &str| args.get(key).and_then(Value::as_str);
    let mut paths: Vec<_> =
        ["creates", "removes"].into_iter().filter_map(text).map(|it| (it.to_owned(), false)).collect();
    for command in commands {
        let operands = command.operands();
        let (changed, recursive) = match command.program() {
            "rm" | "rmdir" => (&operands[..], true),
            "mv" | "tee" | "touch" | "truncate" | "chmod" | "chown" | "chgrp" | "mkdir" => {
                (&operands[..], false)
            }
            "cp" | "install" | "ln" | "rsync" => (&operands[operands.len().saturating_sub(1)..], false),
            "sed" | "perl" if command.edits_in_place() => (&operands[..], false),
            _ => (&[][..], false),
        };
        paths.extend(changed.iter().map(|&path| (path.to_owned(), recursive)));
        if let ("cp" | "mv" | "install" | "ln", [sources @ .., dir]) = (command.program(), &operands[..]) {
            let names = sources.iter().filter_map(|source| source.rsplit('/').next());
            paths.extend(names.map(|name| (format!("{}/{name}", dir.trim_end_matches('/')), false)));
        }
        paths.extend(command.redirections.iter().map(|path| (path.clone(), false)));
    }
    let place = |(path, recursive): (String, bool)| {
        let path = if path.starts_with('/') {
            path
        } else {
            format!("{}/{path}", text("chdir")?.trim_end_matches('/'))
        };
        // A pattern stands for anything in its directory.
        let dir = path.find(['*', '?']).map(|at| path[..path[..at].rfind('/').unwrap_or(0)].to_owned());
        (!path.starts_with("/dev/"))
            .then(|| Written { recursive: recursive || dir.is_some(), path: dir.unwrap_or(path) })
    };
    Some(paths.into_iter().filter_map(place).collect::<Vec<_>>()).filter(|it| !it.is_empty())
}
