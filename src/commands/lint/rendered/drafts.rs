//! Checks a draft as far as its holes allow.

use std::sync::LazyLock;

use regex::Regex;

use super::{Fault, Role, Rule, check_file};

/// Rules that judge a line by others, which may be in an arm that is not taken or in a hole.
const OF_WHOLE_FILE: [Rule; 4] =
    [Rule::ShellSyntax, Rule::InvalidSyntax, Rule::RepeatedKey, Rule::MissingSection];

pub fn check(path: &str, draft: &str, role: Role) -> Vec<Fault> {
    static HOLE: LazyLock<Regex> =
        LazyLock::new(|| Regex::new("«unknown: [^»]*»").expect("the pattern is a constant"));
    static MARK: LazyLock<Regex> =
        LazyLock::new(|| Regex::new("«[^»]*»").expect("the pattern is a constant"));
    let lines: Vec<_> = draft.lines().collect();
    let is_heading = |at: usize| at == 0 && lines[at].starts_with("«written");
    // Other marks stand for branches, loops and edits. A hole on a line of its own may be any number of lines.
    let has_shape = |at: usize| {
        let rest = HOLE.replace_all(lines[at], "");
        is_heading(at) || !rest.contains('«') && (rest == lines[at] || !rest.trim().is_empty())
    };
    let is_whole = (0..lines.len()).all(has_shape);
    let filled = |at: usize| {
        if has_shape(at) && !is_heading(at) { MARK.replace_all(lines[at], "0") + "\n" } else { "\n".into() }
    };
    // The arguments of an edit are listed below its mark, and are no lines of the file.
    if lines.iter().any(|line| {
        ["«lineinfile", "«blockinfile", "«replace", "«ini_file", "«file", "«copy", "«template"]
            .iter()
            .any(|it| line.starts_with(it))
    }) {
        return Vec::new();
    }
    let text: String = (0..lines.len()).map(filled).collect();
    let is_open = |line: Option<&&str>| {
        line.is_some_and(|it| it.contains('«') || it.contains(crate::secrets::REDACTED))
    };
    // A parser may stumble one line after the cause.
    let is_near_a_hole =
        |line: usize| is_open(lines.get(line - 1)) || line > 2 && is_open(lines.get(line - 2));
    let is_sure = |it: &Fault| {
        (is_whole || !OF_WHOLE_FILE.contains(&it.rule))
            && !it.line.is_some_and(|line| line > 0 && is_near_a_hole(line))
    };
    check_file(path, &text, role).into_iter().filter(is_sure).collect()
}
