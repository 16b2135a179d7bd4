//! Tells whether one host's definition can stand in for another's.

use std::sync::Arc;

use super::resolve::Definition;
use crate::data::node::Node;
use crate::diagnostic::Diagnostic;
use crate::value::{Cause, Dict, Error, Input, List, Value};

/// Bytes that two definitions have in common only if they are interchangeable.
pub fn identify(definition: &Definition, key: &mut Vec<u8>) -> Option<()> {
    match definition {
        Definition::Absent => key.push(b'-'),
        Definition::Value(value) => return identify_value(value, SMALL, key),
        Definition::Node(node) => write(key, b'n', Arc::as_ptr(node).addr() as u64),
        Definition::Hostvars(generation, hidden) => {
            write(key, b'h', *generation);
            key.push(*hidden as u8);
        }
        Definition::Facts => key.push(b'F'),
        Definition::Vars | Definition::Volatile => return None,
    }
    Some(())
}

/// The same bytes, for keeping.
pub fn key_of(definition: &Definition) -> Option<Vec<u8>> {
    let mut key = Vec::with_capacity(64);
    identify(definition, &mut key).map(|()| key)
}

fn write(key: &mut Vec<u8>, tag: u8, number: u64) {
    key.push(tag);
    key.extend(number.to_le_bytes());
}

/// Keeps one of the nodes that hosts have made alike, so that from then on its address tells that they are.
#[derive(Default)]
pub struct EqualNodes {
    by_contents: foldhash::HashMap<Vec<u8>, Arc<Node>>,
    last: Option<(Arc<Node>, Arc<Node>)>,
}

impl EqualNodes {
    /// The nodes must all have one span.
    pub fn first_like(&mut self, node: Arc<Node>) -> Arc<Node> {
        if let Some((_, first)) = self.last.as_ref().filter(|(last, _)| Arc::ptr_eq(last, &node)) {
            return first.clone();
        }
        let mut key = Vec::with_capacity(512);
        let first = match node.constant().and_then(|value| identify_value(value, A_RESULT, &mut key)) {
            Some(()) => self.by_contents.entry(key).or_insert_with(|| node.clone()),
            None => &node,
        };
        self.last.insert((node.clone(), first.clone())).1.clone()
    }
}

/// A value within it is known by its contents, and any other by its address.
#[derive(Clone, Copy)]
struct Size {
    items: usize,
    depth: usize,
}

const SMALL: Size = Size { items: 6, depth: 2 };
const A_RESULT: Size = Size { items: 100, depth: 10 };

fn identify_value(value: &Value, size: Size, key: &mut Vec<u8>) -> Option<()> {
    let is_small = |length: usize| length <= size.items && size.depth > 0;
    let inner = Size { depth: size.depth.saturating_sub(1), ..size };
    // A secret is not interchangeable with an equal value that is none.
    if let Some(secrecy) = value.own_secrecy() {
        key.extend([b'!', secrecy.is_certain.into(), secrecy.is_outside.into()].iter().chain(secrecy.key()));
        let mark = if let Value::Str(text) = value { text.mark() } else { None };
        let parts = mark.iter().flat_map(|mark| mark.parts().iter().chain(mark.outside_parts()));
        parts.flat_map(|part| [part.start, part.end]).for_each(|offset| write(key, b'@', offset as u64));
    }
    let mut by_address = |tag, address: usize| write(key, tag, address as u64);
    match value.bare() {
        Value::None => key.push(b'0'),
        Value::Omit => key.push(b'o'),
        Value::Bool(flag) => write(key, b'b', (*flag).into()),
        Value::Int(number) => write(key, b'i', number.cast_unsigned()),
        Value::Float(number) => write(key, b'f', number.to_bits()),
        Value::Str(text) if text.len() <= 256 => {
            write(key, b's', text.len() as u64);
            key.extend(text.expose().as_bytes());
        }
        Value::Str(text) => by_address(b'S', text.identity()),
        Value::BigInt(number) => by_address(b'I', Arc::as_ptr(number).addr()),
        Value::Time(time) => by_address(b'D', Arc::as_ptr(time).addr()),
        Value::Tuple(items) => by_address(b'T', Arc::as_ptr(items).addr()),
        Value::List(List::Plain(items)) if is_small(items.len()) => {
            write(key, b'l', items.len() as u64);
            items.iter().try_for_each(|item| identify_value(item, inner, key))?;
        }
        Value::List(List::Plain(items)) => by_address(b'L', Arc::as_ptr(items).addr()),
        Value::Dict(Dict::Plain(map)) if is_small(map.len()) => {
            write(key, b'm', map.len() as u64);
            map.iter()
                .flat_map(|(name, item)| [name, item])
                .try_for_each(|it| identify_value(it, inner, key))?;
        }
        Value::Dict(Dict::Plain(map)) => by_address(b'M', Arc::as_ptr(map).addr()),
        Value::Dict(Dict::Lazy(lazy))
            if size.depth > SMALL.depth
                && let Some(parts) = lazy.made_of() =>
        {
            write(key, b'p', parts.len() as u64);
            parts.iter().try_for_each(|part| identify_value(part, inner, key))?
        }
        Value::Dict(Dict::Lazy(lazy)) if lazy.is_portable() => by_address(b'P', Arc::as_ptr(lazy).addr()),
        Value::Marker(error) => identify_marker(error, key),
        Value::List(_) | Value::Dict(_) | Value::Object(_) => return None,
    }
    Some(())
}

/// One that holds nothing but its inputs is known by them, since each host makes its own.
fn identify_marker(error: &Error, key: &mut Vec<u8>) {
    let Diagnostic { span, related, notes, help, .. } = error.diagnostic();
    let is_bare = span.is_none() && related.is_empty() && notes.is_empty() && help.is_empty();
    let (Cause::Unknown(inputs), None, true) = (error.cause(), error.draft(), is_bare) else {
        return write(key, b'E', error.identity() as u64);
    };
    write(key, b'?', inputs.len() as u64);
    for input in inputs.iter() {
        let (tag, texts) = match input {
            Input::Fact { host, name } => (b'1', [host.as_ref(), Some(name), None]),
            Input::Result { host, name, module } => (b'2', [host.as_ref(), Some(name), Some(module)]),
            Input::File { host, path } => (b'3', [host.as_ref(), Some(path), None]),
            Input::Volatile { what } => (b'4', [None, Some(what), None]),
        };
        for text in texts.map(|text| text.map_or("", |text| text)) {
            write(key, tag, text.len() as u64);
            key.extend(text.as_bytes());
        }
    }
}

/// Whether nothing in it is tied to one host or one render.
pub fn is_portable(value: &Value) -> bool {
    fn walk(value: &Value, depth: usize) -> bool {
        crate::value::check_depth(depth).is_ok()
            && match value.plain() {
                Value::List(List::Plain(items)) | Value::Tuple(items) => {
                    items.iter().all(|item| walk(item, depth + 1))
                }
                Value::Dict(Dict::Plain(map)) => map.values().all(|item| walk(item, depth + 1)),
                Value::Dict(Dict::Lazy(lazy)) => lazy.is_portable(),
                Value::List(_) | Value::Dict(_) | Value::Object(_) => false,
                _ => true,
            }
    }
    walk(value, 0)
}
