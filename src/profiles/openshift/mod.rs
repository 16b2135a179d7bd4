//! The facts of openshift-ansible, 3.2 to 3.11.

mod cluster;
mod docker;
mod groups;
mod host;
mod installer;
mod no_proxy;
mod release;
mod settings;

use super::survey::Survey;
use crate::value::Value;
use cluster::Cluster;
use host::Host;

/// `None` if an error stopped it.
pub fn compute(survey: &mut Survey) -> Option<()> {
    let roles = groups::derive(survey)?;
    let cluster = survey.read(roles.first_master, |reader| Cluster::read(reader, roles))?;
    survey.sound()?;
    survey.set_release(cluster.release.value);
    let hosts = survey.read_all(|reader| Host::read(reader, &cluster));
    survey.sound()?;

    let lists = no_proxy::build(survey, &cluster, &hosts);
    let members = &cluster.roles.members;
    let shared = [
        ("first_master", survey.inventory().host_name(cluster.roles.first_master).clone().into()),
        ("portal_net", cluster.networks.portal_net().into()),
        ("cidr", cluster.networks.cidr().into()),
        ("kube_service_ip", cluster.networks.service_address().map(|it| it.to_string()).into()),
        ("hosts", survey.names(members)),
        ("hostnames", Value::list(members.iter().filter_map(|it| Some(hosts.get(it)?.name.value.clone())))),
    ];
    let whole_lists =
        lists.iter().map(|(host, list)| (*host, list.as_ref().map(|it| it.whole.clone()))).collect();
    survey.set_cluster(cluster.roles.first_master, &shared, &whole_lists);

    // As in the installer, the variables that the roles read may be built from `openshift.common`.
    let common = survey.read_all(|reader| {
        installer::common(reader, &cluster, &hosts[&reader.host], lists[&reader.host].as_ref())
    });
    for (host, common) in &common {
        survey.set(*host, "openshift", Value::dict([("common", common.clone())]));
    }
    let facts = survey
        .read_all(|reader| installer::all(reader, &cluster, &hosts[&reader.host], &common[&reader.host]));
    for (host, facts) in &facts {
        survey.set(*host, "openshift", facts.clone());
    }

    if survey.for_builtin {
        let settings = survey.read_all(|reader| {
            settings::read(reader, &cluster, &hosts[&reader.host], lists[&reader.host].as_ref())
        });
        survey.set_settings(&settings);
    } else {
        installer::set_variables(survey, &cluster, &hosts);
    }
    Some(())
}
