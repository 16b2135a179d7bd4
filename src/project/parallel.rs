//! Works on several playbooks at once. Most have too few hosts to keep the cores busy by themselves.

use std::num::NonZeroUsize;
use std::sync::atomic::{AtomicUsize, Ordering};

use crate::limits;

/// Each project has threads of its own besides.
const MOST_AT_ONCE: usize = 8;

/// The results are in the order of `items`. `jobs` is that of the options.
pub fn map<I: Sync, T: Send>(
    items: &[I],
    jobs: Option<NonZeroUsize>,
    work: impl Fn(&I) -> T + Sync,
) -> Vec<T> {
    let next = AtomicUsize::new(0);
    let take_turns = || {
        let turns = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
        turns.map_while(|at| Some((at, work(items.get(at)?)))).collect::<Vec<_>>()
    };
    let mut done = std::thread::scope(|scope| {
        let spawn =
            |_| std::thread::Builder::new().stack_size(limits::STACK_BYTES).spawn_scoped(scope, take_turns);
        let helpers: Vec<_> = (1..super::threads(jobs.map(usize::from)).min(items.len()).min(MOST_AT_ONCE))
            .flat_map(spawn)
            .collect();
        let mut done = take_turns();
        for helper in helpers {
            done.extend(helper.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        }
        done
    });
    done.sort_by_key(|(at, _)| *at);
    done.into_iter().map(|(_, result)| result).collect()
}
