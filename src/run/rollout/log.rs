//! The rollout while it is being noted.

use std::borrow::Cow;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use crate::diagnostic::source::Span;
use crate::hostfs::tree::TaskOrigin;
use crate::hostfs::tree::rollout::{Obstacle, Rollout, Share, Turn, Work};
use crate::inventory::HostId;

/// Why a deploy cannot repeat a task. It goes on from the task's name.
pub type Reason = Cow<'static, str>;

pub const RESTS_ON_HOST: Reason = Cow::Borrowed("rests on something that only a host can tell");

#[derive(Default)]
pub struct RolloutLog {
    pub rollout: Rollout,
    /// By host.
    waiting: Vec<Waiting>,
    /// How many blocks with a `rescue` or an `always` the running task is in.
    pub guarded_blocks: usize,
    /// The play is the built-in playbook's, or that of `--templates`.
    pub is_ours: bool,
    /// A task with `ignore_errors` has written on some host.
    pub has_ignored_task: AtomicBool,
    /// The connection variables that files beside the playbook give to some host of the batch.
    pub beside_playbook: Vec<&'static str>,
}

#[derive(Default)]
struct Waiting {
    flush: usize,
    notified: Vec<Arc<str>>,
}

impl RolloutLog {
    pub fn is_open(&self) -> bool {
        self.rollout.obstacle.is_none()
    }

    pub fn refuse(&mut self, name: &Arc<str>, span: &Span, reason: Reason) {
        if self.is_open() {
            self.rollout.plays = Vec::new();
            self.rollout.obstacle = Some(Obstacle { name: name.clone(), span: span.clone(), reason });
        }
    }

    pub fn refuse_task(&mut self, task: &TaskOrigin, reason: Reason) {
        self.refuse(&task.name, &task.span, reason);
    }

    /// Makes room for what is noted of `host`.
    fn waiting(&mut self, host: HostId) -> &mut Waiting {
        if self.waiting.len() <= host.index() {
            self.waiting.resize_with(host.index() + 1, Waiting::default);
        }
        &mut self.waiting[host.index()]
    }

    pub fn share(&mut self, host: HostId, work: Arc<Work>) -> Share {
        Share { host: host.index(), flush: self.waiting(host).flush, work }
    }

    pub fn add_turn(&mut self, task: &Arc<TaskOrigin>, shares: Vec<Share>) {
        let batch = self.rollout.plays.last_mut().and_then(|play| play.batches.last_mut());
        if let Some(batch) = batch.filter(|_| !shares.is_empty()) {
            batch.turns.push(Turn { task: task.clone(), shares });
        }
    }

    pub fn notify(&mut self, host: HostId, names: &[Arc<str>]) {
        let notified = &mut self.waiting(host).notified;
        for name in names {
            if !notified.contains(name) {
                notified.push(name.clone());
            }
        }
    }

    pub fn take_notified(&mut self, host: HostId) -> Vec<Arc<str>> {
        std::mem::take(&mut self.waiting(host).notified)
    }

    /// Later tasks of the host no longer reach the handlers so far.
    pub fn end_flush(&mut self, host: HostId) {
        let waiting = self.waiting(host);
        *waiting = Waiting { flush: waiting.flush + 1, notified: Vec::new() };
    }
}
