//! The `openshift` variable, and the others that the installer sets before its roles run.

use std::sync::Arc;

use super::cluster::Cluster;
use super::docker;
use super::host::{OpenShiftHost, debug_level, environment};
use super::no_proxy::List;
use crate::profiles::builder::{PerHost, ProfileFactsBuilder};
use crate::profiles::present;
use crate::profiles::reader::{Reader, number, text, word};
use crate::value::Value;

pub fn common(reader: &Reader, cluster: &Cluster, host: &OpenShiftHost, no_proxy: Option<&List>) -> Value {
    let release = cluster.release.value;
    let name = host.name.value.clone();
    let address = host.installers_address.as_ref().map(|address| Arc::from(address.value.to_string()));
    let plugin = reader.value("os_sdn_network_plugin_name", text);
    let data_dir = host.config_base.replace("/etc", "/var/lib");
    let tool = |name: &str| {
        Value::from(if host.is_containerized { format!("/usr/local/bin/{name}") } else { name.into() })
    };
    let facts = [
        ("hostname", name.clone().into()),
        (
            "public_hostname",
            reader
                .value("openshift_public_hostname", text)
                .or(host.gathered_name.clone())
                .unwrap_or(name)
                .into(),
        ),
        ("ip", address.clone().into()),
        ("public_ip", reader.value("openshift_public_ip", text).or(address).into()),
        ("deployment_type", host.deployment_type.clone().into()),
        ("service_type", host.service_type.clone().into()),
        ("config_base", host.config_base.into()),
        ("data_dir", reader.value("openshift_data_dir", text).unwrap_or(data_dir.into()).into()),
        ("debug_level", debug_level(reader, "openshift_debug_level").into()),
        ("is_containerized", host.is_containerized.into()),
        ("is_atomic", false.into()),
        ("dns_domain", "cluster.local".into()),
        ("portal_net", cluster.networks.portal_net().into()),
        ("kube_svc_ip", cluster.networks.service_address().map(|address| address.to_string()).into()),
        ("use_openshift_sdn", reader.switch("openshift_use_openshift_sdn", true).into()),
        ("use_flannel", reader.switch("openshift_use_flannel", false).into()),
        ("use_nuage", reader.switch("openshift_use_nuage", false).into()),
        ("sdn_network_plugin_name", plugin.unwrap_or("redhat/openshift-ovs-subnet".into()).into()),
        ("http_proxy", host.proxies.http.clone().into()),
        ("https_proxy", host.proxies.https.clone().into()),
        ("no_proxy", no_proxy.map(|list| list.fact.clone()).into()),
        ("generate_no_proxy_hosts", host.generates_no_proxy.into()),
        ("short_version", release.to_string().into()),
        ("client_binary", tool("oc")),
        ("admin_binary", tool("oadm")),
    ];
    let versions = VERSION_TESTS.iter().filter(|_| !release.since(9));
    present(facts.into_iter().chain(versions.map(|&(name, minor)| (name, release.since(minor).into()))))
}

/// How the older installers' templates ask for the release.
const VERSION_TESTS: [(&str, u8); 9] = [
    ("version_gte_3_1_or_1_1", 1),
    ("version_gte_3_1_1_or_1_1_1", 1),
    ("version_gte_3_2_or_1_2", 2),
    ("version_gte_3_3_or_1_3", 3),
    ("version_gte_3_4_or_1_4", 4),
    ("version_gte_3_5_or_1_5", 5),
    ("version_gte_3_6", 6),
    ("version_gte_3_7", 7),
    ("version_gte_3_8", 8),
];

pub fn all(reader: &Reader, cluster: &Cluster, host: &OpenShiftHost, common: &Value) -> Value {
    let roles = &cluster.roles;
    let cloud = |kind: Arc<str>| present([("kind", kind.into()), ("aws", host.aws_keys.clone())]);
    let balancer = || present([("limit_nofile", limit_nofile(reader).into())]);
    let has_docker_facts = !cluster.release.value.since(8) && docker::is_used(reader, cluster, host);
    // From 3.8 the first play gives every host the facts of a node.
    let with_node_facts = if cluster.release.value.since(8) { &roles.all } else { &roles.nodes };
    present([
        ("common", common.clone()),
        ("node", with_node_facts.contains(&reader.host).then(|| node(reader, cluster, host)).into()),
        ("master", roles.masters.contains(&reader.host).then(|| master(reader, cluster, host)).into()),
        ("docker", has_docker_facts.then(|| docker::facts(reader, cluster, host)).into()),
        ("loadbalancer", roles.balancers.contains(&reader.host).then(balancer).into()),
        ("cloudprovider", host.cloud.clone().map(cloud).into()),
    ])
}

fn limit_nofile(reader: &Reader) -> Arc<str> {
    reader.value("openshift_loadbalancer_limit_nofile", word).unwrap_or("100000".into())
}

