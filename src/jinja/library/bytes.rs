//! Python's `bytes`, as far as encoding text, hashing it and decoding it again.

use std::sync::Arc;

use crate::value::{Error, Object, Result, Value, check_text};

pub struct Bytes(pub Vec<u8>);

impl Object for Bytes {
    fn type_name(&self) -> &'static str {
        "bytes"
    }

    fn items(&self) -> Option<Arc<Vec<Value>>> {
        Some(Arc::new(self.0.iter().map(|byte| u32::from(*byte).into()).collect()))
    }
}

/// What a hash or base64 filter reads: bytes as they are, and anything else as encoded text.
pub fn of(value: &Value, encoding: Encoding) -> Result<Vec<u8>> {
    match value.as_object::<Bytes>() {
        Some(Bytes(bytes)) => Ok(bytes.clone()),
        None => encoding.encode(&value.to_text()?, "strict"),
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Encoding {
    Utf8,
    Ascii,
    Latin1,
    /// Little-endian, after a byte order mark.
    Utf16,
    Utf16Le,
    Utf16Be,
}

impl Encoding {
    pub fn named(name: &str) -> Result<Self> {
        Ok(match name.to_lowercase().replace(['-', '_', ' '], "").as_str() {
            "utf8" | "u8" | "utf" => Self::Utf8,
            "ascii" | "usascii" => Self::Ascii,
            "latin1" | "latin" | "l1" | "iso88591" => Self::Latin1,
            "utf16" => Self::Utf16,
            "utf16le" => Self::Utf16Le,
            "utf16be" => Self::Utf16Be,
            _ => return Err(Error::unsupported(format_args!("the encoding '{name}'"))),
        })
    }

    /// `errors` is Python's name for what to do with a character that does not fit.
    pub fn encode(self, text: &str, errors: &str) -> Result<Vec<u8>> {
        let bytes = match self {
            Self::Utf8 => text.into(),
            Self::Utf16 => {
                [0xfeff].into_iter().chain(text.encode_utf16()).flat_map(u16::to_le_bytes).collect()
            }
            Self::Utf16Le => text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            Self::Utf16Be => text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
            Self::Ascii | Self::Latin1 => {
                let mut bytes = Vec::new();
                for each in text.chars() {
                    match u8::try_from(each).ok().filter(|byte| byte.is_ascii() || self == Self::Latin1) {
                        Some(byte) => bytes.push(byte),
                        None => bytes.extend(substitute(errors, b'?')?),
                    }
                }
                bytes
            }
        };
        check_text(bytes.len())?;
        Ok(bytes)
    }

    pub fn decode(self, bytes: &[u8], errors: &str) -> Result<String> {
        let characters: Vec<Option<char>> = match (self, bytes) {
            (Self::Utf8, _) => {
                let mut text = String::new();
                for chunk in bytes.utf8_chunks() {
                    text.push_str(chunk.valid());
                    if !chunk.invalid().is_empty() {
                        text.extend(substitute(errors, char::REPLACEMENT_CHARACTER)?);
                    }
                }
                return Ok(text);
            }
            (Self::Latin1, _) => return Ok(bytes.iter().copied().map(char::from).collect()),
            (Self::Ascii, _) => {
                bytes.iter().map(|byte| byte.is_ascii().then_some(char::from(*byte))).collect()
            }
            (Self::Utf16, [0xfe, 0xff, rest @ ..]) => return Self::Utf16Be.decode(rest, errors),
            (Self::Utf16, [0xff, 0xfe, rest @ ..]) => return Self::Utf16Le.decode(rest, errors),
            _ => {
                let (units, odd) = bytes.as_chunks();
                let unit = if self == Self::Utf16Be { u16::from_be_bytes } else { u16::from_le_bytes };
                let decoded = char::decode_utf16(units.iter().copied().map(unit));
                decoded.map(Result::ok).chain(odd.iter().map(|_| None)).collect()
            }
        };
        let mend = |each: Option<char>| match each {
            None => substitute(errors, char::REPLACEMENT_CHARACTER).transpose(),
            Some(each) => Some(Ok(each)),
        };
        characters.into_iter().filter_map(mend).collect()
    }
}

fn substitute<T>(errors: &str, replacement: T) -> Result<Option<T>> {
    match errors {
        "ignore" => Ok(None),
        "replace" => Ok(Some(replacement)),
        "strict" => Err(Error::new("the text does not fit the encoding")),
        "surrogateescape" => Err(Error::unsupported("binary data as text")),
        _ => Err(Error::unsupported(format_args!("the error handler '{errors}'"))),
    }
}
