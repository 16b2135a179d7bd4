//! Text made from a secret, such as its base64 or a part of it, is a secret too.

use super::context::Caller;
use crate::value::{Dict, List, Value};

impl Caller<'_> {
    pub fn track_secrets<'v>(self, inputs: impl Iterator<Item = &'v Value>, result: &Value) {
        let secrets = self.0.loader().secrets();
        // A lazy result was picked or passed on, not made.
        if secrets.is_empty() || is_lazy(result) {
            return;
        }
        let mut made = Vec::new();
        texts(result, 0, &mut made);
        if made.is_empty() || made.iter().any(|text| secrets.found_in(text.as_bytes())) {
            return;
        }
        let mut given = Vec::new();
        inputs.for_each(|input| texts(input, 0, &mut given));
        if given.iter().any(|text| secrets.found_in(text.as_bytes())) {
            // What was picked from among the inputs, as `ternary` or `get` does, is as public as it was.
            let given: foldhash::HashSet<_> = given.into_iter().collect();
            made.iter().filter(|text| !given.contains(*text)).for_each(|text| secrets.add(text));
        }
    }
}

fn is_lazy(value: &Value) -> bool {
    matches!(value, Value::List(List::Lazy(_)) | Value::Dict(Dict::Lazy(_)))
}

fn texts(value: &Value, depth: usize, found: &mut Vec<std::sync::Arc<str>>) {
    if depth > crate::limits::VALUE_DEPTH / 10 || found.len() > crate::limits::ITEMS {
        return;
    }
    match value {
        Value::Str(text) => found.push(text.clone()),
        Value::Dict(Dict::Lazy(lazy)) if lazy.is_view() => {}
        Value::Dict(dict) => {
            for (key, item) in dict.entries().iter().flat_map(|map| map.iter()) {
                texts(key, depth + 1, found);
                texts(item, depth + 1, found);
            }
        }
        _ => {
            value.as_sequence().iter().flat_map(|it| it.iter()).for_each(|item| texts(item, depth + 1, found))
        }
    }
}
