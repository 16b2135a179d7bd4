//! From a host's journal to its plan: the steps that a deploy takes, in the order of the tasks.
//!
//! A plan names files and edits by their place in the manifest, and holds no content. So it does not change when
//! a template does, and hosts that ran the same tasks share one file, which is named after its digest.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;

use serde::{Deserialize, Serialize, Serializer};

use crate::hostfs::edit::is_default;
use crate::hostfs::store::Content;
use crate::hostfs::tree::journal::{Action, Manner, Step};
use crate::hostfs::tree::{Condition, Kind, Rendered, Tree};
use crate::input::files;
use crate::output::HostFiles;
use crate::secrets::signs;
use crate::value::{Error, Result};

const FORMAT: u32 = 1;

/// The manifest holds only its id.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Plan {
    pub id: Arc<str>,
    /// `None` in a directory that was read.
    #[serde(skip)]
    pub json: Option<Content>,
    /// It has a `validate` command or an edit, which may hold a secret.
    #[serde(skip)]
    pub is_private: bool,
}

/// All of a plan but its steps.
#[derive(Default, Serialize)]
pub(super) struct Heading<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<&'a str>,
    /// What stands for a name in a project that has none.
    pub source: &'a str,
    /// A new file with a secret is for its owner alone. A user's own playbook decides that for itself.
    #[serde(skip_serializing_if = "is_default")]
    pub private: bool,
    /// Why what the render lacks may still be wanted.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unsure: Option<&'a str>,
    /// The same holds for these paths alone.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub skipped: BTreeSet<&'a str>,
    /// Tasks remove these, but a deploy could not put back what other tasks then do.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    pub spared: BTreeSet<&'a str>,
}

#[derive(Clone, Copy, Default, Serialize)]
pub(super) struct PlannedStep<'a> {
    #[serde(rename = "do")]
    pub verb: &'static str,
    pub path: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub edit: Option<usize>,
    /// An edit that the manifest lacks, since a later task replaces the path. On a host it may go through a link.
    #[serde(skip_serializing_if = "Option::is_none", serialize_with = "as_json")]
    pub passing_edit: Option<&'a Content>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub target: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub like: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<&'a str>,
    #[serde(skip_serializing_if = "is_default")]
    pub force: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub needs_target: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub of_replace: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub follow: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub secret: bool,
    /// What its `validate` command prints must not be shown.
    #[serde(skip_serializing_if = "is_default")]
    pub secret_check: bool,
    #[serde(skip_serializing_if = "<[_]>::is_empty", serialize_with = "as_object")]
    pub set: &'a [(&'static str, Arc<str>)],
    #[serde(flatten)]
    pub manner: Option<&'a Manner>,
}

pub struct Planner<'a> {
    rendered: &'a Rendered,
    source: Arc<str>,
    is_builtin: bool,
    known: parking_lot::RwLock<foldhash::HashMap<Vec<u8>, Plan>>,
}

impl<'a> Planner<'a> {
    /// `playbook` is its name in the manifest.
    pub fn new(rendered: &'a Rendered, playbook: &Arc<str>) -> Self {
        let is_builtin = rendered.playbook.starts_with(files::BUILTIN);
        // This tells apart the playbooks of one repository, and is the same in every clone.
        let beside_inventory = rendered.inventory.as_deref().map(files::absolute).and_then(|inventory| {
            let full = files::absolute(&rendered.playbook);
            full.strip_prefix(inventory.parent()?).ok().and_then(Path::to_str).map(Arc::from)
        });
        let source = beside_inventory.filter(|_| !is_builtin).unwrap_or_else(|| playbook.clone());
        Self { rendered, source, is_builtin, known: parking_lot::RwLock::default() }
    }

