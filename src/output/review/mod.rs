//! `.review/`: what a reviewer reads and a deploy never uses.
//!
//! It holds the drafts of undecided files under `drafts/HOST/`, the tasks that are not evaluated in
//! `tasks.yml`, and `index.json`, which names the hosts that it covers and the secret lines of drafts.

mod checkout;
mod stored;
mod task_list;
mod unopened;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use foldhash::HashMap;
use rayon::prelude::*;

pub use checkout::Checkout;
pub(super) use stored::ReviewFiles;
pub use unopened::Unopened;

use super::Item;
use super::hiding::Hiding;
use crate::hostfs::store::Content;
use crate::hostfs::tree::{Entry, Tree};
use crate::secrets::Secrets;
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
    pub vaults: Unopened,
}

#[derive(Clone, Debug, Default)]
pub struct HostReview {
    /// By the file's absolute path on the host.
    pub drafts: BTreeMap<Arc<str>, Item>,
    /// Each is one item of a YAML list. They are sorted, so that moving a task changes nothing.
    pub tasks: BTreeSet<Arc<str>>,
}

impl Review {
    pub fn of(trees: &[Tree], checkout: &Checkout, redact: bool) -> Result<Self> {
        // What is secret by its mark is hidden by now. This finds the passwords in URLs.
        let (secrets, hiding) = (Secrets::default(), Hiding::new(redact));
        let host = |shown: &mut HashMap<usize, Arc<str>>, tree: &Tree| {
            let portable = |task: &Arc<str>| secrets.hide(&checkout.hide(task)).into();
            let task =
                |task: &Arc<str>| shown.entry(task.as_ptr().addr()).or_insert_with(|| portable(task)).clone();
            let tasks = tree.listed_tasks().map(task).collect();
            let (mut drafts, mut hide_path) = (BTreeMap::new(), tree.path_hider());
            for (path, entry, text) in tree.drafts() {
                let path = checkout.hide(&hide_path(path)).into_owned();
                let mut name = file_name(&path);
                // Two paths as tasks wrote them may make one name.
                while drafts.contains_key(&name) {
                    name = format!("{name}~").into();
                }
                drafts.insert(name, draft(entry, text, checkout, &hiding)?);
            }
            Ok((tree.host().clone(), HostReview { drafts: without_clashes(drafts), tasks }))
        };
        let mut hosts: BTreeMap<_, _> =
            trees.par_iter().map_init(HashMap::default, host).collect::<Result<_>>()?;
        // As in the manifest, the implicit host is there only if something happens on it.
        hosts
            .retain(|name, host| &**name != "localhost" || !host.drafts.is_empty() || !host.tasks.is_empty());
        Ok(Self { hosts, vaults: Unopened::default() })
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
