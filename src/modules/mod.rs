//! Ansible's modules: one file for each that we evaluate, and one table of all that we know.
//!
//! To add a module, write a file with a `MODULE` constant and list it in `registry`. A module that we
//! only describe, by the files it writes or the fact it sets, needs just the line in `registry`.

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

pub use registry::{last_word, module_kind, module_named, short_name, written_paths};
pub use support::args::RAW;
pub use support::call::{Call, Outcome, failure_result};
pub use support::file_module::FileModule;
pub use support::module::ModuleKind;
pub use support::sources::Sources;
