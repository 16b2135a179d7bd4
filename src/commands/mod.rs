//! Questions about a project, answered as data for `cli` to print.

pub mod check;
pub mod compare;
pub mod coverage;
pub mod credentials;
pub mod explain;
pub mod git_drops;
pub mod golden;
pub mod in_place;
pub mod init;
pub mod line_origins;
pub mod lint;
pub mod record;
pub mod render;
pub mod route;
pub mod unreached;
