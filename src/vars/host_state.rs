//! Views of a host's variables in which what was read from the host is unknown, even though an input supplied it.
//!
//! A value that changes in such a view depends on the host's state, however the templates that read it are spelt.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use super::evaluate::Evaluator;
use super::facts_view::FACT_READ;
use super::host_facts::{bare_fact_name, unknown_fact};
use super::layer::Level;
use super::resolve::{Definition, GATHERED};
use super::scope::Scope;
use super::stack::Hidden;
use super::var_store::VarStore;
use crate::data::node::Node;
use crate::inventory::HostId;
use crate::value::{Cause, Dict, Error, List, Value};

/// No playbook changes the facts that begin so.
const LASTING_FACTS: &[&str] =
    &["os_family", "distribution", "system", "architecture", "service_mgr", "pkg_mgr"];
/// These say what is installed and set up.
const STATE_FACTS: &[&str] = &["services", "packages", "getent_", "local", "mounts"];
const SOFTWARE_FACTS: [&str; 2] = ["services", "packages"];

impl Hidden {
    fn covers_fact(self, name: &str) -> bool {
        let is_among = |starts: &[&str]| starts.iter().any(|start| name.starts_with(start));
        if self >= Self::Facts { !is_among(LASTING_FACTS) } else { is_among(STATE_FACTS) }
    }
}

/// Whether a scope has looked up anything that [`Hidden::State`] would hide.
#[derive(Default)]
pub struct StateRead {
    own: AtomicBool,
    hostvars: AtomicBool,
}

impl StateRead {
    /// It may say yes wrongly: what is read through `hostvars` is shared between hosts, and so noted for them all.
    pub fn any(&self, var_store: &VarStore) -> bool {
        let of_others = || var_store.fixed.state_read_in.load(Ordering::Relaxed) >= var_store.generation;
        self.own.load(Ordering::Relaxed) || self.hostvars.load(Ordering::Relaxed) && of_others()
    }
}

impl Evaluator {
    pub(super) fn note_state_read(&self, name: &str) {
        let is_state = || self.stand_in(name, Hidden::State).is_some();
        match &self.state_read {
            Some(read) if name == "hostvars" => read.hostvars.store(true, Ordering::Relaxed),
            Some(read) if !read.own.load(Ordering::Relaxed) && is_state() => {
                read.own.store(true, Ordering::Relaxed)
            }
            None if self.is_of_other_host && is_state() => {
                self.var_store.fixed.state_read_in.fetch_max(self.var_store.generation, Ordering::Relaxed);
            }
            _ => {}
        }
    }

    /// What stands for `name` in that view, if that is not its definition.
    pub(super) fn stand_in(&self, name: &str, hidden: Hidden) -> Option<Definition> {
        let host = self.host.filter(|_| hidden != Hidden::Nothing)?;
        let fact = |name| Definition::Value(unknown_fact(None, name).into());
        if let Some(name) = name.strip_prefix(FACT_READ) {
            return hidden.covers_fact(name).then(|| fact(name));
        }
        let (state, bare) = (self.var_store.host(host), bare_fact_name(name));
        let unknown = || Definition::Value(Error::unknown(Vec::new()).into());
        if hidden == Hidden::Everything && matches!(name, "hostvars" | "vars") {
            return Some(unknown());
        }
        let may_be_fact = hidden.covers_fact(bare) && self.var_store.may_have_fact(host, bare);
        if !may_be_fact && !self.var_store.names_set.contains(name) {
            return None;
        }
        let level = self.level_of(name);
        let is_above_tasks = || {
            self.var_store.fixed.extra.contains_key(name)
                || self
                    .stack
                    .layers()
                    .iter()
                    .any(|it| it.level > Level::SetFact && it.vars.contains_key(name))
        };
        match (level, state.unsettled.get(name)) {
            (Some(level), _) if may_be_fact && [GATHERED, Level::Facts.name()].contains(&level) => {
                Some(fact(bare))
            }
            (Some(level), _) if hidden == Hidden::Everything && level == Level::SetFact.name() => {
                Some(unknown())
            }
            (_, Some(node)) if !is_above_tasks() => Some(node.into()),
            _ => None,
        }
    }
}

impl VarStore {
    /// What the variable would be if the host's state were not known. `None` says that it would be as it is.
    pub fn set_unsettled(&mut self, host: HostId, name: &Arc<str>, node: Option<Arc<Node>>) {
        match node {
            Some(node) => {
                self.note_set(name);
                self.host_mut(host).unsettled.insert(name.clone(), node);
            }
            None if self.host(host).unsettled.contains_key(name) => {
                _ = self.host_mut(host).unsettled.swap_remove(name)
            }
            None => {}
        }
    }
}

impl Scope {
    /// The same view, with nothing evaluated yet.
    pub fn noting_state(&self, read: &Arc<StateRead>) -> Self {
        Self(self.0.derive(|derived| derived.state_read = Some(read.clone())))
    }

    pub fn hiding(&self, hidden: Hidden) -> Self {
        Self(self.0.derive(|derived| derived.stack = derived.stack.hiding(hidden)))
    }

    /// The fact in which `fault` looked for a key in vain, at any depth.
    pub fn fact_that_lacks(&self, fault: &Error) -> Option<LackingFact> {
        let Cause::Undefined(missing) = fault.cause() else { return None };
        let within = missing.within.as_ref()?;
        self.0.note_own_host();
        let facts = &self.0.var_store.host(self.0.host?).facts;
        let holds_it = |name: &&Arc<str>| {
            facts.fact(name).and_then(|it| it.0.constant()).is_some_and(|it| holds(it, within))
        };
        let name = facts.names().into_keys().find(holds_it)?;
        let is_software = SOFTWARE_FACTS.contains(&&**name);
        Some(if is_software { LackingFact::Software } else { LackingFact::Other })
    }
}

#[derive(PartialEq, Eq)]
pub enum LackingFact {
    /// The host's services or packages.
    Software,
    Other,
}

/// A variable that passes a dict on may have copied it, so the two are compared.
fn holds(fact: &Value, part: &Value) -> bool {
    match (fact, part) {
        (Value::Dict(Dict::Lazy(ours)), Value::Dict(Dict::Lazy(theirs))) if Arc::ptr_eq(ours, theirs) => true,
        (Value::Dict(_), _) if fact == part => true,
        (Value::Dict(Dict::Plain(map)), _) => map.values().any(|it| holds(it, part)),
        (Value::List(List::Plain(items)), _) => items.iter().any(|it| holds(it, part)),
        _ => false,
    }
}
