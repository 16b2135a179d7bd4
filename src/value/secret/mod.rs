//! Secrecy as a mark that travels with a value.
//!
//! A string is a [`Text`], which holds its mark. Any other secret, such as a number or a date, is wrapped in
//! an object whose base it is. Booleans and null are never secret, and neither is the choice of a branch.
//!
//! Code that makes new text has two ways to keep marks: [`MarkedText`] joins pieces, and [`derive`]
//! works out the marks of what any function made.

mod decoy;
mod derive;
mod digest;
mod leaves;
mod mark;
mod text;

pub use decoy::{Decoys, Public};
pub use derive::{Given, derive, derive_once, note_secret, observed, taken};
pub use digest::{Digest, has_uncompared, without_digests};
pub use mark::{Mark, MarkBuilder, REDACTED};
pub use text::{MarkedText, Text};

pub use crate::diagnostic::secrecy::Secrecy;

/// A smaller number is a setting, such as how many passwords to remember.
pub const SMALLEST_PIN: i64 = 1000;
