//! Bringing a directory in line with a snapshot: what may be replaced, what is kept, and what changed.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use rustix::fs::FileType;

use super::deploy_files::{PLANS_DIR, ROLE_DIR};
use super::dir::Dir;
use super::layout::{Changes, Layout, Stage};
use super::manifest::{MANIFEST, Manifest, is_golden};
use super::names::{DEPLOY, LOST_AND_FOUND, is_host_directory};
use super::own_files::OwnFiles;
use super::read::read_manifest;
use super::refusal::refusal;
use super::review::ReviewFiles;
use super::snapshot::Snapshot;
use super::swap::{WORKSHOP, Workshop, carry_over};
use crate::value::{Error, Result};

/// Up to this many kept hosts are linked into a new tree; beyond it, the changed ones are swapped one by one.
const FEW_HOSTS: usize = 100;

pub const GIT_FILES: [&str; 2] = [".gitignore", ".gitattributes"];

#[derive(Clone, Debug, Default)]
pub struct WriteOptions {
    /// Keep the hosts that the snapshot lacks.
    pub limited: bool,
    /// The run's inventories, playbook and so on. A directory that holds one is refused.
    pub inputs: Vec<PathBuf>,
}

/// The directory as it was found.
#[derive(Default)]
struct Old {
    dir: Option<Dir>,
    entries: BTreeMap<OsString, FileType>,

    manifest: Option<Vec<u8>>,
}

/// Makes `dir` hold `snapshot`, or leaves it as it was.
pub fn write(snapshot: &Snapshot, dir: &Path, options: &WriteOptions) -> Result<Changes> {
    let (out, workshop, old) = open(dir, &options.inputs)?;
    let kept = old.dir.as_ref().filter(|_| options.limited);
    let (review, own_files) = rayon::join(
        || snapshot.review.as_ref().map(|it| ReviewFiles::new(it, kept, snapshot.redacted)).transpose(),
        || OwnFiles::new(snapshot, kept.zip(old.manifest.as_deref()), dir),
    );
    let (review, own_files) = (review?, own_files?);
    let mut layouts: Vec<_> =
        snapshot.hosts.par_iter().map(|(name, host)| Layout::of_host(name, host)).collect();
    let stale = old.host_directories().filter(|name| !options.limited && !snapshot.hosts.contains_key(*name));
    layouts.extend(stale.map(Layout::empty));
    let compare = |layout: &mut Layout| layout.compare(old.dir.as_ref().zip(old.kind_of(layout.name)));
    let changes = layouts.par_iter_mut().map(compare).try_reduce(Changes::default, |a, b| Ok(a + b))?;
    let changes = Changes { hosts: layouts.iter().filter(|layout| !layout.is_empty()).count(), ..changes };
    let mut own_layouts = own_files.layouts();
    own_layouts.extend(review.as_ref().map(ReviewFiles::layout));
    // A golden tree's rules would have git take in this output's secrets.
    own_layouts.extend(
        GIT_FILES.map(Layout::empty).into_iter().filter(|_| old.manifest.as_deref().is_some_and(is_golden)),
    );
    own_layouts.par_iter_mut().try_for_each(|layout| compare(layout).map(drop))?;
    layouts.splice(..0, own_layouts);
    replace(&layouts, &out, &workshop, &old, dir).map(|()| changes)
}

/// Makes `dir` hold these and nothing else of ours, or leaves it as it was.
pub fn replace_all(layouts: Vec<Layout>, dir: &Path, inputs: &[PathBuf]) -> Result<()> {
    let (out, workshop, old) = open(dir, inputs)?;
    let mut layouts = layouts;
    let named: foldhash::HashSet<_> = layouts.iter().map(|layout| layout.name).collect();
    let others = old.host_directories().chain([DEPLOY, PLANS_DIR, ROLE_DIR]);
    layouts.extend(others.filter(|name| !named.contains(name)).map(Layout::empty));
    layouts
        .par_iter_mut()
        .try_for_each(|layout| layout.compare(old.dir.as_ref().zip(old.kind_of(layout.name))).map(drop))?;
    replace(&layouts, &out, &workshop, &old, dir)
}

fn open(dir: &Path, inputs: &[PathBuf]) -> Result<(PathBuf, Workshop, Old)> {
    let out = locate(dir, inputs)?;
    let workshop = Workshop::open(&out)?;
    let old = Old::read(&workshop, dir)?;
    if is_working_directory(&out) {
        old.refuse_strays(dir)?;
    }
    Ok((out, workshop, old))
}

