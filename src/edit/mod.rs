//! Changes to part of a file, as pure functions of its bytes.

mod text;

pub use text::{LONG_TEXT, Text};

use crate::value::Result;

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Edit {}

#[derive(Clone)]
pub struct Edited<T = Vec<u8>> {
    pub text: Option<T>,
    pub message: &'static str,
    pub count: usize,
}

impl Edit {
    pub fn to_json(&self) -> Result<Vec<u8>> {
        todo!()
    }
    pub fn text_len(&self) -> usize {
        todo!()
    }
    pub fn apply(&self, _before: Option<&[u8]>) -> Result<Edited> {
        todo!()
    }
}
