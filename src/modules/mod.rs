//! What tasks do.

mod file;

pub use file::{Call, FileModule, Outcome, Sources, failure_result, file_module};