    /// Adds the plan to `host`, and to its paths what `check` must see of it. A redacted tree has no plan.
    pub fn plan(&self, tree: &Tree, host: &mut HostFiles, redact: bool) -> Result<()> {
        let journal = tree.journal();
        host.project = self.rendered.name.clone().unwrap_or_else(|| self.source.clone());
        journal.steps.iter().for_each(|step| show_in_manifest(step, host, redact));
        if redact {
            return Ok(());
        }
        let mut heading = Heading {
            name: self.rendered.name.as_deref(),
            source: &self.source,
            private: self.is_builtin,
            unsure: if host.partial {
                Some("tags or unknown values left tasks out")
            } else if self.rendered.limited && !self.is_builtin {
                Some("--limit left out other hosts, whose tasks may write here")
            } else {
                journal.skipped_elsewhere.then_some("tasks were skipped for something read from the host")
            },
            skipped: journal.skipped.iter().map(|path| &**path).collect(),
            spared: BTreeSet::new(),
        };
        let mut steps = Vec::with_capacity(journal.steps.len());
        let secret_paths: foldhash::HashSet<_> =
            host.paths.iter().filter(|(_, item)| item.is_secret()).map(|(path, _)| path).collect();
        for (index, step) in journal.steps.iter().enumerate() {
            if matches!(step.action, Action::Remove) && is_spared(tree, &step.path, index) {
                heading.spared.insert(&step.path);
            } else {
                plan_step(step, tree, secret_paths.contains(&step.path), &mut steps);
            }
        }
        let json = to_json(&heading, &steps)?;
        let known = self.known.read().get(&json).cloned();
        let plan = match known {
            Some(plan) => plan,
            None => {
                let plan = Plan::new(&json, &steps)?;
                self.known.write().entry(json).or_insert(plan).clone()
            }
        };
        host.plan = Some(plan);
        Ok(())
    }
}

impl Plan {
    pub(super) fn new(json: &[u8], steps: &[PlannedStep]) -> Result<Self> {
        let json = Content::new(json);
        Ok(Self {
            id: ["plan-", &hex::encode(&json.sha256()?[..10])].concat().into(),
            json: Some(json),
            is_private: steps.iter().any(|step| {
                step.passing_edit.is_some() || step.manner.is_some_and(|it| it.validate.is_some())
            }),
        })
    }
}

/// One line for each step.
pub(super) fn to_json(heading: &Heading, steps: &[PlannedStep]) -> Result<Vec<u8>> {
    let write = || {
        let mut json = Vec::with_capacity(128 + 96 * steps.len());
        serde_json::to_writer(&mut json, heading)?;
        json.pop();
        json.extend(format!(",\"format\":{FORMAT},\"steps\":[").as_bytes());
        for (index, step) in steps.iter().enumerate() {
            json.extend(if index == 0 { &b"\n"[..] } else { b",\n" });
            serde_json::to_writer(&mut json, step)?;
        }
        json.extend(b"\n]}\n");
        Ok(json)
    };
    write().map_err(|error: serde_json::Error| Error::new(format!("cannot write a plan: {error}")))
}

/// A playbook may clear a directory so that `unarchive`, a package or a command can fill it again.
fn is_spared(tree: &Tree, path: &str, index: usize) -> bool {
    match tree.entries().get(path).map(|entry| entry.kind) {
        Some(Kind::Removal) => tree.may_be_filled_by_others(path),
        Some(Kind::Directory) if index < tree.journal().steps_before_unrun_task => true,
        Some(Kind::File | Kind::Link) => false,
        _ => tree.may_be_written_by_others(path),
    }
}

