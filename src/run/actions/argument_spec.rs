//! Checks a role's variables against its `argument_specs`. Their defaults define nothing, as in Ansible.

use crate::run::convert::{boolean, integer, listed};
use crate::run::worker::Worker;
use crate::run::worker::arguments::reject_unknown_args;
use crate::run::worker::reply::{ModuleReply, task_failed};
use crate::run::worker::result::TaskResult;
use crate::value::secret::MarkedText;
use crate::value::{Error, Input, Map, Result, Value, check_depth};
use crate::vars::Scope;

pub fn validate_arguments(worker: &mut Worker, scope: &Scope, args: &Map) -> Result<ModuleReply> {
    reject_unknown_args(
        "validate_argument_spec",
        args,
        &["argument_spec", "provided_arguments", "validate_args_context"],
    )?;
    let specification = args.get("argument_spec").ok_or_else(|| Error::new("`argument_spec` is required"))?;
    let options = entries(Some(specification))?;
    let mut values = Map::default();
    for name in options.keys().filter_map(Value::as_str) {
        if let Some(node) = scope.definition(name) {
            values.insert(name.into(), worker.expand_or_defer_unsupported(scope, &node)?);
        }
    }
    values.extend(entries(args.get("provided_arguments"))?);
    let mut check = Check::default();
    check.options(&options, values, &Map::default())?;
    let faults = check.finish();
    let context = args.get("validate_args_context").cloned().unwrap_or_else(|| Map::default().into());
    let mut result = TaskResult::new([("validate_args_context", context)]);
    if faults.is_empty() {
        result.set("msg", "The arg spec validation passed");
        return Ok(result.into());
    }
    let (said, errors): (Vec<_>, Vec<_>) = faults.into_iter().map(|it| (it.said, it.in_result)).unzip();
    let lines = errors.iter().flat_map(|error| ["\n".into(), error.clone()]);
    let message: Vec<_> = [Value::from("Validation of arguments failed:")].into_iter().chain(lines).collect();
    result.set("msg", MarkedText::concat(&message).map_or_else(Value::from, Value::from));
    result.set("argument_spec_data", specification.clone());
    result.set("argument_errors", errors);
    let failure = task_failed(format!("the role's arguments are not valid: {}", said.join("; ")));
    Ok(ModuleReply { result, failure: Some(failure), ..ModuleReply::default() })
}

fn entries(value: Option<&Value>) -> Result<Map> {
    let Some(value) = value.filter(|it| !it.is_none()) else { return Ok(Map::default()) };
    Ok(Map::clone(&*value.as_dict().ok_or_else(|| value.mismatch("a mapping"))?.entries()?))
}

struct Fault {
    /// To the user, who is not shown the value.
    said: String,
    /// As Ansible words it, for a `rescue` to read.
    in_result: Value,
}

/// It finds the faults in the order in which Ansible lists them.
#[derive(Default)]
struct Check {
    faults: Vec<Fault>,
    /// The options that hold the ones being checked.
    within: Vec<String>,
    unsupported: Vec<String>,
    /// Those that could have stood beside the last unsupported one.
    supported: String,
}

