//! YAML 1.1 as Ansible reads and writes it.
#![allow(unused_variables)]

use std::sync::Arc;

use crate::node::Node;
use crate::source::SourceFile;
use crate::value::{Result, Value};

/// The arguments of PyYAML's `dump`. The default is `to_yaml`.
#[derive(Clone, Debug)]
pub struct EmitOptions {
    pub indent: Option<i64>,
    pub width: Option<i64>,
    /// `None` puts only collections of scalars in flow style.
    pub default_flow_style: Option<bool>,
    /// One of `'`, `"`, `|` and `>`.
    pub default_style: Option<char>,
    pub sort_keys: bool,
    pub allow_unicode: bool,
    pub explicit_start: bool,
    pub explicit_end: bool,
    pub canonical: bool,
    pub line_break: Option<String>,
    pub version: Option<(i32, i32)>,
}

impl Default for EmitOptions {
    fn default() -> Self {
        todo!()
    }
}

impl EmitOptions {
    /// `to_nice_yaml`'s.
    pub fn nice() -> Self {
        todo!()
    }
    /// Takes one keyword argument of `to_yaml`.
    pub fn set(&mut self, name: &str, value: &Value) -> Result<()> {
        todo!()
    }
}

/// One document. An empty file is null.
pub fn parse(file: &Arc<SourceFile>) -> Result<Arc<Node>> {
    todo!()
}
/// As the `from_yaml` filter.
pub fn from_str(text: &str) -> Result<Value> {
    todo!()
}
/// As the `from_yaml_all` filter.
pub fn from_str_all(text: &str) -> Result<Vec<Value>> {
    todo!()
}
/// A list or dict that occurs twice (the same `Arc`) gets an anchor, as in Python.
pub fn emit(value: &Value, options: &EmitOptions) -> Result<String> {
    todo!()
}
