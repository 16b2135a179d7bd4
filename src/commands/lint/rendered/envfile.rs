//! Lines of an environment file that sh and systemd read differently.

use std::collections::{BTreeMap, BTreeSet};

use super::{Fault, Rule};
use crate::consumers::shell::{self, Effect};
use crate::consumers::{Assignment, is_variable_name};

/// Files that lie among environment files, and that only a shell ever reads.
const SHELL_ONLY: [&str; 4] = ["grub", "init", "bash-prompt-default", "bash-prompt-xterm"];

/// For a file that no rendered unit names: the units of packages read these places.
pub fn is_one(path: &str, text: &str) -> bool {
    let (dir, name) = path.rsplit_once('/').unwrap_or_default();
    let is_placed =
        matches!(dir, "/etc/sysconfig" | "/etc/default") && !name.ends_with(".sh") || name.ends_with(".env");
    let mut lines =
        text.lines().map(str::trim_start).filter(|line| !line.is_empty() && !line.starts_with('#'));
    let assigns = |line: &str| {
        let name = line.trim_start_matches("export ").split_once('=');
        name.is_some_and(|(name, _)| is_variable_name(name.trim_end()))
    };
    let is_code =
        |line: &str| ["if ", "case ", "for ", ". ", "source ", "[ "].iter().any(|it| line.starts_with(it));
    is_placed
        && !SHELL_ONLY.contains(&name)
        && !text.starts_with("#!")
        && !lines.clone().any(is_code)
        && lines.any(assigns)
}

/// Whether the line only puts together variables that the unit's `command` takes one by one, in its place.
pub fn is_for_init_script(line: &str, command: &str) -> bool {
    fn expanded(text: &str) -> BTreeSet<&str> {
        let starts = text.split('$').skip(1).map(|rest| rest.trim_start_matches('{'));
        starts
            .filter_map(|rest| rest.split(|each: char| !each.is_alphanumeric() && each != '_').next())
            .collect()
    }
    let Some((name, value)) = line.split_once('=') else { return false };
    let (parts, taken) = (expanded(value), expanded(command));
    !parts.is_empty() && parts.is_subset(&taken) && !taken.contains(name.trim())
}

pub fn check(text: &str, by_systemd: &[Assignment]) -> Vec<Fault> {
    const QUOTE: &str = r#"put the value in double quotes, with a backslash before each \, ", $ and `"#;
    let by_shell = shell::parse(text);
    let starting_on = |all: &[Assignment], line| all.iter().rfind(|it| it.line <= line).map(|it| it.line);
    let mut findings = BTreeMap::new();
    let mut found = |line, message: String, help: &str| {
        findings.entry(line).or_insert_with(|| Fault::new(Rule::AmbiguousEnvFile, line, message, help));
    };

    let lines: Vec<_> = text.lines().collect();
    let text_of = |line: usize| lines.get(line.wrapping_sub(1)).map_or("", |text| text.trim_start());
    let on_line = |all: &'_ [Assignment], line| all.iter().find(|it| it.line == line).cloned();
    for &(line, effect) in &by_shell.effects {
        let assignment = starting_on(by_systemd, line).and_then(|start| on_line(by_systemd, start));
        let subject = match assignment.filter(|it| it.line == line || effect == Effect::Expands) {
            Some(assignment) => format!("the value of {}", assignment.name),
            None => "a line".to_owned(),
        };
        let message = match effect {
            Effect::Expands => format!("sh expands part of {subject}, and systemd does not"),
            Effect::Runs => format!("sh runs part of {subject} as a command"),
            Effect::Operator(operator) => format!("sh takes `{operator}` in {subject} for an operator"),
            Effect::UnclosedQuote => format!("a quote in {subject} is never closed, which stops sh"),
        };
        found(line, message, QUOTE);
    }
    for Assignment { name, value, line } in &by_shell.assignments {
        match on_line(by_systemd, *line) {
            Some(other) if other.name == *name && other.value == *value => {}
            Some(other) => {
                found(*line, format!("sh and systemd read different values for {}", other.name), QUOTE)
            }
            None if text_of(*line).starts_with("export") => {
                found(*line, format!("systemd ignores `export {name}=`"), "drop the `export`");
            }
            None if text_of(line - 1).ends_with('\\') => {
                let message = format!("systemd before 254 takes {name} for part of the comment above it");
                found(*line, message, "remove the backslash from the end of the comment");
            }
            None => found(*line, format!("sh sets {name}, and systemd does not"), QUOTE),
        }
    }
    findings.into_values().collect()
}

#[cfg(test)]
mod tests {
    use super::super::rules_broken;
    use super::*;

    #[test]
    fn each_known_disagreement_is_found_on_its_line() {
        for line in [
            "V=a, b",
            "V=a$x",
            "V=\"`id`\"",
            "V=a #b",
            r"V='a'\''b'",
            "V=a;b",
            "V=a&b",
            "export V=a",
            "V = a",
        ] {
            let found = rules_broken("/etc/sysconfig/demo", &format!("A=1\n{line}\n"));
            assert_eq!(found, [(Rule::AmbiguousEnvFile, Some(2))], "{line}");
        }
        assert_eq!(rules_broken("/etc/a.env", "# so \\\nV=a\n"), [(Rule::AmbiguousEnvFile, Some(2))]);
    }

    #[test]
    fn agreed_values_and_other_kinds_of_file_pass() {
        for (path, text) in [
            (
                "/etc/sysconfig/demo",
                "# a; b\nA=\"a b \\$c\"\nB='x \"y\"'\nC=a#b\nD=\nE=\"one \\\n two\"\nF=%40\n",
            ),
            ("/etc/sysconfig/iptables", "*filter\n-A INPUT -j ACCEPT\n"),
            ("/etc/sysconfig/script", "if true; then\n  A=$B\nfi\n"),
            ("/etc/default/grub", "GRUB_CMDLINE_LINUX=\"$GRUB_CMDLINE_LINUX quiet\"\n"),
            ("/etc/app.ini", "name=two words\n"),
        ] {
            assert_eq!(rules_broken(path, text), [], "{path}");
        }
    }
}
