//! Finds the filters and tests that reach beyond their arguments, or come from a collection or installer.

use super::registry::{Table, short};
use super::{Function, community, crypt, dates, disk, network, openshift, random, utils};

const BUILTIN: &[Table] = &[crypt::FILTERS, dates::FILTERS, disk::FILTERS, random::FILTERS];
/// The collection filters that Ansible still finds by their short names.
const REDIRECTED: [&str; 2] = ["json_query", "random_mac"];

fn find(tables: &[Table], name: &str) -> Option<Function> {
    let &(_, call) = tables.iter().copied().flatten().find(|(each, _)| *each == name)?;
    Some(Function { call, accepts_markers: false })
}

/// By the name as written, short or qualified.
pub fn filter(name: &str) -> Option<Function> {
    match short(name).rsplit_once('.') {
        Some(("ansible.utils", name)) => find(utils::TABLES, name),
        Some(("community.general", name)) => find(community::TABLES, name),
        Some(_) => None,
        None if REDIRECTED.contains(&short(name)) => find(community::TABLES, short(name)),
        None => find(BUILTIN, short(name)),
    }
}

pub fn test(name: &str) -> Option<Function> {
    match name.rsplit_once('.') {
        Some(("ansible.utils", name)) => find(&[network::TESTS], name),
        Some(("community.general", name)) => find(&[community::TESTS], name),
        _ => find(&[disk::TESTS], short(name)),
    }
}

/// The address filters under the two names that they had before `ansible.utils`.
pub fn legacy_filter(name: &str) -> Option<Function> {
    find(&[network::FILTERS], name.strip_prefix("ansible.netcommon.").unwrap_or(short(name)))
}

/// Later releases put `lib_utils_` before the same names.
pub fn openshift_filter(name: &str) -> Option<Function> {
    find(openshift::TABLES, name.strip_prefix("lib_utils_").unwrap_or(name))
}
