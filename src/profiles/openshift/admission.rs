//! 3.11's admission plugins: the user's or the default one, and the two that configure builds.

use super::fact_values::{as_data, get, merged, or, or_marker, without_empty};
use crate::profiles::present;
use crate::profiles::reader::Reader;
use crate::value::{Result, Value};

/// The default of `openshift_master_admission_plugin_config`: images that are marked as denied do not run.
const IMAGE_POLICY: &str = "
openshift.io/ImagePolicy:
  configuration:
    apiVersion: v1
    kind: ImagePolicyConfig
    executionRules:
      - {name: execution-denied, reject: true, skipOnResolutionFailure: true,
         onResources: [{resource: pods}, {resource: builds}],
         matchImageAnnotations: [{key: images.openshift.io/deny-execution, value: 'true'}]}
";

/// `openshift.master.admission_plugin_config`. `builds` is what [`builds`] gave.
pub fn plugins(reader: &Reader, builds: &Value) -> Value {
    const VARIABLE: &str = "openshift_master_admission_plugin_config";
    let given = if reader.is_defined(VARIABLE) { reader.passed(VARIABLE) } else { IMAGE_POLICY.into() };
    let older = reader.passed("openshift_master_kube_admission_plugin_config");
    let given = or(without_empty(merged(&as_data(given), &as_data(older))), present([]));
    let parts =
        [given, get(&get(builds, "builddefaults"), "config"), get(&get(builds, "buildoverrides"), "config")];
    let entries = parts.iter().map(|part| part.expect_dict()?.entries()).collect::<Result<Vec<_>>>();
    or_marker(entries.map(|parts| Value::dict(parts.iter().flat_map(|part| part.as_ref().clone()))))
}

/// `openshift.builddefaults` and `openshift.buildoverrides`, by those names.
pub fn builds(reader: &Reader, common: &Value) -> Value {
    let overrides = |name: &str| reader.passed(&format!("openshift_buildoverrides_{name}"));
    const FORCE_PULL: &str = "openshift_buildoverrides_force_pull";
    let force_pull =
        reader.passed_through(FORCE_PULL, &format!("'' if {FORCE_PULL} == '' else {FORCE_PULL} | bool"));
    let settings = [("forcePull", force_pull), ("tolerations", as_data(overrides("tolerations")))];
    let config = or(as_data(overrides("json")), plugin("BuildOverrides", &overrides, settings));
    present([
        ("builddefaults", build_defaults(reader, common)),
        ("buildoverrides", present([("config", without_empty(config))])),
    ])
}

fn build_defaults(reader: &Reader, common: &Value) -> Value {
    const NAMES: [&str; 3] = ["http_proxy", "https_proxy", "no_proxy"];
    const GIT_NAMES: [&str; 3] = ["git_http_proxy", "git_https_proxy", "git_no_proxy"];
    let given = |name: &str| reader.passed(&format!("openshift_builddefaults_{name}"));
    let proxies = NAMES.map(|name| or(given(name), get(common, name)));
    let git: [Value; 3] = std::array::from_fn(|at| or(given(GIT_NAMES[at]), proxies[at].clone()));

    let names = NAMES.map(str::to_uppercase).into_iter().chain(NAMES.map(String::from));
    let variable =
        |(name, value): (String, &Value)| present([("name", name.into()), ("value", or(value.clone(), ""))]);
    let amounts =
        |kind: &str| present(["cpu", "memory"].map(|it| (it, given(&format!("resources_{kind}_{it}")))));
    let settings = ["gitHTTPProxy", "gitHTTPSProxy", "gitNoProxy"].into_iter().zip(git.clone()).chain([
        ("env", Value::list(names.zip(proxies.iter().cycle()).map(variable))),
        ("resources", present(["requests", "limits"].map(|kind| (kind, amounts(kind))))),
    ]);
    let config = without_empty(or(as_data(given("json")), plugin("BuildDefaults", &given, settings)));
    let facts = NAMES.into_iter().zip(proxies).chain(GIT_NAMES.into_iter().zip(git));
    present(facts.chain([("config", without_empty_variables(&config))]))
}

/// A build plugin's configuration: `settings`, and those that both plugins have.
fn plugin(
    name: &str,
    given: &dyn Fn(&str) -> Value,
    settings: impl IntoIterator<Item = (&'static str, Value)>,
) -> Value {
    let shared = [
        ("apiVersion", "v1".into()),
        ("kind", format!("{name}Config").into()),
        ("imageLabels", as_data(given("image_labels"))),
        ("nodeSelector", as_data(given("nodeselectors"))),
        ("annotations", as_data(given("annotations"))),
    ];
    present([(name, present([("configuration", present(shared.into_iter().chain(settings)))]))])
}

fn without_empty_variables(config: &Value) -> Value {
    const PATH: [&str; 3] = ["BuildDefaults", "configuration", "env"];
    let variables = PATH.iter().fold(config.clone(), |value, key| get(&value, key));
    let Some(variables) = variables.as_sequence() else { return config.clone() };
    let kept = variables.iter().filter(|variable| get(variable, "value").as_str() != Some("")).cloned();
    merged(config, &PATH.iter().rev().fold(Value::list(kept), |value, key| present([(*key, value)])))
}
