//! Decides whether one path differs between two renders, and in what.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use super::{Basis, Subject};
use crate::hostfs::store::Content;
use crate::hostfs::tree::{Attributes, Condition, Kind, TaskOrigin};
use crate::output::{Item, Mode, Presence};
use crate::value::Result;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Status {
    Added,
    Changed,
    Removed,
    /// Only a step of the run.
    Moved,
}

/// Something other than the text, such as the mode. An empty value means that it is not set.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Attribute {
    pub name: &'static str,
    pub old: String,
    pub new: String,
}

/// One path of one host.
pub struct Difference {
    pub subject: Subject,
    pub host: Arc<str>,
    pub path: Arc<str>,
    pub status: Status,
    pub attributes: Vec<Attribute>,
    pub old: Side,
    pub new: Side,
    pub restart: Vec<Arc<str>>,
    pub origin: Option<Arc<TaskOrigin>>,
    pub template: Option<Arc<Path>>,
}

impl Difference {
    /// Whether the host's file would change, and not only the services that depend on it.
    pub fn reaches_host(&self) -> bool {
        let has_same_text = || {
            self.old
                .content
                .as_ref()
                .zip(self.new.content.as_ref())
                .is_none_or(|(old, new)| old.same_bytes(new).unwrap_or(false))
        };
        !(matches!(&self.attributes[..], [only] if only.name == "restart") && has_same_text())
    }
}

#[derive(Clone)]
pub struct Side {
    pub content: Option<Content>,
    pub secrecy: Secrecy,
}

/// What is known of where a file holds secrets.
#[derive(Clone)]
pub enum Secrecy {
    /// We have just rendered it.
    Fresh(SecretLines),
    /// A manifest names the lines.
    Listed(SecretLines),
    /// Nothing is: it is a host's own file, or a stray one. The side is what is rendered for its path.
    Unknown(Option<Box<Side>>),
}

/// Lines are counted from 1.
#[derive(Clone)]
pub struct SecretLines {
    pub numbers: Vec<u32>,
    /// What may be shown of them, which older manifests do not say.
    pub shown: BTreeMap<u32, Arc<str>>,
}

impl SecretLines {
    pub const NONE: Self = Self { numbers: Vec::new(), shown: BTreeMap::new() };

    fn of(item: &Item) -> Self {
        Self { numbers: item.secret_lines.clone(), shown: item.shown_lines.clone() }
    }

    pub fn is_empty(&self) -> bool {
        self.numbers.is_empty() && self.shown.is_empty()
    }

    pub fn holds(&self, number: u32) -> bool {
        self.numbers.binary_search(&number).is_ok() || self.shown.contains_key(&number)
    }
}

impl Side {
    pub fn listed(item: &Item) -> Self {
        Self { content: item.content.clone(), secrecy: Secrecy::Listed(SecretLines::of(item)) }
    }
}

/// The difference between two texts about a step, which hold no secret.
pub fn of_step(host: &Arc<str>, module: &Arc<str>, status: Status, texts: [Content; 2]) -> Difference {
    let [old, new] =
        texts.map(|text| Side { content: Some(text), secrecy: Secrecy::Listed(SecretLines::NONE) });
    let (subject, host, path) = (Subject::Task(0), host.clone(), module.clone());
    Difference {
        subject,
        host,
        path,
        status,
        attributes: Vec::new(),
        old,
        new,
        restart: Vec::new(),
        origin: None,
        template: None,
    }
}

pub const EDITS: &str = "edits";
const USUAL_MODE: Mode = Mode(0o644);

/// A path that the manifest lists and the disk lacks is passed as `None`.
pub fn difference(
    host: &Arc<str>,
    path: &Arc<str>,
    [old, new]: [Option<&Item>; 2],
    basis: Basis,
) -> Result<Option<Difference>> {
    let is_golden = matches!(basis, Basis::Golden { .. });
    let exists = |item: Option<&Item>| item.is_some_and(|item| item.kind != Kind::Removal);
    let status = match (old, new) {
        (None, None) => return Ok(None),
        // A removal that is no longer asked for changes no host.
        (_, None) if !exists(old) && !is_golden => return Ok(None),
        (_, None) => Status::Removed,
        (None, _) if is_golden || exists(new) => Status::Added,
        (None, _) => Status::Removed,
        _ if exists(old) == exists(new) || is_golden => Status::Changed,
        _ if exists(new) => Status::Added,
        _ => Status::Removed,
    };
    let same_text = match [old, new].map(|item| item.and_then(|item| item.content.as_ref())) {
        [Some(old), Some(new)] => old.same_bytes(new)?,
        [old, new] => old.is_none() && new.is_none(),
    };
    let attributes = match (old, new) {
        (Some(old), Some(new)) if status == Status::Changed => changed_attributes(old, new, same_text, basis),
        _ => attributes(unusual(old), unusual(new)),
    };
    if status == Status::Changed && same_text && attributes.is_empty() {
        return Ok(None);
    }

    let only_restarts =
        status == Status::Changed && same_text && attributes.iter().all(|it| it.name == "restart");
    let reaches_host = !only_restarts && (exists(old) || exists(new));
    let restarting = new.into_iter().chain(old.filter(|_| status == Status::Removed));
    let nothing = || Side { content: None, secrecy: Secrecy::Listed(SecretLines::NONE) };
    let unlisted = |item: &Item, rendered: Option<Side>| Side {
        content: item.content.clone(),
        secrecy: Secrecy::Unknown(rendered.map(Box::new)),
    };
    let new_side = new.map_or_else(nothing, |item| match is_golden {
        true => Side { content: item.content.clone(), secrecy: Secrecy::Fresh(SecretLines::of(item)) },
        false => Side::listed(item),
    });
    let old_side = old.map_or_else(nothing, |item| match item.presence {
        Presence::Unlisted => unlisted(item, Some(new_side.clone())),
        _ => Side::listed(item),
    });
    Ok(Some(Difference {
        subject: Subject::File,
        host: host.clone(),
        path: path.clone(),
        status,
        attributes,
        old: old_side,
        new: new_side,
        restart: restarting.filter(|_| reaches_host).flat_map(|item| item.restart.clone()).collect(),
        origin: new.and_then(|item| item.origin.clone()),
        template: new.and_then(|item| item.template_file.clone()),
    }))
}

