//! `unique` and the set operations, in linear time whatever the elements are.

use std::hash::{BuildHasher, Hash, Hasher};

use foldhash::fast::FixedState;

use super::keys::Path;
use super::set_order::{self, Operation};
use crate::input::ansible_version::Behaviour;
use crate::jinja::library::operators::{Operator, binary};
use crate::jinja::library::registry::Table;
use crate::jinja::library::{Args, Context, Slot, elements};
use crate::value::{Error, Result, Value, budget};

pub const TABLE: Table = &[
    ("difference", |context, value, args| operate(context, Operation::Difference, value, args)),
    ("intersect", |context, value, args| operate(context, Operation::Intersection, value, args)),
    ("symmetric_difference", |context, value, args| {
        operate(context, Operation::SymmetricDifference, value, args)
    }),
    ("union", |context, value, args| operate(context, Operation::Union, value, args)),
    ("unique", unique),
];

/// A set that may hold lists and dicts too.
#[derive(Default)]
pub struct Seen(foldhash::HashMap<u64, Vec<Value>>);

impl Seen {
    pub fn of(items: &[Value]) -> Result<Self> {
        let mut seen = Self::default();
        items.iter().try_for_each(|item| seen.insert(item).map(drop))?;
        Ok(seen)
    }

    pub fn contains(&self, value: &Value) -> Result<bool> {
        self.0.get(&fingerprint(value, 0)?).map_or(Ok(false), |alike| holds(alike, value))
    }

    /// Whether it was new.
    fn insert(&mut self, value: &Value) -> Result<bool> {
        let alike = self.0.entry(fingerprint(value, 0)?).or_default();
        let is_new = !holds(alike, value)?;
        alike.extend(is_new.then(|| value.clone()));
        Ok(is_new)
    }

    /// Those of `items` that are in the set, or that are not.
    pub fn sift(&self, items: &[Value], inside: bool) -> Result<Vec<Value>> {
        keep(items, |item| Ok(self.contains(item)? == inside))
    }
}

fn holds(items: &[Value], value: &Value) -> Result<bool> {
    items.iter().try_fold(false, |found, item| Ok(found || item.equals(value)?))
}

fn keep(items: &[Value], mut wanted: impl FnMut(&Value) -> Result<bool>) -> Result<Vec<Value>> {
    items.iter().filter_map(|item| wanted(item).map(|is| is.then(|| item.clone())).transpose()).collect()
}

/// Equal values have equal fingerprints. What lies deep inside is left to the comparison.
fn fingerprint(value: &Value, depth: usize) -> Result<u64> {
    budget::spend(1 + value.as_str().map_or(0, str::len) / 64)?;
    let mut hasher = FixedState::default().build_hasher();
    match value.defined()?.plain() {
        Value::List(_) | Value::Tuple(_) | Value::Dict(_) if depth > 8 => {}
        Value::List(_) | Value::Tuple(_) => {
            for item in value.iterate()?.iter() {
                fingerprint(item, depth + 1)?.hash(&mut hasher);
            }
        }
        Value::Dict(dict) => {
            let entry = |sum: u64, (key, item)| {
                Ok::<_, Error>(
                    sum.wrapping_add(FixedState::default().hash_one((key, fingerprint(item, depth + 1)?))),
                )
            };
            dict.entries()?.iter().try_fold(0, entry)?.hash(&mut hasher);
        }
        _ => value.hash(&mut hasher),
    }
    Ok(hasher.finish())
}

fn distinct(items: &[Value], keys: &[Value]) -> Result<Vec<Value>> {
    let (mut seen, mut keys) = (Seen::default(), keys.iter());
    keep(items, |item| seen.insert(keys.next().unwrap_or(item)))
}

fn are_hashable(items: &[Value]) -> bool {
    items.iter().all(|item| item.as_key().is_ok())
}

fn unique(context: &dyn Context, value: &Value, args: Args) -> Result<Value> {
    let [case_sensitive, attribute] = args.bind(["case_sensitive", "attribute"])?;
    let (items, path) = (elements::items(value)?, Path::new(context, attribute.given()));
    let is_exact = case_sensitive.flag_or(false)?;
    let key = |item| {
        let key = path.key(item, is_exact).map_err(|error| match error.is_undefined() {
            true => Error::new(error.diagnostic().message.clone()),
            false => error,
        })?;
        key.defined().cloned()
    };
    let keys = items.iter().map(key).collect::<Result<Vec<_>>>()?;
    if are_hashable(&keys) {
        return distinct(&items, &keys).map(Value::from);
    }
    if matches!(case_sensitive, Some(Value::Bool(false))) || attribute.flag_or(false)? {
        return Err(Error::new("cannot compare lists or dicts by attribute, or without regard to case"));
    }
    distinct(&items, &items).map(Value::from)
}

fn operate(context: &dyn Context, operation: Operation, left: &Value, args: Args) -> Result<Value> {
    let [right] = args.require(["b"])?;
    let (a, b) = (elements::items(left)?, elements::items(&right)?);
    if !context.has(Behaviour::OrderedSetFilters)
        && let Some(exact) = set_order::as_python_orders(operation, &a, &b)
    {
        return Ok(exact.into());
    }
    if !(are_hashable(&a) && are_hashable(&b)) {
        // Ansible then works with `+` and `in`, which not every kind of operand allows.
        if matches!(operation, Operation::Union | Operation::SymmetricDifference) {
            binary(Operator::Add, left, &right)?;
        } else if right.as_sequence().is_none() {
            a.iter().try_for_each(|item| right.contains(item).map(drop))?;
        }
    }
    let only_in = |these, those| Seen::of(those)?.sift(these, false);
    let members = match operation {
        Operation::Union => [a.as_slice(), &b].concat(),
        Operation::Intersection => Seen::of(&b)?.sift(&a, true)?,
        Operation::Difference => only_in(&a, &b)?,
        Operation::SymmetricDifference => [only_in(&a, &b)?, only_in(&b, &a)?].concat(),
    };
    distinct(&members, &members).map(Value::from)
}
