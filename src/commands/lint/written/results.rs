//! Keys that a registered result never has, and an `until` that waits for another task's result.

use std::collections::BTreeMap;

use crate::commands::lint::finding::Finding;
use crate::commands::lint::reading::Source;
use crate::commands::lint::reading::snippet::{Read, Snippet, Usage};
use crate::diagnostic::Rule;
use crate::modules::module_named;
use crate::playbook::Task;

/// What a loop's result has only inside `results`.
const OF_AN_ITEM: [&str; 5] = ["stdout", "stdout_lines", "stderr", "stat", "files"];
const DICT_METHODS: [&str; 5] = ["get", "items", "keys", "values", "copy"];

pub fn check(source: &Source) -> Vec<Finding> {
    let mut registered = BTreeMap::<&str, Vec<&Task>>::new();
    for task in source.written.tasks.iter().map(|it| &*it.task) {
        task.register.iter().for_each(|name| registered.entry(name).or_default().push(task));
    }
    let mut findings: Vec<_> =
        source.written.tasks.iter().filter_map(|it| waits_in_vain(&it.task, &registered, source)).collect();
    let is_a_task = |name: &str, tasks: &[&Task]| {
        source.variables.definitions(name).iter().all(|it| tasks.iter().any(|task| task.span == it.node.span))
    };
    registered
        .retain(|name, tasks| is_a_task(name, tasks) && tasks.iter().all(|it| it.asynchronous.is_none()));
    let reads =
        || source.snippets().flat_map(|snippet| snippet.reads.iter().map(move |read| (snippet, read)));
    let of_results: Vec<_> =
        reads().filter(|(_, read)| !read.keys.is_empty() && registered.contains_key(&*read.name)).collect();
    for (snippet, read) in &of_results {
        let is_guard =
            |it: &Read| it.usage == Usage::Guarded && it.name == read.name && read.keys.starts_with(&it.keys);
        if let Some(finding) = never_given(snippet, read, &registered[&*read.name])
            && !of_results.iter().any(|(_, it)| is_guard(it))
        {
            findings.push(finding);
        }
    }
    findings
}

fn never_given(snippet: &Snippet, read: &Read, tasks: &[&Task]) -> Option<Finding> {
    let keys: Vec<_> =
        read.keys.iter().map(|it| &**it).take_while(|it| !DICT_METHODS.contains(it)).take(2).collect();
    let key = keys.join(".");
    let is_own = |task: &Task| {
        [&task.changed_when, &task.failed_when, &task.until]
            .into_iter()
            .flatten()
            .any(|it| it.span == snippet.origin)
    };
    // From the second item on, a task's own `when` sees the result of the item before.
    let is_whole_loop = |task: &&Task| {
        task.loop_spec.is_some()
            && !is_own(task)
            && !task.keywords.when.iter().any(|it| it.span == snippet.origin)
    };
    let message = if tasks.iter().all(is_whole_loop) && OF_AN_ITEM.contains(keys.first()?) {
        format!("`{}` is the result of a loop, which has `{}` only inside `results`", read.name, keys[0])
    } else if !key.is_empty() && tasks.iter().all(|it| module_named(it.action.name()).never_gives(&key)) {
        format!("`{}` never gives `{key}`", tasks[0].action.name())
    } else {
        return None;
    };
    let finding = Rule::UnknownResultKey
        .finding(message)
        .at(&snippet.span(&read.range))
        .related(&tasks[0].span, "registered here");
    Some(Finding::new(finding).about(format!("{}.{key}", read.name)).anywhere())
}

fn waits_in_vain(task: &Task, registered: &BTreeMap<&str, Vec<&Task>>, source: &Source) -> Option<Finding> {
    let snippets = source.conditions_in(&task.until);
    let reads = || snippets.iter().flat_map(|snippet| snippet.reads.iter().map(move |read| (snippet, read)));
    let sees_own = |read: &Read| {
        task.register.as_ref() == Some(&read.name)
            || crate::commands::lint::reading::variables::is_ansibles(&read.name) && &*read.name != "item"
    };
    let (snippet, read) = reads()
        .find(|(_, it)| registered.contains_key(&*it.name))
        .filter(|_| !reads().any(|(_, it)| sees_own(it)))?;
    let span = snippet.span(&read.range);
    let path = [&read.name].into_iter().chain(&read.keys).map(|it| &**it).collect::<Vec<_>>().join(".");
    let finding = Rule::UnknownResultKey
        .finding(format!("`until` reads `{path}`, but this task does not register `{}`", read.name));
    let finding =
        finding.at(&span).help(format!("add `register: {}`, or no retry can change the outcome", read.name));
    task.projections.is_empty().then(|| Finding::new(finding).in_task(&task.span))
}
