//! The built-in playbook's settings that mean the same for either installer.

use std::sync::Arc;

use indexmap::IndexSet;

use super::proxy::Proxies;
use super::reader::{Parsed, Reader, entries};
use crate::value::Value;

/// The proxy, and the units that get drop-ins. `node_service` is `None` on a host that is no node.
/// `runtime` is a service that gets the proxy drop-in without being listed.
pub fn common(
    reader: &Reader,
    proxies: &Proxies,
    node_service: Option<&str>,
    runtime: Option<Arc<str>>,
) -> Vec<(&'static str, Value)> {
    let units = |variable| node_service.and_then(|_| reader.value(variable, services));
    let after_network = units("noderender_after_network")
        .unwrap_or_else(|| node_service.map(Arc::from).into_iter().collect());
    let proxy_units: IndexSet<_> =
        runtime.into_iter().chain(units("noderender_proxy_units").unwrap_or_default()).collect();
    vec![
        ("http_proxy", proxies.http.clone().into()),
        ("https_proxy", proxies.https.clone().into()),
        ("proxy_lowercase", reader.switch("noderender_proxy_lowercase", false).into()),
        ("proxy_units", Value::list(proxy_units)),
        ("after_network", Value::list(after_network)),
    ]
}

/// Names of services, each once and without `.service`.
fn services(value: &Value) -> Parsed<IndexSet<Arc<str>>> {
    const OTHER_TYPES: [&str; 6] = [".socket", ".target", ".timer", ".mount", ".path", ".slice"];
    let service = |unit: &Arc<str>| {
        let name = unit.strip_suffix(".service").unwrap_or(unit);
        let is_name = name.starts_with(|first: char| first.is_ascii_alphanumeric() || first == '_')
            && name.chars().all(|each| each.is_ascii_alphanumeric() || ":-_.@\\".contains(each));
        match is_name && !OTHER_TYPES.iter().any(|suffix| unit.ends_with(suffix)) {
            true => Ok(name.into()),
            false => Err(format!("lists {unit:?}, which is not the name of a service")),
        }
    };
    entries(value)?.iter().map(service).collect()
}
