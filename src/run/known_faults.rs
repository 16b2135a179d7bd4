//! `known-faults`: faults that were accepted, and cost their files instead of failing the run.

use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};

use crate::diagnostic::Diagnostic;
pub use crate::diagnostic::known_fault::KnownFault;
use crate::diagnostic::known_fault::Subject;
use crate::hostfs::tree::TaskOrigin;
use crate::input::files;
use crate::value::{Cause, Error, Input};

/// The characters of `at`.
const LONGEST_QUOTE: usize = 40;

/// The known faults of one run, and which of them it has met.
pub struct Waivers(Vec<(KnownFault, AtomicBool)>);

impl Waivers {
    pub fn new(faults: &[KnownFault]) -> Self {
        Self(faults.iter().map(|fault| (fault.clone(), AtomicBool::new(false))).collect())
    }

    /// What the fault becomes, if it is a known one. Without a `task`, it is one that the run cannot get past.
    pub fn waive(&self, fault: &Error, task: Option<&TaskOrigin>) -> Option<Input> {
        if self.0.is_empty() {
            return None;
        }
        let fault = identify(fault, task)?;
        let (known, met) = self.0.iter().find(|(it, _)| it.covers(&fault))?;
        met.store(true, Ordering::Relaxed);
        Some(Input::Volatile { what: format!("a fix for a known fault ({known})").into() })
    }

    pub fn any_met(&self) -> bool {
        self.0.iter().any(|(_, is_met)| is_met.load(Ordering::Relaxed))
    }

    pub fn met(&self) -> Vec<KnownFault> {
        self.0.iter().filter(|(_, met)| met.load(Ordering::Relaxed)).map(|(fault, _)| fault.clone()).collect()
    }
}

/// Adds the entry that would waive `fault`.
pub fn with_entry(fault: Error, task: Option<&TaskOrigin>) -> Error {
    let Some(entry) = identify(&fault, task).filter(|_| fault.diagnostic().waiver.is_none()) else {
        return fault;
    };
    let help = format!(
        "if this code is not yours to fix, give a reason under `known-faults` in noderender.yml:\n- {}",
        entry.for_project(&files::absolute(Path::new("")), "").entry()
    );
    fault.amend(|it| Diagnostic { waiver: Some(entry.into()), ..it.help(help) })
}

/// The entry that names `fault`, with an absolute path. A failure of the machine has none.
fn identify(fault: &Error, task: Option<&TaskOrigin>) -> Option<KnownFault> {
    let Diagnostic { code, span, .. } = fault.diagnostic();
    let variable = match fault.cause() {
        Cause::Undefined(missing) => {
            let keys = if missing.path.is_empty() { missing.key.as_slice() } else { &missing.path };
            // A host's name would make an entry for each host.
            let keys = keys
                .get(2..)
                .filter(|it| !it.is_empty() && keys[0].as_str() == Some("hostvars"))
                .unwrap_or(keys);
            keys.iter().filter_map(|key| key.expose_text().ok()).collect::<Vec<_>>().join(".")
        }
        Cause::Failed => String::new(),
        // A host that went on after a limit would reach it again and again.
        Cause::Refused if task.is_none() => String::new(),
        Cause::Refused | Cause::Io | Cause::Unknown(_) => return None,
    };
    let code = code.name().into();
    let (place, subject) = match (span, task) {
        (Some(span), _) if !variable.is_empty() => (span, Subject::Undefined { variable }),
        (_, Some(task)) => (&task.span, Subject::InTask { task: task.name.to_string(), code }),
        (Some(span), None) => {
            let text =
                if span.file().is_secret() { "" } else { span.text().lines().next().unwrap_or_default() };
            (span, Subject::InFile { at: text.trim().chars().take(LONGEST_QUOTE).collect(), code })
        }
        (None, None) => return None,
    };
    Some(KnownFault { file: files::absolute(place.file().path()), subject, reason: String::new() })
}
