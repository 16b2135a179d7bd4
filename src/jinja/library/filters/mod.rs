//! Jinja's and Ansible's own filters.

use super::registry::Table;

pub(super) const TABLES: &[Table] = &[];
pub(super) const MARKER_AWARE: Table = &[];
