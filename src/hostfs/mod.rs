//! A host's file system as tasks leave it: its tree, the contents of its files, and edits to them.

pub mod edit;
pub mod store;
pub mod system;
pub mod tree;