/// The image of a containerized service. `names` are Origin's and the product's.
fn image(reader: &Reader, host: &OpenShiftHost, variable: &'static str, names: [&str; 2]) -> Value {
    let default = if host.is_enterprise() {
        format!("openshift3/{}", names[1])
    } else {
        format!("openshift/{}", names[0])
    };
    reader.value(variable, text).unwrap_or(default.into()).into()
}

fn node(reader: &Reader, cluster: &Cluster, host: &OpenShiftHost) -> Value {
    let kernels_name =
        cluster.release.value.has_static_pods().then(|| reader.value("ansible_nodename", word));
    present([
        ("nodename", kernels_name.flatten().as_ref().unwrap_or(&host.name.value).to_lowercase().into()),
        ("debug_level", debug_level(reader, "openshift_node_debug_level").into()),
        ("env_vars", reader.value("openshift_node_env_vars", environment).into()),
        ("sdn_mtu", host.sdn_mtu(reader).into()),
        ("set_node_ip", reader.switch("openshift_set_node_ip", false).into()),
        ("node_image", image(reader, host, "osn_image", ["node", "node"])),
        ("ovs_image", image(reader, host, "osn_ovs_image", ["openvswitch", "openvswitch"])),
    ])
}

pub fn url(uses_ssl: bool, name: &str, port: u32) -> String {
    match (uses_ssl, port) {
        (true, 443) => format!("https://{name}"),
        (false, 80) => format!("http://{name}"),
        _ => format!("http{}://{name}:{port}", if uses_ssl { "s" } else { "" }),
    }
}

fn master(reader: &Reader, cluster: &Cluster, host: &OpenShiftHost) -> Value {
    let release = cluster.release.value;
    let uses_ssl = reader.switch("openshift_master_api_use_ssl", true);
    let api_port = reader.value("openshift_master_api_port", number).unwrap_or(8443);
    let url = |name: &str| url(uses_ssl, name, api_port);
    let cluster_hostname = host.cluster_hostname.as_ref().map(|name| name.value.clone());
    let api_name = cluster_hostname.as_ref().unwrap_or(&host.name.value);
    let api_url = reader.value("openshift_master_api_url", text).unwrap_or_else(|| url(api_name).into());
    let controllers_port = reader.value("openshift_master_controllers_port", number).unwrap_or(8444);
    let subnet_length = reader.value("osm_host_subnet_length", number).unwrap_or(release.cluster_network().1);
    present([
        ("debug_level", debug_level(reader, "openshift_master_debug_level").into()),
        ("ha", reader.switch("openshift_master_ha", cluster.roles.masters.len() > 1).into()),
        ("cluster_method", reader.value("openshift_master_cluster_method", word).into()),
        ("cluster_hostname", cluster_hostname.into()),
        ("bind_addr", reader.value("openshift_master_bind_addr", word).unwrap_or("0.0.0.0".into()).into()),
        ("api_use_ssl", uses_ssl.into()),
        ("api_port", api_port.to_string().into()),
        ("controllers_port", controllers_port.to_string().into()),
        ("api_url", api_url.into()),
        ("loopback_api_url", url(&host.name.value).into()),
        ("portal_net", cluster.networks.portal_net().into()),
        ("sdn_cluster_network_cidr", cluster.networks.cidr().into()),
        ("sdn_host_subnet_length", subnet_length.into()),
        ("api_env_vars", reader.value("openshift_master_api_env_vars", environment).into()),
        ("controllers_env_vars", reader.value("openshift_master_controllers_env_vars", environment).into()),
        ("master_image", image(reader, host, "osm_image", ["origin", "ose"])),
    ])
}

/// For a user's playbook: the plain variables that the installer's first plays define.
pub fn set_variables(builder: &mut ProfileFactsBuilder, cluster: &Cluster, hosts: &PerHost<OpenShiftHost>) {
    let release = cluster.release.value;
    for name in ["deployment_type", "openshift_deployment_type"] {
        builder.set_default(name, |host| Some(hosts[&host].deployment_type.clone().into()));
    }
    if release.since(8) {
        builder.set_default("openshift_service_type", |host| Some(hosts[&host].service_type.clone().into()));
        builder.set_default("openshift_is_containerized", |host| Some(hosts[&host].is_containerized.into()));
        for name in ["openshift_is_atomic", "openshift_use_crio", "openshift_use_crio_only"] {
            builder.set_default(name, |_| Some(false.into()));
        }
    }
    if release.has_static_pods() {
        builder.set_default("openshift_portal_net", |_| Some(cluster.networks.portal_net().into()));
        builder.set_default("openshift_cluster_network_cidr", |_| Some(cluster.networks.cidr().into()));
    }
    // From 3.10 the installer names images after the release. Before, it asks the host.
    let written = builder.read(cluster.roles.first_master, |reader| reader.value("openshift_release", text));
    let from_release = format!("v{}", written.unwrap_or(release.to_string().into()).trim_start_matches('v'));
    builder.set_default("openshift_image_tag", |host| match &hosts[&host].image_tag {
        Some(tag) => Some(tag.clone().into()),
        None => release.has_static_pods().then(|| from_release.as_str().into()),
    });
}
