//! Dates and durations: their filters, methods, attributes and arithmetic.

use super::{Args, Context};
use crate::value::{Result, Time, Value};

pub fn has_method(_time: &Time, _name: &str) -> bool {
    todo!()
}

pub fn call_method(_time: &Time, _name: &str, _args: Args) -> Result<Value> {
    todo!()
}

pub fn attribute(_time: &Time, _name: &str) -> Option<Value> {
    todo!()
}

/// `symbol` is Python's: `+`, `-`, `*`, `/`, `//` or `%`. At least one operand is a `Time`.
pub fn arithmetic(_symbol: &str, _left: &Value, _right: &Value) -> Result<Value> {
    todo!()
}

/// As Python's `format(time, pattern)`.
pub fn format(_time: &Time, _pattern: &str) -> Result<String> {
    todo!()
}

/// The global `now(utc, fmt)`.
pub fn now(_context: &dyn Context, _args: Args) -> Result<Value> {
    todo!()
}
