//! Python's equality, ordering, membership and hashing.

use std::cmp::Ordering;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

use num_bigint::BigInt;
use num_traits::FromPrimitive;

use super::{Error, Result, Value, budget, check_depth};

impl Value {
    /// As Python's `==`. Unlike Rust's, it fails on a marker.
    pub fn equals(&self, other: &Self) -> Result<bool> {
        equals(self, other, 0)
    }

    /// As Python's `<` and its kin. `None` means a NaN.
    pub fn compare(&self, other: &Self) -> Result<Option<Ordering>> {
        compare(self, other, 0)
    }

    /// As Python's `item in self`.
    pub fn contains(&self, item: &Self) -> Result<bool> {
        match self.plain() {
            Self::Str(text) => match item.plain() {
                Self::Str(part) => Ok(text.expose().contains(part.expose())),
                _ => Err(item.mismatch("a string on the left of 'in <string>'")),
            },
            Self::Dict(dict) => dict.contains(item.as_key()?),
            _ if let Some(position) = self.indexed_position(item) => Ok(position.is_some()),
            _ => {
                for each in self.iterate()?.iter() {
                    if each.equals(item)? {
                        return Ok(true);
                    }
                }
                Ok(false)
            }
        }
    }

    /// Where a string first is in a long list, if anywhere. The outer `None` means that the list must be searched.
    pub fn indexed_position(&self, item: &Self) -> Option<Option<usize>> {
        let Self::List(super::List::Plain(items)) = self else { return None };
        super::positions::of_text(items, item.as_str()?)
    }

    /// Fails on what Python cannot hash.
    pub fn as_key(&self) -> Result<&Self> {
        fn check(value: &Value, depth: usize) -> Result<()> {
            check_depth(depth)?;
            match value.defined()?.plain() {
                Value::List(_) | Value::Dict(_) => {
                    Err(Error::new(format!("unhashable type: '{}'", value.type_name())))
                }
                Value::Tuple(items) => items.iter().try_for_each(|each| check(each, depth + 1)),
                _ => Ok(()),
            }
        }
        check(self, 0).map(|()| self)
    }

    pub fn is_number(&self) -> bool {
        matches!(self.bare(), Self::Bool(_) | Self::Int(_) | Self::BigInt(_) | Self::Float(_))
    }
}

fn equals(left: &Value, right: &Value, depth: usize) -> Result<bool> {
    check_depth(depth)?;
    Ok(match (left.defined()?.plain(), right.defined()?.plain()) {
        (Value::Str(a), Value::Str(b)) => a.len() == b.len() && compare_text(a.expose(), b.expose())?.is_eq(),
        (Value::None, Value::None) | (Value::Omit, Value::Omit) => true,
        (Value::List(_), Value::List(_)) | (Value::Tuple(_), Value::Tuple(_)) => {
            let (a, b) = (left.iterate()?, right.iterate()?);
            a.len() == b.len() && first_difference(&a, &b, depth)?.is_none()
        }
        (Value::Dict(a), Value::Dict(b)) => {
            let keys = a.keys()?;
            if keys.len() != right.length()? {
                return Ok(false);
            }
            for key in keys.iter() {
                match (a.get(key), b.get(key)) {
                    (Some(mine), Some(theirs)) if equals(&mine, &theirs, depth + 1)? => {}
                    _ => return Ok(false),
                }
            }
            true
        }
        (Value::Time(a), Value::Time(b)) => a.compare(b) == Some(Ordering::Equal),
        (Value::Object(a), Value::Object(b)) => {
            Arc::ptr_eq(a, b)
                || (a.type_name() == b.type_name() && a.items().is_some() && a.items() == b.items())
        }
        _ => left.is_number() && right.is_number() && compare_numbers(left, right) == Some(Ordering::Equal),
    })
}

fn first_difference(left: &[Value], right: &[Value], depth: usize) -> Result<Option<usize>> {
    for (index, (a, b)) in left.iter().zip(right).enumerate() {
        if !equals(a, b, depth + 1)? {
            return Ok(Some(index));
        }
    }
    Ok(None)
}

fn compare(left: &Value, right: &Value, depth: usize) -> Result<Option<Ordering>> {
    let unordered = || {
        Error::new(format!("cannot order instances of '{}' and '{}'", left.type_name(), right.type_name()))
    };
    match (left.defined()?.plain(), right.defined()?.plain()) {
        (Value::Str(a), Value::Str(b)) => compare_text(a.expose(), b.expose()).map(Some),
        (Value::List(_), Value::List(_)) | (Value::Tuple(_), Value::Tuple(_)) => {
            let (a, b) = (left.iterate()?, right.iterate()?);
            match first_difference(&a, &b, depth)? {
                Some(index) => compare(&a[index], &b[index], depth + 1),
                None => Ok(Some(a.len().cmp(&b.len()))),
            }
        }
        (Value::Time(a), Value::Time(b)) => a.compare(b).map(Some).ok_or_else(unordered),
        _ if left.is_number() && right.is_number() => Ok(compare_numbers(left, right)),
        _ => Err(unordered()),
    }
}

fn compare_text(left: &str, right: &str) -> Result<Ordering> {
    if left.len() > 256 {
        budget::spend(left.len() / 256)?;
    }
    Ok(left.cmp(right))
}

/// Exact, also for an integer that no float can hold.
fn compare_numbers(left: &Value, right: &Value) -> Option<Ordering> {
    match (left.bare(), right.bare()) {
        (Value::Int(a), Value::Int(b)) => Some(a.cmp(b)),
        (Value::Float(a), Value::Float(b)) => a.partial_cmp(b),
        (Value::Float(_), _) => compare_numbers(right, left).map(Ordering::reverse),
        (_, Value::Float(float)) => match BigInt::from_f64(float.floor()) {
            Some(floor) => Some(left.as_bigint()?.cmp(&floor).then(float.floor().partial_cmp(float)?)),
            None => 0.0.partial_cmp(float),
        },
        _ => Some(left.as_bigint()?.cmp(&right.as_bigint()?)),
    }
}

/// For keys and tests. A marker equals nothing; evaluation uses [`Value::equals`].
impl PartialEq for Value {
    fn eq(&self, other: &Self) -> bool {
        self.equals(other).unwrap_or(false)
    }
}

impl Eq for Value {}

impl Hash for Value {
    fn hash<H: Hasher>(&self, state: &mut H) {
        match self.plain() {
            Self::Str(text) => text.hash(state),
            Self::Tuple(items) => items.hash(state),
            // 1, 1.0 and true are one key. Adding zero turns -0.0 into 0.0.
            _ => self.as_float().map(|number| (number + 0.0).to_bits()).hash(state),
        }
    }
}

impl indexmap::Equivalent<Value> for str {
    fn equivalent(&self, key: &Value) -> bool {
        key.as_str() == Some(self)
    }
}
