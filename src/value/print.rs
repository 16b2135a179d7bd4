//! Python's `str` and `repr`.

use std::fmt::{self, Write};
use std::sync::{Arc, LazyLock};

use super::{Error, Result, Text, Value, check_depth, check_text, secret};

impl Value {
    /// As Python's `str(x)`. It keeps secret marks, which [`Value::write_text`] and [`Value::repr`] cannot.
    pub fn to_text(&self) -> Result<Text> {
        let written = |value: &Self| {
            let mut text = String::new();
            value.write_text(&mut text).map(|()| Text::from(text))
        };
        match (self, self.plain()) {
            (_, Self::Str(text)) => Ok(text.clone()),
            (Self::None | Self::Bool(_) | Self::Int(_) | Self::Float(_) | Self::Marker(_), _) => {
                written(self)
            }
            _ => secret::derive(|given| written(&given(self)).map(Self::Str))?.to_text(),
        }
    }

    /// The same without its mark: for a name, or inside a function that [`secret::derive`] watches.
    pub fn expose_text(&self) -> Result<Arc<str>> {
        self.to_text().map(Text::expose_shared)
    }

    /// Appends Python's `str(x)`.
    pub fn write_text(&self, out: &mut String) -> Result<()> {
        match self.plain() {
            Self::Str(text) => {
                check_text(out.len() + text.len())?;
                out.push_str(text.expose());
            }
            Self::Time(time) => out.push_str(&time.iso(' ')),
            Self::Object(object) => out.push_str(&object.text()?),
            _ => write_repr(self, out, 0)?,
        }
        Ok(())
    }

    /// As Python's `repr(x)`.
    pub fn repr(&self) -> Result<String> {
        let mut text = String::new();
        write_repr(self, &mut text, 0)?;
        Ok(text)
    }
}

fn write_repr(value: &Value, out: &mut String, depth: usize) -> Result<()> {
    check_depth(depth)?;
    check_text(out.len())?;
    let items = |out: &mut String, items: &[Value]| {
        items.iter().enumerate().try_for_each(|(index, item)| {
            out.push_str(if index > 0 { ", " } else { "" });
            write_repr(item, out, depth + 1)
        })
    };
    match value {
        Value::None => out.push_str("None"),
        Value::Bool(flag) => out.push_str(if *flag { "True" } else { "False" }),
        Value::Int(number) => _ = write!(out, "{number}"),
        Value::BigInt(number) => _ = write!(out, "{number}"),
        Value::Float(number) => out.push_str(&float_repr(*number)),
        Value::Str(text) => write_quoted(text.expose(), out),
        Value::List(list) => {
            out.push('[');
            items(out, &list.items())?;
            out.push(']');
        }
        Value::Tuple(tuple) => {
            out.push('(');
            items(out, tuple)?;
            out.push_str(if tuple.len() == 1 { ",)" } else { ")" });
        }
        Value::Dict(dict) => {
            out.push('{');
            for (index, (key, item)) in dict.entries()?.iter().enumerate() {
                out.push_str(if index > 0 { ", " } else { "" });
                write_repr(key, out, depth + 1)?;
                out.push_str(": ");
                write_repr(item, out, depth + 1)?;
            }
            out.push('}');
        }
        Value::Time(time) => out.push_str(&time.repr()),
        Value::Omit => out.push_str("<<Omit>>"),
        Value::Marker(error) => return Err(Error::clone(error)),
        Value::Object(object) => out.push_str(&object.repr()?),
    }
    Ok(())
}

fn write_quoted(text: &str, out: &mut String) {
    let quote = if text.contains('\'') && !text.contains('"') { '"' } else { '\'' };
    out.push(quote);
    let is_plain = |byte: &u8| matches!(byte, b' '..=b'~') && !matches!(byte, b'\\' | b'\'' | b'"');
    let (plain, rest) = text.split_at(text.bytes().take_while(is_plain).count());
    out.push_str(plain);
    for each in rest.chars() {
        let code = u32::from(each);
        let _ = match each {
            '\n' => out.write_str("\\n"),
            '\r' => out.write_str("\\r"),
            '\t' => out.write_str("\\t"),
            _ if each == quote || each == '\\' => write!(out, "\\{each}"),
            _ if is_printable(each) => out.write_char(each),
            _ if code <= 0xff => write!(out, "\\x{code:02x}"),
            _ if code <= 0xffff => write!(out, "\\u{code:04x}"),
            _ => write!(out, "\\U{code:08x}"),
        };
    }
    out.push(quote);
}

pub fn is_printable(character: char) -> bool {
    static HIDDEN: LazyLock<regex::Regex> =
        LazyLock::new(|| regex::Regex::new(r"[\p{C}\p{Z}]").expect("a valid pattern"));
    match character {
        ..='\x7f' => !character.is_ascii_control(),
        // Drafts are full of these, and the pattern is slow to build.
        '«' | '»' => true,
        '\u{fdd0}'..='\u{fdef}' => false,
        _ => !HIDDEN.is_match(character.encode_utf8(&mut [0; 4])),
    }
}

/// As Python's `repr` of a float: the shortest digits, with an exponent outside 1e-4 to 1e16.
pub fn float_repr(number: f64) -> String {
    if !number.is_finite() {
        return number.to_string().to_lowercase();
    }
    let mut text = format!("{number:?}");
    // Between two equally short and equally near spellings Rust takes the larger, and Python the even one.
    if text.len() > 16 {
        let digits = text.split('e').next().unwrap_or_default();
        let places = digits.split_once('.').map_or(0, |(_, fraction)| fraction.len());
        let even = if digits == text { format!("{number:.places$}") } else { format!("{number:.places$e}") };
        if even.parse() == Ok(number) {
            text = even;
        }
    }
    match text.split_once('e') {
        Some((digits, exponent)) => match exponent.strip_prefix('-') {
            Some(magnitude) => format!("{digits}e-{magnitude:0>2}"),
            None => format!("{digits}e+{exponent:0>2}"),
        },
        None => text,
    }
}

impl fmt::Debug for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.repr() {
            Ok(text) => f.write_str(&text),
            Err(error) => write!(f, "<{error}>"),
        }
    }
}
