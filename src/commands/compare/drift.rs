//! What a deploy would change in files that were collected from a host. Unmanaged files are passed over.

use std::sync::Arc;

use super::Subject;
use super::pair::{Attribute, Difference, Secrecy, Side, Status};
use crate::hostfs::store::Content;
use crate::hostfs::tree::{Condition, Kind};
use crate::output::{HostFiles, Item, Presence};
use crate::value::Result;

pub fn differences(
    host: &Arc<str>,
    collected: &HostFiles,
    rendered: &HostFiles,
    ignore_modes: bool,
) -> Result<Vec<Difference>> {
    let mut found = Vec::new();
    for (path, wanted) in &rendered.paths {
        if wanted.presence == Presence::Missing || matches!(wanted.kind, Kind::Directory | Kind::Undecided) {
            continue;
        }
        found.extend(difference(host, path, collected.paths.get(path), wanted, ignore_modes)?);
        if wanted.kind == Kind::Removal {
            let dir: Arc<str> = format!("{path}/").into();
            let inside = collected.paths.range(dir.clone()..).take_while(|(path, _)| path.starts_with(&*dir));
            for (path, held) in inside.filter(|(path, _)| !rendered.paths.contains_key(*path)) {
                found.extend(difference(host, path, Some(held), wanted, ignore_modes)?);
            }
        }
    }
    Ok(found)
}

fn difference(
    host: &Arc<str>,
    path: &Arc<str>,
    held: Option<&Item>,
    wanted: &Item,
    ignore_modes: bool,
) -> Result<Option<Difference>> {
    let before = held.and_then(|item| item.content.clone());
    let bytes_before = before.as_ref().map(Content::bytes).transpose()?;
    let bytes_after = match wanted.kind {
        Kind::Link | Kind::Removal => None,
        _ => wanted.deployed_over(bytes_before.as_deref())?,
    };
    let status = match (held.is_some(), bytes_after.is_some() || wanted.kind == Kind::Link) {
        (false, false) => return Ok(None),
        (false, true) => Status::Added,
        (true, false) if wanted.kind == Kind::Removal => Status::Removed,
        (true, _) => Status::Changed,
    };
    let mut attributes = Vec::new();
    let target =
        |item: Option<&Item>| item.and_then(|it| it.target.as_deref()).unwrap_or_default().to_owned();
    if target(held) != target(Some(wanted)) {
        attributes.push(Attribute { name: "target", old: target(held), new: target(Some(wanted)) });
    }
    if let (Some(old), Some(new)) = (held.and_then(|item| item.disk_mode), wanted.stated_mode())
        && old != new
        && before.is_some()
        && wanted.when != Condition::Missing
        && !ignore_modes
    {
        attributes.push(Attribute { name: "mode", old: old.to_string(), new: new.to_string() });
    }
    if status == Status::Changed && attributes.is_empty() && bytes_before.as_deref() == bytes_after.as_deref()
    {
        return Ok(None);
    }
    let secrecy = Secrecy::Unknown(Some(Side::listed(wanted).into()));
    Ok(Some(Difference {
        subject: Subject::File,
        host: host.clone(),
        path: path.clone(),
        status,
        attributes,
        old: Side { content: before, secrecy: secrecy.clone() },
        new: Side { content: bytes_after.map(Content::new), secrecy },
        restart: wanted.restart.clone(),
        origin: None,
        template: None,
    }))
}

/// For collected files that were given as the new tree.
pub fn reverse(difference: &mut Difference) {
    std::mem::swap(&mut difference.old, &mut difference.new);
    difference.attributes.iter_mut().for_each(|it| std::mem::swap(&mut it.old, &mut it.new));
    difference.status = match difference.status {
        Status::Added => Status::Removed,
        Status::Changed | Status::Moved => difference.status,
        Status::Removed => Status::Added,
    };
}
