//! What an output holds for one host, and for one of its paths. These are the manifest's own records.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::hostfs::edit::{Edit, is_default};
use crate::hostfs::store::Content;
use crate::hostfs::tree::{Attributes, Condition, Kind, TaskOrigin};
use crate::value::{Error, Result};

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct HostFiles {
    /// The playbook's file name. A host keeps a record for each, so that one does not undo another.
    pub playbook: Arc<str>,
    /// The project's name, or else its playbook. Release 0.1.0 wrote none.
    pub project: Arc<str>,
    pub plan: Option<Plan>,
    /// Some tasks were left out or undecided, so a deploy removes nothing that it merely misses.
    pub partial: bool,
    /// The preset that stood in for the host. A deploy refuses such a tree.
    pub assumed: Option<Arc<str>>,
    /// Stand-ins have replaced directories of this machine, so it can be compared but not deployed.
    pub portable: bool,
    /// By absolute path.
    pub paths: BTreeMap<Arc<str>, Item>,
}

impl HostFiles {
    /// Whether the manifest has the digest of a file with a secret, against which a guess could be checked.
    pub fn has_secret_files(&self) -> bool {
        self.paths.values().any(|item| !(item.secret_lines.is_empty() && item.shown_lines.is_empty()))
    }
}

/// What a deploy does on a host. The manifest holds only its id.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Plan {
    pub id: Arc<str>,
    /// `None` in a directory that was read.
    #[serde(skip)]
    pub json: Option<Content>,
    /// It has text that may hold a secret.
    #[serde(skip)]
    pub is_private: bool,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Item {
    pub kind: Kind,
    #[serde(skip_serializing_if = "is_default")]
    pub when: Condition,
    #[serde(skip_deserializing, skip_serializing_if = "is_default")]
    pub digest: Option<Digest>,
    /// From the manifest; for an unlisted file, from the disk.
    #[serde(skip_serializing_if = "is_default")]
    pub mode: Option<Mode>,
    /// The mode that tasks state, in octal or symbolic form. Without it a host keeps its own.
    #[serde(skip_serializing_if = "is_default")]
    pub chmod: Option<Arc<str>>,
    #[serde(skip_serializing_if = "is_default")]
    pub owner: Option<Arc<str>>,
    #[serde(skip_serializing_if = "is_default")]
    pub group: Option<Arc<str>>,
    /// Other arguments for the deploy, such as `setype` and `validate`.
    #[serde(skip_serializing_if = "Attributes::is_empty")]
    pub options: Attributes,
    /// The `become_user`, `follow` and `force` of its tasks, where they are not the usual ones.
    #[serde(skip_serializing_if = "Attributes::is_empty")]
    pub written_with: Attributes,
    /// Release 0.1.0 rendered it, and said nothing of those.
    #[serde(skip)]
    pub predates_plans: bool,
    /// What everything in a directory is given.
    #[serde(skip_serializing_if = "Attributes::is_empty")]
    pub recursive: Attributes,
    /// Where a link points. In a directory that was read, where the link on disk points.
    #[serde(skip_serializing_if = "is_default")]
    pub target: Option<Arc<str>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub edits: Vec<KeptEdit>,
    /// The lines with a secret that makes the file private, counted from 1.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub secret_lines: Vec<u32>,
    /// What a diff shows for each line that holds any secret.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub shown_lines: BTreeMap<u32, Arc<str>>,
    /// In a redacted tree, what tells whether any of its secrets has changed.
    #[serde(skip_serializing_if = "is_default")]
    pub secret_digest: Option<Box<str>>,
    /// One of them is from outside the repository, so the digest leaves it out.
    #[serde(skip_serializing_if = "is_default")]
    pub has_outside_secret: bool,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub restart: Vec<Arc<str>>,
    #[serde(skip_serializing_if = "is_default")]
    pub task: Option<Arc<str>>,
    /// The task has `run_once` or `delegate_to`, so a run with `--limit` may give something else.
    #[serde(skip_serializing_if = "is_default")]
    pub spans_hosts: bool,
    /// The task's `file:line`.
    #[serde(skip_serializing_if = "is_default")]
    pub at: Option<Arc<str>>,
    #[serde(skip_serializing_if = "is_default")]
    pub template: Option<Arc<str>>,
    /// The bytes of a file or fragment. In a directory that was read, those on disk.
    #[serde(skip)]
    pub content: Option<Content>,
    /// Only in a fresh render that is redacted.
    #[serde(skip)]
    pub unredacted: Option<Content>,
    #[serde(skip)]
    pub presence: Presence,
    /// Only in a directory that was read.
    #[serde(skip)]
    pub disk_mode: Option<Mode>,
    /// Only in a fresh render.
    #[serde(skip)]
    pub origin: Option<Arc<TaskOrigin>>,
    #[serde(skip)]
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

/// The manifest holds only its id, since its text may hold a secret.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(transparent)]
pub struct KeptEdit {
    pub id: Box<str>,
    /// `None` in a directory whose `.edits/` lacks it.
    #[serde(skip)]
    pub json: Option<Content>,
}

impl KeptEdit {
    pub const PREFIX: &str = "edit-";

    pub fn new(json: Content) -> Result<Self> {
        Ok(Self { id: [Self::PREFIX, &hex::encode(&json.sha256()?[..10])].concat().into(), json: Some(json) })
    }
}

impl Item {
    /// Whether its content or any of its edits must not be shown. Only a fresh render knows it of edits.
    pub fn is_secret(&self) -> bool {
        let has_mark = |edit: &KeptEdit| edit.json.as_ref().is_some_and(|json| json.mark().is_some());
        !self.secret_lines.is_empty() || !self.shown_lines.is_empty() || self.edits.iter().any(has_mark)
    }

    /// Whether a deploy would do the same for both, their content aside.
    pub fn same_record(&self, other: &Self) -> bool {
        (self.kind, self.when, self.mode, &self.chmod) == (other.kind, other.when, other.mode, &other.chmod)
            && (&self.owner, &self.group, &self.target) == (&other.owner, &other.group, &other.target)
            && (&self.options, &self.recursive, &self.restart)
                == (&other.options, &other.recursive, &other.restart)
            && (self.written_with == other.written_with || self.predates_plans || other.predates_plans)
            && self.edits.iter().map(|edit| &edit.id).eq(other.edits.iter().map(|edit| &edit.id))
    }

    /// The mode that a deploy enforces, unless that depends on the host's own.
    pub fn stated_mode(&self) -> Option<Mode> {
        match &self.chmod {
            Some(text) => Mode::parse(text),
            None => self.mode.filter(|_| self.presence == Presence::Unlisted),
        }
    }

    /// What a deploy makes of a host's file, given its bytes or `None` if the host lacks it.
    pub fn deployed_over(&self, existing: Option<&[u8]>) -> Result<Option<Vec<u8>>> {
        if self.kind == Kind::File && (self.when == Condition::Always || existing.is_none()) {
            return self.content.as_ref().map(|content| Ok(content.bytes()?.to_vec())).transpose();
        }
        let mut text = existing.map(<[u8]>::to_vec);
        for KeptEdit { id, json } in &self.edits {
            let json = json.as_ref().ok_or_else(|| Error::new(format!("{id} is missing from .edits/")))?;
            let edit = Edit::from_json(&json.bytes()?)?;
            if text.is_some() || edit.create {
                text = edit.apply(text.as_deref())?.text.or(text);
            }
        }
        Ok(text)
    }
}

/// A SHA-256 sum.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Digest(pub [u8; 32]);

impl Serialize for Digest {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut text = [0; 71];
        let (name, digits) = text.split_at_mut(7);
        name.copy_from_slice(b"sha256:");
        hex::encode_to_slice(self.0, digits).map_err(serde::ser::Error::custom)?;
        serializer.serialize_str(str::from_utf8(&text).map_err(serde::ser::Error::custom)?)
    }
}

/// Permission bits, which print as `0644`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Mode(pub u32);

impl Mode {
    fn parse(text: &str) -> Option<Self> {
        u32::from_str_radix(text, 8).ok().map(Self)
    }
}

impl std::fmt::Display for Mode {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{:04o}", self.0)
    }
}

impl Serialize for Mode {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for Mode {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Self::parse(&String::deserialize(deserializer)?)
            .ok_or_else(|| serde::de::Error::custom("expected an octal mode"))
    }
}
