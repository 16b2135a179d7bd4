//! TOML inventories: a table for each group, with `hosts`, `vars` and a list of `children`.

use std::sync::Arc;

use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::{saved, yaml};
use crate::data::node::{Entry, Kind, Node};
use crate::diagnostic::source::SourceFile;
use crate::input::loader::{Loader, variables};
use crate::inventory::{Inventory, fault};
use crate::value::{Error, Result, Value, check_depth};

pub fn read(inventory: &mut Inventory, file: &Arc<SourceFile>, loader: &Loader) -> Result<()> {
    let root = DeTable::parse(file.text()).map_err(|error| {
        let place = error.span().unwrap_or_default();
        fault(format!("invalid TOML: {}", error.message()), &file.span(place.start, place.end))
    })?;
    for entry in entries(root.get_ref(), file, 0)? {
        loader.conceal(&entry.value);
        let (Some(name), Some(sections)) = (entry.key.as_str(), entry.value.as_map()) else {
            loader.warn(yaml::skipped(&entry, "a group must be a table"));
            continue;
        };
        let group = inventory.declare_group(name, &entry.key_span)?;
        for section in sections {
            match (section.key.as_str(), section.value.as_map()) {
                (Some("vars"), Some(_)) => inventory.set_group_vars(group, variables(&section.value)?)?,
                (Some("hosts"), Some(hosts)) => yaml::read_hosts(inventory, group, hosts)?,
                (Some(key @ ("vars" | "hosts")), None) => {
                    return Err(fault(
                        format!("'{key}' of the group '{name}' must be a table"),
                        &section.value.span,
                    ));
                }
                (Some("children"), _) => {
                    for (child, node) in saved::names(Some(&section.value))? {
                        inventory.add_child(name, child, &node.span)?;
                    }
                }
                _ => loader.warn(yaml::unknown_section(section)),
            }
        }
    }
    Ok(())
}

fn entries(table: &DeTable, file: &Arc<SourceFile>, depth: usize) -> Result<Vec<Entry>> {
    let entries = table.iter().map(|(key, value)| {
        let key_span = file.span(key.span().start, key.span().end);
        Ok(Entry { key: Value::from(&**key.get_ref()), key_span, value: node(value, file, depth + 1)? })
    });
    entries.collect()
}

fn node(value: &Spanned<DeValue>, file: &Arc<SourceFile>, depth: usize) -> Result<Arc<Node>> {
    let span = file.span(value.span().start, value.span().end);
    check_depth(depth).map_err(|error| error.at(&span))?;
    let scalar = match value.get_ref() {
        DeValue::String(text) => return Ok(Node::text(text, span)),
        DeValue::Table(table) => return Ok(Node::new(Kind::Map(entries(table, file, depth)?), span)),
        DeValue::Array(items) => {
            let items = items.iter().map(|item| node(item, file, depth + 1)).collect::<Result<_>>()?;
            return Ok(Node::new(Kind::List(items), span));
        }
        DeValue::Boolean(flag) => Some(Value::Bool(*flag)),
        DeValue::Integer(number) => i64::from_str_radix(number.as_str(), number.radix()).ok().map(Value::Int),
        DeValue::Float(number) => number.as_str().parse().ok().map(Value::Float),
        // YAML spells dates the same way, but has no time without one.
        DeValue::Datetime(moment) => {
            crate::data::yaml::from_str(&moment.to_string()).ok().filter(|it| matches!(it, Value::Time(_)))
        }
    };
    scalar
        .map(|value| Node::computed(value, &span))
        .ok_or_else(|| Error::unsupported("this TOML value").at(&span))
}
