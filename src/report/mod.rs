//! Results and diagnostics as text, JSON, Markdown and GitHub annotations. No secret gets past this layer.

pub mod assumed;
pub mod changes;
mod changes_comment;
pub mod coverage;
pub mod diagnostic;
pub mod explain;
pub mod explain_file;
pub mod github;
pub mod init;
mod likely_source;
mod lint;
pub mod markdown;
pub mod members;
pub mod missing;
pub mod record;
pub mod route;
pub mod style;
pub mod summary;
mod unreached;
pub mod unseen;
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

    /// Unless a report has a layout of its own, the comment quotes its text.
    fn comment(&self, comment: &mut markdown::Comment, secrets: &Secrets) {
        let mut page = style::Page::new(false);
        self.write(&mut page, secrets);
        comment.fold(markdown::Fold {
            title: "result".into(),
            language: "text",
            body: page.into_text(),
            is_urgent: true,
        });
    }
}
