//! Which entries of `module_defaults` apply to a task.

use std::sync::Arc;

use crate::data::node::{Entry, Node};
use crate::input::collections::{Collections, split_name};
use crate::modules::{last_word, short_name};
use crate::run::plan::step::TaskStep;
use crate::value::{Error, Result};

/// Weakest first: those of the action groups that hold the module, then the module's own.
/// `module` is the name that the task's own resolves to.
pub fn module_defaults<'s>(
    step: &'s TaskStep,
    module: &str,
    collections: &Collections,
) -> Result<Vec<&'s Arc<Node>>> {
    let (all, written) = (&step.keywords.module_defaults, step.task.action.name());
    let mut found = Vec::new();
    for (index, entry) in all.iter().enumerate() {
        let Some(group) = entry.key.as_str().and_then(|key| key.strip_prefix("group/")) else { continue };
        let is_replaced = all[index + 1..].iter().any(|later| later.key == entry.key);
        if !is_replaced
            && holds(group, [module, written], step, collections).map_err(|it| it.at(&entry.key_span))?
        {
            found.push(&entry.value);
        }
    }
    let is_own = |entry: &&Entry| {
        let key = entry.key.as_str().filter(|key| !key.starts_with("group/"));
        key.is_some_and(|key| last_word(key) == last_word(module) || key == written)
    };
    found.extend(all.iter().rfind(is_own).map(|entry| &entry.value));
    Ok(found)
}

fn holds(group: &str, names: [&str; 2], step: &TaskStep, collections: &Collections) -> Result<bool> {
    let Some((collection, _)) = split_name(group) else { return Ok(false) };
    let members = collections.action_group(group)?;
    let members =
        members.ok_or_else(|| Error::new(format!("the collection has no action group `{group}`")))?;
    let is_listed = step.keywords.collections.iter().any(|it| **it == *collection);
    Ok(names.iter().any(|name| {
        let in_collection =
            |member: &str| is_listed && member.strip_prefix(collection) == Some(&format!(".{name}"));
        // Without the collection its list cannot be read. Such a group nearly always holds all its modules.
        let is_presumed = members.is_empty() && split_name(name).is_some_and(|(own, _)| own == collection);
        is_presumed || members.iter().any(|member| short_name(member) == *name || in_collection(member))
    }))
}
