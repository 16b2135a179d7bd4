//! The entry of `.review/tasks.yml` for a task that we do not evaluate.
//!
//! An entry says what the task would do on the host and nothing of where it is written or what it is called,
//! so moving or renaming a task changes none.

use std::sync::Arc;

use crate::data::node::Node;
use crate::modules::{RAW, short_name};
use crate::run::convert::flag;
use crate::run::worker::Worker;
use crate::secrets::{REDACTED, signs};
use crate::value::{Map, Result, Value, draft};
use crate::vars::Scope;

pub fn list_task(worker: &Worker, scope: &Scope, module: &str, args: &Map, is_dry_run: bool) -> Result<()> {
    let step = worker.context.step;
    let is_hidden = flag(scope, step.keywords.no_log.as_ref()).unwrap_or(true);
    let shown = |values: Map| if is_hidden { hidden(values) } else { with_credentials_marked(values) };
    let mut entry = Map::default();
    entry.insert(short_name(module).into(), arguments(shown(sorted(args.clone()))));
    entry.extend(privileges(worker, scope));
    let environment = environment(scope, &step.keywords.environment);
    entry.extend((!environment.is_empty()).then(|| ("environment".into(), shown(environment).into())));
    // Each host would otherwise have an entry of its own.
    let delegate =
        if step.delegate_by_own_name().is_some() { worker.other_host() } else { worker.delegate.as_ref() };
    entry.extend(delegate.cloned().map(|name| ("delegate_to".into(), name)));
    entry.extend(is_hidden.then(|| ("no_log".into(), true.into())));
    entry.extend(is_dry_run.then(|| ("check_mode".into(), true.into())));
    entry.extend(step.frame.handlers.then(|| ("handler".into(), true.into())));
    entry.extend(worker.uncertainty.condition().map(|it| ("when".into(), it.to_string().into())));
    worker.own_tree().list_task(&worker.context.listed.entry(entry)?);
    Ok(())
}

/// `become` and `become_user`. A variable wins over the keyword, and that over the settings.
fn privileges(worker: &Worker, scope: &Scope) -> impl Iterator<Item = (Value, Value)> {
    let given = |keyword: &str, variable: &str| {
        let node = scope
            .definition(variable)
            .or_else(|| worker.context.step.keywords.connection_keyword(keyword))?;
        Some(expanded(scope, &node)).filter(|it| !matches!(it, Value::Omit))
    };
    let config = &scope.var_store().settings().config;
    let becomes = given("become", "ansible_become").unwrap_or(config.becomes.into());
    let becomes = match becomes.as_ansible_boolean() {
        Some(flag) => flag.then(|| true.into()),
        None => Some(becomes),
    };
    let user = given("become_user", "ansible_become_user")
        .or_else(|| config.become_user.as_deref().map(Value::from));
    [("become", becomes), ("become_user", user)]
        .into_iter()
        .filter_map(|(key, value)| Some((key.into(), value?)))
}

/// A command line that stands alone is shown as it would be written.
fn arguments(mut args: Map) -> Value {
    match args.shift_remove(RAW) {
        Some(line) if args.is_empty() => line,
        Some(line) => [("cmd".into(), line)].into_iter().chain(args).collect::<Map>().into(),
        None => args.into(),
    }
}

/// `name` comes first, since it says what the task is about.
fn sorted(mut values: Map) -> Map {
    values.sort_by_cached_key(|key, _| key.as_str().filter(|it| *it != "name").map(str::to_owned));
    values
}

/// An argument such as `password` is a secret even where the task spells it out.
fn with_credentials_marked(values: Map) -> Map {
    let mark = |(key, value): (Value, Value)| {
        let value = signs::with_url_passwords(signs::named(key.as_str().unwrap_or_default(), value));
        (key, value)
    };
    values.into_iter().map(mark).collect()
}

fn hidden(values: Map) -> Map {
    values.into_keys().map(|key| (key, REDACTED.into())).collect()
}

/// A fault in it has been reported by now, and becomes a hole.
fn expanded(scope: &Scope, node: &Arc<Node>) -> Value {
    scope.expand_leniently(node).unwrap_or_else(Value::from)
}

/// The play's, the blocks' and the task's own, of which the later win.
fn environment(scope: &Scope, nodes: &[Arc<Node>]) -> Map {
    let mut variables = Map::default();
    for value in nodes.iter().map(|node| expanded(scope, node)) {
        match value.as_dict().and_then(|dict| dict.entries().ok()) {
            Some(entries) => variables.extend(Map::clone(&entries)),
            None if matches!(value, Value::None | Value::Omit) => {}
            None => _ = variables.insert(draft::text(&value).into(), Value::None),
        }
    }
    sorted(variables)
}
