//! Results and diagnostics as text, JSON and GitHub annotations. No secret gets past this layer.

pub mod assumed;
pub mod changes;
pub mod diagnostic;
pub mod explain;
pub mod github;
pub mod init;
mod lint;
pub mod route;
pub mod style;
pub mod summary;
pub mod value;

use crate::secrets::Secrets;

/// A command's result.
pub trait Report {
    fn write(&self, page: &mut style::Page, secrets: &Secrets);

    /// An object, whose keys go into the command's JSON document.
    fn json(&self, secrets: &Secrets) -> serde_json::Value;

    fn annotations(&self, _secrets: &Secrets) -> Vec<github::Annotation> {
        Vec::new()
    }
}
