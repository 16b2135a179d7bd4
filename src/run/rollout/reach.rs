//! The keywords and variables that say how a task gets to its host, and as whom.

use std::sync::Arc;

use serde_json::Value as Json;

use super::log::{RESTS_ON_HOST, Reason};
use crate::data::json;
use crate::data::node::Node;
use crate::hostfs::tree::rollout::{Reach, User};
use crate::input::files;
use crate::inventory::{HostId, InventoryLevel};
use crate::run::convert::flag;
use crate::run::plan::step::TaskStep;
use crate::run::privileges::Privileges;
use crate::secrets::signs;
use crate::value::{Result, Value};
use crate::vars::{Scope, VarStore};

/// Ansible applies these to a task of `deploy.yml` as it would to the playbook's.
const HANDED_ON: &[&str] = &[
    "become_exe",
    "become_flags",
    "become_method",
    "connection",
    "ignore_unreachable",
    "port",
    "remote_user",
    "throttle",
];
/// These are dealt with elsewhere, or change nothing on a host.
const PASSED_OVER: &[&str] = &["become", "become_user", "debugger", "diff"];

/// `deploy.yml` sees only the inventory's variables, so it is given these where others define them.
/// Passwords are not among them: without one, a host is merely not reached.
pub const CONNECTION_VARIABLES: &[&str] = &[
    "ansible_become_exe",
    "ansible_become_flags",
    "ansible_become_method",
    "ansible_connection",
    "ansible_docker_extra_args",
    "ansible_docker_host",
    "ansible_host",
    "ansible_port",
    "ansible_private_key_file",
    "ansible_python_interpreter",
    "ansible_remote_tmp",
    "ansible_ssh_args",
    "ansible_ssh_common_args",
    "ansible_ssh_extra_args",
    "ansible_ssh_host",
    "ansible_ssh_port",
    "ansible_ssh_private_key_file",
    "ansible_ssh_user",
    "ansible_user",
];

const BESIDE_PLAYBOOK: [InventoryLevel; 3] =
    [InventoryLevel::PlaybookAllFile, InventoryLevel::PlaybookGroupFile, InventoryLevel::PlaybookHostFile];

pub fn known<T>(result: Result<T>) -> Result<T, Reason> {
    result.map_err(|error| match error.is_unknown() {
        true => RESTS_ON_HOST,
        false => "has a value that cannot be worked out".into(),
    })
}

/// Sets `is_private` if the value holds a secret.
pub fn as_json(value: &Value, is_private: &mut bool) -> Result<Json, Reason> {
    let text = known(json::emit(value, &Default::default()))?;
    *is_private |= value.secrecy().is_some() || signs::url_passwords(text.as_bytes()).is_some();
    serde_json::from_str(&text).map_err(|_| "has a value that JSON cannot hold".into())
}

/// `runs_programs` says that the task's `environment` matters.
pub fn reach_of(step: &TaskStep, scope: &Scope, runs_programs: bool) -> Result<Reach, Reason> {
    let (keywords, mut reach) = (&step.keywords, Reach::default());
    for entry in &keywords.connection {
        let name = entry.key.as_str().unwrap_or_default();
        if HANDED_ON.contains(&name) {
            match known(scope.expand(&entry.value))? {
                Value::None | Value::Omit => {}
                value => _ = reach.keywords.insert(name.into(), as_json(&value, &mut reach.is_private)?),
            }
        } else if !PASSED_OVER.contains(&name) {
            return Err(format!("has `{name}`").into());
        }
    }
    if runs_programs && !keywords.environment.is_empty() {
        let expanded = |node| as_json(&known(scope.expand(node))?, &mut reach.is_private);
        let environment = keywords.environment.iter().map(expanded).collect::<Result<_, _>>()?;
        reach.keywords.insert("environment".into(), environment);
    }
    reach.any_errors_fatal = match &keywords.any_errors_fatal {
        Some(node) => known(flag(scope, Some(node)))?,
        None => scope.var_store().settings().config.any_errors_fatal,
    };
    Ok(reach)
}

pub fn user_of(Privileges { becomes, user, .. }: Privileges, reach: &mut Reach) -> Result<User, Reason> {
    match (known(becomes.defined())?, user) {
        (Value::Bool(false), _) => Ok(User::Login),
        (Value::Bool(true), None) => Ok(User::Become("root".into())),
        (Value::Bool(true), Some(user)) => {
            let name = known(user.to_text())?;
            reach.is_private |= name.mark().is_some();
            Ok(User::Become(name.expose_shared()))
        }
        _ => Err("has a `become` that is no boolean".into()),
    }
}

/// Ansible goes by the delegate's variables, and we have resolved `become` with the host's.
pub fn require_same_become(own: &Scope, delegate: &Scope) -> Result<(), Reason> {
    let value = |scope: &Scope, name| scope.definition(name).map(|node| node.unexpanded());
    match ["ansible_become", "ansible_become_user"]
        .iter()
        .all(|name| value(own, name) == value(delegate, name))
    {
        true => Ok(()),
        false => Err("is delegated to a host whose `ansible_become` or `ansible_become_user` differs".into()),
    }
}

/// The connection variables in those of the host's `group_vars` and `host_vars` that lie only beside the playbook.
pub fn beside_playbook(var_store: &VarStore, host: HostId) -> impl Iterator<Item = &'static str> {
    let layers = var_store.inventory_layers(host);
    let (beside, own): (Vec<_>, Vec<_>) = layers.iter().partition(|it| BESIDE_PLAYBOOK.contains(&it.level));
    let apart =
        beside.into_iter().filter(move |it| !own.iter().any(|other| Arc::ptr_eq(&other.vars, &it.vars)));
    apart.flat_map(|layer| CONNECTION_VARIABLES.iter().copied().filter(|name| layer.vars.contains_key(*name)))
}

/// Adds those of `names` whose value the inventory alone would not give.
pub fn add_variables(reach: &mut Reach, scope: &Scope, names: &[&str]) -> Result<(), Reason> {
    let place = |node: &Node| (files::real_path(node.span.file().path()), node.span.line());
    for name in names {
        let sources = scope.definitions(name);
        let Some(winner) = sources.first() else { continue };
        let mut of_inventory = (sources.iter())
            .filter(|it| it.owner.is_some() && !BESIDE_PLAYBOOK.iter().any(|level| level.name() == it.level));
        if !of_inventory
            .next()
            .is_some_and(|it| Arc::ptr_eq(&it.node, &winner.node) || place(&it.node) == place(&winner.node))
        {
            let value = as_json(&known(scope.expand(&winner.node))?, &mut reach.is_private)?;
            reach.vars.insert((*name).into(), value);
        }
    }
    Ok(())
}
