//! What differs between two trees, with each change told once for all the hosts that share it.

mod drift;
mod group;
mod lines;
mod list;
mod masked;
mod pair;
mod review;
mod shown;
mod unopened;

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::sync::Arc;

use rayon::prelude::*;

pub use list::ListChange;
pub use pair::{Attribute, Status};
pub use shown::{Hunk, Line};

use crate::hostfs::tree::TaskOrigin;
use crate::output::review::HostReview;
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
    /// Its path is its module. The number sets apart one host's changes to tasks of that module.
    Task(usize),
}

#[derive(Default)]
pub struct Comparison {
    /// By path, the most widely shared first.
    pub changes: Vec<Change>,
    /// The hosts on which each service restarts.
    pub restarts: BTreeMap<Arc<str>, Vec<Arc<str>>>,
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
    /// Hosts of the render for which no files were collected.
    pub uncollected: Vec<Arc<str>>,
}

/// Changes to one path that all of `hosts` share.
pub struct Change {
    pub subject: Subject,
    pub path: Arc<str>,
    pub status: Status,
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
}

impl Differences {
    pub fn is_empty(&self) -> bool {
        self.by_path.is_empty()
    }

    pub fn describe(self, secrets: &Secrets) -> Result<Comparison> {
        let grouped = self.by_path.par_iter().map(|(_, differences)| group::changes(differences, secrets));
        let changes = grouped.collect::<Result<Vec<_>>>()?.into_iter().flatten().collect();
        let mut comparison = Comparison { changes, ..self.comparison };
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
    let nothing = HostReview::default();
    let with_review = |name: &&Arc<str>| {
        let (mut found, compared) = of_host(name)?;
        let reviews = review_of(old, name, &nothing).zip(review_of(new, name, &nothing));
        if let Some((before, after)) = reviews {
            found.extend(review::differences(name, before, after, basis)?);
        }
        Ok((found, compared, reviews.map(|(_, after)| after)))
    };
    let by_host = names.par_iter().map(with_review).collect::<Result<Vec<_>>>()?;

    let mut by_path = BTreeMap::<_, Vec<_>>::new();
    let mut tasks = foldhash::HashSet::default();
    for (name, (differences, compared, review)) in names.into_iter().zip(by_host) {
        if review.is_none() && old.has_manifest && new.has_manifest {
            comparison.unreviewed.push(name.clone());
        }
        let review = review.unwrap_or(&nothing);
        tasks.extend(&review.tasks);
        comparison.compared += compared;
        comparison.compared_drafts += review.drafts.len();
        comparison.compared_hosts += usize::from(compared + review.drafts.len() + review.tasks.len() > 0);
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
    comparison.compared_tasks = tasks.len();
    Ok(Differences { comparison, by_path })
}

fn hosts(tree: &Snapshot) -> impl Iterator<Item = &Arc<str>> {
    tree.hosts.keys().chain(tree.review.iter().flat_map(|review| review.hosts.keys()))
}

/// `None` if the host was rendered before there were reviews. One that the tree lacks has `nothing`.
fn review_of<'a>(tree: &'a Snapshot, host: &str, nothing: &'a HostReview) -> Option<&'a HostReview> {
    let is_in_manifest = tree.hosts.get(host).is_some_and(|files| !files.playbook.is_empty());
    match &tree.review {
        Some(review) => review.hosts.get(host).or((!is_in_manifest).then_some(nothing)),
        None => (!tree.has_manifest && tree.hosts.is_empty()).then_some(nothing),
    }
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
