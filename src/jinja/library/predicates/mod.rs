//! Jinja's and Ansible's own tests.

mod comparing;
mod kinds;
mod results;
mod text;
mod version;

use super::Args;
use super::registry::Table;
use crate::value::{Result, Value};

pub(super) const TABLES: &[Table] =
    &[comparing::TABLE, kinds::TABLE, results::TABLE, text::TABLE, version::TABLE];
pub(super) const MARKER_AWARE: Table = kinds::MARKER_AWARE;

/// The result of a test that takes no arguments.
fn verdict(args: Args, holds: bool) -> Result<Value> {
    args.none().map(|()| holds.into())
}