fn is_working_directory(out: &Path) -> bool {
    std::env::current_dir().is_ok_and(|current| current.starts_with(out))
}

/// `dir` is `out` as the user named it. The layouts have been compared with `old`.
fn replace(layouts: &[Layout], out: &Path, workshop: &Workshop, old: &Old, dir: &Path) -> Result<()> {
    if layouts.iter().all(|layout| layout.is_current) {
        return Ok(());
    }

    let named: foldhash::HashSet<_> = layouts.iter().map(|layout| layout.name).collect();
    let is_kept = |name: &&OsString| !name.to_str().is_some_and(|name| named.contains(name));
    let kept: Vec<_> = old.entries.keys().filter(is_kept).collect();
    // A repository may be in use while we run, and a shell would be left in a deleted directory.
    let must_stay =
        workshop.is_inside() || is_working_directory(out) || kept.iter().any(|name| *name == ".git");
    let in_place = old.dir.is_some() && (must_stay || kept.len() > FEW_HOSTS.max(layouts.len()));

    let new = workshop.begin()?;
    let stage = Stage::new(&new, old.dir.as_ref())?;
    let needed = layouts.par_iter().filter(|layout| !(in_place && layout.is_current));
    needed.try_for_each(|layout| layout.create(&stage, dir))?;
    if !in_place {
        kept.par_iter().try_for_each(|name| carry_over(&out.join(name), &new.path().join(name)))?;
    }
    if (in_place || !workshop.exchange(old.dir.as_ref())?)
        && let Some(old_dir) = &old.dir
    {
        let gone = layouts.iter().filter(|layout| layout.is_empty() && !layout.is_current);
        workshop.apply(old_dir, gone.map(|layout| layout.name))?;
    }
    Ok(())
}

/// The canonical path of the output, whose parent is made if need be.
fn locate(dir: &Path, inputs: &[PathBuf]) -> Result<PathBuf> {
    let failed = |error| Error::io("create", dir, &error);
    let full = std::path::absolute(dir).map_err(failed)?;
    let out = match (full.canonicalize(), full.parent().zip(full.file_name())) {
        (Ok(out), _) => out,
        (Err(_), Some((parent, name))) if !full.is_symlink() => {
            std::fs::create_dir_all(parent).map_err(failed)?;
            parent.canonicalize().map_err(failed)?.join(name)
        }
        (Err(error), _) => return Err(failed(error)),
    };
    if out.exists() && !out.is_dir() {
        return Err(refusal(format!("{} is not a directory", dir.display())));
    }
    if let Some(input) =
        inputs.iter().find(|input| input.canonicalize().is_ok_and(|real| real.starts_with(&out)))
    {
        let message =
            format!("refusing to replace {}: it holds the input {}", dir.display(), input.display());
        return Err(refusal(message).help("give the output a directory of its own, such as `-o out`"));
    }
    Ok(out)
}

impl Old {
    fn read(workshop: &Workshop, shown: &Path) -> Result<Self> {
        let Some(dir) = workshop.output()? else { return Ok(Self::default()) };
        let entries: BTreeMap<_, _> = dir.list()?.into_iter().collect();
        let manifest = read_manifest(&dir, shown)?;
        if manifest.is_none() && entries.keys().any(|name| name != WORKSHOP && name != LOST_AND_FOUND) {
            let shown = shown.display();
            return Err(refusal(format!(
                "refusing to replace {shown}: it is not empty and has no noderender {MANIFEST}"
            ))
            .help("choose a new or empty directory, or remove this one yourself"));
        }
        Ok(Self { dir: Some(dir), entries, manifest })
    }

    fn kind_of(&self, name: &str) -> Option<FileType> {
        self.entries.get(std::ffi::OsStr::new(name)).copied()
    }

    fn host_directories(&self) -> impl Iterator<Item = &str> {
        let directories = self.entries.iter().filter(|(name, kind)| is_host_directory(name, **kind));
        directories.filter_map(|(name, _)| name.to_str())
    }

    /// Where the user works, a directory that we did not write is theirs and not a stale host.
    fn refuse_strays(&self, shown: &Path) -> Result<()> {
        let Some(json) = self.manifest.as_ref().filter(|json| !is_golden(json)) else { return Ok(()) };
        let hosts = Manifest::parse(json, shown)?.hosts;
        match self.host_directories().find(|name| !hosts.contains_key(*name)) {
            Some(stray) => {
                let shown = shown.display();
                Err(refusal(format!("refusing to replace {shown}: you work in it, and {stray}/ is not ours"))
                    .help("give the output a directory of its own, such as `-o out`"))
            }
            None => Ok(()),
        }
    }
}
