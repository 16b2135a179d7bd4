//! Ansible's modules: one file for each that we evaluate, and one table of all that we know.
//!
//! To add a module, write a file with a `MODULE` constant and list it in `registry`. A module that we
//! only describe, by its arguments, the files it writes or the facts it sets, needs just an entry in `unrun`.

mod assemble;
mod blockinfile;
mod command;
mod copy;
mod file;
mod ini_file;
mod lineinfile;
mod registry;
mod replace;
mod service;
mod slurp;
mod stat;
mod support;
mod template;
#[cfg(test)]
mod tests;
mod unrun;

pub use registry::{canonical_name, last_word, module_kind, module_named, short_name};
pub use service::restarted_by;
pub use support::args::RAW;
pub use support::call::{Call, Outcome, failure_result};
pub use support::file_module::FileModule;
pub use support::module::{Family, Module, ModuleKind};
pub use support::parameters::{Type, comma_list};
pub use support::results::{UNMODELLED, UNMODELLED_AFTER_FAILURE, UNMODELLED_OF_ANY_FAILURE};
pub use support::sources::Sources;
pub use support::writes::{Writes, Written};
