//! What differs between the drafts and the runs of two renders.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use foldhash::HashSet;
use rayon::prelude::*;

use super::format_1::{self, Tasks, spelling};
use super::pair::{self, Difference, EDITS};
use super::run::{ChangedPaths, Renames, Trees, names};
use super::{Basis, Comparison, Subject};
use crate::output::review::HostReview;
use crate::output::{Item, Snapshot};
use crate::run::steps::{Listing, StepKind};
use crate::value::Result;

type ByHost = BTreeMap<Arc<str>, Vec<Difference>>;

pub struct Reviewed {
    /// What each `Subject::Task` is, in words.
    pub steps: Vec<String>,
    /// Those that have a draft or a step in the new tree.
    pub busy_hosts: BTreeSet<Arc<str>>,
}

/// `by_host` has each host that is to be compared, with the differences between its files.
pub fn add_differences(
    trees: [&Snapshot; 2],
    basis: Basis,
    by_host: &mut ByHost,
    comparison: &mut Comparison,
) -> Result<Reviewed> {
    let (nothing, no_run) = (HostReview::default(), Listing::default());
    for (name, differences) in by_host.iter_mut().filter(|_| trees[0].has_manifest) {
        if review_of(trees[0], name, &nothing).is_none_or(|it| it.former_tasks.is_some()) {
            differences.retain(|it| !format_1::secrets::explain(it, trees).unwrap_or(false));
            differences.retain(|it| !format_1::restarts::explain(it, trees));
        }
    }
    let mut hosts = BTreeMap::new();
    for name in by_host.keys() {
        match trees.map(|tree| review_of(tree, name, &nothing)) {
            [Some(old), Some(new)] => _ = hosts.insert(name.clone(), [old, new]),
            _ if trees.iter().all(|it| it.has_manifest) => comparison.unreviewed.push(name.clone()),
            _ => {}
        }
    }
    let listings = trees.map(|tree| tree.review.as_ref().map_or(&no_run, |it| &it.run));
    let has_runs = |reviews: &[&HostReview; 2]| reviews.iter().all(|it| it.former_tasks.is_none());
    let with_runs: Vec<_> =
        hosts.iter().filter(|(_, it)| has_runs(it)).map(|(name, _)| name.clone()).collect();
    let [old_run, new_run] = listings.map(|it| it.among(&with_runs));
    let old_run = match &trees[1].review {
        Some(review) => review.in_own_terms(old_run)?,
        None => old_run,
    };
    let runs = Trees::new(&old_run, &new_run);
    let runs = runs.aligned(!matches!(basis, Basis::Golden { limited: true, .. }));

    let of_host = |(name, reviews): (&Arc<str>, &[&HostReview; 2])| {
        let renames = has_runs(reviews).then_some(&runs.renames);
        Ok((name.clone(), drafts(name, *reviews, renames, basis)?))
    };
    add(by_host, hosts.par_iter().map(of_host).collect::<Result<Vec<_>>>()?.into_iter().flat_map(|it| it.1));
    for (name, reviews) in hosts.iter().filter(|(_, it)| it[0].former_tasks.is_some()) {
        let same = format_1::undecided::only_drafted(name, trees, *reviews)?;
        by_host.entry(name.clone()).or_default().retain(|it| !same.contains(&it.path));
    }
    let paths = |(name, all): (&Arc<str>, &Vec<Difference>)| {
        let reach_host = all.iter().filter(|it| it.reaches_host());
        let paths: ChangedPaths = reach_host.map(|it| (it.path.clone(), it.status)).collect();
        (!paths.is_empty()).then(|| (name.clone(), paths))
    };
    let in_use = old_names_in_use(hosts.values().map(|it| it[1]), &runs.renames)?;
    let of_runs = runs.differences(&by_host.iter().filter_map(paths).collect(), &in_use)?;
    leave_edits_to_steps(by_host, &of_runs.edited);
    add(by_host, of_runs.differences);
    comparison.handlers = of_runs.handlers.into_iter().collect();

    let mut steps = of_runs.subjects;
    comparison.lacks_run = with_runs.len() < hosts.len();
    if comparison.lacks_run {
        let (mut comparer, by_name) = (format_1::Comparer::default(), listings.map(Listing::by_host));
        for (name, reviews) in hosts.iter().filter(|(_, it)| !has_runs(it)) {
            let run = |side: usize| Tasks::Run(by_name[side].get(name).map_or(&[], Vec::as_slice));
            let sides = [0, 1]
                .map(|side| reviews[side].former_tasks.as_ref().map_or_else(|| run(side), Tasks::Listed));
            add(by_host, comparer.differences(name, sides, steps.len())?);
        }
        steps.extend(comparer.subjects.into_values());
    }

    let compared = listings[1].among(&Vec::from_iter(hosts.keys().cloned()));
    let tasks = compared.entries.iter().filter(|it| it.step.kind.is_task() && it.step.kind != StepKind::File);
    let busy = BTreeSet::from_iter(tasks.clone().flat_map(|it| &it.hosts))
        .into_iter()
        .map(|&it| &compared.hosts[it as usize]);
    let with_drafts = hosts.iter().filter(|(_, it)| !it[1].drafts.is_empty()).map(|(name, _)| name);
    comparison.compared_tasks = tasks.map(|it| it.step.digest).collect::<HashSet<_>>().len();
    comparison.compared_drafts = hosts.values().map(|it| it[1].drafts.len()).sum();
    Ok(Reviewed { steps, busy_hosts: busy.chain(with_drafts).cloned().collect() })
}

