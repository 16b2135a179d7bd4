//! Tests that run the binary, one module a topic.

mod book;
mod check;
mod collections;
<<<<<<< HEAD
mod diff;
mod explain;
mod facts;
mod fleet;
=======
mod file_modules;
>>>>>>> 3052555 (Apply a deploy's edits in rounds, and match Ansible's copies within a host)
mod filters;
mod fuzz_inputs;
mod golden;
mod inventory_input;
<<<<<<< HEAD
mod lint;
mod reporting;
mod scenarios;
mod settings;
=======
mod output;
>>>>>>> 3052555 (Apply a deploy's edits in rounds, and match Ansible's copies within a host)
mod support;
mod transcript;
