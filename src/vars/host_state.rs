//! Views of a host's variables in which what was read from the host is unknown, even though an input supplied it.
//!
//! A value that changes in such a view depends on the host's state, however the templates that read it are spelt.

use super::evaluate::Evaluator;
use super::facts_view::FACT_READ;
use super::host_facts::{bare_fact_name, unknown_fact};
use super::layer::Level;
use super::resolve::{Definition, GATHERED};
use super::scope::Scope;
use super::stack::Hidden;
use crate::value::Error;

/// No playbook changes the facts that begin so.
const LASTING_FACTS: &[&str] =
    &["os_family", "distribution", "system", "architecture", "service_mgr", "pkg_mgr"];

impl Evaluator {
    /// What stands for `name` in this view, if that is not its definition.
    pub(super) fn stand_in(&self, name: &str) -> Option<Definition> {
        let host = self.host.filter(|_| self.stack.hidden != Hidden::Nothing)?;
        let fact = |name| Definition::Value(unknown_fact(None, name).into());
        let may_change = |fact: &str| !LASTING_FACTS.iter().any(|start| fact.starts_with(start));
        if let Some(name) = name.strip_prefix(FACT_READ) {
            return may_change(name).then(|| fact(name));
        }
        let bare = bare_fact_name(name);
        let unknown = || Definition::Value(Error::unknown(Vec::new()).into());
        if matches!(name, "hostvars" | "vars") {
            return Some(unknown());
        }
        let may_be_fact = may_change(bare) && self.var_store.may_have_fact(host, bare);
        if !may_be_fact && !self.var_store.names_set.contains(name) {
            return None;
        }
        match self.sources(name).first()?.level {
            level if may_be_fact && [GATHERED, Level::Facts.name()].contains(&level) => Some(fact(bare)),
            level => (level == Level::SetFact.name()).then(unknown),
        }
    }
}

impl Scope {
    pub fn hiding(&self, hidden: Hidden) -> Self {
        Self(self.0.derive(|derived| derived.stack = derived.stack.hiding(hidden)))
    }
}
