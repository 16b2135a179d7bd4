//! Stores golden trees. Those of one `each` share their copies, so they are written together.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::render;
use crate::diagnostic::{Code, Diagnostic};
use crate::output::{Snapshot, golden};
use crate::project::settings::{Family, Settings};
use crate::project::{Run, parallel};
use crate::value::{Error, Result};

/// What the golden tree of `run` should hold. What `literal` has just as it was rendered stays so.
pub fn fresh(run: &Run, redact: bool, literal: Option<&Snapshot>) -> Result<Snapshot> {
    let mut fresh = render::snapshot(run, redact)?;
    fresh.make_portable(&render::checkout(run), literal)?;
    fresh.digest_binaries()?;
    if !run.limited {
        fresh.leave_out_idle_hosts();
    }
    Ok(fresh)
}

pub fn write_first(trees: &[(Settings, Arc<Run>)]) -> Result<Vec<Snapshot>> {
    let snapshots = parallel::map(trees, None, |(_, run)| fresh(run, true, None));
    let snapshots = snapshots.into_iter().collect::<Result<Vec<_>>>()?;
    store(&trees.iter().map(|(settings, _)| settings).zip(snapshots.iter().map(Some)).collect::<Vec<_>>())?;
    Ok(snapshots)
}

/// The trees of a family that belong to none of its members, as when a playbook is gone.
pub fn strays(family: &Family) -> Vec<PathBuf> {
    let dirs = family.golden.iter().flat_map(|dir| dir.read_dir()).flatten().flatten();
    let others =
        dirs.filter(|it| !family.names.iter().any(|name| it.file_name() == **name)).map(|it| it.path());
    let mut strays: Vec<_> = others.filter(|dir| !dir.is_symlink() && golden::is_at(dir)).collect();
    strays.sort();
    strays
}

/// A tree without a snapshot is removed. The members of a family must follow one another.
pub fn store(trees: &[(&Settings, Option<&Snapshot>)]) -> Result<()> {
    let family = |settings: &Settings| settings.member.as_ref().map(|it| Arc::as_ptr(&it.family));
    trees
        .chunk_by(|one, other| family(one.0).is_some() && family(one.0) == family(other.0))
        .try_for_each(store_together)
}

fn store_together(trees: &[(&Settings, Option<&Snapshot>)]) -> Result<()> {
    let own: Vec<_> = trees
        .iter()
        .filter_map(|(settings, fresh)| Some((settings.golden.as_deref()?, *settings, *fresh)))
        .collect();
    let family = trees.first().and_then(|(settings, _)| settings.member.as_ref()).map(|it| &*it.family);
    let beside = |family: &Family| {
        let members = family.golden.iter().flat_map(|dir| family.names.iter().map(|name| dir.join(name)));
        members.chain(strays(family)).collect::<Vec<_>>()
    };
    let others = family
        .into_iter()
        .flat_map(beside)
        .filter(|dir| own.iter().all(|it| it.0 != dir) && golden::is_at(dir));
    // All are read before any is written, since they point into one another.
    let mut stored = others.map(|dir| Ok((Snapshot::read(&dir)?, dir))).collect::<Result<Vec<_>>>()?;
    let (mut written, mut inputs) = (Vec::new(), Vec::new());
    for &(dir, settings, fresh) in &own {
        inputs.extend(settings.options.clone().input_paths_mut().map(std::mem::take));
        match fresh {
            Some(fresh) if settings.options.limit.is_some() && dir.exists() => {
                stored.push((updated(dir, fresh)?, dir.into()))
            }
            fresh => written.extend(fresh.map(|fresh| (dir, fresh))),
        }
    }
    written.extend(stored.iter().map(|(snapshot, dir)| (&**dir, snapshot)));
    written.sort_by_key(|(dir, _)| *dir);
    golden::write(&written, &inputs)?;
    let mut gone = own.iter().filter(|it| it.2.is_none()).map(|it| it.0);
    gone.try_for_each(|dir| std::fs::remove_dir_all(dir).map_err(|error| Error::io("remove", dir, &error)))
}

/// The tree in `dir`, with the hosts of `fresh` in place of its own.
fn updated(dir: &Path, fresh: &Snapshot) -> Result<Snapshot> {
    let mut tree = Snapshot::read(dir)?;
    if !tree.redacted && tree.hosts.keys().any(|name| !fresh.hosts.contains_key(name)) {
        let message = format!("the other hosts in {} were written without --redact", dir.display());
        return Err(Diagnostic::error(Code::UnsafeOutput, message)
            .help("update it once without --limit")
            .into());
    }
    tree.redacted = true;
    tree.hosts.extend(fresh.hosts.clone());
    if let Some(fresh) = &fresh.review {
        let review = tree.review.get_or_insert_default();
        let mut vaults = fresh.vaults.clone();
        vaults.fill_from(&review.vaults);
        (review.run, review.vaults) = (review.run.updated(&fresh.run), vaults);
        review.hosts.extend(fresh.hosts.clone());
    }
    tree.digest_binaries()?;
    tree.leave_out_idle_hosts();
    Ok(tree)
}