type Record = [(&'static str, String); 10];

fn record(item: &Item) -> Record {
    let text = |value: &Option<Arc<str>>| value.as_deref().unwrap_or_default().to_owned();
    let listed = |all: &Attributes| {
        all.iter().map(|(name, value)| format!("{name}={value}")).collect::<Vec<_>>().join(" ")
    };
    let when = match item.when {
        Condition::Always => "",
        Condition::Exists => "the file exists",
        Condition::Missing => "the file is missing",
    };
    [
        ("kind", format!("{:?}", item.kind).to_lowercase()),
        ("mode", item.mode.map(|mode| mode.to_string()).unwrap_or_default()),
        ("owner", text(&item.owner)),
        ("group", text(&item.group)),
        ("target", text(&item.target)),
        ("only if", when.to_owned()),
        ("options", listed(&item.options)),
        ("written with", listed(&item.written_with)),
        ("recursive", listed(&item.recursive)),
        ("restart", item.restart.join(", ")),
    ]
}

/// What is worth saying of a path that comes or goes.
fn unusual(item: Option<&Item>) -> Record {
    let mut record = record(item.unwrap_or(&Item::default()));
    for (name, value) in &mut record {
        if *name == "restart" || (*name == "kind" && value == "file") || *value == USUAL_MODE.to_string() {
            value.clear();
        }
    }
    record
}

fn attributes(old: Record, new: Record) -> Vec<Attribute> {
    let both = old.into_iter().zip(new).map(|((name, old), (_, new))| Attribute { name, old, new });
    both.filter(|attribute| attribute.old != attribute.new).collect()
}

fn changed_attributes(old: &Item, new: &Item, same_text: bool, basis: Basis) -> Vec<Attribute> {
    let mut found = Vec::new();
    if !old.same_record(new) {
        found = attributes(record(old), record(new));
        found.retain(|it| it.name != "written with" || !(old.predates_plans || new.predates_plans));
        // Edits that change the text need no other mention, and neither does a mode that has been named.
        let mut unseen = |name, differs: bool, describe: fn(&Item) -> String| {
            found.extend(differs.then(|| Attribute { name, old: describe(old), new: describe(new) }));
        };
        unseen(
            EDITS,
            same_text && !old.edits.iter().map(|it| &it.id).eq(new.edits.iter().map(|it| &it.id)),
            edit_arguments,
        );
        unseen("stated mode", old.mode == new.mode && old.chmod != new.chmod, |it| {
            it.chmod.as_deref().unwrap_or_default().into()
        });
    }
    found.extend(changed_secret(old, new));
    match basis {
        Basis::Directories { ignore_modes: true } => found.retain(|it| it.name != "mode"),
        Basis::Directories { .. } => {}
        Basis::Golden { checkout_mode, .. } => {
            if old.presence == Presence::Unlisted {
                return vec![Attribute { name: "in the manifest", old: "no".into(), new: "yes".into() }];
            }
            if let (Some(on_disk), Some(listed)) = (old.disk_mode, old.mode)
                && old.content.is_some()
                && !could_be_checked_out(on_disk, listed, checkout_mode)
            {
                found.push(Attribute {
                    name: "mode on disk",
                    old: on_disk.to_string(),
                    new: listed.to_string(),
                });
            }
        }
    }
    found
}

/// An edit whose text may be secret goes by its name in `.edits/`.
fn edit_arguments(item: &Item) -> String {
    let shown = item.edits.iter().map(|edit| {
        let json = edit.json.as_ref().filter(|_| item.origin.is_some() && !item.is_secret());
        json.and_then(|it| it.text().ok()).unwrap_or_else(|| edit.id.to_string())
    });
    shown.collect::<Vec<_>>().join(", ")
}

/// A tree that is not redacted has no digests, and neither has one of release 0.2.0.
fn changed_secret(old: &Item, new: &Item) -> Option<Attribute> {
    let described = |item: &Item| {
        item.secret_digest.as_deref().or(item.has_outside_secret.then_some("from outside")).map(str::to_owned)
    };
    let (old, new) = described(old).zip(described(new)).filter(|(old, new)| old != new)?;
    Some(Attribute { name: "secret", old, new })
}

/// Git keeps only whether the owner may execute a file, and leaves the rest to the umask.
/// Any other mode means that someone changed the golden file's, which the manifest would not show.
fn could_be_checked_out(on_disk: Mode, listed: Mode, checkout: Option<Mode>) -> bool {
    const EXECUTE: u32 = 0o111;
    let readable_by_us = listed.0 | 0o600;
    let from_umask = [0o644, 0o664, 0o666].contains(&(on_disk.0 & !EXECUTE))
        || checkout.is_some_and(|plain| plain.0 == on_disk.0 & !EXECUTE);
    let file_system_has_no_modes = checkout.is_some_and(|plain| plain.0 & EXECUTE != 0);
    [listed.0, listed.0 | 0o400, readable_by_us].contains(&on_disk.0)
        || file_system_has_no_modes
        || (from_umask && on_disk.0 & 0o100 == listed.0 & 0o100)
}
