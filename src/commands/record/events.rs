//! What the callback plugin sends.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use serde::Deserialize;
use serde_json::Value as Json;

use crate::modules::{ModuleKind, module_named};

pub type Object = serde_json::Map<String, Json>;

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Event {
    Start(Box<Invocation>),
    Result(Box<Report>),
    CachedFacts { host: Arc<str>, facts: Object },
    End {},
}

/// One `ansible-playbook` that ran to its end.
pub struct AnsibleRun {
    pub invocation: Invocation,
    pub reports: Vec<Report>,
    pub cached_facts: BTreeMap<Arc<str>, Object>,
}

#[derive(Deserialize)]
pub struct Invocation {
    pub version: String,
    pub directory: PathBuf,
    pub environment: BTreeMap<String, String>,
    pub playbooks: Vec<PathBuf>,
    pub inventories: Vec<PathBuf>,
    pub extra_vars: Vec<String>,
    pub limit: Option<String>,
    pub tags: Vec<String>,
    pub skip_tags: Vec<String>,
    pub user: Option<String>,
    pub connection: Option<String>,
    pub becomes: bool,
    pub become_user: Option<String>,
    pub is_check: bool,
    pub skips_tasks: bool,
    /// In hexadecimal.
    pub vault_passwords: Vec<String>,
}

/// One task on one host, or one item of its loop.
#[derive(Deserialize)]
pub struct Report {
    pub host: Arc<str>,
    /// Where the task is written, with no links.
    pub path: PathBuf,
    pub line: usize,
    pub module: String,
    pub arguments: Object,
    pub delegate: Option<Arc<str>>,
    pub delegates_facts: bool,
    /// It ran in check mode only because of `--check`.
    pub is_predicted: bool,
    pub has_changed_when: bool,
    /// After `failed_when`.
    pub failed: bool,
    pub result: Object,
}

impl Invocation {
    pub fn is_partial(&self) -> bool {
        self.skips_tasks || !self.tags.is_empty() || !self.skip_tags.is_empty()
    }
}

impl Report {
    pub fn gathers(&self) -> bool {
        module_named(&self.module).kind == ModuleKind::GatherFacts
    }

    /// The host that the module ran on.
    pub fn target(&self) -> &Arc<str> {
        self.delegate.as_ref().unwrap_or(&self.host)
    }

    pub fn owner_of_facts(&self) -> &Arc<str> {
        if self.delegates_facts { self.target() } else { &self.host }
    }
}
