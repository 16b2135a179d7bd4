//! The controller manager's settings: what follows from the cluster, and the user's own flags.

use std::sync::Arc;

use super::network::Networks;
use super::reader::{Parsed, Reader, mapping, switch, text};
use crate::diagnostic::Code;
use crate::value::Value;

/// A network plugin, and whether it reads the range that the controller manager gives each node.
pub struct Plugin {
    pub name: Arc<str>,
    pub uses_node_cidrs: bool,
    /// Whether pods reach each other by routes that the controller manager sets in the cloud.
    pub uses_cloud_routes: bool,
    /// The flag and prefix length of a node's range in each pod network.
    pub node_masks: Vec<(&'static str, u32)>,
}

const ALLOCATE: &str = "allocate-node-cidrs";
const ROUTES: &str = "configure-cloud-routes";

/// Null unless `noderender_controller_manager` is on. `variable` holds the user's flags.
pub fn read(
    reader: &Reader,
    networks: &Networks,
    variable: &'static str,
    plugin: impl FnOnce() -> Plugin,
) -> Value {
    if !reader.switch("noderender_controller_manager", false) {
        return Value::None;
    }
    let plugin = plugin();
    let extra = reader.parsed(variable, flags);
    if let Some(extra) = &extra {
        let last =
            |name| extra.value.iter().find(|(flag, _)| &**flag == name).and_then(|(_, values)| values.last());
        let question = |name, expected: &str, why: &str| {
            if let Some(value) = last(name).filter(|value| ***value != *expected) {
                let message = format!("sets `{name}` to {value}, but {why}");
                reader.report(
                    extra.warning(Code::ControllerFlag, message).note("the value is written as you gave it"),
                );
            }
        };
        if plugin.uses_node_cidrs {
            question(
                ALLOCATE,
                "true",
                &format!("{} needs each node's range from the controller manager", plugin.name),
            );
            if plugin.uses_cloud_routes {
                question(ROUTES, "true", &format!("the {} plugin needs the cloud's routes", plugin.name));
            }
        } else {
            question(ALLOCATE, "false", &format!("{} allocates its own ranges", plugin.name));
            question(ROUTES, "false", &format!("{} does not route by the nodes' ranges", plugin.name));
        }
        for (name, network) in
            [("cluster-cidr", networks.cidr()), ("service-cluster-ip-range", networks.portal_net())]
        {
            question(name, &network, &format!("the cluster uses {network}"));
        }
    }
    let extra = extra.map(|extra| extra.value).unwrap_or_default();
    // The controller manager refuses this older flag beside those for each family.
    let has_own_mask = extra.iter().any(|(name, _)| &**name == "node-cidr-mask-size");
    let masks = plugin.node_masks.iter().filter(|_| plugin.uses_node_cidrs && !has_own_mask);
    Value::dict([
        ("allocate_node_cidrs", Value::from(plugin.uses_node_cidrs)),
        ("configure_cloud_routes", plugin.uses_cloud_routes.into()),
        ("mask_args", Value::dict(masks.map(|(flag, length)| (*flag, Value::list([length.to_string()]))))),
        ("cluster_cidr", networks.cidr().into()),
        ("portal_net", networks.portal_net().into()),
        ("extra_args", Value::dict(extra.into_iter().map(|(name, values)| (name, Value::list(values))))),
    ])
}

type Flag = (Arc<str>, Vec<Arc<str>>);

/// Each name with one value or a list. One without a value is dropped.
fn flags(value: &Value) -> Parsed<Vec<Flag>> {
    let mut flags = Vec::new();
    for (written, values) in mapping(value)? {
        let name = written.trim_start_matches('-');
        if name.is_empty() || !name.chars().all(|each| each.is_ascii_alphanumeric() || "-_.".contains(each)) {
            return Err(format!("holds {written:?}, which is not the name of a flag"));
        }
        // Kubernetes reads `_` in a flag's name as `-`.
        let name: Arc<str> = name.replace('_', "-").into();
        let values = values.as_sequence().unwrap_or_else(|| Arc::new(vec![values]));
        let values = values.iter().filter(|value| !value.is_none()).map(|value| flag_value(&name, value));
        let values = values
            .collect::<Parsed<Vec<_>>>()
            .map_err(|fault| format!("has a value of `{name}` that {fault}"))?;
        if !values.is_empty() {
            flags.push((name, values));
        }
    }
    Ok(flags)
}

fn flag_value(name: &str, value: &Value) -> Parsed<Arc<str>> {
    let text = text(value)?;
    if [ALLOCATE, ROUTES].contains(&name) || ["true", "false"].contains(&text.to_lowercase().as_str()) {
        return Ok(switch(value)?.to_string().into());
    }
    match text.chars().find(|&each| each.is_whitespace() || "\"'\\".contains(each)) {
        Some(found) => {
            Err(format!("holds {found:?}, which would not survive the unit splitting its arguments"))
        }
        None => Ok(text),
    }
}
