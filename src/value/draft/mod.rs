//! What is known of an unknown value.
//!
//! A marker may carry a [`Draft`]: the text around its holes, the expression that would give it, or the
//! values between which a host would choose. A draft is for reviewers, and decides nothing. It holds every
//! known value that went into it, but for secrets, so that a change to any of them changes the draft.

mod layout;
mod pieces;
mod print;
mod secrecy;

use std::sync::Arc;

pub use layout::laid_out;
pub use pieces::{Kind, Piece, Pieces};
pub use print::{condition, expression, filled, operand, pieces, text};
pub use secrecy::concealed;

use super::expression::Expression;
use super::{Cause, Condition, Dict, Error, List, Map, Value};

/// Begins the mark that stands where even a draft could not be made.
pub const NOT_DRAFTED: &str = "«not drafted";

/// Beyond this many alternatives, a choice is kept only as text.
pub const MOST_ARMS: usize = 6;

#[derive(Debug)]
pub enum Draft {
    /// Such as `token.stdout | trim`. A compound one needs parentheses as an operand.
    /// One made by `and`, `or` or `not` knows its `truth` as a formula.
    Expression {
        text: Expression,
        is_compound: bool,
        truth: Option<Condition>,
    },
    Text(Pieces),
    /// A list or dict with unknown parts, or a value that every arm of a choice gives.
    Data(Value),
    /// With no `otherwise`, the value is undefined unless the condition holds.
    Choice {
        condition: Condition,
        then: Value,
        otherwise: Option<Value>,
    },
}

impl Draft {
    pub fn of(value: &Value) -> Option<&Self> {
        match value {
            Value::Marker(error) => error.draft().map(|draft| &**draft),
            _ => None,
        }
    }

    pub fn name(text: impl Into<Expression>) -> Self {
        Self::Expression { text: text.into(), is_compound: false, truth: None }
    }

    pub fn compound(text: impl Into<Expression>) -> Self {
        Self::Expression { text: text.into(), is_compound: true, truth: None }
    }

    /// An unknown value that is only ever part of another's draft, and so names no inputs.
    pub fn marker(self) -> Value {
        Error::unknown(Vec::new()).with_draft(Some(Arc::new(self))).into()
    }
}

/// `error`, with all that is known of `value` as its draft.
pub fn attach(error: Error, value: &Value) -> Error {
    error.with_draft(match settled(value) {
        Value::Marker(inner) if inner.draft().is_some() => inner.draft().cloned(),
        marker @ Value::Marker(_) if marker.defined().is_err_and(|it| it.is_unknown()) => {
            Some(Arc::new(Draft::name(expression(&marker))))
        }
        data => Some(Arc::new(Draft::Data(data))),
    })
}

/// `then` if the condition holds, and else `otherwise`.
pub fn choice(condition: &Condition, then: &Value, otherwise: &Value) -> Value {
    let choice = unbounded_choice(condition, then, otherwise);
    if arms(&choice) > MOST_ARMS { Draft::compound(expression(&choice)).marker() } else { choice }
}

/// The same for what the arms of an `{% if %}` print.
pub fn printed_choice(condition: &Condition, then: &Value, otherwise: &Value) -> Value {
    let choice = unbounded_choice(condition, then, otherwise);
    if arms(&choice) > MOST_ARMS { Draft::Text(pieces(&choice)).marker() } else { choice }
}

fn unbounded_choice(condition: &Condition, then: &Value, otherwise: &Value) -> Value {
    let [then, otherwise] =
        [(then, true), (otherwise, false)].map(|(arm, holds)| settled(&given(arm, condition, holds)));
    if expression(&then) == expression(&otherwise) {
        return then;
    }
    let otherwise = Some(otherwise).filter(|it| !it.defined().is_err_and(|error| error.is_undefined()));
    Draft::Choice { condition: condition.clone(), then, otherwise }.marker()
}

/// What a value comes to once it is known whether `condition` holds.
pub fn given(value: &Value, condition: &Condition, holds: bool) -> Value {
    match Draft::of(value) {
        Some(Draft::Choice { condition: own, then, otherwise })
            if own == condition || *own == condition.not() =>
        {
            if (own == condition) == holds {
                then.clone()
            } else {
                otherwise.clone().unwrap_or_else(undefined)
            }
        }
        _ => as_data(value),
    }
}

/// The list or dict that an unknown value is drafted as, or else the value itself.
pub fn as_data(value: &Value) -> Value {
    if let Some(Draft::Data(data)) = Draft::of(value) { data.clone() } else { value.clone() }
}

/// Stands for a variable that has no value on one arm of a choice.
pub fn undefined() -> Value {
    Error::undefined("a variable is undefined", Default::default()).into()
}

