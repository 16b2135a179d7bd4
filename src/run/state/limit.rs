//! The hosts that `--limit` leaves.

use std::collections::HashSet;
use std::sync::Arc;

use crate::inventory::HostId;
use crate::value::Result;
use crate::vars::VarStore;

/// `None` stands for all hosts.
#[derive(Clone, Default)]
pub struct LimitedHosts(pub Option<Arc<HashSet<HostId>>>);

impl LimitedHosts {
    pub fn contains(&self, host: HostId) -> bool {
        self.0.as_ref().is_none_or(|hosts| hosts.contains(&host))
    }
}

pub struct Limit {
    pattern: Option<String>,
    /// Worked out when it is first needed.
    hosts: LimitedHosts,
    /// A user's playbook sees `--limit` as in Ansible. Elsewhere it only spares work.
    pub is_visible: bool,
}

impl Limit {
    pub fn new(pattern: Option<String>) -> Self {
        Self { pattern, hosts: LimitedHosts::default(), is_visible: false }
    }

    pub fn hosts(&mut self, var_store: &VarStore) -> Result<LimitedHosts> {
        if let (Some(pattern), None) = (&self.pattern, &self.hosts.0) {
            let hosts = var_store.inventory().limit(pattern, var_store.loader())?;
            self.hosts = LimitedHosts(Some(Arc::new(hosts.into_iter().collect())));
        }
        Ok(self.hosts.clone())
    }

    pub fn inventory_changed(&mut self) {
        self.hosts = LimitedHosts::default();
    }
}
