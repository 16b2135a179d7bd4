//! `manifest.json`, format 1. Later versions must go on reading it.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::store::Content;
use crate::tree::{Condition, Kind, TaskOrigin};

/// One host's part of an output.
#[derive(Clone, Debug, Default)]
pub struct Host {
    /// By absolute path.
    pub paths: BTreeMap<Arc<str>, Item>,
}

/// One path of one host.
#[derive(Clone, Debug, Default)]
pub struct Item {
    pub kind: Kind,
    pub when: Condition,
    /// From the manifest; for an unlisted file, from the disk.
    pub mode: Option<Mode>,
    pub owner: Option<Arc<str>>,
    pub group: Option<Arc<str>>,
    /// Where a link points. In a directory that was read, where the link on disk points.
    pub target: Option<Arc<str>>,
    pub task: Option<Arc<str>>,
    pub restart: Vec<Arc<str>>,
    /// The lines that hold a secret, counted from 1.
    pub secret_lines: Vec<u32>,
    /// The bytes of a file or fragment. In a directory that was read, those on disk.
    pub content: Option<Content>,
    pub presence: Presence,
    /// Only in a directory that was read.
    pub disk_mode: Option<Mode>,
    /// Only in a fresh render.
    pub origin: Option<Arc<TaskOrigin>>,
    pub template_file: Option<Arc<Path>>,
}

/// How the disk and the manifest agree about a path.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Presence {
    #[default]
    Listed,
    /// A file or link of the manifest that the disk lacks.
    Missing,
    /// A file or link on disk that no manifest names.
    Unlisted,
}

/// Permission bits, which print as `0644`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Mode(pub u32);

impl std::fmt::Display for Mode {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{:04o}", self.0)
    }
}
