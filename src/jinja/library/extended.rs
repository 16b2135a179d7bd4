//! The filters and tests that need the controller's disk or come from a collection, by name.

use super::Function;

/// By the name as written, short or qualified.
pub fn filter(_name: &str) -> Option<Function> {
    None
}

pub fn test(_name: &str) -> Option<Function> {
    None
}

/// Short names that Ansible has since moved into collections.
pub fn legacy_filter(_name: &str) -> Option<Function> {
    None
}

pub fn openshift_filter(_name: &str) -> Option<Function> {
    None
}
