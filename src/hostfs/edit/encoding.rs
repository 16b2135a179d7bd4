//! A file's bytes as text for `replace`, which leaves bytes that are not UTF-8 as they are.

use crate::python::codecs::Encoding;
use crate::value::{Error, Result};

/// Such bytes pass through the edit as characters from the end of the last private plane.
const STRAY_BYTES: u32 = 0x10_ff00;

pub fn decode(encoding: Encoding, bytes: &[u8]) -> Result<String> {
    if encoding != Encoding::Utf8 {
        let unfit = |_| Error::unsupported("a file that is not in the encoding that the task names");
        return encoding.decode(bytes, "strict").map_err(unfit);
    }
    let stray = |&byte: &u8| char::from_u32(STRAY_BYTES + u32::from(byte));
    Ok(bytes
        .utf8_chunks()
        .flat_map(|it| it.valid().chars().chain(it.invalid().iter().filter_map(stray)))
        .collect())
}

pub fn encode(encoding: Encoding, text: &str) -> Result<Vec<u8>> {
    if encoding != Encoding::Utf8 {
        return encoding.encode(text, "strict");
    }
    let mut bytes = Vec::with_capacity(text.len());
    for each in text.chars() {
        match u32::from(each).checked_sub(STRAY_BYTES + 0x80) {
            Some(stray) => bytes.push(0x80 + stray as u8),
            None => bytes.extend(each.encode_utf8(&mut [0; 4]).as_bytes()),
        }
    }
    Ok(bytes)
}
