//! What the built-in playbook is told about an OpenShift host.

use super::cluster::{Cluster, REGISTRY};
use super::docker;
use super::host::{OpenShiftHost, debug_level, environment};
use super::no_proxy::List;
use crate::diagnostic::{Code, Diagnostic};
use crate::profiles::builder::PlaybookSettings;
use crate::profiles::controller_manager::{self, Plugin};
use crate::profiles::reader::{Reader, address, entries, switch, text, word};
use crate::profiles::{federation, settings};
use crate::value::Value;

const AWS_CA_BUNDLE: &str = "openshift_cloudprovider_aws_ca_bundle";
const SHORTEN: &str = "set `openshift_generate_no_proxy_hosts: false`, and cover the hosts with their domain \
                       in `openshift_no_proxy`, such as `.example.com`";

pub fn read(
    reader: &Reader,
    cluster: &Cluster,
    host: &OpenShiftHost,
    list: Option<&List>,
) -> PlaybookSettings {
    let (release, roles) = (cluster.release.value, &cluster.roles);
    let (is_node, is_master) = (roles.nodes.contains(&reader.host), roles.masters.contains(&reader.host));
    let has_docker = docker::is_used(reader, cluster, host);
    let has_crio = is_node && (docker::uses_crio(reader, cluster, "openshift_use_crio") || !has_docker);
    let is_system_container = has_docker && docker::is_system_container(reader, cluster);
    if is_system_container {
        reader.leave_out("the files of Docker as a system container (openshift_docker_use_system_container)");
    }
    let has_docker = has_docker && !is_system_container;

    let no_proxy = list.map(|list| list.whole.clone()).filter(|_| host.proxies.any());
    let runtimes_list = no_proxy.as_ref().filter(|list| (has_docker || has_crio) && !list.holds("*"));
    let registry =
        runtimes_list.and_then(|list| registry_address(reader, cluster).filter(|it| !list.holds(it)));
    if let Some(list) = no_proxy.as_ref().filter(|_| is_node || is_master) {
        list.check_length(reader, registry.as_deref(), SHORTEN);
    }
    let names_the_image = is_node || is_master && host.is_containerized && !release.has_static_pods();
    if names_the_image && host.image_tag.is_none() {
        reader.leave_out("IMAGE_VERSION (openshift_image_tag)");
    }

    let node_service = format!("{}-node", host.service_type);
    let mut entries = settings::common(reader, &host.proxies, is_node.then_some(&node_service), None);
    entries.extend([
        ("release", release.to_string().into()),
        ("service_type", host.service_type.clone().into()),
        ("config_base", host.config_base.into()),
        ("image_tag", host.image_tag.clone().into()),
        ("aws", host.aws_keys.clone()),
        ("has_aws_ca_bundle", (release.since(11) && reader.is_defined(AWS_CA_BUNDLE)).into()),
        ("registry_address", registry.into()),
        ("docker", has_docker.then(|| docker::settings(reader, cluster, host)).into()),
        ("crio", has_crio.into()),
        ("node", is_node.then(|| node(reader, cluster, host)).into()),
        ("master", is_master.then(|| master(reader, cluster)).into()),
        ("controller_manager", is_master.then(|| controller_manager(reader, cluster)).into()),
        ("federated_types", federation::read(reader, roles.first_master)),
    ]);
    PlaybookSettings::new(entries, no_proxy)
}

fn registry_address(reader: &Reader, cluster: &Cluster) -> Option<String> {
    let Some(registry) = reader.parsed(REGISTRY, address).or_else(|| cluster.registry.clone()) else {
        if !cluster.pushes_by_name {
            let message =
                format!("`{REGISTRY}` is not set, so pushes to the registry will go through the proxy");
            reader.report(
                Diagnostic::warning(Code::NoRegistryAddress, message)
                    .note("this cluster's Docker pushes to the registry's address, and ignores networks in NO_PROXY")
                    .help("set it to the cluster IP that `oc get service docker-registry` shows"),
            );
        }
        return None;
    };
    if !cluster.networks.services.iter().any(|network| network.value.contains(&registry.value)) {
        let message =
            format!("({}) is outside portal_net, {}", registry.value, cluster.networks.portal_net());
        reader.report(registry.warning(Code::RegistryAddress, message));
    }
    Some(registry.value.to_string())
}

