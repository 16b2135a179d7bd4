//! The settings of `ansible.cfg` and `ANSIBLE_*` that change a result.

use std::collections::BTreeMap;
use std::path::PathBuf;

use crate::diagnostic::Diagnostic;
use crate::merge::HashBehaviour;
use crate::value::Result;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Gathering {
    #[default]
    Implicit,
    Explicit,
    Smart,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Reaction {
    Error,
    #[default]
    Warn,
    Ignore,
}

/// Paths are absolute, or relative to the working directory.
#[derive(Clone, Debug, Default)]
pub struct Config {
    /// The `ansible.cfg` that was read.
    pub file: Option<PathBuf>,
    /// Used when no source is given. Empty unless it is set.
    pub inventory: Vec<PathBuf>,
    pub roles_path: Vec<PathBuf>,
    pub collections_path: Vec<PathBuf>,
    pub vault_password_files: Vec<PathBuf>,
    pub hash_behaviour: HashBehaviour,
    /// `None` unless it is set.
    pub ansible_managed: Option<String>,
    pub gathering: Gathering,
    pub jinja2_extensions: Vec<String>,
    pub private_role_vars: bool,
    pub inject_facts_as_vars: bool,
    pub allow_broken_conditionals: bool,
    pub error_on_missing_handler: bool,
    pub force_handlers: bool,
    pub any_errors_fatal: bool,
    pub invalid_task_attribute_failed: bool,
    pub run_tags: Vec<String>,
    pub skip_tags: Vec<String>,
    pub duplicate_keys: Reaction,
    pub yaml_extensions: Vec<String>,
    pub warnings: Vec<Diagnostic>,
}

impl Config {
    pub fn load(_environment: &BTreeMap<String, String>) -> Result<Self> {
        todo!()
    }
}
