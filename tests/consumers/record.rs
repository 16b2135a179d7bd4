//! `record` with real Ansible, over a local connection.

use std::os::unix::fs::PermissionsExt;
use std::path::PathBuf;

use pretty_assertions::assert_eq;

use crate::support::{BINARY, Outcome, Sandbox, repository, tree};

const ARGUMENTS: &str = "-i hosts site.yml --vault-password-file password";
/// In the vault, in a `no_log` task, and in the environment.
const SECRETS: [&str; 3] = ["correct-horse-9", "whispered", "from-the-environment"];

/// The sample project, whose tasks write beneath the sandbox's `root`.
fn project() -> Sandbox {
    let sandbox = Sandbox::new(&[]);
    sandbox.copy(&repository("tests/recording-format-1/project"), "");
    sandbox.write(
        "group_vars/all/root.yml",
        format!("root: {}/{{{{ inventory_hostname }}}}\n", sandbox.path("root").display()),
    );
    sandbox
}

/// `release` names the variable that holds the directory of its programs.
fn record(sandbox: &Sandbox, release: &str, arguments: &str) -> Outcome {
    let mut command = sandbox.command(BINARY);
    command.args(["record", "recording", "--"]).arg(ansible_playbook(release));
    Outcome::of(
        command.args(ARGUMENTS.split(' ')).args(arguments.split_whitespace()).env("DEPLOY_TOKEN", SECRETS[2]),
    )
}

fn ansible_playbook(release: &str) -> PathBuf {
    PathBuf::from(std::env::var_os(release).expect("`. .ci/tools` sets it")).join("ansible-playbook")
}

/// Each host's rendered files, by their paths beneath `root`.
fn rendered(sandbox: &Sandbox) -> std::collections::BTreeMap<String, String> {
    let root = sandbox.path("root");
    let of_host = |host| tree(&sandbox.path("out").join(host).join(root.strip_prefix("/").unwrap()));
    ["web1", "db1"].into_iter().flat_map(of_host).collect()
}

fn replays_to_the_same_bytes(release: &str) -> Sandbox {
    let sandbox = project();
    record(&sandbox, release, "")
        .exits(0)
        .prints("PLAY RECAP")
        .says("Byte-identical to Ansible's: 11 of 11 files");
    for (path, text) in tree(&sandbox.path("recording")) {
        assert!(!SECRETS.iter().any(|secret| text.contains(secret)), "{path} holds a secret:\n{text}");
        assert!(!text.contains("\"delta\""), "{path} holds a timing");
        assert_eq!(
            sandbox.path("recording").join(path).metadata().unwrap().permissions().mode() & 0o777,
            0o600
        );
    }
    sandbox.run(&format!("{ARGUMENTS} --recording recording -o out --deny-warnings")).exits(0);
    assert_eq!(rendered(&sandbox), tree(&sandbox.path("root")));
    sandbox
}

#[test]
fn a_recorded_run_replays_to_the_same_bytes_and_its_deploy_is_refused() {
    let sandbox = replays_to_the_same_bytes("ANSIBLE_BIN");
    let stamps = || {
        let stamp =
            |path: String| (sandbox.path("root").join(&path).metadata().unwrap().modified().unwrap(), path);
        tree(&sandbox.path("root")).into_keys().map(stamp).collect::<Vec<_>>()
    };
    let before = stamps();
    let mut deploy = sandbox.command(ansible_playbook("ANSIBLE_BIN"));
    deploy.args(
        "-i hosts out/deploy.yml --vault-password-file password -e noderender_restart=false".split(' '),
    );
    let record = sandbox.path("records/{{inventory_hostname}}.json");
    let outcome = Outcome::of(deploy.arg("-e").arg(format!("noderender_record={}", record.display())));
    outcome.exits(2).prints("No host was touched. `Ask for a greeting` at site.yml:4");
    assert_eq!(stamps(), before);
}

#[test]
fn the_oldest_ansible_is_recorded() {
    replays_to_the_same_bytes("ANSIBLE_OLDEST_BIN");
}

#[test]
fn the_newest_ansible_is_recorded() {
    replays_to_the_same_bytes("ANSIBLE_NEWEST_BIN");
}

const SMALL: &str = "
- hosts: all
  gather_facts: false
  tasks:
    - {command: echo one, register: one, check_mode: false, tags: [one]}
    - {command: echo two, register: two, tags: [two]}
    - {fail: {}, when: fails is defined}
    - {copy: {dest: '{{ root }}-one', content: '{{ one.stdout }}'}, tags: [files]}
    - {copy: {dest: '{{ root }}-two', content: '{{ two.stdout }}'}, tags: [files]}
";

