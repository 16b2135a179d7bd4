//! `index_of`, `to_paths` and `get_path`, each a filter and a lookup.

use crate::jinja::library::registry::Table;
use crate::jinja::library::{Args, Call, Context, Lookup, Slot, elements};
use crate::value::{Error, Map, Result, Value, check_depth, check_items};

pub const FILTERS: Table = &[("get_path", get_path), ("index_of", index_of), ("to_paths", to_paths)];

pub fn lookup(name: &str) -> Option<Lookup> {
    Some(match name {
        "get_path" => |context, args| as_lookup(get_path, "var", context, args),
        "index_of" => |context, args| as_lookup(index_of, "data", context, args),
        "to_paths" => |context, args| as_lookup(to_paths, "var", context, args),
        _ => return None,
    })
}

/// The filter's input is the first term, or the keyword `input`.
fn as_lookup(filter: Call, input: &str, context: &dyn Context, mut args: Args) -> Result<Vec<Value>> {
    args.take_keyword("_subdir");
    let first =
        args.take_keyword(input).or_else(|| (!args.positional.is_empty()).then(|| args.positional.remove(0)));
    let found = filter(context, first.required(input)?.defined()?, args)?;
    Ok(if input == "data" && found.as_int().is_none() { found.iterate()?.to_vec() } else { vec![found] })
}

fn listed_if(wanted: Option<Value>, value: Value) -> Result<Value> {
    Ok(if wanted.flag_or(false)? { Value::list([value]) } else { value })
}

fn index_of(context: &dyn Context, data: &Value, args: Args) -> Result<Value> {
    let [test, operand, key, needs_key, as_list] =
        args.bind(["test", "value", "key", "fail_on_missing", "wantlist"])?;
    let written = test.required("test")?.expect_str()?;
    let test = match written {
        "!=" => "==",
        // Python's `lstrip`, which takes the first letters of `not none` too.
        _ if written.starts_with("not ") => written.trim_start_matches(['n', 'o', 't', ' ']),
        _ => written.trim_start_matches('!'),
    };
    let operand = match operand.given() {
        Some(one) if test == "in" && !matches!(one, Value::List(_)) => Some(Value::list([one.clone()])),
        other => other.cloned(),
    };
    let mut found = Vec::new();
    for (index, item) in data.as_sequence().ok_or_else(|| data.mismatch("a list"))?.iter().enumerate() {
        let subject = match key.given() {
            None => item.clone(),
            Some(key) => match item.expect_dict()?.get(key.as_key()?) {
                Some(subject) => subject,
                None if needs_key.flag_or(false)? => {
                    return Err(Error::new(format!("item {index} has no key {key:?}")));
                }
                None => continue,
            },
        };
        let holds = context.apply_test(test, &subject, Args::new(operand.clone()))?.truthy()?;
        found.extend((holds == (test == written)).then_some(Value::from(index)));
    }
    Ok(if found.len() == 1 && !as_list.flag_or(false)? { found.remove(0) } else { found.into() })
}

fn to_paths(_: &dyn Context, data: &Value, args: Args) -> Result<Value> {
    let [prefix, as_list] = args.bind(["prepend", "wantlist"])?;
    let prefix = prefix.given().map_or(Ok(""), Value::expect_str)?;
    if prefix.is_empty() && !data.truthy()? && data.as_str().is_none() {
        return listed_if(as_list, data.clone());
    }
    let mut paths = Map::default();
    gather_paths(data, prefix, &mut paths, 0)?;
    listed_if(as_list, paths.into())
}

fn gather_paths(value: &Value, path: &str, paths: &mut Map, depth: usize) -> Result<()> {
    check_depth(depth)?;
    check_items(paths.len())?;
    match value {
        Value::Dict(dict) if value.truthy()? => {
            elements::entries(dict)?.iter().try_for_each(|(key, item)| {
                let key = key.expect_str()?;
                let is_name = !key.starts_with(|it: char| it.is_ascii_digit())
                    && !key.is_empty()
                    && key.chars().all(|it| it.is_ascii_alphanumeric() || it == '_');
                let longer = match path {
                    "" => key.into(),
                    _ if is_name => format!("{path}.{key}"),
                    _ => format!("{path}['{key}']"),
                };
                gather_paths(item, &longer, paths, depth + 1)
            })
        }
        Value::List(list) if list.len() > 0 => elements::items(value)?
            .iter()
            .enumerate()
            .try_for_each(|(index, item)| gather_paths(item, &format!("{path}[{index}]"), paths, depth + 1)),
        _ => {
            paths.insert(path.into(), value.clone());
            Ok(())
        }
    }
}

/// The path is an expression whose only variables are the dict's keys.
fn get_path(context: &dyn Context, data: &Value, args: Args) -> Result<Value> {
    let [path, as_list] = args.bind(["path", "wantlist"])?;
    let (path, entries) = (path.required("path")?.expect_str()?.trim(), data.expect_dict()?.entries()?);
    let first = path.split(|it: char| !it.is_alphanumeric() && it != '_').next().unwrap_or_default();
    if !entries.contains_key(first) {
        return Err(Error::undefined(format!("the dict has no key '{first}'"), Default::default()));
    }
    listed_if(as_list, context.evaluate(path, &entries)?)
}
