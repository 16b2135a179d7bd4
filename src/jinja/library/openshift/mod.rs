//! openshift-ansible's own filters and lookups, releases 3.2 to 3.11.

mod cluster;
mod containers;
mod identity;
mod lookups;
mod text;

pub use lookups::lookup;

use super::registry::Table;
use crate::value::{Error, Result, Value};

pub const TABLES: &[Table] = &[cluster::FILTERS, containers::FILTERS, identity::FILTERS, text::FILTERS];

/// Whether ours is used even under `--plugins`. The installer's asks for YAML of infinite width,
/// which the C emitter of every Ansible that we can start refuses.
pub fn replaces_plugin(filter: &str) -> bool {
    filter == "translate_idps"
}

/// The value under a chain of keys, if they are all there.
fn dig<'a>(value: &Value, keys: impl IntoIterator<Item = &'a str>) -> Result<Option<Value>> {
    let mut current = value.clone();
    for key in keys {
        let found = match current.defined()? {
            Value::Dict(dict) => dict.get_str(key),
            other if other.contains(&key.into())? => return Err(other.mismatch("a dict")),
            _ => None,
        };
        let Some(found) = found else { return Ok(None) };
        current = found;
    }
    super::elements::movable(&current)?;
    Ok(Some(current))
}

/// The value under a dotted path, which must be there.
fn field(value: &Value, path: &str) -> Result<Value> {
    dig(value, path.split('.'))?.ok_or_else(|| Error::new(format!("the input has no '{path}'")))
}

fn map_items(input: &Value, convert: impl FnMut(&Value) -> Result<Value>) -> Result<Value> {
    super::options::list(input)?.iter().map(convert).collect::<Result<Vec<_>>>().map(Value::from)
}
