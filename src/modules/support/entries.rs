//! Making a directory or a link, as `file` and `copy` both do.

use std::sync::Arc;

use super::attributes::RequestedAttributes;
use super::call::failure;
use super::disk::Disk;
use crate::hostfs::tree::journal::Action;
use crate::hostfs::tree::{Entry, Kind, Shape};
use crate::value::{Result, Text};

pub fn directory(disk: &mut Disk, path: &Arc<str>, requested: &RequestedAttributes) -> Result<()> {
    let before = disk.shape(path)?;
    disk.make_directories(path, requested)?;
    if before == Shape::Unknown {
        let found = disk.tree.find(path)?;
        let entry = disk.replacement_entry(path, Kind::Directory, &found);
        disk.tree.put(path, entry);
        disk.record_change(path, None);
    }
    disk.entry(path)?;
    disk.record_change(path, Some(false));
    disk.set_attributes(path, requested)
}

/// `force` is for the deploy, which sees what the host has.
pub fn put_link(disk: &mut Disk, path: &Arc<str>, target: &Text, force: bool) -> Result<()> {
    if target.expose().contains('\0') || target.len() > crate::limits::PATH_BYTES {
        return Err(failure(format!("the link {path} cannot have such a target")));
    }
    disk.require_parent(path)?;
    let changed = match disk.shape(path)? {
        Shape::Directory if !disk.tree.children(path)?.is_empty() => {
            return Err(failure(format!("the directory {path} is not empty, refusing to convert it")));
        }
        Shape::Link(old) => Some(old != *target),
        Shape::Unknown => None,
        _ => Some(true),
    };
    disk.tree.remove(path, disk.call.task);
    disk.tree.put(path, Entry { target: Some(target.clone()), ..Entry::new(Kind::Link, disk.call.task) });
    disk.record_change(path, changed);
    disk.journal(path, Action::Link { target: target.clone().expose_shared(), force }, None);
    Ok(())
}