impl Check {
    /// `holder` is the option that has `options`, with the rules about which of them go together.
    fn options(&mut self, options: &Map, mut values: Map, holder: &Map) -> Result<()> {
        check_depth(self.within.len())?;
        let options = options
            .iter()
            .map(|(name, option)| Ok((name.expose_text()?.to_string(), entries(Some(option))?)));
        let options = options.collect::<Result<Vec<_>>>()?;
        self.take_aliases(&options, &mut values)?;
        let given =
            |values: &Map, names: &Value| listed(names).iter().filter(|it| values.contains_key(*it)).count();
        let rules = |key: &str| holder.get(key).map(listed).unwrap_or_default();
        let clashes: Vec<_> =
            rules("mutually_exclusive").into_iter().filter(|it| given(&values, it) > 1).collect();
        let clashes = clashes.iter().map(|names| joined(names, "|")).collect::<Result<Vec<_>>>()?;
        self.list("parameters are mutually exclusive", clashes);
        for (name, option) in &options {
            if let Some(default) = option.get("default").filter(|it| !it.is_none()) {
                values.entry(name.as_str().into()).or_insert_with(|| default.clone());
            }
        }
        let is_required = |option: &Map| option.get("required").is_some_and(|it| boolean(it).unwrap_or(true));
        let missing = options.iter().filter(|(name, it)| is_required(it) && !values.contains_key(&**name));
        let mut missing: Vec<_> = missing.map(|(name, _)| name.clone()).collect();
        missing.sort();
        self.list("missing required arguments", missing);
        for (name, option) in &options {
            let may_be_null = !is_required(option) && option.get("default").is_none_or(Value::is_none);
            if let Some(value) = values.get_mut(&**name).filter(|it| !(it.is_none() && may_be_null)) {
                self.convert(name, option, value);
            }
        }
        for (name, option) in &options {
            if let Some((value, choices)) =
                values.get(&**name).zip(option.get("choices").filter(|it| !it.is_none()))
            {
                self.choose(name, value, choices)?;
            }
        }
        let is_split = |names: &Value| (1..listed(names).len()).contains(&given(&values, names));
        if let Some(names) = rules("required_together").into_iter().find(is_split) {
            self.list("parameters are required together", vec![joined(&names, ", ")?]);
        }
        if let Some(names) = rules("required_one_of").into_iter().find(|it| given(&values, it) == 0) {
            self.list("one of the following is required", vec![joined(&names, ", ")?]);
        }
        options.iter().try_for_each(|(name, option)| self.inner_options(name, option, values.get(&**name)))
    }

    /// Moves each value to its option's own name, and notes those that belong to no option.
    fn take_aliases(&mut self, options: &[(String, Map)], values: &mut Map) -> Result<()> {
        let mut aliases = Vec::new();
        for (name, option) in options {
            for alias in option.get("aliases").map(listed).unwrap_or_default() {
                let value = values.shift_remove(&alias);
                values.extend(value.map(|value| (name.as_str().into(), value)));
                aliases.push(alias.expose_text()?.to_string());
            }
        }
        let mut names: Vec<_> = options.iter().map(|(name, _)| name.as_str()).collect();
        names.sort_unstable();
        aliases.sort();
        for key in values.keys().filter(|key| key.as_str().is_none_or(|key| !names.contains(&key))) {
            self.unsupported.push([&self.within[..], &[key.expose_text()?.to_string()]].concat().join("."));
            let aliases =
                if aliases.is_empty() { String::new() } else { format!(" ({})", aliases.join(", ")) };
            self.supported = names.join(", ") + &aliases;
        }
        Ok(())
    }

    fn convert(&mut self, name: &str, option: &Map, value: &mut Value) {
        let kind = option.get("type").and_then(Value::as_str).unwrap_or("str");
        match converted(kind, value) {
            Some(new) => *value = new,
            None => {
                return self
                    .in_own_words(format!("`{name}` must be of type {kind}, not '{}'", value.type_name()));
            }
        }
        if let Some((kind, items)) = option.get("elements").and_then(Value::as_str).zip(value.as_sequence()) {
            let items = items.iter().filter_map(|item| {
                let new = converted(kind, item);
                new.is_none()
                    .then(|| self.in_own_words(format!("the elements of `{name}` must be of type {kind}")));
                new
            });
            *value = Value::list(items);
        }
    }

    fn choose(&mut self, name: &str, value: &Value, choices: &Value) -> Result<()> {
        let items = value.as_sequence();
        let given = items.as_deref().map_or(std::slice::from_ref(value), Vec::as_slice);
        let wrong: Vec<_> =
            given.iter().filter(|it| it.defined().is_ok() && !is_among(it, choices)).collect();
        if wrong.is_empty() || value.is_none() {
            return Ok(());
        }
        let mut parts = vec![Value::from(match items {
            Some(_) => format!(
                "value of {name} must be one or more of: {}. Got no match for: ",
                joined(choices, ", ")?
            ),
            None => format!("value of {name} must be one of: {}, got: ", joined(choices, ", ")?),
        })];
        parts.extend(wrong.into_iter().flat_map(|it| [it.clone(), ", ".into()]));
        parts.pop();
        parts.push(self.place().into());
        let said = format!("`{name}` must be one of {}", choices.repr()?);
        self.faults.push(Fault {
            said,
            in_result: MarkedText::concat(&parts).map_or_else(Value::from, Value::from),
        });
        Ok(())
    }

