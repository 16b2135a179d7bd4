//! Notes what a deploy has to repeat of a run, or else the first task that it could not repeat exactly.
//!
//! It is an allow-list. `work` judges each item of a task as a worker finishes it, `handlers` judges the handlers that
//! a change would set off, and `tasks` adds what they find to the `log`, in the order of the run.

pub mod handlers;
pub mod ignored;
pub mod log;
mod reach;
pub mod tasks;
pub mod work;
