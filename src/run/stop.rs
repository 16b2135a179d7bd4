//! Ending a run early.

use crate::diagnostic::source::Span;
use crate::value::{Error, Result};

/// Why the run ends early.
pub enum Stop {
    Error(Error),
    /// The reason is among the diagnostics, or a host's failure.
    Reported,
}

pub type Flow = Result<(), Stop>;

impl Stop {
    pub fn at(self, span: &Span) -> Self {
        match self {
            Self::Error(error) => Self::Error(error.at(span)),
            Self::Reported => self,
        }
    }
}

impl From<Error> for Stop {
    fn from(error: Error) -> Self {
        Self::Error(error)
    }
}
