//! JSON as Python reads and writes it: big integers, `NaN`, and its own spacing and escapes.

mod emit;
mod parse;

pub use emit::{EmitOptions, emit};
pub use parse::{from_str, parse};

/// The key of the one-entry object that stands for `!unsafe` text.
pub const UNSAFE_KEY: &str = "__ansible_unsafe";
/// The same, for a `!vault` value.
pub const VAULT_KEY: &str = "__ansible_vault";
