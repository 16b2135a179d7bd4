//! The facts of openshift-ansible, 3.2 to 3.11.

mod admission;
mod cluster;
mod deploy_cluster;
mod docker;
mod fact_values;
mod groups;
mod host;
mod installer;
mod no_proxy;
mod release;
mod settings;

use super::assumed::Assumptions;
use super::builder::ProfileFactsBuilder;
use crate::value::Value;
use cluster::Cluster;
use host::OpenShiftHost;

/// `None` if an error stopped it.
pub fn compute(builder: &mut ProfileFactsBuilder, assumptions: &Assumptions) -> Option<()> {
    let roles = groups::derive(builder)?;
    let cluster = builder.read(roles.first_master, |reader| Cluster::read(reader, roles))?;
    builder.sound()?;
    builder.set_release(cluster.release.value);
    builder.set_role_defaults(cluster.role_defaults().iter().map(|(name, value)| (*name, value.as_str())));
    let hosts = builder.read_all(|reader| OpenShiftHost::read(reader, &cluster));
    builder.sound()?;

    let lists = no_proxy::build(builder, &cluster, &hosts);
    let members = &cluster.roles.members;
    let shared = [
        ("first_master", builder.inventory().host_name(cluster.roles.first_master).clone().into()),
        ("portal_net", cluster.networks.portal_net().into()),
        ("cidr", cluster.networks.cidr().into()),
        ("kube_service_ip", cluster.networks.service_address().map(|it| it.to_string()).into()),
        ("hosts", builder.names(members)),
        ("hostnames", Value::list(members.iter().filter_map(|it| Some(hosts.get(it)?.name.value.clone())))),
    ];
    let whole_lists =
        lists.iter().map(|(host, list)| (*host, list.as_ref().map(|it| it.whole.clone()))).collect();
    builder.set_cluster(cluster.roles.first_master, &shared, &whole_lists);

    // As in the installer, the variables that the roles read may be built from `openshift.common`.
    let common = builder.read_all(|reader| {
        installer::common(reader, &cluster, &hosts[&reader.host], lists[&reader.host].as_ref())
    });
    for (host, common) in &common {
        builder.set(*host, "openshift", Value::dict([("common", common.clone())]));
    }
    let is_whole = !builder.for_builtin && cluster.release.value.since(11);
    let facts = builder.read_all(|reader| {
        let host = &hosts[&reader.host];
        let facts = installer::all(reader, &cluster, host, &common[&reader.host]);
        if is_whole { deploy_cluster::complete(reader, &cluster, host, &facts) } else { facts }
    });
    for (host, facts) in &facts {
        builder.set(*host, "openshift", facts.clone());
    }

    if builder.for_builtin {
        let settings = builder.read_all(|reader| {
            settings::read(reader, &cluster, &hosts[&reader.host], lists[&reader.host].as_ref())
        });
        builder.set_settings(&settings);
    } else {
        installer::set_variables(builder, &cluster, &hosts);
    }
    if is_whole {
        deploy_cluster::set_probed_variables(builder, assumptions);
    }
    Some(())
}
