//! `diff`: two renders, or a render against files collected from hosts.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;

use pretty_assertions::assert_eq;
use serde_json::json;

use crate::fleet::{FIRST_SECRET, SECOND_SECRET, fleet};
use crate::support::Sandbox;

#[test]
fn only_services_whose_files_change_restart() {
    let project = fleet(3);
    project.run("render -o new").exits(0);
    project.run("diff golden new").exits(0).prints("No differences");
    project.write("host_vars/node002.yml", "agent_level: 2\n");
    project.run("render -o new -e level=2").exits(0);
    let outcome = project.run("diff golden new").exits(1);
    assert!(
        outcome
            .stdout
            .ends_with("Restarts agent on node002\nRestarts app on 3 hosts: node001, node002, node003\n")
    );
    let restarts = &project.run("diff golden new --format json").exits(1).json()["restarts"];
    assert_eq!(restarts, &json!({"agent": ["node002"], "app": ["node001", "node002", "node003"]}));
}

#[test]
fn a_file_that_goes_restarts_the_service_that_read_it() {
    let project = fleet(1);
    project.write("site.yml", "- {hosts: all, gather_facts: false, tasks: []}\n");
    project.run("render -o new").exits(0);
    project
        .run("diff golden new")
        .exits(1)
        .prints("no longer managed: /etc/app.conf")
        .prints("Restarts app on node001");
}

fn collect(project: &Sandbox, agent: &str) {
    project.write("collected/node001/etc/app.conf", project.read("golden/node001/etc/app.conf"));
    project.write("collected/node001/etc/sysconfig/agent", agent);
    project.write("collected/node001/etc/unmanaged", "not ours\n");
    fs::set_permissions(project.path("collected/node001/etc/app.conf"), Permissions::from_mode(0o640))
        .unwrap();
}

#[test]
fn drift_in_an_edited_file_is_only_in_the_managed_lines() {
    let project = fleet(1);
    collect(&project, "# From the package\nLEVEL=1\nOTHER=x\n");
    project.run("diff collected golden").exits(0);
    collect(&project, "# From the package\nLEVEL=7\nOTHER=x\n");
    let outcome = project.run("diff collected golden").exits(1).never_shows("unmanaged");
    outcome.prints(" # From the package\n-LEVEL=7\n+LEVEL=1\n OTHER=x\n").prints("Restarts agent on node001");
    project.run("diff golden collected").exits(1).prints("-LEVEL=1\n+LEVEL=7\n");
}

#[test]
fn drift_covers_modes_and_absent_files_and_names_hosts_that_were_not_collected() {
    let project = fleet(2);
    collect(&project, "LEVEL=1\n");
    project.run("diff collected golden").exits(0).says("not-collected").says("node002");
    project.run("diff collected golden --deny-warnings").exits(1);
    let file = project.path("collected/node001/etc/app.conf");
    fs::set_permissions(&file, Permissions::from_mode(0o644)).unwrap();
    project.run("diff collected golden").exits(1).prints("mode: 0644 -> 0640");
    project.run("diff collected golden --ignore-modes").exits(0);
    fs::remove_file(file).unwrap();
    project.run("diff collected golden").exits(1).prints("added /etc/app.conf on node001");
}

#[test]
fn no_secret_is_shown_although_diff_has_no_vault_password() {
    let project = fleet(1);
    for ((vault, _), dir) in [(FIRST_SECRET, "old"), (SECOND_SECRET, "new")] {
        project.write("group_vars/all.yml", vault);
        project.run(&format!("render -o {dir} -e level={dir}")).exits(0);
    }
    project.copy(&project.path("old/node001"), "collected/node001");
    for old in ["old", "collected"] {
        let outcome = project.run(&format!("diff {old} new")).exits(1).never_shows("hunter");
        outcome.prints("-level=old\n+level=new\n").prints("-login=<redacted>\n+login=<redacted>\n");
    }
}

#[test]
fn awkward_text_is_shown_faithfully() {
    let project = Sandbox::new(&[
        ("a/h/crlf", "x\r\n"),
        ("b/h/crlf", "x\n"),
        ("a/h/end", "x\n"),
        ("b/h/end", "x"),
        ("b/h/empty", ""),
    ]);
    project.write("a/h/binary", b"\0\x01");
    project.write("b/h/binary", b"\0\x02");
    let numbers = |changed: &[u32]| {
        (1..=20)
            .map(|it| format!("{it}{}\n", if changed.contains(&it) { "!" } else { "" }))
            .collect::<String>()
    };
    project.write("a/h/far", numbers(&[]));
    project.write("b/h/far", numbers(&[2, 3, 9, 18]));
    insta::assert_snapshot!(project.run("diff a b").exits(1).stdout);
}

#[test]
fn a_directory_that_is_absent_is_trouble_not_a_difference() {
    fleet(1).run("diff golden nowhere").exits(2).says("nowhere");
}
