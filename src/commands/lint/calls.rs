//! Faults in the arguments that tasks give their modules, whether or not we run those.

use std::sync::Arc;

use super::finding::Finding;
use super::rendered::{Checked, Role, unit};
use crate::consumers::script;
use crate::diagnostic::Rule;
use crate::jinja::observer::Call;
use crate::modules::{Family, ModuleKind, RAW, Type, module_named};
use crate::python::literal_eval::literal_eval;
use crate::value::Value;

pub fn check(calls: &[Call], checked: &Checked) -> Vec<Finding> {
    let normalised =
        |it: &Call| Call { args: module_named(&it.module).normalised(it.args.clone()), ..it.clone() };
    let calls = &Vec::from_iter(calls.iter().map(normalised));
    let of_call = |call: &Call| {
        let texts = texts(call).into_iter().flat_map(|(what, text, role)| {
            let found = checked.of("", text.as_bytes(), role);
            Vec::from_iter(found.iter().map(|it| it.in_argument(what, &text, &call.task)))
        });
        let others = [list_as_text(call), closed_directory(call)].into_iter().flatten();
        Vec::from_iter(texts.chain(others).map(|it| it.in_task(&call.task)))
    };
    calls.iter().flat_map(of_call).chain(missing_reloads(calls)).collect()
}

fn text<'a>(call: &'a Call, name: &str) -> Option<&'a str> {
    call.args.get(name)?.as_str()
}

/// The command lines and documents among the arguments, each after what it is called.
fn texts(call: &Call) -> Vec<(&'static str, String, Role)> {
    let (family, mut texts) = (module_named(&call.module).family, Vec::new());
    let line = text(call, RAW).filter(|_| family == Family::Shell && &*call.module != "raw");
    let is_for_sh = call.args.get("executable").is_none_or(|it| it.as_str().is_some_and(script::is_shell));
    texts.extend(line.filter(|_| is_for_sh).map(|it| ("the command", it.into(), Role::Script)));
    let input = text(call, "stdin").filter(|it| is_document(it));
    texts.extend(input.map(|it| ("the command's stdin", it.into(), Role::Document)));
    if module_named(&call.module).kind == ModuleKind::SetFact {
        // Ansible or a later program may read it as Python or as YAML, which both allow more than JSON.
        let is_broken = |it: &&str| {
            is_json_object(it)
                && !matches!(literal_eval(it.trim()), Ok(Some(_)))
                && serde_yaml::from_str::<serde::de::IgnoredAny>(it).is_err()
        };
        let values = call.args.values().filter_map(Value::as_str).filter(is_broken);
        return values.map(|it| ("the fact", it.into(), Role::Document)).collect();
    }
    call.args.values().for_each(|value| add_health_checks(value, 0, &mut texts));
    texts
}

fn is_json_object(text: &str) -> bool {
    text.trim_start().strip_prefix('{').is_some_and(|it| it.trim_start().starts_with('"'))
}

fn is_document(text: &str) -> bool {
    is_json_object(text) || text.starts_with("---") || text.lines().any(|it| it.starts_with("apiVersion:"))
}

