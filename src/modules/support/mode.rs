//! The `mode` argument: a number, octal digits, or clauses such as `u=rw,g+X`.

use std::sync::Arc;

use super::call::failure;
use crate::value::{Error, Result, Value};

/// Ansible usually runs with this, and a clause that names nobody obeys it.
const UMASK: u32 = 0o022;

#[derive(Clone, Debug)]
pub enum Mode {
    Bits(u32),
    Symbolic(Arc<str>),
}

impl Mode {
    pub fn parse(value: &Value) -> Result<Self> {
        let number = match value {
            Value::Str(text) => {
                let digits = text.expose().trim().to_lowercase().replace('_', "");
                match i64::from_str_radix(digits.strip_prefix("0o").unwrap_or(&digits), 8) {
                    Ok(number) => number,
                    Err(_) => {
                        return apply_clauses(text.expose(), 0, false)
                            .map(|_| Self::Symbolic(text.clone().expose_shared()));
                    }
                }
            }
            other => other.as_int().ok_or_else(|| malformed(&other.repr().unwrap_or_default()))?,
        };
        let bits = u32::try_from(number).ok().filter(|bits| *bits <= 0o7777);
        bits.map(Self::Bits).ok_or_else(|| malformed(&value.repr().unwrap_or_default()))
    }

    pub fn apply(&self, before: u32, is_dir: bool) -> Result<u32> {
        match self {
            Self::Bits(bits) => Ok(*bits),
            Self::Symbolic(clauses) => apply_clauses(clauses, before, is_dir),
        }
    }
}

fn apply_clauses(clauses: &str, mut mode: u32, is_dir: bool) -> Result<u32> {
    const OPERATORS: [char; 3] = ['+', '-', '='];
    for clause in clauses.split(',') {
        let mut parts = clause.split(OPERATORS);
        let who = parts.next().unwrap_or_default();
        let classes = if matches!(who, "" | "a") { "ugo" } else { who };
        let shifts: Option<Vec<_>> = classes.chars().map(shift_of).collect();
        let shifts = shifts.ok_or_else(|| malformed(clauses))?;
        let allowed = if who.is_empty() { !UMASK } else { !0 };
        for (operator, letters) in clause.matches(OPERATORS).zip(parts) {
            for &shift in &shifts {
                let special = 0o1000 << (shift / 3);
                let bits_of = |letter| {
                    Some(match letter {
                        'r' => 4 << shift & allowed,
                        'w' => 2 << shift & allowed,
                        'x' => 1 << shift & allowed,
                        'X' => u32::from(is_dir || mode & 0o111 != 0) << shift,
                        's' => special & 0o6000,
                        't' => special & 0o1000,
                        class => (mode >> shift_of(class)? & 7) << shift,
                    })
                };
                let bits = letters.chars().try_fold(0, |bits, letter| Some(bits | bits_of(letter)?));
                let bits = bits.ok_or_else(|| malformed(clauses))?;
                mode = match operator {
                    "+" => mode | bits,
                    "-" => mode & !bits,
                    _ => mode & !(7 << shift | special) | bits,
                };
            }
        }
    }
    Ok(mode)
}

fn shift_of(class: char) -> Option<u32> {
    "ogu".find(class).map(|at| 3 * at as u32)
}

fn malformed(mode: &str) -> Error {
    failure(format!("mode must be in octal or symbolic form, not {mode}"))
}
