//! Takes out of facts and results what must not be committed: secrets, and what differs in every run.

use std::collections::BTreeSet;

use base64::Engine;
use serde_json::{Value as Json, json};

use super::ansible::OWN_VARIABLES;
use super::events::{Object, Report};
use crate::modules::module_named;
use crate::run::recording::format::WITHHELD;
use crate::run::recording::{Question, Role};
use crate::secrets::{Secrets, signs};
use crate::vars::bare_fact_name;

/// Ansible adds them to a result, and so does a render.
const NOT_THE_MODULES: [&str; 9] = [
    "invocation",
    "diff",
    "exception",
    "warnings",
    "deprecations",
    "failed_when_result",
    "failed_when_suppressed_exception",
    "ansible_loop",
    "ansible_job_id",
];
const TIMINGS: [&str; 5] = ["start", "end", "stop", "delta", "elapsed"];
/// What a render cannot tell about a file that it writes.
const OF_WRITES: [&str; 11] =
    ["changed", "failed", "msg", "found", "state", "mode", "owner", "group", "uid", "gid", "backup_file"];
/// Facts, or keys within them, that are kept only if the playbook reads the fact.
const VOLATILE_FACTS: [(&str, &[&str]); 7] = [
    ("date_time", &[]),
    ("loadavg", &[]),
    ("memfree_mb", &[]),
    ("swapfree_mb", &[]),
    ("uptime_seconds", &[]),
    ("memory_mb", &["free", "used", "cached"]),
    ("mounts", &["size_available", "block_available", "block_used", "inode_available", "inode_used"]),
];
/// Any other variable of `ansible_env` is kept only if the playbook reads that fact.
const USUAL_ENVIRONMENT: [&str; 10] =
    ["HOME", "LANG", "LC_ALL", "LOGNAME", "PATH", "PWD", "SHELL", "SUDO_USER", "TERM", "USER"];
/// A private key, and what Ansible puts in place of the secrets that it knows.
const SIGNS_OF_SECRETS: [&str; 2] = ["PRIVATE KEY-----", "$REDACTED$"];

pub fn withheld(reason: &str) -> Json {
    json!({WITHHELD: reason})
}

/// The result as its module gave it, as far as a render needs it. `None` if the task did not really run.
pub fn result(report: &Report, question: &Question) -> Option<Object> {
    let always_changes = module_named(&report.module).always_changes;
    if report.is_predicted && always_changes {
        return None;
    }
    let mut result = report.result.clone();
    let code = result.get("rc").and_then(Json::as_i64).filter(|_| result.contains_key("failed_when_result"));
    let failed =
        code.map_or(report.failed || result.contains_key("failed_when_suppressed_exception"), |it| it != 0);
    result.insert("failed".into(), failed.into());
    if report.has_changed_when && always_changes {
        result.insert("changed".into(), result.get("start").is_none_or(|start| !start.is_null()).into());
    }
    for name in ["ansible_loop_var", "ansible_index_var"] {
        let variable = result.remove(name);
        variable.as_ref().and_then(Json::as_str).map(|variable| result.remove(variable));
    }
    let is_timed = result.contains_key("delta") || result.contains_key("elapsed");
    result.retain(|key, _| match question.role {
        _ if NOT_THE_MODULES.contains(&&**key) || is_timed && TIMINGS.contains(&&**key) => false,
        Role::Writes(_) if question.register.is_some() => OF_WRITES.contains(&&**key),
        Role::NeedsHost if question.register.is_some() || failed => true,
        _ => matches!(&**key, "changed" | "failed" | "ansible_facts"),
    });
    let is_clock =
        |key: &str| matches!(key, "atime" | "ctime") || key.contains("Timestamp") || key.ends_with("NSec");
    ["stat", "files", "status"]
        .into_iter()
        .for_each(|key| result.get_mut(key).into_iter().for_each(|it| volatile(it, &is_clock)));
    result.sort_keys();
    Some(result)
}

