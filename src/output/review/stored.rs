//! `.review/` on disk, in formats 1 and 2. Later versions must go on reading both.

use std::collections::BTreeMap;
use std::sync::Arc;

use rustix::fs::FileType;
use serde::{Deserialize, Serialize};

use super::{DRAFTS_DIR, HostReview, REVIEW_DIR, Review, TASKS_FILE, Unopened, run_file, task_list};
use crate::hostfs::store::Content;
use crate::limits::TEXT_BYTES;
use crate::output::dir::{Dir, Visit};
use crate::output::item::{Item, Presence};
use crate::output::layout::Layout;
use crate::output::names;
use crate::output::refusal::refusal;
use crate::value::{Error, Result};

const INDEX_FILE: &str = "index.json";
const FORMAT: u32 = 2;
/// An update under `--limit` keeps the task list of format 1 here, for the hosts outside the limit.
const FORMER_FILE: &str = "tasks-format-1.yml";

#[derive(Serialize, Deserialize)]
struct Index {
    format: u32,
    #[serde(rename = "hosts-in-format-1", default, skip_serializing_if = "Vec::is_empty")]
    former_hosts: Vec<Arc<str>>,
    #[serde(rename = "sealed-vaults", default, skip_serializing_if = "Unopened::is_empty")]
    vaults: Unopened,
    /// For each host that is covered, its drafts, and the lines of each that hold a secret.
    hosts: BTreeMap<Arc<str>, BTreeMap<Arc<str>, Vec<u32>>>,
}

impl Review {
    /// `None` if the output has none, as one that 0.1.0 wrote.
    pub fn read(out: &Dir) -> Result<Option<Self>> {
        if out.kind_of(REVIEW_DIR)?.is_none() {
            return Ok(None);
        }
        let dir = out.child(REVIEW_DIR)?;
        let damaged = |name: &str, why: &dyn std::fmt::Display| {
            refusal(format!("{} is damaged: {why}", dir.path().join(name).display()))
                .help(format!("remove {}, and render all hosts again", dir.path().display()))
        };
        let read = |name| dir.read(name, usize::MAX)?.ok_or_else(|| damaged(name, &"it is missing"));
        let index: Index =
            serde_json::from_slice(&read(INDEX_FILE)?.0).map_err(|error| damaged(INDEX_FILE, &error))?;
        if !(1..=FORMAT).contains(&index.format) {
            let (path, format) = (dir.path().display(), index.format);
            return Err(refusal(format!("{path} has format {format}, and this version reads {FORMAT}"))
                .help("upgrade noderender"));
        }
        let is_former = |name| index.format == 1 || index.former_hosts.contains(name);
        let host = |name| HostReview {
            former_tasks: is_former(name).then(Default::default),
            ..HostReview::default()
        };
        let hosts = index.hosts.keys().map(|name| (name.clone(), host(name))).collect();
        let mut review = Self { hosts, vaults: index.vaults.clone(), ..Self::default() };
        let text = |name| read(name).map(|(bytes, _)| String::from_utf8_lossy(&bytes).into_owned());
        if index.format == 1 || !index.former_hosts.is_empty() {
            let name = if index.format == 1 { TASKS_FILE } else { FORMER_FILE };
            let list = text(name)?;
            task_list::read(&list, &mut review)
                .map_err(|line| damaged(name, &format_args!("line {line} does not belong in it")))?;
            review.former_list = list;
        }
        if index.format > 1 {
            review.run = run_file::read(text(TASKS_FILE)?, index.hosts.keys().cloned().collect())
                .map_err(|error| damaged(TASKS_FILE, &error.diagnostic().message))?;
        }
        if dir.kind_of(DRAFTS_DIR)? == Some(FileType::Directory) {
            dir.child(DRAFTS_DIR)?.walk(&mut |visit| review.add_draft(&visit, &index))?;
        }
        Ok(Some(review))
    }

    fn add_draft(&mut self, visit: &Visit, index: &Index) -> Result<()> {
        let Some(slash) = visit.path[1..].find('/').filter(|_| visit.kind == FileType::RegularFile) else {
            return Ok(());
        };
        let (host, path) = visit.path[1..].split_at(slash);
        let Some((bytes, _)) = visit.dir.read(visit.name, TEXT_BYTES)? else {
            let what = format!("the size of {}", visit.dir.path().join(visit.name).display());
            return Err(Error::limit(&what, format_args!("{} MiB", TEXT_BYTES >> 20)));
        };
        let secret_lines = index.hosts.get(host).and_then(|drafts| drafts.get(path));
        let draft = Item {
            content: Some(Content::new(bytes)),
            presence: if secret_lines.is_some() { Presence::Listed } else { Presence::Unlisted },
            secret_lines: secret_lines.cloned().unwrap_or_default(),
            ..Item::default()
        };
        self.hosts.entry(host.into()).or_default().drafts.insert(path.into(), draft);
        Ok(())
    }
}

/// What is to be written, by path within the directory.
pub struct ReviewFiles(pub Vec<(String, Content, u32)>);

impl ReviewFiles {
    /// `kept` is the output whose other hosts stay.
    pub fn new(review: &Review, kept: Option<&Dir>, redacted: bool) -> Result<Self> {
        let kept = kept.map(Review::read).transpose()?.flatten().unwrap_or_default();
        let mut hosts: BTreeMap<_, _> = kept.hosts.iter().collect();
        hosts.extend(&review.hosts);
        names::check(hosts.iter().filter(|(_, host)| !host.drafts.is_empty()).map(|(name, _)| &***name))?;

        let mut vaults = review.vaults.clone();
        vaults.fill_from(&kept.vaults);
        let (mut files, mut index) =
            (Vec::new(), Index { format: FORMAT, former_hosts: Vec::new(), vaults, hosts: BTreeMap::new() });
        for (name, host) in &hosts {
            index.former_hosts.extend(host.former_tasks.as_ref().map(|_| Arc::clone(name)));
            let listed = index.hosts.entry(Arc::clone(name)).or_default();
            for (path, draft) in &host.drafts {
                let mode = if draft.secret_lines.is_empty() || redacted { 0o644 } else { 0o600 };
                files.extend(
                    draft.content.clone().map(|it| (format!("/{DRAFTS_DIR}/{name}{path}"), it, mode)),
                );
                listed.insert(path.clone(), draft.secret_lines.clone());
            }
        }
        let former = (!index.former_hosts.is_empty())
            .then(|| (FORMER_FILE, [&*kept.former_list, &review.former_list].concat()));
        let run = if kept.run.entries.is_empty() {
            run_file::write(&review.run)?
        } else {
            run_file::write(&kept.run.updated(&review.run))?
        };
        let index = serde_json::to_string_pretty(&index)
            .map_err(|error| Error::new(format!("cannot write {INDEX_FILE}: {error}")))?;
        for (name, text) in [(INDEX_FILE, index + "\n"), (TASKS_FILE, run)].into_iter().chain(former) {
            files.push((format!("/{name}"), Content::new(text.into_bytes()), 0o644));
        }
        Ok(Self(files))
    }

    pub fn layout(&self) -> Layout<'_> {
        Layout::of_tree(REVIEW_DIR, self.0.iter().map(|(path, content, mode)| (&**path, content, *mode)))
    }
}
