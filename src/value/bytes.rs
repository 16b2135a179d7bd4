//! Python's `bytes`.

use std::sync::Arc;

use super::{Object, Value};

pub struct Bytes(pub Vec<u8>);

impl Object for Bytes {
    fn type_name(&self) -> &'static str {
        "bytes"
    }

    fn items(&self) -> Option<Arc<Vec<Value>>> {
        Some(Arc::new(self.0.iter().map(|byte| u32::from(*byte).into()).collect()))
    }
}
