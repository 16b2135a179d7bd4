//! A handle on the bytes of one file.

use std::fs::File;
use std::os::unix::fs::FileExt;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock};

use sha2::{Digest, Sha256};

use crate::secrets::Secrets;
use crate::value::{Error, Result};

/// Cloning it copies nothing, and what is derived from the bytes is computed once for all clones.
#[derive(Clone)]
pub struct Content(pub(super) Arc<Blob>);

pub(super) struct Blob {
    place: Place,
    len: usize,
    sha256: OnceLock<[u8; 32]>,
    secret_lines: OnceLock<Box<[u32]>>,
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

    /// Content with a secret in a form that no search would find. All its lines count as secret.
    pub fn secret(bytes: impl Into<Arc<[u8]>>) -> Self {
        let bytes = bytes.into();
        let lines = bytes.split(|&byte| byte == b'\n').zip(1..).map(|(_, number)| number).collect();
        let content = Self::new(bytes);
        content.0.secret_lines.get_or_init(|| lines);
        content
    }

    pub(super) fn at(len: usize, place: Place) -> Self {
        Self(Arc::new(Blob { place, len, sha256: OnceLock::new(), secret_lines: OnceLock::new() }))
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

    /// Equal for clones of one handle, and for no other handle while this one lives.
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

    /// The lines that hold a secret, counted from 1. Ask only once the run has met all its secrets.
    pub fn secret_lines(&self, secrets: &Secrets) -> Result<&[u32]> {
        let find = |bytes: &[u8]| {
            if !secrets.found_in(bytes) {
                return Box::default();
            }
            let lines = bytes.split(|&byte| byte == b'\n').zip(1..);
            lines.filter(|(line, _)| secrets.found_in(line)).map(|(_, number)| number).collect()
        };
        self.derived(&self.0.secret_lines, find).map(|lines| &**lines)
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
