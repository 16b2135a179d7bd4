//! Finds a filter or a test by its short or qualified name.

use std::sync::LazyLock;

use super::{Call, Context, Function, PluginKind, RUN_PLUGINS, extended, filters, predicates};
use crate::input::ansible_version::{Behaviour, Behaviours};
use crate::value::{Error, Result};

pub(super) type Table = &'static [(&'static str, Call)];
type Index = foldhash::HashMap<&'static str, Function>;

static FILTERS: LazyLock<Index> = LazyLock::new(|| index(filters::TABLES, filters::MARKER_AWARE));
static TESTS: LazyLock<Index> = LazyLock::new(|| index(predicates::TABLES, predicates::MARKER_AWARE));

fn index(tables: &[Table], marker_aware: Table) -> Index {
    let entry = |accepts_markers| move |&(name, call): &(_, Call)| (name, Function { call, accepts_markers });
    tables.iter().copied().flatten().map(entry(false)).chain(marker_aware.iter().map(entry(true))).collect()
}

pub(super) fn short(name: &str) -> &str {
    name.strip_prefix("ansible.builtin.").or_else(|| name.strip_prefix("ansible.legacy.")).unwrap_or(name)
}

pub fn filter(name: &str) -> Option<Function> {
    FILTERS.get(short(name)).copied().or_else(|| extended::filter(name))
}

pub fn test(name: &str) -> Option<Function> {
    TESTS.get(short(name)).copied().or_else(|| extended::test(name))
}

/// Why the release that is imitated lacks a filter or test that others have.
pub fn absence(name: &str, behaviours: Behaviours) -> Option<String> {
    const JINJAS_OWN: &str = "abs attr batch capitalize center count d default dictsort e escape filesizeformat \
        first float forceescape format indent int items join last length list lower map max min pprint reject \
        rejectattr replace reverse round safe select selectattr slice sort string striptags sum title tojson trim \
        truncate upper urlencode urlize wordcount wordwrap xmlattr";
    let bare = short(name);
    if bare != name
        && !behaviours.has(Behaviour::QualifiedJinjaFilters)
        && JINJAS_OWN.split(' ').any(|it| it == bare)
    {
        return Some(format!("write '{bare}', which is Jinja's own"));
    }
    behaviours
        .later_arrival(bare)
        .map(|first| format!("it came with ansible-core {first}; see --ansible-version"))
}

/// The error for a name that [`filter`] does not know.
pub fn missing_filter(name: &str) -> Error {
    let error = missing("filter", name, &FILTERS);
    match test(name) {
        Some(_) => error.help(format!("it is a test: write 'is {name}', or pass --legacy")),
        None => error,
    }
}

pub fn missing_test(name: &str) -> Error {
    missing("test", name, &TESTS)
}

/// Always a refusal: Ansible may find the name in a collection or a role's plugins, and go on.
fn missing(kind: &str, name: &str, known: &Index) -> Error {
    let error = Error::unsupported(format_args!("the {kind} '{name}'"));
    if extended::legacy_filter(name).is_some() {
        return error.help(format!("write 'ansible.utils.{name}', or pass --legacy"));
    }
    if extended::openshift_filter(name).is_some() {
        return error.help("it is openshift-ansible's own: pass --profile openshift");
    }
    if short(name).contains('.') {
        return error.help(RUN_PLUGINS);
    }
    let distances = known.keys().map(|known| (strsim::damerau_levenshtein(known, short(name)), *known));
    match distances.min().filter(|(distance, _)| *distance <= name.len() / 4) {
        Some((_, near)) => error.help(format!("did you mean '{near}'?")),
        None => error.help(RUN_PLUGINS),
    }
}

pub(super) fn is_filter(context: &dyn Context, name: &str) -> Result<bool> {
    const REDIRECTED: [&str; 2] = ["random_mac", "k8s_config_resource_name"];
    let may_exist = REDIRECTED.contains(&name) || extended::legacy_filter(name).is_some();
    is_known(context, PluginKind::Filter, name, filter(name).is_some(), may_exist)
}

pub(super) fn is_test(context: &dyn Context, name: &str) -> Result<bool> {
    is_known(context, PluginKind::Test, name, test(name).is_some(), false)
}

/// Whether Ansible has a name that we lack depends on the collections installed beside it.
fn is_known(
    context: &dyn Context,
    kind: PluginKind,
    name: &str,
    is_ours: bool,
    is_redirected: bool,
) -> Result<bool> {
    if !is_ours && let Some(exists) = context.has_plugin(kind, name)? {
        return Ok(exists);
    }
    if !is_ours && (is_redirected || short(name).contains('.')) {
        return Err(Error::unsupported(format_args!("asking whether the plugin '{name}' is installed")));
    }
    Ok(is_ours)
}

#[cfg(test)]
mod book {
    use std::collections::BTreeSet;
    use std::sync::Arc;

    use pretty_assertions::assert_eq;

    use super::{Behaviours, FILTERS, TESTS};
    use crate::jinja::library::bytes::Bytes;
    use crate::jinja::library::methods;
    use crate::value::{Map, Value};

    /// The rows of the table under a heading, each with the names that it lists.
    fn rows(heading: &str) -> impl Iterator<Item = (&'static str, impl Iterator<Item = &'static str>)> {
        let mut sections = include_str!("../../../book/src/filters.md").split("\n## ");
        let section = sections.find(|section| section.starts_with(heading)).unwrap();
        let rows = section.lines().filter_map(|line| line.strip_prefix("| "));
        rows.map(|row| (row, row.split('`').skip(1).step_by(2)))
    }

    #[test]
    fn lists_exactly_the_filters_and_tests() {
        for (heading, index) in [("Filters", &FILTERS), ("Tests", &TESTS)] {
            let listed: BTreeSet<_> = rows(heading).flat_map(|(_, names)| names).collect();
            assert_eq!(listed, index.keys().copied().collect());
        }
    }

    #[test]
    fn lists_methods_that_exist() {
        let bytes = Value::Object(Arc::new(Bytes(Vec::new())));
        let samples = [
            "".into(),
            Vec::new().into(),
            Value::tuple([]),
            Map::default().into(),
            1.into(),
            1.5.into(),
            bytes,
        ];
        for (row, names) in rows("Methods") {
            for name in names {
                let sample = samples.iter().find(|sample| row.starts_with(sample.type_name())).unwrap();
                assert!(
                    methods::exists(sample, name, Behaviours { legacy: true, ..Behaviours::default() }),
                    "{name}"
                );
                assert_eq!(
                    methods::exists(sample, name, Behaviours::default()),
                    !row.contains("--legacy"),
                    "{name}"
                );
            }
        }
    }
}
