//! From a run to an output directory.

use std::path::Path;

use super::credentials;
use crate::output::{self, Changes, Snapshot, WriteOptions};
use crate::project::{Options, Run};
use crate::value::Result;

pub fn snapshot(run: &Run, redact: bool) -> Result<Snapshot> {
    if redact {
        credentials::register(run)?;
    }
    Snapshot::of(&run.rendered, run.var_store.loader().secrets(), redact)
}

/// `options` are those of the run, whose inputs `dir` must not hold.
pub fn write(snapshot: &Snapshot, dir: &Path, options: &Options, run: &Run) -> Result<Changes> {
    let Options { inventories, vault_password_files, results, playbook, templates, base, facts, .. } =
        options;
    let single = [playbook, templates, base, facts].into_iter().flatten();
    let inputs = inventories.iter().chain(vault_password_files).chain(results).chain(single);
    output::write(snapshot, dir, &WriteOptions { limited: run.limited, inputs: inputs.cloned().collect() })
}
