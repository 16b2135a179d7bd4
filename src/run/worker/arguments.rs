//! A task's arguments: from `module_defaults`, `args` and the task itself.

use std::sync::Arc;

use super::module_defaults::module_defaults;
use crate::data::node::{Entry, Node};
use crate::diagnostic::near_spelling;
use crate::input::collections::Collections;
use crate::modules::{ModuleKind, RAW, module_named};
use crate::run::convert::texts;
use crate::run::plan::step::TaskStep;
use crate::value::{Error, Map, Result, Value};
use crate::vars::Scope;

/// Later sources win, and `omit` takes away what an earlier one gave.
/// `expand` may leave unknown values as markers; only a whole source that is unknown fails.
pub fn arguments(
    step: &TaskStep,
    module: &str,
    collections: &Collections,
    mut expand: impl FnMut(&Arc<Node>) -> Result<Value>,
) -> Result<Map> {
    let (action, entry) = (&step.task.action, module_named(module));
    let defaults = module_defaults(step, module, collections)?;
    let mut args = Map::with_capacity_and_hasher(action.entries().len(), Default::default());
    let raw = action.raw.as_ref().map(&mut expand).transpose()?;
    let raw_is_mapping =
        raw.as_ref().is_some_and(|raw| raw.as_dict().is_some()) && entry.kind != ModuleKind::SetFact;
    for source in defaults.into_iter().chain(&action.computed).filter(|it| !it.is_null()) {
        match add_mapping(&mut args, &expand(source)?) {
            // The task is only listed, so its other arguments are still of use.
            Err(error) if error.is_unknown() && step.kind == ModuleKind::Remote => {
                _ = args.insert("args".into(), error.into())
            }
            added => added.map_err(|error| error.at(&source.span))?,
        }
    }
    match raw {
        Some(raw) if raw_is_mapping => match add_mapping(&mut args, &raw) {
            Err(error) if error.is_unknown() && step.kind == ModuleKind::Remote => {
                _ = args.insert(RAW.into(), error.into())
            }
            added => added?,
        },
        Some(Value::Omit) | None => {}
        Some(raw) => _ = args.insert(RAW.into(), raw),
    }
    for Entry { key, value, .. } in action.entries() {
        let is_deferred = key.as_str().is_some_and(|key| entry.unexpanded_arguments.contains(&key));
        let value = match value.constant() {
            _ if is_deferred => continue,
            Some(constant) => constant.clone(),
            None => expand(value)?,
        };
        match value {
            Value::Omit => args.shift_remove(key),
            value => args.insert(key.clone(), value),
        };
    }
    Ok(args)
}

fn add_mapping(args: &mut Map, source: &Value) -> Result<()> {
    if matches!(source, Value::Omit) {
        return Ok(());
    }
    let dict = source.as_dict().ok_or_else(|| source.mismatch("a mapping of arguments"))?;
    args.extend(Map::clone(&*dict.entries()?));
    Ok(())
}

pub fn notifications(step: &TaskStep, scope: &Scope) -> Result<Vec<Arc<str>>> {
    step.keywords.notify.as_ref().map_or(Ok(Vec::new()), |names| texts(&scope.expand(names)?))
}

/// Fails on an argument that the module lacks.
pub fn reject_unknown_args(module: &str, args: &Map, known: &[&str]) -> Result<()> {
    let Some(unexpected) = args.keys().find(|key| !key.as_str().is_some_and(|key| known.contains(&key)))
    else {
        return Ok(());
    };
    let name = unexpected.expose_text()?;
    if &*name == RAW {
        return Err(Error::new(format!("`{module}` takes only `name=value` arguments")));
    }
    let error = Error::new(format!("`{name}` is not an argument of `{module}`"));
    Err(near_spelling(&name, known)
        .into_iter()
        .fold(error, |error, near| error.help(format!("did you mean `{near}`?"))))
}
