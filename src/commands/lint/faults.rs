//! The faults that tasks met in an observed render: which are the project's, and which are its way of saying no.

use std::collections::BTreeSet;
use std::path::Path;

use super::finding::Finding;
use crate::commands::lint::reading::Source;
use crate::commands::lint::reading::variables::is_ansibles;
use crate::diagnostic::source::Span;
use crate::diagnostic::{Code, Diagnostic, Rule};
use crate::jinja::observer::{Fault, place};
use crate::modules::{ModuleKind, module_named};
use crate::run::written::WrittenTask;
use crate::value::{Cause, Error, Missing, Value};

/// An `assert`, a `fail` or a role's argument specification refuses the settings.
pub fn is_refusal(fault: &Fault) -> bool {
    fault.is_certain && fault.is_in_guard
}

/// `expected` are the variables that the project tells its user to supply.
pub fn findings(faults: &[Fault], source: &Source, expected: &BTreeSet<String>) -> Vec<Finding> {
    // After a task has failed, later ones may fail for want of what it would have done.
    let is_failure = |it: &Fault| it.is_certain && !it.is_in_guard && !it.error.is_undefined();
    let end = faults.iter().position(is_failure).map_or(faults.len(), |at| at + 1);
    let is_telling = |(at, fault): &(usize, &Fault)| {
        *at < end || fault.task.file().path().parent() != faults[end - 1].task.file().path().parent()
    };
    let own = faults.iter().enumerate().filter(is_telling).map(|(_, it)| it).filter(|it| !it.is_in_guard);
    own.filter_map(|fault| Some(finding(fault, source, expected)?.in_task(&fault.task))).collect()
}

/// The variable that a fault lacks, if it is a whole one.
pub fn undefined_name(error: &Error) -> Option<&str> {
    match error.cause() {
        Cause::Undefined(Missing { path, key: None, .. }) => path.last()?.as_str(),
        _ => None,
    }
}

/// The variables of one file that was not included have one cause.
pub fn subject_of_undefined(name: &str, source: &Source) -> String {
    let mut files = source.variables.definitions(name).iter().map(|it| it.node.span.file().path());
    let is_of_role = |path: &Path| path.parent().is_some_and(|dir| dir.ends_with("vars"));
    match files.clone().all(is_of_role).then(|| files.next()?.file_name()).flatten() {
        Some(file) => format!("vars/{}", file.to_string_lossy()),
        None => name.into(),
    }
}

fn finding(fault: &Fault, source: &Source, expected: &BTreeSet<String>) -> Option<Finding> {
    let (each, _) = source.task_at(&fault.task)?;
    let (error, kind) = (&fault.described, module_named(each.task.action.name()).kind);
    if let Some(name) = undefined_name(&fault.error) {
        let finding = Finding::of_error(Rule::UndefinedName, error)
            .about(subject_of_undefined(name, source))
            .anywhere();
        return (!expected.contains(name) && !is_ansibles(name) || name == "item").then_some(finding);
    }
    let rule = match (fault.error.cause(), error.code) {
        // `undef()` asks the user for a value, unless it stands for a variable that was taken away.
        (Cause::Undefined(Missing { path, key: None, .. }), _) if path.is_empty() => {
            let is_given =
                error.span.as_ref().is_some_and(|it| !crate::input::files::exists(it.file().path()));
            let error = Diagnostic { related: Vec::new(), ..error.clone().at(&fault.task) };
            return is_given.then(|| Finding::of_error(Rule::UndefinedName, &error).anywhere());
        }
        (Cause::Undefined(missing), _) if is_about_hosts(missing, error) => return None,
        // One missing key is one cause, however often it is read. So is a null, whatever keys are asked of it.
        (Cause::Undefined(missing), _) => {
            let mut finding = Finding::of_error(Rule::FailingTask, error);
            let name = missing.path.first().and_then(Value::as_str).unwrap_or_default();
            if matches!(missing.within, Some(Value::None)) && !name.is_empty() {
                finding = finding.about(name);
            }
            // A loop's variable is another in each file.
            let is_setting = source.variables.is_settable(name);
            finding.cause.place = finding.cause.place.filter(|_| !is_setting).map(|(file, _)| (file, 0));
            return Some(finding);
        }
        _ if error.span.as_ref().is_some_and(|span| is_demand(span, source)) => return None,
        (_, Code::TemplateSyntax) => Rule::BrokenTemplate,
        // Any other file may be one that the user is to supply.
        (_, Code::MissingFile)
            if matches!(kind, ModuleKind::IncludeTasks | ModuleKind::IncludeVars)
                || names_a_template(each) =>
        {
            Rule::MissingSource
        }
        (
            Cause::Failed,
            Code::Evaluation | Code::BrokenConditional | Code::Arguments | Code::RecursiveVariable,
        ) => Rule::FailingTask,
        _ => return None,
    };
    // One bad value of a setting fails wherever it is used in that way.
    let (finding, name) = (Finding::of_error(rule, error), first_name(error));
    Some(match error.code == Code::Evaluation && source.variables.is_settable(name) {
        true => finding.about(format!("{name}: {}", error.message)).anywhere(),
        false => finding,
    })
}

/// The word that the failing expression begins with.
fn first_name(error: &Diagnostic) -> &str {
    let written = error.span.as_ref().map_or("", |it| it.text());
    written.split(|it: char| !it.is_alphanumeric() && it != '_').next().unwrap_or_default()
}

fn is_demand(span: &Span, source: &Source) -> bool {
    let mut demands = source.snippets().flat_map(|it| it.demands.iter().map(|range| it.span(range)));
    demands.any(|it| {
        place(&it).0 == place(span).0
            && it.range().start < span.range().end
            && span.range().start < it.range().end
    })
}

fn names_a_template(each: &WrittenTask) -> bool {
    let files = module_named(each.task.action.name())
        .local_files(&crate::commands::lint::reading::arguments(&each.task));
    // One that may lie outside the project is the user's to bring.
    let is_inside =
        |name: &str| !(name.starts_with('/') || name.starts_with('{') && name.contains(['/', '(']));
    let is_searched = each.task.loop_spec.iter().any(|it| it.lookup.as_deref() == Some("first_found"));
    !is_searched
        && files.iter().any(|it| {
            it.subdir == "templates" && is_inside(crate::commands::lint::reading::within_role(&it.name))
        })
}

/// A group, a host or a fact that is missing says something of the inventory or of the assumed system.
fn is_about_hosts(missing: &Missing, error: &Diagnostic) -> bool {
    let is_ours = |name: &str| is_ansibles(name) && name != "item";
    missing.owner.is_some()
        || missing.path.first().and_then(Value::as_str).is_some_and(is_ours)
        || is_ours(first_name(error))
}
