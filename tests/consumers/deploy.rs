//! Real `ansible-playbook` runs `deploy.yml` into a scratch root.

use std::os::unix::fs::MetadataExt;

use pretty_assertions::assert_eq;

use crate::support::{Outcome, Sandbox, tree};

const RENDER: &str = "hosts --playbook site.yml -o out";

fn project(tasks: &str) -> Sandbox {
    let sandbox = Sandbox::new(&[("hosts", "n1\n")]);
    set_tasks(&sandbox, tasks);
    sandbox
}

fn set_tasks(sandbox: &Sandbox, tasks: &str) {
    let handlers = "  handlers:\n    - {name: app, service: {name: app, state: restarted}}\n    \
                    - {name: other, service: {name: other, state: restarted}}\n";
    sandbox.write("site.yml", format!("- hosts: all\n  gather_facts: false\n{handlers}  tasks:{tasks}"));
}

fn deploy(sandbox: &Sandbox, arguments: &str) -> Outcome {
    let mut command = sandbox.command("ansible-playbook");
    command.env("ANSIBLE_PIPELINING", "1").env("ANSIBLE_NOCOLOR", "1");
    command.args(["-i", "hosts", "-c", "local", "out/deploy.yml", "-e", "noderender_restart=false"]);
    command.args(["-e", "ansible_python_interpreter={{ansible_playbook_python}}"]);
    command.args(["-e", &format!("noderender_root={}", sandbox.path("root").display())]);
    Outcome::of(command.args(arguments.split_whitespace()))
}

#[track_caller]
fn assert_settled(sandbox: &Sandbox, arguments: &str) {
    let outcome = deploy(sandbox, arguments).exits(0);
    assert!(!outcome.stdout.contains("changed: ["), "a second run changed something:\n{}", outcome.stdout);
}

fn mode(sandbox: &Sandbox, path: &str) -> u32 {
    sandbox.path(path).metadata().unwrap().mode() & 0o7777
}

fn etc(sandbox: &Sandbox) -> Vec<(String, String)> {
    tree(&sandbox.path("root/etc")).into_iter().collect()
}

fn files<const N: usize>(files: [(&str, &str); N]) -> Vec<(String, String)> {
    files.map(|(path, text)| (path.into(), text.into())).into()
}

#[test]
fn every_kind_of_path_is_deployed_once_and_taken_away_again() {
    let sandbox = project(
        r#"
    - file: {path: /etc/app, state: directory, mode: "0750"}
    - copy: {dest: /etc/app/whole, content: !unsafe "{{ raw }}\n", mode: "0640"}
    - copy: {dest: /etc/app/secret, content: "http://me:hunter2@proxy\n"}
    - file: {path: /etc/app/link, src: whole, state: link}
    - copy: {dest: /etc/seed, content: "ours\n", force: false}
    - lineinfile: {path: /etc/lines, regexp: "^A=", line: !unsafe "A={{ raw }}"}
    - blockinfile: {path: /etc/lines, block: "{{ 'inside' }}"}
    - lineinfile: {path: /etc/lines, line: "P=http://me:hunter2@proxy"}
    - lineinfile: {path: /etc/lines, line: "007"}
    - replace: {path: /etc/replaced, regexp: old, replace: new, mode: u+x}
    - lineinfile: {path: /etc/absent, line: never}
    - lineinfile: {path: /etc/new/made, line: "http://me:hunter2@proxy", create: true}
    - ini_file: {path: /etc/ini, section: s, option: added, value: !unsafe "{{ raw }}"}
    - file: {path: /etc/flag, state: touch}
    - file: {path: /etc/junk, state: absent}
"#,
    );
    let before = [
        ("ini", "[s]\nown = 1\n"),
        ("junk", ""),
        ("lines", "own\nA=0\n"),
        ("replaced", "old\n"),
        ("seed", "theirs\n"),
    ];
    before.iter().for_each(|(path, text)| sandbox.write(format!("root/etc/{path}"), text));
    sandbox.run(RENDER).exits(0);

    deploy(&sandbox, "--check --diff").exits(0).prints("+{{ raw }}").prints("+new").never_shows("hunter2");
    assert_eq!(etc(&sandbox), files(before));
    assert!(!sandbox.path("root/var").exists());

    deploy(&sandbox, "--diff").exits(0).never_shows("hunter2").never_shows("WARNING]: Using a template");
    let lines = "own\nA={{ raw }}\n# BEGIN ANSIBLE MANAGED BLOCK\ninside\n# END ANSIBLE MANAGED BLOCK\n\
                 P=http://me:hunter2@proxy\n007\n";
    let deployed = [
        ("app/link", "-> whole"),
        ("app/secret", "http://me:hunter2@proxy\n"),
        ("app/whole", "{{ raw }}\n"),
        ("flag", ""),
        ("ini", "[s]\nown = 1\nadded = {{ raw }}\n"),
        ("lines", lines),
        ("new/made", "http://me:hunter2@proxy\n"),
        ("replaced", "new\n"),
        ("seed", "theirs\n"),
    ];
    assert_eq!(etc(&sandbox), files(deployed));
    let modes = ["app", "app/whole", "app/secret", "new/made", "replaced"]
        .map(|it| mode(&sandbox, &format!("root/etc/{it}")));
    assert_eq!(modes, [0o750, 0o640, 0o600, 0o600, 0o744]);
    assert_settled(&sandbox, "");

    // Two renders pass before the next deploy, so only the host's record knows what to remove.
    set_tasks(&sandbox, "\n    - copy: {dest: /etc/passing, content: x}\n");
    sandbox.run(RENDER).exits(0);
    set_tasks(&sandbox, " []\n");
    sandbox.run(RENDER).exits(0);
    deploy(&sandbox, "--diff").exits(0).never_shows("hunter2");
    let left = [
        ("flag", ""),
        ("ini", "[s]\nown = 1\n"),
        ("lines", "own\n"),
        ("new/made", ""),
        ("replaced", "new\n"),
        ("seed", "theirs\n"),
    ];
    assert_eq!(etc(&sandbox), files(left));
}

