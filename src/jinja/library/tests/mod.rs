//! Jinja's and Ansible's own tests.

use super::registry::Table;

pub(super) const TABLES: &[Table] = &[];
pub(super) const MARKER_AWARE: Table = &[];
