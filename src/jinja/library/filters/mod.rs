//! Jinja's and Ansible's own filters.

mod choices;
mod combinatorics;
mod comment;
pub mod data;
mod dicts;
mod digests;
mod html;
mod keys;
mod math;
pub mod nesting;
mod ordering;
pub mod paths;
mod pprint;
pub mod regex;
mod selecting;
mod sequences;
mod set_order;
pub mod sets;
mod sizes;
mod text;
mod urlize;
pub mod urls;
mod wrapping;

use super::registry::Table;

pub(super) const TABLES: &[Table] = &[
    choices::TABLE,
    combinatorics::TABLE,
    comment::TABLE,
    data::TABLE,
    dicts::TABLE,
    digests::TABLE,
    html::TABLE,
    math::TABLE,
    nesting::TABLE,
    ordering::TABLE,
    paths::TABLE,
    pprint::TABLE,
    regex::TABLE,
    selecting::TABLE,
    sequences::TABLE,
    sets::TABLE,
    sizes::TABLE,
    text::TABLE,
    urlize::TABLE,
    urls::TABLE,
    wrapping::TABLE,
];
pub(super) const MARKER_AWARE: Table = choices::MARKER_AWARE;
