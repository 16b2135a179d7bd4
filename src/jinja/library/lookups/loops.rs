//! The lookups that rearrange their terms, as the `with_` loops do.

use std::sync::Arc;

use crate::input::ansible_version::Behaviour;
use crate::jinja::library::elements::{self, movable};
use crate::jinja::library::options::{self, Options, is_yes, volatile};
use crate::jinja::library::{Args, Context};
use crate::value::{Dict, Error, Map, Result, Value, check_depth, check_items};

/// Removes one level of lists.
fn flatten(terms: &[Value]) -> Result<Vec<Value>> {
    let mut flat = Vec::with_capacity(terms.len());
    for term in terms {
        match term.defined()? {
            Value::List(_) | Value::Tuple(_) => flat.extend_from_slice(&elements::items(term)?),
            _ => flat.push(term.clone()),
        }
        check_items(flat.len())?;
    }
    Ok(flat)
}

pub fn list(_: &dyn Context, args: Args) -> Result<Vec<Value>> {
    args.values().try_for_each(|value| movable(value).map(drop))?;
    Ok(args.positional)
}

pub fn items(_: &dyn Context, args: Args) -> Result<Vec<Value>> {
    flatten(&Options::read(args)?.0)
}

pub fn indexed_items(context: &dyn Context, args: Args) -> Result<Vec<Value>> {
    Ok(items(context, args)?
        .into_iter()
        .enumerate()
        .map(|(index, it)| Value::tuple([index.into(), it]))
        .collect())
}

pub fn dict(_: &dyn Context, args: Args) -> Result<Vec<Value>> {
    let mut pairs = Vec::new();
    for term in Options::read(args)?.0 {
        let entries = elements::entries(term.expect_dict()?)?;
        pairs.extend(
            entries.iter().map(|(key, value)| Value::dict([("key", key.clone()), ("value", value.clone())])),
        );
    }
    Ok(pairs)
}

pub fn random_choice(_: &dyn Context, args: Args) -> Result<Vec<Value>> {
    Some(Options::read(args)?.0)
        .filter(|terms| terms.len() < 2)
        .ok_or_else(|| volatile("lookup('random_choice')"))
}

fn columns(args: Args, items: fn(&Value) -> Result<Arc<Vec<Value>>>) -> Result<Vec<Arc<Vec<Value>>>> {
    if args.positional.is_empty() {
        return Err(Error::new("needs at least one list"));
    }
    Options::read(args)?.0.iter().map(items).collect()
}

/// Text or a number is a column of one.
fn as_column(term: &Value) -> Result<Arc<Vec<Value>>> {
    match term {
        Value::List(_) | Value::Tuple(_) | Value::Dict(_) | Value::Object(_) => elements::items(term),
        Value::Str(text) => Ok(Arc::new(vec![text.expose().trim().into()])),
        _ => Ok(Arc::new(vec![term.clone()])),
    }
}

pub fn together(context: &dyn Context, args: Args) -> Result<Vec<Value>> {
    let columns = columns(
        args,
        if context.has(Behaviour::LoopLookupsWrapScalars) { as_column } else { elements::items },
    )?;
    let length = columns.iter().map(|column| column.len()).max().unwrap_or(0);
    check_items(length * columns.len())?;
    let row = |index| columns.iter().map(|column| column.get(index).cloned().into()).collect::<Vec<_>>();
    (0..length).map(|index| flatten(&row(index)).map(Value::from)).collect()
}

/// Every combination, with the last column changing fastest.
fn product(columns: &[Arc<Vec<Value>>]) -> Result<Vec<Vec<Value>>> {
    check_items(columns.iter().fold(columns.len(), |cells, column| cells.saturating_mul(column.len())))?;
    if columns.iter().any(|column| column.is_empty()) {
        return Ok(Vec::new());
    }
    Ok(columns.iter().fold(vec![Vec::new()], |rows, column| {
        let extend =
            |row: Vec<Value>| column.iter().map(move |item| [&row[..], std::slice::from_ref(item)].concat());
        rows.into_iter().flat_map(extend).collect()
    }))
}

/// Lists inside the items are flattened two levels deep.
pub fn nested(context: &dyn Context, args: Args) -> Result<Vec<Value>> {
    let columns = columns(
        args,
        if context.has(Behaviour::LoopLookupsWrapScalars) { as_column } else { elements::items },
    )?;
    let finish = |row: &Vec<Value>| match row.as_slice() {
        [only] => flatten(&only.iterate()?),
        _ => flatten(&flatten(row)?),
    };
    product(&columns)?.iter().map(|row| finish(row).map(Value::from)).collect()
}

