//! Hiding a fact or a result may leave files undecided, but must never give another file.

use std::cell::Cell;
use std::collections::BTreeMap;

use pretty_assertions::assert_eq;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestRunner};
use serde_json::{Value as Json, json};

use crate::support::{Sandbox, tree};

/// In a task, `?` stands for one of these.
const CONDITIONS: [&str; 12] = [
    "probe.rc == 0",
    "probe is failed",
    "ansible_distribution == 'Debian'",
    "ansible_facts.distribution is defined and ansible_memtotal_mb > 1",
    "found.stat.exists",
    "not found.stat.exists or zone == 'z1'",
    "zone == 'z0' and probe.stdout == 'x'",
    "fact is defined",
    "fact | default('') == 'x'",
    "later is skipped",
    "'in_x' in group_names",
    "hostvars.h1.probe.rc == 1",
];

/// And `$` for one of these.
const VALUES: [&str; 16] = [
    "zone",
    "probe.stdout",
    "probe.stdout_lines | length",
    "ansible_distribution | lower",
    "ansible_memtotal_mb | default(0)",
    "fact | default('none')",
    "hostvars.h0.fact | default('none')",
    "[zone, probe.stdout] | first",
    "[zone, probe.stdout] | select('eq', 'x') | list | length",
    "{'a': zone, 'b': probe.stdout} | combine({'b': 1}) | to_json",
    "(probe.rc == 0) | ternary(zone, zone)",
    "zone if found.stat.exists else 'other'",
    "groups.in_x | default([]) | join",
    "ansible_play_hosts | join",
    "written is changed",
    "lookup('vars', 'has_x', default='none')",
];

/// And `@` for a path.
const TASKS: [&str; 27] = [
    r#"{copy: {dest: @, content: "<{{ $ }}>"}}"#,
    r#"{copy: {dest: @, content: "<{{ $ }}>"}, register: written, notify: note}"#,
    r#"{copy: {dest: @, content: "<{{ $ }}>"}, when: "?"}"#,
    r#"{copy: {dest: @, content: "<{% if ? %}{{ $ }}{% endif %}>"}}"#,
    r#"{copy: {dest: @, content: "<{% set l = [] %}{% if ? %}{{ l.append(1) }}{% endif %}{{ l }}>"}}"#,
    r#"{copy: {dest: @, content: kept, mode: "{{ '0600' if ? else '0640' }}"}}"#,
    r#"{copy: {dest: @, content: "<{{ zone }}>"}, delegate_to: h0, when: "?"}"#,
    r#"{copy: {dest: @, content: once}, run_once: true, when: "?"}"#,
    r#"{lineinfile: {path: @, line: "<{{ $ }}>", create: true}}"#,
    r#"{lineinfile: {path: @, line: "<{{ item }}>", create: true}, loop: "{{ probe.stdout_lines }}"}"#,
    r#"{file: {path: @, state: absent}, when: "?"}"#,
    r#"{set_fact: {fact: "{{ $ }}"}}"#,
    r#"{set_fact: {fact: x}, when: "?"}"#,
    r#"{set_fact: {fact: "{{ $ }}"}, run_once: true}"#,
    r#"{set_fact: {fact: "{{ item }}"}, loop: "{{ probe.stdout_lines }}"}"#,
    r#"{set_fact: {"has_{{ probe.stdout or 'nothing' }}": 1}}"#,
    r#"{include_vars: "{{ ansible_distribution }}.yml"}"#,
    r#"{include_tasks: included.yml, when: "?"}"#,
    r#"{include_tasks: included.yml, loop: "{{ probe.stdout_lines }}"}"#,
    r#"{command: later, register: later, when: "?"}"#,
    r#"{debug: {}, changed_when: "?", notify: note}"#,
    r#"{group_by: {key: "in_{{ probe.stdout }}"}}"#,
    r#"{group_by: {key: in_x}, when: "?"}"#,
    r#"{meta: end_host, when: "?"}"#,
    r#"{meta: flush_handlers}"#,
    r#"{block: [{fail: {}, when: "?"}, {copy: {dest: @, content: passed}}], rescue: [{set_fact: {fact: x}}]}"#,
    r#"{block: [{command: try, register: probe}], rescue: [{copy: {dest: @, content: rescued}}]}"#,
];

const FIRST_TASKS: &str = "{command: probe, register: probe, ignore_errors: true}, {command: later, register: later}, \
    {stat: {path: /srv/found}, register: found}, {copy: {dest: /srv/first, content: ''}, register: written}";

