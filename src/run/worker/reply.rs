//! What a module answers.

use std::sync::Arc;

use super::result::TaskResult;
use crate::diagnostic::{Code, Diagnostic};
use crate::value::Error;

#[derive(Default)]
pub struct ModuleReply {
    pub result: TaskResult,
    /// A failure that `failed_when` may overrule.
    pub failure: Option<Error>,
    /// The files that the task manages.
    pub paths: Vec<Arc<str>>,
    /// The user said what the result is, even if the task may not run.
    pub supplied: bool,
}

impl From<TaskResult> for ModuleReply {
    fn from(result: TaskResult) -> Self {
        Self { result, ..Self::default() }
    }
}

pub fn task_failed(message: impl Into<String>) -> Error {
    Diagnostic::error(Code::TaskFailed, message).into()
}
