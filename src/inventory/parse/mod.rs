//! The formats of inventory files.

pub mod ini;
mod literal;
pub mod saved;
pub mod toml;
mod words;
pub mod yaml;
