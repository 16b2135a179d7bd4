//! A host's plan: its tasks and handlers, each with the trip of `deploy.yml` that carries it out.
//!
//! A plan does not change when a template does, and hosts that ran the same tasks share one file, which is named
//! after its digest.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;

use serde::Serialize;

use super::plays::Plays;
use super::steps::PlannedStep;
use super::trips::{Itinerary, Stop, Trips};
use crate::hostfs::edit::is_default;
use crate::hostfs::store::Content;
use crate::hostfs::tree::journal::{Action, Step};
use crate::hostfs::tree::rollout::{User, WorkKind};
use crate::hostfs::tree::{Rendered, Tree};
use crate::input::files;
use crate::output::item::{HostFiles, Plan};
use crate::value::{Error, Result};

const FORMAT: u32 = 2;

/// All of a plan but its handlers and tasks.
#[derive(Serialize)]
struct Heading<'a> {
    format: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    name: Option<&'a str>,
    /// What stands for a name in a project that has none.
    source: &'a str,
    /// A new file with a secret is for its owner alone. A user's own playbook decides that for itself.
    #[serde(skip_serializing_if = "is_default")]
    private: bool,
    /// What the render lacks is taken away unasked.
    #[serde(skip_serializing_if = "is_default")]
    prunes: bool,
    /// Why what the render lacks may still be wanted.
    #[serde(skip_serializing_if = "Option::is_none")]
    unsure: Option<&'a str>,
    /// The same holds for these paths alone.
    #[serde(skip_serializing_if = "BTreeSet::is_empty")]
    skipped: BTreeSet<&'a str>,
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    delegates: &'a [(Arc<str>, &'a str)],
    last: Option<&'a str>,
    finish: &'a [Arc<str>],
}

#[derive(Default, Serialize)]
struct Task<'a> {
    trip: &'a str,
    name: &'a str,
    /// The host that delegates it to this one.
    #[serde(skip_serializing_if = "Option::is_none")]
    by: Option<&'a str>,
    /// Positions among the plan's handlers, and among those of the host that delegates.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    notify: Vec<usize>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    notify_there: Vec<usize>,
    #[serde(skip_serializing_if = "is_default")]
    ignore_errors: bool,
    /// It is our own, and passes over what the host lacks.
    #[serde(skip_serializing_if = "is_default")]
    lenient: bool,
    #[serde(flatten)]
    work: Option<TaskWork<'a>>,
}

#[derive(Serialize)]
#[serde(untagged)]
enum TaskWork<'a> {
    Files {
        #[serde(skip_serializing_if = "is_default")]
        as_login: bool,
        #[serde(skip_serializing_if = "Option::is_none")]
        become_user: Option<&'a str>,
        #[serde(skip_serializing_if = "Option::is_none")]
        changed: Option<bool>,
        items: Vec<Vec<PlannedStep<'a>>>,
    },
    Service {
        module: &'a str,
        calls: &'a [serde_json::Value],
        /// It runs as a user or on another host, so only its own task can run it.
        #[serde(skip_serializing_if = "is_default")]
        is_personal: bool,
    },
}

pub struct Planner<'a> {
    rendered: &'a Rendered,
    source: Arc<str>,
    is_builtin: bool,
    /// `None` for a tree that cannot be deployed.
    trips: Option<Trips<'a>>,
    known: parking_lot::RwLock<foldhash::HashMap<Vec<u8>, Plan>>,
}