/// A container's `["CMD-SHELL", LINE]`.
fn add_health_checks(value: &Value, depth: usize, texts: &mut Vec<(&'static str, String, Role)>) {
    match value {
        Value::List(list) if list.get(0).is_some_and(|it| it.as_str() == Some("CMD-SHELL")) => {
            texts.extend(
                list.get(1).and_then(|it| Some(("the health check", it.as_str()?.into(), Role::Script))),
            );
        }
        Value::Dict(dict) if depth == 0 => {
            dict.get_str("test").iter().for_each(|it| add_health_checks(it, 1, texts))
        }
        _ => {}
    }
}

fn list_as_text(call: &Call) -> Option<Finding> {
    let module = module_named(&call.module);
    let printed = |(key, value): (&Value, &Value)| {
        let name = key.as_str().filter(|it| module.parameter(it).is_some_and(|it| it.kind == Type::List))?;
        // The module splits such text at its commas.
        let parts = value.as_sequence().unwrap_or_else(|| Arc::new(vec![value.clone()]));
        let text = parts.iter().map(Value::as_str).collect::<Option<Vec<_>>>()?.join(",");
        let items =
            literal_eval(text.trim()).ok()??.as_sequence().filter(|_| text.trim_start().starts_with("['"))?;
        let message = format!(
            "`{name}` is the text of a list that starts with `{}`, and not the list",
            items.first()?.as_str()?
        );
        let help =
            "a list stays one only if nothing stands beside its `{{ }}`, not even a space or a newline";
        Some(Finding::new(Rule::PythonText.finding(message).at(&call.task).help(help)).about(name))
    };
    call.args.iter().find_map(printed)
}

fn closed_directory(call: &Call) -> Option<Finding> {
    (module_named(&call.module).family == Family::PathState && text(call, "state") == Some("directory"))
        .then_some(())?;
    let bits = match call.args.get("mode")? {
        Value::Int(bits) => u32::try_from(*bits).ok()?,
        other => u32::from_str_radix(other.as_str()?, 8).ok()?,
    };
    // Root enters any directory.
    let is_roots =
        |name| call.args.get(name).is_none_or(|it| it.as_str() == Some("root") || it.as_int() == Some(0));
    let is_closed = |shift: u32| bits >> shift & 5 == 4;
    let shuts_out = is_closed(6) && (!is_roots("owner") || is_closed(3) || is_closed(0))
        || is_closed(3) && !is_roots("group") && call.args.get("group") != call.args.get("owner");
    let path = text(call, "path").filter(|_| shuts_out && !super::modes::is_decimal(bits))?;
    let finding = Rule::ClosedDirectory
        .finding(format!("{path}: the mode {bits:04o} lets users list this directory, but not enter it"));
    let finding = finding
        .at(&call.task)
        .help(format!("a directory needs the `x` bit, as in {:04o}", bits | (bits & 0o444) >> 2));
    Some(Finding::about_path((path.into(), finding)))
}

/// systemd goes on with the files that it read before, until something reloads it.
fn missing_reloads(calls: &[Call]) -> Vec<Finding> {
    let (mut stale, mut findings) = (Vec::<(&str, &str, &Call)>::new(), Vec::new());
    for call in calls {
        let module = module_named(&call.module);
        match module.family {
            Family::WholeFile | Family::Edit => {
                let path = text(call, module.path_argument()).filter(|it| it.contains("/systemd/system/"));
                let owner = path
                    .and_then(unit::owner)
                    .filter(|it| it.drop_in.is_none_or(|name| name.ends_with(".conf")));
                stale.extend(path.zip(owner).map(|(path, owner)| (owner.unit, path, call)));
            }
            Family::Service
                if ["daemon_reload", "daemon_reexec"].iter().any(|it| {
                    call.args.get(*it).is_some_and(|it| it.as_ansible_boolean() != Some(false))
                }) =>
            {
                stale.clear()
            }
            Family::Service if text(call, "state") == Some("restarted") => {
                let is_restarted = |unit: &str| {
                    text(call, "name")
                        .is_some_and(|it| unit == it || unit.strip_suffix(".service") == Some(it))
                };
                for (unit, path, writer) in stale.extract_if(.., |(unit, ..)| is_restarted(unit)) {
                    let finding = Rule::MissingDaemonReload.finding(format!(
                        "{path}: {unit} is restarted before systemd has read this file again"
                    ));
                    let finding = finding
                        .at(&call.task)
                        .related(&writer.task, "written here")
                        .help("restart it with the `systemd` module and `daemon_reload: true`");
                    findings.push(Finding::about_path((path.into(), finding)).in_task(&call.task));
                }
            }
            Family::Command | Family::Shell
                if text(call, RAW).is_none_or(|it| it.contains("daemon-re") || it.contains("reboot")) =>
            {
                stale.clear()
            }
            Family::Script => stale.clear(),
            _ if module.name == "reboot" => stale.clear(),
            _ => {}
        }
    }
    findings
}

/// Whether some task may have brought software that we know nothing of.
pub fn may_install(calls: &[Call]) -> bool {
    let is_harmless = |call: &Call| {
        let module = module_named(&call.module);
        module.file.is_some()
            || module.is_read_only
            || module.kind == ModuleKind::SetFact
            || matches!(module.family, Family::Service | Family::User | Family::Group)
    };
    !calls.iter().all(is_harmless)
}
