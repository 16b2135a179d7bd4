//! The methods of `dict`. As in Ansible, `keys`, `values` and `items` give lists.

use crate::jinja::library::{Args, Slot, elements};
use crate::value::{Dict, Error, Map, Result, Value, check_items};

pub const NAMES: &[&str] = &[
    "clear",
    "copy",
    "fromkeys",
    "get",
    "items",
    "keys",
    "pop",
    "popitem",
    "setdefault",
    "update",
    "values",
];

pub fn call(dict: &Dict, name: &str, args: Args) -> Result<Value> {
    match name {
        "get" | "pop" | "setdefault" => keyed(dict, name, args),
        "has_key" => dict.contains(args.require(["key"])?[0].as_key()?).map(Value::Bool),
        "__setitem__" => {
            let [key, value] = args.unnamed()?.require(["key", "value"])?;
            update(dict, Args::new([Value::dict([(key.as_key()?.clone(), value)])])).map(|()| Value::None)
        }
        "update" => update(dict, args).map(|()| Value::None),
        "fromkeys" => {
            let [keys, value] = args.unnamed()?.bind(["iterable", "value"])?;
            let entry = |key: &Value| Ok((key.as_key()?.clone(), value.clone().unwrap_or_default()));
            keys.required("iterable")?.iterate()?.iter().map(entry).collect::<Result<Map>>().map(Value::from)
        }
        _ => args.none().and_then(|()| whole(dict, name)),
    }
}

fn whole(dict: &Dict, name: &str) -> Result<Value> {
    // Only a variable's dict gives up on an undefined value; a literal hands it on.
    let entries = || if let Dict::Lazy(_) = dict { elements::entries(dict) } else { dict.entries() };
    match name {
        "keys" | "iterkeys" => dict.keys().map(Value::from),
        "values" | "itervalues" => Ok(Value::list(entries()?.values().cloned())),
        "items" | "iteritems" => Ok(Value::list(entries()?.iter().map(elements::pair))),
        "copy" => Ok(Map::clone(&*dict.entries()?).into()),
        "popitem" => dict.mutate(|map| {
            let (key, value) = map.pop().ok_or_else(|| Error::new("the dictionary is empty"))?;
            Ok(Value::tuple([key, value]))
        }),
        _ => dict.mutate(|map| {
            map.clear();
            Ok(Value::None)
        }),
    }
}

fn keyed(dict: &Dict, name: &str, args: Args) -> Result<Value> {
    let [key, default] = args.bind(["key", "default"])?;
    let key = key.required("key")?.as_key()?;
    match (name, dict.get(key)) {
        ("pop", Some(_)) => dict.mutate(|map| Ok(map.shift_remove(key).unwrap_or_default())),
        ("pop", None) => default.ok_or_else(|| Error::new(format!("the key {key:?} is missing"))),
        (_, Some(value)) => Ok(value),
        ("get", None) => Ok(default.unwrap_or_default()),
        _ => dict.mutate(|map| Ok(map.entry(key.clone()).or_insert(default.unwrap_or_default()).clone())),
    }
}

fn update(dict: &Dict, args: Args) -> Result<()> {
    let added = entries_from(args)?;
    dict.mutate(|map| {
        map.extend(added);
        check_items(map.len())
    })
}

/// What `dict(...)` and `update(...)` make of their arguments: a dict or pairs, then keywords.
pub fn entries_from(args: Args) -> Result<Map> {
    let mut entries = match &Args::new(args.positional).bind(["other"])?[0] {
        None => Map::default(),
        Some(Value::Dict(other)) => Map::clone(&*elements::entries(other)?),
        Some(pairs) => {
            let entry = |pair: &Value| {
                let (key, value) = elements::unpack_pair(pair)?;
                Ok((key.as_key()?.clone(), value))
            };
            pairs.iterate()?.iter().map(entry).collect::<Result<Map>>()?
        }
    };
    entries.extend(args.keywords.into_iter().map(|(name, value)| (name.into(), value)));
    Ok(entries)
}
