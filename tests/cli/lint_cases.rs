//! Small projects with one fault each, from `data/lint_*.yml`.

use std::collections::BTreeMap;

use serde::Deserialize;

use crate::support::{BINARY, Outcome, Sandbox};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Case {
    name: String,
    files: BTreeMap<String, String>,
    #[serde(default)]
    args: Vec<String>,
    finds: Vec<String>,
    fixed: BTreeMap<String, String>,
}

#[test]
fn each_fault_is_found_and_its_fix_passes() {
    check(include_str!("data/lint_cases.yml"), &[], &[]);
}

#[test]
fn faults_that_no_host_reaches_or_that_only_a_reader_meets_are_found() {
    check(include_str!("data/lint_unreached.yml"), &[], &[]);
}

#[test]
fn faults_that_public_projects_shipped_are_found() {
    let usual = [("hosts", "a\n"), ("site.yml", "- {hosts: all, gather_facts: false, roles: [app]}\n")];
    check(include_str!("data/lint_history.yml"), &usual, &["hosts", "--playbook", "site.yml"]);
}

fn check(cases: &str, usual_files: &[(&str, &str)], usual_args: &[&str]) {
    let cases: Vec<Case> = serde_yaml::from_str(cases).unwrap();
    let mut failures = Vec::new();
    assert!(!cases.is_empty());
    for Case { name, files, args, finds, fixed } in cases {
        let project = Sandbox::new(usual_files);
        let lint_with = |files: BTreeMap<String, String>| {
            files.iter().for_each(|(path, text)| project.write(path, text));
            Outcome::of(project.command(BINARY).arg("lint").args(usual_args).args(&args))
        };
        // Only the findings are on standard output, so a render that fails does not pass for one.
        let broken = lint_with(files);
        let is_found = broken.code == Some(1) && finds.iter().all(|word| broken.stdout.contains(word));
        failures
            .extend((!is_found).then(|| format!("{name} is missed:\n{}{}", broken.stdout, broken.stderr)));
        let sound = lint_with(fixed);
        failures.extend(
            (sound.code != Some(0))
                .then(|| format!("{name} is a false alarm:\n{}{}", sound.stdout, sound.stderr)),
        );
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}
