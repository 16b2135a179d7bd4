//! Stops an evaluation that takes too much time or memory. Each thread keeps its own account.

use std::cell::Cell;
use std::time::Duration;

use rustix::process::{Resource, getrlimit};
use rustix::time::{ClockId, clock_gettime};

use super::{Error, Result};
use crate::limits;

/// The clock is a system call, so it is read once in this many ticks.
const TICKS_PER_READING: usize = 8192;
/// Memory is dearer still to read, and cannot grow much in this time.
const MEMORY_INTERVAL: Duration = Duration::from_millis(4);

#[derive(Clone, Copy)]
struct Readings {
    started: Duration,
    memory_read: Duration,
    first_memory: Option<usize>,
}

thread_local! {
    static DEPTH: Cell<usize> = const { Cell::new(0) };
    static TICKS: Cell<usize> = const { Cell::new(0) };
    static READINGS: Cell<Option<Readings>> = const { Cell::new(None) };
}

/// One evaluation. Those nested in it draw on the same budget.
pub struct Evaluation(());

impl Evaluation {
    pub fn begin() -> Result<Self> {
        let depth = DEPTH.get();
        if depth >= limits::EVALUATION_DEPTH {
            let what = "the chain of variables and templates that refer to each other";
            return Err(Error::limit(what, format_args!("{} steps", limits::EVALUATION_DEPTH)));
        }
        if depth == 0 {
            TICKS.set(0);
            READINGS.set(None);
        }
        DEPTH.set(depth + 1);
        Ok(Self(()))
    }
}

impl Drop for Evaluation {
    fn drop(&mut self) {
        DEPTH.set(DEPTH.get() - 1);
    }
}

/// Accounts for work. A tick is very roughly 10 ns, or 64 bytes allocated.
#[inline]
pub fn spend(ticks: usize) -> Result<()> {
    let total = TICKS.get().saturating_add(ticks);
    TICKS.set(total);
    if total < TICKS_PER_READING { Ok(()) } else { check(ticks) }
}

/// Whether this thread's evaluation has been stopped.
pub fn is_exhausted() -> bool {
    TICKS.get() >= TICKS_PER_READING
}

#[cold]
fn check(last_spent: usize) -> Result<()> {
    if DEPTH.get() == 0 {
        TICKS.set(0);
        return Ok(());
    }
    let now = Duration::try_from(clock_gettime(ClockId::ThreadCPUTime)).unwrap_or_default();
    let mut readings =
        READINGS.get().unwrap_or(Readings { started: now, memory_read: now, first_memory: None });
    // On failure the ticks stay, so that every enclosing step fails as well.
    if now - readings.started > Duration::from_secs(limits::EVALUATION_SECONDS) {
        let limit = format_args!("{} seconds of processor time", limits::EVALUATION_SECONDS);
        return Err(Error::limit("one template's work", limit));
    }
    if now - readings.memory_read > MEMORY_INTERVAL || last_spent > 8 * TICKS_PER_READING {
        check_memory(&mut readings.first_memory)?;
        readings.memory_read = now;
    }
    READINGS.set(Some(readings));
    TICKS.set(0);
    Ok(())
}

fn check_memory(first: &mut Option<usize>) -> Result<()> {
    let Some(usage) = memory_stats::memory_stats() else { return Ok(()) };
    if usage.physical_mem.saturating_sub(*first.get_or_insert(usage.physical_mem)) > limits::EVALUATION_BYTES
    {
        return Err(Error::limit(
            "one template's memory",
            format_args!("{} MiB", limits::EVALUATION_BYTES >> 20),
        ));
    }
    // The allocator reserves addresses far ahead of their use, so their count would tell nothing.
    match getrlimit(Resource::As).current {
        Some(cap) if usage.physical_mem as u64 > cap / 3 => {
            Err(Error::limit("the memory in use", "a third of the address space allowed"))
        }
        _ => Ok(()),
    }
}
