//! Deploys, always beneath a scratch root and with a stand-in `systemctl`.
//!
//! The rules are tested on the module itself, in `deploy/test_*.py`, since a run of Ansible is costly.
//! The runs here show that Ansible carries the module and its result, from the oldest release to the newest.

use std::path::{Path, PathBuf};
use std::process::Command;

use pretty_assertions::assert_eq;

use crate::support::{BINARY, Outcome, Sandbox, repository, tree};

const RENDER: &str = "hosts --playbook site.yml -o out";

/// A path that `.ci/tools` sets.
fn tool(variable: &str) -> PathBuf {
    std::env::var_os(variable).unwrap_or_else(|| panic!("{variable} is not set; source .ci/tools")).into()
}

fn python(sandbox: &Sandbox, program: &Path) -> Command {
    let mut command = sandbox.command(program);
    command.current_dir(repository("tests/consumers/deploy")).env("NODERENDER", BINARY).arg("-B");
    command
}

fn module_passes_its_tests(program: &Path) {
    let sandbox = Sandbox::new(&[]);
    let outcome = Outcome::of(python(&sandbox, program).args(["-m", "unittest", "discover"]));
    outcome.exits(0).never_shows("Ran 0 tests");
}

#[test]
fn the_module_passes_its_tests_on_python_2_7() {
    module_passes_its_tests(&tool("PYTHON_2_7"));
}

#[test]
fn the_module_passes_its_tests_on_python_3_6() {
    module_passes_its_tests(&tool("PYTHON_3_6"));
}

#[test]
fn the_module_passes_its_tests_on_the_newest_python() {
    module_passes_its_tests(&tool("ANSIBLE_NEWEST_BIN").join("python"));
}

#[test]
fn generated_hosts_end_as_ansible_leaves_them() {
    let (sandbox, program) = (Sandbox::new(&[]), tool("ANSIBLE_BIN").join("python"));
    Outcome::of(python(&sandbox, &program).args(["against_ansible.py", "0", "15"]))
        .exits(0)
        .prints("0 of 15 differ");
}

/// Each host's files go beneath `root/HOST`.
fn deploy(sandbox: &Sandbox, ansible: &Path, host_python: &Path, arguments: &str) -> Outcome {
    let mut command = sandbox.command(ansible.join("ansible-playbook"));
    let path = std::env::var_os("PATH").unwrap();
    let path = std::iter::once(repository("tests/consumers/deploy/bin")).chain(std::env::split_paths(&path));
    command.env("PATH", std::env::join_paths(path).unwrap()).env("SYSTEMCTL_STATE", sandbox.path(""));
    command
        .env("ANSIBLE_PIPELINING", "1")
        .env("ANSIBLE_NOCOLOR", "1")
        .env("ANSIBLE_PYTHON_INTERPRETER", host_python);
    command.args(["-i", "hosts", "-c", "local", "out/deploy.yml", "-e"]);
    command.arg(format!("noderender_root={}/{{{{inventory_hostname}}}}", sandbox.path("root").display()));
    Outcome::of(command.args(arguments.split_whitespace()).stdin(std::process::Stdio::null()))
}

const SITE: &str = r#"
- hosts: all
  gather_facts: false
  handlers:
    - {name: app, service: {name: app, state: restarted, use: systemd}}
    - {name: !unsafe "{{ proxy }}", systemd: {name: proxy, state: reloaded, daemon_reload: true}, listen: proxy}
  tasks:
    - {copy: {dest: /etc/systemd/system/app.service, content: !unsafe "{{ raw }} é\n"}, notify: [proxy, app]}
    - lineinfile: {path: /etc/lines, line: '{"a":  true, "b": null}'}
    - blockinfile: {path: /etc/lines, block: "[\n  1,\n  2\n]"}
    - {replace: {path: /etc/app.conf, regexp: CHANGEME, replace: "{{ word }}"}, no_log: true}
    - copy: {dest: /etc/large, content: "{{ 'x' * 300000 }}", attributes: "", setype: etc_t}
    - lineinfile: {path: !unsafe "/etc/{{ made }}", line: x, create: true}
"#;

