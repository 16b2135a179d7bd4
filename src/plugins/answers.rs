//! Remembers what a filter or a test gives when it uses nothing but its arguments.
//!
//! Python says whether a call touched a file, started a program or left anything behind. It cannot see a clock or a
//! library's own random numbers, so each such call is made twice.

use foldhash::HashMap;
use parking_lot::RwLock;

/// Beyond this, new calls are not remembered.
const MOST_BYTES: usize = 64 << 20;

#[derive(Default)]
pub struct Answers(RwLock<(HashMap<Vec<u8>, Answer>, usize)>);

#[derive(Clone)]
pub enum Answer {
    Always(Vec<u8>),
    Varies,
}

impl Answers {
    pub fn get(&self, call: &[u8]) -> Option<Answer> {
        self.0.read().0.get(call).cloned()
    }

    pub fn add(&self, call: &[u8], answer: Answer) {
        let (by_call, bytes) = &mut *self.0.write();
        if *bytes < MOST_BYTES {
            *bytes += call.len() + if let Answer::Always(outcome) = &answer { outcome.len() } else { 0 };
            by_call.insert(call.into(), answer);
        }
    }
}
