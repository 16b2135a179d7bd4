//! String literals. minijinja's escapes are not Python's, so we decode them from the source.

use crate::value::{Error, Result};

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