fn checks_deploys_restarts_and_settles(ansible: &str, host_python: &Path) {
    let own = [("root/n1/etc/lines", "own\n"), ("root/n1/etc/app.conf", "pw CHANGEME\n")];
    let sandbox = Sandbox::new(&[("hosts", "n1\n"), ("site.yml", SITE), own[0], own[1]]);
    sandbox.run(&format!("{RENDER} -e word=hunter2")).exits(0);
    sandbox.write("hosts", "n1\nnot-rendered\n");
    let (out, before) = (tree(&sandbox.path("out")), tree(&sandbox.path("root")));
    let run =
        |arguments| deploy(&sandbox, &tool(ansible), host_python, arguments).exits(0).never_shows("hunter2");

    run("--check --diff").prints("+{{ raw }} é").prints("Due: app, {{ proxy }}");
    assert_eq!(tree(&sandbox.path("root")), before);
    assert!(!sandbox.path("systemctl.log").exists());

    run("--diff -vvv -e noderender_restart=true")
        .prints("Changed: /etc/{{ made }}")
        .never_shows("DEPRECATION");
    let lines = "own\n{\"a\":  true, \"b\": null}\n# BEGIN ANSIBLE MANAGED BLOCK\n[\n  1,\n  2\n]\n\
                 # END ANSIBLE MANAGED BLOCK\n";
    assert_eq!(sandbox.read("root/n1/etc/lines"), lines);
    assert_eq!(sandbox.read("root/n1/etc/app.conf"), "pw hunter2\n");
    assert_eq!(sandbox.read("root/n1/etc/large").len(), 300_000);

    run("-e noderender_restart=true").never_shows("changed=1");
    assert_eq!(sandbox.read("systemctl.log"), "restart app\ndaemon-reload\nreload proxy\n");
    assert_eq!(tree(&sandbox.path("out")), out);
    assert!(!sandbox.path("root/not-rendered").exists());
}

#[test]
fn the_oldest_ansible_deploys_to_python_2_7() {
    checks_deploys_restarts_and_settles("ANSIBLE_OLDEST_BIN", &tool("PYTHON_2_7"));
}

#[test]
fn the_newest_ansible_deploys_to_the_newest_python() {
    checks_deploys_restarts_and_settles("ANSIBLE_NEWEST_BIN", &tool("ANSIBLE_NEWEST_BIN").join("python"));
}

#[test]
fn a_tree_that_is_redacted_assumed_or_damaged_anywhere_reaches_no_host() {
    let site = "[{hosts: all, gather_facts: false, tasks: [{copy: {dest: /etc/a, content: x}}]}]";
    let sandbox = Sandbox::new(&[("hosts", "n1\nn2\n"), ("site.yml", site)]);
    let ansible = tool("ANSIBLE_BIN");
    let refused = |reason| deploy(&sandbox, &ansible, &ansible.join("python"), "").exits(2).prints(reason);
    sandbox.run(&format!("{RENDER} --redact")).exits(0);
    refused("without --redact");
    sandbox.run(&format!("{RENDER} --assume debian-12")).exits(0);
    sandbox.run(&format!("{RENDER} --limit n1")).exits(0);
    refused("--assume");
    sandbox.run(RENDER).exits(0);
    sandbox.write("out/n2/etc/a", "x\r\n");
    refused("n2/etc/a has changed");
    sandbox.run(RENDER).exits(0);
    deploy(&sandbox, &ansible, &ansible.join("python"), "--tags config").exits(2).prints("Give these tags");
    sandbox.write("site.yml", site.replace("}}]", "}}, {command: migrate}]"));
    sandbox.run(RENDER).exits(0);
    refused("`command` at site.yml:1 needs `command`");
    assert!(!sandbox.path("root").exists());
}

#[test]
fn two_trees_in_one_run_both_apply_and_a_trial_restarts_nothing() {
    let both = "[{import_playbook: ../a/deploy.yml}, {import_playbook: ../b/deploy.yml}]";
    let site = "[{hosts: all, gather_facts: false, tasks: [{copy: {dest: '/etc/{{ file }}', content: x}, notify: h}],
        handlers: [{name: h, systemd: {name: app, state: restarted}}]}]";
    let sandbox = Sandbox::new(&[("hosts", "n1\n"), ("site.yml", site), ("out/deploy.yml", both)]);
    for name in ["a", "b"] {
        sandbox.run(&format!("hosts site.yml -o {name} --name {name} -e file={name}")).exits(0);
    }
    let ansible = tool("ANSIBLE_BIN");
    deploy(&sandbox, &ansible, &ansible.join("python"), "").exits(0).prints("Due: h");
    assert_eq!(Vec::from_iter(tree(&sandbox.path("root/n1/etc")).into_keys()), ["a", "b"]);
    assert!(!sandbox.path("systemctl.log").exists());
}

#[test]
fn a_rollout_ends_at_the_first_batch_that_fails() {
    let site = "[{hosts: all, gather_facts: false, serial: 1, tasks: [{copy: {dest: /etc/a, content: x}, notify: h}],
        handlers: [{name: h, systemd: {name: '{{ inventory_hostname }}', state: restarted}}]}]";
    let sandbox = Sandbox::new(&[("hosts", "n[1:3]\n"), ("site.yml", site), ("broken", "n2\n")]);
    sandbox.run(RENDER).exits(0);
    let ansible = tool("ANSIBLE_BIN");
    deploy(&sandbox, &ansible, &ansible.join("python"), "-e noderender_restart=true").exits(2);
    assert_eq!(sandbox.read("systemctl.log"), "restart n1\nrestart n2\n");
    assert!(!sandbox.path("root/n3").exists());
}
