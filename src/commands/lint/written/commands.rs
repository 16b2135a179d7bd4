//! Command lines that no shell parses, whatever values they are given.

use std::sync::Arc;

use crate::commands::lint::finding::Finding;
use crate::commands::lint::reading::Source;
use crate::commands::lint::rendered::script::unparsed;
use crate::consumers::script;
use crate::data::node::Node;
use crate::diagnostic::source::Span;
use crate::modules::{Family, module_named};

pub fn check(source: &Source) -> Vec<Finding> {
    let fault = |what, line: &Arc<Node>, at: &Span| {
        let text = match line.constant() {
            Some(value) => value.as_str()?.to_owned(),
            None => source.templates_in(line).pop()?.outline?,
        };
        Some(unparsed(&text, &script::parse(&text).err()?)?.in_argument(what, &text, at))
    };
    let of_tasks = source.written.tasks.iter().map(|it| &it.task).filter_map(|task| {
        let action = &task.action;
        let is_for_sh =
            action.named.get("executable").is_none_or(|it| it.as_str().is_some_and(script::is_shell));
        let is_shell = module_named(action.name()).family == Family::Shell && !action.name().ends_with("raw");
        let line = action.raw.as_ref().or(action.named.get("cmd")).filter(|_| is_shell && is_for_sh)?;
        Some(fault("the command", line, &task.span)?.in_task(&task.span))
    });
    // A container's `["CMD-SHELL", LINE]`.
    let of_variables =
        source.variables.by_name.values().flatten().filter_map(|it| match it.node.as_list()? {
            [kind, line] if kind.as_str() == Some("CMD-SHELL") => fault("the health check", line, &line.span),
            _ => None,
        });
    of_tasks.chain(of_variables).collect()
}
