//! Parses a JSON or YAML file once, however many renders of one command read it.

use std::path::PathBuf;
use std::sync::Arc;

use foldhash::HashMap;
use parking_lot::RwLock;

use crate::data::json;
use crate::data::yaml::{self, Document};
use crate::diagnostic::source::SourceFile;
use crate::value::Result;

#[derive(Debug, Default)]
pub struct Documents(RwLock<HashMap<(PathBuf, bool), Arc<Document>>>);

impl Documents {
    /// JSON comes first, because YAML 1.1 reads some of it differently.
    pub fn parse(&self, file: &Arc<SourceFile>, has_shallow_unsafe: bool) -> Result<Arc<Document>> {
        let key = (file.path().to_owned(), has_shallow_unsafe);
        let is_same = |known: &&Arc<Document>| {
            let earlier = known.root.span.file();
            earlier.text() == file.text() && !earlier.is_secret() && !file.is_secret()
        };
        if let Some(known) = self.0.read().get(&key).filter(is_same) {
            return Ok(known.clone());
        }
        let document = Arc::new(match json::parse(file) {
            Ok(root) => Document { root, duplicate_keys: Vec::new() },
            Err(_) => yaml::parse_document(file, has_shallow_unsafe)?,
        });
        self.0.write().insert(key, document.clone());
        Ok(document)
    }
}
