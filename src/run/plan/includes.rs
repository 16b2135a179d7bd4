//! What the arguments of an include or an import say.

use std::sync::Arc;

use super::role_use::RoleRequest;
use crate::data::node::{Node, Vars};
use crate::input::ansible_version::{Behaviour, Behaviours};
use crate::playbook::{Task, invalid};
use crate::value::Result;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum IncludeTarget {
    Tasks(Arc<str>),
    Role(RoleRequest),
}

/// The item of an include's loop.
#[derive(Clone)]
pub struct IncludedItem {
    pub vars: Vars,
    /// If not, hosts whose items look alike may yet have different ones.
    pub is_known: bool,
}

pub fn included_file(task: &Task) -> Result<&Arc<Node>> {
    let file = task.action.raw.as_ref().or_else(|| task.action.named.get("file"));
    file.ok_or_else(|| invalid(format!("`{}` names no file", task.action.name()), &task.span))
}

/// An include's `vars`, with the `name=value` words that `--legacy` accepts after the file.
pub fn include_variables(task: &Task) -> Vars {
    let mut vars = Vars::clone(&task.keywords.vars);
    for entry in task.action.entries().iter().filter(|_| !task.action.name().ends_with("_role")) {
        if let Some(name) = entry.key.as_str().filter(|name| !matches!(*name, "file" | "apply")) {
            vars.insert(name.into(), entry.value.clone());
        }
    }
    vars
}

pub fn check_include_arguments(task: &Task, behaviours: Behaviours) -> Result<()> {
    let name = task.action.name();
    let of_role = name.ends_with("_role");
    if of_role && let Some(raw) = &task.action.raw {
        return Err(invalid(format!("`{name}` takes the role as `name`"), &raw.span));
    }
    let known = if of_role { RoleRequest::ARGUMENTS } else { &["file", "apply"] };
    for entry in task.action.entries() {
        let option = entry.key.expose_text()?;
        if name == "include_role" && &*option == "rescuable" && behaviours.has(Behaviour::RescuableRoles) {
            continue;
        }
        let inline_variable = behaviours.has(Behaviour::RetiredSyntax) && !of_role || name == "include";
        if !(known.contains(&&*option) || inline_variable)
            || (&*option == "apply" && name.starts_with("import"))
        {
            return Err(invalid(format!("`{option}` is not an option of `{name}`"), &entry.key_span));
        }
    }
    Ok(())
}
