//! What tasks do.

mod file;

pub use file::{Call, FileModule, Outcome, failure_result, file_module};
