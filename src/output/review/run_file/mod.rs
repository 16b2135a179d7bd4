//! `tasks.yml`: the hosts' runs, with one YAML document for each play.
//!
//! An item of `steps` is a step, or else a group: keywords and hosts that hold for all of its own `steps`. Groups are only
//! for the reader, and [`read`] gives each step all that it has.

mod read;
mod write;

pub use read::read;
pub use write::{step_text, write};
