//! The output directory: its manifest, reading it, and replacing it safely.

mod deploy;
mod dir;
pub mod hiding;
mod item;
mod layout;
mod manifest;
mod names;
mod own_files;
mod portable;
mod read;
mod replace;
pub mod review;
mod snapshot;
mod swap;
mod write;

use std::ffi::OsStr;

use rustix::fs::FileType;

pub use item::{HostFiles, Item, Mode, Presence};
pub use replace::replace_directory;
pub use snapshot::Snapshot;
pub use write::{WriteOptions, write};

use crate::diagnostic::{Code, Diagnostic};
use crate::value::{Cause, Error};

const DEPLOY: &str = "deploy.yml";

/// How a write changed the directory, counting the hosts' files and links.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Changes {
    /// Those that have files.
    pub hosts: usize,
    pub added: usize,
    pub changed: usize,
    pub removed: usize,
    pub unchanged: usize,
}

impl std::ops::Add for Changes {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            hosts: self.hosts + other.hosts,
            added: self.added + other.added,
            changed: self.changed + other.changed,
            removed: self.removed + other.removed,
            unchanged: self.unchanged + other.unchanged,
        }
    }
}

/// Whatever else lies at the top of an output, such as `.git` or a README, is left alone.
fn is_host_directory(name: &OsStr, kind: FileType) -> bool {
    let is_ours = [DEPLOY, manifest::MANIFEST, names::LOST_AND_FOUND].iter().any(|own| name == *own);
    kind == FileType::Directory && !name.as_encoded_bytes().starts_with(b".") && !is_ours
}

fn refusal(message: String) -> Error {
    Error::with_cause(Cause::Refused, Diagnostic::error(Code::UnsafeOutput, message))
}
