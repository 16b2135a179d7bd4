//! Questions about a project, answered as data for `cli` to print.

pub mod route;
