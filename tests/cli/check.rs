//! `check`: the gate sees every kind of change, tells each once, and shows no secret.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;

use pretty_assertions::assert_eq;
use serde_json::json;

use crate::fleet::{FIRST_SECRET, PLAYBOOK, SECOND_SECRET, fleet};
use crate::support::{BINARY, Outcome, tree};

#[test]
fn changed_missing_and_stray_files_fail_until_updated() {
    let project = fleet(3);
    project.write("golden/node001/etc/sysconfig/agent", "LEVEL=9\n");
    fs::remove_file(project.path("golden/node001/etc/app.conf")).unwrap();
    project.write("golden/node003/etc/extra", "left over\n");
    project.write("golden/gone/etc/extra", "left over\n");
    let before = tree(&project.path("golden"));
    insta::assert_snapshot!(project.run("check").exits(1).stdout);
    assert_eq!(tree(&project.path("golden")), before);
    project.run("check --update").exits(0);
    project.run("check").exits(0).prints("golden is up to date: 6 files and 2 tasks on 3 hosts");
}

#[test]
fn a_tree_that_went_through_git_passes_and_still_guards_modes() {
    let project = fleet(2);
    project.copy(&project.path("golden"), "clone");
    project.run("check --golden clone").exits(0);
    project.run("check --golden clone -e mode=0600").exits(1).prints("mode: 0640 -> 0600");
    fs::set_permissions(project.path("clone/node001/etc/app.conf"), Permissions::from_mode(0o755)).unwrap();
    project.run("check --golden clone").exits(1).prints("mode on disk: 0755 -> 0640");
    project.run("check --golden clone --update").exits(0);
    project.run("check --golden clone").exits(0);
}

#[test]
fn what_only_the_manifest_records_is_guarded_too() {
    let project = fleet(1);
    for (old, new, shown) in [
        ("mode: '0750'", "mode: '0750', owner: app", "owner: (none) -> app"),
        ("name: agent,", "name: other,", "restart: agent -> other"),
        ("'^LEVEL='", "'^#?LEVEL='", "+    regexp: ^#?LEVEL="),
    ] {
        project.write("site.yml", PLAYBOOK.replace(old, new));
        project.run("check").exits(1).prints(shown);
    }
    project.write("site.yml", format!("# Moves every task down a line.\n{PLAYBOOK}"));
    project.run("check").exits(0);
}

#[test]
fn a_change_shared_by_500_hosts_is_shown_once_beside_one_hosts_own() {
    let project = fleet(500);
    project.write("host_vars/node007.yml", "level: 5\n");
    let outcome = project.run("check -e verbosity=4").exits(1);
    insta::assert_snapshot!(outcome.stdout);
    let changes = &project.run("check -e verbosity=4 --format json").json()["changes"];
    assert_eq!(changes[0]["hosts"].as_array().unwrap().len(), 500);
    assert_eq!(changes[1]["hosts"], json!(["node007"]));
}

#[test]
fn a_new_file_is_shown_once_whether_it_names_its_own_host_or_all() {
    for text in ["{{ groups.all | join(' ') }}", "{{ inventory_hostname }}: {{ groups.all | join(',') }}"] {
        let project = fleet(12);
        project.write("more/all/etc/peers.j2", text);
        let document = project.run("check --templates more --format json").exits(1).json();
        assert_eq!(document["changes"].as_array().unwrap().len(), 1, "{document:#}");
    }
}

#[test]
fn a_change_in_a_long_list_names_its_entries() {
    let project = fleet(40);
    project.write("hosts.ini", "[nodes]\nnode[002:041]\n");
    let outcome = project.run("check --limit node020").exits(1).never_shows("node030");
    outcome.prints("~peers=... (a list of 40)\n-    node001\n+    node041\n");
    let document = project.run("check --limit node020 --format json").json();
    assert_eq!(
        document["changes"][0]["lists"],
        json!([{"line": "peers=", "added": ["node041"], "removed": ["node001"]}])
    );
}

#[test]
fn a_limit_neither_reports_nor_updates_other_hosts() {
    let project = fleet(2);
    project.run("check --limit node001").exits(0);
    project.run("check --limit node001 -e level=2 --update").exits(0);
    project.run("check -e level=2").exits(1).prints("on node002").never_shows("on node001");
}

#[test]
fn github_annotations_point_at_the_template_line_from_the_workspace_root() {
    let project = fleet(2);
    let mut command = project.command(BINARY);
    command.args(["check", "-e", "level=2", "--format", "github"]).current_dir(project.path("templates"));
    let outcome = Outcome::of(command.env("GITHUB_WORKSPACE", project.path(""))).exits(1);
    outcome.prints(
        "::error file=templates/app.j2,line=2,col=1,title=/etc/app.conf differs::changed /etc/app.conf",
    );
}

#[test]
fn neither_the_old_nor_the_new_secret_is_shown() {
    let project = fleet(1);
    project.write("group_vars/all.yml", FIRST_SECRET.0);
    project.run("render -o golden").exits(0).never_shows(FIRST_SECRET.1);
    project.write("group_vars/all.yml", SECOND_SECRET.0);
    for format in ["human", "json", "github"] {
        let outcome = project.run(&format!("check --format {format}")).exits(1).prints("-login=<redacted>");
        outcome.never_shows(FIRST_SECRET.1).never_shows(SECOND_SECRET.1);
    }
}

#[test]
fn redaction_covers_vault_values_url_passwords_and_cloud_keys_and_lasts() {
    let project = fleet(1);
    let plain = "level: 'http://me:url-hunter4@proxy:3128'\naws_secret_key: key-hunter5\nagent_level: '{{ aws_secret_key }}'\n";
    project.write("group_vars/all.yml", format!("{plain}{}", FIRST_SECRET.0));
    project.run("check").exits(1).never_shows("hunter");
    project.run("check --update --redact").exits(0).never_shows("hunter");
    project.run("check --redact").exits(0);
    project.run("check").exits(0);
    project.run("check --update -e verbosity=3").exits(0);
    for (path, text) in tree(&project.path("golden")) {
        assert!(!text.contains("hunter"), "{path} holds a secret:\n{text}");
    }
}

#[test]
fn a_golden_tree_that_is_absent_or_a_render_that_fails_is_no_pass() {
    let project = fleet(1);
    project.run("check --golden nowhere").exits(1).says("--update");
    let before = tree(&project.path("golden"));
    project.write("templates/app.j2", "{{ missing }}");
    project.run("check --update").exits(1).says("missing");
    assert_eq!(tree(&project.path("golden")), before);
}
