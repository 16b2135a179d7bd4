//! One host's name, address, proxy and cloud.

use std::net::IpAddr;
use std::sync::Arc;

use super::cluster::{self, Cluster};
use super::release::Release;
use crate::consumers::is_variable_name;
use crate::diagnostic::Code;
use crate::profiles::exemptions::Listed;
use crate::profiles::present;
use crate::profiles::proxy::Proxies;
use crate::profiles::reader::{Parsed, Reader, Setting, address, mapping, number, text, word};
use crate::value::Value;

pub struct OpenShiftHost {
    pub name: Setting<Arc<str>>,
    /// The default of its public name, which follows no override of `name`.
    pub gathered_name: Option<Arc<str>>,
    /// The one that the inventory gives, or else the one that was gathered.
    pub address: Option<Setting<IpAddr>>,
    /// The one that the installer takes. 3.11 no longer reads `openshift_ip`.
    pub installers_address: Option<Setting<IpAddr>>,
    pub config_base: &'static str,
    pub deployment_type: Arc<str>,
    /// What the services' names start with.
    pub service_type: Arc<str>,
    pub image_tag: Option<Arc<str>>,
    pub is_containerized: bool,
    pub proxies: Proxies,
    pub no_proxy: Option<Listed>,
    pub generates_no_proxy: bool,
    pub cluster_hostname: Option<Setting<Arc<str>>>,
    pub cloud: Option<Arc<str>>,
    /// Null unless the cloud is AWS and both keys are set.
    pub aws_keys: Value,
}

impl OpenShiftHost {
    pub fn read(reader: &Reader, cluster: &Cluster) -> Self {
        let release = cluster.release.value;
        let cloud = reader.value("openshift_cloudprovider_kind", word);
        let aws_keys = aws_keys(reader, cloud.as_deref());
        let address = reader
            .parsed("openshift_ip", address)
            .or_else(|| reader.fallback_address("ansible_default_ipv4"));
        let installers_address = gathered_address(reader).filter(|_| release.since(11)).or(address.clone());
        if cluster.roles.all.contains(&reader.host) {
            cluster.compare(reader);
            address.iter().for_each(|address| cluster.networks.check_address(reader, address));
        }
        let deployment_type =
            cluster::deployment_type(reader, release).unwrap_or_else(|| cluster.deployment_type.clone());
        let service_type = match &*deployment_type {
            "origin" => "origin",
            "enterprise" if !release.since(7) => "openshift",
            _ => "atomic-openshift",
        };
        let service_type = release
            .since(8)
            .then(|| reader.value("openshift_service_type", word))
            .flatten()
            .unwrap_or(service_type.into());
        let (own_tag, shared_tag) = (cluster::image_tag(reader, release), cluster.image_tag.clone());
        let gathered_name = gathered_name(reader, release, address.as_ref());
        Self {
            name: given_name(reader, release).or(gathered_name.clone()).unwrap_or_else(|| reader.own_name()),
            gathered_name: gathered_name.map(|name| name.value),
            address,
            installers_address,
            config_base: if &*deployment_type == "enterprise" && !release.since(4) {
                "/etc/openshift"
            } else {
                "/etc/origin"
            },
            deployment_type,
            service_type,
            image_tag: if release.has_static_pods() {
                shared_tag.or(own_tag)
            } else {
                own_tag.or(shared_tag)
            },
            is_containerized: reader.switch("containerized", false),
            proxies: Proxies::read(reader, "openshift_http_proxy", "openshift_https_proxy"),
            no_proxy: Listed::read(reader, "openshift_no_proxy"),
            generates_no_proxy: reader.switch("openshift_generate_no_proxy_hosts", true),
            cluster_hostname: reader.parsed(cluster::HOSTNAME, word).or_else(|| cluster.hostname.clone()),
            cloud,
            aws_keys,
        }
    }

    pub fn is_enterprise(&self) -> bool {
        self.deployment_type.ends_with("enterprise")
    }

