//! What tasks do.

mod file;

pub use file::{Call, FileModule, Outcome, file_module};
