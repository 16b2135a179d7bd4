//! `reveal_ansible_type` and the test `ansible_type`, which describe a value as `list[int|str]`.

use std::collections::BTreeSet;

use crate::input::ansible_version::Behaviour;
use crate::jinja::library::registry::Table;
use crate::jinja::library::{Context, Slot};
use crate::value::{Dict, Error, List, Result, Value};

pub const FILTERS: Table = &[("reveal_ansible_type", |context, value, args| {
    describe(context, value, args.bind(["alias"])?[0].given()).map(Value::from)
})];

pub const TESTS: Table = &[("ansible_type", |context, value, args| {
    let [wanted, aliases] = args.bind(["dtype", "alias"])?;
    let (wanted, found) =
        (wanted.required("dtype")?, Value::from(describe(context, value, aliases.given())?));
    match wanted.as_sequence() {
        Some(choices) => Ok(choices.contains(&found).into()),
        None => Ok((found.as_str() == Some(wanted.expect_str()?)).into()),
    }
})];

fn describe(context: &dyn Context, value: &Value, aliases: Option<&Value>) -> Result<String> {
    let aliases = aliases.map(Value::expect_dict).transpose()?;
    let alias = |name: &str| match aliases.and_then(|it| it.get_str(name)) {
        Some(alias) => alias.expose_text().map(|it| it.to_string()),
        None => Ok(name.to_owned()),
    };
    let is_lazy = matches!(value, Value::List(List::Lazy(_)) | Value::Dict(Dict::Lazy(_)));
    let is_literal = !is_lazy && context.variables_read().is_empty();
    // A variable's scalar has a class that tells where it came from, so all such classes need the same alias.
    let name = |value: &Value| {
        let own = value.defined()?.type_name();
        let classes: &[&str] = match own {
            _ if is_literal => &[],
            "str" if context.has(Behaviour::TextClasses) => &["AnsibleUnicode", "AnsibleUnsafeText"],
            _ if context.has(Behaviour::TextClasses) => &[],
            "str" => &["_AnsibleTaggedStr"],
            "int" => &["_AnsibleTaggedInt"],
            "float" => &["_AnsibleTaggedFloat"],
            _ => &[],
        };
        let usual = alias(own)?;
        for class in classes {
            if alias(class)? != usual {
                return Err(Error::unsupported(format_args!(
                    "the type of a variable's {own} without an `alias` for {class}"
                )));
            }
        }
        Ok(usual)
    };
    let names = |values: &mut dyn Iterator<Item = &Value>| {
        Ok::<_, Error>(Vec::from_iter(values.map(name).collect::<Result<BTreeSet<_>>>()?).join("|"))
    };
    Ok(match (name(value)?.as_str(), value) {
        ("list", Value::List(list)) if list.len() > 0 => {
            format!("list[{}]", names(&mut list.items().iter())?)
        }
        ("dict", Value::Dict(dict)) if value.truthy()? => {
            let entries = dict.entries()?;
            format!("dict[{}, {}]", names(&mut entries.keys())?, names(&mut entries.values())?)
        }
        (name, _) => name.into(),
    })
}
