//! The variables that Ansible itself provides, apart from those of a play or role.

use std::path::Path;
use std::sync::{Arc, OnceLock};

use super::evaluate::Evaluator;
use super::resolve::Definition;
use super::var_store::VarStore;
use crate::input::ansible_version::{AnsibleVersion, Behaviour};
use crate::input::collections::ANY_ROLE_DEFAULT;
use crate::input::files;
use crate::inventory::{HostId, Inventory};
use crate::value::{Error, Input, Value};

pub const HOST_NAMES: [&str; 6] = [
    "inventory_file",
    "inventory_dir",
    "inventory_hostname",
    "inventory_hostname_short",
    "group_names",
    "ansible_facts",
];
pub const GLOBAL_NAMES: [&str; 8] = [
    "playbook_dir",
    "ansible_config_file",
    "groups",
    "ansible_version",
    "ansible_check_mode",
    "ansible_diff_mode",
    "ansible_forks",
    "ansible_verbosity",
];

pub struct Cache {
    groups: OnceLock<Value>,
    host_names: OnceLock<Arc<Vec<Value>>>,
    playbook_dir: OnceLock<Value>,
    group_names: Vec<OnceLock<Value>>,
}

impl Cache {
    pub fn new(inventory: &Inventory) -> Self {
        let group_names = (0..inventory.host_count()).map(|_| OnceLock::new()).collect();
        Self {
            groups: OnceLock::new(),
            host_names: OnceLock::new(),
            playbook_dir: OnceLock::new(),
            group_names,
        }
    }
}

fn version_value(version: AnsibleVersion) -> Value {
    let [major, minor, revision] = version.numbers().map(i64::from);
    let full = Value::from(format!("{major}.{minor}.{revision}"));
    let numbers = [("major", major), ("minor", minor), ("revision", revision)]
        .map(|(name, it)| (name, Value::from(it)));
    Value::dict([("string", full.clone()), ("full", full)].into_iter().chain(numbers))
}

pub fn path_value(path: &Path) -> Value {
    files::absolute(path).to_string_lossy().as_ref().into()
}

pub fn volatile(name: &str) -> Value {
    Error::unknown(vec![Input::Volatile { what: name.into() }]).into()
}

impl VarStore {
    fn groups(&self) -> Value {
        let inventory = self.inventory();
        let names = |group| {
            Value::list(inventory.group_hosts(group).iter().map(|&host| inventory.host_name(host).clone()))
        };
        let build = || Value::dict(inventory.groups().map(|group| (group.clone(), names(group))));
        self.derived.magic.groups.get_or_init(build).clone()
    }

    pub(super) fn host_names(&self) -> Arc<Vec<Value>> {
        let inventory = self.inventory();
        let is_listed = self.settings().config.behaviours.has(Behaviour::HostvarsListLocalhost);
        let localhost =
            inventory.host_id("localhost").filter(|&host| is_listed && inventory.is_implicit(host));
        let hosts = inventory.hosts().chain(localhost);
        let build = || Arc::new(hosts.map(|host| inventory.host_name(host).clone().into()).collect());
        self.derived.magic.host_names.get_or_init(build).clone()
    }

    fn host_magic(&self, host: HostId, name: &str) -> Option<Value> {
        let inventory = self.inventory();
        let own = inventory.host_name(host);
        Some(match name {
            "inventory_hostname" => own.clone().into(),
            "inventory_hostname_short" => match own.split_once('.') {
                Some((short, _)) if own.parse::<std::net::IpAddr>().is_err() => short.into(),
                _ => own.clone().into(),
            },
            "group_names" => {
                let cell = &self.derived.magic.group_names[host.index()];
                cell.get_or_init(|| Value::list(inventory.group_names(host))).clone()
            }
            "inventory_file" if !inventory.is_implicit(host) => {
                inventory.host_source(host).map(path_value).into()
            }
            "inventory_dir" if !inventory.is_implicit(host) => {
                inventory.host_source(host).and_then(Path::parent).map(path_value).into()
            }
            _ => return None,
        })
    }
}

impl Evaluator {
    /// Those that Ansible defines. Few of them can be overridden.
    pub(super) fn magic(&self, name: &str) -> Option<Definition> {
        let var_store = &self.var_store;
        Some(Definition::Value(match name {
            "hostvars" if self.in_task => {
                return Some(Definition::Hostvars(var_store.generation, self.stack.hidden));
            }
            "vars" if self.in_task => return Some(Definition::Vars),
            "environment" if self.in_task => return Some(self.task_environment()),
            "groups" => var_store.groups(),
            "playbook_dir" => {
                let dir = var_store.playbook_dir.as_deref().unwrap_or(Path::new("."));
                var_store.derived.magic.playbook_dir.get_or_init(|| path_value(dir)).clone()
            }
            "ansible_version" => version_value(var_store.settings().config.behaviours.version),
            "ansible_check_mode" => false.into(),
            "ansible_diff_mode" => var_store.settings().config.diff.into(),
            "ansible_forks" => var_store.settings().config.forks.into(),
            "ansible_verbosity" => var_store.settings().config.verbosity.into(),
            "ansible_config_file" => var_store.settings().config.file.as_deref().map(path_value).into(),
            "ansible_playbook_python" => volatile(name),
            "ansible_facts" => return self.host.map(|_| Definition::Facts),
            _ => return var_store.host_magic(self.host?, name).map(Definition::Value),
        }))
    }

    /// Such a role's defaults are `ANY_ROLE_DEFAULT`, and one like `nginx_*` that stands for all names with that start.
    fn of_absent_role(&self, name: &str) -> Option<Definition> {
        self.var_store.settings().allow_unknown.then(|| self.winner(ANY_ROLE_DEFAULT))??;
        name.match_indices('_').find_map(|(at, _)| self.winner(&format!("{}_*", &name[..at])))?;
        let what = format!("{name} (of an absent role)").into();
        Some(Definition::Value(Error::unknown(vec![Input::Volatile { what }]).into()))
    }

    /// What a name means when nothing defines it: a connection's default, or a fact nobody supplied.
    pub(super) fn fallback(&self, name: &str) -> Option<Definition> {
        // Ansible finds the host's Python when it first runs any module there, and not only `setup`.
        if name == "discovered_interpreter_python" {
            let input = Input::Fact { host: self.named_host().cloned(), name: name.into() };
            return self.host.map(|_| Definition::Value(Error::unknown(vec![input]).into()));
        }
        let Some(setting) = name.strip_prefix("ansible_") else {
            return self.of_absent_role(name).or_else(|| self.in_sealed_vault(name));
        };
        let host = self.host?;
        if name == "ansible_managed" {
            return self.ansible_managed();
        }
        let of_connection = self.in_task.then(|| self.connection_variable(setting)).flatten();
        of_connection.or_else(|| {
            self.var_store.host(host).facts.unknown(self.named_host(), name).map(Definition::Value)
        })
    }
}
