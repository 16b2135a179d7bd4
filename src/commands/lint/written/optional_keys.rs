//! Keys of a user's items that a template takes for optional, and fails without.

use crate::commands::lint::finding::Finding;
use crate::commands::lint::reading::Source;
use crate::commands::lint::reading::variables::Origin;
use crate::diagnostic::Rule;

pub fn check(source: &Source) -> Vec<Finding> {
    // Where the project has items of its own, they show which keys each must have.
    let is_the_users = |list: &str| match source.variables.definitions(list) {
        [only] => only.origin == Origin::Default && only.node.as_list().is_some_and(<[_]>::is_empty),
        _ => false,
    };
    let mut findings = Vec::new();
    for (_, snippet) in source.of_templates.iter().filter(|(path, _)| source.in_use.contains(*path)) {
        for (list, range) in snippet.optional_keys.iter().filter(|(list, _)| is_the_users(list)) {
            let span = snippet.span(range);
            let key = span.text();
            let finding = Rule::UnguardedKey
                .finding(format!(
                    "`{key}` is printed only if it is set, but an item of `{list}` without it fails"
                ))
                .help(format!("test `{key} | default(none)`"));
            findings.push(Finding::new(finding.at(&span)).about(&**list).anywhere());
        }
    }
    findings
}
