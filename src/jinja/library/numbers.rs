//! Python's `int(x)`, `float(x)` and `round(x)`.

use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::{FromPrimitive, Pow};

use super::strings::{Category, is_space};
use crate::limits::INTEGER_BITS;
use crate::value::{Error, Result, Value};

/// Python reads no longer integer from text.
const MOST_DIGITS: usize = 4300;

/// Call before computing an integer whose size the input chooses.
pub fn check_bits(bits: u64) -> Result<()> {
    if bits > INTEGER_BITS {
        return Err(Error::limit("an integer's size", format_args!("{INTEGER_BITS} bits")));
    }
    Ok(())
}

/// Drops the fraction.
pub fn truncate(number: f64) -> Result<BigInt> {
    BigInt::from_f64(number).ok_or_else(|| Error::new(format!("cannot convert float {number} to integer")))
}

/// As `int(value)`.
pub fn to_integer(value: &Value) -> Result<BigInt> {
    match value.plain() {
        Value::Float(number) => truncate(*number),
        Value::Str(text) => {
            let text = text.expose();
            parse_integer(text, 10).ok_or_else(|| Error::new(format!("'{text}' is not an integer")))
        }
        _ => value.as_bigint().ok_or_else(|| value.mismatch("a number")),
    }
}

/// As `float(value)`.
pub fn to_float(value: &Value) -> Result<f64> {
    match value.as_str() {
        Some(text) => parse_float(text).ok_or_else(|| Error::new(format!("'{text}' is not a number"))),
        None => value.expect_float(),
    }
}

/// As `int(text, base)`. Base 0 goes by the prefix.
pub fn parse_integer(text: &str, base: i64) -> Option<BigInt> {
    let text = normalise(text)?;
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(&text);
    let prefixed = [("0x", 16), ("0o", 8), ("0b", 2)].into_iter().find_map(|(prefix, radix)| {
        let digits = unsigned.strip_prefix(prefix).filter(|_| base == 0 || base == radix)?;
        Some((digits.strip_prefix('_').unwrap_or(digits), radix))
    });
    let (digits, radix) = match prefixed {
        Some(prefixed) => prefixed,
        None if base != 0 => (unsigned, base),
        None if unsigned.starts_with('0') && unsigned.contains(|each| !"0_".contains(each)) => return None,
        None => (unsigned, 10),
    };
    let radix = u32::try_from(radix).ok().filter(|radix| (2..=36).contains(radix))?;
    let digits = without_underscores(digits, radix).filter(|digits| !digits.starts_with(['+', '-']))?;
    let number = BigInt::parse_bytes(digits.as_bytes(), radix)?;
    Some(if text.starts_with('-') { -number } else { number })
}

pub fn parse_float(text: &str) -> Option<f64> {
    without_underscores(&normalise(text)?, 10)?.parse().ok()
}

/// Trimmed and in lower case, with the digits of any script as ASCII's.
fn normalise(text: &str) -> Option<String> {
    let ascii = |each: char| match each {
        _ if each.is_ascii() => Some(each.to_ascii_lowercase()),
        _ => {
            // Unicode keeps each script's digits in a row, from zero.
            let place = ('\0'..=each).rev().take_while(|earlier| Category::Decimal.holds(*earlier)).count();
            char::from_digit(place.checked_sub(1)? as u32 % 10, 10)
        }
    };
    Some(text.trim_matches(is_space)).filter(|text| text.len() <= MOST_DIGITS)?.chars().map(ascii).collect()
}

/// An underscore may stand only between two digits.
fn without_underscores(text: &str, radix: u32) -> Option<String> {
    let is_digit = |each: char| each.is_digit(radix);
    let mut underscores = text.match_indices('_');
    underscores
        .all(|(at, _)| text[..at].ends_with(is_digit) && text[at + 1..].starts_with(is_digit))
        .then(|| text.replace('_', ""))
}

/// As `round(value, places)`: a tie goes to the even digit, and an integer stays one.
pub fn round(value: &Value, places: i64) -> Result<Value> {
    let Value::Float(number) = *value else {
        let integer = value.as_bigint().ok_or_else(|| value.mismatch("a number"))?;
        return Ok(round_integer(integer, false, places).into());
    };
    if !number.is_finite() || places > 1100 {
        return Ok(number.into());
    }
    let digits = match usize::try_from(places) {
        Ok(places) => format!("{:.places$}", number.abs()),
        Err(_) => round_integer(truncate(number.abs())?, number.fract() != 0.0, places).to_string(),
    };
    let rounded = digits.parse::<f64>().ok().filter(|rounded| rounded.is_finite());
    Ok(rounded.ok_or_else(|| Error::new("rounded value too large to represent"))?.copysign(number).into())
}

fn round_integer(integer: BigInt, has_fraction: bool, places: i64) -> BigInt {
    let unit = BigInt::from(10).pow(places.min(0).unsigned_abs().min(INTEGER_BITS));
    let (units, rest) = integer.div_mod_floor(&unit);
    let twice: BigInt = rest * 2;
    let up = twice > unit || (twice == unit && (has_fraction || units.is_odd()));
    (units + u8::from(up)) * unit
}
