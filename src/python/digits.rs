//! Integers of any size in input files.

use num_bigint::BigInt;

use crate::limits;

/// `None` for anything but digits, and past the limit on integers.
pub fn parse_digits(digits: &str, radix: u32) -> Option<BigInt> {
    let fits = digits.len() as u64 <= limits::INTEGER_BITS && digits.chars().all(|each| each.is_digit(radix));
    fits.then(|| BigInt::parse_bytes(digits.as_bytes(), radix))?
        .filter(|it| it.bits() <= limits::INTEGER_BITS)
}
