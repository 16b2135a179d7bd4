//! Changes a directory other than an output, whole or not at all.

use std::fs::DirBuilder;
use std::os::unix::fs::DirBuilderExt;
use std::path::Path;

use super::swap::{WORKSHOP, Workshop, carry_over};
use crate::value::{Error, Result};

/// `change` works on a copy, whose files it may replace but not write to. A new directory is private.
pub fn replace_directory(dir: &Path, change: impl FnOnce(&Path) -> Result<()>) -> Result<()> {
    let made = DirBuilder::new().recursive(true).mode(0o700).create(dir).and_then(|()| dir.canonicalize());
    let dir = made.map_err(|error| Error::io("create", dir, &error))?;
    let workshop = Workshop::open(&dir)?;
    let (old, copy) = (workshop.output()?, workshop.begin()?);
    let names = old.as_ref().map(|old| old.list()).transpose()?.unwrap_or_default();
    for (name, _) in names.iter().filter(|(name, _)| name != WORKSHOP) {
        carry_over(&dir.join(name), &copy.path().join(name))?;
    }
    change(copy.path())?;
    if !workshop.is_inside() && workshop.exchange(old.as_ref())? {
        return Ok(());
    }
    old.map_or(Ok(()), |old| workshop.apply(&old, std::iter::empty()))
}
