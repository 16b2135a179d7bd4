//! Filters that bring nested lists to the top.

use crate::jinja::library::registry::Table;
use crate::jinja::library::{Args, Context, Slot, elements};
use crate::value::{Error, Result, Value, check_depth, check_items};

pub const TABLE: Table = &[("flatten", flatten_filter), ("subelements", subelements)];

/// A list, a tuple or a range: what Ansible calls a sequence.
pub fn is_sequence(value: &Value) -> bool {
    matches!(value.plain(), Value::List(_) | Value::Tuple(_)) || value.type_name() == "range"
}

fn flatten_filter(_: &dyn Context, value: &Value, args: Args) -> Result<Value> {
    let [levels, skip_nulls] = args.bind(["levels", "skip_nulls"])?;
    let levels = levels.given().map_or(Ok(f64::INFINITY), Value::expect_float)?;
    flatten(&value.iterate()?, levels as usize, skip_nulls.flag_or(true)?).map(Value::from)
}

/// Nulls are `None` and the strings "None" and "null".
pub fn flatten(items: &[Value], levels: usize, skip_nulls: bool) -> Result<Vec<Value>> {
    let mut flattener = Flattener { levels, skip_nulls, flat: Vec::new(), visited: 0 };
    flattener.add(items, 0)?;
    Ok(flattener.flat)
}

struct Flattener {
    levels: usize,
    skip_nulls: bool,
    flat: Vec<Value>,
    /// Counted apart from the result, which a vast tree of empty lists leaves empty.
    visited: usize,
}

impl Flattener {
    fn add(&mut self, items: &[Value], depth: usize) -> Result<()> {
        check_depth(depth)?;
        self.visited += items.len();
        check_items(self.flat.len().max(self.visited / 4))?;
        for item in items {
            // Ansible compares each item with null, and that reads what the item holds.
            match item.defined()? {
                Value::Dict(dict) if self.skip_nulls && item.type_name() == "dict" => {
                    drop(elements::entries(dict)?)
                }
                Value::List(_) if self.skip_nulls => drop(elements::items(item)?),
                _ => {}
            }
            if is_sequence(item) && depth < self.levels {
                self.add(&item.iterate()?, depth + 1)?;
            } else if !(self.skip_nulls && (item.is_none() || matches!(item.as_str(), Some("None" | "null"))))
            {
                self.flat.push(item.clone());
            }
        }
        Ok(())
    }
}

fn subelements(_: &dyn Context, value: &Value, args: Args) -> Result<Value> {
    let [keys, skip_missing] = args.bind(["subelements", "skip_missing"])?;
    let parents = match value {
        Value::Dict(dict) => dict.entries()?.values().cloned().collect(),
        Value::List(list) => list.items().to_vec(),
        _ => return Err(value.mismatch("a list of dicts or a nested dict")),
    };
    let keys = match keys.required("subelements")? {
        Value::List(keys) => keys.items().to_vec(),
        dotted => dotted.expect_str()?.split('.').map(Value::from).collect(),
    };
    let mut pairs = Vec::new();
    for parent in parents {
        match descend(&parent, &keys)? {
            Some(children @ Value::List(_)) => {
                let pair = |child: &Value| Value::tuple([parent.clone(), child.clone()]);
                pairs.extend(elements::items(&children)?.iter().map(pair));
            }
            Some(other) => return Err(other.mismatch(&format!("a list under {keys:?}"))),
            None if skip_missing.flag_or(false)? => {}
            None => return Err(Error::new(format!("could not find {keys:?} in an item"))),
        }
        check_items(pairs.len())?;
    }
    Ok(pairs.into())
}

/// `None` if a dict lacks one of the keys.
fn descend(parent: &Value, keys: &[Value]) -> Result<Option<Value>> {
    let mut value = parent.clone();
    for key in keys {
        let Some(inner) = elements::subscript(&value, key)? else { return Ok(None) };
        value = inner;
    }
    Ok(Some(value))
}
