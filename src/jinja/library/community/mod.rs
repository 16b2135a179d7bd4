//! The filters of `community.general` that roles commonly use.

mod containers;
mod text;
mod types;
mod unicode;

pub use containers::key_pattern;
pub use text::csv_rows;
pub use types::TESTS;

use super::registry::Table;

pub const TABLES: &[Table] = &[
    containers::FILTERS,
    text::FILTERS,
    types::FILTERS,
    super::filters::data::COMMUNITY,
    &[("json_query", super::json_query::json_query), ("path_join", super::filters::paths::path_join)],
    &[("unicode_normalize", unicode::unicode_normalize)],
];
