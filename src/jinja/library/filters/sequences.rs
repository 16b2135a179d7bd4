//! Filters that measure, join, add up or cut a sequence.

use super::keys::Path;
use crate::input::ansible_version::Behaviour;
use crate::jinja::library::operators::{self, Operator};
use crate::jinja::library::registry::Table;
use crate::jinja::library::{Args, Context, Slot, elements};
use crate::value::{Error, Missing, Result, Value, budget, check_items, check_text};

pub const TABLE: Table = &[
    ("batch", batch),
    ("count", length),
    ("first", |_, value, args| args.none().and_then(|()| end(value, false))),
    ("join", join),
    ("last", |_, value, args| args.none().and_then(|()| end(value, true))),
    ("length", length),
    ("list", list),
    ("reverse", reverse),
    ("slice", slice),
    ("sum", sum),
];

/// What a filter gives when it is to pick from nothing.
pub fn nothing_to_pick(which: &str) -> Value {
    Error::undefined(format!("there is no {which} item: the sequence is empty"), Missing::default()).into()
}

fn length(_: &dyn Context, value: &Value, args: Args) -> Result<Value> {
    args.none()?;
    value.length().map(Value::from)
}

/// A new list, so that `to_yaml` does not take it for the old one.
fn list(context: &dyn Context, value: &Value, args: Args) -> Result<Value> {
    args.none()?;
    Ok(elements::moved(context, value)?.to_vec().into())
}

fn end(value: &Value, is_last: bool) -> Result<Value> {
    let place = |length: usize| if is_last { length.saturating_sub(1) } else { 0 };
    let found = match value {
        Value::List(list) => list.get(place(list.len())),
        _ => value.iterate().map(|items| items.get(place(items.len())).cloned())?,
    };
    Ok(found.unwrap_or_else(|| nothing_to_pick(if is_last { "last" } else { "first" })))
}

fn reverse(context: &dyn Context, value: &Value, args: Args) -> Result<Value> {
    args.none()?;
    match value.as_str() {
        Some(_) => operators::slice(value, &Value::None, &Value::None, &Value::Int(-1)),
        None => Ok(Value::list(elements::moved(context, value)?.iter().rev().cloned())),
    }
}

fn join(context: &dyn Context, value: &Value, args: Args) -> Result<Value> {
    let [separator, attribute] = args.bind(["d", "attribute"])?;
    let separator = separator.map_or_else(|| Ok("".into()), |given| given.expose_text())?;
    let path = attribute.given().map(|attribute| Path::new(context, Some(attribute)));
    let mut out = String::with_capacity(256);
    for (index, item) in elements::items(value)?.iter().enumerate() {
        out.push_str(if index > 0 { &separator } else { "" });
        match &path {
            Some(path) => path.follow(item, None)?.write_text(&mut out)?,
            None => item.write_text(&mut out)?,
        }
        check_text(out.len())?;
    }
    Ok(out.into())
}

/// Neumaier's method, which keeps what each addition rounds away.
fn compensated_sum(start: f64, terms: impl Iterator<Item = f64>) -> f64 {
    let (total, lost) = terms.fold((start, 0.0), |(total, lost): (f64, f64), term| {
        let (larger, smaller) = if total.abs() >= term.abs() { (total, term) } else { (term, total) };
        (total + term, lost + ((larger - (total + term)) + smaller))
    });
    if lost.is_finite() { total + lost } else { total }
}

fn sum(context: &dyn Context, value: &Value, args: Args) -> Result<Value> {
    let [attribute, start] = args.bind(["attribute", "start"])?;
    let (path, items) = (Path::new(context, attribute.given()), value.iterate()?);
    let mut terms = items.iter().map(|item| path.follow(item, None));
    match start.unwrap_or(Value::Int(0)) {
        Value::Str(_) => Err(Error::new("cannot sum strings: use 'join'")),
        Value::List(start) => {
            // Adding lists one to another would copy the total each time.
            let mut total = start.items().to_vec();
            for term in terms {
                match term? {
                    Value::List(more) => total.extend_from_slice(&more.items()),
                    other => return Err(other.mismatch("a list")),
                }
                check_items(total.len())?;
            }
            Ok(total.into())
        }
        Value::Int(start) if context.has(Behaviour::CompensatedSum) => {
            let terms = terms.collect::<Result<Vec<_>>>()?;
            match terms.iter().all(|term| matches!(term, Value::Float(_))) && !terms.is_empty() {
                true => Ok(compensated_sum(start as f64, terms.iter().filter_map(Value::as_float)).into()),
                false => terms
                    .iter()
                    .try_fold(start.into(), |total, term| operators::binary(Operator::Add, &total, term)),
            }
        }
        start => terms.try_fold(start, |total, term| {
            budget::spend(total.as_sequence().map_or(1, |items| items.len()))?;
            operators::binary(Operator::Add, &total, &term?)
        }),
    }
}

fn batch(_: &dyn Context, value: &Value, args: Args) -> Result<Value> {
    let [size, filler] = args.bind(["linecount", "fill_with"])?;
    let size = match size.required("linecount")? {
        Value::Float(size) if size.fract() == 0.0 && filler.given().is_none() => *size as i64,
        size => size.as_int().ok_or_else(|| Error::unsupported("a batch size that is no integer"))?,
    };
    let size = usize::try_from(size).ok().filter(|size| *size > 0);
    let size = size.ok_or_else(|| Error::unsupported("a batch size below 1"))?;
    let row = |items: &[Value]| {
        let mut row = items.to_vec();
        if let Some(filler) = filler.given() {
            check_items(size)?;
            row.resize(size, filler.clone());
        }
        Ok(row.into())
    };
    elements::items(value)?.chunks(size).map(row).collect::<Result<Vec<Value>>>().map(Value::from)
}

fn slice(_: &dyn Context, value: &Value, args: Args) -> Result<Value> {
    let [count, filler] = args.bind(["slices", "fill_with"])?;
    let (items, count) = (elements::items(value)?, count.required("slices")?.expect_int()?);
    if count == 0 {
        return Err(Error::new("cannot cut into zero slices"));
    }
    let count = count.max(0) as usize;
    check_items(count)?;
    let mut rest = items.iter();
    Ok(Value::list((0..count).map(|index| {
        let is_long = index < items.len() % count;
        let column = rest.by_ref().take(items.len() / count + usize::from(is_long));
        Value::list(column.chain(filler.given().filter(|_| !is_long)).cloned())
    })))
}
