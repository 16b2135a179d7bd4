//! `oo_option`, and the scheduler's default policy.

use crate::jinja::library::options::Options;
use crate::jinja::library::{Args, Context, Lookup};
use crate::value::{Error, Result, Value};

pub fn lookup(name: &str) -> Option<Lookup> {
    Some(match name {
        "oo_option" => option,
        "openshift_master_facts_default_predicates" => predicates,
        "openshift_master_facts_default_priorities" => priorities,
        _ => return None,
    })
}

fn read(context: &dyn Context, args: Args) -> Result<(Vec<Value>, Options)> {
    if !context.is_openshift() {
        return Err(Error::unsupported("a lookup of openshift-ansible").help("use --profile openshift"));
    }
    Options::read(args)
}

fn defined(context: &dyn Context, name: &str) -> Option<Value> {
    Some(context.variable(name)).filter(|it| !it.defined().is_err_and(|error| error.is_undefined()))
}

/// The variable `cli_NAME`, else the environment's `NAME`, else empty text.
fn option(context: &dyn Context, args: Args) -> Result<Vec<Value>> {
    let value = |term: &Value| {
        let name = term.expect_str()?.split_whitespace().next().unwrap_or_default();
        let from_environment = || context.environment_variable(name).unwrap_or_default().into();
        Ok(defined(context, &format!("cli_{name}")).unwrap_or_else(from_environment))
    };
    read(context, args)?.0.iter().map(value).collect()
}

/// The second number of the release, from 6 to 11.
fn minor_release(context: &dyn Context, options: &Options) -> Result<u8> {
    let release = options.get("short_version").cloned().or_else(|| defined(context, "openshift_release"));
    let release = release.unwrap_or_else(|| context.variable("openshift_version"));
    let release = release.expect_str()?;
    let minor =
        release.trim_start_matches('v').strip_prefix("3.").and_then(|it| it.split('.').next()?.parse().ok());
    let minor = minor.filter(|minor| (6..=11).contains(minor)).or((release == "latest").then_some(11));
    minor.ok_or_else(|| Error::new(format!("the release {release} has no default scheduler policy")))
}

fn predicates(context: &dyn Context, args: Args) -> Result<Vec<Value>> {
    let (_, options) = read(context, args)?;
    let minor = minor_release(context, &options)?;
    let policy = [
        ("NoVolumeZoneConflict", 6..=11),
        ("MaxEBSVolumeCount", 6..=11),
        ("MaxGCEPDVolumeCount", 6..=11),
        ("MaxAzureDiskVolumeCount", 7..=11),
        ("MatchInterPodAffinity", 6..=11),
        ("NoDiskConflict", 6..=11),
        ("GeneralPredicates", 6..=11),
        ("PodToleratesNodeTaints", 6..=11),
        ("CheckNodeMemoryPressure", 6..=11),
        ("CheckNodeDiskPressure", 6..=11),
        ("NoVolumeNodeConflict", 7..=8),
        ("CheckVolumeBinding", 9..=11),
    ];
    let current = policy.into_iter().filter(|(_, releases)| releases.contains(&minor));
    let mut found: Vec<_> = current.map(|(name, _)| Value::dict([("name", name)])).collect();
    if options.get("regions_enabled").map_or(Ok(true), Value::truthy)? {
        let affinity = Value::dict([("serviceAffinity", Value::dict([("labels", Value::list(["region"]))]))]);
        found.push(Value::dict([("name", "Region".into()), ("argument", affinity)]));
    }
    Ok(found)
}

fn priorities(context: &dyn Context, args: Args) -> Result<Vec<Value>> {
    let (_, options) = read(context, args)?;
    minor_release(context, &options)?;
    let policy = [
        ("SelectorSpreadPriority", 1),
        ("InterPodAffinityPriority", 1),
        ("LeastRequestedPriority", 1),
        ("BalancedResourceAllocation", 1),
        ("NodePreferAvoidPodsPriority", 10_000),
        ("NodeAffinityPriority", 1),
        ("TaintTolerationPriority", 1),
    ];
    let mut found = policy
        .map(|(name, weight)| Value::dict([("name", name.into()), ("weight", Value::Int(weight))]))
        .to_vec();
    if options.get("zones_enabled").map_or(Ok(true), Value::truthy)? {
        let spread = Value::dict([("serviceAntiAffinity", Value::dict([("label", "zone")]))]);
        found.push(Value::dict([("name", "Zone".into()), ("argument", spread), ("weight", 2.into())]));
    }
    Ok(found)
}
