//! Questions about a project, answered as data for `cli` to print.

pub mod compare;
pub mod credentials;
pub mod explain;
pub mod golden;
pub mod init;
pub mod lint;
pub mod publish;
pub mod route;
