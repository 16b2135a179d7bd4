//! Renders Ansible inventories and playbooks into per-host configuration files, offline.

mod config;
mod diagnostic;
mod files;
mod inventory;
mod jinja;
mod json;
mod keyvalue;
mod limits;
mod loader;
mod merge;
mod node;
mod pyregex;
mod secrets;
mod source;
mod value;
mod yaml;
