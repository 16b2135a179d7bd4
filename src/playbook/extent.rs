//! How far a run of a playbook got.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;

use super::missing::AbsentRole;

#[derive(Default)]
pub struct Extent {
    pub hosts_in_plays: BTreeSet<Arc<str>>,
    /// For each play, whether it had a host.
    pub plays: Vec<bool>,
    /// Tasks and loop items, counted once for each host.
    pub turns: usize,
    /// The real directory of each role that was loaded.
    pub roles: BTreeSet<PathBuf>,
    pub absent_roles: BTreeSet<AbsentRole>,
}
