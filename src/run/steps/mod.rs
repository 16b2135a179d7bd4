//! What each host goes through, as typed steps in their order. `check` and `diff` compare it as they compare files.

mod keyword;
mod listing;
mod step;

pub use keyword::{Key, Keyword};
pub use listing::{Entry, Listing};
pub use step::{BEGIN, CONNECTION, END, PLAY, RunStep, StepKind, WRITE};
