//! What a run is asked to do.

use std::path::PathBuf;
use std::sync::Arc;

use super::known_faults::KnownFault;
use super::progress::ProgressHook;
use super::recording::Witness;
use super::results::Results;
use super::tags::Tags;
use crate::hostfs::tree::Base;
use crate::profiles::assumed::Assumptions;

pub struct Request {
    pub inventories: Vec<PathBuf>,
    pub playbooks: Vec<PathBuf>,
    pub templates: Option<PathBuf>,
    pub limit: Option<String>,
    pub tags: Tags,
    pub base: Option<Arc<Base>>,
    pub assumptions: Arc<Assumptions>,
    pub witness: Option<Arc<dyn Witness>>,
    pub results: Results,
    /// Some input says what hosts hold or answer, so a condition on that can be false.
    pub knows_hosts: bool,
    pub allow_unknown: bool,
    pub known_faults: Vec<KnownFault>,
    /// Other playbooks have the same entries, so this run cannot tell which are not needed.
    pub shares_known_faults: bool,
    pub absent_roles: Vec<String>,
    pub has_made_up_hosts: bool,
    pub progress: Option<ProgressHook>,
}
