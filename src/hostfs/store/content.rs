//! A handle on the bytes of one file.

use std::fs::File;
use std::os::unix::fs::FileExt;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock};

use sha2::{Digest, Sha256};

use crate::secrets::signs;
use crate::value::secret::{Mark, Secrecy};
use crate::value::{Error, Result};

/// Cloning it copies nothing, and what is derived from the bytes is computed once for all clones.
#[derive(Clone)]
pub struct Content(
    pub(super) Arc<Blob>,
    /// It belongs to the handle, since equal bytes may be a secret on one host and not on another.
    Option<Mark>,
);

pub(super) struct Blob {
    place: Place,
    len: usize,
    sha256: OnceLock<[u8; 32]>,
    url_passwords: OnceLock<Option<Mark>>,
}

pub(super) enum Place {
    Memory(Arc<[u8]>),
    /// In memory, and counted in a store's total until it is dropped.
    Counted(Arc<[u8]>, Arc<AtomicUsize>),
    /// At an offset of a store's temporary file.
    Spilled(Arc<File>, u64),
}

impl Content {
    /// Content that no store shares.
    pub fn new(bytes: impl Into<Arc<[u8]>>) -> Self {
        let bytes = bytes.into();
        Self::at(bytes.len(), Place::Memory(bytes))
    }

    pub(super) fn at(len: usize, place: Place) -> Self {
        Self::of(Arc::new(Blob { place, len, sha256: OnceLock::new(), url_passwords: OnceLock::new() }))
    }

    pub(super) fn of(blob: Arc<Blob>) -> Self {
        Self(blob, None)
    }

    /// The parts that were made from secrets.
    pub fn mark(&self) -> Option<&Mark> {
        self.1.as_ref()
    }

    pub fn with_mark(self, mark: Option<Mark>) -> Self {
        Self(self.0, mark)
    }

    /// The same bytes, all of them secret if there is a `secrecy`.
    pub fn concealed(self, secrecy: Option<Secrecy>) -> Result<Self> {
        let Some(secrecy) = secrecy else { return Ok(self) };
        let bytes = self.bytes()?;
        let mark = Mark::union(&bytes, self.mark().cloned(), Mark::whole(&bytes, secrecy));
        Ok(self.with_mark(mark))
    }

    pub fn len(&self) -> usize {
        self.0.len
    }

    pub fn bytes(&self) -> Result<Arc<[u8]>> {
        match &self.0.place {
            Place::Memory(bytes) | Place::Counted(bytes, _) => Ok(bytes.clone()),
            Place::Spilled(file, offset) => {
                let mut bytes = vec![0; self.len()];
                let read = file.read_exact_at(&mut bytes, *offset);
                read.map_err(|error| Error::io("read", "a temporary file".as_ref(), &error))?;
                Ok(bytes.into())
            }
        }
    }

    /// For reading, so bytes that are not UTF-8 are replaced.
    pub fn text(&self) -> Result<String> {
        Ok(String::from_utf8_lossy(&self.bytes()?).into_owned())
    }

    /// Equal for clones of one handle, whatever their marks, and for no other handle while this one lives.
    pub fn identity(&self) -> usize {
        Arc::as_ptr(&self.0).addr()
    }

    pub fn same_bytes(&self, other: &Self) -> Result<bool> {
        Ok(self.identity() == other.identity()
            || (self.len() == other.len() && self.bytes()? == other.bytes()?))
    }

    pub fn sha256(&self) -> Result<[u8; 32]> {
        self.derived(&self.0.sha256, |bytes| Sha256::digest(bytes).into()).copied()
    }

    /// A template may put a URL together from parts, none of which is known to be a password.
    pub fn url_passwords(&self) -> Result<Option<&Mark>> {
        self.derived(&self.0.url_passwords, signs::url_passwords).map(Option::as_ref)
    }

    fn derived<'a, T>(&self, cell: &'a OnceLock<T>, derive: impl FnOnce(&[u8]) -> T) -> Result<&'a T> {
        if let Some(known) = cell.get() {
            return Ok(known);
        }
        let bytes = self.bytes()?;
        Ok(cell.get_or_init(|| derive(&bytes)))
    }
}

impl Drop for Blob {
    fn drop(&mut self) {
        if let Place::Counted(_, total) = &self.place {
            total.fetch_sub(self.len, Ordering::Relaxed);
        }
    }
}

impl std::fmt::Debug for Content {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Content({} bytes)", self.len())
    }
}
