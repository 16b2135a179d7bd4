//! Results remembered within a memory budget.

use std::hash::Hash;

use foldhash::HashMap;
use parking_lot::RwLock;

use crate::value::Result;

/// Hosts run one task at a time, so only recent results are asked for again.
const BUDGET_BYTES: usize = 16 << 20;

pub struct Memo<K, V>(RwLock<(HashMap<K, V>, usize)>);

impl<K, V> Default for Memo<K, V> {
    fn default() -> Self {
        Self(RwLock::default())
    }
}

impl<K: Hash + Eq, V: Clone> Memo<K, V> {
    /// `weight` is about how many bytes remembering the result keeps alive.
    pub fn get_or_compute(&self, key: K, weight: usize, compute: impl FnOnce() -> Result<V>) -> Result<V> {
        if let Some(known) = self.0.read().0.get(&key) {
            return Ok(known.clone());
        }
        let value = compute()?;
        let (known, total) = &mut *self.0.write();
        if *total + weight > BUDGET_BYTES {
            known.clear();
            *total = 0;
        }
        *total += weight;
        Ok(known.entry(key).or_insert(value).clone())
    }
}
