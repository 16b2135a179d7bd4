//! Marks what a filter, method, operator or lookup made of secrets. The function itself does nothing for it.
//!
//! While it runs, every value that it is given or takes from a lazy container is noted. If none holds a
//! secret, that is all. Otherwise whatever is new in its result is secret, but for the parts that a
//! [rehearsal](super::decoy) shows to be public.

use std::cell::{Cell, RefCell};
use std::sync::Arc;

use foldhash::HashSet;

use super::decoy::{Decoys, Public, differences};
use super::leaves::{Reach, concealed_leaf, each_leaf, map_leaves, unwrapped, wrapped};
use super::mark::{any_secret, note_any_secret};
use super::{Mark, Secrecy};
use crate::diagnostic::Diagnostic;
use crate::value::{Cause, Error, Result, Value};

/// What a function must pass each of its operands through.
pub type Given<'a> = &'a dyn Fn(&Value) -> Value;

enum Seen {
    Value(Value),
    /// A secret that was no value, such as the bytes of a vault.
    Secret(Secrecy),
}

impl Seen {
    fn secrecy(&self) -> Option<Secrecy> {
        match self {
            Self::Value(value) => value.secrecy(),
            Self::Secret(secrecy) => Some(*secrecy),
        }
    }
}

thread_local! {
    /// What the functions that are running have seen, the innermost last.
    static SEEN: RefCell<Vec<Seen>> = const { RefCell::new(Vec::new()) };
    static IS_WATCHING: Cell<bool> = const { Cell::new(false) };
}

fn note(seen: Seen) {
    SEEN.with_borrow_mut(|all| all.push(seen));
}

/// Says that the function that is running has read a secret which is not among its operands.
pub fn note_secret(secrecy: Secrecy) {
    if IS_WATCHING.get() {
        note_any_secret();
        note(Seen::Secret(secrecy));
    }
}

/// For a value that is computed on demand. The function that is running sees it, but not what went into it.
#[inline]
pub fn observed<T>(compute: impl FnOnce() -> T, values: impl FnOnce(&T) -> Option<Value>) -> T {
    if !IS_WATCHING.replace(false) {
        return compute();
    }
    let computed = compute();
    IS_WATCHING.set(true);
    values(&computed).into_iter().for_each(|value| note(Seen::Value(value)));
    computed
}

/// For what a lazy container computes. The function that is running gets it as it would an operand.
#[inline]
pub fn taken(compute: impl FnOnce() -> Option<Value>) -> Option<Value> {
    let value = observed(compute, |_| None);
    if IS_WATCHING.get() { value.as_ref().map(real) } else { value }
}

/// The result of `function`, and all that it saw if any of that is secret and might be in the result.
fn watched(function: impl FnOnce() -> Result<Value>) -> (Result<Value>, Option<(Secrecy, Vec<Seen>)>) {
    let (outer, start) = (IS_WATCHING.replace(true), SEEN.with_borrow(Vec::len));
    let result = function();
    IS_WATCHING.set(outer);
    let may_tell = any_secret() && !matches!(result, Ok(Value::None | Value::Bool(_) | Value::Omit));
    let secret = SEEN.with_borrow_mut(|all| {
        let secrecy =
            all[start..].iter().filter(|_| may_tell).filter_map(Seen::secrecy).reduce(Secrecy::join);
        let seen = all.drain(start..);
        secrecy.map(|secrecy| (secrecy, seen.collect()))
    });
    (result, secret)
}

fn real(operand: &Value) -> Value {
    note(Seen::Value(operand.clone()));
    unwrapped(operand)
}

/// Calls `function`, and perhaps again with decoys, so it must change nothing.
pub fn derive(function: impl Fn(Given) -> Result<Value>) -> Result<Value> {
    let (result, secret) = watched(|| function(&real));
    let Some((secrecy, seen)) = secret else { return result };
    let rehearse = || {
        let decoys = Decoys::default();
        let decoy = |operand: &Value| observed(|| decoys.value(operand), |_| None);
        // One that reached a secret by itself, as through `hostvars`, proves nothing.
        let (rehearsed, secret) = watched(|| function(&decoy));
        secret.is_none().then_some(rehearsed)
    };
    note_secret(secrecy);
    match result {
        Ok(Value::Marker(error)) => Ok(hidden(error, rehearse).into()),
        Err(error) => Err(hidden(error, rehearse)),
        Ok(value) => {
            let is_pointless = matches!(seen.first(), Some(Seen::Value(first)) if is_all_secret(first));
            mark_new(value, &seen, secrecy, || if is_pointless { None } else { rehearse()?.ok() })
        }
    }
}

