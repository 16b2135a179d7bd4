//! `ansible.utils.update_fact`, which gives changed copies of variables and sets none.

use crate::python::literal_eval::literal_eval;
use crate::run::worker::arguments::reject_unknown_args;
use crate::run::worker::reply::ModuleReply;
use crate::run::worker::result::TaskResult;
use crate::value::{Error, Map, Result, Value, check_depth};
use crate::vars::Scope;

pub fn update_fact(scope: &Scope, args: &Map) -> Result<ModuleReply> {
    reject_unknown_args("update_fact", args, &["updates"])?;
    let updates = args.get("updates").ok_or_else(|| Error::new("`update_fact` needs `updates`"))?;
    let (mut variables, mut changed) = (Map::default(), false);
    for update in updates.iterate()?.iter() {
        let field = |name| {
            update
                .expect_dict()?
                .get_str(name)
                .ok_or_else(|| Error::new(format!("an update needs a `{name}`")))
        };
        let keys = keys_of(field("path")?.expect_str()?)?;
        let Some((name, keys)) = keys.split_first() else {
            return Err(Error::new("an update's `path` is empty"));
        };
        let before = match variables.get(name) {
            Some(earlier) => earlier.clone(),
            // Ansible takes the variable as it is written, with its templates unexpanded.
            None => match scope.definition(name.expect_str()?).map(|node| node.constant().cloned()) {
                Some(Some(value)) => value,
                Some(None) => {
                    return Err(Error::unsupported("`update_fact` on a variable that holds templates"));
                }
                None => return Err(Error::new(format!("{name:?} was not found in the current facts"))),
            },
        };
        let after = with_value(&before, keys, field("value")?)?;
        changed |= !after.equals(&before)?;
        variables.insert(name.clone(), after);
    }
    variables.insert("changed".into(), changed.into());
    Ok(TaskResult::from(variables).into())
}

/// The parts of `a.b[0]['c.d']`.
fn keys_of(mut path: &str) -> Result<Vec<Value>> {
    let mut keys = Vec::new();
    while !path.is_empty() {
        path = path.strip_prefix('.').unwrap_or(path);
        let (key, rest) = match path.strip_prefix('[') {
            Some(inside) => {
                inside.split_once(']').ok_or_else(|| Error::new("a `[` in the path is not closed"))?
            }
            None => path.split_at(path.find(['.', '[']).unwrap_or(path.len())),
        };
        keys.push(literal_eval(key)?.unwrap_or_else(|| key.replace(['\'', '"'], "").into()));
        check_depth(keys.len())?;
        path = rest;
    }
    Ok(keys)
}

/// The last key may be new to a dict, or the next position of a list.
fn with_value(container: &Value, keys: &[Value], value: Value) -> Result<Value> {
    let Some((key, rest)) = keys.split_first() else { return Ok(value) };
    let missing = || Error::new(format!("the key {key:?} of the path was not found"));
    if let Some(dict) = container.defined()?.as_dict() {
        let mut entries = Map::clone(&*dict.entries()?);
        let old = entries
            .get(key.as_key()?)
            .cloned()
            .or(rest.is_empty().then_some(Value::None))
            .ok_or_else(missing)?;
        entries.insert(key.clone(), with_value(&old, rest, value)?);
        return Ok(entries.into());
    }
    let mut items =
        container.as_sequence().ok_or_else(|| container.mismatch("a list or dict in the path"))?.to_vec();
    let index = key.expect_int()?;
    let index =
        usize::try_from(if index < 0 { index + items.len() as i64 } else { index }).map_err(|_| missing())?;
    if index == items.len() && rest.is_empty() {
        items.push(Value::None);
    }
    let item = items.get_mut(index).ok_or_else(missing)?;
    *item = with_value(item, rest, value)?;
    Ok(items.into())
}
