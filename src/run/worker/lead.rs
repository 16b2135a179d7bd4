//! What a worker notes for the hosts that will take its report in place of running the task.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use parking_lot::Mutex;

use super::context::TaskContext;
use crate::inventory::HostId;
use crate::limits;
use crate::vars::Footprint;

type Change = Box<dyn Fn(&TaskContext, HostId) + Send + Sync>;

#[derive(Default)]
pub struct Lead {
    pub footprint: Arc<Footprint>,
    /// `delegate_to` gives the leader's own name, and each follower's.
    pub(super) delegates_to_itself: bool,
    /// What it did to its own host besides its effects.
    pub(super) changes: Mutex<Vec<Change>>,
    pub(super) items_run: AtomicUsize,
}

impl Lead {
    pub fn new(delegates_to_itself: bool) -> Self {
        Self { delegates_to_itself, ..Self::default() }
    }

    /// `None` if the host would pass a limit, which only running the task reports.
    pub fn repeat(&mut self, context: &TaskContext, host: HostId) -> Option<()> {
        let items_run = &context.hosts[host].items_run;
        let total = items_run.load(Ordering::Relaxed) + *self.items_run.get_mut();
        (total <= limits::TURNS).then(|| {
            items_run.store(total, Ordering::Relaxed);
            self.changes.get_mut().iter().for_each(|change| change(context, host));
        })
    }
}
