//! Python's two ways of formatting text: `%` and `str.format`.

mod braces;
mod percent;
mod spec;

pub use braces::braces;
pub use percent::percent;

use crate::value::{Result, Value, budget};

/// The conversions `s`, `r` and `a`.
fn convert(value: &Value, conversion: char) -> Result<String> {
    let escape = |each: char| match u32::from(each) {
        0..0x80 => each.to_string(),
        code @ ..0x100 => format!("\\x{code:02x}"),
        code @ ..0x10000 => format!("\\u{code:04x}"),
        code => format!("\\U{code:08x}"),
    };
    let text = match conversion {
        's' => value.expose_text()?.to_string(),
        'r' => value.repr()?,
        _ => value.repr()?.chars().map(escape).collect(),
    };
    budget::spend(text.len() / 64)?;
    Ok(text)
}

/// Takes a run of digits off the front. One too long to read is too large for any limit.
fn take_number(text: &mut &str) -> Option<i64> {
    let digits;
    (digits, *text) = text.split_at(text.bytes().take_while(u8::is_ascii_digit).count());
    (!digits.is_empty()).then(|| digits.parse().unwrap_or(i64::MAX))
}

/// Takes the first character off, if it is one of `choices`.
fn take(text: &mut &str, choices: &str) -> Option<char> {
    let first = text.chars().next().filter(|first| choices.contains(*first))?;
    *text = &text[first.len_utf8()..];
    Some(first)
}
