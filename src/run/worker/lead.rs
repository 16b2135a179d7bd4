//! What a worker notes for the hosts that will take its report in place of running the task.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use parking_lot::Mutex;

use super::context::TaskContext;
use crate::inventory::HostId;
use crate::limits;
use crate::vars::Footprint;

#[derive(Default)]
pub struct Lead {
    pub footprint: Arc<Footprint>,
    /// `delegate_to` gives the leader's own name, and each follower's.
    pub(super) delegates_to_itself: bool,
    /// The commands that `--results` was told of.
    pub(super) questions: Mutex<Vec<Arc<str>>>,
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
            self.questions.get_mut().iter().for_each(|command| context.note_question(host, command));
        })
    }
}