#[test]
fn partial_runs_add_up_and_a_failed_one_changes_nothing() {
    let sandbox = project();
    sandbox.write("site.yml", SMALL);
    let undecided = || {
        let report = sandbox
            .run(&format!("{ARGUMENTS} --recording recording --allow-unknown -o out --format json"))
            .exits(0)
            .json();
        let name =
            |file: &serde_json::Value| file["path"].as_str().unwrap().rsplit('/').next().unwrap().to_owned();
        report["undecided"].as_array().unwrap().iter().map(name).collect::<Vec<_>>()
    };
    record(&sandbox, "ANSIBLE_BIN", "--check --skip-tags files").exits(0);
    assert_eq!(undecided(), ["web1-two", "db1-two"]);
    record(&sandbox, "ANSIBLE_BIN", "--limit db1 --tags two").exits(0);
    assert_eq!(undecided(), ["web1-two"]);
    let before = tree(&sandbox.path("recording"));
    record(&sandbox, "ANSIBLE_BIN", "-e fails=1").exits(2).says("is as it was");
    assert_eq!(tree(&sandbox.path("recording")), before);
}

#[test]
fn what_a_no_log_task_wrote_is_not_stored_when_another_task_reads_it() {
    let sandbox = project();
    let tasks = "[{copy: {content: whispered, dest: '{{ playbook_dir }}/key'}, no_log: true}, \
        {command: cat key, register: printed}, {slurp: {src: '{{ playbook_dir }}/key'}, register: read}]";
    sandbox.write("site.yml", format!("- {{hosts: web1, gather_facts: false, tasks: {tasks}}}"));
    record(&sandbox, "ANSIBLE_BIN", "").exits(0).says("2 results");
    let stored = sandbox.read("recording/hosts/web1.json");
    assert!(!stored.contains("whispered") && !stored.contains("d2hpc3BlcmVk"), "{stored}");
}

#[test]
fn a_home_directory_is_learned_from_the_result() {
    let sandbox = project();
    let tasks = "[{file: {path: ~/no-such-file, state: absent}}, \
        {lineinfile: {path: ~/b, line: b, create: true}}]";
    sandbox.write("site.yml", format!("- {{hosts: web1, gather_facts: false, tasks: {tasks}}}"));
    record(&sandbox, "ANSIBLE_BIN", "").exits(0).says("2 results");
    sandbox.run(&format!("{ARGUMENTS} --recording recording -o out")).exits(0);
    assert_eq!(sandbox.read(&format!("out/web1{}", sandbox.path("b").display())), "b\n");
}

#[test]
fn a_file_that_differs_is_named_and_the_users_own_callback_still_runs() {
    let sandbox = project();
    let callback = "from ansible.plugins.callback import CallbackBase\n\
        class CallbackModule(CallbackBase):\n    CALLBACK_VERSION = 2.0\n\
        \x20   def v2_playbook_on_stats(self, stats):\n        print('own callback')\n";
    sandbox.write("own/mine.py", callback);
    sandbox.write("ansible.cfg", "[defaults]\ncallback_plugins = own\n");
    sandbox.write("changing", "before");
    // The run changes its own input behind our back, so a render afterwards cannot match.
    let tasks = "[{copy: {src: changing, dest: '{{ playbook_dir }}/copied'}}, {command: sh change.sh}]";
    sandbox.write("change.sh", "echo after > changing");
    sandbox.write("site.yml", format!("- {{hosts: web1, gather_facts: false, tasks: {tasks}}}"));
    record(&sandbox, "ANSIBLE_BIN", "").exits(0).prints("own callback").says("0 of 1 file").says("Differs: ");
}

#[test]
fn a_recording_holds_no_digest_that_would_confirm_a_guess() {
    let sandbox = Sandbox::new(&[]);
    sandbox.copy(&repository("tests/recording-with-digests"), "");
    std::fs::remove_dir_all(sandbox.path("recording")).unwrap();
    sandbox.write("edited", "the host's own line\n");
    let tasks = "[
        {command: 'true {{ vault_pin }} {{ vault_pin | b64encode }}', register: asked},
        {copy: {dest: '{{ playbook_dir }}/whole', content: 'pin={{ vault_pin }}'}, no_log: true},
        {lineinfile: {path: '{{ playbook_dir }}/edited', line: '{{ vault_pin }}'}, no_log: true},
        {stat: {path: '{{ playbook_dir }}/{{ item }}'}, loop: [whole, edited, hosts], register: found},
        {command: 'sha1sum {{ playbook_dir }}/whole', register: summed}]";
    sandbox.write("site.yml", format!("[{{hosts: all, gather_facts: false, tasks: {tasks}}}]"));
    record(&sandbox, "ANSIBLE_BIN", "").exits(0);
    let recording = sandbox.read("recording/hosts/db1.json");
    let is_kept = |file| recording.contains(&Outcome::of(sandbox.command("sha1sum").arg(file)).stdout[..40]);
    assert_eq!(["whole", "edited", "hosts"].map(is_kept), [false, false, true], "{recording}");
    assert!(recording.contains("secret-digest") && !recording.contains("secret-checks"));
}
