//! A `src`, a file of variables or a lookup that names a file which the project does not have.

use std::path::Path;
use std::sync::Arc;

use crate::commands::lint::finding::Finding;
use crate::commands::lint::reading::{Source, arguments, within_role};
use crate::data::node::{Node, is_template};
use crate::diagnostic::{Rule, near_spelling};
use crate::input::files;
use crate::jinja::library::lookups::find_file;
use crate::modules::{Family, ModuleKind, RAW, module_named};
use crate::run::written::WrittenTask;

pub fn check(source: &Source) -> Vec<Finding> {
    let mut findings = Vec::new();
    for (each, snippets) in
        source.written.tasks.iter().zip(&source.of_tasks).filter(|(it, _)| !it.within.may_fail)
    {
        let (task, args, module) = (&each.task, arguments(&each.task), module_named(each.task.action.name()));
        let at = |argument| {
            task.action
                .named
                .get(argument)
                .or(task.action.raw.as_ref())
                .map_or(&task.span, |it| &it.span)
                .clone()
        };
        let own = module.local_files(&args).into_iter().map(|it| (it.subdir, it.name, at(it.argument)));
        let of_vars = [RAW, "file"].into_iter().filter(|_| module.kind == ModuleKind::IncludeVars);
        let of_vars = of_vars.filter_map(|it| Some(("vars", args.get(it)?.as_str()?.trim().into(), at(it))));
        let looked_up = snippets.iter().flat_map(|it| {
            it.files.iter().map(|(subdir, name, range)| (*subdir, name.to_string(), it.span(range)))
        });
        for (subdir, name, span) in own.chain(of_vars).chain(looked_up) {
            let Some(near) = missing(source, each, subdir, within_role(&name)) else { continue };
            let finding = Rule::MissingSource.finding(format!("`{name}` does not exist")).at(&span);
            let finding = finding.note(format!(
                "it was looked for in `{subdir}/` of the role and of the playbook, and beside them"
            ));
            findings.push(
                Finding::new(
                    near.into_iter().fold(finding, |it, near| it.help(format!("did you mean `{near}`?"))),
                )
                .in_task(&task.span),
            );
        }
    }
    findings
}

/// If the file is missing, the name that may have been meant.
fn missing(source: &Source, task: &WrittenTask, subdir: &str, name: &str) -> Option<Option<String>> {
    if name.is_empty() || is_template(name) || name.starts_with(['/', '~', '$']) || name.contains("://") {
        return None;
    }
    let search_path = source.search_path(task);
    if find_file(&search_path, subdir, name).is_some() {
        return None;
    }
    let present =
        search_path.iter().take(1).flat_map(|dir| files::list(&dir.join(subdir)).unwrap_or_default());
    let near = near_spelling(name, present.filter_map(|it| Some(it.file_name()?.to_str()?.to_owned())));
    // A key or an archive is often left out of the repository, or made by an earlier task. A template is not.
    let is_expected = || source.texts.expects_file(name);
    let is_missed = subdir == "templates" || near.is_some() || !is_expected();
    (is_missed && !is_made_here(source, name)).then_some(near)
}

/// Whether a task brings a file of that name to the controller.
fn is_made_here(source: &Source, name: &str) -> bool {
    let is_named = |node: &Arc<Node>| {
        node.as_str().is_some_and(|it| Path::new(it).file_name() == Path::new(name).file_name())
    };
    source.written.tasks.iter().map(|it| &it.task).any(|task| {
        let names = |argument| task.action.named.get(argument).is_some_and(is_named);
        let is_fetch = module_named(task.action.name()).family == Family::Fetch;
        is_fetch && names("src") || (is_fetch || task.keywords.delegate_to.is_some()) && names("dest")
    })
}
