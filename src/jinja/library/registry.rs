//! Finds a filter or a test by its short or qualified name.

use std::sync::LazyLock;

use super::{Call, Function, extended, filters, tests};
use crate::value::Error;

pub(super) type Table = &'static [(&'static str, Call)];
type Index = foldhash::HashMap<&'static str, Function>;

static FILTERS: LazyLock<Index> = LazyLock::new(|| index(filters::TABLES, filters::MARKER_AWARE));
static TESTS: LazyLock<Index> = LazyLock::new(|| index(tests::TABLES, tests::MARKER_AWARE));

/// Short names that Ansible still redirects to collections, apart from the address filters.
const REDIRECTED_FILTERS: &[&str] = &[];

fn index(tables: &[Table], marker_aware: Table) -> Index {
    let entry = |accepts_markers| move |&(name, call): &(_, Call)| (name, Function { call, accepts_markers });
    tables.iter().copied().flatten().map(entry(false)).chain(marker_aware.iter().map(entry(true))).collect()
}

fn short(name: &str) -> &str {
    name.strip_prefix("ansible.builtin.").or_else(|| name.strip_prefix("ansible.legacy.")).unwrap_or(name)
}

pub fn filter(name: &str) -> Option<Function> {
    FILTERS.get(short(name)).copied().or_else(|| extended::filter(name))
}

pub fn test(name: &str) -> Option<Function> {
    TESTS.get(short(name)).copied().or_else(|| extended::test(name))
}

/// The error for a name that [`filter`] does not know.
pub fn missing_filter(name: &str) -> Error {
    missing("filter", name, &FILTERS, REDIRECTED_FILTERS)
}

pub fn missing_test(name: &str) -> Error {
    missing("test", name, &TESTS, &[])
}

/// Always a refusal: Ansible may find the name in a collection or a role's plugins, and go on.
fn missing(kind: &str, name: &str, known: &Index, redirected: &[&str]) -> Error {
    let error = Error::unsupported(format_args!("the {kind} '{name}'"));
    if short(name).contains('.') || redirected.contains(&short(name)) {
        return error.help("it comes from a collection, whose Python is never loaded");
    }
    let distances = known.keys().map(|known| (strsim::damerau_levenshtein(known, short(name)), *known));
    match distances.min().filter(|(distance, _)| *distance <= name.len() / 4) {
        Some((_, near)) => error.help(format!("did you mean '{near}'?")),
        None => {
            error.help(format!("Ansible has no built-in {kind} of that name, and plugins are never loaded"))
        }
    }
}