    /// The MTU of the overlay, which takes 50 bytes of each packet.
    pub fn sdn_mtu(&self, reader: &Reader) -> Option<u32> {
        let of_interface = || {
            let default_route = gathered_address(reader).map(|it| it.value);
            let is_the_nodes = default_route.is_none()
                || default_route == self.installers_address.as_ref().map(|it| it.value);
            let mtu = reader.field("ansible_default_ipv4", "mtu").filter(|_| is_the_nodes)?;
            number(&mtu.value).ok()?.checked_sub(50)
        };
        reader.value("openshift_node_sdn_mtu", number).or_else(of_interface)
    }
}

fn gathered_address(reader: &Reader) -> Option<Setting<IpAddr>> {
    let gathered = reader.field("ansible_default_ipv4", "address")?;
    Some(gathered.with(address(&gathered.value).ok()?))
}

fn given_name(reader: &Reader, release: Release) -> Option<Setting<Arc<str>>> {
    let overridden =
        release.has_static_pods().then(|| reader.parsed("openshift_kubelet_name_override", word));
    overridden.flatten().or_else(|| reader.parsed("openshift_hostname", word))
}

/// The first name that the release accepts. If it would refuse both, it names the host by its address.
fn gathered_name(
    reader: &Reader,
    release: Release,
    address: Option<&Setting<IpAddr>>,
) -> Option<Setting<Arc<str>>> {
    let is_usable = |name: &&Setting<Arc<str>>| {
        let name = &*name.value;
        !name.starts_with("localhost")
            && !name.ends_with("localdomain")
            && (release.since(5) || name.contains('.') && !(release.since(4) && name.ends_with("novalocal")))
            && (!release.since(7) || name.len() <= 63)
    };
    let names = ["ansible_fqdn", "ansible_nodename"].map(|fact| reader.parsed(fact, word));
    let by_address = || {
        let address = address.filter(|_| names.iter().all(Option::is_some))?;
        Some(address.with(address.value.to_string().into()))
    };
    let short_name = || reader.parsed("ansible_hostname", word).filter(|name| is_usable(&name));
    let name = names.iter().flatten().find(is_usable).cloned().or_else(by_address).or_else(short_name)?;
    Some(if release.since(7) { name.with(name.value.to_lowercase().into()) } else { name })
}

fn aws_keys(reader: &Reader, cloud: Option<&str>) -> Value {
    let key = |variable| {
        let key = reader.raw(variable)?;
        reader.var_store.loader().secrets().add(&key.value.expose_text().unwrap_or_default());
        text(&key.value)
            .map_err(|fault| reader.report(key.clone().concealed().error(Code::InvalidSetting, fault)))
            .ok()
    };
    match (
        cloud,
        key("openshift_cloudprovider_aws_access_key"),
        key("openshift_cloudprovider_aws_secret_key"),
    ) {
        (Some("aws"), Some(access), Some(secret)) => {
            present([("access_key", access.into()), ("secret_key", secret.into())])
        }
        _ => Value::None,
    }
}

/// `role_variable`, else the cluster's level.
pub fn debug_level(reader: &Reader, role_variable: &'static str) -> u32 {
    reader.value(reader.first_set(&[role_variable, "debug_level"]), number).unwrap_or(2)
}

/// A mapping of environment variables, every value as text.
pub fn environment(value: &Value) -> Parsed<Value> {
    let variable = |(name, value): (Arc<str>, Value)| {
        if !is_variable_name(&name) {
            return Err(format!("holds {name:?}, which is not the name of an environment variable"));
        }
        let value = if value.is_none() { Ok("".into()) } else { text(&value) };
        value
            .map(|value| (name.clone(), value))
            .map_err(|fault| format!("has a value of `{name}` that {fault}"))
    };
    mapping(value)?.into_iter().map(variable).collect::<Parsed<Vec<_>>>().map(Value::dict)
}
