//! Help for an undefined variable: a near spelling, or the hosts that do define it and how to reach them.

use std::collections::BTreeSet;
use std::sync::Arc;

use foldhash::HashMap;
use parking_lot::Mutex;

use super::scope::Scope;
use super::var_store::VarStore;
use super::views::evaluator_of;
use crate::diagnostic::{Diagnostic, near_spelling};
use crate::inventory::HostId;
use crate::jinja::Resolver;
use crate::value::{Cause, Error, Missing, Value};

/// Each answer looks at every host, and every host may ask. They are kept by the variable store's generation.
#[derive(Default)]
pub struct HelpCache {
    defined_elsewhere: Answers<Vec<Value>, String>,
    spellings: Answers<Arc<str>, Arc<str>>,
}

type Answers<Question, Answer> = Mutex<HashMap<(u64, Question), Option<Answer>>>;

impl Scope {
    /// A diagnostic for each fault in the error.
    pub fn describe(&self, error: &Error) -> Vec<Diagnostic> {
        let describe = |fault: &Error| {
            let mut diagnostic = fault.diagnostic().clone();
            match fault.cause() {
                Cause::Undefined(missing) => diagnostic.help.extend(self.help(missing)),
                Cause::Unknown(inputs) if diagnostic.notes.is_empty() => {
                    diagnostic.notes.extend(inputs.iter().map(|input| format!("it depends on {input}")));
                }
                _ => {}
            }
            diagnostic
                .hosts
                .extend(self.host().map(|host| self.var_store().inventory().host_name(host).clone()));
            diagnostic
        };
        error.each().map(describe).collect()
    }

    fn help(&self, missing: &Missing) -> Vec<String> {
        let var_store = self.var_store();
        let variable = match &missing.path[..] {
            [Value::Str(name)] => Some(name.shown()),
            _ => None,
        };
        let variable = variable.as_ref();
        let is_hostvars = missing.path.first().and_then(Value::as_str) == Some("hostvars");
        let spelling = match (variable, missing.key.as_ref().and_then(Value::as_str)) {
            (Some(name), _) => self.near_variable(name),
            (None, Some(key)) => {
                let keys = if is_hostvars {
                    Some(var_store.host_names())
                } else {
                    missing.container.as_ref().and_then(Value::as_sequence)
                };
                keys.and_then(|keys| {
                    let public = keys.iter().filter(|it| it.own_secrecy().is_none());
                    near_spelling(key, public.filter_map(Value::as_str)).map(Arc::from)
                })
            }
            _ => None,
        };
        let mut help: Vec<_> = spelling.map(|name| format!("did you mean `{name}`?")).into_iter().collect();
        match (variable, &missing.owner) {
            (Some(_), _) if is_hostvars => {
                help.push("a variable that is read through `hostvars` cannot itself use `hostvars`".into());
            }
            (Some(name), Some(_))
                if self.0.stack.layers().iter().any(|layer| layer.vars.contains_key(name)) =>
            {
                help.push("`hostvars` holds no play, role or task variables; set_fact puts one there".into());
            }
            _ if is_hostvars => {}
            _ => help.extend(defined_elsewhere(var_store, &missing.path)),
        }
        if let Some(name) = variable.filter(|name| super::host_facts::is_fact_name(name) && help.is_empty()) {
            help.push(format!("if `{name}` is a gathered fact, supply it with --facts"));
        }
        help
    }

    /// It does not depend on the host, so that one mistake makes one diagnostic.
    fn near_variable(&self, name: &Arc<str>) -> Option<Arc<str>> {
        let var_store = self.var_store();
        let among_hosts = || {
            let mut names = BTreeSet::new();
            let mut seen = foldhash::HashSet::default();
            for host in var_store.inventory().hosts() {
                let layers = var_store.inventory_layers(host).iter().map(|layer| &*layer.vars);
                let layers = layers.chain(var_store.host(host).layers.iter().map(|layer| &layer.vars));
                names.extend(
                    layers.filter(|vars| seen.insert(std::ptr::from_ref(*vars))).flat_map(|vars| vars.keys()),
                );
            }
            let special =
                super::magic::HOST_NAMES.into_iter().chain(super::magic::GLOBAL_NAMES).chain(["hostvars"]);
            let names = names.into_iter().chain(var_store.extra_vars().keys()).map(|it| &**it).chain(special);
            near_spelling(name, names).map(Arc::from)
        };
        let of_hosts = var_store
            .fixed
            .help
            .spellings
            .lock()
            .entry((var_store.generation, name.clone()))
            .or_insert_with(among_hosts)
            .clone();
        let of_task = self.0.stack.layers().iter().flat_map(|layer| layer.vars.keys().cloned());
        near_spelling(name, of_task.chain(of_hosts))
    }
}

fn defined_elsewhere(var_store: &Arc<VarStore>, path: &[Value]) -> Option<String> {
    let (Value::Str(variable), keys) = path.split_first()? else { return None };
    let variable = &variable.shown();
    let mut cache = var_store.fixed.help.defined_elsewhere.lock();
    let search = || {
        let defines = |host: &HostId| {
            let member = |value: Value, key| value.as_dict()?.get(key);
            let found = evaluator_of(var_store, *host, Default::default())
                .variable(variable)
                .and_then(|it| keys.iter().try_fold(it, member));
            found.is_some_and(|value| value.defined().is_ok())
        };
        let hosts: Vec<_> = var_store.inventory().hosts().filter(defines).collect();
        let written: String = keys.iter().map(subscript).collect();
        let form = format!("hostvars[{}].{variable}{written}", way_to(var_store, &hosts)?);
        Some(format!("it is defined on {}; from another host, write `{form}`", listed(var_store, &hosts)))
    };
    cache.entry((var_store.generation, path.to_vec())).or_insert_with(search).clone()
}

fn subscript(key: &Value) -> String {
    match key.as_str() {
        Some(name) if name.chars().all(|it| it.is_ascii_alphanumeric() || it == '_') => format!(".{name}"),
        _ => format!("[{key:?}]"),
    }
}

/// An expression for one of `hosts`: the first of a group, if all of that group are among them.
fn way_to(var_store: &VarStore, hosts: &[HostId]) -> Option<String> {
    let (inventory, first) = (var_store.inventory(), *hosts.first()?);
    let among: foldhash::HashSet<_> = hosts.iter().collect();
    let fits = |group: &&Arc<str>| {
        let members = inventory.group_hosts(group);
        !members.is_empty() && members.iter().all(|host| among.contains(host))
    };
    let rank = |group: &&Arc<str>| {
        (&***group != "oo_first_master", std::cmp::Reverse(inventory.group_hosts(group).len()))
    };
    Some(match inventory.groups().filter(fits).min_by_key(rank) {
        Some(group) => format!("groups{}.0", subscript(&group.clone().into())),
        None => format!("{:?}", Value::from(inventory.host_name(first).clone())),
    })
}

fn listed(var_store: &VarStore, hosts: &[HostId]) -> String {
    const NAMED: usize = 3;
    let names: Vec<_> =
        hosts.iter().take(NAMED).map(|&host| &**var_store.inventory().host_name(host)).collect();
    match hosts.len().saturating_sub(NAMED) {
        0 => names.join(", "),
        more => format!("{} and {more} more", names.join(", ")),
    }
}
