//! The filters of `ansible.utils` that reshape nested data. Those of the same names in `community.general` do not recurse.

use std::sync::Arc;

use crate::jinja::library::community::key_pattern;
use crate::jinja::library::registry::Table;
use crate::jinja::library::{Args, Context, Slot, elements};
use crate::python::re::Regex;
use crate::value::{Error, Map, Result, Value, check_depth};

pub const FILTERS: Table = &[
    ("consolidate", consolidate),
    ("keep_keys", |_, input, args| {
        let (names, patterns) = targets(input, args)?;
        kept(input, &names, &patterns, 0)
    }),
    ("remove_keys", |_, input, args| without(input, &targets(input, args)?.1, 0)),
    ("replace_keys", replace_keys),
];

/// An option of the type `list`, which may also be text with commas.
fn list_option(value: &Value) -> Result<Vec<Value>> {
    match value.as_str() {
        Some(text) => Ok(text.split(',').map(Value::from).collect()),
        None if value.as_dict().is_some() => Err(value.mismatch("a list")),
        None => Ok(elements::items(value)?.to_vec()),
    }
}

/// A pattern, and whether Python would fail on a key that is not text.
struct Pattern(Arc<Regex>, bool);

impl Pattern {
    fn new(target: &Value, matching: &Option<Value>) -> Result<Self> {
        Ok(Self(key_pattern(target, matching)?, matching.is_some()))
    }

    fn fits(&self, key: &Value) -> Result<bool> {
        if key.as_str().is_none() && !self.1 {
            return Ok(false);
        }
        Ok(self.0.match_start(key.expect_str()?)?.is_some())
    }
}

fn any_fits(patterns: &[Pattern], key: &Value) -> Result<bool> {
    patterns.iter().try_fold(false, |fits, pattern| Ok(fits || pattern.fits(key)?))
}

fn is_container(value: &Value) -> bool {
    matches!(value, Value::List(_) | Value::Dict(_))
}

fn arguments(input: &Value, args: Args) -> Result<(Vec<Value>, Option<Value>)> {
    let [target, matching] = args.bind(["target", "matching_parameter"])?;
    if !is_container(input) {
        return Err(input.mismatch("a list or a dictionary"));
    }
    // Unlike `community.general`, it has no name for the default.
    if matching.as_ref().is_some_and(|it| !matches!(it.as_str(), Some("starts_with" | "ends_with" | "regex")))
    {
        return Err(Error::new("`matching_parameter` must be starts_with, ends_with or regex"));
    }
    Ok((list_option(target.required("target")?)?, matching))
}

fn targets(input: &Value, args: Args) -> Result<(Vec<Value>, Vec<Pattern>)> {
    let (names, matching) = arguments(input, args)?;
    let patterns = names.iter().map(|name| Pattern::new(name, &matching)).collect::<Result<_>>()?;
    Ok((names, patterns))
}

fn each_item(list: &Value, change: impl Fn(&Value) -> Result<Value>) -> Result<Vec<Value>> {
    elements::items(list)?.iter().map(change).collect()
}

/// A container is kept whole only under a name that is given in full. A name after it in `names` narrows it again.
fn kept(value: &Value, names: &[Value], patterns: &[Pattern], depth: usize) -> Result<Value> {
    check_depth(depth)?;
    let narrow = |inner: &Value| kept(inner, names, patterns, depth + 1);
    let dict = match value {
        Value::List(_) => return each_item(value, narrow).map(Value::from),
        Value::Dict(dict) => dict,
        _ => return Ok(value.clone()),
    };
    let is_filled = |it: &Value| !is_container(it) || it.length().is_ok_and(|length| length > 0);
    let mut entries = Map::default();
    for (key, inner) in elements::entries(dict)?.iter() {
        let outcome = if is_container(inner) {
            let narrowed = narrow(inner)?;
            let dense = narrowed.as_sequence().filter(|_| !names.is_empty());
            let dense = dense.map_or(narrowed.clone(), |items| {
                Value::list(items.iter().filter(|it| is_filled(it)).cloned())
            });
            match (names.last() == Some(key), is_filled(&dense), names.contains(key)) {
                (true, ..) | (false, false, true) => Some(inner.clone()),
                (false, true, _) => Some(dense),
                (false, false, false) => Some(narrowed).filter(is_filled),
            }
        } else {
            (names.contains(key) || any_fits(patterns, key)?).then(|| inner.clone())
        };
        entries.extend(outcome.map(|inner| (key.clone(), inner)));
    }
    Ok(entries.into())
}

