//! The service that a task restarts or reloads.

use super::support::module::{Family, Module};
use crate::value::{Map, Text, Value};

pub fn restarted_by(module: &Module, args: &Map) -> Option<Text> {
    let restarts = matches!(args.get("state").and_then(Value::as_str), Some("restarted" | "reloaded"));
    args.get("name").filter(|_| module.family == Family::Service && restarts)?.to_text().ok()
}