impl<'a> Planner<'a> {
    /// `playbook` is its name in the manifest, and `trees` are those of the output.
    pub fn new(rendered: &'a Rendered, trees: &[&'a Tree], playbook: &Arc<str>, redact: bool) -> Self {
        let is_builtin = rendered.playbook.starts_with(files::BUILTIN);
        // This tells apart the playbooks of one repository, and is the same in every clone.
        let beside_inventory = rendered.inventory.as_deref().map(files::absolute).and_then(|inventory| {
            let full = files::absolute(&rendered.playbook);
            full.strip_prefix(inventory.parent()?).ok().and_then(Path::to_str).map(Arc::from)
        });
        let source = beside_inventory.filter(|_| !is_builtin).unwrap_or_else(|| playbook.clone());
        let trips = (!redact && rendered.rollout.obstacle.is_none())
            .then(|| Trips::new(&rendered.rollout, trees.iter().map(|tree| &**tree.host()), is_builtin));
        Self { rendered, source, is_builtin, trips, known: parking_lot::RwLock::default() }
    }

    pub fn into_plays(self) -> Plays {
        let (tags, skip_tags) = (self.rendered.rollout.tags.clone(), self.rendered.rollout.skip_tags.clone());
        Plays { tags, skip_tags, plays: self.trips.map(|it| it.plays).unwrap_or_default() }
    }

    /// Adds the plan to `host`, and to its paths what `check` must see of it.
    pub fn plan(&self, tree: &Tree, host: &mut HostFiles, redact: bool) -> Result<()> {
        host.project = self.rendered.name.clone().unwrap_or_else(|| self.source.clone());
        tree.journal().steps.iter().for_each(|step| show_in_manifest(step, host, redact));
        let Some(trips) = &self.trips else { return Ok(()) };
        let itinerary = trips.itinerary(tree.host());
        let handlers: Vec<_> = itinerary.handlers.iter().map(|stop| handler(stop, itinerary)).collect();
        let (tasks, has_private_steps) = self.tasks(trips, tree, host)?;
        let json = to_json(&self.heading(tree, itinerary, host.partial), &handlers, &tasks)
            .map_err(|error| Error::new(format!("cannot write a plan: {error}")))?;
        if let Some(plan) = self.known.read().get(&json) {
            host.plan = Some(plan.clone());
            return Ok(());
        }
        let mut stops = itinerary.tasks.iter().chain(&itinerary.handlers);
        let content = Content::new(&*json);
        let plan = Plan {
            id: ["plan-", &hex::encode(&content.sha256()?[..10])].concat().into(),
            json: Some(content),
            is_private: has_private_steps || stops.any(|it| it.share.work.reach.is_private),
        };
        host.plan = Some(self.known.write().entry(json).or_insert(plan).clone());
        Ok(())
    }

    fn heading(&'a self, tree: &'a Tree, itinerary: &'a Itinerary, is_partial: bool) -> Heading<'a> {
        let journal = tree.journal();
        let doubts = [
            (is_partial, "tags left tasks out"),
            (
                self.rendered.limited && !self.is_builtin,
                "--limit left out other hosts, whose tasks may write here",
            ),
            (!itinerary.is_reached && !self.is_builtin, "no task reached this host"),
            (journal.skipped_elsewhere, "tasks were skipped because of a fact"),
        ];
        Heading {
            format: FORMAT,
            name: self.rendered.name.as_deref(),
            source: &self.source,
            private: self.is_builtin,
            prunes: self.is_builtin,
            unsure: doubts.into_iter().find_map(|(holds, doubt)| holds.then_some(doubt)),
            skipped: journal.skipped.iter().map(|path| &**path).collect(),
            delegates: &itinerary.delegates,
            last: itinerary.last.as_deref(),
            finish: &itinerary.finish,
        }
    }

    /// Also tells whether a step holds text that may be secret.
    fn tasks(&self, trips: &'a Trips, tree: &'a Tree, host: &HostFiles) -> Result<(Vec<Task<'a>>, bool)> {
        let secret_paths: foldhash::HashSet<_> =
            host.paths.iter().filter(|(_, item)| item.is_secret()).map(|(path, _)| path).collect();
        let planned = |step: &'a Step| PlannedStep::new(step, Some(tree), secret_paths.contains(&step.path));
        let (mut steps, mut tasks, mut is_private) = (tree.journal().steps.iter(), Vec::new(), false);
        for stop in &trips.itinerary(tree.host()).tasks {
            let (work, sender) = (&stop.share.work, stop.share.host);
            let WorkKind::Files { items, changed } = &work.kind else { continue };
            let items = items.iter().map(|&count| steps.by_ref().take(count).map(planned).collect());
            let items: Vec<Vec<_>> = items.collect::<Result<_>>()?;
            is_private |= items.iter().flatten().any(PlannedStep::is_private);
            let become_user = if let User::Become(name) = &work.user { Some(&**name) } else { None };
            let files =
                TaskWork::Files { as_login: work.user == User::Login, become_user, changed: *changed, items };
            let mut task = task(stop, &trips.itineraries[sender], files);
            if work.reach.delegate.is_some() {
                task.by = Some(&self.rendered.rollout.hosts[sender].name);
                task.notify_there = std::mem::take(&mut task.notify);
            }
            tasks.push(task);
        }
        match steps.next() {
            Some(step) => {
                Err(Error::new("a deploy has no task for what this one writes").at(&step.task.span))
            }
            None => Ok((tasks, is_private)),
        }
    }
}

/// `sender` is the itinerary of the host that runs the task.
fn task<'a>(stop: &'a Stop, sender: &Itinerary, work: TaskWork<'a>) -> Task<'a> {
    let (flush, given) = (stop.share.flush, &stop.share.work);
    let is_notified = |handler: &Stop| {
        let WorkKind::Service { notified_by, .. } = &handler.share.work.kind else { return false };
        handler.share.flush == flush && notified_by.iter().any(|name| given.notify.contains(name))
    };
    Task {
        trip: &stop.trip,
        name: &stop.task.name,
        notify: sender.handlers.iter().zip(0..).filter(|(it, _)| is_notified(it)).map(|(_, at)| at).collect(),
        ignore_errors: given.ignores_errors,
        lenient: given.user == User::Deploying,
        work: Some(work),
        ..Task::default()
    }
}

fn handler<'a>(stop: &'a Stop, itinerary: &Itinerary) -> Task<'a> {
    let work = &stop.share.work;
    let WorkKind::Service { module, calls, .. } = &work.kind else { return Task::default() };
    let is_personal = work.reach.delegate.is_some()
        || matches!(&work.user, User::Become(name) if &**name != "root")
        || calls.iter().any(|call| call.get("scope").is_some_and(|it| it != "system"));
    task(stop, itinerary, TaskWork::Service { module, calls, is_personal })
}

/// One line for each handler and task.
fn to_json(heading: &Heading, handlers: &[Task], tasks: &[Task]) -> serde_json::Result<Vec<u8>> {
    let mut json = Vec::with_capacity(256 + 256 * tasks.len());
    serde_json::to_writer(&mut json, heading)?;
    json.pop();
    for (opening, list) in [(",\"handlers\":[", handlers), ("\n],\"tasks\":[", tasks)] {
        json.extend(opening.as_bytes());
        for (index, task) in list.iter().enumerate() {
            json.extend(if index == 0 { &b"\n"[..] } else { b",\n" });
            serde_json::to_writer(&mut json, task)?;
        }
    }
    json.extend(b"\n]}\n");
    Ok(json)
}

/// These change a host without changing a file of the output.
fn show_in_manifest(step: &Step, host: &mut HostFiles, redact: bool) {
    let manner = step.manner.as_deref();
    let user = manner.filter(|it| it.becomes != Some(false)).and_then(|it| it.become_user.clone());
    let flag = match step.action {
        Action::Write { .. } | Action::Edit { .. } if manner.is_some_and(|it| it.follow) => {
            Some(("follow", "true"))
        }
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
