//! Renders Ansible inventories and playbooks into per-host configuration files, offline.

mod checks;
mod cli;
mod commands;
mod config;
mod diagnostic;
mod digits;
mod edit;
mod encoding;
mod escapes;
mod facts;
mod files;
mod formats;
#[doc(hidden)]
pub mod fuzzing;
mod inventory;
mod jinja;
mod json;
mod keyvalue;
mod limits;
mod loader;
mod mask;
mod merge;
mod modules;
mod node;
mod output;
mod playbook;
mod project;
mod pyregex;
mod report;
mod run;
mod secrets;
mod source;
mod store;
mod tree;
mod value;
mod vars;
mod vault;
mod yaml;

#[doc(hidden)]
pub use cli::main;
