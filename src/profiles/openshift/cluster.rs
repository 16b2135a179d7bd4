//! What every host takes from the first master.

use std::net::IpAddr;
use std::sync::Arc;

use super::groups::Roles;
use super::release::Release;
use crate::diagnostic::{Code, Diagnostic};
use crate::profiles::network::{self, Networks};
use crate::profiles::reader::{Reader, Setting, address, word};

pub struct Cluster {
    pub roles: Roles,
    pub release: Setting<Release>,
    pub networks: Networks,
    pub image_tag: Option<Arc<str>>,
    pub pushes_by_name: bool,
    // A host that sets one of the rest keeps its own.
    pub deployment_type: Arc<str>,
    pub hostname: Option<Setting<Arc<str>>>,
    pub registry: Option<Setting<IpAddr>>,
}

pub const HOSTNAME: &str = "openshift_master_cluster_hostname";
pub const REGISTRY: &str = "openshift_hosted_registry_clusterip";
const RELEASE: &str = "openshift_release";

impl Cluster {
    pub fn read(reader: &Reader, roles: Roles) -> Option<Self> {
        let release = match reader.raw(RELEASE) {
            Some(_) => reader.parsed(RELEASE, Release::parse)?,
            None => Setting::default_of(RELEASE, Release::DEFAULT),
        };
        warn_of_other_releases(reader, &release);
        let services = network::read_or(reader, portal_net_variable(reader), "172.30.0.0/16");
        let pods =
            network::read_or(reader, cidr_variable(reader, release.value), release.value.cluster_network().0);
        let networks =
            Networks { services: services.into_iter().collect(), pods: pods.into_iter().collect() };
        networks.check(reader);
        let deployment_type = deployment_type(reader, release.value);
        if reader.raw(deployment_type_variable(reader, release.value)).is_none() {
            reader.report(
                Diagnostic::error(
                    Code::MissingSetting,
                    "`deployment_type` (or `openshift_deployment_type`) is not set",
                )
                .help("set it to `origin` or `openshift-enterprise`: the services are named after it"),
            );
        }
        Some(Self {
            image_tag: image_tag(reader, release.value),
            pushes_by_name: Self::pushes_by_name(reader, release.value),
            hostname: reader.parsed(HOSTNAME, word),
            registry: reader.parsed(REGISTRY, address),
            deployment_type: deployment_type?,
            roles,
            release,
            networks,
        })
    }

    /// The defaults of the installer's roles that a setting is likely to be built from.
    pub fn role_defaults(&self) -> Vec<(&'static str, String)> {
        let defaults = [
            ("openshift_portal_net", self.networks.portal_net()),
            ("openshift_cluster_network_cidr", self.networks.cidr()),
            ("openshift_master_api_port", "8443".into()),
        ];
        if self.release.value.has_static_pods() { defaults.into() } else { Vec::new() }
    }

    /// Whether the masters tell Docker to push to the registry's name, and not to its address.
    fn pushes_by_name(reader: &Reader, release: Release) -> bool {
        match (release.since(6), release.since(7), release.since(9)) {
            (false, ..) => false,
            (_, false, _) => reader.switch("openshift_use_dnsmasq", true),
            (.., false) => true,
            _ => release.has_static_pods() || reader.switch("openshift_push_via_dns", true),
        }
    }

    /// Warns of each value of this host's own that the first master's replaces.
    pub fn compare(&self, reader: &Reader) {
        reader.expect_shared(reader.parsed(RELEASE, Release::parse), &self.release);
        let variables = [portal_net_variable(reader), cidr_variable(reader, self.release.value)];
        for (variable, shared) in variables.into_iter().zip(self.networks.all()) {
            reader.expect_shared(network::read(reader, variable), shared);
        }
    }
}

/// The older installers take the release from any of these. We take only `openshift_release`.
fn warn_of_other_releases(reader: &Reader, release: &Setting<Release>) {
    for variable in ["openshift_image_tag", "openshift_pkg_version", "openshift_version"] {
        let other = Release::parse(&reader.passed(variable)).ok().filter(|other| *other != release.value);
        let Some((other, version)) = other.and_then(|other| Some((other, reader.raw(variable)?))) else {
            continue;
        };
        let source = if release.span.is_some() { "" } else { "the default of " };
        let message =
            format!("belongs to {other}, but the files are those of {}, {source}`{RELEASE}`", release.value);
        let help = format!("set `{RELEASE}: v{other}` if that is what the cluster runs");
        reader.report(version.warning(Code::ContradictedDefault, message).help(help));
    }
}

fn portal_net_variable(reader: &Reader) -> &'static str {
    reader.first_set(&["openshift_portal_net", "openshift_master_portal_net", "openshift_portal_net"])
}

fn cidr_variable(reader: &Reader, release: Release) -> &'static str {
    const NEWER: &str = "openshift_cluster_network_cidr";
    const OLDER: &str = "osm_cluster_network_cidr";
    if release.has_static_pods() {
        return reader.first_set(&[NEWER, OLDER]);
    }
    if let Some(ignored) = reader.raw(NEWER) {
        reader
            .report(ignored.warning(Code::IgnoredSetting, format!("is not read before 3.10; set `{OLDER}`")));
    }
    OLDER
}

fn deployment_type_variable(reader: &Reader, release: Release) -> &'static str {
    match release.since(6) {
        true => reader.first_set(&["openshift_deployment_type", "deployment_type"]),
        false => reader.first_set(&["deployment_type", "openshift_deployment_type"]),
    }
}

pub fn deployment_type(reader: &Reader, release: Release) -> Option<Arc<str>> {
    const KNOWN: [&str; 5] = ["origin", "openshift-enterprise", "enterprise", "atomic-enterprise", "online"];
    let given = reader.parsed(deployment_type_variable(reader, release), word)?;
    if !KNOWN.contains(&&*given.value) {
        let message =
            format!("is `{}`, which no installer knows; services are named `atomic-openshift`", given.value);
        reader.report(
            given.warning(Code::DeploymentType, message).help("write `origin` or `openshift-enterprise`"),
        );
    }
    Some(given.value)
}

/// Only one that the user states. Older installers ask the host which version it has.
pub fn image_tag(reader: &Reader, release: Release) -> Option<Arc<str>> {
    let from_version = || {
        let version = release.has_static_pods().then(|| reader.value("openshift_version", word))??;
        Some(format!("v{}", version.trim_start_matches('v')).into())
    };
    reader.value("openshift_image_tag", word).or_else(from_version)
}