#[test]
fn turning_the_proxy_off_cleans_the_host() {
    let sandbox = Sandbox::new(&[
        (
            "hosts",
            "[masters]\nn1 openshift_ip=192.0.2.1\n[nodes]\nn1\n[all:vars]\nopenshift_deployment_type=origin\n",
        ),
        ("root/etc/sysconfig/docker", "DOCKER_TMPDIR=/srv/tmp\n"),
    ]);
    let proxy =
        "-e openshift_http_proxy=http://proxy.example.com:3128 -e '{noderender_proxy_units: [kube-proxy]}'";
    sandbox.run(&format!("hosts -o out {proxy}")).exits(0);
    deploy(&sandbox, "").exits(0);
    assert!(sandbox.read("root/etc/sysconfig/docker").contains("proxy.example.com"));
    assert_settled(&sandbox, "");
    sandbox.run("hosts -o out").exits(0);
    deploy(&sandbox, "").exits(0);
    assert!(sandbox.read("root/etc/sysconfig/docker").starts_with("DOCKER_TMPDIR=/srv/tmp\n"));
    assert_eq!(etc(&sandbox).into_iter().filter(|(_, text)| text.contains("PROXY=")).collect::<Vec<_>>(), []);
}

#[test]
fn only_the_services_of_changed_files_are_due() {
    let sandbox = project(
        r#"
    - {lineinfile: {path: /etc/a, regexp: "^V=", line: "V={{ v }}", insertbefore: BOF, create: true}, notify: app}
    - {copy: {dest: /etc/systemd/system/other.service, content: x}, notify: other}
    - {copy: {dest: /etc/tagged, content: x}, tags: [extra]}
"#,
    );
    sandbox.run(&format!("{RENDER} -e v=1")).exits(0);
    deploy(&sandbox, "").exits(0).prints("Due: app, daemon-reload, other");
    sandbox.write("root/etc/a", "first\nV=1\n");
    sandbox.run(&format!("{RENDER} -e v=2 --skip-tags extra")).exits(0);
    deploy(&sandbox, "").exits(0).prints("Due: app\"");
    assert_eq!(sandbox.read("root/etc/a"), "first\nV=2\n");
    assert_eq!(sandbox.read("root/etc/tagged"), "x");
}

#[test]
fn ini_edits_on_a_host_give_what_they_give_over_a_base() {
    let edits = [
        "section: s, option: a, value: 9",
        "section: s, option: a, values: [2, 7, 8]",
        "section: s, option: a, values: [2, 7], exclusive: false, no_extra_spaces: true",
        "section: s, option: a, value: 1, ignore_spaces: true",
        "section: s, option: c, value: 1",
        "section: s, option: c, value: 1, modify_inactive_option: false",
        "section: s, option: a, allow_no_value: true",
        "section: t, option: bare, allow_no_value: true",
        "section: s, option: a, state: absent",
        "section: s, option: a, value: 2, exclusive: false, state: absent",
        "section: t, state: absent",
        "option: top, value: 'x\\y'",
        "section: new, option: a, value: 1",
        "section: s, section_has_values: [{option: k, value: 1}], option: a, value: 5",
        "section: s, section_has_values: [{option: k, value: 2}], option: a, value: 5",
    ];
    let task = |(index, edit)| format!("\n    - ini_file: {{path: /etc/{index}, {edit}}}");
    let tasks: String =
        edits.iter().enumerate().chain(edits.iter().map(|edit| (99, edit))).map(task).collect();
    let sandbox = project(&tasks);
    for index in 0..edits.len() {
        sandbox
            .write(format!("root/etc/{index}"), "g=0\n[s]\na=1\n a = 2\n;c = 0\n\n[ t ]\r\na=é\n[s]\nk = 1");
    }
    sandbox.run("hosts --playbook site.yml --base root -o expected").exits(0);
    sandbox.run(RENDER).exits(0);
    deploy(&sandbox, "").exits(0);
    assert_eq!(tree(&sandbox.path("root/etc")), tree(&sandbox.path("expected/n1/etc")));
}

#[test]
fn a_redacted_tree_and_a_failing_validate_change_no_file() {
    let sandbox = project("\n    - copy: {dest: /etc/a, content: x, validate: 'false %s'}\n");
    sandbox.write("root/etc/a", "own");
    sandbox.run(&format!("{RENDER} --redact")).exits(0);
    deploy(&sandbox, "").exits(2).prints("without --redact");
    sandbox.run(RENDER).exits(0);
    deploy(&sandbox, "").exits(2).prints("failed to validate");
    assert_eq!(sandbox.read("root/etc/a"), "own");
}
