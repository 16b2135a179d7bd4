//! Filters that merge dicts, or turn them into lists and back.

use super::nesting::{flatten, is_sequence};
use super::sets::Seen;
use crate::input::ansible_version::Behaviour;
use crate::jinja::library::registry::Table;
use crate::jinja::library::{Args, Context, Slot, elements};
use crate::value::{Error, Map, Result, Value, check_depth, check_items};

pub const TABLE: Table = &[
    ("combine", combine),
    ("dict2items", dict2items),
    ("items", |_, value, args| {
        args.none().and_then(|()| elements::pairs(value.expect_dict()?)).map(Value::from)
    }),
    ("items2dict", items2dict),
    ("rekey_on_member", rekey_on_member),
];

const LIST_MERGES: [&str; 6] = ["replace", "keep", "append", "prepend", "append_rp", "prepend_rp"];

struct Merge<'a> {
    recursive: bool,
    /// One of `LIST_MERGES`.
    lists: &'a str,
    entries_seen: usize,
}

fn combine(context: &dyn Context, value: &Value, mut args: Args) -> Result<Value> {
    let mut terms = std::mem::take(&mut args.positional);
    terms.insert(0, value.clone());
    let [recursive, lists] = args.bind(["recursive", "list_merge"])?;
    let mut merge =
        Merge { recursive: recursive.flag_or(false)?, lists: lists.str_or("replace")?, entries_seen: 0 };
    let mut dicts = flatten(&terms, 1, true)?;
    if dicts.len() > 1
        && !context.has(Behaviour::CombineTakesHostvars)
        && let Some(view) = dicts.iter().find(|dict| dict.type_name().starts_with("HostVars"))
    {
        return Err(view
            .mismatch("a dictionary")
            .help("Ansible does not combine `hostvars`; wrap it in `dict(...)`"));
    }
    let last = dicts.pop().unwrap_or_else(|| Map::default().into());
    if !dicts.is_empty() && !LIST_MERGES.contains(&merge.lists) {
        return Err(Error::new(format!("'list_merge' must be one of {}", LIST_MERGES.join(", "))));
    }
    dicts.iter().rev().try_fold(last, |over, under| merge.dicts(under, &over, 0))
}

impl Merge<'_> {
    fn dicts(&mut self, under: &Value, over: &Value, depth: usize) -> Result<Value> {
        check_depth(depth)?;
        let (kept, added) = (elements::entries(under.expect_dict()?)?, over.expect_dict()?);
        // Equal dicts are not merged at all, so their lists are not doubled.
        if kept.is_empty() || self.are_equal(under, over)? {
            return Ok(Map::clone(&*added.entries()?).into());
        }
        if added.keys()?.is_empty() {
            return Ok(under.clone());
        }
        let mut merged = Map::clone(&kept);
        for (key, new) in elements::entries(added)?.iter() {
            let value = match merged.get(key) {
                Some(old) => self.values(old, new, depth)?,
                None => new.clone(),
            };
            merged.insert(key.clone(), value);
        }
        self.entries_seen += if depth > 0 { merged.len() } else { 0 };
        check_items(self.entries_seen.max(merged.len()))?;
        Ok(merged.into())
    }

    fn are_equal(&self, under: &Value, over: &Value) -> Result<bool> {
        match under.equals(over) {
            Err(error) if error.is_unknown() && matches!(self.lists, "replace" | "keep") => Ok(false),
            verdict => verdict,
        }
    }

    fn values(&mut self, old: &Value, new: &Value, depth: usize) -> Result<Value> {
        match (old, new) {
            (Value::Dict(_), Value::Dict(_)) if self.recursive => self.dicts(old, new, depth + 1),
            (Value::List(old), Value::List(new)) if self.lists != "replace" => {
                self.lists(&old.items(), &new.items())
            }
            (Value::Marker(_), Value::Dict(_)) if self.recursive => Ok(old.clone()),
            (Value::Marker(_), Value::List(_)) if self.lists != "replace" => Ok(old.clone()),
            _ => Ok(new.clone()),
        }
    }

    fn lists(&self, old: &[Value], new: &[Value]) -> Result<Value> {
        check_items(old.len() + new.len())?;
        let old = if self.lists.ends_with("_rp") { &Seen::of(new)?.sift(old, false)? } else { old };
        Ok(match self.lists {
            "keep" => old.to_vec(),
            "append" | "append_rp" => [old, new].concat(),
            _ => [new, old].concat(),
        }
        .into())
    }
}

fn field_names(args: Args) -> Result<(Value, Value)> {
    let [key, value] = args.bind(["key_name", "value_name"])?;
    let (key, value) = (key.unwrap_or_else(|| "key".into()), value.unwrap_or_else(|| "value".into()));
    key.as_key().and(value.as_key())?;
    Ok((key, value))
}

fn dict2items(context: &dyn Context, value: &Value, args: Args) -> Result<Value> {
    let (key_name, value_name) = field_names(args)?;
    let item = |(key, value): (&Value, &Value)| {
        Value::dict([(key_name.clone(), key.clone()), (value_name.clone(), value.clone())])
    };
    let dict = value.expect_dict()?;
    let entries =
        if context.has(Behaviour::UnwrappedContainers) { dict.entries() } else { elements::entries(dict) };
    Ok(Value::list(entries?.iter().map(item)))
}

fn field(item: &Value, name: &Value) -> Result<Value> {
    let found = elements::subscript(item, name)?;
    elements::movable(&found.ok_or_else(|| Error::new(format!("an item lacks the key {name:?}")))?).cloned()
}

fn items2dict(_: &dyn Context, value: &Value, args: Args) -> Result<Value> {
    let (key_name, value_name) = field_names(args)?;
    if !is_sequence(value) {
        return Err(value.mismatch("a list"));
    }
    let entry = |item| Ok((field(item, &key_name)?.as_key()?.clone(), field(item, &value_name)?));
    value.iterate()?.iter().map(entry).collect::<Result<Map>>().map(Value::from)
}

fn rekey_on_member(_: &dyn Context, value: &Value, args: Args) -> Result<Value> {
    let [name, duplicates] = args.bind(["key", "duplicates"])?;
    let (name, duplicates) = (name.required("key")?, duplicates.str_or("error")?);
    if !["error", "overwrite"].contains(&duplicates) {
        return Err(Error::new("'duplicates' must be 'error' or 'overwrite'"));
    }
    let items = match value {
        Value::Dict(dict) => dict.entries()?.values().cloned().collect(),
        _ => value.as_sequence().ok_or_else(|| value.mismatch("a list or a dictionary"))?.to_vec(),
    };
    let mut rekeyed = Map::default();
    for item in items {
        let key = item.expect_dict().and_then(|_| field(&item, name))?;
        if rekeyed.insert(key.as_key()?.clone(), item).is_some() && duplicates == "error" {
            return Err(Error::new(format!("the key {key:?} is not unique")));
        }
    }
    Ok(rekeyed.into())
}
