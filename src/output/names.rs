//! Which host names can be directories of the output.

use std::ffi::OsStr;

use rustix::fs::FileType;

use super::manifest::MANIFEST;
use super::refusal::refusal;
use crate::limits::NAME_BYTES;
use crate::value::Result;

/// Ansible would load variables or code from these, since they lie beside `deploy.yml`.
const READ_BY_ANSIBLE: [&str; 6] =
    ["group_vars", "host_vars", "roles", "collections", "library", "module_utils"];

/// What a file system's own root holds.
pub const LOST_AND_FOUND: &str = "lost+found";

pub const DEPLOY: &str = "deploy.yml";

/// Whatever else lies at the top of an output, such as `.git` or a README, is left alone.
pub fn is_host_directory(name: &OsStr, kind: FileType) -> bool {
    let is_ours = [DEPLOY, MANIFEST, LOST_AND_FOUND].iter().any(|own| name == *own);
    kind == FileType::Directory && !name.as_encoded_bytes().starts_with(b".") && !is_ours
}

pub fn check<'a>(names: impl IntoIterator<Item = &'a str>) -> Result<()> {
    let mut seen = foldhash::HashMap::default();
    for name in names {
        let folded = if name.is_ascii() { name.to_lowercase() } else { name.to_uppercase().to_lowercase() };
        let fault = if name.is_empty() || name.starts_with('.') {
            "it is empty or starts with a dot".into()
        } else if name.contains(|each: char| each == '/' || each == '\\' || each.is_control()) {
            "it holds a slash or a control character".into()
        } else if name.len() > NAME_BYTES {
            format!("it exceeds the limit of {NAME_BYTES} bytes")
        } else if [MANIFEST, DEPLOY, LOST_AND_FOUND].contains(&&*folded) {
            format!("the output has its own {folded}")
        } else if READ_BY_ANSIBLE.contains(&&*folded) || folded.ends_with("_plugins") {
            format!("Ansible would read it when it runs {DEPLOY}")
        } else if let Some(other) = seen.insert(folded, name) {
            format!("it collides with {other:?} on a file system that ignores case")
        } else {
            continue;
        };
        return Err(refusal(format!("the host name {name:?} cannot be a directory of the output: {fault}"))
            .help("give the host another name in the inventory, and its address in `ansible_host`"));
    }
    Ok(())
}