/// For a function that reads files or runs programs. All that is new in its result is secret.
pub fn derive_once(function: impl FnOnce(Given) -> Result<Value>) -> Result<Value> {
    let (result, secret) = watched(|| function(&real));
    let Some((secrecy, seen)) = secret else { return result };
    note_secret(secrecy);
    mark_new(result?, &seen, secrecy, || None)
}

fn is_all_secret(value: &Value) -> bool {
    match value.plain() {
        Value::Str(text) => text.mark().is_some_and(|mark| mark.covers(text.expose().as_bytes())),
        _ => value.own_secrecy().is_some(),
    }
}

fn leaves<'a>(values: impl IntoIterator<Item = &'a Value>) -> Result<Vec<Value>> {
    let mut leaves = Vec::new();
    values.into_iter().try_for_each(|value| each_leaf(value, &mut |leaf| leaves.push(leaf.clone())))?;
    Ok(leaves)
}

/// Equal for an operand and the same value in a result, which the function only passed on.
fn identity(leaf: &Value) -> Option<usize> {
    match leaf {
        Value::Str(text) => Some(text.identity()),
        Value::Time(time) => Some(Arc::as_ptr(time).addr()),
        Value::Object(object) => Some(Arc::as_ptr(object).addr()),
        _ => None,
    }
}

fn mark_new(
    result: Value,
    seen: &[Seen],
    secrecy: Secrecy,
    rehearse: impl FnOnce() -> Option<Value>,
) -> Result<Value> {
    let given =
        leaves(seen.iter().filter_map(|it| if let Seen::Value(value) = it { Some(value) } else { None }))?;
    let operands: HashSet<_> = given.iter().filter_map(identity).collect();
    let is_picked = |leaf: &Value| identity(leaf).is_some_and(|it| operands.contains(&it));
    let made = leaves([&result])?;
    if made.iter().all(is_picked) {
        return Ok(result);
    }
    let rehearsed = leaves(&rehearse())?;
    let mut public = Public::default();
    let (mut public_numbers, mut secret_numbers) = (HashSet::default(), HashSet::default());
    for leaf in given.iter().chain(&rehearsed) {
        match leaf {
            Value::Str(text) => public.add(text.expose().as_bytes(), text.mark()),
            _ if leaf.own_secrecy().is_some() => _ = secret_numbers.insert(leaf),
            _ => _ = public_numbers.insert(leaf),
        }
    }
    let mut twins = rehearsed.iter().filter(|_| rehearsed.len() == made.len());
    let mut mark = |leaf: &Value| match (leaf, twins.next()) {
        _ if is_picked(leaf) => None,
        (Value::Str(text), twin) => {
            let twin = twin.and_then(Value::as_str).map(str::as_bytes);
            text.with_mark(public.mark(text.expose().as_bytes(), twin, secrecy)).map(Value::Str)
        }
        (_, Some(twin)) if twin == leaf => None,
        (_, None) if public_numbers.contains(leaf) && !secret_numbers.contains(leaf) => None,
        (Value::Object(_), _) => Some(wrapped(leaf, secrecy)),
        _ => concealed_leaf(leaf, secrecy),
    };
    Ok(map_leaves(&result, Reach::Keys, &mut mark)?.unwrap_or(result))
}

/// A function's own complaint may quote any part of a secret, in any form.
fn hidden(error: Error, rehearse: impl FnOnce() -> Option<Result<Value>>) -> Error {
    let is_own = error.diagnostic().span.is_none() && matches!(error.cause(), Cause::Failed | Cause::Refused);
    if !is_own || error.is_limit() {
        return error;
    }
    let rehearsed = rehearse().and_then(|result| result.and_then(|value| value.defined().map(drop)).err());
    let shown =
        |text: &String, rehearsed: Option<&String>| {
            let mark = Mark::new(
                text.as_bytes(),
                differences(text.as_bytes(), rehearsed?.as_bytes())?,
                Secrecy::CERTAIN,
            );
            Some(mark.map_or_else(
                || text.clone(),
                |mark| String::from_utf8_lossy(&mark.hide(text.as_bytes())).into(),
            ))
        };
    let twin = rehearsed.as_ref().map(Error::diagnostic);
    let all = |texts: &[String], twins: Option<&Vec<String>>| {
        texts
            .iter()
            .zip(twins.into_iter().flatten())
            .filter_map(|(text, twin)| shown(text, Some(twin)))
            .collect()
    };
    error.amend(|it| Diagnostic {
        message: shown(&it.message, twin.map(|it| &it.message))
            .unwrap_or_else(|| "a secret value cannot be used here, and the reason might quote it".into()),
        notes: all(&it.notes, twin.map(|it| &it.notes)),
        help: all(&it.help, twin.map(|it| &it.help)),
        ..it
    })
}
