//! An entry of `known-faults`, which names a fault in words that outlast edits around it.

use std::path::{Component, Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::{Code, Diagnostic};

/// One entry of `known-faults`: a fault that does not fail the render. The files that it touches are undecided.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Deserialize, Serialize)]
#[serde(try_from = "Written")]
pub struct KnownFault {
    pub(crate) file: PathBuf,
    #[serde(flatten)]
    pub(crate) subject: Subject,
    pub(crate) reason: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize)]
#[serde(untagged)]
pub(crate) enum Subject {
    Undefined {
        variable: String,
    },
    InTask {
        task: String,
        code: String,
    },
    /// `at` is the start of the text that the error points to.
    InFile {
        at: String,
        code: String,
    },
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a mapping with `file`, `variable` or `task` or `at`, and `reason`")]
struct Written {
    file: PathBuf,
    variable: Option<String>,
    task: Option<String>,
    at: Option<String>,
    code: Option<String>,
    /// A suggested entry has the key and leaves it empty.
    #[serde(deserialize_with = "Option::deserialize")]
    reason: Option<String>,
}

impl TryFrom<Written> for KnownFault {
    type Error = &'static str;

    fn try_from(Written { file, variable, task, at, code, reason }: Written) -> Result<Self, Self::Error> {
        let subject = match (variable, task, at, code) {
            _ if reason.as_ref().is_some_and(|it| it.trim().is_empty()) => {
                return Err("a known fault needs a `reason`");
            }
            _ if file.file_name().is_none() => return Err("a known fault needs a `file`"),
            (Some(variable), None, None, None) => Subject::Undefined { variable },
            (None, Some(task), None, Some(code)) => Subject::InTask { task, code },
            (None, None, Some(at), Some(code)) => Subject::InFile { at, code },
            _ => {
                return Err(
                    "a known fault names either a `variable`, or a `task` or `at` and the error's `code`",
                );
            }
        };
        Ok(Self { file, subject, reason: reason.unwrap_or_default() })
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

    /// `file` cannot be loaded or run, with an error of this `code` that points to the text `at`.
    pub fn in_file(
        file: impl Into<PathBuf>,
        at: impl Into<String>,
        code: impl Into<String>,
        reason: impl Into<String>,
    ) -> Self {
        let subject = Subject::InFile { at: at.into(), code: code.into() };
        Self { file: file.into(), subject, reason: reason.into() }
    }

    /// Whether it stands for `fault`, whose file is absolute.
    pub(crate) fn covers(&self, fault: &Self) -> bool {
        let named: PathBuf =
            self.file.components().skip_while(|it| !matches!(it, Component::Normal(_))).collect();
        self.subject == fault.subject && fault.file.ends_with(named)
    }

    /// Without the part of its path that differs from clone to clone. `project` is absolute.
    pub(crate) fn for_project(&self, project: &Path, reason: &str) -> Self {
        let file =
            project.ancestors().find_map(|above| self.file.strip_prefix(above).ok()).unwrap_or(&self.file);
        Self { file: file.into(), subject: self.subject.clone(), reason: reason.into() }
    }

    /// The warning for an entry that is no longer needed.
    pub(crate) fn unused(&self) -> Diagnostic {
        let mut warning =
            Diagnostic::warning(Code::UnusedKnownFault, format!("a known fault did not occur: {self}"));
        warning
            .notes
            .extend((!self.reason.is_empty()).then(|| format!("its reason was: {}", self.reason.trim())));
        warning.help("remove it from `known-faults`")
    }

    /// As `noderender.yml` has it.
    pub(crate) fn entry(&self) -> String {
        let quoted = |text: &str| serde_json::Value::from(text).to_string();
        let subject = match &self.subject {
            Subject::Undefined { variable } => format!("variable: {}", quoted(variable)),
            Subject::InTask { task, code } => format!("task: {}, code: {code}", quoted(task)),
            Subject::InFile { at, code } => format!("at: {}, code: {code}", quoted(at)),
        };
        format!("{{file: {}, {subject}, reason: {}}}", quoted(&self.file.to_string_lossy()), self.reason)
    }
}

impl std::fmt::Display for KnownFault {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let file = self.file.display();
        match &self.subject {
            Subject::Undefined { variable } => write!(f, "undefined `{variable}` in {file}"),
            Subject::InTask { task, code } => write!(f, "`{code}` of the task `{task}` in {file}"),
            Subject::InFile { at, code } => write!(f, "`{code}` at `{at}` in {file}"),
        }
    }
}
