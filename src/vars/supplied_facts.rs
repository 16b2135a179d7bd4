//! `--facts DIR` and the fact cache: what Ansible gathered earlier, from its jsonfile cache or `setup --tree`.

use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::facts_file;
use crate::diagnostic::{Code, Diagnostic};
use crate::input::files;
use crate::inventory::{HostId, Inventory};
use crate::value::Result;
use crate::vars::VarStore;

/// Gives the warnings.
pub fn load(dir: &Path, var_store: &mut VarStore) -> Result<Vec<Diagnostic>> {
    if !files::is_dir(dir) {
        let message = format!("`--facts` needs a directory, and {} is not one", dir.display());
        return Err(Diagnostic::error(Code::Facts, message).into());
    }
    let found = files_of_hosts(dir, "", var_store.inventory())?;
    if found.is_empty() {
        let message = format!("no file in {} is named after a host of the inventory", dir.display());
        return Ok(vec![Diagnostic::warning(Code::Facts, message)]);
    }
    supply(found, var_store)
}

/// The facts in the cache that `ansible.cfg` names, unless they have expired.
pub fn load_cache(var_store: &mut VarStore) -> Result<Vec<Diagnostic>> {
    let cache = var_store.settings().config.fact_cache.as_ref();
    let Some(cache) = cache.filter(|cache| files::is_dir(&cache.dir)) else { return Ok(Vec::new()) };
    let mut found = files_of_hosts(&cache.dir, &cache.prefix, var_store.inventory())?;
    found.retain(|(_, path)| !cache.has_expired(path));
    supply(found, var_store)
}

fn files_of_hosts(dir: &Path, prefix: &str, inventory: &Inventory) -> Result<Vec<(HostId, PathBuf)>> {
    Ok(files::list(dir)?
        .into_iter()
        .filter_map(|path| Some((host_of(&path, prefix, inventory)?, path)))
        .collect())
}

fn supply(mut found: Vec<(HostId, PathBuf)>, var_store: &mut VarStore) -> Result<Vec<Diagnostic>> {
    // A cache may hold a host's file from before 2.19 too, and the last one read wins.
    found.sort_by_key(|(_, path)| file_name(path).contains(CACHE_PREFIX));
    let loader = var_store.loader().clone();
    for (host, path) in
        found.extract_if(.., |(host, _)| !var_store.inventory().is_within_limit(*host)).collect::<Vec<_>>()
    {
        var_store.facts_mut(host).supply_when_needed(path, &loader);
    }
    let loaded: Vec<_> = found.par_iter().map(|(_, path)| facts_file::read(path, &loader)).collect();

    let mut warnings = Vec::new();
    for ((host, _), file) in found.iter().zip(loaded) {
        match file? {
            Some(facts) => var_store.supply_facts_of_file(*host, facts),
            None => warnings.push(
                Diagnostic::warning(Code::Facts, "`--facts` records a failure to gather, and no facts")
                    .on_host(var_store.inventory().host_name(*host)),
            ),
        }
    }
    Ok(warnings)
}

/// ansible-core 2.19 puts the version of its cache's format before each name.
const CACHE_PREFIX: &str = "s1_";

fn file_name(path: &Path) -> &str {
    path.file_name().and_then(|name| name.to_str()).unwrap_or_default()
}

fn host_of(path: &Path, prefix: &str, inventory: &Inventory) -> Option<HostId> {
    let name = file_name(path).strip_prefix(prefix)?;
    let stems = [".json", ".yml", ".yaml"].map(|extension| name.strip_suffix(extension));
    let mut names = [Some(name), name.strip_prefix(CACHE_PREFIX)].into_iter().chain(stems).flatten();
    names.find_map(|name| inventory.host_id(name)).filter(|_| files::is_file(path))
}
