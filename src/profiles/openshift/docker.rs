//! Docker's registries and options.

use std::sync::Arc;

use indexmap::IndexSet;

use super::cluster::Cluster;
use super::host::OpenShiftHost;
use crate::diagnostic::Code;
use crate::profiles::exemptions::{Listed, NoProxy};
use crate::profiles::present;
use crate::profiles::proxy::Proxies;
use crate::profiles::reader::{Parsed, Reader, entries, switch, text};
use crate::value::Value;

const REGISTRY_NETWORK: &str = "openshift_docker_hosted_registry_network";

/// Whether a node has cri-o and not Docker.
pub fn is_replaced(reader: &Reader, cluster: &Cluster) -> bool {
    uses_crio(reader, cluster, "openshift_use_crio_only")
}

/// Reads one of the switches that ask for cri-o.
pub fn uses_crio(reader: &Reader, cluster: &Cluster, variable: &'static str) -> bool {
    reader.switch(variable, false) && cluster.release.value.reads(reader, variable, 7)
}

pub fn is_used(reader: &Reader, cluster: &Cluster, host: &OpenShiftHost) -> bool {
    let (release, roles) = (cluster.release.value, &cluster.roles);
    let is_installed = roles.nodes.contains(&reader.host)
        || roles.masters.contains(&reader.host) && !release.since(8)
        || roles.all.contains(&reader.host) && host.is_containerized && !release.has_static_pods();
    is_installed && !is_replaced(reader, cluster)
}

/// From 3.6 to 3.9 Docker can be a system container, which has another unit and none of our files.
pub fn is_system_container(reader: &Reader, cluster: &Cluster) -> bool {
    let release = cluster.release.value;
    release.since(6)
        && !release.has_static_pods()
        && reader.switch("openshift_docker_use_system_container", false)
}

/// The installer's own default for some of these is `False`.
fn optional_text(value: &Value) -> Parsed<Option<Arc<str>>> {
    if matches!(value, Value::Bool(false)) { Ok(None) } else { text(value).map(Some) }
}

/// `openshift.docker`. A registry list that is empty is left out.
pub fn facts(reader: &Reader, cluster: &Cluster, host: &OpenShiftHost) -> Value {
    let release = cluster.release.value;
    let optional = |variable| reader.value(variable, optional_text).flatten();
    let list = |variable, extra: Option<&str>| {
        let listed = reader.value(variable, entries).unwrap_or_default();
        let all: IndexSet<_> = listed.into_iter().chain(extra.map(Arc::from)).collect();
        Value::from((!all.is_empty()).then(|| Value::list(all)))
    };
    // From 3.11 the registries are in registries.conf, which the built-in playbook does not write.
    let registries = |variable, extra| if release.since(11) { Value::None } else { list(variable, extra) };
    let product_registry = host.is_enterprise().then(|| product_registry(reader, cluster)).flatten();
    let log_driver = optional("openshift_docker_log_driver");
    let log_options = match list("openshift_docker_log_options", None) {
        Value::None if release.has_static_pods() && log_driver.as_deref() == Some("json-file") => {
            Value::list(["max-size=50m"])
        }
        listed => listed,
    };
    let default_options = match (release.since(5), release.since(8)) {
        (false, _) => Some("--log-driver=json-file --log-opt max-size=50m".into()),
        (true, false) => Some("--log-driver=journald".into()),
        (true, true) => None,
    };
    let network = (release.reads(reader, REGISTRY_NETWORK, 8).then(|| optional(REGISTRY_NETWORK)).flatten())
        .unwrap_or_else(|| cluster.networks.portal_net().into());
    present([
        (
            "additional_registries",
            registries("openshift_docker_additional_registries", product_registry.as_deref()),
        ),
        ("blocked_registries", registries("openshift_docker_blocked_registries", None)),
        ("insecure_registries", registries("openshift_docker_insecure_registries", None)),
        ("log_driver", log_driver.into()),
        ("log_options", log_options),
        ("options", optional("openshift_docker_options").or(default_options).into()),
        (
            "hosted_registry_insecure",
            reader.switch("openshift_docker_hosted_registry_insecure", !release.since(3)).into(),
        ),
        ("hosted_registry_network", network.into()),
    ])
}

/// The registry that the product's images come from, which a disconnected site replaces or empties.
fn product_registry(reader: &Reader, cluster: &Cluster) -> Option<Arc<str>> {
    const VARIABLE: &str = "openshift_docker_ent_reg";
    let release = cluster.release.value;
    let blocked = reader.value("openshift_docker_blocked_registries", entries).unwrap_or_default();
    let is_cut_off = blocked.iter().any(|it| &**it == "all") && !reader.passed("oreg_url").is_none();
    if release.has_static_pods() && is_cut_off {
        return None;
    }
    match release.reads(reader, VARIABLE, 7) && reader.is_defined(VARIABLE) {
        true => reader.value(VARIABLE, text),
        false => Some("registry.access.redhat.com".into()),
    }
}

