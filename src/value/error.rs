//! The one error type. It is cheap to clone, because undefined and unknown travel inside values.

use std::path::Path;
use std::sync::Arc;

use super::draft::Draft;
use super::{Input, InputSet, Value};
use crate::diagnostic::source::Span;
use crate::diagnostic::{Code, Diagnostic, Severity};

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Clone, Debug)]
pub struct Error(Arc<Fault>);

#[derive(Clone, Debug)]
struct Fault {
    cause: Cause,
    diagnostic: Diagnostic,
    /// Further faults of the same template or task.
    others: Vec<Error>,
    /// What is known of the value that this stands in for.
    draft: Option<Arc<Draft>>,
}

#[derive(Clone, Debug)]
pub enum Cause {
    /// Ansible fails here too, so `rescue` and `ignore_errors` apply.
    Failed,
    /// Ansible would go on, but we cannot match it, or a limit was reached. Nothing excuses it.
    Refused,
    /// The machine is at fault, not the input: exit status 2.
    Io,
    /// The author's mistake. `default` and `is defined` see it.
    Undefined(Missing),
    /// Only a live host could tell. It passes through `default` and `is defined`.
    Unknown(InputSet),
}

/// What an undefined value was looked for in, for the help text.
#[derive(Clone, Debug, Default)]
pub struct Missing {
    /// The variable, then the keys up to and including the absent one. Empty if it has no such path.
    pub path: Vec<Value>,
    /// The absent key or attribute, unless it is the variable itself that is absent.
    pub key: Option<Value>,
    /// The keys that the dict does have.
    pub container: Option<Value>,
    /// What the key was looked for in.
    pub within: Option<Value>,
    /// Whose variables were read, when that is another host's through `hostvars`.
    pub owner: Option<Arc<str>>,
}

impl Error {
    pub fn with_cause(cause: Cause, diagnostic: Diagnostic) -> Self {
        Self(Arc::new(Fault { cause, diagnostic, others: Vec::new(), draft: None }))
    }

    /// An evaluation that fails in Ansible too.
    pub fn new(message: impl Into<String>) -> Self {
        Diagnostic::error(Code::Evaluation, message).into()
    }

    /// Something Ansible can do and we cannot do exactly. `what` names it.
    pub fn unsupported(what: impl std::fmt::Display) -> Self {
        Self::with_cause(
            Cause::Refused,
            Diagnostic::error(Code::Unsupported, format!("{what} is not supported")),
        )
    }

    pub fn limit(what: &str, limit: impl std::fmt::Display) -> Self {
        Self::with_cause(
            Cause::Refused,
            Diagnostic::error(Code::Limit, format!("{what} exceeds the limit of {limit}")),
        )
    }

    /// `action` is a verb, such as "write".
    pub fn io(action: &str, path: &Path, error: &std::io::Error) -> Self {
        Self::with_cause(
            Cause::Io,
            Diagnostic::error(Code::Io, format!("cannot {action} {}: {error}", path.display())),
        )
    }

    pub fn undefined(message: impl Into<String>, missing: Missing) -> Self {
        Self::with_cause(Cause::Undefined(missing), Diagnostic::error(Code::UndefinedVariable, message))
    }

    pub fn unknown(inputs: impl Into<InputSet>) -> Self {
        Self::with_cause(
            Cause::Unknown(inputs.into()),
            Diagnostic::error(Code::UnknownValue, "a value is not known offline"),
        )
    }

    pub fn cause(&self) -> &Cause {
        &self.0.cause
    }

    /// Equal for clones of one error, and for no other while this one lives.
    pub fn identity(&self) -> usize {
        Arc::as_ptr(&self.0).addr()
    }

    pub fn draft(&self) -> Option<&Arc<Draft>> {
        self.0.draft.as_ref()
    }

    pub fn with_draft(self, draft: Option<Arc<Draft>>) -> Self {
        Self(Arc::new(Fault { draft, ..Arc::unwrap_or_clone(self.0) }))
    }

    pub fn diagnostic(&self) -> &Diagnostic {
        &self.0.diagnostic
    }

    pub fn into_diagnostic(self) -> Diagnostic {
        Arc::unwrap_or_clone(self.0).diagnostic
    }

