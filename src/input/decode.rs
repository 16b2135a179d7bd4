//! Turns the bytes of a data file into text, as whichever editor saved them meant it.

use std::path::Path;

use crate::diagnostic::{Code, Diagnostic};
use crate::value::{Error, Result};

/// UTF-8 or UTF-16, with or without a byte order mark.
pub fn decode(path: &Path, bytes: &[u8]) -> Result<String> {
    match bytes {
        [0xff, 0xfe, 0, 0, ..] | [0, 0, 0xfe, 0xff, ..] => Err(misencoded(path, "is UTF-32")),
        [0xff, 0xfe, rest @ ..] => utf16(path, rest, u16::from_le_bytes),
        [0xfe, 0xff, rest @ ..] => utf16(path, rest, u16::from_be_bytes),
        [1..0x80, 0, ..] => utf16(path, bytes, u16::from_le_bytes),
        [0, 1..0x80, ..] => utf16(path, bytes, u16::from_be_bytes),
        _ => utf8(path, bytes).map(|text| text.trim_start_matches('\u{feff}').into()),
    }
}

pub fn utf8<'a>(path: &Path, bytes: &'a [u8]) -> Result<&'a str> {
    str::from_utf8(bytes).map_err(|error| {
        let line = memchr::memchr_iter(b'\n', &bytes[..error.valid_up_to()]).count() + 1;
        misencoded(path, &format!("is not UTF-8: line {line} is in another encoding, such as Latin-1"))
    })
}

fn utf16(path: &Path, bytes: &[u8], unit: fn([u8; 2]) -> u16) -> Result<String> {
    let (pairs, odd_byte) = bytes.as_chunks();
    let text = char::decode_utf16(pairs.iter().copied().map(unit)).collect::<Result<String, _>>();
    text.ok().filter(|_| odd_byte.is_empty()).ok_or_else(|| misencoded(path, "starts as UTF-16 but is not"))
}

fn misencoded(path: &Path, fault: &str) -> Error {
    Diagnostic::error(Code::Encoding, format!("{} {fault}", path.display())).help("save it as UTF-8").into()
}

/// INI text whose only bytes outside UTF-8 are in comment lines, which are emptied.
pub fn without_comments(bytes: &[u8]) -> Option<String> {
    let lines = bytes.split_inclusive(|&byte| byte == b'\n');
    lines
        .map(|line| {
            if matches!(line.trim_ascii_start(), [b'#' | b';', ..]) {
                Some("\n")
            } else {
                str::from_utf8(line).ok()
            }
        })
        .collect()
}
