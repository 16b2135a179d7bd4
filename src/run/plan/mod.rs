//! Resolves imports, roles, tags and inheritance into the steps that hosts take.

pub mod frame;
pub mod handlers;
pub mod includes;
pub mod locate;
pub mod planner;
mod rescue;
pub mod role_loader;
pub mod role_use;
pub mod step;
pub mod unseen;
pub mod variables;
