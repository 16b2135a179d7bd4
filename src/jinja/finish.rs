//! Turns what a template computed into plain data: nothing lazy, omitted or undefined is left.

use super::joining::Verbatim;
use crate::limits;
use crate::value::{Bytes, Dict, Error, List, Map, Result, Value, check_depth, draft};

#[derive(Clone, Copy, PartialEq)]
pub enum Finish {
    /// For printing among other text, where an object such as a range may stay.
    Print,
    /// For a task's argument or a file.
    Strict,
    /// For storing: unknown parts stay as markers.
    KeepUnknown,
}

#[derive(Default)]
struct Met {
    faults: Vec<Error>,
    /// A list that holds another twice, many levels deep, is small in memory and endless to walk.
    values: usize,
}

/// It fails with every marker that it finds.
pub fn finish(value: &Value, mode: Finish) -> Result<Value> {
    let mut met = Met::default();
    let finished = walk(value, mode, 0, &mut met)?;
    match Error::join(met.faults) {
        Some(error) if mode == Finish::Print => Err(error),
        Some(error) if error.is_unknown() || value.defined().is_err() => Err(draft::attach(error, value)),
        Some(error) => Err(error),
        None => Ok(finished.unwrap_or_else(|| value.clone())),
    }
}

/// `None` if the value is finished as it is, so that large shared lists are not copied.
fn walk(value: &Value, mode: Finish, depth: usize, met: &mut Met) -> Result<Option<Value>> {
    check_depth(depth)?;
    met.values += 1;
    if met.values > limits::RESULT_VALUES {
        return Err(Error::limit("one result", format_args!("{} values", limits::RESULT_VALUES)));
    }
    Ok(match value {
        Value::Marker(error) if error.is_final() => return Err(error.clone()),
        Value::Marker(error) if mode == Finish::KeepUnknown && error.is_unknown() => None,
        Value::Marker(error) => {
            met.faults.push(error.clone());
            None
        }
        Value::List(_) | Value::Tuple(_) => {
            let items = value.iterate()?;
            let mut copy = (!matches!(value, Value::List(List::Plain(_)))).then(Vec::new);
            for (index, item) in items.iter().enumerate() {
                let (finished, omitted) = (walk(item, mode, depth + 1, met)?, matches!(item, Value::Omit));
                if finished.is_some() || omitted || copy.is_some() {
                    let copy = copy.get_or_insert_with(|| items[..index].to_vec());
                    copy.extend((!omitted).then(|| finished.unwrap_or_else(|| item.clone())));
                }
            }
            copy.map(Value::from)
        }
        Value::Dict(dict) => {
            let entries = match dict.entries() {
                Err(error) if error.is_unknown() => return walk(&error.into(), mode, depth, met),
                entries => entries?,
            };
            let mut copy = (!matches!(dict, Dict::Plain(_))).then(Map::default);
            for (index, (key, item)) in entries.iter().enumerate() {
                let (finished, omitted) = (walk(item, mode, depth + 1, met)?, matches!(item, Value::Omit));
                if finished.is_some() || omitted || copy.is_some() {
                    let earlier = || {
                        entries.iter().take(index).map(|(key, item)| (key.clone(), item.clone())).collect()
                    };
                    let entry = (!omitted).then(|| (key.clone(), finished.unwrap_or_else(|| item.clone())));
                    copy.get_or_insert_with(earlier).extend(entry);
                }
            }
            copy.map(Value::from)
        }
        Value::Object(_) if mode == Finish::Print || !matches!(value.bare(), Value::Object(_)) => None,
        Value::Object(_) if mode == Finish::KeepUnknown && value.as_object::<Verbatim>().is_some() => None,
        Value::Object(_) if value.as_object::<Bytes>().is_some() => None,
        Value::Object(object) => match object.base() {
            Some(data) => Some(walk(data, mode, depth + 1, met)?.unwrap_or_else(|| data.clone())),
            None => {
                return Err(Error::new(format!("a value of type '{}' cannot be stored", object.type_name())));
            }
        },
        _ => None,
    })
}