/// Null unless the inventory gives Docker a proxy of its own, as it can from 3.8.
fn own_proxy(reader: &Reader, cluster: &Cluster, host: &OpenShiftHost) -> Value {
    const VARIABLES: [&str; 3] = ["docker_http_proxy", "docker_https_proxy", "docker_no_proxy"];
    let [has_http, has_https, has_list] =
        VARIABLES.map(|it| cluster.release.value.since(8) && reader.is_defined(it));
    if !(has_http || has_https || has_list) {
        return Value::None;
    }
    let own = Proxies::read(reader, VARIABLES[0], VARIABLES[1]);
    let proxies = Proxies {
        http: if has_http { own.http } else { host.proxies.http.clone() },
        https: if has_https { own.https } else { host.proxies.https.clone() },
    };
    let listed = Listed::read(reader, VARIABLES[2]).filter(|_| proxies.any());
    let list = NoProxy::new(listed.iter().flat_map(Listed::exemptions).collect(), str::to_owned);
    let list = (has_list || !proxies.any()).then(|| NoProxy::value_of(Some(&Arc::new(list))));
    let no_proxy = list.map(|list| [("no_proxy", list), ("registry_address", Value::None)]);
    let urls = [("http_proxy", Value::from(proxies.http)), ("https_proxy", proxies.https.into())];
    Value::dict(urls.into_iter().chain(no_proxy.into_iter().flatten()))
}

/// The value of `--confirm-def-push`, a flag of Red Hat's Docker that two spans of releases could set.
fn confirms_pushes(reader: &Reader, cluster: &Cluster) -> Option<bool> {
    let release = cluster.release.value;
    match (release.since(7), release.since(8), release.since(9)) {
        (false, ..) => reader.value("docker_disable_push_dockerhub", switch),
        (_, true, false) => reader.switch("openshift_docker_disable_push_dockerhub", false).then_some(true),
        _ => None,
    }
}

/// [`facts`], and what else the built-in playbook needs.
pub fn settings(reader: &Reader, cluster: &Cluster, host: &OpenShiftHost) -> Value {
    let release = cluster.release.value;
    let selinux = selinux(reader, cluster);
    if selinux.is_none() {
        reader.leave_out("Docker's OPTIONS (ansible_selinux)");
        if let Some(options) = reader.raw("openshift_docker_options").filter(|it| it.value.as_str().is_some())
        {
            let message = "is not written, since the same line depends on whether the host has SELinux";
            let help = "give gathered facts with `--facts`, or set `ansible_selinux: {status: enabled}`";
            reader.report(options.warning(Code::IgnoredSetting, message).help(help));
        }
    }
    let has_network_file = release.since(4);
    let mtu = host.sdn_mtu(reader).filter(|_| has_network_file);
    if has_network_file && mtu.is_none() {
        reader.leave_out("DOCKER_NETWORK_OPTIONS (openshift_node_sdn_mtu)");
    }
    let own = [
        ("selinux", Value::from(selinux)),
        ("mtu", mtu.into()),
        ("signature_verification", reader.switch("openshift_docker_signature_verification", false).into()),
        ("uses_firewalld", (release.since(5) && reader.switch("os_firewall_use_firewalld", false)).into()),
        ("role_options", release.since(8).then(|| reader.value("docker_options", text)).flatten().into()),
        ("confirms_pushes", confirms_pushes(reader, cluster).into()),
        ("proxy", own_proxy(reader, cluster, host)),
    ];
    let facts =
        facts(reader, cluster, host).as_dict().and_then(|facts| facts.entries().ok()).unwrap_or_default();
    Value::dict(Arc::unwrap_or_clone(facts).into_iter().chain(own.map(|(name, value)| (name.into(), value))))
}

/// Whether Docker is to use SELinux, if that is known.
fn selinux(reader: &Reader, cluster: &Cluster) -> Option<bool> {
    const VARIABLE: &str = "openshift_docker_selinux_enabled";
    if !reader.switch(VARIABLE, true) && cluster.release.value.reads(reader, VARIABLE, 5) {
        return Some(false);
    }
    reader.raw("ansible_selinux")?;
    Some(
        reader
            .field("ansible_selinux", "status")
            .is_some_and(|status| status.value.as_str() == Some("enabled")),
    )
}
