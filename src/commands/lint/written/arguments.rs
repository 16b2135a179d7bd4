//! Arguments that a module does not take, and regular expressions that Python does not compile.

use crate::commands::lint::finding::Finding;
use crate::commands::lint::reading::Source;
use crate::diagnostic::source::Span;
use crate::diagnostic::{Rule, near_spelling};
use crate::modules::{ModuleKind, Type, module_named};
use crate::playbook::{Keywords, Task};
use crate::python::re::{Flags, Regex, Release};

pub fn check(source: &Source) -> Vec<Finding> {
    // A module in the project's `library` takes the place of Ansible's.
    let is_ansibles = |task: &&std::sync::Arc<Task>| {
        source.texts.named(&format!("library/{}.py", task.action.name())).next().is_none()
    };
    let tasks = source.written.tasks.iter().map(|it| &it.task);
    let of_tasks = tasks.flat_map(|task| {
        Some(of_task(task)).filter(|it| !it.is_empty() && is_ansibles(&task)).unwrap_or_default()
    });
    let in_filters = source.snippets().flat_map(|it| {
        it.regular_expressions.iter().filter_map(|(pattern, range)| invalid(pattern, || it.span(range)))
    });
    of_tasks.chain(in_filters).collect()
}

fn of_task(task: &Task) -> Vec<Finding> {
    let (name, mut findings) = (task.action.name(), Vec::new());
    let module = module_named(name);
    let named = task
        .action
        .entries()
        .iter()
        .filter_map(|it| Some((it.key.as_str()?, it)))
        .filter(|(key, _)| !crate::data::node::is_template(key));
    let refused: Vec<_> = named
        .clone()
        .filter(|(key, _)| {
            matches!(module.kind, ModuleKind::File | ModuleKind::Remote) && module.rejects(key)
        })
        .collect();
    if let Some((first, entry)) = refused.first() {
        let keys: Vec<_> = refused.iter().map(|(key, _)| *key).collect();
        let help = match near_spelling(first, module.parameters().names()) {
            _ if Keywords::is_of_task(first) => {
                Some(format!("`{first}` is a keyword of the task; indent it as `{name}` is"))
            }
            near => near.map(|it| format!("did you mean `{it}`?")),
        };
        let finding = Rule::UnknownArgument
            .finding(format!("Unsupported parameters for ({name}) module: {}", keys.join(", ")));
        let finding =
            Finding::new(help.into_iter().fold(finding.at(&entry.key_span), |it, help| it.help(help)));
        // An argument that a release dropped is one cause in all its tasks.
        findings.push(if Keywords::is_of_task(first) { finding } else { finding.anywhere() });
    }
    let patterns = named.filter(|(key, _)| module.parameter(key).is_some_and(|it| it.kind == Type::Regex));
    findings
        .extend(patterns.filter_map(|(_, entry)| {
            invalid(entry.value.constant()?.as_str()?, || entry.value.span.clone())
        }));
    findings.into_iter().map(|it| it.in_task(&task.span)).collect()
}

/// Only what Python refuses both before and since 3.11.
fn invalid(pattern: &str, span: impl FnOnce() -> Span) -> Option<Finding> {
    let compile = |python| {
        Regex::compile(pattern, Flags { python, ..Flags::default() }).err().filter(|it| !it.is_final())
    };
    let error = compile(Default::default()).filter(|_| compile(Release::V3_7).is_some())?;
    Some(Finding::of_error(Rule::InvalidRegex, &error.diagnostic().clone().at(&span())))
}
