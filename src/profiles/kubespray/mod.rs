//! The facts of kubespray.

mod cluster;
mod no_proxy;
mod settings;

use std::net::IpAddr;
use std::sync::Arc;

use indexmap::IndexSet;

use super::builder::ProfileFactsBuilder;
use super::exemptions::Listed;
use super::proxy::Proxies;
use super::reader::{Reader, Setting, address, word};
use crate::diagnostic::{Code, Diagnostic};
use crate::input::files;
use crate::inventory::HostId;
use cluster::Cluster;

/// The name of each group before kubespray 2.16.
const OLD_NAMES: [(&str, &str); 4] = [
    ("kube_control_plane", "kube-master"),
    ("kube_node", "kube-node"),
    ("calico_rr", "calico-rr"),
    ("k8s_cluster", "k8s-cluster"),
];

struct Roles {
    first_master: HostId,
    control_plane: IndexSet<HostId>,
    /// Those with a kubelet.
    nodes: IndexSet<HostId>,
    etcd: IndexSet<HostId>,
    members: IndexSet<HostId>,
}

struct KubesprayHost {
    name: Setting<Arc<str>>,
    /// `ansible_hostname`.
    short_name: Option<Setting<Arc<str>>>,
    /// The one that other hosts reach it at.
    address: Option<Setting<IpAddr>>,
    /// Whether kubespray installs a container runtime here.
    has_runtime: bool,
    proxies: Proxies,
    no_proxy: Option<Listed>,
    additional_no_proxy: Option<Listed>,
}

/// `None` if an error stopped it.
pub fn compute(builder: &mut ProfileFactsBuilder) -> Option<()> {
    let roles = derive_groups(builder)?;
    builder.set_role_defaults(cluster::role_defaults());
    builder.read(roles.first_master, warn_of_unread_group_vars);
    let cluster = builder.read(roles.first_master, Cluster::read);
    builder.sound()?;
    let hosts = builder.read_all(|reader| read_host(reader, &roles, &cluster));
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
            settings::read(reader, &roles, &cluster, &hosts[&reader.host], lists[&reader.host].as_ref())
        });
        builder.set_settings(&settings);
    }
    Some(())
}

fn derive_groups(builder: &mut ProfileFactsBuilder) -> Option<Roles> {
    const NODES: [&str; 3] = ["kube_control_plane", "kube_node", "calico_rr"];
    let hosts = |builder: &ProfileFactsBuilder, groups: &[&str]| Vec::from_iter(builder.members(groups));
    let renamed = OLD_NAMES.iter().filter(|(new, _)| NODES.contains(new));
    let renamed: Vec<_> = renamed.map(|&(new, old)| (new, hosts(builder, &[old]))).collect();
    builder.derive_groups(&renamed);
    let grouped = builder.members(&["k8s_cluster"]);
    let mut nodes = hosts(builder, &[&NODES[..], &["k8s-cluster"]].concat());
    nodes.retain(|host| !grouped.contains(host));
    builder.derive_groups(&[("k8s_cluster", nodes)]);
    builder.declare_groups(&["etcd"]);
    Some(Roles {
        etcd: builder.members(&["etcd"]),
        first_master: builder.first_master("kube_control_plane")?,
        control_plane: builder.members(&["kube_control_plane"]),
        nodes: builder.members(&["k8s_cluster"]),
        members: builder.members(&["kube_control_plane", "kube_node", "etcd", "calico_rr", "k8s_cluster"]),
    })
}

/// kubespray gives the hosts of an old group the new name too, but never the other way round.
fn warn_of_unread_group_vars(reader: &Reader) {
    let (inventory, loader) = (reader.var_store.inventory(), reader.var_store.loader());
    let Some(folder) = inventory.host_source(reader.host).and_then(|source| source.parent()) else { return };
    for (new, old) in OLD_NAMES.into_iter().filter(|(_, old)| inventory.group_hosts(old).is_empty()) {
        if let Some(file) = loader.vars_files(&folder.join("group_vars"), old).iter().flatten().next() {
            let file = files::relative(file);
            let message = format!("{} is not read, because no host is in a group `{old}`", file.display());
            let help = format!("the group is now called `{new}`: rename `group_vars/{old}` to match");
            loader.warn(Diagnostic::warning(Code::IgnoredSetting, message).help(help));
        }
    }
}

fn has_runtime(reader: &Reader, roles: &Roles) -> bool {
    let is_node = roles.nodes.contains(&reader.host);
    let runs_etcd_in_docker = || reader.value("etcd_deployment_type", word).as_deref() == Some("docker");
    (is_node || roles.etcd.contains(&reader.host))
        && reader.switch("deploy_container_engine", is_node || runs_etcd_in_docker())
}

fn read_host(reader: &Reader, roles: &Roles, cluster: &Cluster) -> KubesprayHost {
    let is_member = roles.members.contains(&reader.host);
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
        has_runtime: has_runtime(reader, roles),
        proxies: Proxies::read(reader, "http_proxy", "https_proxy"),
        no_proxy: Listed::read(reader, "no_proxy"),
        additional_no_proxy: Listed::read(
            reader,
            reader.first_set(&["additional_no_proxy_list", "additional_no_proxy"]),
        ),
    }
}
