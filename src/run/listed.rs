//! The text of the task list's entries, written once however many hosts and tasks have them.

use std::sync::Arc;

use foldhash::HashMap;
use parking_lot::RwLock;

use crate::data::yaml::readable;
use crate::value::{Map, Result, draft};

#[derive(Default)]
pub struct Listed {
    /// By `repr`, which costs less than writing YAML.
    entries: RwLock<HashMap<String, Arc<str>>>,
}

impl Listed {
    pub fn entry(&self, entry: Map) -> Result<Arc<str>> {
        let entry = draft::filled(&entry.into()).shown()?;
        let key = entry.repr()?;
        if let Some(text) = self.entries.read().get(&key) {
            return Ok(text.clone());
        }
        let text = readable::list_item(&entry)?;
        Ok(self.entries.write().entry(key).or_insert(text.into()).clone())
    }
}
