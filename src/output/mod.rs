//! The output directory: its manifest, reading it, and replacing it safely.

mod manifest;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use manifest::{Host, Item, Mode, Presence};

use crate::secrets::Secrets;
use crate::tree::Rendered;
use crate::value::Result;

/// An output in memory: a fresh render, or a directory that was read.
#[derive(Debug, Default)]
pub struct Snapshot {
    pub hosts: BTreeMap<Arc<str>, Host>,
    pub has_manifest: bool,
}

impl Snapshot {
    /// What `write` puts on disk. Fails on a host name that cannot be a directory.
    pub fn of(_rendered: &Rendered, _secrets: &Secrets, _redact: bool) -> Result<Self> {
        todo!()
    }

    /// Reads `dir`, with or without a manifest.
    pub fn read(_dir: &Path) -> Result<Self> {
        todo!()
    }
}

impl Item {
    /// What a deploy makes of a host's file, given its bytes or `None` if the host lacks it.
    pub fn deployed_over(&self, _existing: Option<&[u8]>) -> Result<Option<Vec<u8>>> {
        todo!()
    }
}

#[derive(Clone, Debug, Default)]
pub struct WriteOptions {
    /// Keep the hosts that the snapshot lacks.
    pub limited: bool,
    /// The run's inventories, playbook and so on. A directory that holds one is refused.
    pub inputs: Vec<PathBuf>,
}

/// How a write changed the directory, counting the hosts' files and links.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Changes {
    pub hosts: usize,
    pub added: usize,
    pub changed: usize,
    pub removed: usize,
    pub unchanged: usize,
}

/// Makes `dir` hold `snapshot`, or leaves it as it was.
pub fn write(_snapshot: &Snapshot, _dir: &Path, _options: &WriteOptions) -> Result<Changes> {
    todo!()
}
