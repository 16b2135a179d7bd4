//! Finds the passwords and cloud keys that were never in a vault, so that they can be redacted too.

use std::collections::HashSet;
use std::sync::Arc;

use rayon::prelude::*;

use crate::data::node::{Kind, Node};
use crate::project::Run;
use crate::secrets::Secrets;
use crate::secrets::mask;
use crate::value::Result;
use crate::vars::VarStore;

/// Adds to the run's secrets what an inventory variable or a rendered line holds under a telling name.
pub fn register(run: &Run) -> Result<()> {
    let secrets = run.var_store.loader().secrets();
    register_variables(&run.var_store);
    let mut seen = HashSet::new();
    let entries = run.rendered.hosts.iter().flat_map(|tree| tree.entries().values());
    let contents = entries.filter_map(|entry| entry.content.as_ref().or(entry.draft.as_ref()));
    let distinct: Vec<_> = contents.filter(|content| seen.insert(content.identity())).collect();
    distinct.par_iter().try_for_each(|content| {
        mask::credentials(&String::from_utf8_lossy(&content.bytes()?)).for_each(|value| secrets.add(value));
        Ok(())
    })
}

pub fn register_variables(var_store: &VarStore) {
    let (inventory, secrets) = (var_store.inventory(), var_store.loader().secrets());
    let mut seen = HashSet::new();
    let layers = inventory.hosts().flat_map(|host| inventory.layers(host));
    for layer in layers.filter(|layer| seen.insert(Arc::as_ptr(&layer.vars))) {
        layer.vars.iter().for_each(|(name, node)| in_variable(name, node, secrets));
    }
    var_store.extra_vars().iter().for_each(|(name, node)| in_variable(name, node, secrets));
}

fn in_variable(name: &str, node: &Node, secrets: &Secrets) {
    match &node.kind {
        Kind::Final(value) => {
            if let Some(text) =
                value.as_str().filter(|text| mask::is_credential(name) && !mask::is_harmless(text))
            {
                secrets.add(text);
            }
        }
        Kind::List(items) => items.iter().for_each(|item| in_variable(name, item, secrets)),
        Kind::Map(entries) => {
            entries
                .iter()
                .for_each(|it| in_variable(it.key.as_str().unwrap_or_default(), &it.value, secrets));
        }
        Kind::Template(_) | Kind::Vault(_) => {}
    }
}
