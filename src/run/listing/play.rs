//! The steps that are no tasks: how a play rolls out, and how a host is reached.

use std::sync::Arc;

use super::keywords::setting;
use crate::inventory::HostId;
use crate::playbook::Play;
use crate::run::plan::frame::Frame;
use crate::run::state::RunState;
use crate::run::steps::{CONNECTION, PLAY, RunStep};
use crate::value::{Map, Value};
use crate::vars::{Scope, VarStore};

/// What `ansible.cfg` says for every play: the name that it has here, its variable, its section and its key.
const SETTINGS: [(&str, &str, &str, &str); 11] = [
    ("any_errors_fatal", "ANSIBLE_ANY_ERRORS_FATAL", "defaults", "any_errors_fatal"),
    ("force_handlers", "ANSIBLE_FORCE_HANDLERS", "defaults", "force_handlers"),
    ("strategy", "ANSIBLE_STRATEGY", "defaults", "strategy"),
    ("forks", "ANSIBLE_FORKS", "defaults", "forks"),
    ("timeout", "ANSIBLE_TASK_TIMEOUT", "defaults", "task_timeout"),
    ("connection", "ANSIBLE_TRANSPORT", "defaults", "transport"),
    ("remote_user", "ANSIBLE_REMOTE_USER", "defaults", "remote_user"),
    ("port", "ANSIBLE_REMOTE_PORT", "defaults", "remote_port"),
    ("python_interpreter", "ANSIBLE_PYTHON_INTERPRETER", "defaults", "interpreter_python"),
    ("shell_executable", "ANSIBLE_EXECUTABLE", "defaults", "executable"),
    ("ssh_args", "ANSIBLE_SSH_ARGS", "ssh_connection", "ssh_args"),
];

fn is_default(name: &str, value: &Value) -> bool {
    match (name, value) {
        (_, Value::None | Value::Omit | Value::Bool(false)) => true,
        ("serial", _) => value.as_int() == Some(0) || value.as_str() == Some("100%"),
        ("strategy", _) => matches!(value.as_str(), Some("linear" | "ansible.builtin.linear")),
        ("order", _) => value.as_str() == Some("inventory"),
        _ => false,
    }
}

/// The keywords that a play hands to its tasks are in their steps.
pub fn play_step(state: &mut RunState, play: &Play) -> RunStep {
    let (mut settings, config) = (Map::default(), &state.var_store.settings().config);
    for (name, variable, section, key) in SETTINGS {
        settings.extend(config.setting(variable, section, key).map(|it| (name.into(), setting(&it.into()))));
    }
    for entry in &play.rollout {
        let value = state.expand_statically(&entry.value, &Frame::default()).unwrap_or_else(Value::from);
        settings.insert(entry.key.clone(), setting(&value));
    }
    settings.retain(|name, value| !is_default(name.as_str().unwrap_or_default(), value));
    settings.sort_by_cached_key(|name, _| name.as_str().map(str::to_owned));
    let name = play.keywords.name.as_ref().and_then(|it| it.unexpanded().to_text().ok()).map(|it| it.shown());
    RunStep::new(name, PLAY.into(), settings.into(), Vec::new())
}

/// What the inventory says. What a play or a task says instead is in the steps that it holds for.
pub fn connection_step(var_store: &Arc<VarStore>, host: HostId) -> Option<Arc<RunStep>> {
    let scope = Scope::of_inventory(var_store, host).before_tasks();
    let of_name = |name: &Arc<str>| {
        let short = name.trim_start_matches("ansible_");
        let short =
            short.strip_prefix("ssh_").filter(|it| matches!(*it, "host" | "port" | "user")).unwrap_or(short);
        Some((short.into(), setting(&scope.draft(&scope.definition(name)?))))
    };
    let mut settings: Map = var_store.connection_variables_of(host).iter().filter_map(of_name).collect();
    settings.sort_by_cached_key(|name, _| name.as_str().map(str::to_owned));
    (!settings.is_empty())
        .then(|| Arc::new(RunStep::new(None, CONNECTION.into(), settings.into(), Vec::new())))
}
