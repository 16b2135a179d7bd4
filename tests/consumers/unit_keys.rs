//! The `unit-key` rule knows every key that real systemd does.

use std::collections::BTreeMap;
use std::process::Command;

use pretty_assertions::assert_eq;
use serde_json::json;

use crate::support::{Outcome, Sandbox};

#[test]
fn every_key_that_systemd_lists_is_known_in_its_section() {
    let listed = Outcome::of(Command::new("/lib/systemd/systemd").arg("--dump-configuration-items")).exits(0);
    // The list has the form of a unit. Each section becomes a unit of its own kind.
    let mut units = BTreeMap::<_, String>::new();
    for section in listed.stdout.split("\n\n") {
        let name = section.lines().next().unwrap().trim_matches(['[', ']']).to_lowercase();
        let kind = if ["unit", "install"].contains(&&*name) { "service".into() } else { name };
        units.entry(kind).or_default().extend([section, "\n"]);
    }
    assert!(listed.stdout.lines().count() > 500 && units.len() > 5, "{}", listed.stdout);
    // One made-up key for each unit shows that the rule read it.
    let task = |(kind, text): (&String, &String)| {
        let (dest, content) = (format!("/etc/systemd/system/a.{kind}"), format!("{text}MadeUp=1\n"));
        json!({"copy": {"dest": dest, "content": content}})
    };
    let play =
        json!([{"hosts": "all", "gather_facts": false, "tasks": Vec::from_iter(units.iter().map(task))}]);
    let project = Sandbox::new(&[("hosts", "n1\n"), ("site.yml", &play.to_string())]);
    let document = project.run("lint hosts --playbook site.yml --format json").exits(1).json();
    let unknown = document["findings"].as_array().unwrap().iter().filter(|it| it["code"] == "unit-key");
    let message =
        |kind| format!("/etc/systemd/system/a.{kind}: systemd ignores MadeUp=, which is no key of a {kind}");
    assert_eq!(
        unknown.map(|it| it["message"].as_str().unwrap()).collect::<Vec<_>>(),
        units.keys().map(message).collect::<Vec<_>>()
    );
}
