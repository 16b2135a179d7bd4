//! The marks of strings, dates and objects, by the address of each one's allocation.
//!
//! The table holds a clone of every marked value, so no address is used again while its mark is here.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, LazyLock};

use parking_lot::RwLock;

use super::Mark;
use crate::value::Value;

#[derive(Default)]
struct Table {
    marks: foldhash::HashMap<usize, (Value, Mark)>,
    /// About how many bytes were added since the last sweep, and how many that sweep kept.
    added: usize,
    kept: usize,
}

static TABLE: LazyLock<RwLock<Table>> = LazyLock::new(RwLock::default);
static IS_USED: AtomicBool = AtomicBool::new(false);

/// A bit for each address that was ever marked. Nearly every question ends here, without a lock.
static MAYBE_MARKED: [AtomicU64; 1 << 12] = [const { AtomicU64::new(0) }; 1 << 12];

fn bit_of(address: usize) -> (&'static AtomicU64, u64) {
    let hash = (address as u64).wrapping_mul(0x9E37_79B9_7F4A_7C15) >> (64 - 18);
    (&MAYBE_MARKED[hash as usize >> 6], 1 << (hash & 63))
}

/// Whether there has been any secret. Until then nothing needs looking into.
pub fn is_used() -> bool {
    IS_USED.load(Ordering::Acquire)
}

pub fn note_use() {
    if !is_used() {
        IS_USED.store(true, Ordering::Release);
    }
}

/// `None` for a value that cannot have a mark here.
pub fn address(value: &Value) -> Option<usize> {
    match value {
        Value::Str(text) => Some(Arc::as_ptr(text).addr()),
        Value::Time(time) => Some(Arc::as_ptr(time).addr()),
        Value::Object(object) => Some(Arc::as_ptr(object).addr()),
        _ => None,
    }
}

#[inline]
pub fn get(address: usize) -> Option<Mark> {
    let (word, bit) = bit_of(address);
    if word.load(Ordering::Acquire) & bit == 0 {
        return None;
    }
    TABLE.read().marks.get(&address).map(|(_, mark)| mark.clone())
}

pub fn insert(value: &Value, mark: Mark) {
    const SWEEP_BYTES: usize = 4 << 20;
    let Some(address) = address(value) else { return };
    let mut table = TABLE.write();
    table.marks.insert(address, (value.clone(), mark));
    table.added += weight(value);
    if table.added > table.kept + SWEEP_BYTES {
        table.marks.retain(|_, (value, _)| is_held_elsewhere(value));
        (table.added, table.kept) = (0, table.marks.values().map(|(value, _)| weight(value)).sum());
    }
    let (word, bit) = bit_of(address);
    word.fetch_or(bit, Ordering::Release);
    note_use();
}

fn weight(value: &Value) -> usize {
    128 + value.as_str().map_or(0, str::len)
}

fn is_held_elsewhere(value: &Value) -> bool {
    match value {
        Value::Str(text) => Arc::strong_count(text) > 1,
        Value::Time(time) => Arc::strong_count(time) > 1,
        Value::Object(object) => Arc::strong_count(object) > 1,
        _ => false,
    }
}
