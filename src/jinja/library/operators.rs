//! Python's arithmetic operators and slices.

use std::sync::Arc;

use num_bigint::{BigInt, Sign};
use num_integer::Integer;
use num_traits::{Pow, Signed, ToPrimitive, Zero};

use super::numbers::check_bits;
use super::{dates, markup, str_format, strings};
use crate::value::{Error, Object, Result, Value, check_items, check_text};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    Add,
    Sub,
    Mul,
    Div,
    FloorDiv,
    Rem,
    Pow,
}

impl Operator {
    pub fn symbol(self) -> &'static str {
        ["+", "-", "*", "/", "//", "%", "**"][self as usize]
    }
}

pub fn binary(operator: Operator, left: &Value, right: &Value) -> Result<Value> {
    use Operator::{Add, Mul, Pow, Rem};
    match (operator, left.defined()?.plain(), right.defined()?.plain()) {
        _ if left.is_number() && right.is_number() => arithmetic(operator, left, right),
        (Add, Value::Str(front), Value::Str(back)) => {
            check_text(front.len() + back.len())?;
            if markup::is_markup(left) || markup::is_markup(right) {
                return Ok(markup::mark([markup::escaped(left)?, markup::escaped(right)?].concat()));
            }
            Ok([front.expose(), back.expose()].concat().into())
        }
        (Add, Value::List(_), Value::List(_)) | (Add, Value::Tuple(_), Value::Tuple(_)) => {
            let (front, back) = (left.iterate()?, right.iterate()?);
            check_items(front.len() + back.len())?;
            Ok(same_kind(left, [front.as_slice(), &back].concat()))
        }
        (Mul, Value::Str(_) | Value::List(_) | Value::Tuple(_), _) => repeat(left, right.expect_int()?),
        (Mul, _, Value::Str(_) | Value::List(_) | Value::Tuple(_)) => repeat(right, left.expect_int()?),
        (Rem, Value::Str(_), _) => str_format::percent(left, right),
        (_, Value::Time(_), _) | (_, _, Value::Time(_)) if operator != Pow => {
            dates::arithmetic(operator.symbol(), left, right)
        }
        _ => Err(Error::new(format!(
            "unsupported operand types for {}: '{}' and '{}'",
            operator.symbol(),
            left.type_name(),
            right.type_name()
        ))),
    }
}

pub fn negate(value: &Value) -> Result<Value> {
    match value {
        Value::Float(number) => Ok((-number).into()),
        Value::Time(_) => dates::arithmetic("*", value, &Value::Int(-1)),
        _ => arithmetic(Operator::Sub, &Value::Int(0), value),
    }
}

pub fn positive(value: &Value) -> Result<Value> {
    negate(&negate(value)?)
}

/// As `value[start:stop:step]`. A bound that was left out is `None`.
pub fn slice(value: &Value, start: &Value, stop: &Value, step: &Value) -> Result<Value> {
    let (start, stop, step) = (bound(start)?, bound(stop)?, bound(step)?.unwrap_or(1));
    if step == 0 {
        return Err(Error::new("slice step cannot be zero"));
    }
    let chosen = |items: &[Value]| {
        Arc::new(indices(items.len(), start, stop, step).map(|at| items[at].clone()).collect())
    };
    match value.defined()?.plain() {
        Value::Str(text) => {
            let characters: Vec<char> = text.expose().chars().collect();
            let part: String =
                indices(characters.len(), start, stop, step).map(|at| characters[at]).collect();
            Ok(markup::like(value, part))
        }
        Value::List(list) => {
            Ok(Value::list(indices(list.len(), start, stop, step).filter_map(|at| list.get(at))))
        }
        Value::Tuple(items) => Ok(Value::Tuple(chosen(items))),
        Value::Object(range) if range.type_name() == "range" => {
            Ok(Value::Object(Arc::new(PartOfRange(chosen(&value.iterate()?)))))
        }
        Value::Object(object) if object.items().is_some() => {
            Err(Error::unsupported(format_args!("slicing a value of type '{}'", object.type_name())))
        }
        _ => Err(Error::new(format!("'{}' object cannot be sliced", value.type_name()))),
    }
}

/// Python makes another range of it, which prints differently from a list.
struct PartOfRange(Arc<Vec<Value>>);

impl Object for PartOfRange {
    fn type_name(&self) -> &'static str {
        "range"
    }

    fn items(&self) -> Option<Arc<Vec<Value>>> {
        Some(self.0.clone())
    }
}

/// One bound of a slice, which unlike an index may be any size.
pub(super) fn bound(value: &Value) -> Result<Option<i64>> {
    match value {
        Value::None => Ok(None),
        Value::BigInt(huge) => Ok(Some(if huge.is_negative() { -i64::MAX } else { i64::MAX })),
        _ => value.expect_int().map(Some),
    }
}

