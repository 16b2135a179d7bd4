//! The deploy's part of an output directory.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::sync::Arc;

use super::deploy::plays::Plays;
use super::deploy::{playbook, role};
use super::dir::Dir;
use super::layout::Layout;
use super::manifest::Heading;
use super::names::DEPLOY;
use super::snapshot::Snapshot;
use crate::hostfs::store::Content;
use crate::value::{Error, Result};

pub const PLANS_DIR: &str = ".plans";
pub const ROLE_DIR: &str = ".deploy";
const PLAYS_FILE: &str = "/plays.json";

/// By path within their directory, with their modes.
type Files = BTreeMap<String, (Content, u32)>;

pub struct DeployFiles {
    playbook: (Content, u32),
    plans: Files,
    role: Files,
}

impl DeployFiles {
    /// `kept` are the hosts that stay from the directory `old`.
    pub fn new(snapshot: &Snapshot, kept: &BTreeMap<&str, Heading>, old: Option<&Dir>) -> Result<Self> {
        let text =
            |text: &str, is_private| (Content::new(text.as_bytes()), if is_private { 0o600 } else { 0o644 });
        let mut plays = match deployable(snapshot, kept) {
            Ok(plays) => plays.clone(),
            Err(reason) => {
                let playbook = text(&playbook::refusing(reason), false);
                return Ok(Self { playbook, plans: Files::new(), role: Files::new() });
            }
        };
        let mut plans = Files::new();
        if let Some(old) = old.filter(|_| !kept.is_empty()) {
            let planned = keep_plans(old, kept, &mut plans)?;
            let old_plays = read_plays(old)?.unwrap_or_else(|| Plays::of_first_format(planned));
            plays.keep(old_plays, |host| kept.contains_key(host));
        }
        for plan in snapshot.hosts.values().flat_map(|host| &host.plan) {
            if let Some(json) = &plan.json {
                let mode = if plan.is_private { 0o600 } else { 0o644 };
                plans.entry(format!("/{}.json", plan.id)).or_insert_with(|| (json.clone(), mode));
            }
        }
        let sources = role::FOR_TASKS.iter().chain(role::FOR_DEPLOYS).chain(role::BESIDE);
        let mut role: Files = sources.map(|(path, source)| ((*path).into(), text(source, false))).collect();
        let json = serde_json::to_string(&plays)
            .map_err(|error| Error::new(format!("cannot write the plays: {error}")))?;
        role.insert(PLAYS_FILE.into(), text(&(json + "\n"), plays.is_private()));
        Ok(Self { playbook: text(&playbook::deploying(&plays), plays.is_private()), plans, role })
    }

    pub fn layouts(&self) -> [Layout<'_>; 3] {
        fn tree<'a>(name: &'a str, files: &'a Files) -> Layout<'a> {
            Layout::of_tree(name, files.iter().map(|(path, (content, mode))| (&**path, content, *mode)))
        }
        let (playbook, mode) = &self.playbook;
        [
            Layout::of_files(DEPLOY, [("", playbook)], *mode),
            tree(PLANS_DIR, &self.plans),
            tree(ROLE_DIR, &self.role),
        ]
    }
}

fn deployable<'a>(snapshot: &'a Snapshot, kept: &BTreeMap<&str, Heading>) -> Result<&'a Plays, &'a str> {
    let (fresh, kept) = (snapshot.hosts.values(), kept.values());
    if snapshot.redacted {
        Err("Its secrets are redacted. Render it again, without --redact.")
    } else if fresh.clone().any(|it| it.assumed.is_some()) || kept.clone().any(|it| it.assumed.is_some()) {
        Err("It was rendered with --assume. Render it again with the hosts' real facts.")
    } else if fresh.clone().any(|it| it.portable) || kept.clone().any(|it| it.portable) {
        Err("In it, check --update has replaced the directory of the checkout. Render it with -o.")
    } else {
        snapshot.refusal.as_deref().map_or(Ok(&snapshot.plays), Err)
    }
}

/// Gives the hosts whose plan is there. Any other is refused by the deploy, and mended by its next render.
fn keep_plans(old: &Dir, kept: &BTreeMap<&str, Heading>, plans: &mut Files) -> Result<Vec<Arc<str>>> {
    let (Ok(dir), mut planned) = (old.child(PLANS_DIR), Vec::new()) else { return Ok(Vec::new()) };
    for (host, plan) in kept.iter().filter_map(|(host, heading)| Some((host, heading.plan.as_ref()?))) {
        let path = format!("/{}.json", plan.id);
        if let Entry::Vacant(place) = plans.entry(path.clone()) {
            let Some((bytes, mode)) = dir.read(&path[1..], usize::MAX)? else { continue };
            place.insert((Content::new(bytes), mode));
        }
        planned.push((*host).into());
    }
    Ok(planned)
}

fn read_plays(old: &Dir) -> Result<Option<Plays>> {
    let Ok(dir) = old.child(ROLE_DIR) else { return Ok(None) };
    let damaged = |error| {
        let message = format!("{}{PLAYS_FILE} is damaged: {error}", dir.path().display());
        super::refusal::refusal(message).help("render all hosts into it again")
    };
    let json = dir.read(&PLAYS_FILE[1..], usize::MAX)?;
    json.map(|(json, _)| serde_json::from_slice(&json).map_err(damaged)).transpose()
}
