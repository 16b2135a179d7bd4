//! Names, attributes and items. What is not there is a marker that remembers what was asked for.

use std::sync::Arc;

use super::locals::Local;
use super::sharing::OWN_NAME;
use super::{Interpreter, globals, marks};
use crate::input::ansible_version::{Behaviour, Behaviours};
use crate::jinja::OMIT_TEXT;
use crate::jinja::library::methods;
use crate::jinja::tree::{Expr, Path, Variable};
use crate::value::{Dict, Error, Missing, Object, Result, Value};

/// Most missing keys meet a `default`, so those of a larger dict are not listed for the help text.
const FEW_KEYS: usize = 100;

/// A method that was named but not yet called.
pub struct BoundMethod {
    pub receiver: Value,
    pub name: Arc<str>,
}

impl Object for BoundMethod {
    fn type_name(&self) -> &'static str {
        "builtin_function_or_method"
    }

    fn text(&self) -> Result<String> {
        let name = &self.name;
        let help = format!("write ['{name}'] for a key of that name, or {name}() to call the method");
        Err(Error::unsupported(format_args!("printing the method `{name}`")).help(help))
    }

    fn is_callable(&self) -> bool {
        true
    }
}

pub fn undefined_variable(name: &Arc<str>) -> Value {
    let missing = Missing { path: vec![name.clone().into()], ..Missing::default() };
    Error::undefined(format!("`{name}` is undefined"), missing).into()
}

/// Python's `getattr`.
pub fn attribute(value: &Value, name: &Arc<str>, behaviours: Behaviours) -> Option<Value> {
    if methods::exists(value, name, behaviours) {
        return Some(Value::Object(Arc::new(BoundMethod { receiver: value.clone(), name: name.clone() })));
    }
    methods::attribute(value.bare(), name).map(|found| marks::member(value, found))
}

/// Python's `value[key]`.
fn item(value: &Value, key: &Value) -> Result<Option<Value>> {
    let index = |length: usize| {
        let index = key.as_int()?;
        usize::try_from(if index < 0 { index.checked_add(length as i64)? } else { index }).ok()
    };
    let pick = |items: &[Value]| items.get(index(items.len())?).cloned();
    Ok(match value.plain() {
        Value::Dict(dict) => key.as_key().ok().and_then(|key| dict.get(key)),
        Value::List(list) => index(list.len()).and_then(|at| list.get(at)),
        Value::Tuple(items) => pick(items),
        Value::Str(text) if key.as_int().is_some() => index(value.length()?)
            .and_then(|at| text.expose().chars().nth(at))
            .map(|it| marks::member(value, it.to_string().into())),
        Value::Object(object) => {
            object.items().and_then(|items| pick(&items)).map(|it| marks::member(value, it))
        }
        _ => None,
    })
}

/// Jinja's `a.b` tries the attribute first and `a['b']` the item; each falls back on the other.
pub fn member(
    value: &Value,
    key: &Value,
    attribute_first: bool,
    behaviours: Behaviours,
) -> Result<Option<Value>> {
    if matches!(value, Value::Marker(_)) {
        return Ok(Some(value.clone()));
    }
    if let Some(blank) = value.as_object::<globals::Blank>() {
        return Err(blank.misuse());
    }
    let as_attribute = || {
        if let Value::Str(name) = key {
            attribute(value, &name.clone().expose_shared(), behaviours)
        } else {
            None
        }
    };
    match key {
        Value::Marker(error) => Err(error.clone()),
        _ if attribute_first => as_attribute().map_or_else(|| item(value, key), |found| Ok(Some(found))),
        _ => Ok(item(value, key)?.or_else(as_attribute)),
    }
}

/// The marker for a key that `container` lacks. `written` is the expression, if it is at hand.
pub fn undefined_member(container: &Value, key: &Value, path: &Path, written: Option<&str>) -> Value {
    let mut missing = Missing {
        path: path.clone(),
        key: Some(key.clone()),
        within: Some(container.clone()),
        ..Missing::default()
    };
    let lacks = match container {
        Value::Dict(Dict::Lazy(lazy)) if lazy.owner().is_some() => {
            (missing.path, missing.owner) = (vec![key.clone()], lazy.owner());
            "that host has no variable".into()
        }
        Value::Dict(Dict::Lazy(lazy)) if lazy.is_view() => "there is no entry".into(),
        Value::Dict(dict) => {
            missing.container = match dict {
                Dict::Plain(map) if map.len() > FEW_KEYS => None,
                _ => dict.keys().ok().map(Value::from),
            };
            "the dict has no key".into()
        }
        Value::List(_) | Value::Tuple(_) if key.as_int().is_some() => "the list has no item".into(),
        _ => format!("a value of type '{}' has no attribute", container.type_name()),
    };
    let key = key.shown().unwrap_or_default();
    let message = match written {
        Some(written) => format!("`{written}` is undefined: {lacks} {key:?}"),
        None => format!("{lacks} {key:?}"),
    };
    Error::undefined(message, missing).into()
}

impl Interpreter<'_> {
    /// The value that a scope has given the name, if any.
    pub(super) fn local(&mut self, variable: &Variable) -> Option<Value> {
        let value = variable.slot.and_then(|slot| self.locals.value(slot)).cloned();
        self.output.mapper.iter_mut().for_each(|mapper| mapper.read(&variable.name, value.is_some()));
        value
    }

    /// A name that no local holds.
    pub(super) fn name(&mut self, Variable { name, slot, .. }: &Variable) -> Result<Value> {
        if slot.is_some_and(|slot| matches!(self.locals.get(slot), Local::Hidden)) {
            return Ok(undefined_variable(name));
        }
        if &**name == "self" {
            return Ok(self.own_blocks());
        }
        let (found, sees_host) = self.in_context(name);
        let found = match found {
            None if sees_host && self.own_name.is_some() && &**name == OWN_NAME => self.own_name.clone(),
            None if sees_host => self.host_variable(name)?,
            found => found,
        };
        let global = || match globals::global(name)? {
            Value::Omit if self.has(Behaviour::OmitIsText) => Some(OMIT_TEXT.into()),
            other => Some(other),
        };
        Ok(found.or_else(global).unwrap_or_else(|| undefined_variable(name)))
    }

    pub(super) fn member(
        &mut self,
        expr: &Expr,
        value: &Value,
        key: &Value,
        path: &Path,
        dotted: bool,
    ) -> Result<Value> {
        match member(value, key, dotted, self.dialect.behaviours)? {
            Some(found) if matches!(value, Value::Dict(Dict::Lazy(_))) => self.adopt(found),
            Some(found) => Ok(found),
            None => {
                let written = self.current().template.text.get(expr.range.clone());
                Ok(undefined_member(
                    value,
                    key,
                    path,
                    written.filter(|it| it.len() < 120 && !it.contains('\n')),
                ))
            }
        }
    }
}