pub fn secrets_of_result(result: &mut Object, question: &Question, secrets: &Secrets) {
    let is_named_secret = question.register.is_some_and(signs::is_credential);
    let is_secret = |text: &str| has_secret(text, secrets, true);
    let decoded = result
        .get("content")
        .and_then(Json::as_str)
        .and_then(|it| base64::engine::general_purpose::STANDARD.decode(it).ok());
    if decoded.is_some_and(|bytes| is_secret(&String::from_utf8_lossy(&bytes))) {
        result.insert("content".into(), withheld("secret"));
    }
    if let Some(Json::Object(facts)) = result.get_mut("ansible_facts") {
        facts.iter_mut().for_each(|(name, value)| secrets_of_fact(name, value, secrets));
    }
    for (key, value) in result.iter_mut().filter(|(key, _)| *key != "ansible_facts") {
        secret(value, is_named_secret || signs::is_credential(key), &is_secret);
    }
    // A secret of several lines may have some that give nothing away by themselves.
    for (text, lines) in [("stdout", "stdout_lines"), ("stderr", "stderr_lines")] {
        if result.get(text).is_some_and(Json::is_object) {
            result.insert(lines.into(), withheld("secret"));
        }
    }
}

/// The facts of which more is kept if the playbook reads them.
pub fn optional_facts() -> impl Iterator<Item = &'static str> {
    VOLATILE_FACTS.into_iter().map(|(name, _)| name).chain(["env"])
}

pub fn fact(name: &str, value: &mut Json, read: &BTreeSet<&str>, secrets: &Secrets) {
    let bare = bare_fact_name(name);
    let is_read = read.contains(bare);
    if let ("env", Json::Object(variables)) = (bare, &mut *value) {
        variables.retain(|name, _| !OWN_VARIABLES.contains(&&**name));
        volatile(value, &|name| !(is_read || USUAL_ENVIRONMENT.contains(&name)));
    }
    match VOLATILE_FACTS.iter().find(|(each, _)| *each == bare && !is_read) {
        Some((_, [])) => *value = withheld("volatile"),
        Some((_, keys)) => volatile(value, &|key| keys.contains(&key)),
        None => {}
    }
    secrets_of_fact(name, value, secrets);
}

/// A common word that is also in a vault, such as `root`, is no secret in what `setup` finds out for itself.
fn secrets_of_fact(name: &str, value: &mut Json, secrets: &Secrets) {
    let bare = bare_fact_name(name);
    match (bare, value) {
        // Their keys are the names of packages and accounts, of which `passwd` is one.
        ("packages" | "services" | "getent_passwd" | "getent_group", Json::Object(entries)) => {
            entries.values_mut().for_each(|it| secret(it, false, &|text| has_secret(text, secrets, false)));
        }
        ("env", Json::Object(variables)) => {
            for (name, value) in variables {
                let is_unusual = !USUAL_ENVIRONMENT.contains(&&**name);
                secret(value, signs::is_credential(name), &|text| has_secret(text, secrets, is_unusual));
            }
        }
        (_, value) => {
            let is_named_secret =
                signs::is_credential(name) || matches!(bare, "getent_shadow" | "getent_gshadow");
            let is_users_own = bare == "local" || bare == name;
            secret(value, is_named_secret, &|text| has_secret(text, secrets, is_users_own));
        }
    }
}

pub fn has_secret(text: &str, secrets: &Secrets, counts_common_words: bool) -> bool {
    let hidden = if counts_common_words { secrets.hide(text) } else { secrets.hide_in_file(text) };
    hidden != text || SIGNS_OF_SECRETS.iter().any(|sign| text.contains(sign))
}

fn secret(value: &mut Json, is_named_secret: bool, is_secret: &dyn Fn(&str) -> bool) {
    match value {
        Json::String(text) if is_named_secret && !signs::is_harmless(text) || is_secret(text) => {
            *value = withheld("secret")
        }
        Json::Number(number)
            if number
                .as_u64()
                .is_some_and(|it| it > 999 && (is_named_secret || is_secret(&it.to_string()))) =>
        {
            *value = withheld("secret");
        }
        Json::Array(items) => items.iter_mut().for_each(|item| secret(item, is_named_secret, is_secret)),
        Json::Object(entries) if entries.contains_key(WITHHELD) => {}
        Json::Object(entries) if entries.keys().any(|key| key.len() > 7 && is_secret(key)) => {
            *value = withheld("secret")
        }
        Json::Object(entries) => {
            entries.iter_mut().for_each(|(key, item)| {
                secret(item, is_named_secret || signs::is_credential(key), is_secret)
            });
        }
        _ => {}
    }
}

fn volatile(value: &mut Json, is_volatile: &dyn Fn(&str) -> bool) {
    match value {
        Json::Array(items) => items.iter_mut().for_each(|item| volatile(item, is_volatile)),
        Json::Object(entries) => {
            for (key, item) in entries {
                if is_volatile(key) { *item = withheld("volatile") } else { volatile(item, is_volatile) }
            }
        }
        _ => {}
    }
}
