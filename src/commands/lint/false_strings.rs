//! Text such as `false`, which is all that an INI `[group:vars]` section can hold, used as a condition.

use super::Definition;
use crate::diagnostic::Rule;
use crate::diagnostic::source::Span;
use crate::diagnostic::{Diagnostic, Diagnostics};
use crate::vars::VarStore;

/// How many of a variable's definitions a finding points to.
const PLACES: usize = 3;

pub fn check(definitions: &[Definition], var_store: &VarStore) -> Vec<Diagnostic> {
    let mut findings = Diagnostics::default();
    for (span, text) in var_store.false_strings().into_iter().filter(|(span, _)| !guards_its_value(span)) {
        let words: Vec<_> = span.text().split(|each: char| !each.is_alphanumeric() && each != '_').collect();
        let is_cause =
            |each: &&Definition| each.node.as_str() == Some(&*text) && words.contains(&&*each.name);
        let causes: Vec<_> = definitions.iter().filter(is_cause).take(PLACES).collect();
        let subject = causes.first().map_or_else(|| "this".to_owned(), |cause| format!("`{}`", cause.name));
        let finding = Rule::FalseString
            .finding(format!("{subject} is the text '{text}', which is true as a condition"))
            .at(&span)
            .help("add `| bool`, or set a real boolean: `false` in YAML, `False` in an INI inventory");
        findings.push(
            causes.iter().fold(finding, |finding, cause| finding.related(&cause.node.span, "set here")),
        );
    }
    findings.into_vec()
}

/// `{% if value %}key={{ value }}` asks whether there is a value, and `no` or `0` is one.
fn guards_its_value(condition: &Span) -> bool {
    let after = condition.file().text().get(condition.range().end..).unwrap_or_default();
    let Some((_, rest)) = after.split_once("%}").filter(|(tag, _)| !tag.contains(['\n', '{', '}'])) else {
        return false;
    };
    let subject = condition.text().split('|').next().unwrap_or_default().trim();
    let arm = rest.split("{%").next().unwrap_or_default();
    let printed = arm.split("{{").skip(1).filter_map(|it| it.rsplit_once("}}"));
    let mut names =
        printed.flat_map(|(it, _)| it.split(|each: char| !each.is_alphanumeric() && !"_.".contains(each)));
    names.any(|name| name == subject)
}