    pub fn is_undefined(&self) -> bool {
        matches!(self.cause(), Cause::Undefined(_))
    }

    pub fn is_limit(&self) -> bool {
        self.diagnostic().code == Code::Limit
    }

    /// Whether every fault in it is something that we cannot do.
    pub fn is_unsupported(&self) -> bool {
        self.each().all(|fault| fault.diagnostic().code == Code::Unsupported)
    }

    /// For `--allow-unknown`: what we cannot do as an input that is missing, and the warning that lists it.
    pub fn as_missing_input(&self) -> (Input, Diagnostic) {
        let warning = Diagnostic { severity: Severity::Warning, ..self.diagnostic().clone() };
        let input = Input::Volatile {
            what: format!("support for {}", warning.message.trim_end_matches(" is not supported")).into(),
        };
        (input, warning.note("`--allow-unknown` takes whatever depends on it as unknown"))
    }

    pub fn is_unknown(&self) -> bool {
        matches!(self.cause(), Cause::Unknown(_))
    }

    /// Places the error, unless something nearer to its cause already has.
    pub fn at(self, span: &Span) -> Self {
        if self.diagnostic().span.is_some() { self } else { self.amend(|it| it.at(span)) }
    }

    pub fn help(self, help: impl Into<String>) -> Self {
        self.amend(|it| it.help(help))
    }

    pub fn amend(self, change: impl FnOnce(Diagnostic) -> Diagnostic) -> Self {
        let fault = Arc::unwrap_or_clone(self.0);
        Self(Arc::new(Fault { diagnostic: change(fault.diagnostic), ..fault }))
    }

    /// This fault and the others that were found with it. Report them all.
    pub fn each(&self) -> impl Iterator<Item = &Error> {
        std::iter::once(self).chain(&self.0.others)
    }

    /// Notes a variable that the fault came through.
    pub fn through(self, name: &str, definition: &Span) -> Self {
        const LONGEST_CHAIN: usize = 12;
        let mut fault = Arc::unwrap_or_clone(self.0);
        if fault.diagnostic.related.len() < LONGEST_CHAIN {
            fault.diagnostic.related.push((definition.clone(), format!("reached through `{name}`")));
        }
        fault.others = fault.others.into_iter().map(|other| other.through(name, definition)).collect();
        Self(Arc::new(fault))
    }

    /// One error for several. A refusal leads, and any real fault outranks what is merely unknown.
    pub fn join(errors: impl IntoIterator<Item = Error>) -> Option<Self> {
        const MOST_FAULTS: usize = 50;
        let mut errors = errors.into_iter().peekable();
        errors.peek()?;
        let (mut faults, mut unknown) = (Vec::<Error>::new(), None);
        let mut inputs = InputSet::default();
        for error in errors {
            for each in error.each() {
                if let Cause::Unknown(needed) = each.cause() {
                    inputs = inputs.union(needed);
                    unknown.get_or_insert_with(|| each.diagnostic().clone());
                } else if !faults.iter().any(|seen| seen.diagnostic() == each.diagnostic()) {
                    let alone = Self::with_cause(each.cause().clone(), each.diagnostic().clone());
                    let at = if each.is_final() { 0 } else { faults.len() };
                    faults.insert(at, alone);
                    faults.truncate(MOST_FAULTS);
                }
            }
        }
        let mut faults = faults.into_iter();
        match faults.next() {
            Some(first) => {
                Some(Self(Arc::new(Fault { others: faults.collect(), ..Arc::unwrap_or_clone(first.0) })))
            }
            None => Some(Self::with_cause(Cause::Unknown(inputs), unknown?)),
        }
    }

    /// Whether nothing may catch it or put it off.
    pub fn is_final(&self) -> bool {
        matches!(self.cause(), Cause::Refused | Cause::Io)
    }
}

impl From<Diagnostic> for Error {
    fn from(diagnostic: Diagnostic) -> Self {
        Self::with_cause(Cause::Failed, diagnostic)
    }
}

impl std::fmt::Display for Error {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Diagnostic { span, message, .. } = self.diagnostic();
        match span {
            Some(span) => write!(f, "{span}: {message}"),
            None => f.write_str(message),
        }
    }
}

impl std::error::Error for Error {}
