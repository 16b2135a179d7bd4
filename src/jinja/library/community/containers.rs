//! Filters on lists and dicts.

use std::sync::Arc;

use crate::jinja::library::operators::{Operator, binary};
use crate::jinja::library::registry::Table;
use crate::jinja::library::{Args, Context, Slot, elements};
use crate::python::re::{self, Flags, Regex};
use crate::value::{Error, Map, Result, Value};

pub const FILTERS: Table = &[
    ("accumulate", accumulate),
    ("counter", counter),
    ("dict", |_, input, args| args.none().and(to_dict(input))),
    ("dict_kv", |_, input, args| {
        Ok(Value::dict([(args.require(["key"])?[0].as_key()?.clone(), input.clone())]))
    }),
    ("groupby_as_dict", groupby_as_dict),
    ("keep_keys", |_, input, args| select_keys(input, args, true)),
    ("remove_keys", |_, input, args| select_keys(input, args, false)),
    ("replace_keys", replace_keys),
    ("lists_difference", |_, input, args| combine_lists(input, args, |first, second| first && !second)),
    ("lists_intersect", |_, input, args| combine_lists(input, args, |first, second| first && second)),
    ("lists_symmetric_difference", |_, input, args| {
        combine_lists(input, args, |first, second| first != second)
    }),
    ("lists_union", |_, input, args| combine_lists(input, args, |_, _| true)),
    ("lists_mergeby", lists_mergeby),
];

fn sequence(value: &Value) -> Result<Arc<Vec<Value>>> {
    if value.as_dict().is_some() { Err(value.mismatch("a sequence")) } else { elements::items(value) }
}

fn accumulate(_: &dyn Context, input: &Value, args: Args) -> Result<Value> {
    args.none()?;
    let (mut totals, mut size) = (Vec::<Value>::new(), 0);
    for item in sequence(input)?.iter() {
        let total = totals.last().map_or(Ok(item.clone()), |total| binary(Operator::Add, total, item))?;
        size += total.length().unwrap_or(0);
        crate::value::check_items(size)?;
        totals.push(total);
    }
    Ok(totals.into())
}

fn counter(_: &dyn Context, input: &Value, args: Args) -> Result<Value> {
    args.none()?;
    let mut counts = indexmap::IndexMap::<Value, usize>::new();
    for item in sequence(input)?.iter() {
        *counts.entry(item.as_key()?.clone()).or_default() += 1;
    }
    Ok(Value::dict(counts))
}

fn to_dict(input: &Value) -> Result<Value> {
    if let Value::Dict(dict) = input {
        return Ok(Map::clone(&*dict.entries()?).into());
    }
    let entry = |pair: &Value| {
        elements::unpack_pair(pair).and_then(|(key, value)| Ok((key.as_key()?.clone(), value)))
    };
    input.iterate()?.iter().map(entry).collect::<Result<Map>>().map(Value::from)
}

fn groupby_as_dict(_: &dyn Context, input: &Value, args: Args) -> Result<Value> {
    let [attribute] = args.require(["attribute"])?;
    let mut grouped = Map::default();
    for item in sequence(input)?.iter() {
        let key = item.expect_dict()?.get(attribute.as_key()?);
        let key = key.ok_or_else(|| Error::new(format!("an item has no key {attribute:?}")))?;
        if grouped.insert(key.as_key()?.clone(), item.clone()).is_some() {
            return Err(Error::new(format!("two items have {key:?} as their {attribute:?}")));
        }
    }
    Ok(grouped.into())
}

pub fn key_pattern(target: &Value, matching: &Option<Value>) -> Result<Arc<Regex>> {
    let target = target.expect_str()?;
    let pattern = match matching.str_or("equal")? {
        "equal" => format!(r"{}\Z", re::escape(target)),
        "starts_with" => re::escape(target),
        "ends_with" => format!(r"(?s).*{}\Z", re::escape(target)),
        "regex" => target.into(),
        other => return Err(Error::new(format!("unknown matching_parameter '{other}'"))),
    };
    Regex::compile(&pattern, Flags::default())
}

/// Rewrites a list of dicts. `rename` gets each key and the first pattern to match it, and may drop it.
fn rekey(
    input: &Value,
    patterns: &[Arc<Regex>],
    rename: impl Fn(&Value, Option<usize>) -> Option<Value>,
) -> Result<Value> {
    if patterns.is_empty() {
        return Err(Error::new("the target is empty"));
    }
    let mut rewritten = Vec::new();
    for item in sequence(input)?.iter() {
        let mut entries = Map::default();
        for (key, value) in elements::entries(item.expect_dict()?)?.iter() {
            let matches = patterns.iter().map(|it| Ok(it.match_start(key.expect_str()?)?.is_some()));
            let first = matches.collect::<Result<Vec<_>>>()?.iter().position(|is_match| *is_match);
            entries.extend(rename(key, first).map(|key| (key, value.clone())));
        }
        rewritten.push(Value::from(entries));
    }
    Ok(rewritten.into())
}

