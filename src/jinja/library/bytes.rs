//! Python's `bytes`, as far as encoding text, hashing it and decoding it again.

use std::sync::Arc;

use crate::python::codecs::Encoding;
use crate::value::{Object, Result, Value};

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