    fn inner_options(&mut self, name: &str, option: &Map, value: Option<&Value>) -> Result<()> {
        let text = |key| option.get(key).and_then(Value::as_str);
        let holds_mappings =
            matches!((text("type"), text("elements")), (Some("dict"), _) | (Some("list"), Some("dict")));
        let (Some(options), Some(value), true) = (option.get("options"), value, holds_mappings) else {
            return Ok(());
        };
        self.within.push(name.into());
        for item in listed(value).iter().filter(|it| it.as_dict().is_some()) {
            self.options(&entries(Some(options))?, entries(Some(item))?, option)?;
        }
        self.within.pop();
        Ok(())
    }

    fn place(&self) -> String {
        if self.within.is_empty() { String::new() } else { format!(" found in {}", self.within.join(" -> ")) }
    }

    fn list(&mut self, problem: &str, names: Vec<String>) {
        if !names.is_empty() {
            let said = format!("{problem}: {}{}", names.join(", "), self.place());
            self.faults.push(Fault { in_result: said.as_str().into(), said });
        }
    }

    /// Ansible's own words name Python's classes, which differ between releases.
    fn in_own_words(&mut self, said: String) {
        let what = "how Ansible words a fault in an argument's type".into();
        self.faults.push(Fault { said, in_result: Error::unknown(vec![Input::Volatile { what }]).into() });
    }

    fn finish(mut self) -> Vec<Fault> {
        self.unsupported.sort();
        self.unsupported.dedup();
        if !self.unsupported.is_empty() {
            let names = self.unsupported.join(", ");
            let in_result = format!("{names}. Supported parameters include: {}.", self.supported).into();
            self.faults.push(Fault { said: format!("not a supported parameter: {names}"), in_result });
        }
        self.faults
    }
}

fn joined(names: &Value, separator: &str) -> Result<String> {
    let names =
        listed(names).iter().map(|it| Ok(it.expose_text()?.to_string())).collect::<Result<Vec<_>>>()?;
    Ok(names.join(separator))
}

/// YAML may have turned a choice such as `yes` into a boolean before it became text.
fn is_among(value: &Value, choices: &Value) -> bool {
    let was_boolean = matches!(value.as_str(), Some("True" | "False"));
    listed(choices)
        .iter()
        .any(|choice| choice == value || (was_boolean && boolean(choice).ok() == boolean(value).ok()))
}

/// `None` if the value cannot be of that type.
fn converted(kind: &str, value: &Value) -> Option<Value> {
    let is_size = |text: &str| text.trim_start().starts_with(|it: char| it.is_ascii_digit() || it == '.');
    match (kind, value) {
        ("raw", _) | (_, Value::Marker(_)) => Some(value.clone()),
        ("str" | "path", Value::None) => Some("".into()),
        (_, Value::None) => None,
        ("str" | "path", _) => Some(value.to_text().map_or_else(Value::from, Value::from)),
        ("int", _) => integer(value).ok().map(Value::from),
        ("bool", _) => boolean(value).ok().map(Value::from),
        ("float", _) => value.as_float().or_else(|| value.as_str()?.trim().parse().ok()).map(Value::from),
        ("list", Value::Dict(_)) => None,
        ("list", _) if value.as_sequence().is_none() => {
            Some(crate::modules::comma_list(&value.to_text().ok()?))
        }
        ("dict", Value::Str(_)) => {
            value.as_str().filter(|it| it.starts_with('{') || it.contains('=')).map(|_| value.clone())
        }
        ("dict", _) => value.as_dict().map(|_| value.clone()),
        ("bytes" | "bits", _) => {
            (value.is_number() || value.as_str().is_some_and(is_size)).then(|| value.clone())
        }
        ("json" | "jsonarg", _) => (!value.is_number()).then(|| value.clone()),
        _ => Some(value.clone()),
    }
}