pub fn cartesian(_: &dyn Context, args: Args) -> Result<Vec<Value>> {
    let columns = columns(args, as_column)?;
    product(&columns)?.iter().map(|row| flatten(row).map(Value::from)).collect()
}

/// Each list ends at the word `None` or `null`.
pub fn flattened(_: &dyn Context, args: Args) -> Result<Vec<Value>> {
    fn ends_list(term: &Value, depth: usize) -> bool {
        match term {
            Value::List(list) if list.len() == 1 && check_depth(depth).is_ok() => {
                list.get(0).is_some_and(|only| ends_list(&only, depth + 1))
            }
            _ => matches!(term.as_str(), Some("None" | "null")),
        }
    }
    fn gather(terms: &[Value], flat: &mut Vec<Value>, depth: usize) -> Result<()> {
        check_depth(depth)?;
        for term in terms.iter().take_while(|term| !ends_list(term, 0)) {
            match term.defined()? {
                Value::List(list) => gather(&list.items(), flat, depth + 1)?,
                Value::Str(text) => flat.push(text.expose().trim().into()),
                _ => flat.push(term.clone()),
            }
        }
        check_items(flat.len())
    }
    let mut flat = Vec::new();
    gather(&Options::read(args)?.0, &mut flat, 0).map(|()| flat)
}

/// Each parent comes without the list that is looped over.
pub fn subelements(_: &dyn Context, args: Args) -> Result<Vec<Value>> {
    let terms = Options::read(args)?.0;
    let (parents, path, flags) = match terms.as_slice() {
        [parents, path] => (parents, path, None),
        [parents, path, flags] => (parents, path, Some(flags.expect_dict()?)),
        _ => return Err(Error::new("needs a list or dict, a key, and perhaps a dict of flags")),
    };
    let keys: Vec<_> = path.expect_str()?.split('.').collect();
    let may_lack = flags.and_then(|flags| flags.get_str("skip_missing")).is_some_and(|flag| is_yes(&flag));
    let parents = match parents {
        Value::Dict(dict) if is_skipped(dict)? => return Ok(Vec::new()),
        Value::Dict(dict) => Arc::new(dict.entries()?.values().cloned().collect()),
        _ => options::list(parents)?,
    };
    let mut pairs = Vec::new();
    for parent in parents.iter() {
        if !is_skipped(parent.expect_dict()?)? {
            let (rest, children) = detach(parent, &keys, may_lack)?;
            check_items(pairs.len() + children.len())?;
            pairs.extend(children.iter().map(|child| Value::tuple([rest.clone(), child.clone()])));
        }
    }
    Ok(pairs)
}

/// Whether this is the result of a task that was skipped.
fn is_skipped(result: &Dict) -> Result<bool> {
    result.get_str("skipped").map_or(Ok(false), |flag| Ok(!matches!(flag.defined()?, Value::Bool(false))))
}

/// `parent` without the list at `keys`, and that list. A key that may be lacking is passed over.
fn detach(parent: &Value, keys: &[&str], may_lack: bool) -> Result<(Value, Arc<Vec<Value>>)> {
    let Some((key, deeper)) = keys.split_first() else { return Ok((parent.clone(), Arc::default())) };
    check_depth(keys.len())?;
    let dict = parent.expect_dict()?;
    let mut entries = match (dict.entries(), dict.get_str(key)) {
        // A result that was supplied in part cannot list its keys, so it keeps the list.
        (Err(error), Some(found)) if error.is_unknown() => {
            let children = match deeper {
                [] => options::list(found.defined()?)?,
                _ => detach(found.defined()?, deeper, may_lack)?.1,
            };
            return Ok((parent.clone(), children));
        }
        (entries, _) => Map::clone(&*entries?),
    };
    let children = match entries.get(*key).map(Value::defined).transpose()? {
        Some(found) if deeper.is_empty() => {
            let children = options::list(found).and_then(|_| elements::items(found))?;
            entries.shift_remove(*key);
            children
        }
        Some(found @ Value::Dict(_)) => {
            let (rest, children) = detach(found, deeper, may_lack)?;
            entries.insert((*key).into(), rest);
            children
        }
        _ if may_lack => return detach(parent, deeper, may_lack),
        Some(other) => return Err(other.mismatch(&format!("a dict at '{key}'"))),
        None => return Err(Error::new(format!("an item has no key '{key}'"))),
    };
    Ok((entries.into(), children))
}
