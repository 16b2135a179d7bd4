//! Filters that sort, group or pick an extreme.

use std::sync::Arc;

use super::keys::{Path, folded};
use super::sequences::nothing_to_pick;
use crate::input::ansible_version::Behaviour;
use crate::jinja::library::elements::{self, less};
use crate::jinja::library::registry::Table;
use crate::jinja::library::{Args, Context, Slot};
use crate::value::{Error, Object, Result, Value};

pub const TABLE: Table = &[
    ("dictsort", dictsort),
    ("groupby", groupby),
    ("max", |context, value, args| extreme(context, value, args, less)),
    ("min", |context, value, args| extreme(context, value, args, |best, key| less(key, best))),
    ("sort", sort),
];

/// The pair that `groupby` gives, whose halves also have names.
struct Group(Value);

impl Object for Group {
    fn type_name(&self) -> &'static str {
        "GroupTuple"
    }

    fn text(&self) -> Result<String> {
        self.0.repr()
    }

    fn base(&self) -> Option<&Value> {
        Some(&self.0)
    }

    fn with_base(&self, base: Value) -> Value {
        Value::Object(Arc::new(Self(base)))
    }

    fn attribute(&self, name: &str) -> Option<Value> {
        let index = ["grouper", "list"].iter().position(|half| *half == name)?;
        self.0.as_sequence()?.get(index).cloned()
    }
}

fn sort(context: &dyn Context, value: &Value, args: Args) -> Result<Value> {
    let [reverse, case_sensitive, attribute] = args.bind(["reverse", "case_sensitive", "attribute"])?;
    let case_sensitive = case_sensitive.flag_or(false)?;
    let paths: Vec<_> = match attribute.as_ref().and_then(Value::as_str) {
        Some(names) => names.split(',').map(|name| Path::new(context, Some(&name.into()))).collect(),
        None => vec![Path::new(context, attribute.given())],
    };
    // Keys are sequences even when single, so equal values need not be of a kind that has an order.
    let key = |item: &Value| {
        paths.iter().map(|path| path.key(item, case_sensitive)).collect::<Result<Vec<_>>>().map(Value::tuple)
    };
    elements::sorted_by(&value.iterate()?, reverse.int_or(0)? != 0, key).map(Value::from)
}

fn dictsort(_: &dyn Context, value: &Value, args: Args) -> Result<Value> {
    let [case_sensitive, by, reverse] = args.bind(["case_sensitive", "by", "reverse"])?;
    let case_sensitive = case_sensitive.flag_or(false)?;
    let by = by.str_or("key")?;
    if !["key", "value"].contains(&by) {
        return Err(Error::new("can only sort by 'key' or 'value'"));
    }
    let key = |pair: &Value| {
        let (key, value) = elements::unpack_pair(pair)?;
        folded(if by == "key" { &key } else { &value }, case_sensitive)
    };
    elements::sorted_by(&elements::pairs(value.expect_dict()?)?, reverse.int_or(0)? != 0, key)
        .map(Value::from)
}

fn extreme(
    context: &dyn Context,
    value: &Value,
    args: Args,
    is_beaten: fn(&Value, &Value) -> Result<bool>,
) -> Result<Value> {
    let [case_sensitive, attribute] = args.bind(["case_sensitive", "attribute"])?;
    let (case_sensitive, path) = (case_sensitive.flag_or(false)?, Path::new(context, attribute.given()));
    let mut best: Option<(Value, Value)> = None;
    for item in value.iterate()?.iter() {
        let key = path.key(item, case_sensitive)?;
        if best.as_ref().map_or(Ok(true), |(best, _)| is_beaten(best, &key))? {
            best = Some((key, item.clone()));
        }
    }
    Ok(best.map_or_else(|| nothing_to_pick("smallest or largest"), |(_, item)| item))
}

fn groupby(context: &dyn Context, value: &Value, args: Args) -> Result<Value> {
    let [attribute, default, case_sensitive] = args.bind(["attribute", "default", "case_sensitive"])?;
    let default = default.given().filter(|_| context.has(Behaviour::GroupbyUsesDefault));
    attribute.required("attribute")?;
    let (case_sensitive, path) = (case_sensitive.flag_or(false)?, Path::new(context, attribute.given()));
    let keyed = |item: &Value| {
        Ok((
            super::keys::folded(elements::movable(&path.follow(item, default)?)?, case_sensitive)?,
            item.clone(),
        ))
    };
    let keyed = value.iterate()?.iter().map(keyed).collect::<Result<Vec<_>>>()?;
    let group = |members: &[&(Value, Value)]| {
        let pair = [path.follow(&members[0].1, default)?, Value::list(members.iter().map(|it| it.1.clone()))];
        Ok(Value::Object(Arc::new(Group(Value::tuple(pair)))))
    };
    let sorted = elements::sort_keyed(&keyed, false)?;
    sorted.chunk_by(|a, b| a.0 == b.0).map(group).collect::<Result<Vec<_>>>().map(Value::from)
}
