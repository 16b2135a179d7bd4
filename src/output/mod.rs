//! The output directory: its manifest, reading it, and replacing it safely.

pub mod collection;
mod deploy;
mod deploy_files;
mod dir;
pub mod golden;
pub mod hiding;
mod item;
mod layout;
mod manifest;
mod names;
mod own_files;
mod portable;
mod read;
mod refusal;
mod replace;
pub mod review;
mod snapshot;
mod swap;
mod write;

pub use deploy::steps::PlannedStep;
pub use item::{HostFiles, Item, Mode, Presence};
pub use layout::Changes;
pub use replace::replace_directory;
pub use snapshot::Snapshot;
pub use write::{WriteOptions, write};
