//! What a real run of Ansible learned of its hosts, and how a render asks for it.
//!
//! The run puts a [`Question`] for each task that needs a host to a [`Witness`]. In a render that is a
//! [`Recording`], read from its directory. While `record` makes one, the witness answers from what Ansible has just
//! reported, and notes each question in the form that a later render will put it, an [`Asked`].

mod asked;
mod facts;
pub mod format;
mod question;
mod replay;

pub use asked::{Asked, comparable};
pub use facts::RecordedFacts;
pub use question::{Answer, Question, Role, Witness};
pub use replay::Recording;
