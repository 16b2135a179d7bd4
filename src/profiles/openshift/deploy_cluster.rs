//! The rest of the facts that 3.11's `deploy_cluster.yml` reads. What only a host or its cloud could tell is unknown.

use std::collections::BTreeSet;

use super::admission;
use super::cluster::Cluster;
use super::fact_values::{as_data, get, merged, or, or_marker, without_empty};
use super::host::OpenShiftHost;
use super::installer::url;
use crate::profiles::assumed::Assumptions;
use crate::profiles::builder::ProfileFactsBuilder;
use crate::profiles::present;
use crate::profiles::reader::{Reader, number, text, unknown};
use crate::value::{Result, Value};

/// `facts` is the `openshift` variable as every release has it.
pub fn complete(reader: &Reader, cluster: &Cluster, host: &OpenShiftHost, facts: &Value) -> Value {
    let is_master = cluster.roles.masters.contains(&reader.host);
    // The installer asks these clouds' metadata services.
    let is_in_cloud = matches!(host.cloud.as_deref(), Some("aws" | "gce" | "openstack"));
    let common = addresses(reader, is_in_cloud, &get(facts, "common"));
    let common = merged(&common, &certificate_names(reader, is_master, &common));
    let mtu = present([("sdn_mtu", reader.unknown_fact("ansible_default_ipv4"))]);
    let node = Some(get(facts, "node")).filter(|node| !node.is_none()).map(|node| merged(&mtu, &node));
    let builds = is_master.then(|| admission::builds(reader, &common));
    let master = builds.as_ref().map(|builds| master(reader, host, &common, &get(facts, "master"), builds));
    let more = present([
        ("common", common),
        ("node", node.into()),
        ("master", master.into()),
        ("provider", is_in_cloud.then(|| unknown("the cloud's metadata")).into()),
    ]);
    merged(&merged(facts, &more), &builds.unwrap_or_else(|| present([])))
}

/// The variables that the installer's own modules set from what they find on a host.
pub fn set_probed_variables(builder: &mut ProfileFactsBuilder, assumptions: &Assumptions) {
    let probed = builder.read_all(|reader| {
        // A fresh host has no OpenShift, so the installer leaves its version undefined.
        let is_fresh = assumptions.systems.contains_key(reader.inventory_name());
        let names =
            ["openshift_logging_facts"].into_iter().chain((!is_fresh).then_some("openshift_current_version"));
        Vec::from_iter(
            names.filter(|name| !reader.is_defined(name)).map(|name| (name, reader.unknown_fact(name))),
        )
    });
    for (host, variables) in probed {
        variables.into_iter().for_each(|(name, value)| builder.set(host, name, value));
    }
}

fn addresses(reader: &Reader, is_in_cloud: bool, common: &Value) -> Value {
    let ip = or(get(common, "ip"), reader.unknown_fact("ansible_default_ipv4"));
    let public = |variable, default| {
        let in_cloud =
            is_in_cloud.then(|| unknown(format!("the cloud's metadata, unless `{variable}` is set")));
        or(reader.passed(variable), in_cloud.unwrap_or(default))
    };
    let addresses = present([
        ("public_ip", public("openshift_public_ip", ip.clone())),
        ("public_hostname", public("openshift_public_hostname", get(common, "public_hostname"))),
        ("ip", ip),
    ]);
    merged(common, &addresses)
}

/// The names that a host's certificates are made for.
fn certificate_names(reader: &Reader, is_master: bool, common: &Value) -> Value {
    let of = |facts: [&str; 2]| facts.map(|name| get(common, name)).to_vec();
    let (mut internal, mut public) = (of(["hostname", "ip"]), of(["public_hostname", "public_ip"]));
    if is_master {
        let suffixes = ["", ".default", ".default.svc", ".default.svc.cluster.local"];
        let services =
            ["openshift", "kubernetes"].map(|name| suffixes.map(|suffix| format!("{name}{suffix}").into()));
        internal.extend(services.into_iter().flatten().chain([get(common, "kube_svc_ip")]));
        let variables = ["openshift_master_cluster_hostname", "openshift_master_cluster_public_hostname"];
        public
            .extend(variables.map(|variable| reader.passed(variable)).into_iter().filter(|it| !it.is_none()));
    }
    let sorted = |names: &[Value]| {
        or_marker(names.iter().map(Value::expose_text).collect::<Result<BTreeSet<_>>>().map(Value::list))
    };
    present([
        ("internal_hostnames", sorted(&internal)),
        ("all_hostnames", sorted(&[internal.clone(), public].concat())),
    ])
}

/// Facts of `openshift.master` that hold the variable `openshift_master_<fact>` as it is.
const PASSED: [&str; 13] = [
    "cluster_public_hostname",
    "public_api_url",
    "console_path",
    "console_port",
    "console_url",
    "public_console_url",
    "logging_public_url",
    "logout_url",
    "session_max_seconds",
    "session_name",
    "audit_policyfile",
    "image_policy_allowed_registries_for_import",
    "console_use_ssl",
];