/// Lists also lose every item that is false once its own keys are gone.
fn without(value: &Value, patterns: &[Pattern], depth: usize) -> Result<Value> {
    check_depth(depth)?;
    match value {
        Value::Dict(dict) => {
            let mut entries = Map::default();
            for (key, inner) in elements::entries(dict)?.iter() {
                if !any_fits(patterns, key)? {
                    entries.insert(key.clone(), without(inner, patterns, depth + 1)?);
                }
            }
            Ok(entries.into())
        }
        Value::List(_) => {
            let mut items = Vec::new();
            for item in elements::items(value)?.iter() {
                let rest = without(item, patterns, depth + 1)?;
                // A list is judged before it loses its own items.
                if if matches!(item, Value::List(_)) { item } else { &rest }.truthy()? {
                    items.push(rest);
                }
            }
            Ok(items.into())
        }
        _ => Ok(value.clone()),
    }
}

fn replace_keys(_: &dyn Context, input: &Value, args: Args) -> Result<Value> {
    let (changes, matching) = arguments(input, args)?;
    let renaming = |change: &Value| {
        let [before, after] =
            ["before", "after"].map(|key| change.expect_dict()?.get_str(key).required(key).cloned());
        Ok((Pattern::new(&before?, &matching)?, after?.expect_str()?.into()))
    };
    renamed(input, &changes.iter().map(renaming).collect::<Result<Vec<_>>>()?, 0)
}

/// A renamed key moves to the end.
fn renamed(value: &Value, changes: &[(Pattern, Value)], depth: usize) -> Result<Value> {
    check_depth(depth)?;
    let inner = |inner: &Value| renamed(inner, changes, depth + 1);
    let mut entries = match value {
        Value::List(_) => return each_item(value, inner).map(Value::from),
        Value::Dict(dict) => Map::clone(&*elements::entries(dict)?),
        _ => return Ok(value.clone()),
    };
    for (before, after) in changes {
        for key in Vec::from_iter(entries.keys().cloned()) {
            if before.fits(&key)? {
                let moved = entries.shift_remove(&key).unwrap_or_default();
                entries.insert(after.clone(), moved);
            }
        }
    }
    entries
        .iter()
        .map(|(key, value)| Ok((key.clone(), inner(value)?)))
        .collect::<Result<Map>>()
        .map(Value::from)
}

fn consolidate(_: &dyn Context, sources: &Value, args: Args) -> Result<Value> {
    let flags = args.bind(["fail_missing_match_key", "fail_missing_match_value", "fail_duplicate"])?;
    let [needs_key, needs_value, needs_one] = flags.map(|flag| match flag {
        None => Ok(true),
        Some(Value::Bool(flag)) => Ok(flag),
        Some(other) => {
            Err(Error::unsupported(format_args!("a {} for a flag of consolidate", other.type_name())))
        }
    });
    let (needs_key, needs_value, needs_one) = (needs_key?, needs_value?, needs_one?);
    let (mut tables, mut values) = (Vec::new(), Map::default());
    for source in elements::items(sources)?.iter() {
        let [name, key, data] =
            ["name", "match_key", "data"].map(|it| source.expect_dict()?.get_str(it).required(it).cloned());
        let (name, key, mut table) = (name?, key?, Map::default());
        for row in elements::items(&data?)?.iter() {
            match row.expect_dict()?.get_str(key.expect_str()?) {
                None if needs_key => {
                    return Err(Error::new(format!("an item of {name:?} has no key {key:?}")));
                }
                None => {}
                Some(value) if table.insert(value.as_key()?.clone(), row.clone()).is_some() && needs_one => {
                    return Err(Error::new(format!("two items of {name:?} have {value:?} as their {key:?}")));
                }
                Some(value) => drop(values.insert(value, Value::None)),
            }
        }
        tables.push((Value::from(name.expect_str()?), table));
    }
    let rows_of = |value: &Value| {
        let row = |(name, table): &(Value, Map)| match table.get(value) {
            None if needs_value => Err(Error::new(format!("{name:?} has no item for {value:?}"))),
            row => Ok((name.clone(), row.cloned().unwrap_or_else(|| Map::default().into()))),
        };
        Ok((value.clone(), tables.iter().map(row).collect::<Result<Map>>()?.into()))
    };
    let values = Vec::from_iter(values);
    elements::sort_keyed(&values, false)?
        .into_iter()
        .map(|(value, _)| rows_of(value))
        .collect::<Result<Map>>()
        .map(Value::from)
}