fn select_keys(input: &Value, args: Args, keeps: bool) -> Result<Value> {
    let [target, matching] = args.bind(["target", "matching_parameter"])?;
    let target = target.required("target")?;
    let targets = target.as_sequence().unwrap_or_else(|| Arc::new(vec![target.clone()]));
    if !target.truthy()? || (targets.len() > 1 && matching.str_or("")? == "regex") {
        return Err(Error::new("the target must be some keys, or one regular expression"));
    }
    let patterns = targets.iter().map(|it| key_pattern(it, &matching)).collect::<Result<Vec<_>>>()?;
    rekey(input, &patterns, |key, first| (first.is_some() == keeps).then(|| key.clone()))
}

fn replace_keys(_: &dyn Context, input: &Value, args: Args) -> Result<Value> {
    let [target, matching] = args.bind(["target", "matching_parameter"])?;
    let (mut patterns, mut names) = (Vec::new(), Vec::new());
    for change in sequence(target.required("target")?)?.iter() {
        let change = change.expect_dict()?;
        patterns.push(key_pattern(change.get_str("before").required("before")?, &matching)?);
        names.push(Value::from(change.get_str("after").required("after")?.expect_str()?));
    }
    rekey(input, &patterns, |key, first| Some(first.map_or(key, |index| &names[index]).clone()))
}

/// The arguments, where a list of lists stands for those lists and an empty one for none.
fn spread(arguments: &[Value]) -> Result<Vec<Value>> {
    let mut lists = Vec::new();
    for argument in arguments {
        let items = argument.as_sequence().ok_or_else(|| argument.mismatch("a list"))?;
        match items.iter().all(|item| item.as_sequence().is_some()) {
            true => lists.extend_from_slice(&items),
            false => lists.push(argument.clone()),
        }
    }
    Ok(lists)
}

/// A set operation that keeps first-seen order. `keeps` is told which of the two lists hold an item.
fn combine_lists(input: &Value, mut args: Args, keeps: fn(bool, bool) -> bool) -> Result<Value> {
    let flattens = args.take_keyword("flatten").flag_or(false)?;
    let lists = [vec![input.clone()], args.unnamed()?.positional].concat();
    let mut lists = if flattens { spread(&lists)? } else { lists }.into_iter();
    let first = lists.next().unwrap_or_else(|| Vec::new().into());
    lists.try_fold(first, |first, second| {
        let mut holders = indexmap::IndexMap::<Value, [bool; 2]>::new();
        for (side, list) in [first, second].iter().enumerate() {
            for item in sequence(list)?.iter() {
                // Comparing fails on a marker at any depth, where hashing would pass over it.
                item.equals(item)?;
                holders.entry(item.clone()).or_default()[side] = true;
            }
        }
        Ok(Value::list(holders.into_iter().filter(|(_, held)| keeps(held[0], held[1])).map(|(item, _)| item)))
    })
}

/// Merges from the last list backwards, which matters for the modes that prepend and remove repeats.
fn lists_mergeby(context: &dyn Context, input: &Value, args: Args) -> Result<Value> {
    let Args { mut positional, keywords } = args;
    let index = positional.pop().ok_or_else(|| Error::new("needs the key to merge by"))?;
    let mut lists = spread(&[vec![input.clone()], positional].concat())?;
    let last = lists.pop().unwrap_or_else(|| Vec::new().into());
    lists.iter().try_rfold(last, |later, earlier| {
        let mut merged = Map::default();
        for item in sequence(earlier)?.iter().chain(sequence(&later)?.iter()) {
            if let Some(key) = item.expect_dict()?.get_str(index.expect_str()?) {
                let slot = merged.entry(key.as_key()?.clone()).or_insert_with(|| Map::default().into());
                let args = Args { positional: vec![item.clone()], keywords: keywords.clone() };
                *slot = context.apply_filter("combine", slot, args)?.defined()?.clone();
            }
        }
        let keyed: Vec<_> = merged.into_iter().collect();
        Ok(Value::list(elements::sort_keyed(&keyed, false)?.into_iter().map(|(_, item)| item.clone())))
    })
}
