//! The facts of kubespray.

mod cluster;
mod no_proxy;

use std::net::IpAddr;
use std::sync::Arc;

use indexmap::IndexSet;

use super::builder::{PlaybookSettings, ProfileFactsBuilder};
use super::controller_manager::{self, Plugin};
use super::exemptions::{Listed, NoProxy};
use super::proxy::Proxies;
use super::reader::{Reader, Setting, address, word};
use super::{federation, settings};
use crate::inventory::HostId;
use crate::value::Value;
use cluster::Cluster;

struct Roles {
    first_master: HostId,
    control_plane: IndexSet<HostId>,
    /// Those with a kubelet and a runtime.
    nodes: IndexSet<HostId>,
    members: IndexSet<HostId>,
}

struct KubesprayHost {
    name: Setting<Arc<str>>,
    /// `ansible_hostname`.
    short_name: Option<Setting<Arc<str>>>,
    /// The one that other hosts reach it at.
    address: Option<Setting<IpAddr>>,
    proxies: Proxies,
    no_proxy: Option<Listed>,
    additional_no_proxy: Option<Listed>,
}

/// `None` if an error stopped it.
pub fn compute(builder: &mut ProfileFactsBuilder) -> Option<()> {
    let roles = derive_groups(builder)?;
    let cluster = builder.read(roles.first_master, Cluster::read);
    builder.sound()?;
    let hosts = builder.read_all(|reader| read_host(reader, &cluster, roles.members.contains(&reader.host)));
    builder.sound()?;

    let lists = no_proxy::build(builder, &roles, &cluster, &hosts);
    let shared = [
        ("first_master", builder.inventory().host_name(roles.first_master).clone().into()),
        ("portal_net", cluster.networks.portal_net().into()),
        ("cidr", cluster.networks.cidr().into()),
        ("kube_service_ip", cluster.networks.service_address().map(|it| it.to_string()).into()),
        ("hosts", builder.names(&roles.members)),
        ("hostnames", builder.names(&roles.members)),
    ];
    builder.set_cluster(roles.first_master, &shared, &lists);
    if builder.for_builtin {
        let settings = builder.read_all(|reader| {
            read_settings(reader, &roles, &cluster, &hosts[&reader.host], lists[&reader.host].as_ref())
        });
        builder.set_settings(&settings);
    }
    Some(())
}

fn derive_groups(builder: &mut ProfileFactsBuilder) -> Option<Roles> {
    const NODES: [&str; 3] = ["kube_control_plane", "kube_node", "calico_rr"];
    let hosts = |builder: &ProfileFactsBuilder, groups: &[&str]| Vec::from_iter(builder.members(groups));
    let renamed: Vec<_> = NODES
        .into_iter()
        .zip(["kube-master", "kube-node", "calico-rr"].map(|old| hosts(builder, &[old])))
        .collect();
    builder.derive_groups(&renamed);
    let grouped = builder.members(&["k8s_cluster"]);
    let mut nodes = hosts(builder, &[&NODES[..], &["k8s-cluster"]].concat());
    nodes.retain(|host| !grouped.contains(host));
    builder.derive_groups(&[("k8s_cluster", nodes)]);
    Some(Roles {
        first_master: builder.first_master("kube_control_plane")?,
        control_plane: builder.members(&["kube_control_plane"]),
        nodes: builder.members(&["k8s_cluster"]),
        members: builder.members(&["kube_control_plane", "kube_node", "etcd", "calico_rr", "k8s_cluster"]),
    })
}

fn read_host(reader: &Reader, cluster: &Cluster, is_member: bool) -> KubesprayHost {
    let (variables, gathered) = match cluster.has_ipv4 {
        true => (["access_ip", "ip"], "ansible_default_ipv4"),
        false => (["access_ip6", "ip6"], "ansible_default_ipv6"),
    };
    let [access, own] = variables.map(|variable| is_member.then(|| reader.parsed(variable, address))?);
    let own = own.or_else(|| is_member.then(|| reader.fallback_address(gathered))?);
    if is_member {
        cluster.compare(reader);
        access.iter().chain(&own).for_each(|address| cluster.networks.check_address(reader, address));
    }
    let name = reader.own_name();
    // kubespray names the machine after the inventory, unless it is told not to.
    let is_renamed = reader.switch("override_system_hostname", true) && name.value.parse::<IpAddr>().is_err();
    let first_label =
        name.value.split('.').next().filter(|_| is_renamed).map(|label| name.with(label.into()));
    KubesprayHost {
        short_name: reader.parsed("ansible_hostname", word).or(first_label),
        name,
        address: access.or(own),
        proxies: Proxies::read(reader, "http_proxy", "https_proxy"),
        no_proxy: Listed::read(reader, "no_proxy"),
        additional_no_proxy: Listed::read(reader, "additional_no_proxy"),
    }
}

const SHORTEN: &str = "set `no_proxy_exclude_workers: true`, and cover the workers with their domain or \
                       network in `additional_no_proxy`";

fn read_settings(
    reader: &Reader,
    roles: &Roles,
    cluster: &Cluster,
    host: &KubesprayHost,
    list: Option<&Arc<NoProxy>>,
) -> PlaybookSettings {
    let is_node = roles.nodes.contains(&reader.host);
    if let Some(list) = list.filter(|_| is_node) {
        list.check_length(reader, None, SHORTEN);
    }
    let runtime = reader.value("container_manager", |value| match word(value)? {
        name if ["containerd", "crio", "docker"].contains(&&*name) => Ok(name),
        name => Err(format!("must be `containerd`, `crio` or `docker`, not {name:?}")),
    });
    let controller_manager = || {
        controller_manager::read(reader, &cluster.networks, "kube_kubeadm_controller_extra_args", || {
            plugin(reader)
        })
    };
    let runtime = is_node.then(|| runtime.unwrap_or("containerd".into()));
    let mut entries = settings::common(reader, &host.proxies, is_node.then_some("kubelet"), runtime);
    entries.extend([
        ("registry_address", Value::None),
        ("controller_manager", roles.control_plane.contains(&reader.host).then(controller_manager).into()),
        ("federated_types", federation::read(reader, roles.first_master)),
    ]);
    PlaybookSettings::new(entries, list.cloned())
}

fn plugin(reader: &Reader) -> Plugin {
    let name = reader.value("kube_network_plugin", word).unwrap_or("calico".into());
    let reads_them = match &*name {
        "calico" => reader.switch("calico_ipam_host_local", false),
        "cilium" => reader.value("cilium_ipam_mode", word).is_some_and(|mode| &*mode != "cluster-pool"),
        "kube-ovn" => false,
        _ => true,
    };
    Plugin {
        name,
        uses_node_cidrs: reads_them && reader.switch("kube_controller_manager_allocate_node_cidrs", true),
    }
}
