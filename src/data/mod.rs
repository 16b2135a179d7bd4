//! Data as the user wrote it, and the formats that it is written in.

pub mod json;
pub mod keyvalue;
mod marks;
pub mod merge;
pub mod node;
pub mod yaml;
