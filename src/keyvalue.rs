//! Ansible's `key=value` arguments.

use std::sync::Arc;

use crate::node::{Node, Vars};
use crate::source::Span;
use crate::value::Result;

#[derive(Debug, Default)]
pub struct Arguments {
    /// Every value is text, or a template.
    pub named: Vars,
    /// The words that are not `key=value`, joined again: Ansible's `_raw_params`.
    pub raw: Option<Arc<Node>>,
}

/// `span` is where `text` was written. With `free_form`, as for `command`, only the options of
/// such modules (`creates`, `chdir` and so on) count as named.
pub fn parse(_text: &str, _span: &Span, _free_form: bool) -> Result<Arguments> {
    todo!()
}
