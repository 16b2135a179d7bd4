//! kubespray's NO_PROXY, in its own order. Hosts with equal inputs share one.

use std::collections::HashMap;
use std::sync::Arc;

use super::cluster::Cluster;
use super::{KubesprayHost, Roles};
use crate::diagnostic::{Code, Diagnostic};
use crate::inventory::HostId;
use crate::profiles::builder::{PerHost, ProfileFactsBuilder};
use crate::profiles::exemptions::{Exemption, Listed, NoProxy, some_of};

pub fn build(
    builder: &mut ProfileFactsBuilder,
    roles: &Roles,
    cluster: &Cluster,
    hosts: &PerHost<KubesprayHost>,
) -> PerHost<Option<Arc<NoProxy>>> {
    let workers = if cluster.excludes_workers { "kube_control_plane" } else { "kube_node" };
    let named = builder.members(&["kube_control_plane", workers, "etcd", "calico_rr"]);
    let named: Vec<_> = named.iter().filter_map(|host| Some((*host, hosts.get(host)?))).collect();
    let first_masters = hosts.get(&roles.first_master).and_then(|host| host.additional_no_proxy.as_ref());

    let mut lists = HashMap::new();
    let mut per_host = PerHost::default();
    for (&id, host) in hosts {
        let additional = host.additional_no_proxy.as_ref().or(first_masters);
        let is_needed = builder.for_builtin && (host.has_runtime || roles.nodes.contains(&id));
        let list = host.proxies.any().then(|| {
            if let (Some(_), Some(Listed(ignored))) = (&host.no_proxy, additional) {
                builder.report_on(
                    id,
                    ignored.warning(Code::IgnoredSetting, "is ignored, because `no_proxy` is set"),
                );
            }
            let mut build = || match &host.no_proxy {
                Some(whole) => {
                    if let Some(warning) = left_out(whole, cluster, &named) {
                        builder.report(warning);
                    }
                    NoProxy::new(whole.exemptions().collect(), str::to_lowercase)
                }
                None => match missing_addresses(builder, cluster, &named) {
                    None => generate(cluster, &named, additional),
                    Some(error) => {
                        if is_needed {
                            builder.report(error.clone());
                        }
                        NoProxy::failing(error)
                    }
                },
            };
            lists
                .entry((host.no_proxy.as_ref(), additional, is_needed))
                .or_insert_with(|| Arc::new(build()))
                .clone()
        });
        per_host.insert(id, list);
    }
    per_host
}

/// What a list that replaces the generated one sends to the proxy. kubespray's hosts call each other by address.
fn left_out(listed: &Listed, cluster: &Cluster, named: &[(HostId, &KubesprayHost)]) -> Option<Diagnostic> {
    let coverage = listed.coverage();
    let networks = cluster.networks.all().filter(|it| !coverage.has_network(it.value));
    let host = |(_, host): &(HostId, &KubesprayHost)| match &host.address {
        Some(address) if coverage.has_network(address.value.into()) => None,
        Some(address) => Some(format!("{} ({})", address.value, host.name.value)),
        None => (!coverage.has_name(&host.name.value)).then(|| host.name.value.to_string()),
    };
    let missing: Vec<_> =
        networks.map(|it| it.value.to_string()).chain(named.iter().filter_map(host)).collect();
    let message = format!("leaves out {}, which will be reached through the proxy", some_of(&missing));
    let help = "list them, or use `additional_no_proxy`, which adds to the list that kubespray generates";
    (!missing.is_empty()).then(|| listed.0.warning(Code::IncompleteNoProxy, message).help(help))
}

fn missing_addresses(
    builder: &ProfileFactsBuilder,
    cluster: &Cluster,
    named: &[(HostId, &KubesprayHost)],
) -> Option<Diagnostic> {
    let missing: Vec<_> = named.iter().filter(|(_, host)| host.address.is_none()).collect();
    let span = builder.inventory().host_span(missing.first()?.0).cloned();
    let variables = if cluster.has_ipv4 { "`ip` or `access_ip`" } else { "`ip6` or `access_ip6`" };
    let error = Diagnostic::error(Code::NoAddress, "NO_PROXY needs a host's address, which is not known")
        .help(format!("set {variables}, or give gathered facts with `--facts`"));
    Some(Diagnostic {
        span,
        hosts: missing.iter().map(|(_, host)| host.name.value.clone()).collect(),
        ..error
    })
}

fn generate(cluster: &Cluster, named: &[(HostId, &KubesprayHost)], additional: Option<&Listed>) -> NoProxy {
    let hosts = || named.iter().map(|(_, host)| host);
    let of = |what: &str, host: &KubesprayHost| format!("the {what} of host {}", host.name.value);
    let names: Vec<_> = (hosts().map(|host| Exemption::of(&host.name, &of("name", host))))
        .chain(
            hosts()
                .filter_map(|host| Some(Exemption::of(host.short_name.as_ref()?, &of("short name", host)))),
        )
        .collect();
    let domain = &cluster.dns_domain;
    let in_domain = |name: &Exemption| Exemption {
        entry: format!("{}.{domain}", name.entry).into(),
        reason: format!("{}, in the cluster's DNS domain", name.reason),
        span: name.span.clone(),
    };

    let mut list: Vec<_> = cluster.api.iter().map(|name| Exemption::of(name, "the API's name")).collect();
    list.extend(hosts().filter_map(|host| Some(Exemption::of(host.address.as_ref()?, &of("address", host)))));
    list.extend(names.iter().cloned().chain(names.iter().map(in_domain)));
    list.extend(additional.into_iter().flat_map(Listed::exemptions));
    list.extend(["127.0.0.1", "localhost"].map(|entry| Exemption::new(entry, "the loopback interface")));
    list.extend(
        cluster.networks.services.iter().map(|network| Exemption::of(network, "the service network")),
    );
    list.extend(cluster.networks.pods.iter().map(|network| Exemption::of(network, "the pod network")));
    list.extend(
        ["svc".into(), format!("svc.{domain}")].map(|entry| Exemption::new(entry, "the names of services")),
    );
    NoProxy::new(list, str::to_lowercase)
}
