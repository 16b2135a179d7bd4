//! Jinja as Ansible runs it.

pub mod library;
