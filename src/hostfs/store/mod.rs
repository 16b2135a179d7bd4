//! File contents, kept once however many hosts hold them, and moved to disk past a budget.

mod content;
mod marks;
mod memo;

use std::fs::File;
use std::hash::BuildHasher;
use std::os::unix::fs::FileExt;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Weak};

use foldhash::HashMap;
use parking_lot::Mutex;

pub use content::Content;
use content::{Blob, Place};
use memo::Memo;

use crate::hostfs::edit::{Edit, Edited, LONG_TEXT, Text};
use crate::value::{self, Error, Result, check_text};

const MEMORY_BUDGET: usize = 96 << 20;
const LARGE_FILE: usize = 64 << 10;

/// One per run. Short contents bypass it: they are cheaper to repeat than to look up.
#[derive(Default)]
pub struct Store {
    by_hash: Mutex<HashMap<u64, Weak<Blob>>>,
    hasher: foldhash::quality::RandomState,
    in_memory: Arc<AtomicUsize>,
    /// The temporary file and its length.
    spill: Mutex<Option<(Arc<File>, u64)>>,
    texts: Memo<Text, Content>,
    short: Memo<Arc<[u8]>, Content>,
    records: Memo<Edit, Content>,
    /// By the identities of a file and of an edit's record. Holding both keeps those from being reused.
    results: Memo<(usize, usize), (Applied, Option<Content>)>,
}

/// What an edit made of a file.
#[derive(Clone)]
pub struct Applied {
    pub edited: Edited<Content>,
    /// The edit itself, as JSON.
    pub record: Content,
}

impl Store {
    pub fn bytes(&self, bytes: impl Into<Arc<[u8]>>) -> Result<Content> {
        let bytes = bytes.into();
        if bytes.len() < LONG_TEXT {
            return Ok(Content::new(bytes));
        }
        check_text(bytes.len())?;
        let hash = self.hasher.hash_one(&*bytes);
        let known = self.by_hash.lock().get(&hash).and_then(Weak::upgrade).map(Content::of);
        if let Some(known) = known
            && known.bytes()? == bytes
        {
            return Ok(known);
        }
        let content = Content::at(bytes.len(), self.place(bytes)?);
        self.by_hash.lock().insert(hash, Arc::downgrade(&content.0));
        Ok(content)
    }

    /// It keeps the text's secret mark. Text that hosts share is not even read again.
    pub fn text(&self, text: &value::Text) -> Result<Content> {
        let bytes = || self.bytes(text.clone().expose_shared());
        let content = match text.len() {
            ..LONG_TEXT => bytes()?,
            long => self.texts.get_or_compute(text.clone().into(), long, bytes)?,
        };
        Ok(content.with_mark(text.mark().cloned()))
    }

    /// Applies `edit` to `before`, which is `None` for a new file. Long work is done once for all hosts.
    pub fn apply(&self, edit: &Edit, before: Option<&Content>) -> Result<Applied> {
        marks::carry(edit, before, self.apply_to_bytes(edit, before)?)
    }

    fn apply_to_bytes(&self, edit: &Edit, before: Option<&Content>) -> Result<Applied> {
        let record = || self.bytes(edit.to_json()?);
        let record = match edit.text_len() {
            ..LONG_TEXT => record()?,
            long => self.records.get_or_compute(edit.clone(), 2 * long, record)?,
        };
        let apply = || {
            let Edited { text, message, count } =
                edit.apply(before.map(Content::bytes).transpose()?.as_deref())?;
            let text = text.map(|text| self.edited(text)).transpose()?;
            Ok(Applied { edited: Edited { text, message, count }, record: record.clone() })
        };
        let weight = record.len() + before.map_or(0, Content::len);
        if weight < LONG_TEXT {
            return apply();
        }
        let before = before.map(|content| self.canonical(content)).transpose()?;
        let record = self.canonical(&record)?;
        let key = (before.as_ref().map_or(0, Content::identity), record.identity());
        let compute = || Ok((Applied { record, ..apply()? }, before));
        Ok(self.results.get_or_compute(key, 2 * weight, compute)?.0)
    }

    /// Hosts share a large result through `results` alone, since hashing it costs as much as the edit.
    fn edited(&self, text: Vec<u8>) -> Result<Content> {
        if text.len() < LARGE_FILE {
            return self.bytes(text);
        }
        check_text(text.len())?;
        Ok(Content::at(text.len(), self.place(text.into())?))
    }

    /// One handle for equal bytes, also where they are short.
    fn canonical(&self, content: &Content) -> Result<Content> {
        if content.len() >= LONG_TEXT {
            return Ok(content.clone());
        }
        self.short.get_or_compute(content.bytes()?, content.len() + 128, || Ok(content.clone()))
    }

    fn place(&self, bytes: Arc<[u8]>) -> Result<Place> {
        if self.in_memory.load(Ordering::Relaxed) + bytes.len() <= MEMORY_BUDGET {
            self.in_memory.fetch_add(bytes.len(), Ordering::Relaxed);
            return Ok(Place::Counted(bytes, self.in_memory.clone()));
        }
        let failed = |error| Error::io("write", "a temporary file".as_ref(), &error);
        let (file, offset) = {
            let mut spill = self.spill.lock();
            let (file, offset) = match spill.take() {
                Some(open) => open,
                None => (Arc::new(tempfile::tempfile().map_err(failed)?), 0),
            };
            *spill = Some((file.clone(), offset + bytes.len() as u64));
            (file, offset)
        };
        file.write_all_at(&bytes, offset).map_err(failed)?;
        Ok(Place::Spilled(file, offset))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::hostfs::edit::{Change, Line};

    #[test]
    fn equal_contents_are_kept_once_and_freed_with_their_last_handle() {
        let store = Store::default();
        let handles = [b'a', b'a', b'b'].map(|byte| store.bytes([byte; LONG_TEXT]).unwrap());
        assert_eq!(handles[0].identity(), handles[1].identity());
        assert_eq!(store.in_memory.load(Ordering::Relaxed), 2 * LONG_TEXT);
        drop(handles);
        assert_eq!(store.in_memory.load(Ordering::Relaxed), 0);
    }

    #[test]
    fn contents_past_the_budget_come_back_from_disk() {
        let store = Store::default();
        store.in_memory.store(MEMORY_BUDGET, Ordering::Relaxed);
        let handles = [b'a', b'b'].map(|byte| store.bytes([byte; LONG_TEXT]).unwrap());
        assert_eq!(store.in_memory.load(Ordering::Relaxed), MEMORY_BUDGET);
        assert_eq!(*handles[0].bytes().unwrap(), [b'a'; LONG_TEXT]);
        assert_eq!(*handles[1].bytes().unwrap(), [b'b'; LONG_TEXT]);
    }

    #[test]
    fn a_long_edit_of_equal_files_is_made_once() {
        let store = Store::default();
        let line = Line { line: Some("x".repeat(LONG_TEXT).into()), ..Line::default() };
        let edit = Edit { change: Change::Line(line), create: false };
        let after = |text: &[u8]| store.apply(&edit, Some(&Content::new(text))).unwrap().edited.text.unwrap();
        let first = after(b"a\n");
        // With nothing left to find by its hash, only a remembered result gives the same handle.
        store.by_hash.lock().clear();
        assert_eq!(after(b"a\n").identity(), first.identity());
        assert!(after(b"b\n").bytes().unwrap().starts_with(b"b\nxx"));
    }
}
