//! `--facts DIR` and the fact cache: what Ansible gathered earlier, from its jsonfile cache or `setup --tree`.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;

use crate::data::json;
use crate::diagnostic::source::Span;
use crate::diagnostic::{Code, Diagnostic};
use crate::input::files;
use crate::inventory::{HostId, Inventory};
use crate::value::{Error, Map, Result, Value, check_depth};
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
    let loaded: Vec<_> = found.par_iter().map(|(_, path)| read(path, var_store)).collect();

    let mut warnings = Vec::new();
    for ((host, _), file) in found.iter().zip(loaded) {
        match file? {
            (Some(facts), span) => var_store.supply_facts(*host, &facts, &span),
            (None, _) => warnings.push(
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

/// No facts if the file says that the host was not reached.
fn read(path: &Path, var_store: &VarStore) -> Result<(Option<Arc<Map>>, Span)> {
    let file = var_store.loader().data(path)?;
    let mut facts = file.unexpanded();
    let field = |facts: &Value, key| facts.as_dict().and_then(|dict| dict.get_str(key));
    if let Some(Value::Str(payload)) = field(&facts, "__payload__") {
        facts = json::from_str(&payload).and_then(|it| untagged(&it, 0)).map_err(|it| it.at(&file.span))?;
    }
    if let Some(gathered) = field(&facts, "ansible_facts") {
        facts = gathered;
    } else if ["unreachable", "failed"]
        .iter()
        .any(|key| matches!(field(&facts, key), Some(Value::Bool(true))))
    {
        return Ok((None, file.span.clone()));
    }
    let not_facts =
        || Error::from(Diagnostic::error(Code::Facts, "a facts file must hold a mapping").at(&file.span));
    Ok((Some(facts.as_dict().ok_or_else(not_facts)?.entries()?), file.span.clone()))
}

/// The cache wraps a value that Ansible has tagged, such as one from `set_fact`.
fn untagged(value: &Value, depth: usize) -> Result<Value> {
    check_depth(depth)?;
    if let Some(dict) = value.as_dict() {
        if let (Some(_), Some(inner)) = (dict.get_str("__ansible_type"), dict.get_str("value")) {
            return untagged(&inner, depth + 1);
        }
        let entry = |(key, value): (&Value, &Value)| Ok((key.clone(), untagged(value, depth + 1)?));
        return dict.entries()?.iter().map(entry).collect::<Result<Map>>().map(Value::from);
    }
    match value.as_sequence() {
        Some(items) => {
            items.iter().map(|item| untagged(item, depth + 1)).collect::<Result<Vec<_>>>().map(Value::from)
        }
        None => Ok(value.clone()),
    }
}
