//! Plays, roles and tasks as syntax. Nothing here expands a template.

mod action;
mod catalog;
pub mod extent;
mod identity;
mod keywords;
pub mod missing;
pub mod own_content;
mod play;
mod role;
mod task;

use std::sync::Arc;

pub use action::Action;
pub use catalog::Catalog;
pub use identity::{TaskId, TaskUse};
pub use keywords::Keywords;
pub use play::{Import, Play, PlaybookEntry, Prompt};
pub use role::{EntryPoints, Role, RoleEntry};
pub use task::{Block, Item, Loop, Task};

use crate::data::node::{Entry, Node};
use crate::diagnostic::source::Span;
use crate::diagnostic::{Code, Diagnostic, near_spelling};
use crate::value::{Error, Result};

/// A playbook that Ansible would not load either.
pub fn invalid(message: impl Into<String>, span: &Span) -> Error {
    Diagnostic::error(Code::InvalidPlaybook, message).at(span).into()
}

/// A spelling that only older releases of Ansible knew.
fn outdated(what: &str, span: &Span) -> Error {
    invalid(format!("Ansible no longer accepts {what}"), span)
        .help("`--legacy` accepts it, and so does an `--ansible-version` that did")
}

fn unknown_keyword<'a>(entry: &Entry, owner: &str, known: impl IntoIterator<Item = &'a str>) -> Error {
    let name = entry.key.expose_text().unwrap_or_default();
    let error = invalid(format!("`{name}` is not a valid keyword for {owner}"), &entry.key_span);
    match near_spelling(&name, known) {
        Some(near) => error.help(format!("did you mean `{near}`?")),
        None => error,
    }
}

fn mapping<'a>(node: &'a Node, what: &str) -> Result<&'a [Entry]> {
    node.as_map().ok_or_else(|| invalid(format!("{what} must be a mapping"), &node.span))
}

/// Null stands for an empty list.
fn sequence<'a>(node: &'a Node, what: &str) -> Result<&'a [Arc<Node>]> {
    match node.as_list() {
        Some(items) => Ok(items),
        None if node.is_null() => Ok(&[]),
        None => Err(invalid(format!("{what} must be a list"), &node.span)),
    }
}

/// For keywords that take one value or a list of them.
fn one_or_many(node: &Arc<Node>) -> Vec<Arc<Node>> {
    match node.as_list() {
        Some(items) => items.to_vec(),
        None => present(node).into_iter().collect(),
    }
}

fn present(node: &Arc<Node>) -> Option<Arc<Node>> {
    (!node.is_null()).then(|| node.clone())
}

fn key(entry: &Entry) -> &str {
    entry.key.as_str().unwrap_or_default()
}

/// Fails unless `name` can be a variable's.
pub fn check_variable_name(name: &str, span: &Span) -> Result<()> {
    let valid = !name.is_empty()
        && !name.starts_with(|first: char| first.is_ascii_digit())
        && name.chars().all(|each| each.is_ascii_alphanumeric() || each == '_')
        && !matches!(name, "true" | "false" | "none" | "True" | "False" | "None" | "not");
    if valid {
        return Ok(());
    }
    Err(invalid(format!("`{name}` is not a valid variable name"), span)
        .help("use ASCII letters, digits and underscores, and do not start with a digit"))
}
