//! Small projects with one fault each, from `data/lint_cases.yml`.

use std::collections::BTreeMap;

use serde::Deserialize;

use crate::support::{BINARY, Outcome, Sandbox};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Case {
    name: String,
    files: BTreeMap<String, String>,
    args: Vec<String>,
    finds: Vec<String>,
    fixed: BTreeMap<String, String>,
}

#[test]
fn each_fault_is_found_and_its_fix_passes() {
    let cases: Vec<Case> = serde_yaml::from_str(include_str!("data/lint_cases.yml")).unwrap();
    assert!(!cases.is_empty());
    for Case { name, files, args, finds, fixed } in cases {
        let project = Sandbox::new(&[]);
        let lint_with = |files: BTreeMap<String, String>| {
            files.iter().for_each(|(path, text)| project.write(path, text));
            Outcome::of(project.command(BINARY).arg("lint").args(&args))
        };
        // Only the findings are on standard output, so a render that fails does not pass for one.
        let broken = lint_with(files);
        let is_found = broken.code == Some(1) && finds.iter().all(|word| broken.stdout.contains(word));
        assert!(is_found, "{name} is missed:\n{}{}", broken.stdout, broken.stderr);
        let sound = lint_with(fixed);
        assert_eq!(sound.code, Some(0), "{name} is a false alarm:\n{}{}", sound.stdout, sound.stderr);
    }
}
