//! Makes the [steps](super::steps) of each host's run.
//!
//! All that a task, block or play says is in its step, unless we know that it cannot matter to a host.

pub mod alternatives;
pub mod conditions;
mod keywords;
pub mod play;
pub mod recorder;
pub mod sends;
pub mod skipped;
pub mod task;
