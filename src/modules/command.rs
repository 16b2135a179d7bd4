//! What a command line plainly writes.

use super::support::parameters::Given;
use super::support::shell::Command;
use super::support::writes::{Writes, Written};

/// What `creates` and `removes` name, and what the commonest commands plainly change.
pub fn written_by(args: Given, commands: &[Command]) -> Writes {
    let text = |key: &str| args.text(key);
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
    let mut writes = Writes::none();
    for (path, recursive) in paths {
        let path = match text("chdir") {
            _ if path.starts_with(['/', '~']) || path.starts_with("$HOME/") => path,
            Some(dir) => format!("{}/{path}", dir.trim_end_matches('/')),
            None => continue,
        };
        if path.starts_with("/dev/") {
            continue;
        }
        // A pattern stands for anything in its directory.
        let dir = path.find(['*', '?']).map(|at| path[..path[..at].rfind('/').unwrap_or(0)].to_owned());
        writes.changed.extend(dir.is_some().then(|| path.clone()));
        writes.changed.extend(recursive.then(|| format!("{}/**", path.trim_end_matches('/'))));
        writes.paths.push(Written { recursive: recursive || dir.is_some(), path: dir.unwrap_or(path) });
        writes.is_its_job = true;
    }
    writes
}
