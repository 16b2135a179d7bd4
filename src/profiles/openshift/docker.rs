//! Docker's registries and options.

use std::sync::Arc;

use indexmap::IndexSet;

use super::cluster::Cluster;
use super::host::OpenShiftHost;
use crate::diagnostic::Code;
use crate::profiles::present;
use crate::profiles::reader::{Parsed, Reader, entries, switch, text};
use crate::value::Value;

/// Whether a node has cri-o and not Docker.
pub fn is_replaced(reader: &Reader, cluster: &Cluster) -> bool {
    uses_crio(reader, cluster, "openshift_use_crio_only")
}

/// Reads one of the switches that ask for cri-o, which came in 3.6.
pub fn uses_crio(reader: &Reader, cluster: &Cluster, variable: &'static str) -> bool {
    let Some(asked) = reader.parsed(variable, switch).filter(|asked| asked.value) else { return false };
    if !cluster.release.value.since(6) {
        reader.report(asked.warning(Code::IgnoredSetting, "is not read before 3.6, which brought cri-o"));
    }
    cluster.release.value.since(6)
}

pub fn is_used(reader: &Reader, cluster: &Cluster, host: &OpenShiftHost) -> bool {
    let runs_in_containers = host.is_containerized
        && !cluster.release.value.has_static_pods()
        && cluster.roles.all.contains(&reader.host);
    (cluster.roles.nodes.contains(&reader.host) || runs_in_containers) && !is_replaced(reader, cluster)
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
    // From 3.10 the registries are in registries.conf, which the built-in playbook does not write.
    let registries =
        |variable, extra| if release.has_static_pods() { Value::None } else { list(variable, extra) };
    let red_hat = host.is_enterprise().then_some("registry.access.redhat.com");
    let log_driver = optional("openshift_docker_log_driver");
    let log_options = match list("openshift_docker_log_options", None) {
        Value::None if release.has_static_pods() && log_driver.as_deref() == Some("json-file") => {
            Value::list(["max-size=50m"])
        }
        listed => listed,
    };
    let default_options = (!release.since(5)).then(|| "--log-driver=json-file --log-opt max-size=50m".into());
    let network = optional("openshift_docker_hosted_registry_network")
        .unwrap_or_else(|| cluster.networks.portal_net().into());
    present([
        ("additional_registries", registries("openshift_docker_additional_registries", red_hat)),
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

/// [`facts`], and what else the built-in playbook needs.
pub fn settings(reader: &Reader, cluster: &Cluster, host: &OpenShiftHost) -> Value {
    let selinux = selinux(reader);
    if selinux.is_none() {
        reader.leave_out("Docker's OPTIONS (ansible_selinux)");
        if let Some(options) = reader.raw("openshift_docker_options").filter(|it| it.value.as_str().is_some())
        {
            let message = "is not written, since the same line depends on whether the host has SELinux";
            let help = "give gathered facts with `--facts`, or set `ansible_selinux: {status: enabled}`";
            reader.report(options.warning(Code::IgnoredSetting, message).help(help));
        }
    }
    let has_network_file = cluster.release.value.since(4) && cluster.roles.nodes.contains(&reader.host);
    let mtu = host.sdn_mtu(reader).filter(|_| has_network_file);
    if has_network_file && mtu.is_none() {
        reader.leave_out("DOCKER_NETWORK_OPTIONS (openshift_node_sdn_mtu)");
    }
    let own = [
        ("selinux", Value::from(selinux)),
        ("mtu", mtu.into()),
        ("signature_verification", reader.switch("openshift_docker_signature_verification", false).into()),
        ("uses_firewalld", reader.switch("os_firewall_use_firewalld", false).into()),
    ];
    let facts =
        facts(reader, cluster, host).as_dict().and_then(|facts| facts.entries().ok()).unwrap_or_default();
    Value::dict(Arc::unwrap_or_clone(facts).into_iter().chain(own.map(|(name, value)| (name.into(), value))))
}

/// Whether Docker is to use SELinux, if that is known.
fn selinux(reader: &Reader) -> Option<bool> {
    if !reader.switch("openshift_docker_selinux_enabled", true) {
        return Some(false);
    }
    reader.raw("ansible_selinux")?;
    Some(
        reader
            .field("ansible_selinux", "status")
            .is_some_and(|status| status.value.as_str() == Some("enabled")),
    )
}
