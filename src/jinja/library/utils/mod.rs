//! What `ansible.utils` has for data. Its address filters are in `network`.

mod nested;
mod paths;
mod xml;

pub use paths::lookup;

use super::registry::Table;

pub const TABLES: &[Table] = &[super::network::FILTERS, nested::FILTERS, paths::FILTERS, xml::FILTERS];