fn add(by_host: &mut ByHost, differences: impl IntoIterator<Item = Difference>) {
    differences.into_iter().for_each(|it| by_host.entry(it.host.clone()).or_default().push(it));
}

/// `None` if the host was rendered before there were reviews. One that the tree lacks has `nothing`.
fn review_of<'a>(tree: &'a Snapshot, host: &str, nothing: &'a HostReview) -> Option<&'a HostReview> {
    let is_in_manifest = tree.hosts.get(host).is_some_and(|files| !files.playbook.is_empty());
    match &tree.review {
        Some(review) => review.hosts.get(host).or((!is_in_manifest).then_some(nothing)),
        None => (!tree.has_manifest && tree.hosts.is_empty()).then_some(nothing),
    }
}

/// `renames` is `None` if one side is in format 1.
fn drafts(
    host: &Arc<str>,
    [old, new]: [&HostReview; 2],
    renames: Option<&Renames>,
    basis: Basis,
) -> Result<Vec<Difference>> {
    let only_old = old.drafts.keys().filter(|path| !new.drafts.contains_key(*path));
    let mut found = Vec::new();
    for path in new.drafts.keys().chain(only_old) {
        let drafts = [old, new].map(|review| review.drafts.get(path));
        let is_same = match (drafts.map(|draft| draft.and_then(|it| it.content.as_ref())), renames) {
            ([Some(old), Some(new)], _) if old.same_bytes(new)? => true,
            ([Some(old), Some(new)], None) => spelling::is_same_text(&old.text()?, &new.text()?),
            ([Some(old), Some(new)], Some(renames)) => is_only_renamed(&old.text()?, &new.text()?, renames),
            _ => false,
        };
        if !is_same {
            // All that a draft says is in its text.
            let difference = pair::difference(host, path, drafts, basis)?;
            found.extend(difference.map(|it| Difference {
                subject: Subject::Draft,
                attributes: Vec::new(),
                ..it
            }));
        }
    }
    Ok(found)
}

fn is_only_renamed(old: &str, new: &str, renames: &Renames) -> bool {
    let (before, after): (HashSet<_>, HashSet<_>) = renames.iter().map(|(old, new)| (&**old, &**new)).unzip();
    let is_name = |name: &str| before.contains(name) || after.contains(name);
    let [(old, old_names), (new, new_names)] = [old, new].map(|text| names::split(text, false, &is_name));
    let is_same = |(old, new): (&str, &str)| old == new || renames.contains(&(old.into(), new.into()));
    old == new && old_names.into_iter().zip(new_names).all(is_same)
}

/// A draft that still reads a renamed result now reads another task's.
fn old_names_in_use<'a>(
    reviews: impl Iterator<Item = &'a HostReview>,
    renames: &Renames,
) -> Result<HashSet<Arc<str>>> {
    let given_up: HashSet<_> =
        renames.iter().filter(|(old, new)| old != new).map(|(old, _)| &**old).collect();
    let drafts = reviews.filter(|_| !given_up.is_empty()).flat_map(|it| it.drafts.values());
    let mut found = HashSet::default();
    for content in drafts.filter_map(|it: &Item| it.content.as_ref()) {
        found.extend(
            names::split(&content.text()?, false, &|it| given_up.contains(it)).1.into_iter().map(Arc::from),
        );
    }
    Ok(found)
}

/// An edit's step shows its arguments better than the file's record can.
fn leave_edits_to_steps(by_host: &mut ByHost, edited: &HashSet<(Arc<str>, Arc<str>)>) {
    for differences in by_host.values_mut() {
        differences.retain_mut(|it| {
            let is_told = it.attributes.iter().any(|it| it.name == EDITS)
                && edited.contains(&(it.host.clone(), it.path.clone()));
            it.attributes.retain(|it| !(is_told && it.name == EDITS));
            !(is_told && it.attributes.is_empty())
        });
    }
}
