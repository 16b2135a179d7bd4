//! Compares a run with a golden tree.

use std::collections::BTreeSet;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use super::compare::{self, Basis, Comparison};
use super::credentials;
use crate::diagnostic::{Code, Diagnostic};
use crate::output::{Mode, Snapshot};
use crate::project::Run;
use crate::value::Result;

pub struct Checked {
    pub comparison: Comparison,
    /// What the golden tree should hold.
    pub fresh: Snapshot,
}

/// The golden tree. Only an update may find none.
pub fn read(dir: &Path, for_update: bool) -> Result<Snapshot> {
    let mut golden = if dir.exists() { Snapshot::read(dir)? } else { Snapshot::default() };
    golden.digest_binaries()?;
    if !golden.has_manifest && !for_update {
        let missing =
            Diagnostic::error(Code::NoGoldenTree, format!("{} holds no golden tree", dir.display()));
        return Err(missing.note("it has no manifest.json").help("create it with --update").into());
    }
    Ok(golden)
}

/// A golden tree is made to be committed, so an update redacts. One that holds its secrets is compared with them.
pub fn check(run: &Run, golden: &Snapshot, dir: &Path, for_update: bool) -> Result<Checked> {
    let portable = |redact| super::golden::fresh(run, redact, Some(golden).filter(|_| !for_update));
    let fresh = portable(golden.redacted || !golden.has_manifest)?;
    let manifest = dir.join("manifest.json").metadata().ok();
    let checkout_mode = manifest.map(|file| Mode(file.permissions().mode() & 0o7777));
    let differences =
        compare::differences(golden, &fresh, Basis::Golden { checkout_mode, limited: run.limited })?;
    if !differences.is_empty() {
        credentials::register_variables(&run.var_store);
        credentials::register_names(&run.rendered.hosts, run.var_store.loader().secrets());
    }
    let fresh = if for_update && !fresh.redacted { portable(true)? } else { fresh };
    // Nobody reads a first tree as a diff.
    let comparison = if golden.has_manifest {
        differences.describe(run.var_store.loader().secrets())?
    } else {
        differences.counted()
    };
    Ok(Checked { comparison, fresh })
}

/// Under `--limit`, the tasks whose files depend on which other hosts take part.
pub fn limit_warning(run: &Run, golden: &Snapshot, fresh: &Snapshot) -> Option<Diagnostic> {
    const MOST_NAMED: usize = 10;
    let stored = fresh.hosts.keys().filter(|_| run.limited).filter_map(|name| golden.hosts.get(name));
    let stored = stored.flat_map(|host| host.paths.values()).filter(|item| item.spans_hosts);
    let mut places: BTreeSet<_> = stored.filter_map(|item| Some(item.at.as_deref()?.to_owned())).collect();
    for task in run.rendered.hosts.iter().flat_map(|tree| &tree.tasks_spanning_hosts).map(|task| &task.span) {
        let place = format!("{}:{}", task.file().path().display(), task.line());
        places.retain(|known| !Path::new(&place).ends_with(known));
        places.insert(place);
    }
    let message =
        "with `run_once` or `delegate_to`, a host's files depend on which other hosts are in `--limit`";
    let notes: Vec<_> = places.iter().take(MOST_NAMED).map(|place| format!("the task at {place}")).collect();
    let warning = Diagnostic { notes, ..Diagnostic::warning(Code::LimitChangesFiles, message) };
    (!places.is_empty()).then(|| warning.help("check and update this playbook without `--limit`"))
}