/// The output holds each file only as it ends. So every write of a path writes that, and an edit that is part of
/// it is left with its `create` and its `validate`.
fn plan_step<'a>(step: &'a Step, tree: &Tree, secret: bool, steps: &mut Vec<PlannedStep<'a>>) {
    let entry = tree.entries().get(&step.path);
    let kind = entry.map(|entry| entry.kind);
    if kind == Some(Kind::Undecided) {
        return;
    }
    let (is_whole, manner) = (kind == Some(Kind::File), step.manner.as_deref());
    let plain = PlannedStep { path: &step.path, set: &step.set, manner, ..PlannedStep::default() };
    let secret_check = manner.is_some_and(|it| {
        it.validate_is_secret || it.validate.iter().any(|it| signs::url_passwords(it.as_bytes()).is_some())
    });
    let write = PlannedStep { verb: "write", secret, secret_check, ..plain };
    let if_missing = PlannedStep { follow: true, ..write };
    let planned = match &step.action {
        Action::Write { .. } | Action::WriteLike(_) | Action::HardLink { .. } if !is_whole => return,
        Action::Write { force, name } => {
            PlannedStep { force: *force, name: name.as_deref(), follow: follows(manner), ..write }
        }
        Action::WriteLike(other) => PlannedStep { force: true, like: Some(other), ..write },
        Action::HardLink { source, force } => {
            PlannedStep { verb: "hard-link", force: *force, like: Some(source), ..write }
        }
        Action::Edit { kept, create } => {
            let is_current = |(index, record): &&(usize, Content)| {
                entry.and_then(|it| it.edits.get(*index)).is_some_and(|it| it.identity() == record.identity())
            };
            let edit = kept.as_ref().filter(is_current).map(|(index, _)| *index);
            if let (None, Some((_, record))) = (edit, kept) {
                let is_secret = record.mark().is_some() || !matches!(record.url_passwords(), Ok(None));
                let secret = secret || is_secret;
                steps.push(PlannedStep {
                    verb: "edit",
                    passing_edit: Some(record),
                    follow: follows(manner),
                    secret,
                    ..write
                });
                return;
            }
            if edit.is_none() {
                steps.extend((is_whole && *create).then_some(if_missing));
                if !is_whole || !manner.is_some_and(|it| it.validate.is_some() || it.backup || it.no_diff) {
                    return;
                }
            }
            PlannedStep { verb: "edit", edit, follow: follows(manner), ..write }
        }
        Action::Touch if is_whole && entry.is_some_and(|it| it.when == Condition::Always) => if_missing,
        Action::Touch => PlannedStep { verb: "touch", ..plain },
        Action::Attributes { follow, of_replace } => {
            PlannedStep { verb: "attributes", follow: *follow, of_replace: *of_replace, ..plain }
        }
        Action::Directory { follow } => PlannedStep { verb: "directory", follow: *follow, ..plain },
        Action::Recurse { follow } => PlannedStep { verb: "recurse", follow: *follow, ..plain },
        Action::Link { target, force, needs_target } => PlannedStep {
            verb: "link",
            target: Some(target),
            force: *force,
            needs_target: *needs_target,
            ..plain
        },
        Action::Remove => PlannedStep { verb: "remove", ..plain },
    };
    steps.push(planned);
}

fn follows(manner: Option<&Manner>) -> bool {
    manner.is_some_and(|it| it.follow)
}

/// These change a host without changing a file of the output.
fn show_in_manifest(step: &Step, host: &mut HostFiles, redact: bool) {
    let manner = step.manner.as_deref();
    let user = manner.filter(|it| it.becomes != Some(false)).and_then(|it| it.become_user.clone());
    let flag = match step.action {
        Action::Write { .. } | Action::Edit { .. } if follows(manner) => Some(("follow", "true")),
        Action::Attributes { follow: false, .. } if manner.is_some_and(|it| it.stays_at_link) => {
            Some(("follow", "false"))
        }
        Action::Link { force: true, .. } | Action::HardLink { force: true, .. } => Some(("force", "true")),
        _ => None,
    };
    if (user.is_some() || flag.is_some())
        && let Some(item) = host.paths.get_mut(&step.path)
    {
        item.written_with.extend(
            user.map(|user| ("become_user".into(), if redact { user.shown() } else { user.expose_shared() })),
        );
        item.written_with.extend(flag.map(|(name, value)| (name.into(), value.into())));
    }
}

fn as_json<S: Serializer>(json: &Option<&Content>, serializer: S) -> Result<S::Ok, S::Error> {
    let bytes = json.map(Content::bytes).transpose().ok().flatten().unwrap_or_default();
    serde_json::from_slice::<serde_json::Value>(&bytes)
        .map_err(serde::ser::Error::custom)?
        .serialize(serializer)
}

fn as_object<S: Serializer>(pairs: &&[(&'static str, Arc<str>)], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_map(pairs.iter().map(|(name, value)| (name, value)))
}