fn master(reader: &Reader, host: &OpenShiftHost, common: &Value, facts: &Value, builds: &Value) -> Value {
    let passed = |fact: &str| reader.passed(&format!("openshift_master_{fact}"));
    let authority = |fact: &'static str| {
        let file = format!("openshift_master_{fact}_file");
        (fact, or(passed(fact), reader.passed_through(&file, &format!("lookup('file', {file})"))))
    };
    let defaults = present([
        ("console_use_ssl", true.into()),
        ("console_path", "/console".into()),
        ("console_port", "8443".into()),
        ("session_max_seconds", Value::Int(3600)),
        ("session_name", "ssn".into()),
    ]);
    let [controller_args, api_server_args] = cloud_arguments(reader, host);
    let others = [
        ("registry_url", reader.passed("oreg_url")),
        ("registry_selector", reader.passed("openshift_registry_selector")),
        ("disabled_features", as_data(reader.passed("osm_disabled_features"))),
        ("audit_config", without_empty(as_data(passed("audit_config")))),
        (
            "image_policy_config",
            image_policy(passed("image_policy_config"), passed("image_policy_allowed_registries_for_import")),
        ),
        ("admission_plugin_config", admission::plugins(reader, builds)),
        ("named_certificates", or_marker(named_certificates(passed("named_certificates")))),
        ("controller_args", controller_args),
        ("api_server_args", api_server_args),
    ];
    let given = PASSED
        .map(|fact| (fact, passed(fact)))
        .into_iter()
        .chain(["ldap_ca", "openid_ca", "github_ca"].map(authority));
    let facts = merged(&merged(facts, &defaults), &present(given.chain(others)));
    merged(&urls(reader, common, &facts), &facts)
}

/// Those that the inventory does not give.
fn urls(reader: &Reader, common: &Value, master: &Value) -> Value {
    let own_name = get(common, "hostname");
    let name = or(get(master, "cluster_hostname"), own_name.clone());
    let public_name = or(get(master, "cluster_public_hostname"), get(common, "public_hostname"));
    let api_port = reader.value("openshift_master_api_port", number).unwrap_or(8443);
    let console_port = reader.value("openshift_master_console_port", number).unwrap_or(8443);
    let api = |name: &Value| {
        Ok(url(reader.switch("openshift_master_api_use_ssl", true), &name.expose_text()?, api_port).into())
    };
    let console = |name: &Value| {
        let server =
            url(reader.switch("openshift_master_console_use_ssl", true), &name.expose_text()?, console_port);
        let path = get(master, "console_path").expose_text()?;
        Ok(format!("{server}/{}", path.strip_prefix('/').unwrap_or(&path)).into())
    };
    let loopback = format!("{}:{api_port}", text(&own_name).unwrap_or_default()).replace('.', "-");
    present([
        ("public_api_url", or_marker(api(&public_name))),
        ("console_url", or_marker(console(&name))),
        ("public_console_url", or_marker(console(&public_name))),
        ("loopback_context_name", format!("default/{loopback}/system:openshift-master").into()),
        ("loopback_user", format!("system:openshift-master/{loopback}").into()),
        ("loopback_cluster_name", loopback.into()),
    ])
}

/// The controllers' and the API server's. The user's are merged into the first, but replace the second.
fn cloud_arguments(reader: &Reader, host: &OpenShiftHost) -> [Value; 2] {
    let cloud = host.cloud.as_deref().filter(|it| ["aws", "azure", "openstack", "gce"].contains(it));
    let shared = Value::from(cloud.map(|cloud| {
        let file = format!("{}/cloudprovider/{cloud}.conf", host.config_base);
        present([("cloud-provider", Value::list([cloud])), ("cloud-config", Value::list([file]))])
    }));
    let for_aws = (cloud == Some("aws"))
        .then(|| present([("disable-attach-detach-reconcile-sync", Value::list(["true"]))]));
    let given = |variable| without_empty(as_data(reader.passed(variable)));
    [
        merged(&merged(&shared, &for_aws.into()), &given("osm_controller_args")),
        or(given("osm_api_server_args"), shared),
    ]
}

fn image_policy(config: Value, allowed_registries: Value) -> Value {
    let allowed = || {
        let registries = as_data(allowed_registries.clone()).iterate()?;
        let domains = registries.iter().map(|registry| present([("domainName", registry.clone())]));
        Ok((!registries.is_empty())
            .then(|| present([("allowedRegistriesForImport", Value::list(domains))]))
            .into())
    };
    let allowed = if allowed_registries.is_none() { Value::None } else { or_marker(allowed()) };
    merged(&without_empty(as_data(config)), &allowed)
}

/// With the paths that the files have on a master.
fn named_certificates(listed: Value) -> Result<Value> {
    let certificate = |given: &Value| {
        let mut entries = given.expect_dict()?.entries()?.as_ref().clone();
        for (key, path) in &mut entries {
            if matches!(key.as_str(), Some("certfile" | "keyfile" | "cafile")) {
                let name = path.expect_str()?.rsplit('/').next().unwrap_or_default();
                *path = format!("/etc/origin/master/named_certificates/{name}").into();
            }
        }
        entries.entry("names".into()).or_insert_with(|| unknown("a named certificate that lists no `names`"));
        Ok(Value::from(entries))
    };
    or(as_data(listed), Vec::<Value>::new())
        .iterate()?
        .iter()
        .map(certificate)
        .collect::<Result<Vec<_>>>()
        .map(Value::from)
}
