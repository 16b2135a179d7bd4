//! Forgets what a host's files hold, where a task that we do not run may write them.

use std::sync::Arc;

use glob::{MatchOptions, Pattern};

use super::assumed::{account, task_user};
use crate::hostfs::tree::{Kind, TaskOrigin, Tree, parent};
use crate::modules::{Writes, Written};
use crate::run::worker::Worker;
use crate::value::{Input, InputSet, Text};
use crate::vars::Scope;

pub fn mark_written(worker: &Worker, scope: &Scope, module: &str, writes: &Writes) {
    if writes.paths.is_empty() && writes.changed.is_empty() {
        return;
    }
    let cause = Input::Volatile { what: format!("what `{module}` writes").into() };
    let inputs = worker.uncertainty.inputs().union(&vec![cause].into());
    let marker =
        Marker { inputs: &inputs, task: &worker.context.step.origin, spared: writes.spared.as_deref() };
    // Nothing can be marked on a delegate that is itself unknown.
    for Written { path, recursive } in &writes.paths {
        let place = Place::of(worker, scope, path);
        _ = worker.with_tree(|tree| {
            place.likeliest().inspect(|path| tree.mark_foreign(path, *recursive, &inputs, marker.task));
            if let Place::InHome { user, rest } = &place {
                marker.forget_in_homes(tree, user.as_deref(), rest);
            }
        });
    }
    for pattern in writes.changed.iter().filter_map(|it| Place::of(worker, scope, it).likeliest()) {
        _ = worker.with_tree(|tree| marker.forget_matches(tree, &pattern));
    }
}

enum Place<'a> {
    Known(String),
    /// In a home directory of which we know at most whose it is.
    InHome {
        user: Option<Arc<str>>,
        rest: &'a str,
    },
}

impl<'a> Place<'a> {
    fn of(worker: &Worker, scope: &Scope, path: &'a str) -> Self {
        let (first, rest) = path.split_at(path.find('/').unwrap_or(path.len()));
        let user = match (first, first.strip_prefix('~')) {
            ("~" | "$HOME" | "${HOME}", _) => task_user(worker, scope),
            (_, Some(name)) => (name != "*").then(|| name.into()),
            _ => return Self::Known(path.into()),
        };
        match user.as_ref().and_then(|name| account(worker, name)) {
            Some(account) => Self::Known(format!("{}{rest}", account.home)),
            None => Self::InHome { user, rest },
        }
    }

    fn likeliest(&self) -> Option<String> {
        match self {
            Self::Known(path) => path.starts_with('/').then(|| path.clone()),
            Self::InHome { user, rest } => Some(format!("{}{rest}", usual_home(user.as_deref()?))),
        }
    }
}

fn usual_home(user: &str) -> String {
    if user == "root" { "/root".into() } else { format!("/home/{user}") }
}

struct Marker<'a> {
    inputs: &'a InputSet,
    task: &'a Arc<TaskOrigin>,
    spared: Option<&'a str>,
}

impl Marker<'_> {
    /// Any directory may be the user's home, unless it is plainly another's.
    fn forget_in_homes(&self, tree: &mut Tree, user: Option<&str>, rest: &str) {
        let is_anothers = |home: &str, owner: Option<&str>| match (user, owner) {
            (None, _) => false,
            (Some(user), _) if owner == Some(user) => false,
            (Some(user), _) => (home == "/root" || parent(home) == Some("/home")) && home != usual_home(user),
        };
        let may_be_it = |path: &str, owner: Option<&str>| {
            path.strip_suffix(rest).is_some_and(|it| !is_anothers(it, owner))
        };
        let found: Vec<_> = (tree.entries().iter())
            .filter(|(path, entry)| {
                !rest.is_empty() && may_be_it(path, entry.attributes.get("owner").map(Text::expose))
            })
            .map(|(path, _)| path.clone())
            .collect();
        found.iter().for_each(|path| self.forget(tree, path));
    }

    fn forget_matches(&self, tree: &mut Tree, pattern: &str) {
        let Some(wildcard) = pattern.find(['*', '?', '[']) else {
            _ = tree.resolve(pattern, false).inspect(|path| self.forget(tree, path));
            return;
        };
        let (dir, rest) = pattern.split_at(pattern[..wildcard].rfind('/').unwrap_or(0));
        let (Ok(dir), Ok(rest)) = (tree.resolve(&format!("{dir}/"), true), Pattern::new(rest)) else {
            return;
        };
        let options = MatchOptions { require_literal_separator: true, ..MatchOptions::new() };
        let is_match = |path: &str| rest.matches_with(&path[dir.trim_end_matches('/').len()..], options);
        let found: Vec<_> = tree.entries().inside(&dir).map(|(path, _)| path.clone()).collect();
        found.iter().filter(|path| is_match(path)).for_each(|path| self.forget(tree, path));
    }

    fn forget(&self, tree: &mut Tree, path: &Arc<str>) {
        match tree.entries().get(path).map(|entry| entry.kind) {
            _ if self.spared == Some(path) => {}
            Some(Kind::File | Kind::Edit | Kind::Link | Kind::Undecided) => {
                tree.mark_undecided(path, self.inputs, self.task);
            }
            // Its content came from the base.
            _ if tree.read(path).is_ok() => tree.mark_foreign(path, false, self.inputs, self.task),
            _ => {}
        }
    }
}
