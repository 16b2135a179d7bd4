//! `known-faults`: faults in code that the user does not own, which cost their files instead of failing the run.

use std::path::{Component, Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};

use serde::{Deserialize, Serialize};

use crate::diagnostic::{Code, Diagnostic};
use crate::hostfs::tree::TaskOrigin;
use crate::input::files;
use crate::value::{Cause, Error, Input};

/// One entry of `known-faults`: a fault that does not fail the render. The files that it touches are undecided.
#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(try_from = "Written")]
pub struct KnownFault {
    file: PathBuf,
    #[serde(flatten)]
    subject: Subject,
    reason: String,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(untagged)]
enum Subject {
    Undefined { variable: String },
    InTask { task: String, code: String },
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a mapping with `file`, `variable` or `task`, and `reason`")]
struct Written {
    file: PathBuf,
    variable: Option<String>,
    task: Option<String>,
    code: Option<String>,
    reason: String,
}

impl TryFrom<Written> for KnownFault {
    type Error = &'static str;

    fn try_from(Written { file, variable, task, code, reason }: Written) -> Result<Self, Self::Error> {
        match (variable, task, code) {
            _ if reason.trim().is_empty() => Err("a known fault needs a `reason`"),
            _ if file.file_name().is_none() => Err("a known fault needs a `file`"),
            (Some(variable), None, None) => Ok(Self::undefined(file, variable, reason)),
            (None, Some(task), Some(code)) => Ok(Self::in_task(file, task, code, reason)),
            _ => Err("a known fault names either a `variable`, or a `task` and the error's `code`"),
        }
    }
}

impl KnownFault {
    /// `variable` is undefined where `file` reads it. `file` is the end of a path, such as `templates/a.j2`.
    pub fn undefined(
        file: impl Into<PathBuf>,
        variable: impl Into<String>,
        reason: impl Into<String>,
    ) -> Self {
        Self {
            file: file.into(),
            subject: Subject::Undefined { variable: variable.into() },
            reason: reason.into(),
        }
    }

    /// The task of this name in `file` fails with an error of this `code`, such as `task-failed`.
    pub fn in_task(
        file: impl Into<PathBuf>,
        task: impl Into<String>,
        code: impl Into<String>,
        reason: impl Into<String>,
    ) -> Self {
        let subject = Subject::InTask { task: task.into(), code: code.into() };
        Self { file: file.into(), subject, reason: reason.into() }
    }
}

impl std::fmt::Display for KnownFault {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} in {}", self.subject, self.file.display())
    }
}

impl std::fmt::Display for Subject {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Undefined { variable } => write!(f, "undefined `{variable}`"),
            Self::InTask { task, code } => write!(f, "`{code}` of the task `{task}`"),
        }
    }
}

/// The known faults of one run, and which of them it has met.
pub struct Waivers(Vec<(KnownFault, AtomicBool)>);

impl Waivers {
    pub fn new(faults: &[KnownFault]) -> Self {
        Self(faults.iter().map(|fault| (fault.clone(), AtomicBool::new(false))).collect())
    }

    /// What the fault becomes, if it is a known one.
    pub fn waive(&self, fault: &Error, task: &TaskOrigin) -> Option<Input> {
        if self.0.is_empty() {
            return None;
        }
        let (file, subject) = identify(fault, task)?;
        let file = files::absolute(file);
        let (known, met) =
            self.0.iter().find(|(it, _)| it.subject == subject && file.ends_with(named_part(&it.file)))?;
        met.store(true, Ordering::Relaxed);
        Some(Input::Volatile { what: format!("a fix for a known fault ({known})").into() })
    }

    pub fn met(&self) -> Vec<KnownFault> {
        self.0.iter().filter(|(_, met)| met.load(Ordering::Relaxed)).map(|(fault, _)| fault.clone()).collect()
    }

    /// A warning for each entry that is no longer needed.
    pub fn unused(&self) -> impl Iterator<Item = Diagnostic> {
        self.0.iter().filter(|(_, met)| !met.load(Ordering::Relaxed)).map(|(fault, _)| {
            Diagnostic::warning(Code::UnusedKnownFault, format!("a known fault did not occur: {fault}"))
                .note(format!("its reason was: {}", fault.reason.trim()))
                .help("remove it from `known-faults`")
        })
    }
}

/// Help that gives the entry which would waive `fault`.
pub fn suggested_entry(fault: &Error, task: &TaskOrigin) -> Option<String> {
    let (file, subject) = identify(fault, task)?;
    let quoted = |text: &str| serde_json::Value::from(text).to_string();
    let here = std::env::current_dir().unwrap_or_default();
    let file = quoted(&named_part(file.strip_prefix(here).unwrap_or(file)).to_string_lossy());
    let subject = match subject {
        Subject::Undefined { variable } => format!("variable: {}", quoted(&variable)),
        Subject::InTask { task, code } => format!("task: {}, code: {code}", quoted(&task)),
    };
    Some(format!(
        "if this code is not yours to fix, give a reason under `known-faults` in noderender.yml:\n- {{file: {file}, {subject}, reason: }}"
    ))
}

/// The file and the subject by which an entry names `fault`. A limit or a failure of the machine has none.
fn identify<'a>(fault: &'a Error, task: &'a TaskOrigin) -> Option<(&'a Path, Subject)> {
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
        Cause::Refused | Cause::Io | Cause::Unknown(_) => return None,
    };
    Some(match span {
        Some(span) if !variable.is_empty() => (span.file().path(), Subject::Undefined { variable }),
        _ => (
            task.span.file().path(),
            Subject::InTask { task: task.name.to_string(), code: code.name().into() },
        ),
    })
}

/// Without a leading `/`, `./` or `../`.
fn named_part(path: &Path) -> PathBuf {
    path.components().skip_while(|it| !matches!(it, Component::Normal(_))).collect()
}
