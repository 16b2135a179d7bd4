//! Runs the scenarios in this directory: what the built-in playbook must write for an inventory.

use std::collections::BTreeMap;
use std::path::Path;

use pretty_assertions::assert_eq;
use rayon::prelude::*;
use serde::Deserialize;

use crate::support::{BINARY, Outcome, Sandbox, repository, tree};

pub type Environment = BTreeMap<String, String>;
type ByFile<T> = BTreeMap<String, T>;

/// One run into `out/`, and what must hold after it. Paths start at `out/`.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Step {
    name: String,
    /// The inventory and variables to start from: `openshift` (the default), `kubespray` or `none`.
    cluster: Option<String>,
    /// Merged over the cluster's variables, for this run alone. Null unsets one.
    vars: serde_yaml::Mapping,
    files: ByFile<String>,
    source: Option<String>,
    args: Vec<String>,
    /// Further runs into the same `out/`.
    then: Vec<Step>,

    exit: i32,
    /// Text on standard error.
    says: Vec<String>,
    /// Text on standard output.
    prints: Vec<String>,
    /// Text on neither.
    never_says: Vec<String>,
    absent: Vec<String>,
    lines: ByFile<Vec<String>>,
    holds: ByFile<Vec<String>>,
    /// The variables that a file sets. Null is for one that it must not set.
    reads: ByFile<BTreeMap<String, Option<String>>>,
    /// Entries of NO_PROXY.
    has: ByFile<Vec<String>>,
    lacks: ByFile<Vec<String>>,
    /// The services that the manifest restarts.
    restarts: ByFile<Vec<String>>,
    same_as_first: bool,
}

const OPENSHIFT: (&str, &str) = (
    "OSEv3:
  children:
    masters: {hosts: {m1.example.com: {openshift_ip: 192.0.2.11}}}
    etcd: {hosts: {e1.example.com: {openshift_ip: 192.0.2.9}}}
    nodes: {hosts: {m1.example.com: , n1.example.com: {openshift_ip: 192.0.2.21}}}
",
    "{openshift_deployment_type: origin, openshift_release: '3.11',
      openshift_http_proxy: 'http://proxy.example.com:3128', openshift_https_proxy: 'http://proxy.example.com:3128'}",
);

const KUBESPRAY: (&str, &str) = (
    "kube_control_plane: {hosts: {cp1: {ip: 192.0.2.1}}}
etcd: {hosts: {cp1: }}
kube_node: {hosts: {w1.example.com: {ip: 192.0.2.2}}}
",
    "{http_proxy: 'http://proxy.example.com:3128', https_proxy: 'http://proxy.example.com:3128'}",
);

/// `read` gives the variables that an environment file or a drop-in sets.
pub fn all(file: &str, read: fn(&Path) -> Environment) {
    let text = std::fs::read_to_string(repository("tests/scenarios").join(file)).unwrap();
    let scenarios: Vec<Step> = serde_yaml::from_str(&text).unwrap();
    let fails = |scenario: &&Step| std::panic::catch_unwind(|| run(scenario, read)).is_err();
    let failed: Vec<_> = scenarios.par_iter().filter(fails).map(|scenario| &scenario.name).collect();
    assert!(failed.is_empty(), "these scenarios fail: {failed:#?}");
}

fn run(scenario: &Step, read: fn(&Path) -> Environment) {
    let (inventory, defaults) = match scenario.cluster.as_deref() {
        None | Some("openshift") => OPENSHIFT,
        Some("kubespray") => KUBESPRAY,
        Some("none") => ("", "{}"),
        Some(other) => panic!("no cluster is named {other}"),
    };
    let sandbox = Sandbox::new(&[]);
    let mut first = None;
    for step in std::iter::once(scenario).chain(&scenario.then) {
        let mut variables: serde_yaml::Mapping = serde_yaml::from_str(defaults).unwrap();
        variables.extend(step.vars.clone());
        variables.retain(|_, value| !value.is_null());
        sandbox.write("inventory.yml", inventory);
        sandbox.write("group_vars/all.yml", serde_json::to_string_pretty(&variables).unwrap());
        scenario.files.iter().chain(&step.files).for_each(|(path, text)| sandbox.write(path, text));

        let source = scenario.source.as_deref().unwrap_or("inventory.yml");
        let outcome = Outcome::of(sandbox.command(BINARY).args([source, "-o", "out"]).args(&step.args));
        let outcome = step.says.iter().fold(outcome.exits(step.exit), |it, text| it.says(text));
        let outcome = step.prints.iter().fold(outcome, |it, text| it.prints(text));
        step.never_says.iter().fold(outcome, |it, text| it.never_shows(text));
        check_files(step, &sandbox, read);

        let out = sandbox.path("out");
        assert!(first.is_some() || step.exit == 0 || !out.exists(), "a failed run left out/ behind");
        let files = out.exists().then(|| tree(&out));
        let first = first.get_or_insert_with(|| files.clone());
        if step.same_as_first {
            assert_eq!(*first, files);
        }
    }
}

fn check_files(step: &Step, sandbox: &Sandbox, read: fn(&Path) -> Environment) {
    let text = |file: &str| sandbox.read(&format!("out/{file}"));
    let environment = |file: &str| read(&sandbox.path("out").join(file));
    for file in &step.absent {
        assert!(!sandbox.path("out").join(file).exists(), "{file} must not exist");
    }
    for (file, line) in pairs(&step.lines) {
        assert!(text(file).lines().any(|it| it == line), "{file} lacks the line {line}:\n{}", text(file));
    }
    for (file, part) in pairs(&step.holds) {
        assert!(text(file).contains(part), "{file} lacks {part}:\n{}", text(file));
    }
    for (file, expected) in &step.reads {
        let found = environment(file);
        for (name, value) in expected {
            assert_eq!(found.get(name), value.as_ref(), "{name} in {file}");
        }
    }
    for (entries, is_wanted) in [(&step.has, true), (&step.lacks, false)] {
        for (file, entry) in pairs(entries) {
            let list = environment(file).remove("NO_PROXY").unwrap_or_default();
            assert_eq!(list.split(',').any(|it| it == entry), is_wanted, "{entry:?} in {file}: {list}");
        }
    }
    for (file, expected) in &step.restarts {
        let manifest: serde_json::Value = serde_json::from_str(&text("manifest.json")).unwrap();
        let (host, path) = file.split_at(file.find('/').unwrap());
        let entry = &manifest["hosts"][host]["paths"][path];
        assert!(entry.is_object(), "the manifest lacks {file}");
        let found: Option<Vec<String>> = serde_json::from_value(entry["restart"].clone()).unwrap();
        assert_eq!(&found.unwrap_or_default(), expected, "the restarts of {file}");
    }
}

fn pairs(lists: &ByFile<Vec<String>>) -> impl Iterator<Item = (&str, &str)> {
    lists.iter().flat_map(|(file, list)| list.iter().map(move |item| (file.as_str(), item.as_str())))
}

/// The variables that `shell` has after it sources an environment file, less its own.
pub fn sourced(shell: &str, file: &Path) -> Environment {
    let mut command = std::process::Command::new(shell);
    command.env_clear().args(["-c", r#"set -ae; . "$1"; exec /usr/bin/env -0"#, "sh"]).arg(file);
    let output = Outcome::of(command.current_dir(file.parent().unwrap())).exits(0).stdout;
    let variables = output.split('\0').filter_map(|entry| entry.split_once('='));
    let is_the_files = |(name, _): &(&str, &str)| !["PWD", "SHLVL", "_"].contains(name);
    variables.filter(is_the_files).map(|(name, value)| (name.into(), value.into())).collect()
}
