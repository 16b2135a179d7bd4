//! The facts of kubespray.

mod cluster;
mod no_proxy;

use std::net::IpAddr;
use std::sync::Arc;

use indexmap::IndexSet;

use super::controller_manager::{self, Plugin};
use super::exemptions::{Listed, NoProxy};
use super::proxy::Proxies;
use super::reader::{Reader, Setting, address, word};
use super::survey::{Settings, Survey};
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

struct Host {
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
pub fn compute(survey: &mut Survey) -> Option<()> {
    let roles = derive_groups(survey)?;
    let cluster = survey.read(roles.first_master, Cluster::read);
    survey.sound()?;
    let hosts = survey.read_all(|reader| read_host(reader, &cluster, roles.members.contains(&reader.host)));
    survey.sound()?;

    let lists = no_proxy::build(survey, &roles, &cluster, &hosts);
    let shared = [
        ("first_master", survey.inventory().host_name(roles.first_master).clone().into()),
        ("portal_net", cluster.networks.portal_net().into()),
        ("cidr", cluster.networks.cidr().into()),
        ("kube_service_ip", cluster.networks.service_address().map(|it| it.to_string()).into()),
        ("hosts", survey.names(&roles.members)),
        ("hostnames", survey.names(&roles.members)),
    ];
    survey.set_cluster(roles.first_master, &shared, &lists);
    if survey.for_builtin {
        let settings = survey.read_all(|reader| {
            read_settings(reader, &roles, &cluster, &hosts[&reader.host], lists[&reader.host].as_ref())
        });
        survey.set_settings(&settings);
    }
    Some(())
}

fn derive_groups(survey: &mut Survey) -> Option<Roles> {
    const NODES: [&str; 3] = ["kube_control_plane", "kube_node", "calico_rr"];
    let hosts = |survey: &Survey, groups: &[&str]| Vec::from_iter(survey.members(groups));
    let renamed: Vec<_> = NODES
        .into_iter()
        .zip(["kube-master", "kube-node", "calico-rr"].map(|old| hosts(survey, &[old])))
        .collect();
    survey.derive_groups(&renamed);
    let grouped = survey.members(&["k8s_cluster"]);
    let mut nodes = hosts(survey, &[&NODES[..], &["k8s-cluster"]].concat());
    nodes.retain(|host| !grouped.contains(host));
    survey.derive_groups(&[("k8s_cluster", nodes)]);
    Some(Roles {
        first_master: survey.first_master("kube_control_plane")?,
        control_plane: survey.members(&["kube_control_plane"]),
        nodes: survey.members(&["k8s_cluster"]),
        members: survey.members(&["kube_control_plane", "kube_node", "etcd", "calico_rr", "k8s_cluster"]),
    })
}

fn read_host(reader: &Reader, cluster: &Cluster, is_member: bool) -> Host {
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
    Host {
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
    host: &Host,
    list: Option<&Arc<NoProxy>>,
) -> Settings {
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
    Settings::new(entries, list.cloned())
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
