//! `random` and `shuffle`. With a seed they draw what Python draws; without one the result is unknown.

use num_bigint::{BigInt, BigUint};
use num_integer::Integer;
use num_traits::{One, Signed};
use sha2::{Digest, Sha512};

use super::options::{truthy, volatile};
use super::registry::Table;
use super::{Args, Context, Slot};
use crate::value::{Error, Result, Value};

pub const FILTERS: Table = &[("random", random), ("shuffle", shuffle)];

/// Python's `random.Random(seed)`.
pub struct Generator(rand_mt::Mt);

impl Generator {
    pub fn new(seed: &Value) -> Result<Self> {
        let number = match seed {
            Value::Str(text) => BigUint::from_bytes_be(
                &[text.expose().as_bytes(), &Sha512::digest(text.expose().as_bytes())].concat(),
            ),
            Value::Float(_) => return Err(Error::unsupported("a float as a random seed")),
            _ => {
                seed.as_bigint()
                    .ok_or_else(|| seed.mismatch("a string or an integer as the seed"))?
                    .into_parts()
                    .1
            }
        };
        let key = number.to_u32_digits();
        Ok(Self(rand_mt::Mt::new_with_key(if key.is_empty() { vec![0] } else { key })))
    }

    /// A number from 0 up to `end`, which is positive: as many bits as `end` has, drawn until they fit.
    pub fn below(&mut self, end: &BigUint) -> BigUint {
        loop {
            let words = (0..end.bits())
                .step_by(32)
                .map(|done| self.0.next_u32() >> (32 - (end.bits() - done).min(32)));
            let drawn = BigUint::new(words.collect());
            if drawn < *end {
                return drawn;
            }
        }
    }

    pub fn index(&mut self, length: usize) -> usize {
        self.below(&length.into()).try_into().unwrap_or_default()
    }
}

fn random(_: &dyn Context, input: &Value, args: Args) -> Result<Value> {
    let [start, step, seed] = args.bind(["start", "step", "seed"])?;
    let (start, step) = (truthy(&start)?, truthy(&step)?);
    let draw = |count: BigInt| match seed.given() {
        _ if !count.is_positive() => Err(Error::new("there is nothing to choose from")),
        Some(seed) => Ok(Generator::new(seed)?.below(count.magnitude())),
        None if count.is_one() => Ok(BigUint::ZERO),
        None => Err(volatile("random without a seed")),
    };
    if let Some(end) = input.as_bigint() {
        let integer = |value: Option<&Value>, default: u8| {
            value.map_or(Ok(default.into()), |it| it.as_bigint().ok_or_else(|| it.mismatch("an integer")))
        };
        let (start, step): (BigInt, BigInt) = (integer(start, 0)?, integer(step, 1)?);
        let index = draw((end - &start).div_ceil(&step))?;
        return Ok((start + step * BigInt::from(index)).into());
    }
    if start.or(step).is_some() || input.as_dict().is_some() {
        return Err(input.mismatch("an integer, or a sequence with no start and step"));
    }
    let items = input.iterate()?;
    let index = usize::try_from(draw(items.len().into())?).unwrap_or_default();
    Ok(items[index].clone())
}

fn shuffle(_: &dyn Context, input: &Value, args: Args) -> Result<Value> {
    let [seed] = args.bind(["seed"])?;
    let mut items = match input.iterate() {
        Ok(items) => items.to_vec(),
        Err(_) if input.as_dict().is_none() => return Ok(input.clone()),
        Err(error) => return Err(error),
    };
    match truthy(&seed)? {
        // Ansible ignores the failure that such a seed causes.
        Some(Value::List(_) | Value::Tuple(_) | Value::Dict(_)) => {}
        Some(seed) => {
            let mut generator = Generator::new(seed)?;
            (1..items.len()).rev().for_each(|last| items.swap(last, generator.index(last + 1)));
        }
        None if items.len() > 1 => return Err(volatile("shuffle without a seed")),
        None => {}
    }
    Ok(items.into())
}
