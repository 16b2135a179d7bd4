//! What a render writes for the deploy. Real deploys are in `tests/consumers`.

use pretty_assertions::assert_eq;

use crate::support::{Sandbox, repository, tree};

const RENDER: &str = "hosts --playbook site.yml -o out";
const CHECK: &str = "check hosts --playbook site.yml --golden out";

fn set_task(sandbox: &Sandbox, task: &str) {
    sandbox.write("site.yml", format!("- hosts: all\n  gather_facts: false\n  tasks:\n    - {task}\n"));
}

fn project(task: &str) -> Sandbox {
    let sandbox = Sandbox::new(&[("hosts", "h[1:3]\n")]);
    set_task(&sandbox, task);
    sandbox
}

#[test]
fn hosts_share_a_plan_which_a_change_of_content_leaves_alone() {
    let sandbox = project("copy: {dest: /etc/a, content: '{{ inventory_hostname }} {{ version }}'}");
    sandbox.run(&format!("{RENDER} -e version=1")).exits(0);
    let plans = tree(&sandbox.path("out/.plans"));
    assert_eq!(plans.len(), 1);
    sandbox.run(&format!("{RENDER} -e version=2")).exits(0);
    assert_eq!(tree(&sandbox.path("out/.plans")), plans);
}

#[test]
fn a_redacted_tree_has_neither_plans_nor_the_module() {
    let sandbox = project("copy: {dest: /etc/a, content: x}");
    sandbox.run(RENDER).exits(0);
    sandbox.run(&format!("{RENDER} --redact")).exits(0);
    assert!(!sandbox.path("out/.plans").exists() && !sandbox.path("out/.deploy").exists());
}

#[test]
fn the_name_reaches_the_manifest_and_the_json_and_may_be_any_text() {
    let sandbox = project("copy: {dest: /etc/a, content: x}");
    sandbox.write("noderender.yml", "name: 'the \"plan\":\"shop'\n");
    assert_eq!(
        sandbox.run(&format!("{RENDER} --format json")).exits(0).json()["name"],
        "the \"plan\":\"shop"
    );
    let plans = tree(&sandbox.path("out/.plans"));
    sandbox.run(&format!("{RENDER} --limit h1 --name other")).exits(0);
    let manifest: serde_json::Value = serde_json::from_str(&sandbox.read("out/manifest.json")).unwrap();
    assert_eq!(manifest["hosts"]["h1"]["project"], "other");
    assert!(plans.contains_key(&format!("{}.json", manifest["hosts"]["h2"]["plan"].as_str().unwrap())));
    assert!(plans.keys().all(|name| sandbox.path("out/.plans").join(name).exists()));
    sandbox.run(&format!("{RENDER} --name ''")).exits(1).says("is empty");
}

#[test]
fn check_sees_a_change_that_alters_a_host_and_no_file() {
    let sandbox = project("copy: {dest: /etc/a, content: x}");
    sandbox.run(RENDER).exits(0);
    set_task(&sandbox, "copy: {dest: /etc/a, content: x, follow: true}");
    sandbox.run(CHECK).exits(1).prints("follow=true");
    set_task(&sandbox, "{copy: {dest: /etc/a, content: x}, become: true, become_user: app}");
    sandbox.run(CHECK).exits(1).prints("become_user=app");
}

#[test]
fn a_golden_tree_of_0_1_0_is_not_faulted_for_what_it_did_not_record() {
    let sandbox = Sandbox::new(&[]);
    sandbox.copy(&repository("tests/format-1"), ".");
    sandbox.run(&format!("{CHECK} -e ansible_become=true -e ansible_become_user=app")).exits(0);
}
