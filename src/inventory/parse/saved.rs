//! The saved output of `ansible-inventory --list`, or of an inventory script.

use std::sync::Arc;

use crate::data::node::Node;
use crate::input::loader::variables;
use crate::inventory::{Inventory, fault};
use crate::value::Result;

pub fn is_listing(root: &Node) -> bool {
    root.get("_meta").is_some_and(|meta| meta.get("hostvars").is_some())
}

pub fn read(inventory: &mut Inventory, root: &Node) -> Result<()> {
    for (name, definition) in variables(root)?.iter().filter(|(name, _)| &***name != "_meta") {
        let group = inventory.declare_group(name, &definition.span)?;
        let hosts = if definition.as_map().is_some() { definition.get("hosts") } else { Some(definition) };
        for (host, node) in names(hosts)? {
            inventory.add_entry(group, host, &node.span, None, None)?;
        }
        if let Some(vars) = definition.get("vars") {
            inventory.set_group_vars(group, variables(vars)?)?;
        }
        for (child, node) in names(definition.get("children"))? {
            inventory.add_child(name, child, &node.span)?;
        }
    }
    let hostvars = root.get("_meta").and_then(|meta| meta.get("hostvars"));
    for (name, vars) in hostvars.map(|node| variables(node)).transpose()?.unwrap_or_default() {
        if let Some(&host) = inventory.host_ids.get(&name) {
            // They are the host's own, even if a group has the same name.
            variables(&vars)?.into_iter().for_each(|(name, value)| inventory.set_host_var(host, name, value));
        }
    }
    Ok(())
}

pub fn names(list: Option<&Arc<Node>>) -> Result<Vec<(&str, &Node)>> {
    let Some(list) = list else { return Ok(Vec::new()) };
    let names =
        list.as_list().and_then(|items| items.iter().map(|item| Some((item.as_str()?, &**item))).collect());
    names.ok_or_else(|| fault("expected a list of names", &list.span))
}
