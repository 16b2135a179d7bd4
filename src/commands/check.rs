//! Compares a run with a golden tree.

use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use super::compare::{self, Basis, Comparison};
use super::{credentials, render};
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
    let golden = if dir.exists() { Snapshot::read(dir)? } else { Snapshot::default() };
    if !golden.has_manifest && !for_update {
        let missing =
            Diagnostic::error(Code::NoGoldenTree, format!("{} holds no golden tree", dir.display()));
        return Err(missing.note("it has no manifest.json").help("create it with --update").into());
    }
    Ok(golden)
}

pub fn check(run: &Run, golden: &Snapshot, dir: &Path, redact: bool) -> Result<Checked> {
    // Forgetting the flag once must not put secrets into version control.
    let fresh = render::snapshot(run, redact || golden.redacted)?;
    let manifest = dir.join("manifest.json").metadata().ok();
    let checkout_mode = manifest.map(|file| Mode(file.permissions().mode() & 0o7777));
    let differences =
        compare::differences(golden, &fresh, Basis::Golden { checkout_mode, limited: run.limited })?;
    if !differences.is_empty() {
        credentials::register_variables(&run.var_store);
    }
    Ok(Checked { comparison: differences.describe(run.var_store.loader().secrets())?, fresh })
}
