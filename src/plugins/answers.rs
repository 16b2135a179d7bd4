//! Remembers what a filter or a test gives when it uses nothing but its arguments.
//!
//! Python says whether a call touched a file, started a program or left anything behind. It cannot see a clock or a
//! library's own random numbers, so each such call is made twice. One that reads files or further values cannot be
//! remembered, and is made twice until its plugin has shown that it repeats itself.

use foldhash::HashMap;
use parking_lot::RwLock;

/// Beyond this, new calls are not remembered.
const MOST_BYTES: usize = 64 << 20;
const ENOUGH_REPEATS: usize = 16;

#[derive(Default)]
pub struct Answers {
    by_call: RwLock<(HashMap<Vec<u8>, Answer>, usize)>,
    /// How often each plugin has repeated itself. `None` once it has failed to.
    repeats: RwLock<HashMap<String, Option<usize>>>,
}

#[derive(Clone)]
pub enum Answer {
    Always(Vec<u8>),
    Varies,
}

impl Answers {
    pub fn get(&self, call: &[u8]) -> Option<Answer> {
        self.by_call.read().0.get(call).cloned()
    }

    pub fn doubts(&self, plugin: &str) -> bool {
        self.repeats.read().get(plugin).is_none_or(|count| count.is_none_or(|it| it < ENOUGH_REPEATS))
    }

    pub fn note_repeat(&self, plugin: &str, is_same: bool) {
        let mut repeats = self.repeats.write();
        let count = repeats.entry(plugin.into()).or_insert(Some(0));
        *count = count.filter(|_| is_same).map(|it| it + 1);
    }

    pub fn add(&self, call: &[u8], answer: Answer) {
        let (by_call, bytes) = &mut *self.by_call.write();
        if *bytes < MOST_BYTES {
            *bytes += call.len() + if let Answer::Always(outcome) = &answer { outcome.len() } else { 0 };
            by_call.insert(call.into(), answer);
        }
    }
}