const FILES: [(&str, &str); 4] = [
    ("hosts", "h0 zone=z0\nh1 zone=z1\n"),
    ("Debian.yml", "fact: x\n"),
    ("Rocky.yml", "has_x: 2\n"),
    (
        "included.yml",
        "[{set_fact: {fact: \"{{ item | default(zone) }}\"}}, {copy: {dest: /srv/c, content: in}}]",
    ),
];

/// What can be hidden of a host.
const INPUTS: [&str; 6] =
    ["/probe/rc", "/probe/stdout", "/probe", "/found", "/ansible_distribution", "/ansible_memtotal_mb"];

fn task() -> impl Strategy<Value = String> {
    let one_of = |choices: &'static [&'static str]| prop::sample::select(choices);
    (one_of(&TASKS), one_of(&CONDITIONS), one_of(&VALUES), one_of(&["/srv/a", "/srv/b", "/srv/c"])).prop_map(
        |(task, condition, value, path)| task.replace('?', condition).replace('$', value).replace('@', path),
    )
}

fn host() -> impl Strategy<Value = Json> {
    (0..2, prop::sample::select(&["", "x", "y"][..]), any::<[bool; 2]>()).prop_map(
        |(rc, stdout, [exists, is_debian])| {
            json!({
                "probe": {"rc": rc, "stdout": stdout},
                "later": {"rc": 0},
                "found": {"stat": {"exists": exists}},
                "ansible_distribution": if is_debian { "Debian" } else { "Rocky" },
                "ansible_memtotal_mb": 2,
            })
        },
    )
}

/// The text and the mode of each decided file, unless the run fails.
fn decided(sandbox: &Sandbox, hosts: &[Json]) -> Option<BTreeMap<String, (String, u32)>> {
    let mut results = json!({});
    for (name, inputs) in ["h0", "h1"].into_iter().zip(hosts) {
        let (facts, own): (serde_json::Map<_, _>, serde_json::Map<_, _>) =
            inputs.as_object().unwrap().clone().into_iter().partition(|(key, _)| key.starts_with("ansible_"));
        sandbox.write(format!("facts/{name}"), json!({"ansible_facts": facts}).to_string());
        results[name] = own.into();
    }
    sandbox.write("results.yml", results.to_string());
    let outcome = sandbox.run("-i hosts site.yml --facts facts --results results.yml --allow-unknown -o out");
    assert!(matches!(outcome.code, Some(0 | 1)), "{}", outcome.stderr);
    let mode = |path: &str| {
        std::os::unix::fs::MetadataExt::mode(&sandbox.path("out").join(path).metadata().unwrap())
    };
    let files = || tree(&sandbox.path("out")).into_iter().filter(|(path, _)| path.starts_with(['h']));
    (outcome.code == Some(0))
        .then(|| files().map(|(path, text)| (path.clone(), (text, mode(&path)))).collect())
}

#[test]
fn every_file_that_stays_decided_equals_that_of_the_full_render() {
    let config = Config {
        max_shrink_iters: 60,
        rng_seed: RngSeed::Fixed(20),
        failure_persistence: None,
        ..Config::default()
    };
    let (compared, lost) = (Cell::new(0), Cell::new(0));
    let cases =
        (prop::collection::vec(task(), 2..8), [host(), host()], prop::sample::select(&INPUTS[..]), 0..2usize);
    let outcome = TestRunner::new(config).run(&cases, |(tasks, mut hosts, hidden, first_hiding)| {
        let sandbox = Sandbox::new(&FILES);
        let handlers = "[{name: note, copy: {dest: /srv/b, content: handled}}]";
        let tasks = tasks.join(",\n");
        sandbox.write(
            "site.yml",
            format!("[{{hosts: all, handlers: {handlers}, tasks: [{FIRST_TASKS},\n{tasks}]}}]"),
        );
        let Some(full) = decided(&sandbox, &hosts) else { return Ok(()) };
        let (parent, key) = hidden.rsplit_once('/').unwrap();
        for host in &mut hosts[first_hiding..] {
            host.pointer_mut(parent).unwrap().as_object_mut().unwrap().remove(key);
        }
        let Some(partial) = decided(&sandbox, &hosts) else { return Ok(()) };
        for (path, file) in &partial {
            assert_eq!(Some(file), full.get(path), "{path}");
        }
        for path in full.keys().filter(|path| !partial.contains_key(*path)) {
            assert!(sandbox.path("out/.review/drafts").join(path).exists(), "{path} is gone without a draft");
            lost.set(lost.get() + 1);
        }
        compared.set(compared.get() + partial.len());
        Ok(())
    });
    outcome.unwrap_or_else(|failure| panic!("{failure}"));
    assert!(compared.get() > 500 && lost.get() > 30, "{compared:?} files compared, {lost:?} left undecided");
}
