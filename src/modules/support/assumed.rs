//! What a task shows an assumed host to have.
//!
//! Packages and commands bring files that no preset can list. So where a task needs a path that is absent only by
//! assumption, we take the playbook's word that something is there, and the path becomes unknown.

use super::args::Args;
use super::call::Call;
use super::module::Family;
use crate::diagnostic::Code;
use crate::hostfs::tree::{Tree, join, parent};
use crate::value::{Error, Result, Text};

/// An argument that is unknown or wrong is for the module to report.
pub fn admit_needed_paths(call: &Call, args: &Args, tree: &mut Tree) {
    if tree.assumption().is_some() || tree.has_readers() {
        let _ = admit_source(call, args, tree);
        let _ = admit_destination(call, args, tree);
    }
}

/// A module's failure may be the preset's fault rather than the playbook's.
pub fn with_assumption(error: Error, tree: &Tree) -> Error {
    match (tree.assumption(), error.diagnostic().code) {
        (Some(preset), Code::ModuleFailed | Code::NoFileToEdit) => error.help(format!(
            "the host is assumed to be a fresh {preset}; if yours has more files, list them in a preset or give --base"
        )),
        _ => error,
    }
}

fn admit_source(call: &Call, args: &Args, tree: &mut Tree) -> Result<()> {
    let is_on_host = match call.module.family {
        Family::Slurp | Family::WholeFile => call.module.has_source_on_host(call.args),
        Family::PathState => !args.flag("force", false)?,
        _ => false,
    };
    if !is_on_host {
        return Ok(());
    }
    let beside = args.path("path").unwrap_or_default();
    tree.admit(&join(parent(&beside).unwrap_or("/"), &args.path("src")?))
}

fn admit_destination(call: &Call, args: &Args, tree: &mut Tree) -> Result<()> {
    let path = args.path(call.module.path_argument())?;
    let dir = parent(&path).unwrap_or("/");
    match (call.module.family, args.text("state")?.as_ref().map(Text::expose)) {
        (Family::Stat | Family::Slurp, _) | (Family::PathState, Some("directory" | "absent")) => Ok(()),
        (Family::PathState, Some("link")) => tree.admit_link(&path).and_then(|()| tree.admit(dir)),
        (Family::WholeFile, _) | (Family::PathState, Some("touch" | "hard")) => tree.admit(dir),
        (_, state) if state != Some("absent") && call.module.given(call.args).is_on("create") => Ok(()),
        _ => tree.admit(&path),
    }
}
