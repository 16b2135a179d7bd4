//! Where secret marks pass through filters, tests, methods, operators and lookups.

use std::sync::Arc;

use super::Interpreter;
use super::context::{Caller, listed};
use crate::jinja::library::operators::{self, Operator};
use crate::jinja::library::{Args, methods};
use crate::secrets::signs;
use crate::value::secret::{self, Given, MarkedText, Secrecy};
use crate::value::{Result, Value};

/// Of a list or dict, these filters only count or pick elements, or hand them to other filters. That keeps
/// the marks, so the container need not be searched for any.
const PICKING_FILTERS: [&str; 12] = [
    "length",
    "count",
    "first",
    "last",
    "list",
    "map",
    "select",
    "reject",
    "selectattr",
    "rejectattr",
    "combine",
    "flatten",
];
/// These give one of their operands, or a part of one, whatever the input is.
const CHOOSING_FILTERS: [&str; 4] = ["default", "d", "ternary", "extract"];
const PICKING_METHODS: [&str; 5] = ["get", "items", "keys", "values", "copy"];
/// Lookups that only rearrange their terms, and so can be rehearsed.
const LOOP_LOOKUPS: [&str; 9] =
    ["items", "list", "dict", "nested", "together", "subelements", "indexed_items", "flattened", "cartesian"];

fn short(name: &str) -> &str {
    name.strip_prefix("ansible.builtin.").or_else(|| name.strip_prefix("community.general.")).unwrap_or(name)
}

fn is_container(value: &Value) -> bool {
    matches!(value, Value::List(_) | Value::Tuple(_) | Value::Dict(_))
}

fn passed(args: &Args, given: Given) -> Args {
    Args {
        positional: args.positional.iter().map(given).collect(),
        keywords: args.keywords.iter().map(|(name, value)| (name.clone(), given(value))).collect(),
    }
}

impl Caller<'_> {
    /// Calls a filter or test.
    pub(super) fn marking(
        self,
        name: &str,
        input: &Value,
        args: Args,
        call: impl Fn(&Value, Args) -> Result<Value>,
    ) -> Result<Value> {
        let name = short(name);
        if CHOOSING_FILTERS.contains(&name) {
            return call(input, args);
        }
        let result = match is_container(input) && PICKING_FILTERS.contains(&name) {
            true => call(input, args.clone()),
            false => secret::derive(|given| call(&given(input), passed(&args, given))),
        };
        self.hide_on_failure(&result, std::iter::once(input).chain(args.values()));
        if name == "unvault" { result.map(|text| text.concealed(Secrecy::CERTAIN.outside())) } else { result }
    }

    pub(super) fn marking_method(self, receiver: &Value, name: &str, args: Args) -> Result<Value> {
        if is_container(receiver) && (PICKING_METHODS.contains(&name) || methods::MUTATORS.contains(&name)) {
            let result = methods::call(&self, receiver, name, args.clone());
            self.hide_on_failure(&result, args.values());
            return result;
        }
        secret::derive(|given| {
            methods::call(&self, &given(receiver), name, passed(&args, given)).and_then(listed)
        })
    }

    /// Calls one of Jinja's functions that computes something, such as `range`.
    pub(super) fn marking_function(self, args: Args, call: impl Fn(Args) -> Result<Value>) -> Result<Value> {
        secret::derive(|given| call(passed(&args, given)))
    }

    pub(super) fn marking_lookup(
        self,
        name: &str,
        args: &Args,
        lookup: impl Fn(Args) -> Result<Vec<Value>>,
    ) -> Result<Vec<Value>> {
        let name = short(name);
        let call = |given: Given| {
            let reads_credential =
                || args.positional.iter().filter_map(Value::as_str).any(signs::is_credential);
            if name == "password" || (name == "env" && reads_credential()) {
                secret::note_secret(Secrecy::SUSPECTED.outside());
            }
            lookup(passed(args, given)).map(Value::from)
        };
        let found =
            if LOOP_LOOKUPS.contains(&name) { secret::derive(call) } else { secret::derive_once(call) };
        self.hide_on_failure(&found, args.values());
        Ok(Arc::unwrap_or_clone(found?.iterate()?).into_iter().map(signs::with_url_passwords).collect())
    }

    /// A message is plain text, so what it may quote is left to be searched for when it is printed.
    fn hide_on_failure<'v>(self, result: &Result<Value>, operands: impl Iterator<Item = &'v Value>) {
        let failed = matches!(result, Err(_) | Ok(Value::Marker(_)));
        operands.filter(|_| failed).for_each(|operand| self.0.loader().secrets().add_parts(operand));
    }
}

pub fn binary(operator: Operator, left: &Value, right: &Value) -> Result<Value> {
    match (operator, left, right) {
        (_, Value::Int(_), Value::Int(_)) | (Operator::Add, Value::List(_), Value::List(_)) => {
            operators::binary(operator, left, right)
        }
        (Operator::Add, Value::Str(_), Value::Str(_)) => MarkedText::concat([left, right]).map(Value::from),
        _ => secret::derive(|given| operators::binary(operator, &given(left), &given(right))),
    }
}

pub fn slice(value: &Value, [start, stop, step]: [&Value; 3]) -> Result<Value> {
    let slice = |value: &Value| operators::slice(value, start.bare(), stop.bare(), step.bare());
    if is_container(value) { slice(value) } else { secret::derive(|given| slice(&given(value))) }
}

pub fn unary(operator: fn(&Value) -> Result<Value>, value: &Value) -> Result<Value> {
    secret::derive(|given| operator(given(value).defined()?))
}

/// A character of a secret string is secret, and so is the year of a secret date.
pub fn member(of: &Value, member: Value) -> Value {
    match of.own_secrecy() {
        Some(secrecy) => member.concealed(secrecy),
        None => member,
    }
}

impl Interpreter<'_> {
    /// Text or a constant of the template that is running, which may itself have come out of a vault.
    pub(super) fn literal(&self, value: &Value) -> Value {
        value.clone().with_secrecy(self.current().origin.file().secrecy())
    }
}
