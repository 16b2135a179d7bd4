//! Turns keywords and arguments into the types that the runner needs.

use std::sync::Arc;

use crate::data::node::{Entry, Kind, Node, Vars};
use crate::diagnostic::source::Span;
use crate::diagnostic::{Diagnostic, Severity};
use crate::input::ansible_version::Behaviour;
use crate::value::{Cause, Error, Result, Value};
use crate::vars::{Layer, Level, Scope};

/// Ansible's strict reading of a boolean option.
pub fn boolean(value: &Value) -> Result<bool> {
    match value.defined()? {
        Value::None | Value::Omit => Ok(false),
        other => match other.as_ansible_boolean() {
            Some(flag) => Ok(flag),
            None => Err(Error::new(format!("{} is not a valid boolean", value.repr()?))),
        },
    }
}

/// A boolean keyword, which is false when absent.
pub fn flag(scope: &Scope, node: Option<&Arc<Node>>) -> Result<bool> {
    node.map_or(Ok(false), |node| boolean(&scope.expand(node)?).map_err(|error| error.at(&node.span)))
}

pub fn integer(value: &Value) -> Result<i64> {
    let parsed = || value.as_str()?.trim().parse().ok();
    let whole = || value.as_float().filter(|number| number.fract() == 0.0).map(|number| number as i64);
    value.as_int().or_else(parsed).or_else(whole).ok_or_else(|| value.mismatch("an integer"))
}

/// The items of a list, or the value alone; nothing for null and `omit`.
pub fn listed(value: &Value) -> Vec<Value> {
    match value {
        Value::None | Value::Omit => Vec::new(),
        _ => value.as_sequence().map_or_else(|| vec![value.clone()], Arc::unwrap_or_clone),
    }
}

pub fn texts(value: &Value) -> Result<Vec<Arc<str>>> {
    listed(value).iter().map(Value::expose_text).collect()
}

/// Variables that the runner itself computes.
pub fn computed<'a>(values: impl IntoIterator<Item = (&'a str, Value)>, span: &Span) -> Vars {
    values.into_iter().map(|(name, value)| (name.into(), Node::computed(value, span))).collect()
}

pub fn magic<'a>(values: impl IntoIterator<Item = (&'a str, Value)>, span: &Span) -> Arc<Layer> {
    Layer::new(Level::Magic, computed(values, span))
}

/// Adds the help that only the scope of the failure can give.
pub fn with_scope_help(scope: &Scope, error: Error) -> Error {
    let faults = error.each().zip(scope.describe(&error));
    Error::join(faults.map(|(fault, described)| Error::with_cause(fault.cause().clone(), described)))
        .unwrap_or(error)
}

pub fn diagnostics(error: &Error) -> impl Iterator<Item = Diagnostic> {
    error.each().map(|fault| fault.diagnostic().clone())
}

/// How Ansible words an undefined variable or key, which playbooks look for in a result's `msg`.
pub fn ansibles_words(scope: &Scope, error: &Error) -> Option<String> {
    let Cause::Undefined(missing) = error.cause() else { return None };
    Some(match (&missing.key, &missing.path[..]) {
        (None, [name]) => format!("{name:?} is undefined"),
        (Some(key), _) if missing.container.is_some() => match scope.has(Behaviour::NewUndefinedWording) {
            true => format!("object of type 'dict' has no attribute {key:?}"),
            false => format!("'dict object' has no attribute {key:?}"),
        },
        _ => return None,
    })
}

pub fn has_undefined(error: &Error) -> bool {
    !error.is_final() && error.each().any(Error::is_undefined)
}

pub fn is_unsupported(error: &Error) -> bool {
    error.is_unsupported()
}

pub fn mapping_of(vars: &Vars, span: &Span) -> Arc<Node> {
    let entry = |(name, value): (&Arc<str>, &Arc<Node>)| Entry {
        key: name.clone().into(),
        key_span: value.span.clone(),
        value: value.clone(),
    };
    Node::new(Kind::Map(vars.iter().map(entry).collect()), span.clone())
}

/// An error that the playbook has dealt with.
pub fn as_warning(error: &Error, why: &str) -> Diagnostic {
    Diagnostic { severity: Severity::Warning, ..error.diagnostic().clone() }.note(why)
}
