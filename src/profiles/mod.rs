//! The facts that openshift-ansible or kubespray would compute for each host before any task runs.

pub mod assumed;
mod builder;
mod controller_manager;
mod exemptions;
mod federation;
mod kubespray;
mod network;
mod openshift;
mod profile;
mod proxy;
mod reader;
mod settings;

use std::sync::Arc;

pub use exemptions::Exemption;
pub use profile::{Profile, builtin_playbook, detect, no_profile};

use crate::data::node::Vars;
use crate::diagnostic::Diagnostic;
use crate::inventory::HostId;
use crate::value::{Map, Value};
use crate::vars::VarStore;
use builder::ProfileFactsBuilder;
use exemptions::NoProxy;

#[derive(Default)]
pub struct Computed {
    /// OpenShift's, such as `3.11`.
    pub release: Option<String>,
    pub warnings: Vec<Diagnostic>,
    /// Lines for the summary.
    pub notes: Vec<String>,
    /// By [`HostId::index`].
    hosts: Vec<HostFacts>,
    groups: Map,
}

#[derive(Clone, Default)]
struct HostFacts {
    variables: Vars,
    no_proxy: Option<Arc<NoProxy>>,
}

impl Computed {
    /// The variables that were set on a host.
    pub fn facts_of(&self, host: HostId) -> Value {
        let variables = self.hosts.get(host.index()).into_iter().flat_map(|facts| &facts.variables);
        Value::dict(variables.map(|(name, node)| (name.clone(), node.unexpanded())))
    }

    /// The hosts of each group that the installer derives.
    pub fn groups(&self) -> Value {
        self.groups.clone().into()
    }

    /// The entries of a host's NO_PROXY in order, if it has one.
    pub fn no_proxy(&self, host: HostId) -> Option<&[Exemption]> {
        Some(self.hosts.get(host.index())?.no_proxy.as_ref()?.exemptions())
    }
}

/// Adds the installer's groups and facts to `var_store`. With `for_builtin`, also the `noderender`
/// variable: the checked settings that the built-in playbook reads.
pub fn compute(
    var_store: &mut Arc<VarStore>,
    profile: Profile,
    for_builtin: bool,
    assumptions: &assumed::Assumptions,
) -> Result<Computed, Vec<Diagnostic>> {
    if profile == Profile::None {
        return Ok(Computed::default());
    }
    let mut builder = ProfileFactsBuilder::new(var_store, profile, for_builtin);
    match profile {
        Profile::OpenShift => openshift::compute(&mut builder, assumptions),
        _ => kubespray::compute(&mut builder),
    };
    builder.finish()
}

/// A dict of facts. One that has no value is left out, as the installers leave it out.
fn present<'a>(entries: impl IntoIterator<Item = (&'a str, Value)>) -> Value {
    Value::dict(entries.into_iter().filter(|(_, value)| !value.is_none()))
}