/// How many values a host could choose between.
pub fn arms(value: &Value) -> usize {
    match Draft::of(value) {
        Some(Draft::Choice { then, otherwise, .. }) => arms(then) + otherwise.as_ref().map_or(1, arms),
        _ => 1,
    }
}

/// The value that any successful use of it has, where its only alternative is to be undefined.
pub fn certain(value: &Value) -> &Value {
    match Draft::of(value) {
        Some(Draft::Choice { then: only, otherwise: None, .. } | Draft::Data(only)) => certain(only),
        _ => value,
    }
}

/// Whether there is a marker in data that is already computed.
pub fn holds_marker(value: &Value, counts: fn(&Error) -> bool) -> bool {
    fn walk(value: &Value, counts: fn(&Error) -> bool, depth: usize) -> bool {
        let within = |item| walk(item, counts, depth + 1);
        match value {
            Value::Marker(error) => counts(error),
            Value::List(List::Plain(items)) | Value::Tuple(items) => {
                is_within_limits(depth) && items.iter().any(within)
            }
            Value::Dict(Dict::Plain(map)) => is_within_limits(depth) && map.values().any(within),
            _ => false,
        }
    }
    walk(value, counts, 0)
}

/// Plain data, which can outlive the evaluation that made it. A window on variables becomes its name.
pub fn settled(value: &Value) -> Value {
    rebuilt(value, &|marker| marker, 0)
}

/// Text that tells values apart, also by what their unknown parts are made of and depend on.
/// `None` if the value holds a window on a host's variables.
pub fn fingerprint(value: &Value) -> Option<String> {
    fn described(value: &Value, depth: usize) -> Option<Value> {
        super::check_depth(depth).ok()?;
        let within = |item: &Value| described(item, depth + 1);
        let hole = |parts: Vec<Value>| Value::tuple(["«unknown»".into()].into_iter().chain(parts));
        Some(match value {
            Value::List(list) => list.items().iter().map(within).collect::<Option<Vec<_>>>()?.into(),
            Value::Tuple(items) => Value::tuple(items.iter().map(within).collect::<Option<Vec<_>>>()?),
            Value::Dict(Dict::Lazy(lazy)) => hole(lazy.made_of()?.iter().map(within).collect::<Option<_>>()?),
            Value::Dict(dict) => {
                let entry = |(key, item): (&Value, &Value)| Some((key.clone(), within(item)?));
                dict.entries().ok()?.iter().map(entry).collect::<Option<Map>>()?.into()
            }
            Value::Marker(error) => hole(vec![
                format!("{:?}", expression(value).digest()).into(),
                format!("{:?}", error.cause()).into(),
            ]),
            _ => value.clone(),
        })
    }
    described(value, 0)?.repr().ok()
}

fn rebuilt(value: &Value, on_marker: &dyn Fn(Value) -> Value, depth: usize) -> Value {
    let within = |item: &Value| rebuilt(item, on_marker, depth + 1);
    match value {
        Value::List(_) | Value::Tuple(_) | Value::Dict(_) if !is_within_limits(depth) => {
            on_marker(Draft::Text(Pieces::not_drafted(": the value is too large")).marker())
        }
        Value::List(list) => Value::list(list.items().iter().map(within)),
        Value::Tuple(items) => Value::tuple(items.iter().map(within)),
        Value::Dict(Dict::Lazy(view)) if view.is_view() => on_marker(match (view.owner(), view.keys()) {
            (Some(host), _) => Draft::name(format!("hostvars['{host}']")).marker(),
            (_, Err(error)) => error.into(),
            _ if view.type_name() == "HostVars" => Draft::name("hostvars").marker(),
            _ => Draft::name("variables").marker(),
        }),
        Value::Dict(dict) => match dict.entries() {
            Ok(map) => map.iter().map(|(key, item)| (key.clone(), within(item))).collect::<Map>().into(),
            Err(error) => on_marker(error.into()),
        },
        Value::Marker(_) => on_marker(value.clone()),
        _ => value.clone(),
    }
}

fn is_within_limits(depth: usize) -> bool {
    super::check_depth(depth).is_ok()
}

/// What stands for a marker that has no draft.
fn source(error: &Error) -> String {
    use super::Input::{Fact, Result};
    match error.cause() {
        Cause::Undefined(missing) if !missing.path.is_empty() => {
            missing.path.iter().map(text).collect::<Vec<_>>().join(".")
        }
        Cause::Undefined(_) => "undefined".into(),
        Cause::Unknown(inputs) if !inputs.is_empty() => {
            let name = |input: &super::Input| match input {
                Fact { name, .. } | Result { name, .. } => name.to_string(),
                other => other.to_string(),
            };
            let names: std::collections::BTreeSet<_> = inputs.iter().map(name).collect();
            Vec::from_iter(names).join(", ")
        }
        // Its message may name a place on this machine.
        _ => "what cannot be evaluated".into(),
    }
}
