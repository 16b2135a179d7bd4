//! Python's `bytes`, as far as encoding text, hashing it and decoding it again.

use crate::python::codecs::Encoding;
use crate::value::{Result, Value};

pub use crate::value::Bytes;

/// What a hash or base64 filter reads: bytes as they are, and anything else as encoded text.
pub fn of(value: &Value, encoding: Encoding) -> Result<Vec<u8>> {
    match value.as_object::<Bytes>() {
        Some(Bytes(bytes)) => Ok(bytes.clone()),
        None => encoding.encode(&value.expose_text()?, "strict"),
    }
}
