//! What every host takes from the first control-plane host.

use std::sync::Arc;

use crate::diagnostic::{Code, Diagnostic};
use crate::profiles::network::{self, Networks};
use crate::profiles::reader::{Reader, Setting, word};

pub struct Cluster {
    pub networks: Networks,
    pub has_ipv4: bool,
    pub dns_domain: Arc<str>,
    /// The names that hosts reach the API by.
    pub api: Vec<Setting<Arc<str>>>,
    pub excludes_workers: bool,
}

/// The variable and default of each network, for IPv4 and then IPv6.
const SERVICES: [(&str, &str); 2] = [
    ("kube_service_addresses", "10.233.0.0/18"),
    ("kube_service_addresses_ipv6", "fd85:ee78:d8a6:8607::1000/116"),
];
const PODS: [(&str, &str); 2] =
    [("kube_pods_subnet", "10.233.64.0/18"), ("kube_pods_subnet_ipv6", "fd85:ee78:d8a6:8607::1:0/112")];

const DEFAULT_DOMAIN: &str = "cluster.local";
/// What kubespray up to 2.29 calls an external balancer. Later releases use its address.
const BALANCER_NAME: &str = "lb-apiserver.kubernetes.local";

/// The defaults of kubespray's roles that a proxy setting is likely to be built from.
pub fn role_defaults() -> impl Iterator<Item = (&'static str, &'static str)> {
    SERVICES.into_iter().chain(PODS).chain([
        ("cluster_name", DEFAULT_DOMAIN),
        ("dns_domain", "{{ cluster_name }}"),
        ("ipv4_stack", "{{ true }}"),
        ("ipv6_stack", "{{ enable_dual_stack_networks }}"),
        ("enable_dual_stack_networks", "{{ false }}"),
        (
            "kube_service_subnets",
            "{{ [ipv4_stack and kube_service_addresses, ipv6_stack and kube_service_addresses_ipv6] | select | join(',') }}",
        ),
        (
            "kube_pods_subnets",
            "{{ [ipv4_stack and kube_pods_subnet, ipv6_stack and kube_pods_subnet_ipv6] | select | join(',') }}",
        ),
        ("kube_apiserver_ip", "{{ kube_service_subnets.split(',')[0] | ansible.utils.nthhost(1) }}"),
        ("skydns_server", "{{ kube_service_subnets.split(',')[0] | ansible.utils.nthhost(3) }}"),
        ("nodelocaldns_ip", "169.254.25.10"),
        ("kube_apiserver_port", "{{ 6443 }}"),
        ("apiserver_loadbalancer_domain_name", BALANCER_NAME),
        ("additional_no_proxy", ""),
    ])
}

impl Cluster {
    pub fn read(reader: &Reader) -> Self {
        let has_ipv4 = reader.switch("ipv4_stack", true);
        let has_ipv6 = reader.switch(reader.first_set(&["ipv6_stack", "enable_dual_stack_networks"]), false);
        if !has_ipv4 && !has_ipv6 {
            reader.report(Diagnostic::error(
                Code::InvalidSetting,
                "`ipv4_stack` and `ipv6_stack` are both off",
            ));
        }
        let read = |families: [(&'static str, &str); 2]| {
            let used = families.into_iter().zip([has_ipv4, has_ipv6]).filter(|(_, is_used)| *is_used);
            used.filter_map(|((variable, default), _)| network::read_or(reader, variable, default)).collect()
        };
        let networks = Networks { services: read(SERVICES), pods: read(PODS) };
        networks.check(reader);
        Self {
            networks,
            has_ipv4,
            dns_domain: reader
                .value(reader.first_set(&["dns_domain", "cluster_name"]), word)
                .unwrap_or(DEFAULT_DOMAIN.into()),
            api: api(reader),
            excludes_workers: reader.switch("no_proxy_exclude_workers", false),
        }
    }

    /// Warns of each network of this host's own that the first master's replaces.
    pub fn compare(&self, reader: &Reader) {
        for shared in self.networks.all() {
            reader.expect_shared(network::read(reader, shared.variable), shared);
        }
    }
}

fn api(reader: &Reader) -> Vec<Setting<Arc<str>>> {
    const NAME: &str = "apiserver_loadbalancer_domain_name";
    let balancer = reader.parsed("loadbalancer_apiserver", |value| {
        let address = value.as_dict().and_then(|balancer| balancer.get_str("address"));
        word(&address.ok_or("must be a mapping with an `address`")?)
    });
    let is_local = reader.switch("loadbalancer_apiserver_localhost", balancer.is_none());
    let defaults = [is_local.then_some("localhost"), balancer.is_some().then_some(BALANCER_NAME)];
    let names = match reader.parsed(NAME, word) {
        Some(name) => vec![name],
        None => defaults.into_iter().flatten().map(|name| Setting::default_of(NAME, name.into())).collect(),
    };
    names.into_iter().chain(balancer).collect()
}
