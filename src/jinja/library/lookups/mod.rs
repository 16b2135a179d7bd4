//! Lookups by name, and Ansible's search for a relative file.

use std::path::PathBuf;

use super::Lookup;

/// By short or qualified name.
pub fn lookup(_name: &str) -> Option<Lookup> {
    todo!()
}

/// Ansible's search for `name`, under `subdir` (`files`, `templates`, `vars`) and beside it.
pub fn find_file(_search_path: &[PathBuf], _subdir: &str, _name: &str) -> Option<PathBuf> {
    todo!()
}
