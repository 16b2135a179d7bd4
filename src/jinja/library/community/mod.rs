//! The filters of `community.general` that roles commonly use.

mod containers;
mod text;

pub use text::csv_rows;

use super::registry::Table;

pub const TABLES: &[Table] =
    &[containers::FILTERS, text::FILTERS, &[("json_query", super::json_query::json_query)]];
