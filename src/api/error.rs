//! A failure as the text that the program would print.

use std::fmt;

use crate::diagnostic::Diagnostic;
use crate::project::Failure;
use crate::report::{self, style::Page};
use crate::secrets::Secrets;

/// Why a render, a write or a check failed.
///
/// `Display` and `Debug` both give the program's own message, with files, lines and diffs and without
/// secrets, so `unwrap` and `?` in a test print something readable.
pub struct Error(String);

impl Error {
    pub(super) fn new(text: String) -> Self {
        Self(text.trim_end().to_owned())
    }

    pub(super) fn of(mut failure: Failure, secrets: &Secrets) -> Self {
        failure.put_errors_last();
        let secrets = failure.loader.as_ref().map_or(secrets, |loader| loader.secrets());
        Self::new(failure.diagnostics.iter().map(|each| describe(each, secrets)).collect())
    }
}

pub(super) fn describe(diagnostic: &Diagnostic, secrets: &Secrets) -> String {
    let mut page = Page::new(false);
    report::diagnostic::write(&mut page, diagnostic, secrets);
    page.into_text()
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "\n{self}")
    }
}

impl std::error::Error for Error {}
