//! Turns the bytes of an input file into text.

use std::path::Path;

use encoding_rs::UTF_8;

use crate::diagnostic::source::SourceFile;
use crate::diagnostic::{Code, Diagnostic};
use crate::value::{Error, Result};

/// A data file: UTF-8, or UTF-16 after a byte order mark. No data file holds a NUL.
pub fn text(path: &Path, bytes: &[u8]) -> Result<String> {
    let (text, encoding, has_bad_bytes) = UTF_8.decode(bytes);
    match text.find(if has_bad_bytes { char::REPLACEMENT_CHARACTER } else { '\0' }) {
        Some(at) => Err(bad_bytes(path, encoding.name(), &text.as_bytes()[..at])),
        None => Ok(text.into_owned()),
    }
}

/// A template, whose byte order mark reaches the rendered file as it does in Ansible.
pub fn exact_utf8<'a>(path: &Path, bytes: &'a [u8]) -> Result<&'a str> {
    str::from_utf8(bytes).map_err(|error| bad_bytes(path, "UTF-8", &bytes[..error.valid_up_to()]))
}

/// The span has the line's number but not its text, which may be a secret.
fn bad_bytes(path: &Path, encoding: &str, before: &[u8]) -> Error {
    let line_breaks = memchr::memchr_iter(b'\n', before).count();
    let span = SourceFile::new(path, "\n".repeat(line_breaks + 1)).span(line_breaks, line_breaks);
    let message =
        format!("{} is not {encoding}: line {} is in another encoding", path.display(), line_breaks + 1);
    Diagnostic::error(Code::Encoding, message).at(&span).help("save it as UTF-8").into()
}
