//! The API types to federate. However a type is spelled, it has one name.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::reader::{Parsed, Reader, entries, mapping, word};
use crate::diagnostic::near_spelling;
use crate::inventory::HostId;
use crate::value::Value;

const NAMESPACED: &str = "Namespaced";
const CLUSTER: &str = "Cluster";
const RBAC: &str = "rbac.authorization.k8s.io";

/// Kind, plural, group, version and scope. A name without a group means the first that has it.
const KNOWN: &[[&str; 5]] = &[
    ["ConfigMap", "configmaps", "", "v1", NAMESPACED],
    ["Endpoints", "endpoints", "", "v1", NAMESPACED],
    ["LimitRange", "limitranges", "", "v1", NAMESPACED],
    ["Namespace", "namespaces", "", "v1", CLUSTER],
    ["PersistentVolume", "persistentvolumes", "", "v1", CLUSTER],
    ["PersistentVolumeClaim", "persistentvolumeclaims", "", "v1", NAMESPACED],
    ["Pod", "pods", "", "v1", NAMESPACED],
    ["ReplicationController", "replicationcontrollers", "", "v1", NAMESPACED],
    ["ResourceQuota", "resourcequotas", "", "v1", NAMESPACED],
    ["Secret", "secrets", "", "v1", NAMESPACED],
    ["Service", "services", "", "v1", NAMESPACED],
    ["ServiceAccount", "serviceaccounts", "", "v1", NAMESPACED],
    ["DaemonSet", "daemonsets", "apps", "v1", NAMESPACED],
    ["Deployment", "deployments", "apps", "v1", NAMESPACED],
    ["ReplicaSet", "replicasets", "apps", "v1", NAMESPACED],
    ["StatefulSet", "statefulsets", "apps", "v1", NAMESPACED],
    ["CronJob", "cronjobs", "batch", "v1", NAMESPACED],
    ["Job", "jobs", "batch", "v1", NAMESPACED],
    ["HorizontalPodAutoscaler", "horizontalpodautoscalers", "autoscaling", "v1", NAMESPACED],
    ["PodDisruptionBudget", "poddisruptionbudgets", "policy", "v1", NAMESPACED],
    ["Ingress", "ingresses", "networking.k8s.io", "v1", NAMESPACED],
    ["Ingress", "ingresses", "extensions", "v1beta1", NAMESPACED],
    ["NetworkPolicy", "networkpolicies", "networking.k8s.io", "v1", NAMESPACED],
    ["ClusterRole", "clusterroles", RBAC, "v1", CLUSTER],
    ["ClusterRoleBinding", "clusterrolebindings", RBAC, "v1", CLUSTER],
    ["Role", "roles", RBAC, "v1", NAMESPACED],
    ["RoleBinding", "rolebindings", RBAC, "v1", NAMESPACED],
    ["PriorityClass", "priorityclasses", "scheduling.k8s.io", "v1", CLUSTER],
    ["StorageClass", "storageclasses", "storage.k8s.io", "v1", CLUSTER],
    ["CustomResourceDefinition", "customresourcedefinitions", "apiextensions.k8s.io", "v1", CLUSTER],
    ["DeploymentConfig", "deploymentconfigs", "apps.openshift.io", "v1", NAMESPACED],
    ["ImageStream", "imagestreams", "image.openshift.io", "v1", NAMESPACED],
    ["Route", "routes", "route.openshift.io", "v1", NAMESPACED],
];

const FIELDS: [&str; 5] = ["kind", "plural", "group", "version", "scope"];

/// The values of [`FIELDS`].
type Type = [Arc<str>; 5];

/// Each type by its name, `<plural>[.<group>]`. Only the first master has any.
pub fn read(reader: &Reader, first_master: HostId) -> Value {
    let listed = || reader.value("noderender_federated_types", types);
    let types = (reader.host == first_master).then(listed).flatten().unwrap_or_default();
    Value::dict(types.into_iter().map(|(name, fields)| (name, Value::dict(FIELDS.into_iter().zip(fields)))))
}

