//! Literals. minijinja's escapes and integers are not Python's, so we decode them from the source.

use num_bigint::BigInt;

use crate::value::{Error, Result, Value};

/// `None` for what minijinja takes and Jinja does not, such as `007` and `1.`.
pub fn number(source: &str, is_integer: bool) -> Option<Value> {
    let digits = source.replace('_', "").to_lowercase();
    if !is_integer {
        return digits.parse::<f64>().ok().filter(|_| !digits.ends_with('.')).map(Value::from);
    }
    let (digits, radix) = match digits.split_at_checked(2) {
        Some(("0b", rest)) => (rest, 2),
        Some(("0o", rest)) => (rest, 8),
        Some(("0x", rest)) => (rest, 16),
        _ if digits.starts_with('0') && digits.bytes().any(|digit| digit != b'0') => return None,
        _ => (&*digits, 10),
    };
    let is_bounded = digits.len() as u64 <= crate::limits::INTEGER_BITS / 4;
    is_bounded.then(|| BigInt::parse_bytes(digits.as_bytes(), radix))?.map(Value::from)
}

/// The value of one or more adjacent quoted literals.
pub fn decode(source: &str, verbatim: bool) -> Result<String> {
    let (mut value, mut rest) = (String::new(), source);
    while let Some(quote) = rest.chars().next() {
        let body = &rest[quote.len_utf8()..];
        let mut escaped = false;
        let length = body.find(|each| {
            let closes = each == quote && !escaped;
            escaped = each == '\\' && !escaped;
            closes
        });
        let (inner, after) = body.split_at(length.unwrap_or(body.len()));
        value.push_str(&if verbatim { inner.to_owned() } else { decode_escapes(inner)? });
        rest = after.get(1..).unwrap_or_default().trim_start();
    }
    Ok(value)
}

/// Python's backslash escapes. An unknown one stays as it is.
pub fn decode_escapes(text: &str) -> Result<String> {
    let (mut value, mut rest) = (String::new(), text);
    while let Some((before, after)) = rest.split_once('\\') {
        value.push_str(before);
        let mut characters = after.chars();
        let escape = characters.next().unwrap_or('\\');
        rest = characters.as_str();
        let (digits, radix) = match escape {
            'x' | 'u' | 'U' => {
                let length = [2, 4, 8]["xuU".find(escape).unwrap_or(0)];
                let digits = rest.get(..length).filter(|it| it.bytes().all(|byte| byte.is_ascii_hexdigit()));
                let digits =
                    digits.ok_or_else(|| Error::new(format!("truncated \\{escape} escape in a string")))?;
                rest = &rest[length..];
                (digits, 16)
            }
            '0'..='7' => {
                let length = after.bytes().take(3).take_while(|byte| (b'0'..=b'7').contains(byte)).count();
                rest = &after[length..];
                (&after[..length], 8)
            }
            'N' => return Err(Error::unsupported(r"the \N{name} escape")),
            _ if !escape.is_ascii() => {
                return Err(Error::unsupported("a backslash before a non-ASCII character"));
            }
            _ => {
                match "\\'\"abfnrtv".find(escape) {
                    Some(index) => value.push(char::from(b"\\'\"\x07\x08\x0c\n\r\t\x0b"[index])),
                    None if escape == '\n' => {}
                    None => value.extend(['\\', escape]),
                }
                continue;
            }
        };
        let character = u32::from_str_radix(digits, radix).ok().and_then(char::from_u32);
        value.push(
            character.ok_or_else(|| Error::unsupported(format_args!("the escape \\{escape}{digits}")))?,
        );
    }
    Ok(value + rest)
}
