//! What differs between two trees, with each change told once for all the hosts that share it.

mod drift;
mod format_1;
mod group;
mod lines;
mod list;
mod masked;
mod merge;
mod pair;
mod review;
mod run;
mod shown;
mod unopened;

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::Arc;

use rayon::prelude::*;

pub use list::ListChange;
pub use pair::{Attribute, Status};
pub use run::Handler;
pub use shown::{Hunk, Line};

use crate::hostfs::tree::TaskOrigin;
use crate::output::{HostFiles, Mode, Presence, Snapshot};
use crate::secrets::Secrets;
use crate::value::Result;

/// How to read the old tree.
#[derive(Clone, Copy)]
pub enum Basis {
    /// The new tree is a fresh render, and all that a manifest records must agree.
    Golden {
        /// The mode that git gave the golden tree's plain files.
        checkout_mode: Option<Mode>,
        /// Hosts that the render did not cover are no strays.
        limited: bool,
    },
    /// Two directories. One without a manifest holds files collected from hosts.
    Directories { ignore_modes: bool },
}

/// What a change is to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Subject {
    File,
    Draft,
    /// A step of the run. Its path is its module, and the numbers follow the run's order.
    Task(usize),
}

#[derive(Default)]
pub struct Comparison {
    /// By path, the most widely shared first.
    pub changes: Vec<Change>,
    /// The hosts on which each service restarts.
    pub restarts: BTreeMap<Arc<str>, Vec<Arc<str>>>,
    /// The handlers that the changes would set off, in the order that they run, with their hosts.
    pub handlers: Vec<(Handler, Vec<Arc<str>>)>,
    /// The paths and tasks that differ, counted once for each host.
    pub differing: usize,
    pub differing_tasks: usize,
    pub differing_hosts: usize,
    /// The files and links of the new tree.
    pub compared: usize,
    pub compared_drafts: usize,
    /// A task that hosts share counts once.
    pub compared_tasks: usize,
    pub compared_hosts: usize,
    /// Hosts whose drafts and tasks were not compared, because one tree has no `.review/` for them.
    pub unreviewed: Vec<Arc<str>>,
    /// One tree has a list of tasks in place of a run, so order and most keywords were not compared.
    pub lacks_run: bool,
    /// Hosts of the render for which no files were collected.
    pub uncollected: Vec<Arc<str>>,
}

/// Changes to one path that all of `hosts` share.
pub struct Change {
    pub subject: Subject,
    /// For a step of the run, what it is in words.
    pub step: Option<String>,
    pub path: Arc<str>,
    pub status: Status,
    /// It is gone from the host, and not only from the render.
    pub is_deleted: bool,
    pub hosts: Vec<Arc<str>>,
    pub attributes: Vec<Attribute>,
    /// As they are on the first host, with secrets hidden.
    pub hunks: Vec<Hunk>,
    /// Whether the changed lines hold something of each host's own, such as its name.
    pub varies: bool,
    pub origin: Option<Arc<TaskOrigin>>,
    pub template: Option<Arc<Path>>,
}

/// A comparison whose changes are yet to be put into words.
pub struct Differences {
    comparison: Comparison,
    by_path: BTreeMap<(Subject, Arc<str>), Vec<pair::Difference>>,
    /// What each `Subject::Task` is.
    steps: Vec<String>,
}

impl Differences {
    pub fn is_empty(&self) -> bool {
        self.by_path.is_empty()
    }

    /// With the numbers only.
    pub fn counted(self) -> Comparison {
        Comparison { restarts: BTreeMap::new(), handlers: Vec::new(), ..self.comparison }
    }

    pub fn describe(self, secrets: &Secrets) -> Result<Comparison> {
        let grouped = self.by_path.par_iter().map(|(_, differences)| group::changes(differences, secrets));
        let changes = grouped.collect::<Result<Vec<_>>>()?.into_iter().flatten().collect();
        let mut comparison = Comparison { changes, ..self.comparison };
        for change in &mut comparison.changes {
            if let Subject::Task(number) = change.subject {
                change.step = self.steps.get(number).cloned();
            }
        }
        for (service, hosts) in std::mem::take(&mut comparison.restarts) {
            comparison.restarts.entry(secrets.hide_in_name(&service).into()).or_default().extend(hosts);
        }
        Ok(comparison)
    }
}

