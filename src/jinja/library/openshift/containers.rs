//! Filters that pick from lists and dicts, or reshape them.

use super::{dig, field, map_items};
use crate::jinja::library::options::list;
use crate::jinja::library::registry::Table;
use crate::jinja::library::{Args, Context, Slot, elements};
use crate::python::re::{Flags, Regex};
use crate::value::{Error, Map, Result, Value, check_depth, check_items};

pub const FILTERS: Table = &[
    ("oo_collect", collect),
    ("oo_select_keys", |_, input, args| select_keys(input, &args.require(["keys"])?[0])),
    ("oo_select_keys_from_list", |_, input, args| {
        let [keys] = args.require(["keys"])?;
        concatenate(&map_items(input, |item| select_keys(item, &keys))?)
    }),
    ("oo_get_hosts_from_hostvars", |_, input, args| select_keys(input, &args.require(["hosts"])?[0])),
    ("oo_flatten", |_, input, args| args.none().and(concatenate(input))),
    ("oo_filter_list", filter_list),
    ("oo_merge_dicts", |_, input, args| merge(input, &args.require(["second_dict"])?[0])),
    ("oo_merge_hostvars", |context, input, args| {
        let [variables, host] = args.require(["variables", "inventory_hostname"])?;
        merge(&context.item(input, &host)?, &variables)
    }),
    ("oo_dict_to_list_of_dict", dict_to_list),
    ("oo_list_of_dict_to_dict_from_key", index_by_key),
    ("odc_join_files_from_dict", |_, input, args| {
        let entry = |file: &Value| Ok((field(file, "name")?.as_key()?.clone(), field(file, "path")?));
        merge(
            &args.require(["inc_dict"])?[0],
            &list(input)?.iter().map(entry).collect::<Result<Map>>()?.into(),
        )
    }),
    ("entry_from_name_value_pair", |_, input, args| {
        let [key, name, value] = args.bind(["key", "key_label", "value_label"])?;
        field(&find(input, &[name.str_or("name")?], key.required("key")?)?, value.str_or("value")?)
    }),
    ("entry_from_named_pair", |_, input, args| {
        field(&find(&field(input, "results")?, &["item", "name"], &args.require(["key"])?[0])?, "content")
    }),
    ("flatten_dict", |_, input, args| {
        let [parent] = args.bind(["parent_key"])?;
        let mut flat = Map::default();
        flatten_dict(input, parent.given(), &mut flat, 0).map(|()| flat.into())
    }),
    ("vars_with_pattern", names_with_pattern),
    ("walk", |_, input, args| {
        let [path, default, delimiter] = args.bind(["path", "default", "delimiter"])?;
        let found = dig(input, path.required("path")?.expect_str()?.split(delimiter.str_or(".")?))?;
        Ok(found.unwrap_or(default.required("default")?.clone()))
    }),
];

/// One attribute of every item that has it and passes the filters. Inner lists come first.
fn collect(_: &dyn Context, input: &Value, args: Args) -> Result<Value> {
    fn gather(
        items: &Value,
        pick: &dyn Fn(&Value) -> Result<Value>,
        out: &mut Vec<Value>,
        depth: usize,
    ) -> Result<()> {
        check_depth(depth)?;
        let items = list(items)?;
        let (inner, plain): (Vec<_>, Vec<_>) = items.iter().partition(|item| matches!(item, Value::List(_)));
        inner.into_iter().try_for_each(|items| gather(items, pick, out, depth + 1))?;
        for item in plain {
            out.extend(Some(pick(item)?).filter(|found| !found.is_none()));
        }
        check_items(out.len())
    }
    let [attribute, filters] = args.bind(["attribute", "filters"])?;
    let attribute = attribute.required("attribute")?.expect_str()?;
    let filters = filters.given().map(|it| it.expect_dict()?.entries()).transpose()?.unwrap_or_default();
    let pick = |item: &Value| {
        for (path, wanted) in filters.iter() {
            if !Value::from(dig(item, path.expect_str()?.split('.'))?).equals(wanted)? {
                return Ok(Value::None);
            }
        }
        Ok(dig(item, attribute.split('.'))?.into())
    };
    let mut found = Vec::new();
    gather(input, &pick, &mut found, 0).map(|()| found.into())
}

fn select_keys(input: &Value, keys: &Value) -> Result<Value> {
    let (dict, mut found) = (input.expect_dict()?, Vec::new());
    for key in list(keys)?.iter() {
        if dict.contains(key.as_key()?)? {
            found.extend(dict.get(key));
        }
    }
    Ok(found.into())
}

fn concatenate(input: &Value) -> Result<Value> {
    let mut flat = Vec::new();
    for inner in list(input)?.iter() {
        flat.extend_from_slice(&elements::items(inner)?);
        check_items(flat.len())?;
    }
    Ok(flat.into())
}

fn filter_list(_: &dyn Context, input: &Value, args: Args) -> Result<Value> {
    let [attribute] = args.require(["filter_attr"])?;
    let mut kept = Vec::new();
    for item in list(input)?.iter() {
        if dig(item, [attribute.expect_str()?])?.flag_or(false)? {
            kept.push(item.clone());
        }
    }
    Ok(kept.into())
}

fn merge(under: &Value, over: &Value) -> Result<Value> {
    let (under, over) = (under.expect_dict()?.entries()?, over.expect_dict()?.entries()?);
    Ok(Value::dict(under.iter().chain(over.iter()).map(|(key, value)| (key.clone(), value.clone()))))
}

fn dict_to_list(context: &dyn Context, input: &Value, args: Args) -> Result<Value> {
    let [key, value] = args.bind(["key_title", "value_title"])?;
    context.apply_filter(
        "dict2items",
        input,
        Args::new([key.str_or("key")?.into(), value.str_or("value")?.into()]),
    )
}

fn index_by_key(_: &dyn Context, input: &Value, args: Args) -> Result<Value> {
    let [name] = args.require(["keyname"])?;
    let entry = |item: &Value| {
        Ok((Value::from(item.expect_dict()?.get(name.as_key()?)).as_key()?.clone(), item.clone()))
    };
    input.iterate()?.iter().map(entry).collect::<Result<Map>>().map(Value::from)
}

/// The first item that has `wanted` under `keys`.
fn find(items: &Value, keys: &[&str], wanted: &Value) -> Result<Value> {
    for item in items.iterate()?.iter() {
        if Value::from(dig(item, keys.iter().copied())?).equals(wanted)? {
            return Ok(item.clone());
        }
    }
    Err(Error::new(format!("there is no entry named {wanted:?}")))
}

fn flatten_dict(input: &Value, parent: Option<&Value>, flat: &mut Map, depth: usize) -> Result<()> {
    check_depth(depth)?;
    for (key, value) in input.expect_dict()?.entries()?.iter() {
        let key = match parent {
            Some(parent) => format!("{}.{}", parent.expect_str()?, key.expect_str()?).into(),
            None => key.clone(),
        };
        match value.defined()? {
            Value::Dict(_) => flatten_dict(value, Some(&key), flat, depth + 1)?,
            _ => _ = flat.insert(key, value.clone()),
        }
    }
    check_items(flat.len())
}

fn names_with_pattern(_: &dyn Context, input: &Value, args: Args) -> Result<Value> {
    let [pattern] = args.bind(["pattern"])?;
    let (pattern, mut found) = (Regex::compile(pattern.str_or("")?, Flags::default())?, Vec::new());
    for name in input.iterate()?.iter() {
        found.extend(pattern.match_start(name.expect_str()?)?.map(|_| name.clone()));
    }
    Ok(found.into())
}
