//! Filters that know about hosts and services.

use super::{dig, field, map_items};
use crate::data::yaml;
use crate::jinja::library::options::{is_yes, list};
use crate::jinja::library::registry::Table;
use crate::jinja::library::{Args, Context, Slot};
use crate::value::{Error, Map, Result, Value};

pub const FILTERS: Table = &[
    ("get_dns_ip", dns_address),
    ("get_router_replicas", router_replicas),
    ("min_cpu", min_cpu),
    ("oo_etcd_host_urls", etcd_urls),
    ("oo_haproxy_backend_masters", |_, input, args| servers(input, &args.require(["port"])?[0])),
    ("oo_loadbalancer_backends", |_, input, args| balanced(input, args, backend)),
    ("oo_loadbalancer_frontends", |_, input, args| balanced(input, args, frontend)),
    ("oo_nodes_with_label", nodes_with_label),
    ("oo_openshift_env", installer_variables),
];

fn dns_address(_: &dyn Context, input: &Value, args: Args) -> Result<Value> {
    let [host] = args.require(["hostvars"])?;
    if !input.is_none() {
        return Ok(input.clone());
    }
    if field(&host, "openshift.common.use_dnsmasq")?.truthy()? {
        return field(&host, "ansible_default_ipv4.address");
    }
    let is_recent = field(&host, "openshift.common.version_gte_3_1_or_1_1")?.truthy()?;
    match dig(&host, ["openshift_master_cluster_vip"])? {
        None if !is_recent => dig(&host, ["openshift_node_first_master_ip"]).map(Value::from),
        address => Ok(address.into()),
    }
}

/// The number given, else one router for each node that the query found.
fn router_replicas(_: &dyn Context, input: &Value, args: Args) -> Result<Value> {
    let [query] = args.bind(["router_nodes"])?;
    if !input.is_none() {
        return Ok(input.clone());
    }
    let results = query.filter(|it| it.as_dict().is_some()).map(|it| dig(&it, ["module_results", "results"]));
    let nodes = match Value::from(results.transpose()?.flatten()).defined()? {
        Value::List(results) => results.get(0).map(|first| dig(&first, ["items"])).transpose()?.flatten(),
        _ => None,
    };
    Ok(nodes.map_or(Ok(0), |nodes| nodes.length())?.max(1).into())
}

fn min_cpu(_: &dyn Context, input: &Value, args: Args) -> Result<Value> {
    let [other] = args.require(["right"])?;
    let millicores = |amount: &Value| {
        let text = amount.expect_str()?;
        let (digits, scale) = text.strip_suffix(['m', 'M']).map_or((text, 1000.0), |digits| (digits, 1.0));
        let number =
            digits.parse::<f64>().ok().filter(|_| digits.bytes().all(|it| it.is_ascii_digit() || it == b'.'));
        number
            .map(|number| number * scale)
            .ok_or_else(|| Error::new(format!("'{text}' is not an amount of CPU")))
    };
    Ok(if other.truthy()? && millicores(&other)? < millicores(input)? { other } else { input.clone() })
}

fn etcd_urls(_: &dyn Context, input: &Value, args: Args) -> Result<Value> {
    let [uses_tls, port] = args.bind(["use_ssl", "port"])?;
    let scheme = if uses_tls.flag_or(true)? { "https" } else { "http" };
    let port = port.unwrap_or(2379.into()).expose_text()?;
    map_items(
        &input.iterate()?.into(),
        |host| Ok(format!("{scheme}://{}:{port}", host.expose_text()?).into()),
    )
}

fn servers(hosts: &Value, port: &Value) -> Result<Value> {
    let server = |(index, host): (usize, &Value)| {
        let address =
            format!("{}:{}", field(host, "openshift.common.ip")?.expose_text()?, port.expose_text()?);
        Ok(Value::dict([("name", format!("master{index}")), ("address", address), ("opts", "check".into())]))
    };
    hosts.iterate()?.iter().enumerate().map(server).collect::<Result<Vec<_>>>().map(Value::from)
}

/// A section of haproxy's configuration for the API, and one for Nuage's monitor if that is used.
fn balanced(
    api_port: &Value,
    args: Args,
    section: fn(&str, &Value, &Value) -> Result<Value>,
) -> Result<Value> {
    let [hosts, uses_nuage, nuage_port] = args.bind(["servers_hostvars", "use_nuage", "nuage_rest_port"])?;
    let hosts = hosts.required("servers_hostvars")?;
    let mut sections = vec![section("atomic-openshift-api", api_port, hosts)?];
    if let Some(port) = nuage_port.given().filter(|_| uses_nuage.as_ref().is_some_and(is_yes)) {
        sections.push(section("nuage-monitor", port, hosts)?);
    }
    Ok(sections.into())
}

fn frontend(name: &str, port: &Value, _: &Value) -> Result<Value> {
    Ok(Value::dict([
        ("name", name.into()),
        ("mode", "tcp".into()),
        ("options", Value::list(["tcplog"])),
        ("binds", Value::list([format!("*:{}", port.expose_text()?)])),
        ("default_backend", name.into()),
    ]))
}

fn backend(name: &str, port: &Value, hosts: &Value) -> Result<Value> {
    let settings = [("name", name), ("mode", "tcp"), ("option", "tcplog"), ("balance", "source")];
    Ok(Value::dict(
        settings
            .map(|(key, text)| (key, text.into()))
            .into_iter()
            .chain([("servers", servers(hosts, port)?)]),
    ))
}

fn nodes_with_label(_: &dyn Context, input: &Value, args: Args) -> Result<Value> {
    const PLACES: [&str; 3] = ["openshift_node_labels", "cli_openshift_node_labels", "openshift.node.labels"];
    let [label, wanted] = args.bind(["label", "value"])?;
    let (label, mut kept) = (label.required("label")?.expect_str()?, Vec::new());
    for node in list(input)?.iter() {
        let labels =
            match PLACES.iter().find_map(|place| dig(node, place.split('.')).transpose()).transpose()? {
                Some(Value::Str(text)) => yaml::from_str(text.expose())?,
                Some(labels) => labels,
                None => continue,
            };
        let found = labels.expect_dict()?.get_str(label);
        if found.map_or(Ok(false), |found| wanted.given().map_or(Ok(true), |wanted| found.equals(wanted)))? {
            kept.push(node.clone());
        }
    }
    Ok(kept.into())
}

/// A host's `openshift_*` variables, two of them also under their newer names.
fn installer_variables(_: &dyn Context, input: &Value, args: Args) -> Result<Value> {
    args.none()?;
    let host = input.expect_dict()?;
    let names = host.keys()?;
    let names = names.iter().filter(|name| name.as_str().is_some_and(|name| name.starts_with("openshift_")));
    let mut variables: Map = names.map(|name| (name.clone(), host.get(name).into())).collect();
    for service in ["router", "registry"] {
        if let Some(selector) = variables.get(&*format!("openshift_{service}_selector")).cloned() {
            variables.entry(format!("openshift_hosted_{service}_selector").into()).or_insert(selector);
        }
    }
    Ok(variables.into())
}
