//! The order in which CPython's sets give back numbers.
//!
//! Strings are hashed with a random key, so Ansible's order for them changes from run to run.
//! Numbers and tuples of numbers always come out the same way, which needs the same hash table.

use num_bigint::BigInt;
use num_traits::float::FloatCore;
use num_traits::{Signed, ToPrimitive};

use crate::value::Value;

#[derive(Clone, Copy)]
pub enum Operation {
    Union,
    Intersection,
    Difference,
    SymmetricDifference,
}

type Member<'a> = (u64, &'a Value);

#[derive(Clone, Copy)]
enum Slot<'a> {
    Empty,
    Vacated,
    Full(Member<'a>),
}

#[derive(Clone)]
struct Set<'a> {
    slots: Vec<Slot<'a>>,
    members: usize,
    /// Slots that are full or vacated.
    touched: usize,
}

/// `None` if some element's hash is not fixed.
pub fn as_python_orders(operation: Operation, left: &[Value], right: &[Value]) -> Option<Vec<Value>> {
    let (a, b) = (Set::of(hashed(left)?), Set::of(hashed(right)?));
    let result = match operation {
        Operation::Union => a.copy().merged(&b),
        Operation::Intersection => {
            let (small, large) = if b.members > a.members { (&a, &b) } else { (&b, &a) };
            Set::of(small.iter().filter(|member| large.find(*member).is_ok()))
        }
        Operation::Difference if a.members / 4 > b.members => {
            let mut rest = a.copy();
            b.iter().for_each(|member| _ = rest.remove(member));
            if rest.touched - rest.members > (rest.slots.len() - 1) / 4 {
                rest.grow();
            }
            rest
        }
        Operation::Difference => Set::of(a.iter().filter(|member| b.find(*member).is_err())),
        Operation::SymmetricDifference => {
            let mut either = b.copy();
            for member in a.iter() {
                if !either.remove(member) {
                    either.add(member);
                }
            }
            either
        }
    };
    Some(result.iter().map(|(_, value)| value.clone()).collect())
}

fn hashed(items: &[Value]) -> Option<Vec<Member<'_>>> {
    items.iter().map(|item| Some((hash(item.as_key().ok()?)?, item))).collect()
}

fn hash(value: &Value) -> Option<u64> {
    const MODULUS: i64 = (1 << 61) - 1;
    let number = match value {
        Value::Tuple(items) => return hash_tuple(items),
        Value::Float(number) if number.is_finite() => {
            let (mantissa, exponent, sign) = number.integer_decode();
            (BigInt::from(mantissa) << exponent.rem_euclid(61)) * sign
        }
        _ => value.as_bigint()?,
    };
    let size = (number.abs() % MODULUS).to_i64()?;
    Some(match (number.is_negative(), size) {
        (true, 1) => -2,
        (true, _) => -size,
        (false, _) => size,
    } as u64)
}

/// One lane of xxHash.
fn hash_tuple(items: &[Value]) -> Option<u64> {
    const PRIMES: [u64; 3] =
        [11_400_714_785_074_694_791, 14_029_467_366_897_019_727, 2_870_177_450_012_600_261];
    let round = |sum: u64, item| {
        Some(sum.wrapping_add(hash(item)?.wrapping_mul(PRIMES[1])).rotate_left(31).wrapping_mul(PRIMES[0]))
    };
    Some(items.iter().try_fold(PRIMES[2], round)?.wrapping_add(items.len() as u64 ^ PRIMES[2] ^ 3_527_539))
}

impl<'a> Set<'a> {
    fn with_room(room: usize) -> Self {
        Self { slots: vec![Slot::Empty; (room + 1).next_power_of_two().max(8)], members: 0, touched: 0 }
    }

    fn of(members: impl IntoIterator<Item = Member<'a>>) -> Self {
        let mut set = Self::with_room(0);
        members.into_iter().for_each(|member| set.add(member));
        set
    }

    fn iter(&self) -> impl Iterator<Item = Member<'a>> {
        self.slots.iter().filter_map(|slot| if let Slot::Full(member) = slot { Some(*member) } else { None })
    }

    /// The member's slot, or else the one it would get.
    fn find(&self, (hash, value): Member) -> Result<usize, usize> {
        let mask = self.slots.len() - 1;
        let (mut start, mut unused_bits, mut vacated) = (hash as usize & mask, hash, None);
        loop {
            for at in start..=if start + 9 <= mask { start + 9 } else { start } {
                match self.slots[at] {
                    Slot::Empty => return Err(vacated.unwrap_or(at)),
                    Slot::Vacated => vacated = Some(at),
                    Slot::Full(other) if other == (hash, value) => return Ok(at),
                    Slot::Full(_) => {}
                }
            }
            unused_bits >>= 5;
            start = (start * 5 + 1).wrapping_add(unused_bits as usize) & mask;
        }
    }

    /// Whether it took a slot never used before.
    fn place(&mut self, member: Member<'a>) -> bool {
        let Err(at) = self.find(member) else { return false };
        let was_empty = matches!(std::mem::replace(&mut self.slots[at], Slot::Full(member)), Slot::Empty);
        self.members += 1;
        self.touched += usize::from(was_empty);
        was_empty
    }

    fn add(&mut self, member: Member<'a>) {
        if self.place(member) && self.is_crowded(0) {
            self.grow();
        }
    }

    fn remove(&mut self, member: Member) -> bool {
        let Ok(at) = self.find(member) else { return false };
        self.slots[at] = Slot::Vacated;
        self.members -= 1;
        true
    }

    fn is_crowded(&self, more: usize) -> bool {
        (self.touched + more) * 5 >= (self.slots.len() - 1) * 3
    }

    fn grow(&mut self) {
        self.rebuild(self.members * if self.members > 50_000 { 2 } else { 4 });
    }

    fn rebuild(&mut self, room: usize) {
        let old = std::mem::replace(self, Self::with_room(room));
        old.iter().for_each(|member| _ = self.place(member));
    }

    fn copy(&self) -> Self {
        Self::with_room(0).merged(self)
    }

    fn merged(mut self, other: &Self) -> Self {
        if other.members > 0 && self.is_crowded(other.members) {
            self.rebuild((self.members + other.members) * 2);
        }
        if self.touched == 0 && self.slots.len() == other.slots.len() {
            return other.clone();
        }
        other.iter().for_each(|member| self.add(member));
        self
    }
}
