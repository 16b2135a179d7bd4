//! Which keys systemd knows, and in which sections of a unit.

use std::collections::BTreeMap;
use std::sync::LazyLock;

/// The sections that take each key.
pub static SECTIONS_OF: LazyLock<BTreeMap<&str, Vec<&str>>> = LazyLock::new(|| {
    let groups = include_str!("unit_keys.txt").split("\n[").filter_map(|group| group.split_once("]\n"));
    groups
        .flat_map(|(sections, keys)| {
            keys.split_whitespace().map(move |key| (key, sections.split(' ').collect()))
        })
        .collect()
});
