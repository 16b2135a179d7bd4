//! Small pull requests that `check` must show, and refactors that it must pass.

use std::collections::BTreeMap;
use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;

use rayon::prelude::*;
use serde::Deserialize;

use crate::support::{BINARY, Outcome, Sandbox};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Pair {
    name: String,
    files: BTreeMap<String, String>,
    /// Laid over `files`. Null deletes one.
    after: BTreeMap<String, Option<String>>,
    #[serde(default)]
    args: String,
    expect: Expectation,
    #[serde(default)]
    shows: String,
}

#[derive(Deserialize, PartialEq)]
#[serde(rename_all = "lowercase")]
enum Expectation {
    Shown,
    Same,
}

fn write(sandbox: &Sandbox, name: &str, text: Option<&String>) {
    let path = sandbox.path("project").join(name);
    let Some(text) = text else { return fs::remove_file(path).unwrap() };
    sandbox.write(&path, text);
    fs::set_permissions(path, Permissions::from_mode(if text.starts_with("#!") { 0o755 } else { 0o644 }))
        .unwrap();
}

/// What is wrong, if anything.
fn fault(pair: &Pair) -> Option<String> {
    let sandbox = Sandbox::new(&[]);
    let password = if pair.files.contains_key("password") { "--vault-password-file password" } else { "" };
    let check = |more: &str| {
        let line = format!(
            "check hosts site.yml --allow-unknown --assume debian-12 --golden ../golden {} {password} {more}",
            pair.args
        );
        Outcome::of(
            sandbox.command(BINARY).current_dir(sandbox.path("project")).args(line.split_whitespace()),
        )
    };
    pair.files.iter().for_each(|(name, text)| write(&sandbox, name, Some(text)));
    check("--update").exits(0);
    pair.after.iter().for_each(|(name, text)| write(&sandbox, name, text.as_ref()));
    let Outcome { code, stdout, stderr } = check("");
    let holds = match pair.expect {
        Expectation::Same => code == Some(0),
        Expectation::Shown => {
            code == Some(1) && stdout.contains("golden differs") && stdout.contains(&pair.shows)
        }
    };
    (!holds).then(|| format!("{}:\n{stdout}{stderr}", pair.name))
}

fn verify(pairs: &str) {
    let pairs: Vec<Pair> = serde_yaml::from_str(pairs).unwrap();
    assert!(
        pairs.iter().any(|it| it.expect == Expectation::Same)
            && pairs.iter().any(|it| it.expect == Expectation::Shown)
    );
    let faults: Vec<_> = pairs.par_iter().filter_map(fault).collect();
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn changes_are_shown_and_refactors_pass() {
    verify(include_str!("data/review_pairs.yml"));
}

#[test]
fn so_it_is_with_order_names_and_the_state_of_hosts() {
    verify(include_str!("data/run_pairs.yml"));
}