fn node(reader: &Reader, cluster: &Cluster, host: &OpenShiftHost) -> Value {
    let bootstraps = cluster.release.value.has_static_pods();
    let group_name = reader.value("openshift_node_group_name", word).filter(|_| bootstraps);
    if bootstraps && group_name.is_none() {
        reader.leave_out("BOOTSTRAP_CONFIG_NAME (openshift_node_group_name)");
    }
    let packages = reader.value("openshift_node_image_prep_packages", entries).unwrap_or_default();
    let release = cluster.release.value;
    let start_options = reader.value("openshift_node_start_options", text).filter(|_| release.since(9));
    // Kuryr does the work of these parts of the node.
    let has_kuryr = release.since(7) && !bootstraps && reader.switch("openshift_use_kuryr", false);
    let disabled = has_kuryr.then_some(if release.since(8) { "proxy" } else { "dns,proxy,plugins" });
    let config_dir = bootstraps.then(|| reader.value("openshift_node_config_dir", text)).flatten();
    let uses_instance_profile =
        release.since(8) && reader.switch("openshift_node_use_instance_profiles", false);
    let env_vars = reader.value("openshift_node_env_vars", environment);
    Value::dict([
        ("debug_level", Value::from(debug_level(reader, "openshift_node_debug_level"))),
        ("start_options", start_options.unwrap_or_default().into()),
        ("disabled_components", disabled.into()),
        ("config_dir", config_dir.unwrap_or_else(|| format!("{}/node", host.config_base).into()).into()),
        ("uses_instance_profile", uses_instance_profile.into()),
        ("env_vars", env_vars.unwrap_or_else(|| crate::value::Map::default().into())),
        ("group_name", group_name.into()),
        ("has_cloud_init", packages.iter().any(|package| &**package == "cloud-init").into()),
        ("pinned_address", pinned_address(reader, cluster, host).into()),
    ])
}

fn pinned_address(reader: &Reader, cluster: &Cluster, host: &OpenShiftHost) -> Option<String> {
    let pin = reader.parsed("openshift_set_node_ip", switch).filter(|pin| pin.value)?;
    let Some(address) = &host.address else {
        let help = "set `openshift_ip`, or give gathered facts with `--facts`";
        reader.report(pin.error(Code::NoAddress, "pins a node whose address is not known").help(help));
        return None;
    };
    if cluster.release.value.has_static_pods() {
        let message =
            "writes `nodeIP` to node-config.yaml, which the node group's ConfigMap overwrites from 3.10 on";
        let help = "give each pinned node a node group of its own, whose `edits` carry `nodeIP` too";
        reader.report(pin.warning(Code::PinnedAddress, message).help(help));
    }
    if host.cloud.is_some() && ["ansible_host", "ansible_ssh_host"].contains(&address.variable) {
        let message = "is pinned as the node's address; the kubelet refuses it if it is a floating one";
        reader.report(
            address.warning(Code::PinnedAddress, message).help("set `openshift_ip` to the fixed address"),
        );
    }
    Some(address.value.to_string())
}

fn master(reader: &Reader, cluster: &Cluster) -> Value {
    let is_ha = reader.switch("openshift_master_ha", cluster.roles.masters.len() > 1);
    let method = reader.value("openshift_master_cluster_method", word);
    let is_always_split = cluster.release.value.since(7);
    if is_ha && method.is_none() && !is_always_split {
        reader.leave_out("the master-api and master-controllers files (openshift_master_cluster_method)");
    }
    Value::dict([
        ("pushes_by_name", cluster.pushes_by_name),
        ("runs_as_one_service", !is_ha && !is_always_split),
        ("runs_as_two_services", is_always_split || is_ha && method.as_deref() == Some("native")),
    ])
}

fn controller_manager(reader: &Reader, cluster: &Cluster) -> Value {
    controller_manager::read(reader, &cluster.networks, "osm_controller_args", || {
        let uses_flannel = reader.switch("openshift_use_flannel", false);
        Plugin {
            name: if uses_flannel { "flannel" } else { "OpenShift's SDN" }.into(),
            uses_node_cidrs: uses_flannel,
            uses_cloud_routes: false,
            node_masks: Vec::new(),
        }
    })
}
