//! Tells a caller how far the run has come.

use std::sync::Arc;

/// Called before each task.
pub type ProgressHook = Arc<dyn Fn(Progress<'_>) + Send + Sync>;

#[derive(Clone, Copy, Debug)]
pub struct Progress<'a> {
    pub task: &'a str,
    pub done: usize,
    /// The tasks known so far; includes add to it.
    pub total: usize,
}

#[derive(Default)]
pub struct ProgressCounter {
    hook: Option<ProgressHook>,
    done: usize,
}

impl ProgressCounter {
    pub fn new(hook: Option<ProgressHook>) -> Self {
        Self { hook, done: 0 }
    }

    /// Counts a task. `name` is `None` if no host runs it.
    pub fn count(&mut self, name: Option<&str>, planned: usize) {
        if let Some((hook, task)) = self.hook.as_ref().zip(name) {
            hook(Progress { task, done: self.done, total: planned.max(self.done + 1) });
        }
        self.done += 1;
    }
}
