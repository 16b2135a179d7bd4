//! The type of an INI value: what Python's `ast.literal_eval` makes of it, or else text.

use std::sync::Arc;

use crate::data::node::{Entry, Kind, Node};
use crate::diagnostic::source::Span;
use crate::python::literal_eval::literal_eval;
use crate::value::{Result, Value};

/// Every part of the value gets `span`, whose text still tells `3.10` from `3.1`.
pub fn typed(text: &str, span: &Span) -> Result<Arc<Node>> {
    match literal_eval(text).map_err(|error| error.at(span))? {
        Some(value) => node(&value, span),
        None => Ok(Node::text(text, span.clone())),
    }
}

fn node(value: &Value, span: &Span) -> Result<Arc<Node>> {
    let kind = match value {
        Value::Str(text) => return Ok(Node::text(text.expose(), span.clone())),
        Value::List(_) | Value::Tuple(_) => {
            Kind::List(value.iterate()?.iter().map(|it| node(it, span)).collect::<Result<_>>()?)
        }
        Value::Dict(dict) => {
            let entry = |(key, value): (&Value, _)| {
                Ok(Entry { key: key.clone(), key_span: span.clone(), value: node(value, span)? })
            };
            Kind::Map(dict.entries()?.iter().map(entry).collect::<Result<_>>()?)
        }
        _ => Kind::Final(value.clone()),
    };
    Ok(Node::new(kind, span.clone()))
}
