//! The errors that cost only their own files: known faults and, under `--allow-unknown`, what we cannot do.

use super::convert::is_unsupported;
use super::known_faults::{Waivers, with_entry};
use super::request::Request;
use super::uncertainty::Uncertainty;
use crate::diagnostic::Diagnostic;
use crate::hostfs::tree::TaskOrigin;
use crate::value::{Error, Result};

pub struct Tolerance {
    pub allow_unknown: bool,
    suggests_waivers: bool,
    pub waivers: Waivers,
    /// The roles that are not read even if they are installed.
    pub absent_roles: Vec<String>,
}

/// An error, split into the faults that became unknown values and the others.
#[derive(Default)]
pub struct Split {
    pub uncertainty: Uncertainty,
    pub warnings: Vec<Diagnostic>,
    pub rest: Option<Error>,
}

impl Tolerance {
    /// For a run in which every fault counts.
    pub fn none() -> Self {
        Self {
            allow_unknown: false,
            suggests_waivers: false,
            absent_roles: Vec::new(),
            waivers: Waivers::new(&[]),
        }
    }

    pub fn new(request: &Request) -> Self {
        let suggests_waivers = request.allow_unknown && !request.has_made_up_hosts;
        Self {
            allow_unknown: request.allow_unknown,
            suggests_waivers,
            absent_roles: request.absent_roles.clone(),
            waivers: Waivers::new(&request.known_faults),
        }
    }

    pub fn split(&self, error: &Error, task: &TaskOrigin) -> Split {
        let (mut split, mut rest) = (Split::default(), Vec::new());
        for fault in error.each().map(|it| alone(it).at(&task.span)) {
            if let Some(input) = self.waivers.waive(&fault, Some(task)) {
                split.uncertainty.add(&Uncertainty::about(vec![input]));
            } else if let Ok((uncertainty, warning)) = self.accept_unsupported(&fault) {
                split.uncertainty.add(&uncertainty);
                split.warnings.push(warning);
            } else {
                rest.push(fault);
            }
        }
        split.rest = if split.uncertainty.exists() { Error::join(rest) } else { Some(error.clone()) };
        split
    }

    /// For an error that costs a whole role, file or play. If it is not known, it comes back with its entry.
    pub fn accept_known(&self, error: Error) -> Result<Uncertainty> {
        let inputs: Option<Vec<_>> = error.each().map(|fault| self.waivers.waive(fault, None)).collect();
        inputs.map(Uncertainty::about).ok_or_else(|| self.with_entries(error, None))
    }

    /// What we cannot do as an unknown, with the warning that lists it. Any other error comes back.
    pub fn accept_unsupported(&self, error: &Error) -> Result<(Uncertainty, Diagnostic)> {
        if !(self.allow_unknown && is_unsupported(error)) {
            return Err(error.clone());
        }
        let (input, warning) = error.as_missing_input();
        Ok((Uncertainty::about(vec![input]), warning))
    }

    /// Tells how to waive each fault. Only under `--allow-unknown` would that let the run pass.
    pub fn with_help(&self, error: Error, task: &TaskOrigin) -> Error {
        self.with_entries(error, Some(task))
    }

    fn with_entries(&self, error: Error, task: Option<&TaskOrigin>) -> Error {
        if !self.suggests_waivers {
            return error;
        }
        Error::join(error.each().map(|fault| with_entry(alone(fault), task))).unwrap_or(error)
    }
}

fn alone(fault: &Error) -> Error {
    Error::with_cause(fault.cause().clone(), fault.diagnostic().clone())
}
