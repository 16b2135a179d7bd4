//! JSON as Python reads and writes it.
#![allow(unused_variables)]

use crate::value::{Result, Value};

/// The arguments of Python's `json.dumps`. The default is `to_json`.
#[derive(Clone, Debug)]
pub struct EmitOptions {
    /// The text of one level.
    pub indent: Option<String>,
    /// After an item, and after a key.
    pub separators: Option<(String, String)>,
    pub sort_keys: bool,
    pub ensure_ascii: bool,
    pub allow_nan: bool,
    pub skipkeys: bool,
}

impl Default for EmitOptions {
    fn default() -> Self {
        todo!()
    }
}

impl EmitOptions {
    /// `to_nice_json`'s, which `ansible-inventory` uses too.
    pub fn nice() -> Self {
        todo!()
    }
    /// Takes one keyword argument of `to_json`.
    pub fn set(&mut self, name: &str, value: &Value) -> Result<()> {
        todo!()
    }
}

pub fn from_str(text: &str) -> Result<Value> {
    todo!()
}
pub fn emit(value: &Value, options: &EmitOptions) -> Result<String> {
    todo!()
}
