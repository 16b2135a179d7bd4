//! OpenShift's NO_PROXY: a sorted set, then the two networks. Hosts with equal inputs share one.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::cluster::Cluster;
use super::host::OpenShiftHost;
use crate::diagnostic::{Code, Diagnostic};
use crate::inventory::HostId;
use crate::profiles::builder::{PerHost, ProfileFactsBuilder};
use crate::profiles::exemptions::{Exemption, Listed, NoProxy, some_of};
use crate::profiles::reader::Setting;
use crate::value::Value;

#[derive(Clone)]
pub struct List {
    pub whole: Arc<NoProxy>,
    /// `openshift.common.no_proxy`: without the networks, in the type that the release gives it.
    pub fact: Value,
}

/// All of a host that its list depends on.
#[derive(PartialEq, Eq, Hash)]
struct Inputs<'a> {
    listed: Option<&'a Listed>,
    names_every_host: bool,
    /// Unless the list has it anyway.
    own_name: Option<&'a Setting<Arc<str>>>,
    cluster_hostname: Option<&'a Setting<Arc<str>>>,
}

pub fn build(
    builder: &mut ProfileFactsBuilder,
    cluster: &Cluster,
    hosts: &PerHost<OpenShiftHost>,
) -> PerHost<Option<List>> {
    let release = cluster.release.value;
    let mut lists = HashMap::new();
    let mut without_address = HashSet::new();
    let per_host = hosts.iter().map(|(id, host)| {
        let names_every_host = host.generates_no_proxy && host.proxies.any();
        let inputs = Inputs {
            listed: host.no_proxy.as_ref(),
            names_every_host,
            own_name: (!names_every_host || !cluster.roles.members.contains(id)).then_some(&host.name),
            cluster_hostname: host.cluster_hostname.as_ref().filter(|_| release.has_static_pods()),
        };
        let exists = host.proxies.any() || release.since(6) && host.no_proxy.is_some();
        let list = exists.then(|| {
            let (list, missing) = lists.entry(inputs).or_insert_with_key(|inputs| {
                let mut missing = Vec::new();
                (finish(cluster, sorted_set(builder, cluster, hosts, inputs, &mut missing)), missing)
            });
            if host.proxies.any() {
                without_address.extend(std::mem::take(missing));
            }
            list.clone()
        });
        (*id, list)
    });
    let per_host = per_host.collect();
    for &host in hosts.keys().filter(|host| without_address.contains(host)) {
        let warning =
            Diagnostic::warning(Code::NoAddress, "NO_PROXY lacks a host's address, which is not known")
                .help("set `openshift_ip`, or give gathered facts with `--facts`");
        builder.report_on(host, warning);
    }
    warn_of_unlisted_hosts(builder, cluster, hosts);
    per_host
}

/// Without generated names, it is the user's list that must cover the other hosts.
fn warn_of_unlisted_hosts(
    builder: &mut ProfileFactsBuilder,
    cluster: &Cluster,
    hosts: &PerHost<OpenShiftHost>,
) {
    let members = || cluster.roles.members.iter().filter_map(|id| Some((*id, hosts.get(id)?)));
    let mut checked = HashSet::new();
    for (id, host) in members().filter(|(_, host)| host.proxies.any() && !host.generates_no_proxy) {
        if cluster.roles.members.len() == 1 || !checked.insert(&host.no_proxy) {
            continue;
        }
        let coverage = host.no_proxy.as_ref().map(Listed::coverage).unwrap_or_default();
        let names = members().map(|(_, other)| other.name.value.to_string());
        let missing: Vec<_> =
            names.filter(|name| !coverage.has_name(name) && !name.ends_with(".cluster.local")).collect();
        let variable = "openshift_generate_no_proxy_hosts";
        if let Some(switch) = builder.read(id, |reader| reader.raw(variable)).filter(|_| !missing.is_empty())
        {
            let message = format!(
                "is off and `openshift_no_proxy` leaves out {}, which other hosts will reach through the proxy",
                some_of(&missing)
            );
            let help = "list them or their domain in `openshift_no_proxy`";
            builder.report(switch.warning(Code::IncompleteNoProxy, message).help(help));
        }
    }
}

/// Hosts whose address belongs in it but is not known go to `missing`.
fn sorted_set(
    builder: &ProfileFactsBuilder,
    cluster: &Cluster,
    hosts: &PerHost<OpenShiftHost>,
    inputs: &Inputs,
    missing: &mut Vec<HostId>,
) -> Vec<Exemption> {
    let (release, roles) = (cluster.release.value, &cluster.roles);
    let inventory_name = |host: &HostId| builder.inventory().host_name(*host);
    let mut addresses = |group: &indexmap::IndexSet<HostId>, role: &str| {
        let mut found = Vec::new();
        for (id, host) in group.iter().filter_map(|id| Some((id, hosts.get(id)?))) {
            missing.extend(host.address.is_none().then_some(*id));
            let reason = format!("the address of {role} {}", inventory_name(id));
            let both = host.address.iter().chain(&host.installers_address);
            found.extend(both.map(|address| Exemption::of(address, &reason)));
        }
        found
    };

    let mut set: Vec<_> = inputs.listed.into_iter().flat_map(Listed::exemptions).collect();
    set.extend(inputs.own_name.map(|name| Exemption::of(name, "this host's name")));
    set.extend(inputs.cluster_hostname.map(|name| Exemption::of(name, "the API's name")));
    if inputs.names_every_host {
        let name = |host| {
            Some(Exemption::of(&hosts.get(host)?.name, &format!("the name of host {}", inventory_name(host))))
        };
        set.extend(roles.members.iter().filter_map(name));
    }
    set.push(Exemption::new(".cluster.local", "the cluster's DNS domain"));
    if release.names_services() {
        set.push(Exemption::new(".svc", "the names of services (from 3.6)"));
        let reason = "the `kubernetes` service, the first address of portal_net (from 3.6)";
        set.extend(cluster.networks.service_address().map(|address| Exemption::new(address, reason)));
        set.extend(addresses(&roles.etcd, "etcd host"));
    }
    if release.has_static_pods() {
        set.push(Exemption::new("169.254.169.254", "the cloud's metadata service (from 3.10)"));
        if inputs.names_every_host {
            set.extend(addresses(&roles.masters, "master"));
        }
    }
    set.sort_by(|one, other| one.entry.cmp(&other.entry));
    set
}

fn finish(cluster: &Cluster, mut set: Vec<Exemption>) -> List {
    let sorted = NoProxy::new(set.clone(), str::to_owned);
    let entries = sorted.exemptions().iter().map(|it| it.entry.clone());
    let fact = match cluster.release.value.since(5) {
        true => entries.collect::<Vec<_>>().join(",").into(),
        false => Value::list(entries),
    };
    set.extend(cluster.networks.services.iter().map(|it| Exemption::of(it, "the first master's portal_net")));
    set.extend(cluster.networks.pods.iter().map(|it| Exemption::of(it, "the first master's cluster CIDR")));
    List { whole: Arc::new(NoProxy::new(set, str::to_owned)), fact }
}
