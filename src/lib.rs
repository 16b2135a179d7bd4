//! Renders Ansible inventories and playbooks into per-host configuration files, offline.

mod diagnostic;
mod jinja;
mod limits;
mod node;
mod secrets;
mod source;
mod value;
