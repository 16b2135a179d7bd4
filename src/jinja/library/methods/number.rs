//! The methods of `int` and `float`.

use num_bigint::BigInt;
use num_traits::float::FloatCore;

use crate::jinja::library::{Args, numbers, operators};
use crate::value::{Error, Result, Value};

/// Ansible's sandbox makes an exception for the five bitwise operators.
pub const INTEGER_NAMES: &[&str] = &[
    "__and__",
    "__lshift__",
    "__or__",
    "__rshift__",
    "__xor__",
    "as_integer_ratio",
    "bit_count",
    "bit_length",
    "conjugate",
    "from_bytes",
    "to_bytes",
];
pub const FLOAT_NAMES: &[&str] = &["as_integer_ratio", "conjugate", "fromhex", "hex", "is_integer"];

pub fn call(value: &Value, name: &str, args: Args) -> Result<Value> {
    let result = match (value, value.as_bigint(), name) {
        (_, Some(integer), _) if name.starts_with("__") => {
            return bitwise(value, integer, name, &args.unnamed()?.require(["value"])?[0]);
        }
        (_, _, "conjugate") => operators::positive(value)?,
        (_, Some(integer), "as_integer_ratio") => Value::tuple([integer.into(), 1.into()]),
        (_, Some(integer), "bit_count") => u128::from(integer.magnitude().count_ones()).into(),
        (_, Some(integer), "bit_length") => u128::from(integer.bits()).into(),
        (Value::Float(number), _, "is_integer") => (number.fract() == 0.0).into(),
        (Value::Float(number), _, "as_integer_ratio") => ratio(*number)?,
        _ => return Err(super::unsupported(value.type_name(), name)),
    };
    args.none().map(|()| result)
}

fn bitwise(value: &Value, left: BigInt, name: &str, other: &Value) -> Result<Value> {
    let right = other.as_bigint().ok_or_else(|| other.mismatch("an integer"))?;
    let shift = || u64::try_from(other.expect_int()?).map_err(|_| Error::new("negative shift count"));
    let result = Value::from(match name {
        "__and__" => left & right,
        "__or__" => left | right,
        "__xor__" => left ^ right,
        "__rshift__" => return Ok((left >> shift()?).into()),
        _ => {
            numbers::check_bits(left.bits() + shift()?)?;
            return Ok((left << shift()?).into());
        }
    });
    Ok(if let (Value::Bool(_), Value::Bool(_)) = (value, other) { result.truthy()?.into() } else { result })
}

fn ratio(number: f64) -> Result<Value> {
    if number.fract() == 0.0 || !number.is_finite() {
        return Ok(Value::tuple([numbers::truncate(number)?.into(), 1.into()]));
    }
    let (mantissa, exponent, sign) = number.integer_decode();
    let twos = mantissa.trailing_zeros();
    let denominator = BigInt::from(1) << (u32::from(exponent.unsigned_abs()) - twos);
    Ok(Value::tuple([(BigInt::from(mantissa >> twos) * sign).into(), denominator.into()]))
}
