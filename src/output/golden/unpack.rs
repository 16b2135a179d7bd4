//! Reads a golden tree, and gives each host its own view of the copies that it shares.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use foldhash::HashMap;
use serde_json::value::RawValue;

use super::manifest::{Manifest, Whereabouts};
use super::names;
use crate::hostfs::store::{Content, Store};
use crate::hostfs::tree::Kind;
use crate::limits::TEXT_BYTES;
use crate::output::dir::{Dir, Visit};
use crate::output::item::{HostFiles, Item, Presence};
use crate::output::manifest::{MANIFEST, damaged, is_golden, parse_edits, parse_host};
use crate::output::names::is_host_directory;
use crate::output::read::{add_from_disk, read_edits, read_manifest};
use crate::output::refusal::refusal;
use crate::output::review::{DRAFTS_DIR, REVIEW_DIR, Review};
use crate::output::snapshot::Snapshot;
use crate::output::swap::INCOMPLETE;
use crate::value::{Error, Result};

impl Snapshot {
    /// Reads `path`: a golden tree, an output, or files without a manifest.
    pub fn read(path: &Path) -> Result<Self> {
        let dir = Dir::open(&path.join(".")).map_err(|error| Error::io("read", path, &error))?;
        if dir.kind_of(INCOMPLETE)?.is_some() {
            return Err(refusal(format!("a render into {} did not finish", path.display()))
                .help("render into it again"));
        }
        match read_manifest(&dir, path)? {
            Some(json) if is_golden(&json) => read(&dir, &json, path),
            json => Self::read_whole(&dir, json, path),
        }
    }
}

/// Whether `path` holds a golden tree of this format.
pub fn is_at(path: &Path) -> bool {
    let json = Dir::open(&path.join(".")).ok().and_then(|dir| read_manifest(&dir, path).ok()?);
    json.is_some_and(|json| is_golden(&json))
}

/// `shown` is the directory as the user named it.
fn read(dir: &Dir, json: &[u8], shown: &Path) -> Result<Snapshot> {
    let manifest: Manifest = serde_json::from_slice(json).map_err(damaged(shown, MANIFEST))?;
    let edits = read_edits(dir)?;
    let edits = edits.as_deref().map(|json| parse_edits(json, shown)).transpose()?.unwrap_or_default();
    let edits: HashMap<_, _> = edits.iter().map(|(id, json)| (&**id, Content::new(&**json))).collect();
    let parse = |record: &RawValue| {
        let both = serde_json::from_str(record.get())
            .and_then(|item| Ok((item, serde_json::from_str(record.get())?)));
        both.map(|(item, Whereabouts { copy }): (Item, _)| (item, copy)).map_err(damaged(shown, MANIFEST))
    };

    let mut hosts = BTreeMap::<Arc<str>, HostFiles>::new();
    for section in &manifest.sections {
        let host = section.host.map(|json| parse_host(json.get().as_bytes(), shown)).transpose()?;
        hosts.extend(
            host.iter().flat_map(|host| section.hosts.iter().map(|name| (name.clone(), host.clone()))),
        );
    }
    let mut review = Review::read(dir)?.unwrap_or_default();
    for host in review.hosts.values_mut() {
        let drafts = std::mem::take(&mut host.drafts).into_iter();
        host.drafts = drafts.map(|(path, draft)| (names::from_disk(&path).into(), draft)).collect();
    }
    for section in &manifest.sections {
        for (path, record) in &section.paths {
            let (mut item, copy) = parse(record)?;
            item.edits.iter_mut().for_each(|edit| edit.json = edits.get(&*edit.id).cloned());
            if matches!(item.kind, Kind::File | Kind::Edit) {
                item.presence = Presence::Missing;
            }
            let content = copy.as_deref().and_then(|copy| read_copy(dir, copy, &[], path));
            for name in &section.hosts {
                let mut own = item.clone();
                if content.is_some() && copy.as_deref() != Some(name) {
                    (own.content, own.presence) = (content.clone(), Presence::Listed);
                }
                hosts.entry(name.clone()).or_default().paths.insert(names::for_host(path, name).into(), own);
            }
        }
        for (path, record) in &section.drafts {
            let (item, copy) = parse(record)?;
            let Some(content) = copy.and_then(|copy| read_copy(dir, &copy, &[REVIEW_DIR, DRAFTS_DIR], path))
            else {
                continue;
            };
            for name in &section.hosts {
                let draft = Item { content: Some(content.clone()), ..item.clone() };
                review
                    .hosts
                    .entry(name.clone())
                    .or_default()
                    .drafts
                    .entry(names::for_host(path, name).into())
                    .or_insert(draft);
            }
        }
    }
    let store = Store::default();
    for (name, _) in dir.list()?.into_iter().filter(|(name, kind)| is_host_directory(name, *kind)) {
        let host = hosts.entry(name.to_string_lossy().into()).or_default();
        dir.child(name)?.walk(&mut |visit| {
            let path = names::from_disk(visit.path);
            add_from_disk(host, &Visit { path: &path, ..visit }, &store)
        })?;
    }
    Ok(Snapshot {
        hosts,
        has_manifest: true,
        redacted: manifest.redacted,
        review: Some(review),
        ..Snapshot::default()
    })
}

/// `None` if it is gone, which a comparison then shows. A manifest can point to nothing but a tree's own files.
fn read_copy(dir: &Dir, copy: &str, inside: &[&str], path: &str) -> Option<Content> {
    let (tree, host) = copy.split_once('/').map_or((None, copy), |(tree, host)| (Some(tree), host));
    let path = names::for_host(path, host);
    let path = names::on_disk(&path);
    let steps: Vec<_> = inside.iter().copied().chain([host]).chain(path.split('/').skip(1)).collect();
    if tree.iter().chain(&steps).any(|name| matches!(*name, "" | "." | "..") || name.contains('/')) {
        return None;
    }
    let top = match tree {
        Some(tree) => dir
            .child("..")
            .and_then(|above| above.child(tree))
            .ok()
            .filter(|it| it.kind_of(MANIFEST).is_ok_and(|it| it.is_some()))?,
        None => dir.child(".").ok()?,
    };
    let (file, dirs) = steps.split_last()?;
    let holder = dirs.iter().try_fold(top, |above, name| above.child(name).ok())?;
    Some(Content::new(holder.read(file, TEXT_BYTES).ok()??.0))
}