fn indices(length: usize, start: Option<i64>, stop: Option<i64>, step: i64) -> impl Iterator<Item = usize> {
    let length = length as i64;
    let (low, high) = if step > 0 { (0, length) } else { (-1, length - 1) };
    let place = |at: i64| if at < 0 { at + length } else { at }.clamp(low, high);
    let (first, last) = if step > 0 { (low, high) } else { (high, low) };
    let (start, stop) = (start.map_or(first, place), stop.map_or(last, place));
    std::iter::successors(Some(start), move |at| at.checked_add(step))
        .take_while(move |at| if step > 0 { *at < stop } else { *at > stop })
        .map(|at| at as usize)
}

fn same_kind(sequence: &Value, items: Vec<Value>) -> Value {
    if matches!(sequence.plain(), Value::Tuple(_)) { Value::Tuple(Arc::new(items)) } else { items.into() }
}

fn repeat(sequence: &Value, times: i64) -> Result<Value> {
    if let Some(text) = sequence.as_str() {
        return Ok(markup::like(sequence, strings::repeat(text, times)?));
    }
    let items = sequence.iterate()?;
    let total = items.len().saturating_mul(usize::try_from(times).unwrap_or(0));
    check_items(total)?;
    Ok(same_kind(sequence, items.iter().cycle().take(total).cloned().collect()))
}

fn arithmetic(operator: Operator, left: &Value, right: &Value) -> Result<Value> {
    if matches!(operator, Operator::Div | Operator::FloorDiv | Operator::Rem) && !right.truthy()? {
        return Err(Error::new("division by zero"));
    }
    if let (Some(a), Some(b)) = (left.as_int(), right.as_int()) {
        let small = match operator {
            Operator::Add => a.checked_add(b),
            Operator::Sub => a.checked_sub(b),
            Operator::Mul => a.checked_mul(b),
            Operator::FloorDiv if b > 0 => Some(a.div_euclid(b)),
            Operator::Rem if b > 0 => Some(a.rem_euclid(b)),
            _ => None,
        };
        if let Some(small) = small {
            return Ok(small.into());
        }
    }
    match (left.as_bigint(), right.as_bigint()) {
        (Some(a), Some(b)) if operator != Operator::Pow || !b.is_negative() => on_integers(operator, a, b),
        _ => on_floats(operator, left.expect_float()?, right.expect_float()?).map(Value::Float),
    }
}

fn on_integers(operator: Operator, a: BigInt, b: BigInt) -> Result<Value> {
    let result = match operator {
        Operator::Add => a + b,
        Operator::Sub => a - b,
        Operator::Mul => a * b,
        Operator::Div => return ratio(&a, &b).map(Value::Float),
        Operator::FloorDiv => a.div_floor(&b),
        Operator::Rem => a.mod_floor(&b),
        Operator::Pow => {
            check_bits(a.bits().saturating_sub(1).saturating_mul(b.to_u64().unwrap_or(u64::MAX)))?;
            a.pow(b.magnitude())
        }
    };
    check_bits(result.bits())?;
    Ok(result.into())
}

/// The float nearest to the exact quotient, which converting each side first may miss.
fn ratio(a: &BigInt, b: &BigInt) -> Result<f64> {
    let shift = 64 - (a.bits() as i64 - b.bits() as i64);
    let (quotient, rest) = (a.magnitude() << shift.max(0)).div_rem(&(b.magnitude() << (-shift).max(0)));
    let scaled = (quotient.to_u128().unwrap_or(0) | u128::from(!rest.is_zero())) as f64;
    let half = (shift / 2).clamp(-1000, 1000) as i32;
    let size = scaled * 2f64.powi(-half) * 2f64.powi(half - shift as i32);
    if size.is_infinite() {
        return Err(Error::new("integer division result too large for a float"));
    }
    Ok(if (a.sign() == Sign::Minus) == (b.sign() == Sign::Minus) { size } else { -size })
}

fn on_floats(operator: Operator, a: f64, b: f64) -> Result<f64> {
    let rest = a % b;
    let wraps = rest != 0.0 && (rest < 0.0) != (b < 0.0);
    Ok(match operator {
        Operator::Add => a + b,
        Operator::Sub => a - b,
        Operator::Mul => a * b,
        Operator::Div => a / b,
        Operator::Rem if wraps => rest + b,
        Operator::Rem => rest.copysign(b),
        Operator::FloorDiv => {
            let near = (a - rest) / b - f64::from(u8::from(wraps));
            if near == 0.0 {
                0f64.copysign(a / b)
            } else {
                near.floor() + f64::from(near - near.floor() > 0.5)
            }
        }
        Operator::Pow => match a.powf(b) {
            power if power.is_finite() || !a.is_finite() || !b.is_finite() => power,
            power if power.is_nan() => return Err(Error::unsupported("a complex number")),
            _ => return Err(Error::new("the power is out of range, or divides by zero")),
        },
    })
}