fn types(value: &Value) -> Parsed<BTreeMap<String, Type>> {
    let mut types = Vec::new();
    for item in value.as_sequence().unwrap_or_else(|| Arc::new(vec![value.clone()])).iter() {
        match item {
            Value::Dict(_) => types.push(described(item)?),
            _ => types.extend(entries(item)?.iter().map(|name| known(name)).collect::<Parsed<Vec<_>>>()?),
        }
    }
    let named = |fields: Type| {
        let [_, plural, group, ..] = &fields;
        (if group.is_empty() { plural.to_string() } else { format!("{plural}.{group}") }, fields)
    };
    let mut by_name: BTreeMap<String, Type> = BTreeMap::new();
    for (name, fields) in types.into_iter().map(named) {
        // Every federated type is in one API group, where a kind and a plural can each be used once.
        let clashes = |other: &Type| {
            *other != fields && (other[0].eq_ignore_ascii_case(&fields[0]) || other[1] == fields[1])
        };
        if let Some((other, _)) = by_name.iter().find(|(_, other)| clashes(other)) {
            return Err(format!("lists `{other}` and `{name}`, which would share a federated CRD; keep one"));
        }
        by_name.insert(name, fields);
    }
    Ok(by_name)
}

const HOW_TO_DESCRIBE: &str =
    "{kind: Widget, plural: widgets, group: example.com, version: v1, scope: Namespaced}";

fn known(written: &str) -> Parsed<Type> {
    let (name, wanted_group) =
        written.split_once('.').map_or((written, None), |(name, group)| (name, Some(group)));
    let is_meant = |[kind, plural, group, ..]: &&[&str; 5]| {
        (name.eq_ignore_ascii_case(kind) || name.eq_ignore_ascii_case(plural))
            && wanted_group.is_none_or(|wanted| wanted.eq_ignore_ascii_case(group))
    };
    KNOWN.iter().find(is_meant).map(|fields| fields.map(Arc::from)).ok_or_else(|| {
        match near_spelling(name, KNOWN.iter().flat_map(|[kind, plural, ..]| [kind, plural])) {
            Some(near) => format!("lists the unknown type `{written}`; did you mean `{near}`?"),
            None => format!("lists the unknown type `{written}`; describe it as `{HOW_TO_DESCRIBE}`"),
        }
    })
}

fn described(value: &Value) -> Parsed<Type> {
    let given = mapping(value)?;
    let field = |name: &str, is_valid: fn(&str) -> bool| {
        let value = given.iter().find(|(key, _)| &**key == name).and_then(|(_, value)| word(value).ok());
        let fault = || format!("describes a type without a valid `{name}`; write `{HOW_TO_DESCRIBE}`");
        value.filter(|value| is_valid(value)).ok_or_else(fault)
    };
    // The federated type's names are these with a prefix.
    let is_name =
        |text: &str| is_label(&format!("federated{}", text.to_lowercase())) && is_label(&text.to_lowercase());
    let is_group = |text: &str| {
        text.len() <= 253
            && text.to_lowercase().split('.').all(|it| is_label(&format!("a{it}")) && !it.is_empty())
    };
    Ok([
        field("kind", is_name)?,
        field("plural", is_name)?.to_lowercase().into(),
        field("group", is_group)?.to_lowercase().into(),
        field("version", is_label)?,
        field("scope", |scope| [NAMESPACED, CLUSTER].contains(&scope))?,
    ])
}

/// Kubernetes' rule for the names of an API: a DNS label that starts with a letter.
fn is_label(text: &str) -> bool {
    text.len() <= 63
        && text.starts_with(|first: char| first.is_ascii_lowercase())
        && !text.ends_with('-')
        && text.chars().all(|each| each.is_ascii_lowercase() || each.is_ascii_digit() || each == '-')
}
