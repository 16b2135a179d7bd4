//! Adds a run to a recording's directory, whole or not at all.

use std::fs::{self, OpenOptions, Permissions};
use std::io::Write;
use std::os::unix::fs::{OpenOptionsExt, PermissionsExt};
use std::path::Path;

use serde::Serialize;
use serde_json::Value as Json;

use super::events::Invocation;
use crate::output::replace_directory;
use crate::run::recording::Recording;
use crate::run::recording::format::{
    Entry, HEADER_FILE, HOSTS_DIR, Header, HostFile, fault, host_path, read_json,
};
use crate::value::{Error, Result};

/// Before the hosts are touched: a run that cannot be stored afterwards would be wasted.
pub fn check(dir: &Path) -> Result<()> {
    if dir.join(HEADER_FILE).exists() {
        return Recording::read(dir, "").map(drop);
    }
    if dir.exists() && !dir.read_dir().is_ok_and(|mut names| names.next().is_none()) {
        let refusal = fault(format!("{} is neither empty nor a recording", dir.display()));
        return Err(refusal.help("choose another directory"));
    }
    Ok(())
}

pub fn add(dir: &Path, invocation: &Invocation, playbook: &str, hosts: Vec<HostFile<Json>>) -> Result<()> {
    replace_directory(dir, |copy| {
        let hosts_dir = copy.join(HOSTS_DIR);
        let private = || fs::set_permissions(&hosts_dir, Permissions::from_mode(0o700));
        fs::create_dir_all(&hosts_dir)
            .and_then(|()| private())
            .map_err(|error| Error::io("create", &hosts_dir, &error))?;
        for new in hosts {
            let path = host_path(&new.host);
            let old = if dir.join(&path).exists() {
                read_json(&dir.join(&path))?
            } else {
                HostFile::new(&new.host)
            };
            write(&copy.join(path), &merged(old, new, invocation, playbook))?;
        }
        write(&copy.join(HEADER_FILE), &Header::new(&invocation.version))
    })
}

/// A run of the whole playbook replaces its earlier results. Any other replaces only those that it has anew.
fn merged(
    mut old: HostFile<Json>,
    mut new: HostFile<Json>,
    invocation: &Invocation,
    playbook: &str,
) -> HostFile<Json> {
    if new.has_all_facts {
        old.facts.clear();
    }
    if !new.facts.is_empty() {
        old.has_cached_facts = new.has_cached_facts;
    }
    old.facts.append(&mut new.facts);
    old.has_all_facts |= new.has_all_facts;

    let [mut entries, mut fresh] =
        [&mut old, &mut new].map(|it| it.results.remove(playbook).unwrap_or_default());
    let identity = |entry: &Entry<Json>| (entry.task.key(), entry.name.clone());
    let renewed: foldhash::HashSet<_> = fresh.iter().map(identity).collect();
    let keeps_others = invocation.is_partial() || invocation.is_check;
    entries.retain(|entry| keeps_others && !renewed.contains(&identity(entry)));
    entries.append(&mut fresh);
    entries.sort_by_cached_key(|entry| entry.task.key());
    old.results.extend((!entries.is_empty()).then(|| (playbook.into(), entries)));
    old
}

/// The file that is there is shared with the old recording, so it is not written to.
fn write(path: &Path, content: &impl Serialize) -> Result<()> {
    let write = || {
        path.exists().then(|| fs::remove_file(path)).transpose()?;
        let mut file = OpenOptions::new().write(true).create_new(true).mode(0o600).open(path)?;
        file.write_all((serde_json::to_string_pretty(content)? + "\n").as_bytes())?;
        file.sync_all()
    };
    write().map_err(|error| Error::io("write", path, &error))
}
