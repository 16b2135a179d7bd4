//! Reading the elements of a container, which may be markers, and putting them in order.

use std::cmp::Ordering;
use std::sync::Arc;

use super::Context;
use crate::input::ansible_version::Behaviour;
use crate::value::{Dict, Error, Map, Result, Value, budget};

/// Ansible gives up on a call once it reads an undefined or failed element, even just to move it.
/// An unknown one stands for a proper value, so it may be moved.
pub fn movable(element: &Value) -> Result<&Value> {
    match element {
        Value::Marker(error) if !error.is_unknown() => Err(error.clone()),
        _ => Ok(element),
    }
}

/// The items of any iterable, all [`movable`].
pub fn items(value: &Value) -> Result<Arc<Vec<Value>>> {
    let items = value.iterate()?;
    budget::spend(items.len())?;
    items.iter().try_for_each(|item| movable(item).map(drop))?;
    Ok(items)
}

/// As [`items`], for a filter that only moves them, which unwrapped containers let it do with any.
pub fn moved(context: &dyn Context, value: &Value) -> Result<Arc<Vec<Value>>> {
    if !context.has(Behaviour::UnwrappedContainers) {
        return items(value);
    }
    let items = value.iterate()?;
    budget::spend(items.len()).map(|()| items)
}

/// The entries of a dict, all [`movable`].
pub fn entries(dict: &Dict) -> Result<Arc<Map>> {
    let entries = dict.entries()?;
    budget::spend(entries.len())?;
    entries.values().try_for_each(|item| movable(item).map(drop))?;
    Ok(entries)
}

/// The entries as a list of pairs.
pub fn pairs(dict: &Dict) -> Result<Vec<Value>> {
    Ok(entries(dict)?.iter().map(pair).collect())
}

pub fn pair((key, value): (&Value, &Value)) -> Value {
    Value::tuple([key.clone(), value.clone()])
}

/// As Python's `key, value = pair`.
pub fn unpack_pair(pair: &Value) -> Result<(Value, Value)> {
    match pair.iterate()?.as_slice() {
        [key, value] => Ok((key.clone(), value.clone())),
        other => Err(Error::new(format!("expected a pair, not a sequence of length {}", other.len()))),
    }
}

/// As Python's `<`.
pub fn less(left: &Value, right: &Value) -> Result<bool> {
    Ok(left.compare(right)? == Some(Ordering::Less))
}

/// A stable sort of (key, element) pairs. The standard library's cannot stop at an error.
pub fn sort_keyed<T: Clone>(keyed: &[(Value, T)], reverse: bool) -> Result<Vec<&(Value, T)>> {
    if keyed.len() < 2 {
        return Ok(keyed.iter().collect());
    }
    let (front, back) = keyed.split_at(keyed.len() / 2);
    let (front, back) = (sort_keyed(front, reverse)?, sort_keyed(back, reverse)?);
    let (mut front, mut back) = (front.into_iter().peekable(), back.into_iter().peekable());
    let overtakes = if reverse { Ordering::Greater } else { Ordering::Less };
    let mut merged = Vec::with_capacity(keyed.len());
    while let (Some(early), Some(late)) = (front.peek(), back.peek()) {
        let order = late.0.compare(&early.0)?.ok_or_else(|| Error::unsupported("sorting a NaN"))?;
        merged.extend(if order == overtakes { back.next() } else { front.next() });
    }
    merged.extend(front.chain(back));
    Ok(merged)
}

pub fn sorted_by(
    items: &[Value],
    reverse: bool,
    key: impl Fn(&Value) -> Result<Value>,
) -> Result<Vec<Value>> {
    let keyed = items.iter().map(|item| Ok((key(item)?, item))).collect::<Result<Vec<_>>>()?;
    Ok(sort_keyed(&keyed, reverse)?.into_iter().map(|(_, item)| Value::clone(item)).collect())
}

/// As Python's `container[key]`, which unlike Jinja's tries no attribute. `None` is a `KeyError`.
pub fn subscript(container: &Value, key: &Value) -> Result<Option<Value>> {
    match (container, key.as_int()) {
        (Value::Dict(dict), _) => Ok(dict.get(key.as_key()?)),
        (_, Some(index)) => {
            let items = container.iterate()?;
            let index = usize::try_from(if index < 0 { index + items.len() as i64 } else { index });
            let item = index.ok().and_then(|index| items.get(index));
            item.cloned().map(Some).ok_or_else(|| Error::new("index out of range"))
        }
        _ => Err(container.mismatch(&format!("a dictionary with the key {key:?}"))),
    }
}
