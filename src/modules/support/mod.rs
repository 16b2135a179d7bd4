//! What the modules share.

pub mod args;
pub mod assumed;
pub mod attributes;
pub mod call;
pub mod copy_tree;
mod dest;
pub mod disk;
pub mod draft;
pub mod editing;
pub mod entries;
pub mod file_module;
pub mod inspect;
pub mod install;
pub mod mode;
pub mod module;
pub mod parameters;
pub mod results;
pub mod secrecy;
pub mod shell;
pub mod sources;
pub mod writes;
