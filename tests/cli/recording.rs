//! `--recording` on the stored sample of format 1, which is never made again, and `record` without Ansible.

use pretty_assertions::assert_eq;

use crate::support::{Outcome, Sandbox, repository, tree};

const RENDER: &str = "-i hosts site.yml --vault-password-file password --recording recording -o out";

fn sample() -> Sandbox {
    let sandbox = Sandbox::new(&[]);
    sandbox.copy(&repository("tests/recording-format-1/project"), "");
    sandbox.copy(&repository("tests/recording-format-1/recording"), "recording");
    sandbox
}

#[track_caller]
fn change(sandbox: &Sandbox, path: &str, old: &str, new: &str) {
    let text = sandbox.read(path);
    assert!(text.contains(old), "{path} lacks {old}");
    sandbox.write(path, text.replace(old, new));
}

#[track_caller]
fn render(sandbox: &Sandbox, options: &str) -> Outcome {
    sandbox.run(&format!("{RENDER} {options}"))
}

#[track_caller]
fn file(sandbox: &Sandbox, host: &str, name: &str) -> String {
    sandbox.read(&format!("out/{host}/tmp/noderender-sample/{host}/{name}"))
}

#[test]
fn the_stored_sample_gives_the_files_that_ansible_wrote() {
    let sandbox = sample();
    render(&sandbox, "--deny-warnings").exits(0).prints("11 files");
    let expected = "hello db1 on Linux, since 2026-12-25T20:15:17Z\nports=8080,8443\n\
        probe=3 shell=True link=False printed=0\nword=correct-horse-9\n";
    assert_eq!(file(&sandbox, "db1", "app.conf"), expected);
    assert_eq!(file(&sandbox, "db1", "clients"), "80800,84430\n");
    assert_eq!(file(&sandbox, "web1", "kernel"), "Linux\n");
    assert_eq!(
        file(&sandbox, "web1", "mail.conf") + &file(&sandbox, "web1", "jobs.conf"),
        "position=1\nposition=2\n"
    );
    assert!(!sandbox.read("out/manifest.json").contains("assumed"));
}

#[test]
fn moving_or_renaming_a_task_keeps_its_result() {
    let sandbox = sample();
    let task = "    - name: Ask for a greeting\n      command: echo hello {{ inventory_hostname }}\n      register: greeting\n";
    change(&sandbox, "site.yml", task, "    - import_tasks: moved.yml\n");
    sandbox.write("moved.yml", task.replace("Ask for a greeting", "Greet"));
    change(&sandbox, "site.yml", "[80, 443]", "[80,  443]");
    render(&sandbox, "--deny-warnings").exits(0);
    assert_eq!(file(&sandbox, "web1", "database"), "hello db1\n");
}

#[test]
fn another_command_item_or_rendered_argument_makes_the_recording_stale() {
    for (path, old, new) in [
        ("site.yml", "echo hello", "echo goodbye"),
        ("site.yml", "[80, 443]", "[80, 444]"),
        ("group_vars/all/root.yml", "/tmp/", "/srv/"),
        ("site.yml", "[mail, jobs]", "[mail, jobs, news]"),
    ] {
        let sandbox = sample();
        change(&sandbox, path, old, new);
        render(&sandbox, "").exits(1).says("the recording is stale").says("only a live host could decide");
    }
    render(&sample(), "-e database_word=another-word")
        .exits(1)
        .says("the recording is stale")
        .says("printed.rc");
}

#[test]
fn one_hosts_result_is_not_used_for_another() {
    let sandbox = sample();
    sandbox.write("hosts", format!("web2\n{}", sandbox.read("hosts")));
    render(&sandbox, "").exits(1).says("on: web2");
}

#[test]
fn what_was_left_out_is_unknown() {
    for (expression, named) in [
        ("printed.stdout", "printed.stdout"),
        ("quiet.rc", "quiet.rc"),
        ("greeting.delta", "time of `greeting`"),
        ("ansible_uptime_seconds", "ansible_uptime_seconds"),
    ] {
        let sandbox = sample();
        sandbox.write("templates/app.conf.j2", format!("{{{{ {expression} | default('') }}}}"));
        render(&sandbox, "").exits(1).says(named);
    }
}

#[test]
fn results_and_facts_win_over_a_recording_and_that_over_an_assumption() {
    let sandbox = sample();
    let shown = "{{ greeting.stdout }} {{ greeting.rc }} {{ ansible_system }} {{ ansible_os_family }} {{ shell.stat.size }}";
    sandbox.write("templates/app.conf.j2", shown);
    sandbox.write("results.yml", "web1: {greeting: {stdout: given}}");
    sandbox.write("facts/web1", r#"{"ansible_system": "Given"}"#);
    render(&sandbox, "--results results.yml --facts facts --assume rocky-9 --allow-unknown").exits(0);
    assert_eq!(file(&sandbox, "web1", "app.conf"), "given 0 Given Debian 125640");
}

#[test]
fn the_recorded_release_is_the_default() {
    let sandbox = sample();
    change(&sandbox, "recording/recording.json", "2.19.15", "2.18.4");
    render(&sandbox, "").exits(0).prints("ansible-core 2.18");
    render(&sandbox, "--ansible-version 2.20").exits(0).prints("ansible-core 2.20");
}

#[test]
fn a_damaged_or_later_recording_is_refused() {
    let sandbox = sample();
    change(&sandbox, "recording/hosts/db1.json", "\"host\":", "<<<<<<<");
    render(&sandbox, "").exits(1).says("db1.json:2").says("damaged");
    change(&sandbox, "recording/recording.json", "\"format\": 1", "\"format\": 2");
    render(&sandbox, "").exits(1).says("upgrade noderender");
}

#[test]
fn record_passes_output_and_status_through_and_keeps_the_old_recording() {
    let sandbox = sample();
    let before = tree(&sandbox.path("recording"));
    sandbox
        .run("record recording -- sh -c 'echo out; echo err >&2; exit 7'")
        .exits(7)
        .prints("out")
        .says("err");
    sandbox.run("record recording -- sh -c 'kill -TERM $$'").exits(143);
    sandbox.run("record recording -- true").exits(1).says("ran no playbook");
    assert_eq!(tree(&sandbox.path("recording")), before);
    sandbox.run("record templates -- touch ran").exits(1).says("neither empty nor a recording");
    assert!(!sandbox.path("ran").exists());
}

#[test]
fn the_stored_sample_with_a_keyed_digest_answers_until_its_secret_changes() {
    let sandbox = Sandbox::new(&[]);
    sandbox.copy(&repository("tests/recording-with-digests"), "");
    render(&sandbox, "--deny-warnings").exits(0);
    assert_eq!(sandbox.read("out/db1/tmp/noderender-status"), "0");
    let other =
        sandbox.run("template one, --host one --expr \"'vault_pin: 111111' | vault('pw', salt='s')\"");
    sandbox.write("group_vars/all.yml", other.exits(0).stdout);
    render(&sandbox, "").exits(1).says("asked");
}
