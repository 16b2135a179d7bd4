//! `.review/`: what a reviewer reads and a deploy never uses.
//!
//! It holds the drafts of undecided files under `drafts/HOST/`, the hosts' runs in
//! `tasks.yml`, and `index.json`, which names the hosts that it covers and the secret lines of drafts.

mod checkout;
mod run_file;
mod shown;
mod stored;
mod task_list;
mod unopened;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use rayon::prelude::*;

pub use checkout::Checkout;
pub use run_file::step_text;
pub(super) use stored::ReviewFiles;
pub use unopened::Unopened;

use super::hiding::Hiding;
use super::item::Item;
use crate::hostfs::store::Content;
use crate::hostfs::tree::{Entry, Tree};
use crate::run::steps::Listing;
use crate::secrets::Secrets;
use crate::value::secret::without_digests;
use crate::value::{Result, Text};

pub const REVIEW_DIR: &str = ".review";
pub const DRAFTS_DIR: &str = "drafts";
pub const TASKS_FILE: &str = "tasks.yml";

/// The name of a draft whose path is also the directory of other drafts.
const ITSELF: &str = "«itself»";

/// It leaves room for what tells two drafts apart.
const LONGEST_NAME: usize = crate::limits::NAME_BYTES - 15;

#[derive(Debug, Default)]
pub struct Review {
    pub hosts: BTreeMap<Arc<str>, HostReview>,
    pub run: Listing,
    /// The task list of format 1, while any host has nothing else.
    pub former_list: String,
    /// Only a fresh render has it.
    pub checkout: Option<Checkout>,
    pub vaults: Unopened,
}

#[derive(Clone, Debug, Default)]
pub struct HostReview {
    /// By the file's absolute path on the host.
    pub drafts: BTreeMap<Arc<str>, Item>,
    /// What format 1 has in place of a run. Each is one item of a YAML list.
    pub former_tasks: Option<BTreeSet<Arc<str>>>,
}

impl Review {
    pub fn of(
        trees: &[Tree],
        run: &Listing,
        checkout: &Checkout,
        secrets: &Secrets,
        redact: bool,
    ) -> Result<Self> {
        let hiding = Hiding::for_drafts(redact, secrets);
        let host = |tree: &Tree| {
            let (mut drafts, mut hide_path) = (BTreeMap::new(), tree.path_hider());
            for (path, entry, text) in tree.drafts() {
                let path = checkout.hide(&without_digests(&hide_path(path))).into_owned();
                let mut name = file_name(&path);
                // Two paths as tasks wrote them may make one name.
                while drafts.contains_key(&name) {
                    name = format!("{name}~").into();
                }
                drafts.insert(name, draft(entry, text, checkout, &hiding)?);
            }
            Ok((tree.host().clone(), HostReview { drafts: without_clashes(drafts), former_tasks: None }))
        };
        let mut hosts: BTreeMap<_, _> = trees.par_iter().map(host).collect::<Result<_>>()?;
        let busy = run.positions();
        hosts.extend(
            busy.keys()
                .filter(|name| !hosts.contains_key(**name))
                .map(|&name| (name.clone(), HostReview::default()))
                .collect::<Vec<_>>(),
        );
        // As in the manifest, the implicit host is there only if something happens on it.
        hosts.retain(|name, host| {
            &**name != "localhost" || !host.drafts.is_empty() || busy.contains_key(name)
        });
        let run = shown::shown(&run.among(&Vec::from_iter(hosts.keys().cloned())), checkout, secrets)?;
        Ok(Self { hosts, run, checkout: Some(checkout.clone()), ..Self::default() })
    }

    /// Another tree's run, with stand-ins where this one has them. A host's directory may have the name of our checkout.
    pub fn in_own_terms(&self, other: Listing) -> Result<Listing> {
        match self.checkout.as_ref().filter(|_| !self.run.has_same_steps(&other)) {
            Some(checkout) => shown::shown(&other, checkout, &Secrets::default()),
            None => Ok(other),
        }
    }
}

fn draft(entry: &Entry, text: &Content, checkout: &Checkout, hiding: &Hiding) -> Result<Item> {
    let hidden = hiding.file(&checkout.hide_in_file(text)?)?;
    Ok(Item {
        content: Some(hidden.content),
        // A draft is never deployed, so any secret may make it private.
        secret_lines: hidden
            .shown_lines
            .keys()
            .copied()
            .chain(hidden.secret_lines)
            .collect::<BTreeSet<_>>()
            .into_iter()
            .collect(),
        shown_lines: hidden.shown_lines,
        restart: entry.restarts.iter().map(Text::shown).collect(),
        origin: Some(entry.task.clone()),
        template_file: entry.template.clone(),
        ..Item::default()
    })
}

/// A path that is not known is drafted as its task wrote it, which may be any text.
fn file_name(path: &str) -> Arc<str> {
    let names = path.split('/').filter(|name| !matches!(*name, "" | "." | ".."));
    let cut = |name: &str| name[..name.floor_char_boundary(LONGEST_NAME)].replace(char::is_control, " ");
    let name: String = names.flat_map(|name| ["/".to_owned(), cut(name)]).collect();
    if name.is_empty() { format!("/{ITSELF}").into() } else { name.into() }
}

fn without_clashes(mut drafts: BTreeMap<Arc<str>, Item>) -> BTreeMap<Arc<str>, Item> {
    let holds_others = |path: &&Arc<str>| {
        let dir: Arc<str> = format!("{path}/").into();
        drafts.range(dir.clone()..).next().is_some_and(|(next, _)| next.starts_with(&*dir))
    };
    for path in drafts.keys().filter(holds_others).cloned().collect::<Vec<_>>() {
        let moved = drafts.remove(&path).map(|draft| (format!("{path}/{ITSELF}").into(), draft));
        drafts.extend(moved);
    }
    drafts
}
