//! The connection variables that a task sees where nothing defines them.

use std::sync::Arc;

use super::evaluate::Evaluator;
use super::resolve::Definition;
use super::stack::Stack;
use super::var_store::VarStore;
use super::views::Variables;
use crate::data::node::Node;
use crate::inventory::HostId;
use crate::value::{Dict, Error, Value};

/// What a task says of how to reach its host.
#[derive(Clone, Default)]
pub struct Connection {
    /// The keywords `remote_user` and `connection`.
    pub user: Option<Arc<Node>>,
    pub transport: Option<Arc<Node>>,
    pub delegate: Option<Value>,
    /// The list of the task's `environment` keywords.
    pub environment: Option<Arc<Node>>,
}

impl VarStore {
    /// By `set_fact`, `register` or `include_vars`.
    pub fn is_set_on_any_host(&self, name: &str) -> bool {
        self.names_set.contains(name)
    }
}

/// Whether it says where a host is or how modules are started there. Credentials only say who may, and `become` is apart.
fn is_connection_variable(name: &str) -> bool {
    const FAMILIES: [&str; 10] = [
        "ssh_",
        "paramiko_",
        "winrm_",
        "psrp_",
        "httpapi_",
        "shell_",
        "docker_",
        "podman_",
        "kubectl_",
        "aws_ssm_",
    ];
    const NAMES: [&str; 7] = ["host", "port", "user", "connection", "network_os", "remote_tmp", "async_dir"];
    name.strip_prefix("ansible_").is_some_and(|name| {
        (NAMES.contains(&name)
            || name.ends_with("_interpreter")
            || FAMILIES.iter().any(|it| name.starts_with(it)))
            && !["pass", "key", "token", "secret"].iter().any(|word| name.contains(word))
    })
}

fn connection_variables<'a>(names: impl Iterator<Item = &'a Arc<str>>) -> Vec<Arc<str>> {
    let names = names.filter(|name| is_connection_variable(name));
    names.cloned().collect::<std::collections::BTreeSet<_>>().into_iter().collect()
}

impl VarStore {
    /// The connection variables that the inventory and the command line give a host.
    pub fn connection_variables_of(&self, host: HostId) -> Vec<Arc<str>> {
        let in_inventory = self.inventory_layers(host).iter().flat_map(|layer| layer.vars.keys());
        connection_variables(in_inventory.chain(self.extra_vars().keys()))
    }

    /// Those that a play, a role or a task gives.
    pub fn connection_variables_in(&self, stack: &Stack) -> Vec<Arc<str>> {
        connection_variables(stack.layers().iter().flat_map(|layer| layer.vars.keys()).chain(&self.names_set))
    }
}

impl Evaluator {
    /// `setting` is the variable's name after `ansible_`.
    pub(super) fn connection_variable(&self, setting: &str) -> Option<Definition> {
        let config = &self.var_store.settings().config;
        let refused = || Error::unsupported(format_args!("the variable `ansible_{setting}`")).into();
        Some(Definition::Value(match setting {
            "host" | "user" | "port" | "connection" => return self.of_target(setting),
            "ssh_host" | "ssh_user" | "ssh_port" => return self.of_target(&setting["ssh_".len()..]),
            "pipelining" | "ssh_pipelining" => config.pipelining.into(),
            "timeout" | "ssh_timeout" => config.timeout.into(),
            "private_key_file" | "ssh_private_key_file" => {
                return self.given("private_key_file").or_else(|| {
                    config
                        .private_key_file
                        .as_deref()
                        .map(|it| Definition::Value(super::magic::path_value(it)))
                });
            }
            "shell_executable" => config.shell_executable.as_str().into(),
            "module_compression" => config.module_compression.as_str().into(),
            "local" => return self.local_facts(),
            "delegated_vars" => {
                let name = self.delegate()?;
                let host = name.as_str().and_then(|name| self.var_store.inventory().host_id(name));
                host.map_or_else(refused, |host| {
                    let theirs = Evaluator::new(&self.var_store, Some(host), self.stack.clone(), |it| {
                        it.is_of_other_host = true
                    });
                    self.note_own_host();
                    Value::dict([(name.clone(), Value::Dict(Dict::Lazy(Arc::new(Variables(theirs)))))])
                })
            }
            "current_hosts" | "failed_hosts" => refused(),
            _ => return None,
        }))
    }

    pub(super) fn task_environment(&self) -> Definition {
        let given = self.connection.as_ref().and_then(|it| it.environment.as_ref());
        given.map_or_else(|| Definition::Value(Vec::new().into()), Definition::from)
    }

    fn delegate(&self) -> Option<&Value> {
        self.connection.as_ref()?.delegate.as_ref()
    }

    /// Of the delegate, or else of the host.
    fn of_target(&self, setting: &str) -> Option<Definition> {
        let own = self.var_store.inventory().host_name(self.host?);
        if self.delegate().is_some() {
            self.note_own_host();
        }
        let name = match self.delegate() {
            Some(unknown @ Value::Marker(_)) => return Some(Definition::Value(unknown.clone())),
            delegate => delegate.and_then(Value::as_str).unwrap_or(own),
        };
        let given = if name == &**own { self.given(setting) } else { self.given_to_delegate(name, setting) };
        given.or_else(|| self.by_default(setting, name))
    }

    /// Under either of its spellings.
    fn given(&self, setting: &str) -> Option<Definition> {
        ["ansible_", "ansible_ssh_"].iter().find_map(|prefix| {
            let name = [prefix, setting].concat();
            self.note_lookup(&name);
            self.defined(&name)
        })
    }

    fn given_to_delegate(&self, name: &str, setting: &str) -> Option<Definition> {
        let host = self.var_store.inventory().host_id(name)?;
        Some(match self.derive(|it| it.host = Some(host)).given(setting)? {
            Definition::Node(node) => {
                let what = format_args!("reading a delegate's `ansible_{setting}` that is a template");
                Definition::Value(Error::unsupported(what).at(&node.span).into())
            }
            constant => constant,
        })
    }

    fn by_default(&self, setting: &str, host: &str) -> Option<Definition> {
        let (config, task) = (&self.var_store.settings().config, self.connection.as_deref());
        let (keyword, usual) = match setting {
            "user" => (task.and_then(|it| it.user.as_ref()), config.remote_user.as_deref().map(Value::from)),
            "port" => (None, config.remote_port.map(Value::from)),
            "connection" => (
                task.and_then(|it| it.transport.as_ref().filter(|_| it.delegate.is_none())),
                Some(config.transport.as_str().into()),
            ),
            _ => {
                self.note_own_host();
                (None, Some(host.into()))
            }
        };
        keyword.map(Definition::from).or(usual.map(Definition::Value))
    }
}
