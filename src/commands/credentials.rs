//! Finds the passwords and cloud keys in an inventory, so that they are hidden even where no task has read them.

use std::collections::HashSet;
use std::sync::Arc;

use crate::data::node::{Kind, Node};
use crate::hostfs::tree::{Entry, Tree};
use crate::input::loader::Loader;
use crate::secrets::Secrets;
use crate::secrets::signs;
use crate::value::Value;
use crate::vars::VarStore;

/// A tree that is not redacted has its paths, owners, targets and services as plain text.
pub fn register_names(trees: &[Tree], secrets: &Secrets) {
    for tree in trees {
        tree.secrets_in_paths.iter().for_each(|part| secrets.add_name(part));
        for text in tree.entries().values().flat_map(Entry::texts).filter(|text| text.mark().is_some()) {
            Value::from(text.clone()).each_secret(&mut |part, _| secrets.add_name(part));
        }
    }
}

pub fn register_variables(var_store: &VarStore) {
    register(var_store, None);
}

/// The same, and each `!vault` value, which is slow to decrypt.
pub fn register_with_vault_values(var_store: &VarStore) {
    register(var_store, Some(var_store.loader()));
}

fn register(var_store: &VarStore, loader: Option<&Loader>) {
    let (inventory, secrets) = (var_store.inventory(), var_store.loader().secrets());
    let variable = |(name, node): (&Arc<str>, &Arc<Node>)| match var_store.loader().declared.is_secret(name) {
        Some(true) => node.each_text(&mut |text| secrets.add(text)),
        Some(false) => {}
        None => in_variable(name, node, secrets, loader),
    };
    let mut seen = HashSet::new();
    let layers = inventory.hosts().flat_map(|host| inventory.layers(host));
    for layer in layers.filter(|layer| seen.insert(Arc::as_ptr(&layer.vars))) {
        layer.vars.iter().for_each(variable);
    }
    var_store.extra_vars().iter().for_each(variable);
}

fn in_variable(name: &str, node: &Node, secrets: &Secrets, loader: Option<&Loader>) {
    match &node.kind {
        Kind::Final(value) => {
            if let Some(text) =
                value.as_str().filter(|text| signs::is_credential(name) && !signs::is_harmless(text))
            {
                secrets.add(text);
            }
        }
        Kind::List(items) => items.iter().for_each(|item| in_variable(name, item, secrets, loader)),
        Kind::Map(entries) => {
            entries
                .iter()
                .for_each(|it| in_variable(it.key.as_str().unwrap_or_default(), &it.value, secrets, loader));
        }
        Kind::Template(_) => {}
        // Decrypting it is what makes it known.
        Kind::Vault(ciphertext) => drop(loader.map(|loader| loader.decrypt(ciphertext))),
    }
}
