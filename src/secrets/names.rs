//! Secrets in what a host keeps as plain text, such as paths and accounts, which are taken apart and put together again.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::search::is_no_accident;
use crate::value::Value;
use crate::value::secret::{Mark, Secrecy};

#[derive(Clone, Default, PartialEq)]
pub struct SecretNames(Arc<BTreeMap<Box<str>, Secrecy>>);

impl SecretNames {
    pub fn add(&mut self, name: &str, secrecy: Secrecy) {
        let known = self.0.get(name).copied();
        let joined = known.map_or(secrecy, |known| known.join(secrecy));
        if !name.is_empty() && known != Some(joined) {
            Arc::make_mut(&mut self.0).insert(name.into(), joined);
        }
    }

    /// Wherever one of them is in `text`.
    pub fn find(&self, text: &str) -> Option<Mark> {
        self.0.iter().fold(None, |all, (name, secrecy)| {
            let places = text.match_indices(&**name).map(|(at, _)| at..at + name.len());
            let places = places.filter(|place| is_no_accident(text.as_bytes(), place));
            Mark::union(text.as_bytes(), all, Mark::new(text.as_bytes(), places, *secrecy))
        })
    }

    pub fn iter(&self) -> impl Iterator<Item = &str> {
        self.0.keys().map(|name| &**name)
    }

    pub fn mark(&self, value: &Value) -> Value {
        if self.0.is_empty() { value.clone() } else { value.with_marks(|text| self.find(text)) }
    }
}
