//! Reads the project: its files, each of them once, and `ansible.cfg`.

pub mod ansible_cfg;
pub mod ansible_version;
pub mod collections;
pub mod decode;
pub mod documents;
pub mod files;
pub mod git_revision;
pub mod installed;
pub mod loader;
pub mod localhost_changes;
pub mod passwords;
pub mod sealed;
pub mod untracked;
