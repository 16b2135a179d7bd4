//! The transcripts in the README and the book are true.

use std::fs;

use pretty_assertions::assert_eq;

use crate::support::{Sandbox, repository};
use crate::transcript;

#[test]
fn every_transcript_is_true() {
    transcript::verify(&transcript::pages(), &["console"]);
}

#[test]
fn a_false_transcript_is_corrected_and_an_abridged_one_is_kept() {
    let replay = |block: &str| transcript::replay(&format!("```console\n{block}```\n"), &["console"]);
    assert_eq!(replay("$ echo a\nb\n"), "```console\n$ echo a\na\n```\n");
    assert_eq!(replay("$ false\n...\n"), "```console\n$ false\n[exit 1]\n```\n");
    assert_eq!(replay("$ seq 4\n1\n...\n4\n"), "```console\n$ seq 4\n1\n...\n4\n```\n");
}

#[test]
fn every_command_option_and_rule_is_documented() {
    let page = |name| fs::read_to_string(repository(&format!("book/src/{name}.md"))).unwrap();
    let (commands, lint, sandbox) = (page("commands"), page("lint"), Sandbox::new(&[]));
    let manual = sandbox.run("man").exits(0).stdout.replace("\\-", "-");
    let words = manual.split(|each: char| !each.is_ascii_lowercase() && each != '-');
    for option in words.filter(|word| word.starts_with("--")) {
        assert!(commands.contains(option), "commands.md lacks {option}");
    }
    let help = sandbox.run("lint --help").exits(0).stdout;
    let rules: Vec<_> =
        help.lines().filter_map(|line| line.trim().strip_prefix("- ")?.split_once(':')).collect();
    assert!(rules.len() > 10, "{help}");
    for (rule, _) in rules {
        assert!(lint.contains(&format!("`{rule}`")), "lint.md lacks {rule}");
    }
}
