//! `community.general.dependent`: nested loops, of which each may depend on the items of those before it.

use crate::jinja::library::options::Options;
use crate::jinja::library::{Args, Context, elements};
use crate::value::{Error, Map, Result, Value, check_items};

pub fn dependent(context: &dyn Context, mut args: Args) -> Result<Vec<Value>> {
    args.take_keyword("_subdir");
    let terms = Options::read(args)?.0;
    let mut rows = if terms.is_empty() { Vec::new() } else { vec![Map::default()] };
    for term in terms {
        let entries = term.expect_dict()?.entries()?;
        let Some((name, source)) = entries.first().filter(|_| entries.len() == 1) else {
            return Err(Error::new("each term must be a dict with one entry"));
        };
        let mut longer = Vec::new();
        for row in rows {
            if row.contains_key(name) {
                return Err(Error::new(format!("the name {name:?} appears more than once")));
            }
            let values = match source.as_str() {
                Some(expression) => {
                    context.evaluate(expression, &Map::from_iter([("item".into(), row.clone().into())]))?
                }
                None => source.clone(),
            };
            for value in choices(&values)? {
                longer.push(row.clone().into_iter().chain([(name.clone(), value)]).collect());
            }
            check_items(longer.len())?;
        }
        rows = longer;
    }
    Ok(rows.into_iter().map(Value::from).collect())
}

/// A dict gives its entries in the order of their keys.
fn choices(values: &Value) -> Result<Vec<Value>> {
    let Some(dict) = values.as_dict() else { return Ok(values.iterate()?.to_vec()) };
    let entries: Vec<_> = Map::clone(&*dict.entries()?).into_iter().collect();
    let entry = |(key, value): &(Value, Value)| Value::dict([("key", key.clone()), ("value", value.clone())]);
    Ok(elements::sort_keyed(&entries, false)?.into_iter().map(entry).collect())
}
