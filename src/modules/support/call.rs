//! What a file module is given, and what it gives back.

use std::sync::Arc;

use super::module::Module;
use super::sources::Sources;
use crate::diagnostic::{Code, Diagnostic};
use crate::hostfs::store::Store;
use crate::hostfs::tree::TaskOrigin;
use crate::hostfs::tree::journal::Manner;
use crate::input::loader::Loader;
use crate::value::{Error, Map, Value};
use crate::vars::Scope;

/// One task on one host, or one item of its loop.
pub struct Call<'a> {
    pub module: &'static Module,
    /// Expanded and normalised. An unknown value may stay inside as a marker.
    pub args: &'a Map,
    pub scope: &'a Scope,
    pub loader: &'a Loader,
    pub sources: &'a Sources<'a>,
    pub task: &'a Arc<TaskOrigin>,
    pub store: &'a Store,
    pub check_mode: bool,
    /// What the task's keywords say of it.
    pub manner: Manner,
    /// Whether anything reads more of the result than `changed`; the rest costs checksums.
    pub wants_result: bool,
}

#[derive(Default)]
pub struct Outcome {
    /// What `register` gets. `changed` is an unknown marker where the host's file is unknown.
    pub result: Map,
    /// The paths that the task manages, changed or not. In check mode, no directories.
    pub paths: Vec<Arc<str>>,
}

/// What `failed_when` and `register` see of a module's failure. `None` for an error that came before it ran.
pub fn failure_result(error: &Error) -> Option<Map> {
    let Diagnostic { code, message, .. } = error.diagnostic();
    let mut result = result_of([("msg", message.as_str().into())]);
    match code {
        Code::ModuleFailed => {}
        Code::NoFileToEdit => drop(result.insert("rc".into(), 257.into())),
        _ => return None,
    }
    Some(result)
}

pub fn failure(message: impl Into<String>) -> Error {
    Diagnostic::error(Code::ModuleFailed, message).into()
}

pub fn result_of(entries: impl IntoIterator<Item = (&'static str, Value)>) -> Map {
    entries.into_iter().map(|(name, value)| (name.into(), value)).collect()
}
