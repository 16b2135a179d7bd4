//! Takes this machine's directories out of a snapshot, so that a golden tree passes in any clone.

use std::collections::BTreeMap;
use std::sync::Arc;

use rayon::prelude::*;

use super::item::{Digest, HostFiles, Item, KeptEdit};
use super::review::Checkout;
use super::snapshot::Snapshot;
use crate::hostfs::tree::{Attributes, Kind};
use crate::value::Result;

impl Snapshot {
    /// What `literal` holds just as it was rendered stays so. There the directory is a host's own,
    /// which happens to have the name of this checkout, or the tree is from before this was done.
    pub fn make_portable(&mut self, checkout: &Checkout, literal: Option<&Snapshot>) -> Result<()> {
        let of_host = |(name, host): (&Arc<str>, &mut HostFiles)| {
            let checkout = if &**name == "localhost" { &checkout.on_localhost() } else { checkout };
            host.portable = host_files(host, checkout, literal.and_then(|tree| tree.hosts.get(name)))?;
            let plan = host.plan.as_ref().and_then(|plan| plan.json.as_ref());
            host.portable |= plan.map_or(Ok(false), |json| json.bytes().map(|json| checkout.is_in(&json)))?;
            host.plan.take_if(|_| host.portable);
            Ok(())
        };
        self.hosts.par_iter_mut().try_for_each(of_host)
    }
}

/// Whether anything was replaced.
fn host_files(host: &mut HostFiles, checkout: &Checkout, literal: Option<&HostFiles>) -> Result<bool> {
    let mut replaced = BTreeMap::new();
    for (path, item) in &host.paths {
        let stored = literal.and_then(|host| host.paths.get(path));
        let new_path = if stored.is_some() { path.clone() } else { checkout.hide_in_path(path).into() };
        let new_item = match portable(item, checkout)? {
            Some(_) if stored.map_or(Ok(false), |stored| is_same(stored, item))? => None,
            changed => changed,
        };
        if new_item.is_some() || new_path != *path {
            replaced.insert(path.clone(), (new_path, new_item.unwrap_or_else(|| item.clone())));
        }
    }
    // The directories that were made on the way to the checkout differ from clone to clone too.
    let moved = replaced.iter().find(|(path, (new_path, _))| *path != new_path).map(|(path, _)| path.clone());
    let leads_there = |dir: &str| {
        moved.as_deref().and_then(|it| it.strip_prefix(dir)).is_some_and(|it| it.starts_with('/'))
    };
    host.paths.retain(|path, item| {
        !(replaced.contains_key(path) || (item.kind == Kind::Directory && leads_there(path)))
    });
    let is_changed = !replaced.is_empty();
    host.paths.extend(replaced.into_values());
    Ok(is_changed)
}

fn is_same(stored: &Item, fresh: &Item) -> Result<bool> {
    let same_text = match (&stored.content, &fresh.content) {
        (Some(stored), Some(fresh)) => stored.same_bytes(fresh)?,
        (stored, fresh) => stored.is_none() && fresh.is_none(),
    };
    Ok(same_text && stored.same_record(fresh))
}

/// `None` if it names no directory of the checkout.
fn portable(item: &Item, checkout: &Checkout) -> Result<Option<Item>> {
    let mut contents = item.content.iter().chain(item.edits.iter().filter_map(|edit| edit.json.as_ref()));
    let in_contents = contents
        .try_fold(false, |found, it| Ok::<_, crate::value::Error>(found || checkout.is_in(&it.bytes()?)))?;
    if !in_contents
        && !item.target.iter().chain(item.options.values()).any(|it| checkout.is_in(it.as_bytes()))
    {
        return Ok(None);
    }
    let text = |text: &Arc<str>| Arc::<str>::from(checkout.hide(text));
    let edit = |edit: &KeptEdit| match &edit.json {
        Some(json) => KeptEdit::new(checkout.hide_in_file(json)?),
        None => Ok(edit.clone()),
    };
    let content = item.content.as_ref().map(|it| checkout.hide_in_file(it)).transpose()?;
    let new = Item {
        digest: content.as_ref().map(|it| it.sha256().map(Digest)).transpose()?,
        content,
        target: item.target.as_ref().map(text),
        options: item.options.iter().map(|(name, value)| (name.clone(), text(value))).collect::<Attributes>(),
        edits: item.edits.iter().map(edit).collect::<Result<_>>()?,
        shown_lines: item.shown_lines.iter().map(|(number, line)| (*number, text(line))).collect(),
        ..item.clone()
    };
    Ok((!is_same(&new, item)?).then_some(new))
}
