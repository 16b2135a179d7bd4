//! YAML and JSON inventories: groups with `hosts`, `vars` and `children`.

use std::borrow::Cow;

use crate::data::node::{Entry, Kind, Node};
use crate::diagnostic::{Code, Diagnostic, near_spelling};
use crate::input::loader::{Loader, variables};
use crate::inventory::{GroupId, Inventory, fault};
use crate::value::{Result, Value};

const SECTIONS: [&str; 3] = ["hosts", "vars", "children"];

pub fn read(inventory: &mut Inventory, root: &Node, loader: &Loader) -> Result<()> {
    root.as_map()
        .unwrap_or_default()
        .iter()
        .try_for_each(|entry| read_group(inventory, entry, loader).map(drop))
}

/// `None` if the entry is not a group's definition.
fn read_group(inventory: &mut Inventory, entry: &Entry, loader: &Loader) -> Result<Option<GroupId>> {
    if entry.value.as_map().is_none() && !entry.value.is_null() {
        loader.warn(skipped(entry, "a group must be a mapping of hosts, vars and children"));
        return Ok(None);
    }
    let group = inventory.declare_group(name_of(entry, "group")?, &entry.key_span)?;
    for section in entry.value.as_map().unwrap_or_default() {
        match section.key.as_str() {
            Some("vars") => {
                let vars =
                    Node::new(Kind::Map(entries(section, entry)?.into_owned()), section.value.span.clone());
                inventory.set_group_vars(group, variables(&vars)?)?;
            }
            Some("hosts") => read_hosts(inventory, group, &entries(section, entry)?)?,
            Some("children") => {
                for child in entries(section, entry)?.iter() {
                    let name = name_of(child, "group")?;
                    let found = read_group(inventory, child, loader)?.or_else(|| inventory.find_group(name));
                    let found = found.ok_or_else(|| {
                        fault(format!("the child group '{name}' must be a mapping"), &child.value.span)
                    })?;
                    inventory.link(group, found, &child.key_span)?;
                }
            }
            _ => loader.warn(unknown_section(section)),
        }
    }
    Ok(Some(group))
}

pub fn read_hosts(inventory: &mut Inventory, group: GroupId, hosts: &[Entry]) -> Result<()> {
    hosts.iter().try_for_each(|host| {
        inventory.add_hosts(group, name_of(host, "host")?, &host.key_span, variables(&host.value)?)
    })
}

/// A lone name stands for a mapping with that one key.
fn entries<'a>(section: &'a Entry, group: &Entry) -> Result<Cow<'a, [Entry]>> {
    let value = &section.value;
    if let Some(name) = value.as_str() {
        let only = Entry {
            key: name.into(),
            key_span: value.span.clone(),
            value: Node::computed(Value::None, &value.span),
        };
        return Ok(vec![only].into());
    }
    value.as_map().or(value.is_null().then_some(&[])).map(Cow::from).ok_or_else(|| {
        let message = format!("{:?} of the group {:?} must be a mapping", section.key, group.key);
        fault(message, &value.span).help("write each entry as `name:`, without a leading `-`")
    })
}

fn name_of<'a>(entry: &'a Entry, what: &str) -> Result<&'a str> {
    entry.key.as_str().ok_or_else(|| {
        fault(
            format!("a {what}'s name must be text, and YAML reads this one as {:?}", entry.key),
            &entry.key_span,
        )
        .help("quote it")
    })
}

pub fn unknown_section(section: &Entry) -> Diagnostic {
    let mut warning = skipped(section, "a group has only hosts, vars and children");
    let near = section.key.as_str().and_then(|key| near_spelling(key, SECTIONS));
    warning.help.extend(near.map(|near| format!("did you mean '{near}'?")));
    warning
}

pub fn skipped(entry: &Entry, reason: &str) -> Diagnostic {
    Diagnostic::warning(Code::SkippedKey, format!("{:?} is skipped: {reason}", entry.key)).at(&entry.key_span)
}
