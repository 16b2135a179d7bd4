//! The keywords that plays, roles, blocks and tasks share, and how they are inherited.

use std::sync::Arc;

use super::{check_variable_name, invalid, key, mapping, one_or_many, outdated, present};
use crate::data::node::{Entry, Node, Vars};
use crate::input::ansible_version::{Behaviour, Behaviours};
use crate::value::Result;

/// They say how to reach a host, so they change no file.
const CONNECTION: &[&str] = &[
    "become",
    "become_exe",
    "become_flags",
    "become_method",
    "become_user",
    "connection",
    "debugger",
    "diff",
    "ignore_unreachable",
    "port",
    "remote_user",
    "throttle",
    "timeout",
];
const EVERYWHERE: &[&str] = &[
    "any_errors_fatal",
    "check_mode",
    "collections",
    "environment",
    "ignore_errors",
    "module_defaults",
    "name",
    "no_log",
    "run_once",
    "tags",
    "vars",
];
const OUTDATED: &[&str] = &["always_run", "su", "su_pass", "su_user", "sudo", "sudo_pass", "sudo_user"];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Owner {
    Play,
    Import,
    Role,
    /// A task or a block.
    Task,
}

impl Owner {
    pub fn keywords<'a>(self) -> impl Iterator<Item = &'a str> {
        let own: &[&str] = match self {
            Self::Play => &[],
            Self::Import => &["when"],
            Self::Role => &["when", "delegate_to", "delegate_facts"],
            Self::Task => &["when", "delegate_to", "delegate_facts", "notify"],
        };
        EVERYWHERE.iter().chain(CONNECTION).chain(own).copied()
    }
}

#[derive(Clone, Debug, Default)]
pub struct Keywords {
    pub name: Option<Arc<Node>>,
    pub vars: Arc<Vars>,
    pub when: Vec<Arc<Node>>,
    pub tags: Vec<Arc<Node>>,
    pub collections: Vec<Arc<str>>,
    pub module_defaults: Vec<Entry>,
    pub notify: Option<Arc<Node>>,
    pub delegate_to: Option<Arc<Node>>,
    pub delegate_facts: Option<Arc<Node>>,
    pub run_once: Option<Arc<Node>>,
    pub ignore_errors: Option<Arc<Node>>,
    pub any_errors_fatal: Option<Arc<Node>>,
    pub check_mode: Option<Arc<Node>>,
    pub no_log: Option<Arc<Node>>,
    pub environment: Vec<Arc<Node>>,
    /// Some show as variables such as `ansible_user`, and an undefined variable in any fails the task.
    pub connection: Vec<Entry>,
}

impl Keywords {
    pub fn is_of_task(name: &str) -> bool {
        Owner::Task.keywords().any(|it| it == name)
            || name.starts_with("with_")
            || ["register", "loop", "changed_when", "failed_when"].contains(&name)
    }

    /// False if `entry` is not a shared keyword of `owner`.
    pub(super) fn take(&mut self, entry: &Entry, owner: Owner, behaviours: Behaviours) -> Result<bool> {
        let (name, value) = (key(entry), &entry.value);
        if OUTDATED.contains(&name) && (behaviours.has(Behaviour::RetiredSyntax) || owner != Owner::Role) {
            return if behaviours.has(Behaviour::RetiredSyntax) {
                Ok(true)
            } else {
                Err(outdated(&format!("`{name}`"), &entry.key_span))
            };
        }
        if !owner.keywords().any(|each| each == name) {
            return Ok(false);
        }
        match name {
            "name" => self.name = present(value),
            "vars" => self.vars = Arc::new(variables(value, behaviours)?),
            "when" => self.when = one_or_many(value),
            "tags" => self.tags = tags(value)?,
            "collections" => self.collections = collections(value)?,
            "module_defaults" => {
                for defaults in one_or_many(value) {
                    self.module_defaults.extend_from_slice(mapping(&defaults, "`module_defaults`")?);
                }
            }
            "notify" => self.notify = Some(value.clone()),
            "delegate_to" => self.delegate_to = Some(value.clone()),
            "delegate_facts" => self.delegate_facts = present(value),
            "run_once" => self.run_once = present(value),
            "ignore_errors" => self.ignore_errors = present(value),
            "any_errors_fatal" => self.any_errors_fatal = present(value),
            "check_mode" => self.check_mode = present(value),
            "no_log" => self.no_log = present(value),
            "environment" => self.environment = one_or_many(value),
            _ => self.connection.push(entry.clone()),
        }
        Ok(true)
    }

    pub fn connection_keyword(&self, name: &str) -> Option<Arc<Node>> {
        self.connection.iter().find(|entry| key(entry) == name).and_then(|entry| present(&entry.value))
    }

    /// What holds for `inner` when it stands inside `self`. Names and variables are not inherited.
    pub fn pass_to(&self, inner: &Self) -> Self {
        fn both<T: Clone>(outer: &[T], inner: &[T]) -> Vec<T> {
            [outer, inner].concat()
        }
        let nearest =
            |pick: fn(&Self) -> &Option<Arc<Node>>| pick(inner).clone().or_else(|| pick(self).clone());
        let overridden = |outer: &&Entry| inner.connection.iter().any(|entry| entry.key == outer.key);
        let connection = self.connection.iter().filter(|outer| !overridden(outer)).chain(&inner.connection);
        Self {
            name: inner.name.clone(),
            vars: inner.vars.clone(),
            when: both(&self.when, &inner.when),
            tags: both(&self.tags, &inner.tags),
            collections: if inner.collections.is_empty() { self } else { inner }.collections.clone(),
            module_defaults: both(&self.module_defaults, &inner.module_defaults),
            notify: nearest(|it| &it.notify),
            delegate_to: nearest(|it| &it.delegate_to),
            delegate_facts: nearest(|it| &it.delegate_facts),
            run_once: nearest(|it| &it.run_once),
            ignore_errors: nearest(|it| &it.ignore_errors),
            any_errors_fatal: nearest(|it| &it.any_errors_fatal),
            check_mode: nearest(|it| &it.check_mode),
            no_log: nearest(|it| &it.no_log),
            environment: both(&self.environment, &inner.environment),
            connection: connection.cloned().collect(),
        }
    }
}

fn variables(node: &Arc<Node>, behaviours: Behaviours) -> Result<Vars> {
    if node.as_list().is_some() && !behaviours.has(Behaviour::VarsAsList) {
        return Err(outdated("a list as `vars`", &node.span));
    }
    let mut vars = Vars::default();
    for part in one_or_many(node) {
        for entry in mapping(&part, "`vars`")? {
            let name = entry.key.expose_text()?;
            check_variable_name(&name, &entry.key_span)?;
            vars.insert(name, entry.value.clone());
        }
    }
    Ok(vars)
}

fn tags(node: &Arc<Node>) -> Result<Vec<Arc<Node>>> {
    match (node.as_list(), node.as_str()) {
        (Some(items), _) => Ok(items.to_vec()),
        (_, Some(text)) => Ok(text.split(',').map(|tag| Node::text(tag.trim(), node.span.clone())).collect()),
        _ => Err(invalid("`tags` must be a list or a string", &node.span)),
    }
}

pub(super) fn collections(node: &Arc<Node>) -> Result<Vec<Arc<str>>> {
    let name = |item: &Arc<Node>| {
        item.as_str()
            .map(Arc::from)
            .ok_or_else(|| invalid("a collection's name must be a string", &item.span))
    };
    one_or_many(node).iter().map(name).collect()
}
