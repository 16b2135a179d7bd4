//! The scalars and keys of any YAML text, whatever its tags and however many documents it has.

use std::collections::HashSet;
use std::sync::Arc;

use libyaml_safer::{EventData, ScalarStyle};

use super::events::Events;
use super::scalar::Type;
use crate::diagnostic::source::SourceFile;
use crate::value::{Result, check_depth};

#[derive(Default)]
pub struct Outline {
    pub scalars: Vec<Scalar>,
    /// Each key that its mapping already has, with its line.
    pub repeated_keys: Vec<(String, usize)>,
}

pub struct Scalar {
    /// The keys that lead to it. An item of a list has the key `[]`.
    pub keys: Vec<String>,
    pub text: String,
    /// What YAML 1.1 reads it as.
    pub kind: Type,
    pub line: usize,
}

enum Open {
    List,
    /// `key` is `None` while a key is awaited.
    Mapping {
        seen: HashSet<String>,
        key: Option<String>,
    },
}

pub fn outline(file: &Arc<SourceFile>) -> Result<Outline> {
    let (mut events, mut outline, mut open) = (Events::new(file)?, Outline::default(), Vec::new());
    loop {
        let (event, span) = events.next()?;
        match (event, open.last_mut()) {
            (EventData::StreamEnd, _) => return Ok(outline),
            (EventData::Scalar { value, .. }, Some(Open::Mapping { seen, key: key @ None })) => {
                if !seen.insert(value.clone()) && value != "<<" {
                    outline.repeated_keys.push((value.clone(), span.line()));
                }
                *key = Some(value);
                continue;
            }
            (EventData::Scalar { value, style, tag, .. }, _) => {
                let kind =
                    if style == ScalarStyle::Plain && tag.is_none() { Type::of(&value) } else { Type::Str };
                let key = |each: &Open| match each {
                    Open::List => "[]".to_owned(),
                    Open::Mapping { key, .. } => key.clone().unwrap_or_default(),
                };
                outline.scalars.push(Scalar {
                    keys: open.iter().map(key).collect(),
                    text: value,
                    kind,
                    line: span.line(),
                });
            }
            (event @ (EventData::SequenceStart { .. } | EventData::MappingStart { .. }), _) => {
                check_depth(open.len())?;
                let is_list = matches!(event, EventData::SequenceStart { .. });
                open.push(if is_list {
                    Open::List
                } else {
                    Open::Mapping { seen: HashSet::new(), key: None }
                });
                continue;
            }
            (EventData::SequenceEnd | EventData::MappingEnd, _) => _ = open.pop(),
            (EventData::Alias { .. }, _) => {}
            _ => continue,
        }
        // A node has ended: the value of a key, or else a key that is no scalar.
        if let Some(Open::Mapping { key, .. }) = open.last_mut() {
            *key = key.is_none().then(String::new);
        }
    }
}
