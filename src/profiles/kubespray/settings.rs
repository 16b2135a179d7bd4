//! What the built-in playbook is told about a kubespray host.

use std::sync::Arc;

use ipnet::IpNet;

use super::cluster::Cluster;
use super::{KubesprayHost, Roles};
use crate::diagnostic::Code;
use crate::profiles::builder::PlaybookSettings;
use crate::profiles::controller_manager::{self, Plugin};
use crate::profiles::exemptions::NoProxy;
use crate::profiles::reader::{Reader, Setting, number, text, word};
use crate::profiles::{federation, settings};
use crate::value::Value;

const SHORTEN: &str = "set `no_proxy_exclude_workers: true`, and cover the workers with their domain or \
                       network in `additional_no_proxy`";

pub fn read(
    reader: &Reader,
    roles: &Roles,
    cluster: &Cluster,
    host: &KubesprayHost,
    list: Option<&Arc<NoProxy>>,
) -> PlaybookSettings {
    let is_node = roles.nodes.contains(&reader.host);
    if let Some(list) = list.filter(|_| is_node || host.has_runtime) {
        list.check_length(reader, None, SHORTEN);
    }
    let controller_manager = || {
        controller_manager::read(reader, &cluster.networks, "kube_kubeadm_controller_extra_args", || {
            plugin(reader, cluster)
        })
    };
    let runtime = host.has_runtime.then(|| runtime(reader));
    let mut entries = settings::common(reader, &host.proxies, is_node.then_some("kubelet"), runtime);
    entries.extend([
        ("registry_address", Value::None),
        ("controller_manager", roles.control_plane.contains(&reader.host).then(controller_manager).into()),
        ("federated_types", federation::read(reader, roles.first_master)),
    ]);
    PlaybookSettings::new(entries, list.cloned())
}

fn runtime(reader: &Reader) -> Arc<str> {
    let given = reader.value("container_manager", |value| match word(value)? {
        name if ["containerd", "crio", "docker"].contains(&&*name) => Ok(name),
        name => Err(format!("must be `containerd`, `crio` or `docker`, not {name:?}")),
    });
    given.unwrap_or_else(|| {
        if let Some(version) = reader.parsed("kube_version", text).filter(|it| is_before_1_22(&it.value)) {
            let message = format!(
                "is {}, from when kubespray's default runtime was Docker, but today's default, containerd, is used",
                version.value
            );
            let help = "set `container_manager` to the runtime that the hosts have";
            reader.report(version.warning(Code::ContradictedDefault, message).help(help));
        }
        "containerd".into()
    })
}

fn is_before_1_22(version: &str) -> bool {
    let minor = version.trim_start_matches('v').strip_prefix("1.").and_then(|rest| rest.split('.').next());
    minor.and_then(|minor| minor.parse::<u32>().ok()).is_some_and(|minor| minor < 22)
}

fn plugin(reader: &Reader, cluster: &Cluster) -> Plugin {
    let name = reader.value("kube_network_plugin", word).unwrap_or("calico".into());
    let reads_them = match &*name {
        "calico" => reader.switch("calico_ipam_host_local", false),
        "cilium" => reader.value("cilium_ipam_mode", word).is_some_and(|mode| &*mode != "cluster-pool"),
        "kube-ovn" => false,
        _ => true,
    };
    let uses_node_cidrs = reads_them && reader.switch("kube_controller_manager_allocate_node_cidrs", true);
    let pods = cluster.networks.pods.iter().filter(|_| uses_node_cidrs);
    Plugin {
        uses_node_cidrs,
        uses_cloud_routes: &*name == "cloud",
        node_masks: pods.map(|network| node_mask(reader, network)).collect(),
        name,
    }
}

fn node_mask(reader: &Reader, pods: &Setting<IpNet>) -> (&'static str, u32) {
    let (flag, variable, default) = match pods.value {
        IpNet::V4(_) => ("node-cidr-mask-size-ipv4", "kube_network_node_prefix", 24),
        IpNet::V6(_) => ("node-cidr-mask-size-ipv6", "kube_network_node_prefix_ipv6", 120),
    };
    let (least, most) = (pods.value.prefix_len().into(), pods.value.max_prefix_len().into());
    let length = reader.value(variable, |value| match number(value)? {
        length if (least..=most).contains(&length) => Ok(length),
        length => Err(format!("must be from {least} to {most} to divide {}, not {length}", pods.value)),
    });
    (flag, length.unwrap_or(default))
}
