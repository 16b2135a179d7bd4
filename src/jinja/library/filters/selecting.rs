//! `map`, the `select` family and `extract`, which work on undefined elements too.

use super::keys::Path;
use super::sets::Seen;
use crate::jinja::library::registry::Table;
use crate::jinja::library::{Args, Context, Slot};
use crate::value::{Error, Result, Value};

pub const TABLE: Table = &[
    ("attr", |context, value, args| context.attribute(value, args.require(["name"])?[0].expect_str()?)),
    ("extract", extract),
    ("map", map),
    ("reject", |context, value, args| select(context, value, args, false, false)),
    ("rejectattr", |context, value, args| select(context, value, args, true, false)),
    ("select", |context, value, args| select(context, value, args, false, true)),
    ("selectattr", |context, value, args| select(context, value, args, true, true)),
];

fn shift(args: &mut Args) -> Option<Value> {
    (!args.positional.is_empty()).then(|| args.positional.remove(0))
}

fn map(context: &dyn Context, value: &Value, mut args: Args) -> Result<Value> {
    if !value.truthy()? {
        return Ok(Vec::new().into());
    }
    let items = value.iterate()?;
    let mapped: Result<Vec<_>> = if let Some(filter) = shift(&mut args) {
        let filter = filter.expect_str()?;
        items.iter().map(|item| context.apply_filter(filter, item, args.clone())).collect()
    } else {
        let [attribute, default] = args.bind(["attribute", "default"])?;
        attribute.as_ref().ok_or_else(|| Error::new("needs a filter's name or 'attribute'"))?;
        let path = Path::new(context, attribute.given());
        items.iter().map(|item| path.follow(item, default.given())).collect()
    };
    mapped.map(Value::from)
}

fn select(
    context: &dyn Context,
    value: &Value,
    mut args: Args,
    by_attribute: bool,
    keep: bool,
) -> Result<Value> {
    let mut kept = Vec::new();
    if value.truthy()? {
        let attribute =
            if by_attribute { Some(shift(&mut args).required("attribute")?.clone()) } else { None };
        let (path, test) = (Path::new(context, attribute.given()), shift(&mut args));
        let members = test.as_ref().and_then(|test| members_to_look_in(test, &args));
        for item in value.iterate()?.iter() {
            let subject = path.follow(item, None)?;
            let verdict = match (&members, &test) {
                (Some(members), _) => members.contains(&subject)?.into(),
                (_, Some(test)) => context.apply_test(test.expect_str()?, &subject, args.clone())?,
                (_, None) => subject,
            };
            kept.extend((verdict.truthy()? == keep).then(|| item.clone()));
        }
    }
    Ok(kept.into())
}

/// `select('in', list)` would otherwise search one list of hosts once for each host of another.
fn members_to_look_in(test: &Value, args: &Args) -> Option<Seen> {
    match (test.as_str()?, &args.positional[..]) {
        ("in", [Value::List(list)]) if args.keywords.is_empty() && list.len() > 8 => {
            Seen::of(&list.items()).ok()
        }
        _ => None,
    }
}

fn extract(context: &dyn Context, key: &Value, args: Args) -> Result<Value> {
    let [container, more] = args.bind(["container", "morekeys"])?;
    let found = context.item(container.required("container")?, key)?;
    match more.given() {
        None => Ok(found),
        Some(Value::List(keys)) => {
            keys.items().iter().try_fold(found, |found, key| context.item(&found, key))
        }
        Some(key) => context.item(&found, key),
    }
}
