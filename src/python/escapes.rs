//! Python's backslash escapes.

use crate::value::{Error, Result};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Dialect {
    /// A string literal: it has octal escapes, and a malformed escape spoils it.
    Literal,
    /// A `key=value` argument: it has none, and a malformed escape is left as it is.
    Argument,
}

/// `None` if an escape is malformed.
pub fn unescape(text: &str, dialect: Dialect) -> Result<Option<String>> {
    let (mut out, mut rest) = (String::new(), text);
    while let Some((before, after)) = rest.split_once('\\') {
        out += before;
        if after.starts_with("N{") && after.contains('}') {
            return Err(Error::unsupported("the escape \\N{name}"));
        }
        let (character, length) = match after.bytes().next() {
            Some(letter @ (b'x' | b'u' | b'U')) => match hexadecimal(letter, &after[1..]) {
                Some((code, digits)) => (char::from_u32(code), digits + 1),
                None if dialect == Dialect::Literal => return Ok(None),
                None => (Some('\\'), 0),
            },
            Some(b'0'..=b'7') if dialect == Dialect::Literal => {
                let digits = after.bytes().take(3).take_while(|byte| matches!(byte, b'0'..=b'7')).count();
                (u32::from_str_radix(&after[..digits], 8).ok().and_then(char::from_u32), digits)
            }
            Some(b'N') if dialect == Dialect::Literal => return Ok(None),
            letter => letter.and_then(named).map_or((Some('\\'), 0), |character| (Some(character), 1)),
        };
        let Some(character) = character else { return Ok(None) };
        out.push(character);
        rest = &after[length..];
    }
    Ok(Some(out + rest))
}

/// The code point, and how many digits spell it.
fn hexadecimal(letter: u8, text: &str) -> Option<(u32, usize)> {
    let length = match letter {
        b'x' => 2,
        b'u' => 4,
        _ => 8,
    };
    let digits = text.get(..length).filter(|digits| digits.bytes().all(|byte| byte.is_ascii_hexdigit()))?;
    Some((u32::from_str_radix(digits, 16).ok()?, length))
}

fn named(letter: u8) -> Option<char> {
    Some(match letter {
        b'\\' | b'\'' | b'"' => letter.into(),
        b'a' => '\u{7}',
        b'b' => '\u{8}',
        b'f' => '\u{c}',
        b'n' => '\n',
        b'r' => '\r',
        b't' => '\t',
        b'v' => '\u{b}',
        _ => return None,
    })
}
