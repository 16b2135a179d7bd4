//! The task that `validate_argspec` puts at the start of a play.

use std::path::PathBuf;

use crate::data::node::Node;
use crate::input::files;
use crate::playbook::{Play, Task, invalid};
use crate::value::{Result, Value};
use crate::vars::VarStore;

/// `wanted` is the keyword's value: true for the specification of the play's own name, or the name of another.
pub fn validation_task(var_store: &VarStore, play: &Play, wanted: &Value) -> Result<Option<Task>> {
    let wrong = |problem: String| invalid(problem, &play.span);
    let name = match wanted {
        Value::Bool(false) => return Ok(None),
        Value::Bool(true) => play.keywords.name.as_ref().and_then(|it| it.as_str()),
        other => Some(other.expect_str().map_err(|error| error.at(&play.span))?),
    };
    let name = name.ok_or_else(|| wrong("`validate_argspec: true` needs a play with a name".into()))?;
    let stem = play.span.file().path().with_extension("meta").display().to_string();
    let endings = var_store.settings().config.yaml_extensions.iter().map(String::as_str).chain([""]);
    let path = endings.map(|ending| PathBuf::from([&stem, ending].concat())).find(|it| files::is_file(it));
    let path = path.ok_or_else(|| wrong(format!("`validate_argspec` needs the file {stem}.yml")))?;
    let data = var_store.loader().data(&path)?;
    let options = data.get("argument_specs").and_then(|all| all.get(name)?.get("options"));
    let options = options.filter(|it| it.as_map().is_some()).cloned();
    let options =
        options.ok_or_else(|| wrong(format!("{} has no `options` for `{name}`", path.display())))?;
    let path = files::absolute(&path).display().to_string();
    let context = [("type", "play"), ("name", name), ("argument_spec_name", name), ("path", &path)];
    let context = Node::computed(Value::dict(context), &play.span);
    let args = vec![("argument_spec", options), ("validate_args_context", context)];
    let mut task = Task::implied("validate_argument_spec", args, &play.span);
    task.keywords.name =
        Some(Node::computed(format!("Validating arguments against arg spec {name}"), &play.span));
    Ok(Some(task))
}
