//! A progress bar that appears only once a render has lasted a second.

use std::sync::Arc;
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::thread::JoinHandle;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};

use crate::report::style;
use crate::run::ProgressHook;

const PATIENCE: Duration = Duration::from_secs(1);
const TICK: Duration = Duration::from_millis(100);

/// Dropping it clears the bar.
pub struct Progress {
    bar: ProgressBar,
    ticker: Option<(Sender<()>, JoinHandle<()>)>,
}

impl Progress {
    /// With `visible` false it does nothing.
    pub fn start(visible: bool) -> Self {
        let bar = ProgressBar::hidden().with_message("loading");
        let (stop, stopped) = mpsc::channel();
        let shown = bar.clone();
        let tick = move || {
            if stopped.recv_timeout(PATIENCE) != Err(RecvTimeoutError::Timeout) {
                return;
            }
            let style = ProgressStyle::with_template("{spinner} {elapsed:>3} [{bar:24}] {wide_msg}");
            shown.set_style(style.expect("the template is a constant").progress_chars("=> "));
            shown.set_draw_target(ProgressDrawTarget::stderr());
            while stopped.recv_timeout(TICK) == Err(RecvTimeoutError::Timeout) {
                shown.tick();
            }
        };
        let thread = visible.then(|| std::thread::Builder::new().spawn(tick).ok()).flatten();
        Self { bar, ticker: thread.map(|thread| (stop, thread)) }
    }

    pub fn hook(&self) -> Option<ProgressHook> {
        let bar = self.ticker.as_ref().map(|_| self.bar.clone())?;
        Some(Arc::new(move |progress| {
            bar.set_length(progress.total as u64);
            bar.set_position(progress.done as u64);
            bar.set_message(style::printable(progress.task.lines().next().unwrap_or_default()).into_owned());
        }))
    }

    pub fn count(&self, done: usize, total: usize, doing: &str) {
        self.bar.set_length(total as u64);
        self.bar.set_position(done as u64);
        self.bar.set_message(style::printable(doing).into_owned());
    }

    pub fn stage(&self, name: &'static str) {
        self.bar.set_message(name);
    }

    /// Takes the bar off the screen while `print` runs.
    pub fn suspend<T>(&self, print: impl FnOnce() -> T) -> T {
        self.bar.suspend(print)
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        if let Some((stop, thread)) = self.ticker.take() {
            drop(stop);
            _ = thread.join();
            self.bar.finish_and_clear();
        }
    }
}
