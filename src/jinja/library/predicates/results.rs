//! Tests of a registered result.

use super::verdict;
use crate::jinja::library::registry::Table;
use crate::jinja::library::{Call, elements};
use crate::value::{Result, Value};

const CHANGED: Call = |_, result, args| verdict(args, has_changed(result)?);
const FAILED: Call = |_, result, args| verdict(args, says(result, "failed")?.unwrap_or(false));
const SKIPPED: Call = |_, result, args| verdict(args, says(result, "skipped")?.unwrap_or(false));
const SUCCEEDED: Call = |_, result, args| verdict(args, !says(result, "failed")?.unwrap_or(false));

pub const TABLE: Table = &[
    ("change", CHANGED),
    ("changed", CHANGED),
    ("failed", FAILED),
    ("failure", FAILED),
    ("finished", |_, result, args| verdict(args, says(result, "finished")?.unwrap_or(true))),
    ("reachable", |_, result, args| verdict(args, !says(result, "unreachable")?.unwrap_or(false))),
    ("skip", SKIPPED),
    ("skipped", SKIPPED),
    ("started", |_, result, args| verdict(args, says(result, "started")?.unwrap_or(true))),
    ("succeeded", SUCCEEDED),
    ("success", SUCCEEDED),
    ("successful", SUCCEEDED),
    ("timedout", |_, result, args| verdict(args, has_timed_out(result)?)),
    ("unreachable", |_, result, args| verdict(args, says(result, "unreachable")?.unwrap_or(false))),
];

/// The truth of a field, if the result has it.
fn says(result: &Value, field: &str) -> Result<Option<bool>> {
    result.expect_dict()?.get_str(field).as_ref().map(Value::truthy).transpose()
}

fn has_changed(result: &Value) -> Result<bool> {
    if let Some(changed) = says(result, "changed")? {
        return Ok(changed);
    }
    let Some(turns @ Value::List(_)) = result.expect_dict()?.get_str("results") else { return Ok(false) };
    if elements::subscript(&turns, &Value::Int(0))?.unwrap_or_default().defined()?.as_dict().is_none() {
        return Ok(false);
    }
    turns.iterate()?.iter().try_fold(false, |any, turn| Ok(any || says(turn, "changed")?.unwrap_or(false)))
}

fn has_timed_out(result: &Value) -> Result<bool> {
    match result.expect_dict()?.get_str("timedout") {
        Some(timeout) if timeout.truthy()? => Ok(says(&timeout, "period")?.unwrap_or(false)),
        _ => Ok(false),
    }
}
