//! The text of the task list's entries, written once however many hosts and tasks have them.

use std::sync::Arc;

use foldhash::HashMap;
use parking_lot::RwLock;

use crate::data::yaml::readable;
use crate::value::{Map, Result, Value, draft};

#[derive(Default)]
pub struct Listed {
    /// By `repr`, which costs less than writing YAML.
    entries: RwLock<HashMap<String, Arc<str>>>,
    conditions: RwLock<HashMap<Arc<str>, Arc<str>>>,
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

    /// The entry that holds nothing but a condition.
    pub fn condition(&self, condition: &Arc<str>) -> Result<Arc<str>> {
        if let Some(text) = self.conditions.read().get(condition) {
            return Ok(text.clone());
        }
        let text = self.entry(Map::from_iter([("condition".into(), Value::from(condition.clone()))]))?;
        self.conditions.write().insert(condition.clone(), text.clone());
        Ok(text)
    }
}