pub fn differences(old: &Snapshot, new: &Snapshot, basis: Basis) -> Result<Differences> {
    let mut comparison = Comparison::default();
    let mut names: BTreeSet<_> = hosts(old).chain(hosts(new)).collect();
    let in_both = |name: &Arc<str>| old.hosts.contains_key(name) && new.hosts.contains_key(name);
    match basis {
        Basis::Golden { limited: true, .. } => names = hosts(new).collect(),
        // With no host in common, everything is shown: nothing compared must not pass for no drift.
        Basis::Directories { .. }
            if old.has_manifest != new.has_manifest && names.iter().any(|it| in_both(it)) =>
        {
            let rendered = if old.has_manifest { old } else { new };
            let uncollected =
                rendered.hosts.iter().filter(|(name, host)| !in_both(name) && !host.paths.is_empty());
            comparison.uncollected = uncollected.map(|(name, _)| name.clone()).collect();
            names.retain(|name| in_both(name));
        }
        _ => {}
    }

    let absent = HostFiles::default();
    let of_host = |name: &&Arc<str>| -> Result<_> {
        let [before, after] = [old, new].map(|tree| tree.hosts.get(*name).unwrap_or(&absent));
        match basis {
            Basis::Directories { ignore_modes } if old.has_manifest != new.has_manifest => {
                let (collected, rendered) = if new.has_manifest { (before, after) } else { (after, before) };
                let mut found = drift::differences(name, collected, rendered, ignore_modes)?;
                found.iter_mut().filter(|_| old.has_manifest).for_each(drift::reverse);
                Ok((found, files(rendered)))
            }
            _ => Ok((between_renders(name, before, after, basis)?, files(after))),
        }
    };
    let (found, counts): (Vec<_>, Vec<_>) =
        names.par_iter().map(of_host).collect::<Result<Vec<_>>>()?.into_iter().unzip();
    let mut by_host: BTreeMap<_, _> = names.iter().copied().cloned().zip(found).collect();
    let reviewed = review::add_differences([old, new], basis, &mut by_host, &mut comparison)?;

    let mut by_path = BTreeMap::<_, Vec<_>>::new();
    for ((name, differences), compared) in by_host.into_iter().zip(counts) {
        comparison.compared += compared;
        comparison.compared_hosts += usize::from(compared > 0 || reviewed.busy_hosts.contains(&name));
        comparison.differing += differences.len();
        comparison.differing_hosts += usize::from(!differences.is_empty());
        for difference in differences {
            for service in &difference.restart {
                let hosts = comparison.restarts.entry(service.clone()).or_default();
                if hosts.last() != Some(&difference.host) {
                    hosts.push(difference.host.clone());
                }
            }
            comparison.differing_tasks += usize::from(matches!(difference.subject, Subject::Task(_)));
            by_path.entry((difference.subject, difference.path.clone())).or_default().push(difference);
        }
    }
    let no_vaults = Default::default();
    let [before, after] = [old, new].map(|tree| tree.review.as_ref().map_or(&no_vaults, |it| &it.vaults));
    let of_vaults =
        unopened::differences(before, after, matches!(basis, Basis::Golden { limited: true, .. }));
    for difference in of_vaults.into_iter().filter(|_| old.has_manifest && new.has_manifest) {
        comparison.differing += 1;
        comparison.differing_hosts = comparison.differing_hosts.max(1);
        by_path.entry((difference.subject, difference.path.clone())).or_default().push(difference);
    }
    Ok(Differences { comparison, by_path, steps: reviewed.steps })
}

fn hosts(tree: &Snapshot) -> impl Iterator<Item = &Arc<str>> {
    tree.hosts.keys().chain(tree.review.iter().flat_map(|review| review.hosts.keys()))
}

fn between_renders(
    name: &Arc<str>,
    old: &HostFiles,
    new: &HostFiles,
    basis: Basis,
) -> Result<Vec<pair::Difference>> {
    let only_old = old.paths.keys().filter(|path| !new.paths.contains_key(*path));
    let of_path = |path: &Arc<str>| {
        let items = [old, new].map(|host| host.paths.get(path).filter(|it| it.presence != Presence::Missing));
        pair::difference(name, path, items, basis).transpose()
    };
    new.paths.keys().chain(only_old).filter_map(of_path).collect()
}

fn files(host: &HostFiles) -> usize {
    host.paths.values().filter(|item| item.content.is_some() || item.target.is_some()).count()
}
