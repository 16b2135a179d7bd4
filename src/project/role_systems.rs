//! Gives hosts their own systems: those that a role's `meta` names, or those of `assume-for`.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use indexmap::IndexSet;

use crate::data::node::{Entry, Kind, Node};
use crate::diagnostic::source::{SourceFile, Span};
use crate::inventory::Inventory;
use crate::playbook::own_content::{description, yaml_file};
use crate::profiles::assumed::{NOTHING, VARIABLE};
use crate::project::system_names::NamedSystem;
use crate::value::Result;

/// The host that stands for the systems without a preset.
const OTHER: &str = "other-system";

/// The presets of the platforms in a role's `meta`.
pub fn of_role(role: &Path) -> Vec<&'static str> {
    let presets: IndexSet<_> = platforms(role).iter().filter_map(NamedSystem::preset).collect();
    presets.into_iter().collect()
}

pub fn platforms(role: &Path) -> Vec<NamedSystem> {
    let meta = yaml_file(&role.join("meta"), "main").and_then(|file| description(&file));
    let platforms = meta.as_ref().and_then(|it| it.get("galaxy_info")?.get("platforms")?.as_list());
    let mut systems = Vec::new();
    for platform in platforms.unwrap_or_default() {
        let name = platform.get("name").and_then(|it| it.as_str()).unwrap_or_default();
        let versions = platform.get("versions").and_then(|it| it.as_list()).unwrap_or_default();
        let versions = versions.iter().map(|it| it.span.text().trim_matches(['"', '\'']));
        let versions = versions.chain(platform.get("versions").is_none().then_some(""));
        systems.extend(versions.filter_map(|version| NamedSystem::find_in(&format!("{name} {version}"))));
    }
    systems
}

/// Of the patterns that match a host, the one with the fewest hosts wins.
pub fn assign<'a>(
    presets: impl Iterator<Item = (&'a String, &'a PathBuf)>,
    inventory: &mut Inventory,
) -> Result<()> {
    let mut chosen =
        presets.map(|(hosts, preset)| Ok((inventory.select(hosts)?, preset))).collect::<Result<Vec<_>>>()?;
    chosen.sort_by_key(|(hosts, _)| std::cmp::Reverse(hosts.len()));
    for (hosts, preset) in chosen {
        let preset = preset.to_string_lossy();
        let node = Node::computed(&*preset, &SourceFile::new("<assume-for>", &*preset).whole());
        hosts.into_iter().for_each(|host| inventory.set_host_var(host, VARIABLE.into(), node.clone()));
    }
    Ok(())
}

/// The YAML inventory of a role that has no playbook. Each host has the name of its preset.
pub fn inventory(role: &Path, span: &Span) -> Arc<Node> {
    let presets = of_role(role);
    let has_preset = |system: &NamedSystem| {
        platforms(role).iter().any(|it| it.distribution == system.distribution && it.preset().is_some())
    };
    let other = (presets.is_empty() || !platforms(role).iter().all(has_preset)).then_some((OTHER, NOTHING));
    let hosts = presets.into_iter().map(|preset| (preset, preset)).chain(other);
    let host = |(name, preset)| (name, mapping([(VARIABLE, Node::computed(preset, span))], span));
    mapping([("all", mapping([("hosts", mapping(hosts.map(host), span))], span))], span)
}

/// A part of an inventory that we put together. `span` is what it was made from.
pub fn mapping<'a>(entries: impl IntoIterator<Item = (&'a str, Arc<Node>)>, span: &Span) -> Arc<Node> {
    let entry = |(key, value): (&str, _)| Entry { key: key.into(), key_span: span.clone(), value };
    Node::new(Kind::Map(entries.into_iter().map(entry).collect()), span.clone())
}
