//! Reading an output directory, or files collected from hosts, as it is on disk.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use rayon::prelude::*;
use rustix::fs::FileType;

use super::dir::{Dir, Visit};
use super::item::{HostFiles, Item, Mode, Presence};
use super::manifest::{self, EDITS_DIR, EDITS_FILE, MANIFEST, Manifest};
use super::names::is_host_directory;
use super::review::Review;
use super::snapshot::Snapshot;
use crate::hostfs::store::{Content, Store};
use crate::hostfs::tree::Kind;
use crate::limits::TEXT_BYTES;
use crate::value::{Error, Result};

impl Snapshot {
    /// Reads a directory that is no golden tree. `json` is its manifest, if it has one.
    pub(super) fn read_whole(dir: &Dir, json: Option<Vec<u8>>, path: &Path) -> Result<Self> {
        let manifest = json.as_ref().map(|json| Manifest::parse(json, path)).transpose()?;
        let edits = read_edits(dir)?;
        let edits =
            edits.as_deref().map(|json| manifest::parse_edits(json, path)).transpose()?.unwrap_or_default();
        let edits: foldhash::HashMap<_, _> =
            edits.iter().map(|(id, json)| (&**id, Content::new(&**json))).collect();

        let mut found: BTreeMap<Arc<str>, (Option<&[u8]>, Option<_>)> = BTreeMap::new();
        for (name, json) in manifest.iter().flat_map(|manifest| &manifest.hosts) {
            found.entry(name.as_ref().into()).or_default().0 = Some(json);
        }
        for (name, _) in dir.list()?.into_iter().filter(|(name, kind)| is_host_directory(name, *kind)) {
            found.entry(name.to_string_lossy().into()).or_default().1 = Some(name.clone());
        }
        let store = Store::default();
        let hosts = found.into_par_iter().map(|(name, (json, on_disk))| {
            let mut host = json.map(|json| manifest::parse_host(json, path)).transpose()?.unwrap_or_default();
            for item in host.paths.values_mut() {
                item.predates_plans = host.project.is_empty();
                if matches!(item.kind, Kind::File | Kind::Edit | Kind::Link) {
                    item.presence = Presence::Missing;
                }
                item.edits.iter_mut().for_each(|edit| edit.json = edits.get(&*edit.id).cloned());
            }
            if let Some(name) = on_disk {
                dir.child(name)?.walk(&mut |visit| add_from_disk(&mut host, &visit, &store))?;
            }
            Ok((name, host))
        });
        let (hosts, review) = rayon::join(
            || hosts.collect::<Result<Vec<_>>>(),
            || if manifest.is_some() { Review::read(dir) } else { Ok(None) },
        );
        Ok(Self {
            hosts: hosts?.into_iter().collect(),
            has_manifest: manifest.is_some(),
            review: review?,
            redacted: manifest.is_some_and(|manifest| manifest.redacted),
            ..Self::default()
        })
    }
}

/// The manifest's bytes, if the directory has one of ours. `shown` is the directory in messages.
pub fn read_manifest(dir: &Dir, shown: &Path) -> Result<Option<Vec<u8>>> {
    let Some((json, _)) = dir.read(MANIFEST, usize::MAX)? else { return Ok(None) };
    Ok(manifest::is_ours(&json, shown)?.then_some(json))
}

pub fn read_edits(dir: &Dir) -> Result<Option<Vec<u8>>> {
    if dir.kind_of(EDITS_DIR)? != Some(FileType::Directory) {
        return Ok(None);
    }
    Ok(dir.child(EDITS_DIR)?.read(EDITS_FILE, usize::MAX)?.map(|(json, _)| json))
}

pub fn add_from_disk(host: &mut HostFiles, visit: &Visit, store: &Store) -> Result<()> {
    let (kind, content, disk_mode, target) = match visit.kind {
        FileType::Symlink => (Kind::Link, None, None, Some(visit.dir.read_link(visit.name)?.into())),
        FileType::RegularFile => {
            let Some((bytes, mode)) = visit.dir.read(visit.name, TEXT_BYTES)? else {
                let what = format!("the size of {}", visit.dir.path().join(visit.name).display());
                return Err(Error::limit(&what, format_args!("{} MiB", TEXT_BYTES >> 20)));
            };
            (Kind::File, Some(store.bytes(bytes)?), Some(Mode(mode)), None)
        }
        _ => return Ok(()),
    };
    let is_listed = |item: &&mut Item| {
        item.presence == Presence::Missing && (item.kind == Kind::Link) == (kind == Kind::Link)
    };
    match host.paths.get_mut(visit.path).filter(is_listed) {
        Some(item) => {
            (item.presence, item.content, item.disk_mode, item.target) =
                (Presence::Listed, content, disk_mode, target);
        }
        None => {
            let presence = Presence::Unlisted;
            let item =
                Item { kind, content, mode: disk_mode, disk_mode, target, presence, ..Item::default() };
            host.paths.insert(visit.path.into(), item);
        }
    }
    Ok(())
}
