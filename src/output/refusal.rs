//! The error for an output directory that we will not touch or cannot read.

use crate::diagnostic::{Code, Diagnostic};
use crate::value::{Cause, Error};

pub fn refusal(message: String) -> Error {
    Error::with_cause(Cause::Refused, Diagnostic::error(Code::UnsafeOutput, message))
}
