//! Python's operators on dates and durations.

use chrono::TimeDelta;
use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::{Float, Signed, Zero};

use super::{in_range, out_of_range};
use crate::jinja::library::operators::{Operator, binary};
use crate::value::{Error, Result, Time, Value};

/// `symbol` is Python's: `+`, `-`, `*`, `/`, `//` or `%`. At least one operand is a `Time`.
pub fn arithmetic(symbol: &str, left: &Value, right: &Value) -> Result<Value> {
    use Time::{Date, Delta, Moment};
    let time = |value: &Value| if let Value::Time(time) = value { Some(**time) } else { None };
    let mismatch =
        || Error::new(format!("cannot apply {symbol} to '{}' and '{}'", left.type_name(), right.type_name()));
    let found = match (time(left.defined()?), symbol, time(right.defined()?)) {
        (Some(Delta(a)), "+", Some(Delta(b))) => duration(micros(a) + micros(b))?,
        (Some(Delta(a)), "-", Some(Delta(b))) => duration(micros(a) - micros(b))?,
        (Some(Delta(a)), "/" | "//" | "%", Some(Delta(b))) => {
            let (a, b) = (micros(a), nonzero(micros(b))?);
            match symbol {
                "/" => return binary(Operator::Div, &a.into(), &b.into()),
                "//" => return Ok(a.div_floor(&b).into()),
                _ => duration(a.mod_floor(&b))?,
            }
        }
        (Some(Delta(_)), "+", Some(_)) | (None, "*", Some(Delta(_))) => {
            return arithmetic(symbol, right, left);
        }
        (Some(Delta(delta)), "*" | "/", None) => {
            let (above, below) = fraction(right).ok_or_else(mismatch)?;
            let (above, below) = if symbol == "*" { (above, below) } else { (below, nonzero(above)?) };
            duration(divide_to_even(micros(delta) * above, below))?
        }
        (Some(Delta(delta)), "//", None) => {
            duration(micros(delta).div_floor(&nonzero(right.as_bigint().ok_or_else(mismatch)?)?))?
        }
        (Some(Date(date)), "+" | "-", Some(Delta(delta))) => {
            let days = TimeDelta::days(Time::delta_parts(&delta).0);
            Date(in_range(date.checked_add_signed(if symbol == "+" { days } else { -days }))?)
        }
        (Some(Moment(at, offset)), "+" | "-", Some(Delta(delta))) => {
            Moment(in_range(at.checked_add_signed(if symbol == "+" { delta } else { -delta }))?, offset)
        }
        (Some(Date(a)), "-", Some(Date(b))) => Delta(a - b),
        (Some(Moment(a, None)), "-", Some(Moment(b, None))) => Delta(a - b),
        (Some(Moment(a, Some(here))), "-", Some(Moment(b, Some(there)))) => Delta((a - here) - (b - there)),
        _ => return Err(mismatch()),
    };
    Ok(found.into())
}

pub fn micros(delta: TimeDelta) -> BigInt {
    BigInt::from(delta.num_seconds()) * 1_000_000 + delta.subsec_nanos() / 1000
}

fn duration(micros: BigInt) -> Result<Time> {
    let (seconds, micros) = micros.div_mod_floor(&1_000_000.into());
    let parts = i64::try_from(seconds).ok().zip(u32::try_from(micros).ok());
    let delta = parts.and_then(|(seconds, micros)| TimeDelta::new(seconds, micros * 1000));
    delta.filter(|it| it.num_days().abs() < 1_000_000_000).map(Time::Delta).ok_or_else(out_of_range)
}

fn nonzero(number: BigInt) -> Result<BigInt> {
    if number.is_zero() { Err(Error::new("division by zero")) } else { Ok(number) }
}

/// A number's exact numerator and denominator.
fn fraction(number: &Value) -> Option<(BigInt, BigInt)> {
    let Value::Float(float) = number else { return Some((number.as_bigint()?, 1.into())) };
    let (mantissa, exponent, sign) = float.is_finite().then(|| float.integer_decode())?;
    Some(((BigInt::from(mantissa) * sign) << exponent.max(0), BigInt::from(1) << (-exponent).max(0)))
}

fn divide_to_even(above: BigInt, below: BigInt) -> BigInt {
    let (quotient, remainder) = above.div_mod_floor(&below);
    let excess = remainder.abs() * 2_u8 - below.abs();
    let rounds_up = excess.is_positive() || (excess.is_zero() && quotient.is_odd());
    quotient + u8::from(rounds_up)
}
