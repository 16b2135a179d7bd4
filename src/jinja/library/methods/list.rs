//! The methods of `list` and `tuple`.

use std::ops::Range;

use crate::jinja::library::{Args, Slot, elements, operators};
use crate::value::{Error, List, Result, Value, check_items};

pub const NAMES: &[&str] =
    &["append", "clear", "copy", "count", "extend", "index", "insert", "pop", "remove", "reverse", "sort"];

pub fn call(value: &Value, name: &str, args: Args) -> Result<Value> {
    match (value, name) {
        (_, "count") => {
            let [wanted] = args.unnamed()?.require(["value"])?;
            let count = |count: usize, item: &Value| Ok(count + usize::from(item.equals(&wanted)?));
            value.iterate()?.iter().try_fold(0, count).map(Value::from)
        }
        (_, "index") => {
            let [wanted, start, stop] = args.unnamed()?.bind(["value", "start", "stop"])?;
            if let (Some(wanted), None) = (&wanted, &start)
                && let Some(Some(at)) = value.indexed_position(wanted)
            {
                return Ok(at.into());
            }
            let items = elements::items(value)?;
            let range = place(start.int_or(0)?, items.len())..place(stop.int_or(i64::MAX)?, items.len());
            position(&items, range, wanted.required("value")?).map(Value::from)
        }
        (_, "copy") => {
            args.none().and_then(|()| operators::slice(value, &Value::None, &Value::None, &Value::None))
        }
        (Value::List(list), "pop") => pop(list, args.unnamed()?.bind(["index"])?[0].int_or(-1)?),
        (Value::List(list), _) => change(list, name, args).map(|()| Value::None),
        _ => Err(super::unsupported(value.type_name(), name)),
    }
}

fn change(list: &List, name: &str, args: Args) -> Result<()> {
    let apply = |change: &dyn Fn(&mut Vec<Value>)| {
        list.mutate(|items| {
            change(items);
            check_items(items.len())
        })
    };
    match name {
        "append" => {
            let [item] = args.unnamed()?.require(["object"])?;
            apply(&|items| items.push(item.clone()))
        }
        "__setitem__" => {
            let [index, item] = args.unnamed()?.require(["index", "object"])?;
            let (index, length) = (index.expect_int()?, list.len() as i64);
            if !(-length..length).contains(&index) {
                return Err(Error::new("list assignment index out of range"));
            }
            apply(&|items| items[index.rem_euclid(length) as usize] = item.clone())
        }
        "extend" => {
            let more = elements::items(&args.unnamed()?.require(["iterable"])?[0])?;
            apply(&|items| items.extend_from_slice(&more))
        }
        "insert" => {
            let [index, item] = args.unnamed()?.require(["index", "object"])?;
            let index = index.expect_int()?;
            apply(&|items| items.insert(place(index, items.len()), item.clone()))
        }
        "remove" => {
            let [wanted] = args.unnamed()?.require(["value"])?;
            let index = position(&list.items(), 0..list.len(), &wanted)?;
            pop(list, index as i64).map(drop)
        }
        "sort" if !args.positional.is_empty() => Err(Error::new("takes no positional arguments")),
        "sort" => {
            let [key, reverse] = args.bind(["key", "reverse"])?;
            if key.given().is_some() {
                return Err(Error::unsupported("list.sort with a key function"));
            }
            let sorted =
                elements::sorted_by(&list.items(), reverse.int_or(0)? != 0, |item| Ok(item.clone()))?;
            apply(&|items| items.clone_from(&sorted))
        }
        "reverse" => args.none().and_then(|()| apply(&|items| items.reverse())),
        _ => args.none().and_then(|()| apply(&Vec::clear)),
    }
}

fn pop(list: &List, index: i64) -> Result<Value> {
    list.mutate(|items| {
        let length = items.len() as i64;
        if !(-length..length).contains(&index) {
            return Err(Error::new("pop index out of range, or the list is empty"));
        }
        Ok(items.remove(place(index, items.len())))
    })
}

/// A position that counts from the end if negative, and stops at either end.
fn place(index: i64, length: usize) -> usize {
    if index < 0 { index + length as i64 } else { index }.clamp(0, length as i64) as usize
}

fn position(items: &[Value], range: Range<usize>, wanted: &Value) -> Result<usize> {
    for (index, item) in items.iter().enumerate().take(range.end).skip(range.start) {
        if item.equals(wanted)? {
            return Ok(index);
        }
    }
    Err(Error::new(format!("{} is not in list", wanted.repr()?)))
}
