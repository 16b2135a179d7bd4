//! YAML 1.1 as Ansible reads and writes it.

mod anchors;
mod compose;
mod emit;
mod events;
mod options;
pub mod outline;
pub mod readable;
pub mod scalar;

use std::sync::Arc;

pub use emit::{Origins, emit, emit_with_origins};
pub use options::EmitOptions;

use crate::data::node::Node;
use crate::diagnostic::Diagnostic;
use crate::diagnostic::source::SourceFile;
use crate::value::{Error, Result, Value};
use compose::{Composer, Trust};

#[derive(Debug)]
pub struct Document {
    pub root: Arc<Node>,
    /// A warning for each key that a later one replaced.
    pub duplicate_keys: Vec<Diagnostic>,
}

/// A file's one document. An empty file is null.
pub fn parse_document(file: &Arc<SourceFile>, has_shallow_unsafe: bool) -> Result<Document> {
    let mut composer = Composer::new(file, Trust::Templates)?;
    composer.has_shallow_unsafe = has_shallow_unsafe;
    composer.only_document()
}

/// As the `from_yaml` filter.
pub fn from_str(text: &str) -> Result<Value> {
    let file = SourceFile::new("", text);
    let document = Composer::new(&file, Trust::Data).and_then(Composer::only_document);
    document.map(|it| it.root.unexpanded()).map_err(without_file)
}

/// As the `from_yaml_all` filter.
pub fn from_str_all(text: &str) -> Result<Vec<Value>> {
    let file = SourceFile::new("", text);
    let mut composer = Composer::new(&file, Trust::Data).map_err(without_file)?;
    let mut documents = Vec::new();
    while let Some(root) = composer.next_document().map_err(without_file)? {
        documents.push(root.unexpanded());
    }
    Ok(documents)
}

/// Text from a template has no file to show, so the position moves into the message.
pub fn without_file(error: Error) -> Error {
    error.amend(|mut diagnostic| {
        if let Some(span) = diagnostic.span.take() {
            diagnostic.message += &format!(" (line {}, column {} of the text)", span.line(), span.column());
        }
        diagnostic.related.clear();
        diagnostic
    })
}

#[cfg(test)]
mod tests;
