//! The text of a preset's `/etc/os-release`.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

#[derive(Clone, Deserialize, Serialize)]
#[serde(untagged, expecting = "`os-release` must be the file's text, or a mapping of its keys to text")]
pub enum OsRelease {
    Text(String),
    Keys(BTreeMap<String, String>),
}

impl Default for OsRelease {
    fn default() -> Self {
        Self::Keys(BTreeMap::new())
    }
}

impl OsRelease {
    pub fn changed_by(self, own: Self) -> Self {
        let Self::Keys(keys) = &own else { return own };
        let inherited = self.text();
        let is_kept = |line: &&str| line.split_once('=').is_none_or(|(key, _)| !keys.contains_key(key));
        Self::Text(inherited.split_inclusive('\n').filter(is_kept).collect::<String>() + &own.text())
    }

    /// Of keys, only a plain word goes without quotes.
    pub fn text(&self) -> String {
        let line = |(key, value): (&String, &String)| match value.bytes().all(|it| it.is_ascii_lowercase()) {
            true => format!("{key}={value}\n"),
            false => format!("{key}=\"{value}\"\n"),
        };
        match self {
            Self::Text(text) => text.clone(),
            Self::Keys(keys) => keys.iter().map(line).collect(),
        }
    }
}
