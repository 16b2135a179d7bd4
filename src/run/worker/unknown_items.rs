//! The items of a loop that is not known: those that it may have, or else one that stands for them all.

use crate::playbook::Loop;
use crate::run::uncertainty::Uncertainty;
use crate::value::draft::{self, Draft};
use crate::value::expression::spell;
use crate::value::{Condition, Error, Value};

/// A longer loop is run once, with its whole list as the condition.
const MOST_ITEMS: usize = 200;

/// Each item is unknown, so nothing is decided by it. Its draft is the value that it would have.
pub fn unknown_items(
    loop_spec: &Loop,
    variable: &str,
    error: &Error,
    uncertainty: &Uncertainty,
) -> Vec<(Uncertainty, Value)> {
    let (source, mut items) = (Value::from(error.clone()), Vec::new());
    let is_listed = collect(loop_spec.lookup.as_deref(), &source, &Condition::always(), &mut items).is_some();
    if !is_listed || !(1..=MOST_ITEMS).contains(&items.len()) {
        let condition = Condition::test(spell![variable, " in ", draft::operand(&source)], true);
        return vec![(uncertainty.with_condition(condition), uncertainty.marker())];
    }
    let drafted = |(condition, item)| {
        (uncertainty.with_condition(condition), draft::attach(uncertainty.error(), &item).into())
    };
    items.into_iter().map(drafted).collect()
}

/// Adds the items of each list that `source` may be, with the condition for it. `None` if one is not a list.
fn collect(
    lookup: Option<&str>,
    source: &Value,
    reached: &Condition,
    items: &mut Vec<(Condition, Value)>,
) -> Option<()> {
    let source = draft::certain(source);
    if let Some(Draft::Choice { condition, then, otherwise: Some(otherwise) }) = Draft::of(source) {
        collect(lookup, then, &reached.and(condition), items)?;
        return collect(lookup, otherwise, &reached.and(&condition.not()), items);
    }
    let listed = match lookup {
        None | Some("list") => source.as_sequence()?.to_vec(),
        Some("items") => {
            let flattened = |item: &Value| {
                draft::certain(item).as_sequence().map_or_else(|| vec![item.clone()], |it| it.to_vec())
            };
            source.as_sequence()?.iter().flat_map(flattened).collect()
        }
        Some("dict") => {
            let pair = |(key, value): (&Value, &Value)| {
                Value::dict([("key", key.clone()), ("value", value.clone())])
            };
            source.as_dict()?.entries().ok()?.iter().map(pair).collect()
        }
        Some(_) => return None,
    };
    items.extend(listed.into_iter().map(|item| (reached.clone(), item)));
    Some(())
}
