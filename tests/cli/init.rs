//! What `init` chooses in an existing Ansible project.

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
        ("repo/ops/web.yml", &format!("{PLAY}    - apt: {{name: nginx}}\n")),
        ("repo/ops/inventories/prod/hosts.ini", HOSTS),
        ("repo/ops/inventories/dev/hosts.ini", "dev1\n"),
    ]);
    let before = tree(&sandbox.path("repo"));
    with_ansible(&sandbox, "init repo/ops")
        .exits(0)
        .prints("Using repo/ops/site.yml with repo/ops/inventories/prod/hosts.ini")
        .prints("repo/ops/inventories/dev/hosts.ini: no playbook fits it");
    let mut added = tree(&sandbox.path("repo"));
    added.retain(|path, text| before.get(path) != Some(text) && !path.starts_with("ops/golden/"));
    assert_eq!(Vec::from_iter(added.keys()), [".github/workflows/noderender-ops.yml", "ops/noderender.yml"]);
    assert!(added["ops/noderender.yml"].contains("ansible-version: '2.16'"));

    sandbox.run("check --config repo/ops/noderender.yml").exits(0);
    assert_eq!(sandbox.read("repo/ops/golden/web1/etc/a"), "apt");
    with_ansible(&sandbox, "init repo/ops").exits(1).says("noderender.yml already exists");
}

#[test]
fn the_system_comes_from_evidence_or_stays_unknown() {
    for (task, variables, system) in [
        ("dnf: {name: a}", "", "assume rocky-9 (it installs packages with dnf)"),
        ("apt: {name: a}", "vm_image: ubuntu-22.04", "assume ubuntu-22.04 (from its variables)"),
        ("apt: {name: a}", "distro: jessie", "assume none (its variables name debian 8, which has no preset"),
        ("opkg: {name: a}", "", "assume none (no preset has opkg"),
        ("ping:", "", "assume none (nothing shows the system"),
    ] {
        let play = format!("{PLAY}    - {task}\n");
        let sandbox =
            Sandbox::new(&[("hosts", HOSTS), ("group_vars/all.yml", variables), ("web.yml", &play)]);
        with_ansible(&sandbox, "init").exits(0).prints(system);
    }
}

#[test]
fn a_host_that_shows_another_system_is_not_given_the_usual_one() {
    let hosts = "[web]\nweb1\nbuild-aix72-1\npc ansible_connection=winrm\n";
    let sandbox = Sandbox::new(&[("hosts", hosts), ("web.yml", &format!("{PLAY}    - apt: {{name: a}}\n"))]);
    with_ansible(&sandbox, "init").exits(0).prints("1 file decided and 2 drafted");
    sandbox.run("check").exits(0).prints("Assumed a fresh debian-12 on web1\n");
}

#[test]
fn a_guess_that_the_playbook_rejects_is_given_up() {
    let play =
        format!("{PLAY}    - apt: {{name: a}}\n    - assert: {{that: ansible_distribution == 'Kali'}}\n");
    let sandbox = Sandbox::new(&[("hosts", HOSTS), ("site.yml", &play)]);
    with_ansible(&sandbox, "init").exits(0).prints("assume none (its playbooks fail on debian-12)");

    let play = format!("{PLAY}    - assert: {{that: ansible_version.minor == 18}}\n");
    let sandbox = Sandbox::new(&[("hosts", HOSTS), ("site.yml", &play)]);
    Outcome::of(sandbox.command(BINARY).env("PATH", "/nowhere").arg("init"))
        .exits(0)
        .prints("ansible-version 2.18");
    sandbox.run("check").exits(0).never_shows("Known fault");
}

#[test]
fn the_release_that_a_project_pins_comes_before_the_installed_one() {
    let sandbox =
        Sandbox::new(&[("hosts", HOSTS), ("site.yml", PLAY), ("requirements.txt", "ansible==11.2.0\n")]);
    with_ansible(&sandbox, "init").exits(0).prints("ansible-version 2.18 (from requirements.txt)");
}

#[test]
fn what_the_user_gives_is_taken() {
    let sandbox = Sandbox::new(&[("a.yml", PLAY), ("b.yml", PLAY)]);
    with_ansible(&sandbox, "init --playbook a.yml -i web, --assume centos-7").exits(0);
    sandbox.run("check").exits(0);
    assert_eq!(sandbox.read("golden/web/etc/a"), "yum");
}

#[test]
fn it_fails_and_writes_nothing_where_nothing_would_be_under_review() {
    let sandbox = Sandbox::new(&[("ops/hosts", "db1\n"), ("ops/site.yml", PLAY)]);
    let before = tree(&sandbox.path("ops"));
    with_ansible(&sandbox, "init ops").exits(1).says("that reaches a host");
    assert_eq!(tree(&sandbox.path("ops")), before);
}

#[test]
fn a_suggested_entry_works_as_pasted() {
    let play = "- hosts: all\n  vars_files: [../vars/v.yml]\n  tasks:\n    - copy: {dest: /etc/a, content: '{{ x }}'}\n    \
                - {copy: {dest: /etc/b, content: b}, notify: gone}\n";
    let settings =
        "inventory: web1,\nplaybook: plays/p.yml\nassume: debian-12\nallow-unknown: true\nknown-faults:\n";
    let sandbox = Sandbox::new(&[
        ("plays/p.yml", play),
        ("vars/v.yml", "x: '{{ nope }}'"),
        ("noderender.yml", settings),
    ]);
    let failed = sandbox.run("-o out").exits(1);
    let entries: Vec<_> =
        failed.stderr.lines().filter(|line| line.trim_start().starts_with("- {file")).collect();
    assert_eq!(entries.len(), 2);
    sandbox.write("noderender.yml", format!("{settings}{}\n", entries.join("\n")));
    sandbox.run("-o out").exits(0);
}

#[test]
fn a_playbook_for_localhost_needs_no_inventory() {
    let local = "- {hosts: localhost, tasks: [copy: {dest: /tmp/made, content: x}]}\n";
    let sandbox =
        Sandbox::new(&[("hosts", ""), ("local.yml", local), ("both.yml", &format!("{local}{PLAY}"))]);
    for arguments in ["-i hosts local.yml -o out", "local.yml -o out"] {
        sandbox.run(arguments).exits(0);
        assert_eq!(sandbox.read("out/localhost/tmp/made"), "x");
    }
    sandbox.run("-i hosts both.yml -o out").exits(1).says("the inventory has no host");
}

#[test]
fn hosts_are_made_up_where_the_inventory_has_only_this_machine() {
    let sandbox = Sandbox::new(&[
        ("inventory", "[local]\nlocalhost\n"),
        ("site.yml", &format!("- {{hosts: local, tasks: []}}\n{PLAY}")),
    ]);
    with_ansible(&sandbox, "init").exits(0).prints("Created .noderender-hosts.ini").prints("1 drafted");
}
