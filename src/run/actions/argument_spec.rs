//! Checks a role's variables against its `argument_specs`. Their defaults define nothing, as in Ansible.

use crate::run::convert::{boolean, integer, listed};
use crate::run::worker::Worker;
use crate::run::worker::arguments::reject_unknown_args;
use crate::run::worker::reply::{ModuleReply, task_failed};
use crate::run::worker::result::TaskResult;
use crate::value::{Map, Result, Value, check_depth};
use crate::vars::Scope;

pub fn validate_arguments(worker: &mut Worker, scope: &Scope, args: &Map) -> Result<ModuleReply> {
    reject_unknown_args(
        "validate_argument_spec",
        args,
        &["argument_spec", "provided_arguments", "validate_args_context"],
    )?;
    let options = entries(args.get("argument_spec"))?;
    let mut values = Map::default();
    for name in options.keys().filter_map(Value::as_str) {
        if let Some(node) = scope.definition(name) {
            values.insert(name.into(), worker.expand_or_defer_unsupported(scope, &node)?);
        }
    }
    values.extend(entries(args.get("provided_arguments"))?);
    let mut faults = Vec::new();
    check_options(&options, &values, &mut faults, 0)?;
    if faults.is_empty() {
        return Ok(TaskResult::new([("msg", "The arg spec validation passed".into())]).into());
    }
    let message = format!("the role's arguments are not valid: {}", faults.join("; "));
    let result =
        TaskResult::new([("msg", message.as_str().into()), ("argument_errors", Value::list(faults))]);
    Ok(ModuleReply { result, failure: Some(task_failed(message)), ..ModuleReply::default() })
}

fn entries(value: Option<&Value>) -> Result<Map> {
    let Some(value) = value.filter(|it| !it.is_none()) else { return Ok(Map::default()) };
    Ok(Map::clone(&*value.as_dict().ok_or_else(|| value.mismatch("a mapping"))?.entries()?))
}

fn check_options(options: &Map, values: &Map, faults: &mut Vec<String>, depth: usize) -> Result<()> {
    check_depth(depth)?;
    let mut accepted = Vec::new();
    for (name, option) in options {
        let option = entries(Some(option))?;
        let spellings = [vec![name.clone()], option.get("aliases").map(listed).unwrap_or_default()].concat();
        let required = option.get("required").map_or(Ok(false), boolean)?;
        match spellings.iter().find_map(|it| values.get(it)) {
            None if required => faults.push(format!("`{}` is required", name.expose_text()?)),
            None | Some(Value::Marker(_)) => {}
            Some(Value::None) if !required && option.get("default").is_none_or(Value::is_none) => {}
            Some(value) => check_value(&name.expose_text()?, &option, value, faults, depth)?,
        }
        accepted.extend(spellings);
    }
    for unexpected in values.keys().filter(|key| !accepted.contains(key)) {
        faults.push(format!("`{}` is not a supported parameter", unexpected.expose_text()?));
    }
    Ok(())
}

fn check_value(
    name: &str,
    option: &Map,
    value: &Value,
    faults: &mut Vec<String>,
    depth: usize,
) -> Result<()> {
    let kind = option.get("type").and_then(Value::as_str).unwrap_or("str");
    let Some(value) = convert(kind, value) else {
        faults.push(format!("`{name}` must be of type {kind}, not '{}'", value.type_name()));
        return Ok(());
    };
    let element_kind =
        option.get("elements").and_then(Value::as_str).filter(|_| kind == "list").unwrap_or("raw");
    let elements = if kind == "list" { listed(&value) } else { vec![value] };
    for element in elements.iter().filter(|it| it.defined().is_ok()) {
        let Some(element) = convert(element_kind, element) else {
            faults.push(format!("the elements of `{name}` must be of type {element_kind}"));
            continue;
        };
        if let Some(choices) = option.get("choices").filter(|it| !it.is_none() && !is_among(&element, it)) {
            faults.push(format!("`{name}` must be one of {}", choices.repr()?));
        }
        if let (Some(options), Some(_)) = (option.get("options"), element.as_dict()) {
            check_options(&entries(Some(options))?, &entries(Some(&element))?, faults, depth + 1)?;
        }
    }
    Ok(())
}

/// YAML may have turned a choice such as `yes` into a boolean before it became text.
fn is_among(value: &Value, choices: &Value) -> bool {
    let was_boolean = matches!(value.as_str(), Some("True" | "False"));
    listed(choices)
        .iter()
        .any(|choice| choice == value || (was_boolean && boolean(choice).ok() == boolean(value).ok()))
}

fn convert(kind: &str, value: &Value) -> Option<Value> {
    match (kind, value) {
        ("str" | "path", Value::None) => Some("".into()),
        ("raw", _) => Some(value.clone()),
        (_, Value::None) => None,
        ("str" | "path", _) => Some(value.to_text().map_or_else(Value::from, Value::from)),
        ("int", _) => integer(value).ok().map(Value::from),
        ("bool", _) => boolean(value).ok().map(Value::from),
        ("float", _) => value.as_float().or_else(|| value.as_str()?.trim().parse().ok()).map(Value::from),
        ("list", Value::Str(text)) => Some(Value::list(text.expose().split(','))),
        ("list", Value::Dict(_)) => None,
        ("dict", Value::Str(text)) => {
            (text.expose().starts_with('{') || text.expose().contains('=')).then(|| value.clone())
        }
        ("dict", _) => value.as_dict().map(|_| value.clone()),
        _ => Some(value.clone()),
    }
}
