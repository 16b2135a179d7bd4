//! `init` in an existing Ansible project.

use std::os::unix::fs::PermissionsExt;

use pretty_assertions::assert_eq;

use crate::support::{BINARY, Outcome, Sandbox, tree};

const PLAY: &str = "- hosts: web\n  tasks:\n    - copy: {dest: /etc/a, content: '{{ ansible_pkg_mgr }}'}\n";
const HOSTS: &str = "[web]\nweb1\n";

/// Runs noderender with an `ansible-playbook` on `PATH` that only tells its version.
fn with_ansible(sandbox: &Sandbox, arguments: &str) -> Outcome {
    sandbox.write("bin/ansible-playbook", "#!/bin/sh\necho 'ansible-playbook [core 2.16.3]'\n");
    std::fs::set_permissions(sandbox.path("bin/ansible-playbook"), PermissionsExt::from_mode(0o755)).unwrap();
    Outcome::of(sandbox.command(BINARY).env("PATH", sandbox.path("bin")).args(arguments.split(' ')))
}

#[test]
fn it_adds_only_settings_a_golden_tree_and_a_workflow_at_the_root() {
    let sandbox = Sandbox::new(&[
        ("repo/.git/HEAD", ""),
        ("repo/ops/site.yml", "- import_playbook: web.yml\n"),
        ("repo/ops/web.yml", PLAY),
        ("repo/ops/reset.yml", PLAY),
        ("repo/ops/inventories/prod/hosts.ini", HOSTS),
        ("repo/ops/inventories/dev/hosts.ini", "dev1\n"),
    ]);
    let before = tree(&sandbox.path("repo"));
    with_ansible(&sandbox, "init repo/ops")
        .exits(0)
        .prints("Using playbook site.yml (not checked: reset.yml)")
        .prints("Using inventory inventories/prod/hosts.ini (not checked: inventories/dev/hosts.ini)");
    let mut added = tree(&sandbox.path("repo"));
    added.retain(|path, text| before.get(path) != Some(text) && !path.starts_with("ops/golden/"));
    assert_eq!(Vec::from_iter(added.keys()), [".github/workflows/noderender-ops.yml", "ops/noderender.yml"]);
    assert!(added["ops/noderender.yml"].contains("ansible-version: '2.16'"));

    let workflow: serde_json::Value =
        serde_yaml::from_str(&added[".github/workflows/noderender-ops.yml"]).unwrap();
    let job = &workflow["jobs"]["check"];
    assert_eq!(job["defaults"]["run"]["working-directory"], "ops");
    assert!(
        job["steps"][1]["run"].as_str().unwrap().ends_with(concat!("noderender@", env!("CARGO_PKG_VERSION")))
    );

    sandbox.run("check --config repo/ops/noderender.yml").exits(0);
    assert_eq!(sandbox.read("repo/ops/golden/web1/etc/a"), "apt");
    with_ansible(&sandbox, "init repo/ops").exits(1).says("noderender.yml already exists");
}

#[test]
fn it_takes_the_inventory_of_ansible_cfg_and_a_system_that_the_playbook_accepts() {
    let play = format!("{PLAY}    - assert: {{that: ansible_os_family == 'RedHat'}}\n");
    let config = "[defaults]\ninventory = fleet\n";
    let sandbox =
        Sandbox::new(&[("ansible.cfg", config), ("fleet", HOSTS), ("hosts", "other\n"), ("web.yml", &play)]);
    with_ansible(&sandbox, "init").exits(0).prints("Using inventory fleet").prints("Using assume rocky-9");
    sandbox.run("check").exits(0);
}

#[test]
fn without_an_installed_ansible_it_takes_a_release_that_the_playbook_accepts() {
    let play = format!("{PLAY}    - assert: {{that: ansible_version.minor == 18}}\n");
    let sandbox = Sandbox::new(&[("hosts", HOSTS), ("site.yml", &play)]);
    Outcome::of(sandbox.command(BINARY).env("PATH", "/nowhere").arg("init"))
        .exits(0)
        .prints("ansible-version 2.18");
    sandbox.run("check").exits(0);
}

#[test]
fn it_asks_for_what_it_cannot_find_and_writes_nothing() {
    let sandbox = Sandbox::new(&[("a.yml", PLAY), ("b.yml", PLAY)]);
    with_ansible(&sandbox, "init").exits(1).says("a.yml, b.yml").says("--playbook");
    with_ansible(&sandbox, "init --playbook a.yml").exits(1).says("found no inventory");
    assert!(!sandbox.path("noderender.yml").exists());
    with_ansible(&sandbox, "init --playbook a.yml -i web, --assume centos-7").exits(0);
    sandbox.run("check").exits(0);
    assert_eq!(sandbox.read("golden/web/etc/a"), "yum");
}

#[test]
fn settings_stay_to_be_corrected_when_the_first_render_fails() {
    let sandbox = Sandbox::new(&[("hosts", HOSTS), ("site.yml", &PLAY.replace("ansible_pkg_mgr", "colour"))]);
    with_ansible(&sandbox, "init").exits(1).says("`colour` is undefined").prints("check --update");
    assert!(!sandbox.path("golden").exists());
    sandbox.run("check --update -e colour=red").exits(0);
}
