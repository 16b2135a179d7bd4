//! Joins a recording to a project.

use std::sync::Arc;

use super::Options;
use crate::run::recording::format::{Header, release};
use crate::run::recording::{Recording, Witness};
use crate::value::Result;
use crate::vars::VarStore;

/// Unless the user names a release of Ansible, it is the one that was recorded.
pub fn adopt_release(options: &mut Options) -> Result<()> {
    if let (Some(dir), None) = (&options.recording, options.ansible_version) {
        options.ansible_version = release(&Header::read(dir)?.ansible_core);
    }
    Ok(())
}

/// Gives each host its recorded facts.
pub fn load(options: &Options, var_store: &mut VarStore) -> Result<Option<Arc<dyn Witness>>> {
    let witness: Arc<dyn Witness> = match (&options.witness, &options.recording) {
        (Some(witness), _) => witness.clone(),
        (None, Some(dir)) => Arc::new(Recording::read(dir, &options.playbook_names())?),
        (None, None) => return Ok(None),
    };
    let inventory = var_store.inventory();
    let hosts = inventory.hosts().chain(inventory.host_id("localhost"));
    let facts: Vec<_> =
        hosts.filter_map(|host| Some((host, witness.facts(inventory.host_name(host))?))).collect();
    facts.into_iter().for_each(|(host, facts)| var_store.recall_facts(host, facts));
    Ok(Some(witness))
}
